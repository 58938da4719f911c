#include "codegen/ir/verify.h"
#include "codegen/passes/flow/loops.h"
#include "codegen/passes/flow/stages.h"
#include "codegen/passes/list.h"

Label flow_label(Flow *flow) {
    ARRAY_PUSH(flow->labels, IR_NONE);
    return (Label)flow->labels.count - 1;
}

void flow_place(Flow *flow, Label label) {
    flow->labels.items[label] = (OpId)flow->ir.ops.count;
}

void flow_free(Flow *flow) {
    ir_free(&flow->ir);
    ARRAY_FREE(flow->labels);
    memory_facts_free(&flow->memory);
}

void dump_region_heading(const Compilation *compilation, CfgId id) {
    const PassOptions *options = &compilation->options->passes;
    if (options->dump && compilation->regions.count > 1)
        text_printf(options->dump_text, "# region %u\n", id);
}

// Those before it only shrink the program, and tell what its variables may hold.
#define FIRST_WEIGHED_PASS PASS_RANGES

static void apply_pass(Compilation *compilation, Pass pass) {
    const PassInfo *info = &pass_table[pass];
    compilation->done |= PASS_BIT(pass);
    ARRAY_EACH (CodeRegion, region, compilation->regions) {
        region->dag.done = compilation->done;
        if (!info->on_program)
            info->on_graph(&region->dag);
    }
    if (info->on_program)
        info->on_program(compilation);
    settle_regions(compilation);
}

// To weigh a larger program after each pass would slow the compile by a fifth.
static bool is_weighed(const Compilation *compilation) {
    enum { MAX_WEIGHED_NODES = 1 << 16 };
    size_t nodes = 0;
    ARRAY_EACH (const CodeRegion, region, compilation->regions)
        nodes += region->dag.nodes.count;
    return nodes <= MAX_WEIGHED_NODES;
}

// All that a pass may change.
typedef struct {
    Cfg regions;
    Range *ranges;
    size_t variables, remarks;
} Snapshot;

static Snapshot snapshot_take(const Compilation *compilation) {
    const Remarks *remarks = compilation->options->passes.remarks;
    Snapshot snapshot = {cfg_copy(&compilation->regions), NEW(Range, compilation->ranges.count),
                         compilation->ranges.count, remarks ? remarks->count : 0};
    for (size_t i = 0; i < snapshot.variables; i++)
        snapshot.ranges[i] = compilation->ranges.items[i];
    return snapshot;
}

static void snapshot_restore(Compilation *compilation, Snapshot *snapshot) {
    Cfg changed = compilation->regions;
    compilation->regions = snapshot->regions;
    snapshot->regions = changed;
    drop_variables_from(compilation, (VariableId)snapshot->variables);
    for (size_t i = 0; i < snapshot->variables; i++)
        compilation->ranges.items[i] = snapshot->ranges[i];
    if (compilation->options->passes.remarks)
        compilation->options->passes.remarks->count = snapshot->remarks;
    settle_regions(compilation);
}

static bool is_unchanged(const Compilation *compilation, const Snapshot *snapshot) {
    bool is_same = compilation->regions.count == snapshot->regions.count;
    for (size_t id = 0; is_same && id < snapshot->regions.count; id++) {
        const CodeRegion *now = &compilation->regions.items[id],
                         *was = &snapshot->regions.items[id];
        is_same =
            now->next == was->next && now->taken == was->taken && dags_match(&now->dag, &was->dag);
    }
    return is_same;
}

// For a program that fits in scratch. No gain is worth more scratch than there is, so a pass after
// which it would not fit is taken back.
static void apply_within_scratch(Compilation *compilation, Pass pass) {
    Snapshot before = snapshot_take(compilation);
    apply_pass(compilation, pass);
    if (is_weighed(compilation) && !is_unchanged(compilation, &before) &&
        !program_fits(compilation)) {
        compilation->done &= ~PASS_BIT(pass);
        compilation->running &= ~PASS_BIT(pass);
        snapshot_restore(compilation, &before);
        remark_add(compilation->options->passes.remarks, 0, pass_name(pass),
                   "left out, since scratch is short");
    }
    cfg_free(&before.regions);
    memory_free(before.ranges);
}

static void check_and_dump(const Compilation *compilation, Pass pass) {
    for (CfgId id = 0; id < compilation->regions.count; id++) {
        const Dag *dag = &compilation->regions.items[id].dag;
        dag_assert_valid(dag, pass_name(pass));
        if (compilation->options->passes.dump >> pass & 1) {
            dump_region_heading(compilation, id);
            pass_dump_dag(&compilation->options->passes, pass, dag);
        }
    }
}

bool flow_compile(const Flow *flow, const Machine *machine, const FlowOptions *options,
                  Program *program, Error *error) {
    Compilation compilation = {.flow = flow,
                               .machine = machine,
                               .options = options,
                               .running = passes_to_run(&options->passes),
                               .regions = cfg_find(flow)};
    if (machine->fetch.block_bytes)
        keep_loops_together(&compilation.regions);
    bool fits = false;
    for (Pass pass = 0; pass < PASS_COUNT; pass++) {
        if (!pass_runs(&compilation, pass) || pass_table[pass].scope == SCOPE_SCHEDULE)
            continue;
        if (fits)
            apply_within_scratch(&compilation, pass);
        else
            apply_pass(&compilation, pass);
        fits = pass >= FIRST_WEIGHED_PASS && is_weighed(&compilation) &&
               (fits || program_fits(&compilation));
        check_and_dump(&compilation, pass);
    }
    bool ok = allocate_variables(&compilation, error) && schedule_regions(&compilation, error);
    if (ok) {
        report_loops(&compilation);
        link_regions(&compilation, program);
    }
    cfg_free(&compilation.regions);
    ARRAY_FREE(compilation.ranges);
    ARRAY_FREE(compilation.kin);
    memory_free(compilation.addresses);
    return ok;
}
