// How many iterations of a nest can run side by side, for the words that they touch.
#include "codegen/passes/loops/nest.h"

// An address, as a part that only the iteration decides, and a part that may be any multiple of a
// power of two.
typedef struct {
    const DagNode *node;
    bool is_in_ending;
    ScalarSum steady; // whose terms are variables
    uint32_t stride, multiples;
} NestAccess;
typedef ARRAY(NestAccess) NestAccesses;

static int compare_terms(const void *first, const void *second) {
    const AffineTerm *a = first, *b = second;
    return (a->node > b->node) - (a->node < b->node);
}

static void list_accesses(const Nest *nest, const NestRegion *region, NestAccesses *accesses) {
    const Dag *dag = &region->code->dag;
    ScalarSum *forms = dag_scalar_sums(dag);
    ARRAY_EACH (const DagNode, node, dag->nodes) {
        if (!node_accesses_memory(node))
            continue;
        const ScalarSum *form = &forms[node->args[0]];
        NestAccess access = {.node = node,
                             .is_in_ending = region == &nest->regions[nest->region_count - 1],
                             .steady.offset = form->offset};
        for (const AffineTerm *term = form->terms; term < form->terms + form->term_count; term++) {
            const DagNode *input = node_at(dag, term->node);
            if (input->op != NODE_INPUT || nest_variable(nest, input->number) & ~nest->counters) {
                access.multiples |= term->factor;
                continue;
            }
            access.steady.terms[access.steady.term_count++] =
                (AffineTerm){input->number, term->factor};
            access.stride += term->factor * region->shapes[term->node].stride;
        }
        qsort(access.steady.terms, access.steady.term_count, sizeof(AffineTerm), compare_terms);
        ARRAY_PUSH(*accesses, access);
    }
    memory_free(forms);
}

// How many neighbouring iterations touch no word in common through these two.
static unsigned lanes_apart(const NestAccess *a, const NestAccess *b) {
    uint32_t multiples = a->multiples | b->multiples, low_bits = ~multiples & (multiples - 1);
    uint32_t gap = a->steady.offset - b->steady.offset, lanes = 1;
    while (!sums_compare_terms(&a->steady, &b->steady) && lanes < VLEN * MAX_NEST_GROUPS &&
           (gap + lanes * a->stride) & low_bits && (gap - lanes * a->stride) & low_bits)
        lanes++;
    return lanes;
}

void nest_limit_by_memory(Nest *nest) {
    NestAccesses accesses = {0};
    for (unsigned at = 0; at < nest->region_count; at++)
        list_accesses(nest, &nest->regions[at], &accesses);
    nest->most_groups = MAX_NEST_GROUPS;
    ARRAY_EACH (const NestAccess, store, accesses) {
        ARRAY_EACH (const NestAccess, other, accesses) {
            if (store->node->op != OP_STORE ||
                !ranges_meet(store->node->memory, other->node->memory))
                continue;
            unsigned groups = lanes_apart(store, other) / VLEN;
            if (store->is_in_ending && other->is_in_ending)
                nest->ends_serially |= groups < MAX_NEST_GROUPS;
            else
                nest->most_groups = MIN(nest->most_groups, groups);
        }
    }
    ARRAY_FREE(accesses);
}
