/* The yardstick for the bindings: the same calls made from C, loaded into each language's own process. */
#include <stddef.h>

#include "harness/bench.h"

/* Queues data[index] += 1.0 `calls` times through one view, with 0-based i64 indices, and waits. It keeps a
 * queue on the default stream of device 0 for each type of device. */
void from_c_add_one(int32_t device_type, void *data, int64_t length, void *index, int64_t count,
                    int32_t calls);

void from_c_add_one(int32_t device_type, void *data, int64_t length, void *index, int64_t count,
                    int32_t calls) {
    static ixv_queue *queues[IXV_CUDA + 1];
    if (!queues[device_type])
        bench_check(ixv_queue_create(device_type, 0, NULL, &queues[device_type]));
    ixv_array *parent, *positions, *view, *one;
    bench_check(ixv_wrap(device_type, 0, data, IXV_F64, 1, &length, NULL, 0, &parent));
    bench_check(ixv_wrap(device_type, 0, index, IXV_I64, 1, &count, NULL, 0, &positions));
    bench_check(ixv_view(parent, 0, positions, 0, &view));
    bench_check(ixv_scalar(IXV_F64, &(double){1.0}, &one));
    for (int32_t k = 0; k < calls; k++)
        bench_check(ixv_update(queues[device_type], view, IXV_ADD, one, 0));
    bench_check(ixv_sync(queues[device_type]));
    void *handles[] = {parent, positions, view, one};
    for (int k = 0; k < 4; k++)
        ixv_release(handles[k]);
}
