/* The halo on scattered ghosts, and with each kind of error on each rank in turn.
 *
 *     mpirun -n 1..4 cases cpu|gpu
 *     cases why-no-gpu               prints nothing if there is one
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../cuda_aware.h"
#include "../halo.h"
#include "stand_in.h"

enum { MOST_RANKS = 4, MOST_GHOSTS = 6000, MOST_ROWS = 7000, WIDTH = 3, BAD_INDEX = 123456 };

/* Rank 1 is empty. Rank 0's messages are too long to be sent eagerly, and rank 2's rows are added to often.
 */
static const int OWNED[MOST_RANKS] = {700, 0, 3, 90}, GHOSTS[MOST_RANKS] = {MOST_GHOSTS, 0, 40, 600};

typedef struct Ghosts {
    int count, owners[MOST_GHOSTS];
    int64_t rows[MOST_GHOSTS], owner_rows[MOST_GHOSTS];
} Ghosts;

typedef struct Values {
    double at[MOST_ROWS][WIDTH];
} Values;

static int rank, ranks;
static int32_t device;
static ixv_queue *queue;
static const char *transport;

#define REQUIRE(condition) require(condition, __LINE__, #condition)
#define CHECK(call) check(call, __LINE__)

static void require(bool condition, int line, const char *what) {
    if (condition)
        return;
    (void)fprintf(stderr, "cases.c:%d: rank %d of %d, %s: %s\n", line, rank, ranks, transport, what);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static void check(ixv_error *error, int line) {
    require(!error, line, ixv_error_message(error));
}

static int64_t rows_of(int whose) {
    return OWNED[whose] + GHOSTS[whose];
}

/* Every rank with rows owns some of them, itself included. */
static Ghosts ghosts_of(int whose) {
    Ghosts ghosts = {.count = GHOSTS[whose]};
    for (int k = 0; k < ghosts.count; k++) {
        int owner = k * ranks / ghosts.count;
        ghosts.owners[k] = OWNED[owner] ? owner : 0;
        ghosts.rows[k] = OWNED[whose] + k * 7 % ghosts.count;
        ghosts.owner_rows[k] = (k * k + whose) % OWNED[ghosts.owners[k]];
    }
    return ghosts;
}

/* Of many sizes, so that a sum in another order has other bits. */
static double value(int whose, int64_t row, int column) {
    return ldexp(sin((double)(whose * MOST_ROWS + row) * WIDTH + column), (int)(row % 40));
}

static Values initial_values(void) {
    Values values = {0};
    for (int64_t row = 0; row < rows_of(rank); row++)
        for (int column = 0; column < WIDTH; column++)
            values.at[row][column] = value(rank, row, column);
    return values;
}

static ixv_array *new_field(void) {
    Values values = initial_values();
    ixv_array *host, *field;
    CHECK(ixv_wrap(IXV_CPU, 0, values.at, IXV_F64, 2, (int64_t[]){rows_of(rank), WIDTH}, NULL, 0, &host));
    CHECK(ixv_copy(queue, host, &field));
    ixv_release(host);
    return field;
}

static bool holds(ixv_array *field, const Values *expected) {
    Values found;
    size_t size = (size_t)rows_of(rank) * sizeof found.at[0];
    CHECK(ixv_read(queue, field, found.at, (int64_t)size));
    return memcmp((const char *)&found, (const char *)expected, size) == 0;
}

static bool create(const ixv_array *like, const Ghosts *ghosts, Halo **out, HaloError *error) {
    HaloGhosts lists = {ghosts->count, ghosts->rows, ghosts->owners, ghosts->owner_rows};
    return halo_create(MPI_COMM_WORLD, queue, like, lists, out, error);
}

static Halo *new_halo(const ixv_array *like) {
    Ghosts ghosts = ghosts_of(rank);
    HaloError error = {0};
    Halo *halo;
    require(create(like, &ghosts, &halo, &error), __LINE__, error.message);
    return halo;
}

/* The call failed here with the culprit's error, which is then cleared. */
#define FAILS(call, error, culprit, code, text) fails(call, error, culprit, code, text, __LINE__)

static void fails(bool ok, HaloError *error, int culprit, int32_t code, const char *text, int line) {
    require(!ok, line, "the call succeeded");
    require(error->rank == culprit && error->code == code && strstr(error->message, text), line,
            error->message);
    *error = (HaloError){0};
}

static void update_copies_owners_to_ghosts(Halo *halo) {
    Values expected = initial_values();
    Ghosts ghosts = ghosts_of(rank);
    for (int k = 0; k < ghosts.count; k++)
        for (int column = 0; column < WIDTH; column++)
            expected.at[ghosts.rows[k]][column] = value(ghosts.owners[k], ghosts.owner_rows[k], column);
    ixv_array *field = new_field();
    HaloError error = {0};
    require(halo_update(halo, field, &error), __LINE__, error.message);
    REQUIRE(holds(field, &expected));
    ixv_release(field);
}

static void accumulate_has_the_bits_of_a_loop(Halo *halo) {
    Values expected = initial_values();
    for (int sender = 0; sender < ranks; sender++) {
        Ghosts ghosts = ghosts_of(sender);
        for (int k = 0; k < ghosts.count; k++)
            for (int column = 0; column < WIDTH && ghosts.owners[k] == rank; column++)
                expected.at[ghosts.owner_rows[k]][column] += value(sender, ghosts.rows[k], column);
    }
    ixv_array *field = new_field();
    HaloError error = {0};
    require(halo_accumulate(halo, field, &error), __LINE__, error.message);
    REQUIRE(holds(field, &expected));
    ixv_release(field);
}

/* The culprit's last ghost is spoiled in one way at a time. */
static void bad_ghosts_fail_everywhere(const ixv_array *field, int culprit) {
    enum { ROW, REPEAT, OWNER_ROW, OWNER, COUNT, ORDER, WAYS };
    static const struct {
        int32_t code;
        const char *text;
    } expected[WAYS] = {
        [ROW] = {IXV_FAULT_BOUNDS, "index 123456"},    [REPEAT] = {IXV_ERROR_ARGUMENT, "listed twice"},
        [OWNER_ROW] = {IXV_FAULT_BOUNDS, "row -1 of"}, [OWNER] = {IXV_FAULT_BOUNDS, "has the owner"},
        [COUNT] = {IXV_ERROR_ARGUMENT, "is negative"}, [ORDER] = {IXV_ERROR_ARGUMENT, "out of order"},
    };
    /* With under three ranks, rank 0 is the only owner. */
    for (int way = 0; way < (ranks < 3 ? ORDER : WAYS); way++) {
        Ghosts ghosts = ghosts_of(rank);
        int last = ghosts.count - 1;
        switch (rank == culprit ? way : WAYS) {
        case ROW:
            ghosts.rows[last] = BAD_INDEX;
            break;
        case REPEAT:
            ghosts.rows[last] = ghosts.rows[0];
            break;
        case OWNER_ROW:
            ghosts.owner_rows[last] = -1;
            break;
        case OWNER:
            ghosts.owners[last] = ranks;
            break;
        case COUNT:
            ghosts.count = -1;
            break;
        case ORDER:
            ghosts.owners[last] = 0;
            break;
        default:
            break;
        }
        HaloError error = {0};
        Halo *halo;
        FAILS(create(field, &ghosts, &halo, &error), &error, culprit, expected[way].code, expected[way].text);
        REQUIRE(!halo);
    }
}

static void bad_setups_fail_everywhere(ixv_array *field, int culprit) {
    Ghosts ghosts = ghosts_of(rank);
    HaloError error = {0};
    Halo *halo;
    bool guilty = rank == culprit;

    /* As in a program whose earlier work failed, and so has no field. */
    ixv_array *index, *prepared = NULL;
    CHECK(ixv_wrap(IXV_CPU, 0, (int64_t[]){BAD_INDEX}, IXV_I64, 1, (int64_t[]){1}, NULL, 0, &index));
    if (guilty)
        HALO_TRY(&error, ixv_prepare(queue, index, 10, IXV_CHECKED, &prepared));
    FAILS(create(guilty ? NULL : field, &ghosts, &halo, &error), &error, culprit, IXV_FAULT_BOUNDS, "123456");
    ixv_release(index);

    if (guilty)
        setenv("HALO_TRANSPORT", "post", 1);
    FAILS(create(field, &ghosts, &halo, &error), &error, culprit, IXV_ERROR_ARGUMENT, "\"post\"");
    setenv("HALO_TRANSPORT", transport, 1);

    ixv_array *narrow;
    CHECK(ixv_slice(field, 1, 0, WIDTH - 1, 1, &narrow));
    if (culprit > 0)
        FAILS(create(guilty ? narrow : field, &ghosts, &halo, &error), &error, culprit, IXV_ERROR_SHAPE,
              "rank 0");
    ixv_release(narrow);
}

/* Queues an update of one element that is out of bounds, so it changes nothing. */
static void queue_bad_index(ixv_array *field, int64_t index) {
    CHECK(ixv_add_scalar_at(queue, IXV_F64, ixv_array_data(field), rows_of(rank) * WIDTH, IXV_I64, &index, 1,
                            &(double){1}, IXV_HOST_INDEX));
}

static void bad_steps_fail_everywhere(Halo *halo, int culprit) {
    ixv_array *field = new_field(), *narrow, *read_only;
    CHECK(ixv_slice(field, 1, 0, WIDTH - 1, 1, &narrow));
    CHECK(ixv_wrap(device, 0, ixv_array_data(field), IXV_F64, 2, ixv_array_shape(field), NULL, IXV_READ_ONLY,
                   &read_only));
    HaloError error = {0};
    bool guilty = rank == culprit;

    if (guilty)
        queue_bad_index(field, BAD_INDEX);
    FAILS(halo_update(halo, field, &error), &error, culprit, IXV_FAULT_BOUNDS, "index 123456");

    /* Of several, the lowest rank's is kept, and stays its own through further calls. */
    if (rank >= culprit)
        queue_bad_index(field, guilty ? BAD_INDEX : -1);
    REQUIRE(!halo_accumulate(halo, field, &error) && !halo_update(halo, field, &error));
    FAILS(halo_sync(halo, &error), &error, culprit, IXV_FAULT_BOUNDS, "index 123456");

    /* An error that comes at once. The fault before it must not outlive the step. */
    if (guilty) {
        queue_bad_index(field, BAD_INDEX);
        HALO_TRY(&error, ixv_assign(queue, field, narrow, 0));
    }
    FAILS(halo_accumulate(halo, field, &error), &error, culprit, IXV_ERROR_SHAPE, "broadcast");

    FAILS(halo_update(halo, guilty ? narrow : field, &error), &error, culprit, IXV_ERROR_SHAPE, "differs");
    FAILS(halo_update(halo, guilty ? NULL : field, &error), &error, culprit, IXV_ERROR_SHAPE, "differs");
    Values unchanged = initial_values();
    REQUIRE(holds(field, &unchanged));

    /* This one is met only after the exchange. */
    FAILS(halo_accumulate(halo, guilty ? read_only : field, &error), &error, culprit, IXV_ERROR_ARGUMENT,
          "read-only");
    ixv_release(field);
    ixv_release(narrow);
    ixv_release(read_only);
}

static void run_cases(const char *chosen) {
    transport = chosen;
    setenv("HALO_TRANSPORT", transport, 1);
    ixv_array *field = new_field();
    Halo *halo = new_halo(field);
    REQUIRE(halo_is_direct(halo) == (strcmp(transport, "direct") == 0));
    for (int culprit = 0; culprit < ranks; culprit++) {
        if (GHOSTS[culprit] > 0)
            bad_ghosts_fail_everywhere(field, culprit);
        bad_setups_fail_everywhere(field, culprit);
        bad_steps_fail_everywhere(halo, culprit);
        update_copies_owners_to_ghosts(halo);
        accumulate_has_the_bits_of_a_loop(halo);
    }
    halo_destroy(halo);
    ixv_release(field);
}

static bool is_direct_by_default(void) {
    transport = "default";
    unsetenv("HALO_TRANSPORT");
    ixv_array *field = new_field();
    Halo *halo = new_halo(field);
    bool direct = halo_is_direct(halo);
    halo_destroy(halo);
    ixv_release(field);
    return direct;
}

static int say_why_no_gpu(void) {
    ixv_error *error = ixv_queue_create(IXV_CUDA, 0, NULL, &queue);
    printf("%s", ixv_error_message(error));
    ixv_release(error);
    ixv_release(queue);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "why-no-gpu") == 0)
        return say_why_no_gpu();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    transport = "starting";
    REQUIRE(argc == 2 && ranks <= MOST_RANKS);
    device = strcmp(argv[1], "gpu") == 0 ? IXV_CUDA : IXV_CPU;
    CHECK(ixv_queue_create(device, 0, NULL, &queue));

    bool can_be_direct = device == IXV_CPU || cuda_aware_mpi();
    REQUIRE(is_direct_by_default() == can_be_direct);
    run_cases("staged");
    stand_in_take(device);
    run_cases("direct");
    REQUIRE(stand_in_exchanges() > 0);
    stand_in_take(0);
    if (can_be_direct)
        run_cases("direct");
    else if (rank == 0)
        printf(
            "skipped the direct path on the GPU: this MPI is not CUDA-aware. It ran only on a stand-in.\n");
    if (rank == 0)
        printf("The cases pass on the %s, %s.\n", device == IXV_CUDA ? "GPU" : "CPU",
               can_be_direct ? "staged and direct" : "staged");
    ixv_release(queue);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
