// What a loop hands from one iteration to the next through memory goes through a variable instead,
// which takes no cycles where a store and a load take two.
//
//   total += x[i];            where `total` is in memory: loaded before the loop, stored after it
//   y[i] = y[i - 1] + x[i];   still stored each time, but loaded only before the loop
//
// Every access of a loop that is one region is made in the first iteration, so it can be made
// early.
#include "codegen/passes/loops/loops.h"

enum { MAX_CARRYING_ACCESSES = 512 }; // each store is compared with each

typedef struct {
    DagId store;
    bool is_deferred; // to after the loop
    VariableId variable;
} CarriedWord;

typedef struct {
    const LoopBody *body;
    ARRAY(DagId) accesses;
    ARRAY(CarriedWord) words;
    uint32_t *word_of; // by load or store that a variable stands for, from 1
} Carrier;

static bool is_at(const LoopBody *body, const DagNode *a, const DagNode *b, uint32_t distance) {
    return a->is_vector == b->is_vector &&
           sum_is_at(&body->forms[a->args[0]], &body->forms[b->args[0]], distance);
}

// Whether two accesses, whose addresses are fixed, touch no word in common.
static bool is_apart(const LoopBody *body, const DagNode *a, const DagNode *b) {
    const ScalarSum *x = &body->forms[a->args[0]], *y = &body->forms[b->args[0]];
    return !sums_compare_terms(x, y) && y->offset - x->offset >= node_width(a) &&
           x->offset - y->offset >= node_width(b);
}

// Whether the variable that holds what a store leaves can stand for another access, or at least is
// not disturbed by it. `*is_replaced` says which.
static bool allows_carrying(const LoopBody *body, const DagNode *store, const DagNode *other,
                            bool *is_replaced) {
    uint32_t stride = body->nodes[store->args[0]].stride;
    *is_replaced = false;
    if (!ranges_meet(store->memory, other->memory))
        return true;
    if (!stride) {
        *is_replaced = is_at(body, other, store, 0);
        return *is_replaced || is_apart(body, store, other);
    }
    *is_replaced = other->op == OP_LOAD && is_at(body, other, store, stride);
    return other->op == OP_LOAD || other == store;
}

static void try_store(Carrier *carrier, DagId id) {
    const LoopBody *body = carrier->body;
    const DagNode *store = node_at(&body->dag, id);
    const BodyNode *address = &body->nodes[store->args[0]];
    if (carrier->word_of[id] || address->motion == MOTION_VARIES ||
        (address->stride && MIN(address->stride, -address->stride) < node_width(store)))
        return;
    bool is_replaced, is_loaded = false;
    ARRAY_EACH (const DagId, other, carrier->accesses) {
        if (!allows_carrying(body, store, node_at(&body->dag, *other), &is_replaced))
            return;
        is_loaded |= is_replaced;
    }
    if (!is_loaded)
        return;
    ARRAY_PUSH(carrier->words, (CarriedWord){id, address->motion == MOTION_FIXED, 0});
    ARRAY_EACH (const DagId, other, carrier->accesses)
        if (allows_carrying(body, store, node_at(&body->dag, *other), &is_replaced) &&
            (is_replaced || *other == id))
            carrier->word_of[*other] = (uint32_t)carrier->words.count;
}

static void write_first_loads(Carrier *carrier, Stitcher *code) {
    const LoopBody *body = carrier->body;
    DagId *steady = stitch_steady_values(code, body);
    ARRAY_EACH (CarriedWord, word, carrier->words)
        word->variable =
            add_variables(code->compilation, node_width(node_at(&body->dag, word->store)));
    ARRAY_EACH (const DagId, id, carrier->accesses) {
        const DagNode *load = node_at(&body->dag, *id);
        if (!carrier->word_of[*id] || load->op != OP_LOAD)
            continue;
        const CarriedWord *word = &carrier->words.items[carrier->word_of[*id] - 1];
        DagId address = node_at(&body->dag, word->store)->args[0];
        code->builder.origin = load->origin;
        address = stitch_offset(code, steady[address], -body->nodes[address].stride);
        stitch_write(code, word->variable,
                     build_load(&code->builder, address, load->is_vector, load->memory));
    }
    memory_free(steady);
}

// Returns the test.
static DagId write_body(const Carrier *carrier, Stitcher *code) {
    const Dag *dag = &carrier->body->dag;
    DagId *new_ids = NEW(DagId, dag->nodes.count);
    EACH_NODE (id, dag) {
        DagNode node = node_renamed(node_at(dag, id), new_ids);
        const CarriedWord *word =
            carrier->word_of[id] ? &carrier->words.items[carrier->word_of[id] - 1] : NULL;
        code->builder.origin = node.origin;
        if (word && node.op == OP_LOAD)
            new_ids[id] = stitch_read(code, word->variable, node.is_vector);
        else if (word && word->is_deferred)
            stitch_write(code, word->variable, node.args[1]);
        else
            new_ids[id] = stitch_copy(code, node_at(dag, id), new_ids);
    }
    ARRAY_EACH (const CarriedWord, word, carrier->words)
        if (!word->is_deferred)
            stitch_write(code, word->variable, new_ids[node_at(dag, word->store)->args[1]]);
    DagId test = stitch_ending(code, dag, new_ids);
    memory_free(new_ids);
    return test;
}

static void write_last_stores(const Carrier *carrier, Stitcher *code) {
    DagId *steady = stitch_steady_values(code, carrier->body);
    ARRAY_EACH (const CarriedWord, word, carrier->words) {
        if (!word->is_deferred)
            continue;
        DagNode store = node_renamed(node_at(&carrier->body->dag, word->store), steady);
        code->builder.origin = store.origin;
        store.args[1] = stitch_read(code, word->variable, store.is_vector);
        build(&code->builder, store);
    }
    memory_free(steady);
}

static bool carry_in_loop(Compilation *compilation, CfgId id) {
    LoopBody body = body_analyse(&compilation->regions.items[id].dag);
    Carrier carrier = {.body = &body, .word_of = NEW(uint32_t, body.dag.nodes.count)};
    EACH_NODE (node, &body.dag)
        if (node_touches_memory(node_at(&body.dag, node)) &&
            body.nodes[node].motion == MOTION_VARIES)
            ARRAY_PUSH(carrier.accesses, node);
    ARRAY_EACH (const DagId, access, carrier.accesses)
        if (node_at(&body.dag, *access)->op == OP_STORE &&
            carrier.accesses.count <= MAX_CARRYING_ACCESSES &&
            carrier.words.count < compilation->machine->scratch_words / (4 * VLEN))
            try_store(&carrier, *access);
    bool carries = carrier.words.count > 0;
    if (carries) {
        compilation->regions.items[id].loop.starts_short |=
            loop_entry(compilation, id, &body, body.test).starts_short;
        LoopWriter writer = writer_start(compilation, id);
        write_first_loads(&carrier, &writer.code);
        writer_end_region(&writer, 0);
        writer_end_loop(&writer, write_body(&carrier, &writer.code));
        write_last_stores(&carrier, &writer.code);
        writer_finish(&writer);
    }
    ARRAY_FREE(carrier.accesses);
    ARRAY_FREE(carrier.words);
    memory_free(carrier.word_of);
    body_free(&body);
    return carries;
}

void carry_in_variables(Compilation *compilation) {
    promote_words(compilation);
    change_each_loop(compilation, drop_idle_guards);
    change_each_loop(compilation, carry_in_loop);
    for (unsigned i = 0; i < 2; i++) // a least and a greatest
        change_each_loop(compilation, recast_recurrence);
    if (pass_runs(compilation, PASS_WIDEN))
        change_each_loop(compilation, tally_in_variables);
    change_each_loop(compilation, reorder_recurrences);
}
