/* view(data, 1:5,000,000) .+= 1.0 on 10,000,000 f64 values, and the same job in one call. */
#include "support.h"

enum { LENGTH = 10000000, COUNT = 5000000 };

typedef struct Job {
    double *expected, *actual;
    int64_t *indices;
    ixv_array *data;
} Job;

static Job start_job(void) {
    Job job = {host_memory(LENGTH * sizeof(double)), host_memory(LENGTH * sizeof(double)),
               host_memory(COUNT * sizeof(int64_t)), NULL};
    for (int64_t k = 0; k < LENGTH; k++)
        job.expected[k] = 0.25 * (double)k;
    for (int64_t k = 0; k < COUNT; k++)
        job.indices[k] = k + 1;
    job.data = upload(IXV_F64, SHAPE(LENGTH), job.expected);
    return job;
}

/* Does the job once in a plain loop, and compares. */
static void check_job(const Job *job) {
    for (int64_t k = 0; k < COUNT; k++)
        if (job->indices[k] >= 1 && job->indices[k] <= LENGTH)
            job->expected[job->indices[k] - 1] += 1.0;
    OK(ixv_read(queue, job->data, job->actual, LENGTH * sizeof(double)));
    for (int64_t k = 0; k < LENGTH; k++)
        if (job->actual[k] != job->expected[k])
            FAIL("element %" PRId64 " is %.17g, not %.17g", k, job->actual[k], job->expected[k]);
}

static void add_one(const Job *job, ixv_array *index, uint32_t flags) {
    UPDATE(view(job->data, 0, index, IXV_ONE_BASED | flags), IXV_ADD, scalar(IXV_F64, 1));
}

CASE(large_main_job, with_the_index_on_the_device) {
    Job job = start_job();
    ixv_array *index = upload(IXV_I64, SHAPE(COUNT), job.indices);
    const uint32_t flags[] = {IXV_CHECKED, IXV_STRICT, IXV_INBOUNDS, IXV_UNIQUE};
    for (int k = 0; k < COUNT_OF(flags); k++) {
        note("flags 0x%x", flags[k]);
        add_one(&job, index, flags[k]);
        check_job(&job);
    }
}

CASE(large_main_job, with_the_index_on_the_host) {
    Job job = start_job();
    add_one(&job, on_host(IXV_I64, SHAPE(COUNT), job.indices), 0);
    check_job(&job);
}

CASE(large_main_job, in_one_call) {
    Job job = start_job();
    const void *index = ixv_array_data(upload(IXV_I64, SHAPE(COUNT), job.indices));
    void *data = ixv_array_data(job.data);
    OK(ixv_add_scalar_at(queue, IXV_F64, data, LENGTH, IXV_I64, index, COUNT, &(double){1}, IXV_ONE_BASED));
    check_job(&job);
    OK(ixv_add_scalar_at(queue, IXV_F64, data, LENGTH, IXV_I64, job.indices, COUNT, &(double){1},
                         IXV_ONE_BASED | IXV_HOST_INDEX));
    check_job(&job);
}

/* The first bad index needs more than 32 bits, and comes after most of a host index has been sent. */
CASE(large_main_job, skips_only_its_bad_indices_and_recovers) {
    Job job = start_job();
    const int64_t wide = (INT64_C(1) << 32) + 7;
    job.indices[COUNT - 10] = wide;
    job.indices[COUNT - 1] = 0;
    ixv_array *host = on_host(IXV_I64, SHAPE(COUNT), job.indices);
    ixv_array *places[] = {upload(IXV_I64, SHAPE(COUNT), job.indices), host};
    for (int k = 0; k < 2; k++) {
        add_one(&job, places[k], 0);
        BAD_INDEX(ixv_sync(queue), .index = wide, .position = COUNT - 10, .extent = LENGTH, .count = 2);
        check_job(&job);
    }
    job.indices[COUNT - 10] = job.indices[COUNT - 1] = LENGTH;
    add_one(&job, host, 0);
    check_job(&job);
}

CASE(large_main_job, with_every_index_bad) {
    Job job = start_job();
    for (int64_t k = 0; k < COUNT; k++)
        job.indices[k] += LENGTH;
    add_one(&job, upload(IXV_I64, SHAPE(COUNT), job.indices), 0);
    BAD_INDEX(ixv_sync(queue), .index = LENGTH + 1, .extent = LENGTH, .count = COUNT);
    check_job(&job);
}

GPU_TEST(large_main_job)

/* The CPU's loop looks ahead in the index, so each has a block of its own size for AddressSanitizer. */
CPU_CASE(add_scalar_at, takes_neighbouring_indices_of_any_count_with_a_bad_one_anywhere) {
    enum { MOST = 1700 };
    double *data = host_memory(MOST * sizeof *data);
    for (int64_t count = 1; count <= MOST; count++) {
        note("%" PRId64 " indices", count);
        int64_t *index = host_memory((size_t)count * sizeof *index), bad = random_below(count);
        for (int64_t k = 0; k < count; k++)
            index[k] = k == bad ? MOST : k;
        OK(ixv_add_scalar_at(queue, IXV_F64, data, MOST, IXV_I64, index, count, &(double){1}, 0));
        BAD_INDEX(ixv_sync(queue), .index = MOST, .position = bad, .extent = MOST, .count = 1);
        index[bad] = bad;
        OK(ixv_add_scalar_at(queue, IXV_F64, data, MOST, IXV_I64, index, count, &(double){2}, 0));
        OK(ixv_sync(queue));
        for (int64_t k = 0; k < MOST; k++) {
            CHECK_INT(data[k], k >= count ? 0 : k == bad ? 2 : 3);
            data[k] = 0;
        }
    }
}

CASE(add_scalar_at, takes_each_index_type_on_the_device_and_the_host) {
    for (int32_t dtype = IXV_I8; dtype <= IXV_U64; dtype++) {
        note("%s", ixv_dtype_name(dtype));
        ixv_array *data = F64(10, 20, 30, 40), *index = VECTOR(dtype, 4, 1, 5, 4);
        const void *places[] = {ixv_array_data(index), download(index)};
        for (int host = 0; host < 2; host++) {
            OK(ixv_add_scalar_at(queue, IXV_F64, ixv_array_data(data), 4, dtype, places[host], 4,
                                 &(double){0.5}, IXV_ONE_BASED | (host ? IXV_HOST_INDEX : 0)));
            BAD_INDEX(ixv_sync(queue), .index = 5, .position = 2, .extent = 4, .count = 1);
        }
        CHECK_VALUES(data, 11, 20, 30, 42);
    }
}

CASE(add_scalar_at, takes_each_type_of_number) {
    const void *index = ixv_array_data(I64(2, 0, 2));
    void *three = host_memory(sizeof(double _Complex));
    for (int32_t dtype = IXV_I8; dtype <= IXV_COMPLEX128; dtype++) {
        note("%s", ixv_dtype_name(dtype));
        ixv_array *data = VECTOR(dtype, 1, 2, 3);
        store_number(dtype, three, 0, 3);
        OK(ixv_add_scalar_at(queue, dtype, ixv_array_data(data), 3, IXV_I64, index, 3, three, 0));
        CHECK_VALUES(data, 4, 2, 9);
    }
}

CASE(add_scalar_at, takes_the_flags_of_a_view) {
    ixv_array *data = F64(0, 0, 0);
    const int64_t index[] = {-1, 0};
    const uint32_t flags[] = {IXV_NEGATIVE, IXV_SKIP, IXV_CLIP, IXV_WRAP};
    const double amounts[] = {1, 10, 100, 1000};
    for (int k = 0; k < COUNT_OF(flags); k++)
        OK(ixv_add_scalar_at(queue, IXV_F64, ixv_array_data(data), 3, IXV_I64, index, 2, &amounts[k],
                             flags[k] | IXV_HOST_INDEX));
    CHECK_VALUES(data, 1211, 0, 1001);
}

CASE(add_scalar_at, does_nothing_with_no_indices) {
    OK(ixv_add_scalar_at(queue, IXV_F64, NULL, 0, IXV_I64, NULL, 0, &(double){1}, 0));
    ixv_array *data = F64(5);
    OK(ixv_add_scalar_at(queue, IXV_F64, ixv_array_data(data), 1, IXV_I64, NULL, 0, &(double){1},
                         IXV_HOST_INDEX));
    CHECK_VALUES(data, 5);
}

GPU_TEST(add_scalar_at)
