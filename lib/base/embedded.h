/* The source files that are compiled at run time, which the build embeds. */
#ifndef BASE_EMBEDDED_H
#define BASE_EMBEDDED_H

#include <string.h>

typedef struct EmbeddedFile {
    const char *name; /* its path in lib/ */
    const char *text;
} EmbeddedFile;

enum { MAX_EMBEDDED_FILES = 96 };
extern const EmbeddedFile embedded_files[MAX_EMBEDDED_FILES];
extern const int embedded_file_count;

/* There must be a file of that name. */
static inline const char *embedded_text(const char *name) {
    const EmbeddedFile *file = embedded_files;
    while (strcmp(file->name, name) != 0)
        file++;
    return file->text;
}

#endif
