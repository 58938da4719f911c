// Code with many jumps spends its time waiting: each region starts its chains afresh. So the first
// steps of a region's longest chains move up into idle slots of the region that always runs before
// it, where they are done whether or not they will be wanted. Nothing that could fault moves.
#include "codegen/passes/estimate.h"
#include "codegen/passes/flow/early.h"
#include "codegen/passes/flow/harmless.h"
#include "codegen/passes/flow/loops.h"
#include "codegen/passes/flow/negations.h"
#include "codegen/passes/flow/stitch.h"
#include "codegen/passes/flow/trial.h"

enum {
    MAX_REGIONS_BETWEEN = 48,   // as many as a pipelined loop and its remainders take
    MAX_SPECULATED_NODES = 400, // of either region; a longer one has slots to hide its chains in
    MAX_EARLY_WORDS_SHARE = 32, // of scratch, for one region
    MAX_WAYS_IN = 4,
    MAX_STEPS_INTO_ALL = 3, // as long as most regions that branch
};

typedef struct {
    Compilation *compilation;
    CfgId early, late;
    VariableValues written; // between the two
    Stamps stored;          // likewise, and then by the later one so far
    Stitcher code;          // the earlier one, with all that could move
    DagId *early_ids;       // by node of the later one; 0 if it cannot move
    ARRAY(uint32_t) ready;  // by node of `code`: the cycles that it takes to get
} Speculation;

static uint32_t early_words(const Compilation *compilation) {
    return compilation->machine->scratch_words / MAX_EARLY_WORDS_SHARE;
}

// The last region through which every way to this one passes, if those ways lie between the two in
// the layout. PROGRAM_END if there is none.
static CfgId find_dominator(const CfgSources *sources, CfgId late) {
    CfgId early = late - 1;
    for (CfgId id = late; id > early; id--) {
        if (sources[id].last >= late || late - id > MAX_REGIONS_BETWEEN)
            return PROGRAM_END;
        early = MIN(early, sources[id].first);
    }
    return early;
}

static uint32_t ready_time(Speculation *self, DagId id) {
    const Dag *dag = &self->code.builder.dag;
    while (self->ready.count < dag->nodes.count) {
        const DagNode *node = node_at(dag, (DagId)self->ready.count);
        uint32_t time = node->op == OP_LOAD && node->number ? self->ready.items[node->number] : 0;
        EACH_ARG (arg, node)
            time = MAX(time, self->ready.items[arg]);
        ARRAY_PUSH(self->ready, time + (node->op < OP_COUNT && node->op != OP_NOTE));
    }
    return self->ready.items[id];
}

static bool can_move(const Speculation *self, const Dag *dag, const DagNode *node) {
    EACH_ARG (arg, node)
        if (!self->early_ids[arg])
            return false;
    if (node->op == NODE_INPUT)
        return !values_find(&self->written, node->number);
    return node_is_harmless(dag, node) &&
           (node->op != OP_LOAD || !stamps_highest(&self->stored, node->memory));
}

// Builds early all that can be ready within that many cycles, and then keeps there only the nodes
// whose chains are longer than any that is left.
static void choose_moves(Speculation *self, const Dag *late, uint32_t cycles) {
    Reach *reaches = dag_reaches(late);
    uint32_t longest_left = 0;
    EACH_NODE (id, late) {
        const DagNode *node = node_at(late, id);
        DagId early =
            can_move(self, late, node) ? stitch_copy(&self->code, node, self->early_ids) : 0;
        self->early_ids[id] =
            early && (node_is_view(node) || ready_time(self, early) <= cycles) ? early : 0;
        if (node->op == OP_STORE)
            stamps_raise(&self->stored, node->memory, 1);
        if (!self->early_ids[id] && node->op < OP_COUNT)
            longest_left = MAX(longest_left, reaches[id].height + 1);
    }
    EACH_NODE (id, late) {
        const DagNode *node = node_at(late, id);
        bool is_name =
            node_is_view(node) && (node->op != NODE_PACK || node_is_input_window(late, node));
        if (is_name || reaches[id].height < longest_left)
            self->early_ids[id] = 0;
    }
    memory_free(reaches);
}

// Each value that has moved, and that the later region still reads, gets a variable. Returns the
// later region's graph, or one with no nodes if too much would have to be kept.
static Dag build_late(Speculation *self, const Dag *late) {
    Compilation *compilation = self->compilation;
    bool *is_read = NEW(bool, late->nodes.count);
    EACH_NODE (id, late)
        EACH_ARG (arg, node_at(late, id))
            is_read[arg] |= !self->early_ids[id];
    Stitcher code = stitch_start(compilation, self->late, true);
    DagId *ids = NEW(DagId, late->nodes.count);
    uint32_t words = 0;
    EACH_NODE (id, late) {
        const DagNode *node = node_at(late, id);
        if (!self->early_ids[id]) {
            ids[id] = stitch_copy(&code, node, ids);
        } else if (is_read[id]) {
            VariableId variable = add_variables(compilation, node_width(node));
            stitch_write(&self->code, variable, self->early_ids[id]);
            ids[id] = stitch_read(&code, variable, node->is_vector);
            words += node_width(node);
        }
    }
    Dag dag = stitch_finish(&code, stitch_ending(&code, late, ids));
    if (!words || words > early_words(compilation))
        dag_free(&dag);
    memory_free(ids);
    memory_free(is_read);
    return dag;
}

static void speculate_between(Compilation *compilation, CfgId early_id, CfgId late_id,
                              bool is_direct) {
    Dag *early = &compilation->regions.items[early_id].dag,
        *late = &compilation->regions.items[late_id].dag;
    VariableId first_new = (VariableId)compilation->ranges.count;
    Speculation self = {.compilation = compilation,
                        .early = early_id,
                        .late = late_id,
                        .code = stitch_start(compilation, early_id, false),
                        .early_ids = NEW(DagId, late->nodes.count)};
    for (CfgId id = early_id + 1; id < late_id && !is_direct; id++) {
        note_outputs(&compilation->regions.items[id].dag, &self.written);
        note_stores(&compilation->regions.items[id].dag, &self.stored);
    }
    int64_t early_cycles = region_cycles_with(compilation, early_id, early);
    DagId test = stitch_graph(&self.code, early);
    choose_moves(&self, late, (uint32_t)early_cycles);
    Dag new_late = build_late(&self, late);
    self.code.builder.origin = compilation->regions.items[early_id].jump_origin;
    Dag new_early = stitch_finish(&self.code, test);
    // The later one is taken to run at least half as often.
    int64_t saved = new_late.nodes.count ? region_cycles_with(compilation, late_id, late) -
                                               region_cycles_with(compilation, late_id, &new_late)
                                         : 0;
    bool gains = saved > 0 &&
                 saved > 2 * (region_cycles_with(compilation, early_id, &new_early) - early_cycles);
    dag_free(gains ? early : &new_early);
    dag_free(gains ? late : &new_late);
    if (gains) {
        *early = new_early;
        early->facts.inputs = new_late.facts.inputs = compilation->ranges.items;
        *late = new_late;
    } else {
        drop_variables_from(compilation, first_new);
    }
    ARRAY_FREE(self.written);
    ARRAY_FREE(self.ready);
    stamps_free(&self.stored);
    memory_free(self.early_ids);
}

static bool is_short(const CodeRegion *region) {
    return region->dag.nodes.count <= MAX_SPECULATED_NODES && !region->loop.is_pipelined;
}

// The regions that lead to one, if they are few and short.
typedef struct {
    CfgId ids[MAX_WAYS_IN];
    unsigned count;
} WaysIn;

static WaysIn find_ways_in(const Cfg *regions, CfgSources sources, CfgId late) {
    WaysIn ways = {0};
    for (CfgId id = sources.first; id <= sources.last; id++) {
        const CodeRegion *region = &regions->items[id];
        if (region->next != late && !(region->branches && region->taken == late))
            continue;
        if (id == late || ways.count == MAX_WAYS_IN || !is_short(region))
            return (WaysIn){0};
        ways.ids[ways.count++] = id;
    }
    return ways;
}

// How often a region is taken to run for each time that one which it leads to does.
static double relative_runs(const CodeRegion *early, const CodeRegion *late, unsigned ways) {
    if (early->loop_depth != late->loop_depth)
        return early->loop_depth < late->loop_depth ? 0.5 : 2;
    return (early->branches ? 2.0 : 1.0) / ways;
}

// Moves one step, if that pays. Returns whether it has.
static bool speculate_into_all(Compilation *compilation, const WaysIn *ways, CfgId late_id) {
    CodeRegion *all = compilation->regions.items;
    VariableId first_new = (VariableId)compilation->ranges.count;
    EarlySteps early = early_steps_choose(compilation, &all[late_id].dag, 1);
    Stitcher code = stitch_start(compilation, late_id, true);
    Dag changed[MAX_WAYS_IN + 1] = {stitch_finish(&code, early_steps_write_rest(&early, &code))};
    double saved = 0;
    if (early.kept_words && early.kept_words <= early_words(compilation))
        saved = (double)(region_cycles_with(compilation, late_id, &all[late_id].dag) -
                         region_cycles_with(compilation, late_id, changed));
    for (unsigned i = 0; i < ways->count && saved > 0; i++) {
        CodeRegion *way = &all[ways->ids[i]];
        code = stitch_start(compilation, ways->ids[i], false);
        DagId test = stitch_graph(&code, &way->dag);
        early_steps_write(&early, &code);
        changed[i + 1] = stitch_finish(&code, test);
        int64_t added = region_cycles_with(compilation, ways->ids[i], &changed[i + 1]) -
                        region_cycles_with(compilation, ways->ids[i], &way->dag);
        saved -= (double)added * relative_runs(way, &all[late_id], ways->count);
    }
    for (unsigned i = 0; i <= ways->count; i++)
        dag_keep_one(&all[i ? ways->ids[i - 1] : late_id].dag, changed[i], saved > 0);
    if (saved <= 0)
        drop_variables_from(compilation, first_new);
    early_steps_free(&early);
    return saved > 0;
}

// Where several ways meet, as at the head of a loop that branches, each of them does the steps.
static void speculate_at_meetings(Compilation *compilation, const CfgSources *sources) {
    const Cfg *regions = &compilation->regions;
    for (CfgId late = (CfgId)regions->count - 1; late; late--) {
        const CodeRegion *region = &regions->items[late];
        if (!region->loop_depth || !is_short(region) || sources[late].first == sources[late].last ||
            sources[late].last - sources[late].first > MAX_REGIONS_BETWEEN ||
            !region_is_usual(region))
            continue;
        WaysIn ways = find_ways_in(regions, sources[late], late);
        for (unsigned step = 0; ways.count && step < MAX_STEPS_INTO_ALL; step++)
            if (!speculate_into_all(compilation, &ways, late))
                break;
    }
}

// From the last region to the first, so that what has moved up can move on.
void speculate(Compilation *compilation) {
    const Cfg *regions = &compilation->regions;
    CfgSources *sources = find_sources(regions);
    speculate_at_meetings(compilation, sources);
    for (CfgId late = (CfgId)regions->count - 1; late; late--) {
        bool is_direct = sources[late].first == sources[late].last && sources[late].first < late;
        CfgId early = is_direct ? sources[late].first : find_dominator(sources, late);
        if (early != PROGRAM_END && is_short(&regions->items[early]) &&
            is_short(&regions->items[late]))
            speculate_between(compilation, early, late, is_direct);
    }
    speculate_at_meetings(compilation, sources);
    memory_free(sources);
    // Under a fetch model a jump that is taken costs more than that.
    for (CfgId id = 0; id < regions->count && !compilation->machine->fetch.block_bytes; id++)
        if (regions->items[id].branches && regions->items[id].taken != id &&
            is_short(&regions->items[id]))
            branch_without_negating(compilation, id);
}
