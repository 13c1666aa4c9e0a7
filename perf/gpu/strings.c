/* Filters and takes of strings, against a copy that reads and writes as many bytes. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu.h"

enum { TEXT_BYTES = 800000000, ROUNDS = 15 };

static int32_t *offsets;
static char *bytes, *device_bytes, *scratch;
static size_t copied;
static ixv_table *column, *result;
static ixv_array *chosen;

static void run_filter(void) {
    ixv_release(result);
    bench_check(ixv_table_filter(job.queue, column, chosen, 0, &result));
    bench_check(ixv_sync(job.queue));
}

static void run_take(void) {
    ixv_release(result);
    bench_check(ixv_table_take(job.queue, column, chosen, 0, &result));
    bench_check(ixv_sync(job.queue));
}

static void run_copy(void) {
    peer_copy(scratch, scratch + 2 * (size_t)TEXT_BYTES, copied);
    peer_wait();
}

/* Returns how many bytes the result has, with its offsets. */
static size_t verify(const int32_t *rows, int64_t count) {
    ixv_table *host;
    bench_check(ixv_table_to_host(job.queue, result, &host));
    bench_require(ixv_table_row_count(host) == count, "the result has the wrong number of strings");
    const int32_t *ends = ixv_table_buffer(host, 1);
    const char *text = ixv_table_buffer(host, 2);
    bool right = true;
    for (int64_t k = 0; right && k < count; k++) {
        int32_t length = offsets[rows[k] + 1] - offsets[rows[k]];
        right = ends[k + 1] - ends[k] == length &&
                !memcmp(text + ends[k], bytes + offsets[rows[k]], (size_t)length);
    }
    bench_require(right, "a string is wrong");
    size_t size = (size_t)ends[count] + (size_t)count * sizeof *ends;
    ixv_release(host);
    return size;
}

/* `read` is what it must read, if that is not as much as it writes. */
static void measure(const char *what, int mean, void (*run)(void), const int32_t *rows, int64_t count,
                    size_t read) {
    run();
    size_t written = verify(rows, count);
    copied = (written + (read ? read : written + (size_t)count * sizeof *rows)) / 2;
    Contender c[] = {{.name = "ixview", .run = run}, {.name = "a copy", .run = run_copy}};
    bench_time(c, 2, ROUNDS);
    char name[96];
    (void)snprintf(name, sizeof name, "%s strings of 0 to %d bytes, reading and writing %.1f GB", what,
                   2 * mean, 2e-9 * (double)copied);
    bench_report(name, 0, &c[0], &c[1], 0.5);
    ixv_release(chosen);
}

static void measure_length(int mean) {
    int64_t count = 0, kept = 0;
    for (; offsets[count] <= TEXT_BYTES - 2 * mean; count++)
        offsets[count + 1] = offsets[count] + (int32_t)(bench_random() % (uint32_t)(2 * mean + 1));
    int32_t *rows = bench_allocate((size_t)count * sizeof *rows);
    uint8_t *mask = bench_allocate((size_t)count);
    for (int64_t k = 0; k < count; k++) {
        rows[kept] = (int32_t)k;
        kept += mask[k] = bench_random() % 2;
    }
    void *uploads[] = {job_upload(offsets, (size_t)(count + 1) * sizeof *offsets),
                       job_upload(mask, (size_t)count), job_upload(rows, (size_t)kept * sizeof *rows)};
    ixv_array *values = job_wrap(uploads[0], IXV_I32, count + 1),
              *text = job_wrap(device_bytes, IXV_U8, TEXT_BYTES);
    bench_check(ixv_table_wrap("z", 0, count, NULL, values, text, &column));
    chosen = job_wrap(uploads[1], IXV_BOOL, count);
    measure("Filter half of", mean, run_filter, rows, kept,
            TEXT_BYTES + (size_t)count * (sizeof *offsets + sizeof *mask));
    chosen = job_wrap(uploads[2], IXV_I32, kept);
    measure("Take half of", mean, run_take, rows, kept, 0);
    void *handles[] = {values, text, column};
    for (int k = 0; k < 3; k++) {
        ixv_release(handles[k]);
        peer_free(uploads[k]);
    }
    free(rows);
    free(mask);
}

void measure_strings(void) {
    offsets = bench_allocate(TEXT_BYTES / 2);
    bytes = bench_allocate(TEXT_BYTES);
    for (int64_t k = 0; k < TEXT_BYTES; k++)
        bytes[k] = (char)(k * 2654435761U >> 13);
    device_bytes = job_upload(bytes, TEXT_BYTES);
    scratch = peer_allocate(4 * (size_t)TEXT_BYTES);
    measure_length(16);
    measure_length(200);
    ixv_release(result);
    peer_free(scratch);
    peer_free(device_bytes);
    free(bytes);
    free(offsets);
}
