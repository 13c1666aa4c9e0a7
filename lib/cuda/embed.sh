#!/bin/sh
# Writes a C file that holds the given files of lib/ as the table kernel_files.
set -eu
echo '#include "cuda/nvrtc.h"'
echo "const int kernel_file_count = $#;"
echo 'const KernelFile kernel_files[MAX_KERNEL_FILES] = {'
for file; do
    echo "{\"${file#lib/}\", (const char[]){"
    od -An -v -td1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0}},'
done
echo '};'
