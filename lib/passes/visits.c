#include "passes/visits.h"

#include "base/hash.h"
#include "base/memory.h"

Error *visits_start(Visits *visits, int uses) {
    int capacity = FEW_VISITS;
    while (capacity < 2 * lesser(uses, IXV_MAX_NODES))
        capacity *= 2;
    visits->capacity = capacity;
    visits->count = visits->lowered = 0;
    bool few = capacity == FEW_VISITS;
    size_t tables = (size_t)capacity * sizeof(Visit *) + (few ? 0 : MANY_BUCKETS * sizeof(uint16_t));
    visits->items = few ? visits->few : memory_allocate((size_t)capacity * sizeof(Visit) + tables);
    if (!visits->items)
        return error_no_memory();
    visits->buckets = few ? visits->few_buckets : (Visit **)(visits->items + capacity);
    visits->step_buckets = few ? NULL : (uint16_t *)(visits->buckets + capacity);
    memset((void *)visits->buckets, 0, tables);
    return NULL;
}

void visits_end(Visits *visits) {
    if (!visits_are_few(visits))
        memory_free(visits->items);
}

Error *visits_find(Visits *visits, const Place *place, Role role, int operand, Visit **out) {
    bool lowers = role != ROLE_NUMBERING;
    size_t size = lowers ? (size_t)place->node->shape.ndim * sizeof(Coordinate) : 0;
    uint32_t tests = lowers ? place->tests : 0;
    uint64_t hash = hash_bytes((uintptr_t)place->node, place->at, size);
    Visit **bucket = &visits->buckets[hash & (uint64_t)(visits->capacity - 1)], *visit = *bucket;
    while (visit && (visit->place.node != place->node || visit->role != role || visit->place.tests != tests ||
                     memcmp(visit->place.at, place->at, size) != 0))
        visit = visit->next;
    if ((*out = visit))
        return NULL;
    if (visits->count == visits->capacity || (visits->lowered += lowers) > IXV_MAX_NODES)
        return error_new(IXV_ERROR_LIMIT,
                         "the operation has more than %d distinct nodes (one that is indexed in several ways "
                         "counts for each). Evaluate a part of it first.",
                         IXV_MAX_NODES);
    *out = visit = &visits->items[visits->count++];
    visit->next = *bucket;
    *bucket = visit;
    visit->waiter = NULL;
    visit->role = role;
    visit->operand = operand;
    visit->done = false;
    visit->value = (Register){0};
    visit->place.node = place->node;
    visit->place.tests = tests;
    memcpy(visit->place.at, place->at, size);
    return NULL;
}
