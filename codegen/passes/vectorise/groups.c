#include "codegen/passes/vectorise/groups.h"

Vectoriser vectoriser_start(const Dag *dag) {
    Vectoriser self = {.rewrite = rewrite_start(dag),
                       .forms = dag_scalar_sums(dag),
                       .footprints = dag_footprints(dag, NULL),
                       .depths = NEW(uint32_t, dag->nodes.count),
                       .uses = dag_count_uses(dag),
                       .is_grouped = NEW(bool, dag->nodes.count)};
    EACH_NODE (id, dag)
        EACH_ARG (arg, node_at(dag, id))
            self.depths[id] = MAX(self.depths[id], self.depths[arg] + 1);
    return self;
}

Dag vectoriser_finish(Vectoriser *self) {
    Dag dag = {0};
    rewrite_finish(&self->rewrite, &dag);
    memory_free(self->forms);
    memory_free(self->footprints);
    memory_free(self->depths);
    memory_free(self->uses);
    memory_free(self->is_grouped);
    memory_free(self->table);
    stamps_free(&self->stored);
    return dag;
}

void vectoriser_copy(Vectoriser *self, DagId id) {
    self->rewrite.new_ids[id] = rewrite_copy(&self->rewrite, id);
    if (node_at(self->rewrite.old, id)->op == OP_STORE)
        stamps_raise(&self->stored, self->footprints[id], id);
}

// The entry that holds the group, or else the empty one where it belongs.
static BuiltGroup *find_entry(const Vectoriser *self, const ScalarGroup *group) {
    uint64_t hash = 0;
    for (unsigned lane = 0; lane < VLEN; lane++)
        hash = (hash + group->lanes[lane]) * 0x9E3779B97F4A7C15U;
    for (size_t at = (size_t)(hash >> 32);; at++) {
        BuiltGroup *entry = &self->table[at & (self->table_size - 1)];
        if (!entry->vector || !memcmp(&entry->group, group, sizeof *group))
            return entry;
    }
}

static void make_room(Vectoriser *self) {
    if (2 * self->table_count < self->table_size)
        return;
    BuiltGroup *old = self->table;
    size_t old_size = self->table_size;
    self->table_size = MAX(2 * old_size, 64);
    self->table = NEW(BuiltGroup, self->table_size);
    for (size_t i = 0; i < old_size; i++)
        if (old[i].vector)
            *find_entry(self, &old[i].group) = old[i];
    memory_free(old);
}

static unsigned group_size(const ScalarGroup *group) {
    unsigned size = 0;
    while (size < VLEN && group->lanes[size])
        size++;
    return size;
}

// A vload of which one word is used stands for a load of that word.
static DagId through_lane(const Dag *dag, DagId id) {
    return node_at(dag, id)->op == NODE_LANE ? node_at(dag, id)->args[0] : id;
}

static bool are_loads(const Vectoriser *self, const ScalarGroup *group) {
    for (unsigned lane = 0; lane < group_size(group); lane++) {
        DagId load = through_lane(self->rewrite.old, group->lanes[lane]);
        if (node_at(self->rewrite.old, load)->op != OP_LOAD ||
            (load != group->lanes[lane] && self->uses[load] > 1))
            return false;
    }
    return true;
}

static ScalarGroup args_of(const Dag *dag, const ScalarGroup *group, unsigned at) {
    ScalarGroup args = {0};
    for (unsigned lane = 0; lane < VLEN && group->lanes[lane]; lane++)
        args.lanes[lane] = node_at(dag, through_lane(dag, group->lanes[lane]))->args[at];
    return args;
}

// Whether they are different nodes of one operation, and no chain: those of a chain lie ever
// deeper.
static bool are_alike(const Vectoriser *self, const ScalarGroup *group) {
    unsigned size = group_size(group);
    uint32_t least = UINT32_MAX, most = 0;
    for (unsigned lane = 0; lane < size; lane++) {
        DagId id = group->lanes[lane];
        if (node_at(self->rewrite.old, id)->op != node_at(self->rewrite.old, group->lanes[0])->op)
            return false;
        for (unsigned other = 0; other < lane; other++)
            if (group->lanes[other] == id)
                return false;
        least = MIN(least, self->depths[id]);
        most = MAX(most, self->depths[id]);
    }
    return most - least < CEIL_DIV(size, 2);
}

static bool is_mostly_new(const Vectoriser *self, const ScalarGroup *group) {
    unsigned grouped = 0;
    for (unsigned lane = 0; lane < VLEN; lane++)
        grouped += self->is_grouped[group->lanes[lane]];
    return 2 * grouped <= group_size(group);
}

typedef enum {
    FORM_PACK,     // of the scalars as they are
    FORM_LANEWISE, // one operation on the vectors of their arguments
    FORM_LOAD,     // of adjacent words
    FORM_GATHER,   // loads at the lanes of a vector of addresses
} GroupForm;

static GroupForm form_of_loads(const Vectoriser *self, const ScalarGroup *group) {
    const Dag *dag = self->rewrite.old;
    ScalarGroup addresses = args_of(dag, group, 0);
    const ScalarSum *first = &self->forms[addresses.lanes[0]];
    bool are_adjacent = node_at(dag, group->lanes[0])->op == OP_LOAD, share_terms = true;
    for (unsigned lane = 0; lane < group_size(group); lane++) {
        DagId load = through_lane(dag, group->lanes[lane]);
        if (stamps_highest(&self->stored, self->footprints[load]) > load)
            return FORM_PACK;
        are_adjacent &= sum_is_at(first, &self->forms[addresses.lanes[lane]], lane);
        share_terms &= !sums_compare_terms(first, &self->forms[addresses.lanes[lane]]);
    }
    if (are_adjacent && (group_size(group) == VLEN ||
                         words_after_load(dag, node_at(dag, group->lanes[0])) >= VLEN - 1))
        return FORM_LOAD;
    bool has_vector_addresses =
        node_is_lanewise(node_at(dag, addresses.lanes[0])) && are_alike(self, &addresses);
    return !share_terms && has_vector_addresses && is_mostly_new(self, group) ? FORM_GATHER
                                                                              : FORM_PACK;
}

static GroupForm form_of(const Vectoriser *self, const ScalarGroup *group) {
    const DagNode *first = node_at(self->rewrite.old, group->lanes[0]);
    if (!are_alike(self, group))
        return FORM_PACK;
    if (are_loads(self, group))
        return form_of_loads(self, group);
    // A lane that does not matter might divide by zero.
    bool is_safe = !op_divides(first->op) || group_size(group) == VLEN;
    return node_is_lanewise(first) && is_safe && is_mostly_new(self, group) ? FORM_LANEWISE
                                                                            : FORM_PACK;
}

static DagId build_scalars(Vectoriser *self, const ScalarGroup *group) {
    DagId lanes[VLEN];
    unsigned last = group_size(group) - 1;
    for (unsigned lane = 0; lane < VLEN; lane++)
        lanes[lane] = self->rewrite.new_ids[group->lanes[MIN(lane, last)]];
    return build_pack(&self->rewrite.builder, lanes);
}

static DagId built_argument(const Vectoriser *self, const ScalarGroup *group, unsigned at) {
    ScalarGroup args = args_of(self->rewrite.old, group, at);
    return find_entry(self, &args)->vector;
}

static DagId build_gather(Vectoriser *self, const ScalarGroup *group) {
    DagBuilder *builder = &self->rewrite.builder;
    const Dag *dag = self->rewrite.old;
    DagId addresses = built_argument(self, group, 0);
    for (unsigned lane = 0; lane < group_size(group); lane++) {
        DagId id = group->lanes[lane];
        DagNode load = *node_at(dag, through_lane(dag, id));
        load.args[0] = build_lane(builder, addresses, lane);
        DagId loaded = build(builder, load);
        self->rewrite.new_ids[id] =
            load.is_vector ? build_lane(builder, loaded, node_at(dag, id)->number) : loaded;
        self->is_grouped[id] = true;
    }
    return build_scalars(self, group);
}

static DagId build_vector(Vectoriser *self, const ScalarGroup *group, GroupForm form) {
    const Dag *dag = self->rewrite.old;
    DagBuilder *builder = &self->rewrite.builder;
    DagNode node = *node_at(dag, group->lanes[0]);
    builder->origin = node.origin;
    if (form == FORM_PACK || form == FORM_GATHER)
        return form == FORM_PACK ? build_scalars(self, group) : build_gather(self, group);
    node.is_vector = true;
    for (unsigned i = 0; i < node.arg_count; i++)
        node.args[i] = form == FORM_LOAD ? self->rewrite.new_ids[node.args[0]]
                                         : built_argument(self, group, i);
    for (unsigned lane = 1; lane < group_size(group); lane++)
        node.memory = memory_hull(node.memory, node_at(dag, group->lanes[lane])->memory);
    DagId vector = build(builder, node);
    for (unsigned lane = 0; lane < group_size(group); lane++) {
        // A word that is wanted alone is better loaded alone than kept since its vector was.
        if (form != FORM_LOAD)
            self->rewrite.new_ids[group->lanes[lane]] = build_lane(builder, vector, lane);
        self->is_grouped[group->lanes[lane]] = true;
    }
    return vector;
}

typedef struct {
    ScalarGroup group;
    GroupForm form;
    unsigned next_arg;
} PendingGroup;

// Chains may be far too long to follow by recursion.
DagId vectoriser_build(Vectoriser *self, ScalarGroup group) {
    ARRAY(PendingGroup) pending = {0};
    make_room(self);
    if (!find_entry(self, &group)->vector)
        ARRAY_PUSH(pending, (PendingGroup){group, form_of(self, &group), 0});
    while (pending.count) {
        PendingGroup *top = &ARRAY_LAST(pending);
        bool needs_args = top->form == FORM_LANEWISE || top->form == FORM_GATHER;
        if (needs_args &&
            top->next_arg < node_at(self->rewrite.old, top->group.lanes[0])->arg_count) {
            ScalarGroup args = args_of(self->rewrite.old, &top->group, top->next_arg++);
            if (!find_entry(self, &args)->vector)
                ARRAY_PUSH(pending, (PendingGroup){args, form_of(self, &args), 0});
            continue;
        }
        DagId vector = build_vector(self, &top->group, top->form);
        *find_entry(self, &top->group) = (BuiltGroup){top->group, vector};
        self->table_count++;
        make_room(self);
        pending.count--;
    }
    ARRAY_FREE(pending);
    return find_entry(self, &group)->vector;
}
