#include "codegen/backend/graph.h"

#include "isa/chains.h"

#include "codegen/backend/regions.h"
#include "support/sort.h"

typedef ARRAY(NodeId) NodeList;

// What has happened to one memory region that later operations must wait for.
typedef struct {
    NodeList loads;    // from exactly this region
    NodeList stores;   // to any region that overlaps it
    NodeId last_store; // to exactly this region
} RegionState;

typedef struct {
    NodeId node;
    uint32_t previous; // the earlier reader of the same value
} WordReader;

typedef struct {
    NodeId writer;
    uint32_t last_reader; // kept only while another write is to come
    uint32_t writes_left;
} WordState;

typedef struct {
    const Ir *ir;
    ARRAY(GraphNode) nodes;
    ARRAY(uint32_t) first;
    ARRAY(Edge) edges;      // predecessors
    ARRAY(uint32_t) latest; // by node: where in `edges` it last appeared
    ARRAY(Edge) wanted;     // of the operation at hand
    ARRAY(WordReader) readers;
    WordState *words;
    MemoryRegions regions;
    RegionState *region_states;
} GraphBuilder;

static Edge edge_to(NodeId node, uint32_t latency) {
    return node << 1 | latency;
}

// Lanes that issue in different cycles must not see each other's results.
static bool lanes_interfere(const IrOp *op) {
    const OpInfo *info = &op_table[op->op];
    Word written = op->operands[0];
    for (unsigned i = 1; i < info->operand_count; i++) {
        Word read = op->operands[i];
        bool overlaps = read < written + VLEN && written < read + role_words(info->roles[i]);
        if (overlaps && (read != written || info->roles[i] != ROLE_VREAD))
            return true;
    }
    return false;
}

Unit op_unit(const Ir *ir, const IrOp *op) {
    Unit unit = unit_of_op(op->op);
    if (op_divides(op->op) && op->lanes != ALL_LANES)
        return UNIT_ALU; // a dead lane might divide by zero
    bool is_tied =
        unit == UNIT_CONSTANT
            ? ir->scratch_is_dirty
            : unit == UNIT_LANES && (!op->lanes || ir->vectors_stay_whole || lanes_interfere(op));
    return is_tied ? (Unit)op_table[op->op].engine : unit;
}

static NodeId add_node(GraphBuilder *builder, GraphNode node) {
    ARRAY_PUSH(builder->first, (uint32_t)builder->edges.count);
    ARRAY_PUSH(builder->latest, IR_NONE);
    ARRAY_PUSH(builder->nodes, node);
    return (NodeId)builder->nodes.count - 1;
}

// Adds a predecessor to the newest node, once.
static void add_edge(GraphBuilder *builder, Edge edge) {
    uint32_t *latest = &builder->latest.items[edge_node(edge)];
    if (*latest != IR_NONE && *latest >= ARRAY_LAST(builder->first)) {
        builder->edges.items[*latest] |= edge_latency(edge);
        return;
    }
    *latest = (uint32_t)builder->edges.count;
    ARRAY_PUSH(builder->edges, edge);
}

static void wait_for(GraphBuilder *builder, NodeId node, uint32_t latency) {
    if (node != IR_NONE)
        ARRAY_PUSH(builder->wanted, edge_to(node, latency));
}

// Waits for every node of the list, and leaves one node in it that stands for them all.
static void wait_for_all(GraphBuilder *builder, NodeList *list, uint32_t latency) {
    if (list->count > 1) {
        NodeId join = add_node(builder, (GraphNode){.op = IR_NONE, .unit = UNIT_NONE});
        ARRAY_EACH (const NodeId, node, *list)
            add_edge(builder, edge_to(*node, 0));
        list->items[0] = join;
        list->count = 1;
    }
    if (list->count)
        wait_for(builder, list->items[0], latency);
}

// The stores of one cycle land in the order of their slots, which is the order they were issued in.
static void wait_for_store(GraphBuilder *builder, const IrOp *op, NodeId earlier) {
    if (earlier != IR_NONE)
        wait_for(builder, earlier,
                 !op_writes_memory(op->op) || builder->nodes.items[earlier].unit != UNIT_STORE);
}

static void wait_for_memory(GraphBuilder *builder, const IrOp *op, RegionId region) {
    if (op_reads_memory(op->op)) {
        wait_for_all(builder, &builder->region_states[region].stores, 1);
        return;
    }
    ARRAY_EACH (const RegionId, other, builder->regions.items[region].overlapping) {
        wait_for_all(builder, &builder->region_states[*other].loads, 0);
        wait_for_store(builder, op, builder->region_states[*other].last_store);
    }
}

static void record_memory(GraphBuilder *builder, const IrOp *op, RegionId region, NodeId node) {
    if (op_reads_memory(op->op)) {
        ARRAY_PUSH(builder->region_states[region].loads, node);
        return;
    }
    ARRAY_EACH (const RegionId, other, builder->regions.items[region].overlapping) {
        RegionState *state = &builder->region_states[*other];
        MemoryRange range = builder->regions.items[*other].range;
        // Whatever touches a covered region later waits for this store, and so for the rest.
        if (op->memory.start <= range.start && range.end <= op->memory.end) {
            state->loads.count = state->stores.count = 0;
            state->last_store = IR_NONE;
        }
        ARRAY_PUSH(state->stores, node);
    }
    builder->region_states[region].last_store = node;
}

static void wait_for_scratch(GraphBuilder *builder, const IrOp *op, const Word *reads,
                             unsigned count) {
    for (unsigned i = 0; i < count; i++)
        wait_for(builder, builder->words[reads[i]].writer, 1);
    for (unsigned i = 0; i < ir_write_width(op); i++) {
        const WordState *word = &builder->words[op->operands[0] + i];
        wait_for(builder, word->writer, 1);
        for (uint32_t at = word->last_reader; at != IR_NONE;
             at = builder->readers.items[at].previous)
            wait_for(builder, builder->readers.items[at].node, 0);
    }
}

static void record_reads(GraphBuilder *builder, const Word *reads, unsigned count, NodeId node) {
    for (unsigned i = 0; i < count; i++) {
        WordState *word = &builder->words[reads[i]];
        if (word->writes_left) {
            ARRAY_PUSH(builder->readers, (WordReader){node, word->last_reader});
            word->last_reader = (uint32_t)builder->readers.count - 1;
        }
    }
}

static void record_writes(GraphBuilder *builder, const IrOp *op, NodeId node) {
    for (unsigned i = 0; i < ir_write_width(op); i++) {
        WordState *word = &builder->words[op->operands[0] + i];
        *word = (WordState){node, IR_NONE, word->writes_left - 1};
    }
}

static void wait_for_inputs(GraphBuilder *builder, const IrOp *op) {
    Word reads[IR_MAX_READS];
    wait_for_scratch(builder, op, reads, ir_reads(op, reads));
    RegionId region = regions_find(&builder->regions, op->memory);
    if (region != IR_NONE)
        wait_for_memory(builder, op, region);
}

static void record_effects(GraphBuilder *builder, const IrOp *op, NodeId node) {
    Word reads[IR_MAX_READS];
    record_reads(builder, reads, ir_reads(op, reads), node);
    record_writes(builder, op, node);
    RegionId region = regions_find(&builder->regions, op->memory);
    if (region != IR_NONE)
        record_memory(builder, op, region, node);
}

// Adds a node that waits for what is wanted.
static NodeId add_waiting(GraphBuilder *builder, GraphNode waiting) {
    NodeId node = add_node(builder, waiting);
    ARRAY_EACH (const Edge, edge, builder->wanted)
        add_edge(builder, *edge);
    builder->wanted.count = 0;
    return node;
}

static NodeId add_node_of(GraphBuilder *builder, OpId id) {
    const IrOp *op = &builder->ir->ops.items[id];
    return add_waiting(builder, (GraphNode){id, op_unit(builder->ir, op), op->lanes});
}

static void add_op(GraphBuilder *builder, OpId id) {
    const IrOp *op = &builder->ir->ops.items[id];
    wait_for_inputs(builder, op);
    if (op_jumps(op->op) || op->op == OP_HALT)
        for (NodeId earlier = 0; earlier < builder->nodes.count; earlier++)
            wait_for(builder, earlier, 0);
    record_effects(builder, op, add_node_of(builder, id));
}

// Returns the operation that ends the table.
static OpId add_table(GraphBuilder *builder, OpId first) {
    const Ir *ir = builder->ir;
    const IrOp *ops = ir->ops.items;
    const GraphNode gate = {.op = IR_NONE, .unit = UNIT_FLOW};
    OpId last = first;
    while (ops[last].op != OP_JUMP)
        last++;
    for (OpId id = first; id <= last; id++) {
        EACH_FORM(which, &ops[id]) {
            IrOp form = ir_in_case(ir, &ops[id], which);
            wait_for_inputs(builder, &form);
        }
    }
    NodeId node = add_waiting(builder, gate);
    for (OpId id = first; id <= last; id++) {
        wait_for(builder, node, id > first && op_jumps(ops[id - 1].op));
        node = add_node_of(builder, id);
    }
    wait_for(builder, node, 0);
    node = add_waiting(builder, gate);
    for (OpId id = first; id <= last; id++) {
        EACH_FORM(which, &ops[id]) {
            IrOp form = ir_in_case(ir, &ops[id], which);
            Word reads[IR_MAX_READS];
            record_reads(builder, reads, ir_reads(&form, reads), node);
        }
        record_effects(builder, &ops[id], node);
    }
    return last;
}

static Adjacency reversed(Adjacency from, uint32_t count) {
    Adjacency to = {NEW(uint32_t, count + 2), NEW(Edge, from.first[count] + SPARE_EDGES)};
    for (uint32_t i = 0; i < from.first[count]; i++)
        to.first[edge_node(from.edges[i]) + 2]++;
    for (NodeId node = 0; node < count; node++)
        to.first[node + 2] += to.first[node + 1];
    for (NodeId node = 0; node < count; node++)
        EACH_EDGE (edge, from, node)
            to.edges[to.first[edge_node(*edge) + 1]++] = edge_to(node, edge_latency(*edge));
    return to;
}

static void builder_start(GraphBuilder *builder, const Ir *ir) {
    *builder = (GraphBuilder){.ir = ir, .words = NEW(WordState, ir->block_of.count)};
    for (Word word = 0; word < ir->block_of.count; word++)
        builder->words[word] = (WordState){IR_NONE, IR_NONE, 0};
    ARRAY_EACH (const IrOp, op, ir->ops)
        for (unsigned i = 0; i < ir_write_width(op); i++)
            builder->words[op->operands[0] + i].writes_left++;
    regions_build(&builder->regions, ir);
    builder->region_states = NEW(RegionState, builder->regions.count);
    for (RegionId region = 0; region < builder->regions.count; region++)
        builder->region_states[region].last_store = IR_NONE;
}

// Frees all but what the graph takes over.
static void builder_finish(GraphBuilder *builder) {
    for (RegionId region = 0; region < builder->regions.count; region++) {
        ARRAY_FREE(builder->region_states[region].loads);
        ARRAY_FREE(builder->region_states[region].stores);
    }
    memory_free(builder->region_states);
    regions_free(&builder->regions);
    memory_free(builder->words);
    ARRAY_FREE(builder->readers);
    ARRAY_FREE(builder->wanted);
    ARRAY_FREE(builder->latest);
}

static void take_over(Graph *graph, GraphBuilder *builder) {
    ARRAY_PUSH(builder->first, (uint32_t)builder->edges.count);
    ARRAY_RESERVE(builder->edges, builder->edges.count + SPARE_EDGES);
    *graph =
        (Graph){.ir = builder->ir, .nodes = builder->nodes.items, .count = builder->nodes.count};
    graph->after[BACKWARD] = (Adjacency){builder->first.items, builder->edges.items};
    graph->after[FORWARD] = reversed(graph->after[BACKWARD], graph->count);
}

void graph_build_part(Graph *part, const Graph *whole, const NodeId *part_ids) {
    GraphBuilder builder = {.ir = whole->ir};
    for (NodeId node = 0; node < whole->count; node++) {
        if (part_ids[node] == IR_NONE)
            continue;
        add_node(&builder, whole->nodes[node]);
        EACH_EDGE (edge, whole->after[BACKWARD], node)
            if (part_ids[edge_node(*edge)] != IR_NONE)
                add_edge(&builder, edge_to(part_ids[edge_node(*edge)], edge_latency(*edge)));
    }
    ARRAY_FREE(builder.latest);
    take_over(part, &builder);
}

void graph_build(Graph *graph, const Ir *ir) {
    GraphBuilder builder;
    builder_start(&builder, ir);
    for (OpId id = 0; id < ir->ops.count; id++) {
        if (ir->ops.items[id].is_in_table)
            id = add_table(&builder, id);
        else
            add_op(&builder, id);
    }
    builder_finish(&builder);
    take_over(graph, &builder);
}

void graph_free(Graph *graph) {
    memory_free(graph->nodes);
    for (Direction direction = FORWARD; direction <= BACKWARD; direction++) {
        memory_free(graph->after[direction].first);
        memory_free(graph->after[direction].edges);
    }
}

static void list_waits(const void *work, NodeId node, ChainWalk *walk) {
    const Graph *graph = work;
    EACH_EDGE (edge, graph->after[BACKWARD], node)
        chain_wait(walk, edge_node(*edge), edge_latency(*edge));
}

uint32_t graph_critical_path(const Graph *graph) {
    uint32_t *cycle = chains_before(graph, graph->count, list_waits);
    uint32_t length = 0;
    for (NodeId node = 0; node < graph->count; node++)
        length = MAX(length, cycle[node] + 1);
    memory_free(cycle);
    return length;
}

uint32_t graph_least_tail(const Graph *graph, Unit unit) {
    uint32_t *tail = chains_after(graph, graph->count, list_waits);
    uint32_t least = UINT32_MAX;
    for (NodeId node = 0; node < graph->count; node++) {
        const GraphNode *at = &graph->nodes[node];
        if (at->unit == unit && at->op != IR_NONE &&
            graph->ir->ops.items[at->op].hint != IR_WHEN_NEEDED)
            least = MIN(least, tail[node]);
    }
    memory_free(tail);
    return least == UINT32_MAX ? 0 : least;
}

NodeId *graph_hinted_order(const Graph *graph) {
    uint32_t *times = NEW(uint32_t, graph->count);
    for (NodeId node = graph->count; node--;) {
        OpId op = graph->nodes[node].op;
        int32_t hint = op == IR_NONE ? IR_WHEN_NEEDED : graph->ir->ops.items[op].hint;
        times[node] = (uint32_t)hint - (uint32_t)INT32_MIN; // as a hint may be negative
        if (hint == IR_WHEN_NEEDED)
            EACH_EDGE (edge, graph->after[FORWARD], node)
                times[node] = MIN(times[node], times[edge_node(*edge)]);
    }
    for (NodeId node = 0; node < graph->count; node++)
        EACH_EDGE (edge, graph->after[BACKWARD], node)
            times[node] = MAX(times[node], times[edge_node(*edge)]);
    NodeId *order = order_by_keys(times, graph->count);
    memory_free(times);
    return order;
}
