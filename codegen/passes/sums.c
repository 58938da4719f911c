#include "codegen/passes/sums.h"

#include "support/sort.h"

// False if there would be too many terms.
static bool add_term(ScalarSum *form, AffineTerm term) {
    uint32_t at = 0;
    while (at < form->term_count && form->terms[at].node < term.node)
        at++;
    if (at < form->term_count && form->terms[at].node == term.node) {
        term.factor += form->terms[at].factor;
        memmove(form->terms + at, form->terms + at + 1, (--form->term_count - at) * sizeof term);
    }
    if (!term.factor)
        return true;
    if (form->term_count == MAX_SUM_TERMS)
        return false;
    memmove(form->terms + at + 1, form->terms + at, (form->term_count++ - at) * sizeof term);
    form->terms[at] = term;
    return true;
}

static bool add_multiple(ScalarSum *form, const ScalarSum *other, uint32_t factor) {
    form->offset += factor * other->offset;
    for (const AffineTerm *term = other->terms; term < other->terms + other->term_count; term++)
        if (!add_term(form, (AffineTerm){term->node, factor * term->factor}))
            return false;
    return true;
}

// Terms are nodes, but the variables of a family share one that no node has.
static ScalarSum form_of(const Dag *dag, const ScalarSum *forms, const VariableKin *kin, DagId id) {
    const DagNode *node = node_at(dag, id);
    ScalarSum form = {0}, itself = {.terms = {{id, 1}}, .term_count = 1};
    AffineSum sum;
    if (node->is_vector)
        return itself;
    if (node_constant(dag, id, &form.offset))
        return form;
    if (node->op == NODE_INPUT && kin && kin[node->number].family == CONSTANT_FAMILY)
        return (ScalarSum){.offset = kin[node->number].offset};
    if (node->op == NODE_INPUT && kin && kin[node->number].family)
        return (ScalarSum){{{~kin[node->number].family, 1}}, 1, kin[node->number].offset};
    if (!node_as_sum(dag, id, &sum))
        return itself;
    form.offset = sum.offset;
    for (const AffineTerm *term = sum.terms; term < sum.terms + sum.term_count; term++)
        if (!add_multiple(&form, &forms[term->node], term->factor))
            return itself;
    return form;
}

static ScalarSum *find_forms(const Dag *dag, const VariableKin *kin) {
    ScalarSum *forms = NEW(ScalarSum, dag->nodes.count);
    EACH_NODE (id, dag)
        forms[id] = form_of(dag, forms, kin, id);
    return forms;
}

ScalarSum *dag_scalar_sums(const Dag *dag) {
    return find_forms(dag, NULL);
}

int sums_compare_terms(const ScalarSum *a, const ScalarSum *b) {
    if (a->term_count != b->term_count)
        return a->term_count < b->term_count ? -1 : 1;
    for (uint32_t i = 0; i < a->term_count; i++) {
        AffineTerm x = a->terms[i], y = b->terms[i];
        if (x.node != y.node || x.factor != y.factor)
            return (x.node != y.node ? x.node < y.node : x.factor < y.factor) ? -1 : 1;
    }
    return 0;
}

int sums_compare(const ScalarSum *a, const ScalarSum *b) {
    int order = sums_compare_terms(a, b);
    int32_t x = (int32_t)a->offset, y = (int32_t)b->offset;
    return order ? order : (x > y) - (x < y);
}

// One that reads ahead of the source may leave its array: only its address keeps it in memory.
uint32_t words_after_load(const Dag *dag, const DagNode *load) {
    uint32_t words = dag->facts.memory.words;
    uint64_t reach = (uint64_t)range_max(node_at(dag, load->args[0])->range) + node_width(load);
    uint32_t end = reach <= words ? (uint32_t)reach : load->memory.end;
    return words - MIN(words, end);
}

unsigned access_guarded_arm(const Dag *dag, const DagNode *access) {
    const DagNode *address = node_at(dag, access->args[0]);
    uint32_t k;
    for (unsigned arm = 1; arm <= 2 && address->op == OP_SELECT; arm++)
        if (node_constant(dag, address->args[3 - arm], &k) &&
            (k < access->memory.start || k >= access->memory.end))
            return arm;
    return 0;
}

unsigned store_choice_arm(const Dag *dag, const DagNode *node) {
    const DagNode *address = node_at(dag, node->args[0]), *value = node_at(dag, node->args[1]);
    if (node->op != OP_STORE || address->op != OP_SELECT || value->op != OP_SELECT ||
        value->args[0] != address->args[0])
        return 0;
    return node_equals(dag, address->args[2], node->memory.start)   ? 1
           : node_equals(dag, address->args[1], node->memory.start) ? 2
                                                                    : 0;
}

DagId access_behind_guard(const Dag *dag, const DagNode *node) {
    unsigned arm = node_accesses_memory(node) ? access_guarded_arm(dag, node) : 0;
    return arm ? node_at(dag, node->args[0])->args[arm] : 0;
}

typedef struct {
    const Dag *dag;
    const VariableKin *kin;
    ScalarSum *forms; // made when first needed
    MemoryRange *footprints;
    uint32_t next_free; // in the space beyond memory
} FootprintFinder;

// Stamps double their reach up to the highest word, which must leave them room to.
#define FOOTPRINT_SPACE_END (1U << 30)

// The back end's time grows with the square of the number of ranges that overlap, so very many are
// rounded out to a few.
static void coarsen_cluster(FootprintFinder *finder, const DagId *accesses, size_t count) {
    enum { MAX_FINE_RANGES = 2048, COARSE_PARTS = 16 };
    MemoryRange all = finder->footprints[*accesses];
    size_t unknown = 0;
    for (size_t i = 0; i < count; i++) {
        all = memory_hull(all, finder->footprints[accesses[i]]);
        unknown +=
            finder->footprints[accesses[i]].end - finder->footprints[accesses[i]].start > VLEN;
    }
    uint32_t part = CEIL_DIV(all.end - all.start, COARSE_PARTS);
    for (size_t i = 0; i < count && unknown > MAX_FINE_RANGES; i++) {
        MemoryRange *range = &finder->footprints[accesses[i]];
        if (range->end - range->start > VLEN)
            *range = (MemoryRange){range->start - (range->start - all.start) % part,
                                   range->end + (all.end - range->end) % part};
    }
}

// The accesses are all that overlap each other.
static void refine_cluster(FootprintFinder *finder, const DagId *accesses, size_t count) {
    const Dag *dag = finder->dag;
    bool has_store = false, has_unknown_address = false;
    for (size_t i = 0; i < count; i++) {
        const DagNode *node = node_at(dag, accesses[i]);
        has_store |= node->op == OP_STORE;
        has_unknown_address |= node_at(dag, node->args[0])->range.span != 0;
    }
    if (count < 2 || !has_store || !has_unknown_address)
        return;
    if (!finder->forms)
        finder->forms = find_forms(dag, finder->kin);
    const ScalarSum *first = &finder->forms[node_at(dag, accesses[0])->args[0]];
    int64_t lowest = 0, highest = 0;
    for (size_t i = 0; i < count; i++) {
        const ScalarSum *form = &finder->forms[node_at(dag, accesses[i])->args[0]];
        if (sums_compare_terms(first, form)) {
            coarsen_cluster(finder, accesses, count);
            return;
        }
        lowest = MIN(lowest, (int32_t)(form->offset - first->offset));
        highest = MAX(highest, (int32_t)(form->offset - first->offset));
    }
    if (finder->next_free + highest - lowest + VLEN > FOOTPRINT_SPACE_END)
        return;
    for (size_t i = 0; i < count; i++) {
        const DagNode *node = node_at(dag, accesses[i]);
        uint32_t start = finder->next_free - (uint32_t)lowest +
                         (finder->forms[node->args[0]].offset - first->offset);
        finder->footprints[accesses[i]] = (MemoryRange){start, start + node_width(node)};
    }
    finder->next_free += (uint32_t)(highest - lowest) + VLEN;
}

// By where their ranges start. The caller frees them.
static DagId *list_accesses(const Dag *dag, size_t *count) {
    ARRAY(DagId) ids = {0};
    ARRAY(uint32_t) starts = {0};
    EACH_NODE (id, dag) {
        if (node_accesses_memory(node_at(dag, id))) {
            ARRAY_PUSH(ids, id);
            ARRAY_PUSH(starts, node_at(dag, id)->memory.start);
        }
    }
    *count = ids.count;
    DagId *accesses = order_by_keys(starts.items, ids.count);
    for (size_t i = 0; i < ids.count; i++)
        accesses[i] = ids.items[accesses[i]];
    ARRAY_FREE(ids);
    ARRAY_FREE(starts);
    return accesses;
}

MemoryRange *dag_footprints(const Dag *dag, const VariableKin *kin) {
    FootprintFinder finder = {dag, kin, NULL, NEW(MemoryRange, dag->nodes.count), TRACE_BUFFER.end};
    EACH_NODE (id, dag)
        finder.footprints[id] = node_at(dag, id)->memory;
    size_t count;
    DagId *accesses = list_accesses(dag, &count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint32_t reach = node_at(dag, accesses[end++])->memory.end;
        for (; end < count && node_at(dag, accesses[end])->memory.start < reach; end++)
            reach = MAX(reach, node_at(dag, accesses[end])->memory.end);
        refine_cluster(&finder, accesses + first, end - first);
    }
    memory_free(accesses);
    memory_free(finder.forms);
    return finder.footprints;
}
