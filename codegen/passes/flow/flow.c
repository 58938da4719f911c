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

static void run_pass(Compilation *compilation, Pass pass) {
    const PassInfo *info = &pass_table[pass];
    Cfg *regions = &compilation->regions;
    compilation->done |= PASS_BIT(pass);
    ARRAY_EACH (CodeRegion, region, *regions) {
        region->dag.done = compilation->done;
        if (!info->on_program)
            info->on_graph(&region->dag);
    }
    if (info->on_program)
        info->on_program(compilation);
    settle_regions(compilation);
    for (CfgId id = 0; id < regions->count; id++) {
        dag_assert_valid(&regions->items[id].dag, info->name);
        if (compilation->options->passes.dump >> pass & 1) {
            dump_region_heading(compilation, id);
            pass_dump_dag(&compilation->options->passes, pass, &regions->items[id].dag);
        }
    }
}

static bool compile(Compilation *compilation, Program *program, Error *error) {
    compilation->running = passes_to_run(&compilation->options->passes, compilation->most_spending);
    compilation->regions = cfg_find(compilation->flow);
    if (compilation->machine->fetch.block_bytes)
        keep_loops_together(&compilation->regions);
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        if (pass_runs(compilation, pass) && pass_table[pass].scope != SCOPE_SCHEDULE)
            run_pass(compilation, pass);
    bool ok = allocate_variables(compilation, error) && schedule_regions(compilation, error);
    if (ok) {
        report_loops(compilation);
        link_regions(compilation, program);
    }
    cfg_free(&compilation->regions);
    ARRAY_FREE(compilation->ranges);
    ARRAY_FREE(compilation->kin);
    memory_free(compilation->addresses);
    return ok;
}

// If the code does not fit in scratch, it is compiled again without the passes that spend the most.
bool flow_compile(const Flow *flow, const Machine *machine, const FlowOptions *options,
                  Program *program, Error *error) {
    const PassOptions *passes = &options->passes;
    size_t dump_length = passes->dump ? passes->dump_text->length : 0;
    size_t remark_count = passes->remarks ? passes->remarks->count : 0;
    for (Spending most = SPENDS_MUCH;; most--) {
        Compilation compilation = {
            .flow = flow, .machine = machine, .options = options, .most_spending = most};
        if (compile(&compilation, program, error))
            return true;
        if (most == SPENDS_NOTHING || error->kind != ERROR_NO_FIT)
            return false;
        if (passes->dump)
            text_truncate(passes->dump_text, dump_length);
        if (passes->remarks)
            passes->remarks->count = remark_count;
    }
}
