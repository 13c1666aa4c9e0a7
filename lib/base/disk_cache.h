/* Compiled code kept between runs. The cache is disposable, so no failure here is an error.
 *
 * It lives in IXVIEW_CACHE_DIR, else $XDG_CACHE_HOME/ixview, else ~/.cache/ixview, and is used only if that
 * folder belongs to the user and nobody else can write to it. It holds at most code_size_limit(). */
#ifndef BASE_DISK_CACHE_H
#define BASE_DISK_CACHE_H

#include <stddef.h>

/* The bytes stored under `key`, for memory_free, or NULL if they are absent or damaged. */
void *disk_cache_load(const char *key, size_t *size);

void disk_cache_store(const char *key, const void *data, size_t size);

#endif
