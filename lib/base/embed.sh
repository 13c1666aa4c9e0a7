#!/bin/sh
# Writes a C file that holds the given files of lib/ as the table embedded_files.
set -eu
echo '#include "base/embedded.h"'
echo "const int embedded_file_count = $#;"
echo 'const EmbeddedFile embedded_files[MAX_EMBEDDED_FILES] = {'
for file; do
    echo "{\"${file#lib/}\", (const char[]){"
    od -An -v -td1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0}},'
done
echo '};'
