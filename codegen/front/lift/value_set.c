#include "codegen/front/lift/value_set.h"

#include "support/memory.h"

#include <string.h>

enum { MAX_RESULTS = 2 * MAX_SET_VALUES }; // before those that repeat are dropped

typedef struct {
    uint32_t count;
    uint32_t values[MAX_RESULTS];
} ValueList;

static int compare_values(const void *first, const void *second) {
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static void drop_repeats(ValueSets *sets, ValueList *list) {
    sets->work += list->count;
    qsort(list->values, list->count, sizeof(uint32_t), compare_values);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++)
        if (!kept || list->values[i] != list->values[kept - 1])
            list->values[kept++] = list->values[i];
    list->count = kept;
}

static const ValueSet *keep(ValueSets *sets, const uint32_t *values, uint32_t count) {
    if (count > MAX_SET_VALUES)
        return NULL;
    ValueSet *set = (ValueSet *)ARENA_NEW(&sets->arena, uint32_t, 1 + count);
    set->count = count;
    memcpy(set->values, values, count * sizeof *values);
    return set;
}

const ValueSet *set_of_one(ValueSets *sets, uint32_t value) {
    return keep(sets, &value, 1);
}

const ValueSet *set_union(ValueSets *sets, const ValueSet *a, const ValueSet *b) {
    if (a == b || !a || !b)
        return b ? a : NULL;
    ValueList list;
    list.count = a->count + b->count;
    memcpy(list.values, a->values, a->count * sizeof(uint32_t));
    memcpy(list.values + a->count, b->values, b->count * sizeof(uint32_t));
    drop_repeats(sets, &list);
    return list.count == a->count ? a : keep(sets, list.values, list.count);
}

// The multiples of `step` up to `most`.
static const ValueSet *multiples(ValueSets *sets, uint32_t step, uint32_t most) {
    uint32_t values[MAX_SET_VALUES], count = 0;
    if (most / step >= MAX_SET_VALUES)
        return NULL;
    for (; count <= most / step; count++)
        values[count] = count * step;
    sets->work += count;
    return keep(sets, values, count);
}

// Of `x op k`, for any x.
static const ValueSet *apply_to_any(ValueSets *sets, Op op, const ValueSet *b) {
    if (!b || b->count != 1)
        return NULL;
    uint32_t k = b->values[0];
    if ((op == OP_AND || op == OP_MUL) && !k)
        return b;
    if (op == OP_AND) {
        const ValueSet *candidates = multiples(sets, k & -k, k);
        return candidates ? set_apply(sets, OP_AND, candidates, b) : NULL;
    }
    if (op == OP_SHR || (op == OP_DIV && k))
        return multiples(sets, 1, op_evaluate(op, UINT32_MAX, k, 0));
    return op == OP_MOD ? multiples(sets, 1, k - 1) : NULL;
}

const ValueSet *set_apply(ValueSets *sets, Op op, const ValueSet *a, const ValueSet *b) {
    if (!a || !b || (uint64_t)a->count * b->count > MAX_RESULTS) {
        if (op == OP_LT || op == OP_EQ)
            return multiples(sets, 1, 1);
        return apply_to_any(sets, op, !b && (op == OP_AND || op == OP_MUL) ? a : b);
    }
    ValueList list;
    list.count = 0;
    for (uint32_t i = 0; i < a->count; i++)
        for (uint32_t j = 0; j < b->count; j++)
            list.count += op_fold(op, a->values[i], b->values[j], 0, &list.values[list.count]);
    drop_repeats(sets, &list);
    return keep(sets, list.values, list.count);
}
