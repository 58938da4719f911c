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

VariableId add_variables(Compilation *compilation, uint32_t count) {
    VariableId first = (VariableId)compilation->ranges.count;
    const Range *before = compilation->ranges.items;
    while (count--)
        ARRAY_PUSH(compilation->ranges, ANY_VALUE);
    for (CfgId id = 0; compilation->ranges.items != before && id < compilation->regions.count; id++)
        compilation->regions.items[id].dag.facts.inputs = compilation->ranges.items;
    return first;
}

static bool run_stages(Compilation *compilation, Program *program, Error *error) {
    compilation->regions = cfg_find(compilation->flow);
    if (compilation->machine->fetch.block_bytes)
        keep_loops_together(&compilation->regions);
    optimise_regions(compilation);
    set_loop_depths(&compilation->regions);
    if (!pass_is_skipped(&compilation->options->passes, PASS_UNROLL))
        unroll_loops(compilation);
    if (can_afford(compilation, PASS_HOIST))
        hoist_constants(compilation);
    if (!allocate_variables(compilation, error) || !schedule_regions(compilation, error))
        return false;
    link_regions(compilation, program);
    return true;
}

// The back end never spills, so if scratch is short the way out is to keep fewer values: first
// without the passes that spend the most, and then keeping few values.
static bool compile(Compilation compilation, Program *program, Error *error) {
    const Compilation fresh = compilation;
    Text *dump = fresh.options->passes.dump ? fresh.options->passes.dump_text : NULL;
    size_t dump_length = dump ? dump->length : 0;
    bool ok = run_stages(&compilation, program, error);
    cfg_free(&compilation.regions);
    ARRAY_FREE(compilation.ranges);
    memory_free(compilation.addresses);
    if (ok || fresh.is_short_of_scratch || error->kind != ERROR_NO_FIT)
        return ok;

    if (dump)
        text_truncate(dump, dump_length);
    FlowOptions options = *fresh.options;
    options.passes.skip |= 1U << PASS_LOOKUP | 1U << PASS_UNROLL;
    Compilation smaller = fresh;
    smaller.options = &options;
    smaller.is_short_of_scratch = !compilation.has_spent_scratch;
    return compile(smaller, program, error);
}

bool flow_compile(const Flow *flow, const Machine *machine, const FlowOptions *options,
                  Program *program, Error *error) {
    return compile((Compilation){.flow = flow, .machine = machine, .options = options}, program,
                   error);
}
