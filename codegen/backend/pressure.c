#include "codegen/backend/pressure.h"

Pressure pressure_of(const Graph *graph, const Schedule *schedule, int32_t limit) {
    const Ir *ir = graph->ir;
    int8_t *growth = NEW(int8_t, graph->count);
    NodeId *last_users = NEW(NodeId, ir->block_of.count); // by word, from 1
    for (size_t nth = 0; nth < schedule->issues.count; nth++) {
        const Issue *issue = schedule_issue(schedule, nth);
        NodeId node = issue->node;
        if (!issue->completes || graph->nodes[node].op == IR_NONE)
            continue;
        const IrOp *op = &ir->ops.items[graph->nodes[node].op];
        Word reads[IR_MAX_READS];
        for (unsigned i = ir_reads(op, reads); i--;)
            if (last_users[reads[i]])
                last_users[reads[i]] = node + 1;
        for (unsigned i = ir_write_width(op); i--;) {
            NodeId *last = &last_users[op->operands[0] + i];
            if (*last)
                growth[*last - 1]--;
            growth[node]++;
            *last = node + 1;
        }
    }
    for (Word word = 0; word < ir->block_of.count; word++)
        if (last_users[word])
            growth[last_users[word] - 1]--;
    memory_free(last_users);
    return (Pressure){growth, limit};
}

Pressure pressure_of_suffix(const Pressure *whole, const Suffix *suffix) {
    if (!whole->growth)
        return *whole;
    Pressure part = {NEW(int8_t, suffix->graph.count), whole->limit};
    for (NodeId node = 0; node < suffix->graph.count; node++)
        part.growth[node] = whole->growth[suffix->whole_ids[node]];
    ARRAY_EACH (const Issue, issue, suffix->prefix.issues)
        part.limit -= issue->completes * whole->growth[issue->node];
    return part;
}

void pressure_free(Pressure *pressure) {
    memory_free(pressure->growth);
}

uint64_t pressure_excess(const Pressure *pressure, const Schedule *schedule) {
    if (!pressure->growth)
        return 0;
    uint64_t excess = 0;
    int32_t over = -pressure->limit;
    uint32_t cycle = 0;
    ARRAY_EACH (const Issue, issue, schedule->issues) {
        excess += issue->cycle != cycle ? (uint32_t)MAX(over, 0) : 0;
        cycle = issue->cycle;
        over += issue->completes * pressure->growth[issue->node];
    }
    return excess;
}
