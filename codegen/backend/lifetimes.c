#include "codegen/backend/lifetimes.h"

#include "support/simd.h"

// Operations come in an order that the processor cannot foresee, so each is fetched this many
// issues early.
enum { FETCH_AHEAD = 16 };

static inline void extend(Lifetime *lifetime, uint32_t cycle_if_first, uint32_t cycle) {
    lifetime->start |= lifetime->end ? 0 : cycle_if_first;
    lifetime->end = MAX(lifetime->end, cycle + 1);
}

static inline void extend_lanes(Lifetime *first, unsigned lanes, uint32_t cycle_if_first,
                                uint32_t cycle) {
    if (lanes == ALL_LANES)
        for (unsigned lane = 0; lane < VLEN; lane++)
            extend(&first[lane], cycle_if_first, cycle);
    else
        EACH_LANE (lane, lanes)
            extend(&first[lane], cycle_if_first, cycle);
}

static inline void extend_reads(Lifetime *lifetimes, const IrOp *op, LaneMask lanes,
                                uint32_t cycle) {
    const OpInfo *info = &op_table[op->op];
    for (unsigned i = 0; i < info->operand_count; i++)
        if (info->roles[i] == ROLE_READ || info->roles[i] == ROLE_VREAD)
            extend_lanes(&lifetimes[op->operands[i]], info->roles[i] == ROLE_READ ? 1 : lanes, 0,
                         cycle);
}

ALWAYS_INLINE void fetch_op(const Graph *graph, const Schedule *schedule, size_t nth) {
    if (nth >= schedule->issues.count)
        return;
    OpId op = graph->nodes[schedule_issue(schedule, nth)->node].op;
    if (op != IR_NONE)
        __builtin_prefetch(graph->ir->ops.items[op].operands);
}

Lifetime *lifetimes_find(const Graph *graph, const Schedule *schedule) {
    const Ir *ir = graph->ir;
    Lifetime *lifetimes = NEW(Lifetime, ir->block_of.count + 1);
    for (size_t nth = 0; nth < schedule->issues.count; nth++) {
        fetch_op(graph, schedule, nth + FETCH_AHEAD);
        const Issue *issue = schedule_issue(schedule, nth);
        if (graph->nodes[issue->node].op == IR_NONE)
            continue;
        const IrOp *op = &ir->ops.items[graph->nodes[issue->node].op];
        uint32_t cycle = issue_cycle(schedule, issue);
        extend_reads(lifetimes, op, issue->lanes, cycle);
        EACH_FORM(which, op) {
            if (!which)
                continue;
            IrOp form = ir_in_case(ir, op, which);
            extend_reads(lifetimes, &form, issue->lanes, cycle);
        }
        if (op->op == OP_CONST && issue->engine == ENGINE_FLOW)
            extend(&lifetimes[ir->block_of.count], 0, cycle);
        unsigned whole = (1U << ir_write_width(op)) - 1;
        extend_lanes(&lifetimes[op->operands[0]],
                     issue->engine == ENGINE_ALU ? issue->lanes : whole, cycle + 1, cycle + 1);
    }
    ARRAY_EACH (const Block, block, ir->blocks)
        for (uint32_t i = 0; block->pinned_at != IR_NONE && i < block->width; i++)
            lifetimes[block->first + i] = (Lifetime){0, schedule->cycles + 1};
    return lifetimes;
}

uint32_t lifetimes_peak(const Lifetime *lifetimes, size_t count, uint32_t cycles) {
    int32_t *change = NEW(int32_t, cycles + 2);
    for (size_t word = 0; word < count; word++) {
        change[lifetimes[word].start]++;
        change[lifetimes[word].end]--;
    }
    int32_t live = 0;
    int32_t peak = 0;
    for (uint32_t cycle = 0; cycle <= cycles; cycle++) {
        live += change[cycle];
        peak = MAX(peak, live);
    }
    memory_free(change);
    return (uint32_t)peak;
}
