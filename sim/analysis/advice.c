// Each remedy is a change to the amount of work. The one that lowers the bound most is advised,
// then the best of the rest on what is left, and so on, so the worths add up.
#include "sim/analysis/advice.h"

#include <stdio.h>

// A word that is gathered this often is cheaper to hold in scratch and select.
enum { HOT_LOADS = 24 };
// Idle cycles for each jump, up to which the jumps are the likely cause.
enum { SHORT_BLOCK_CYCLES = 100 };

// What the run did that it need not have, in slots.
typedef struct {
    uint64_t unread[ENGINE_COUNT];
    uint64_t fusable;     // valu slots that multiply_add would absorb
    uint64_t reloads;     // of words that the program stored itself
    uint64_t overwritten; // stores that are not the last to their words
    uint64_t hot_loads, constants, selects, increments, jumps;
} Waste;

typedef struct {
    const Recording *recording;
    uint8_t *read_counts; // by value, up to 255
} Survey;

static const Event *sole_feeder(const Survey *survey, ValueId value) {
    EventId producer = survey->recording->values.items[value].producer;
    if (producer == NO_EVENT || survey->read_counts[value] != 1)
        return NULL;
    return &survey->recording->events.items[producer];
}

// a * b + c saves one slot, and (a << k) + (a + c) saves two.
static uint32_t slots_saved_by_fusing(const Survey *survey, const Event *sum) {
    const Recording *recording = survey->recording;
    Inputs terms = value_inputs(recording, sum->first_write);
    for (uint32_t i = 0; i < 2; i++) {
        const Event *product = sole_feeder(survey, terms.items[i]);
        const Event *other = sole_feeder(survey, terms.items[1 - i]);
        if (!product || (product->op != OP_VMUL && product->op != OP_VSHL))
            continue;
        if (product->op == OP_VMUL || !other || other->op != OP_VADD)
            return 1;
        ValueId shifted = value_inputs(recording, terms.items[i]).items[0];
        Inputs added = value_inputs(recording, terms.items[1 - i]);
        return 1 + (added.items[0] == shifted || added.items[1] == shifted);
    }
    return 0;
}

static bool store_is_overwritten(const Recording *recording, const Event *store) {
    for (ValueId value = store->first_write; value < store->first_write + store->write_count;
         value++)
        if (recording_holds(recording, true, recording->values.items[value].address) == value)
            return false;
    return true;
}

static void survey_load(const Survey *survey, const Event *load, Waste *waste) {
    ValueId word = event_reads(survey->recording, load)[1];
    EventId store = survey->recording->values.items[word].producer;
    // A word that is loaded many times, or in another width, is a table or a transpose.
    if (store != NO_EVENT && survey->read_counts[word] == 1 &&
        store_is_overwritten(survey->recording, &survey->recording->events.items[store]))
        waste->reloads += survey->recording->events.items[store].write_count == load->write_count;
    else if (load->op != OP_VLOAD && survey->read_counts[word] >= HOT_LOADS)
        waste->hot_loads++;
}

static Waste find_waste(const Recording *recording) {
    Survey survey = {recording, NEW(uint8_t, recording->values.count)};
    ARRAY_EACH (const ValueId, read, recording->reads)
        survey.read_counts[*read] += survey.read_counts[*read] < UINT8_MAX;
    bool complete = !recording->truncated && recording->run.fault.kind == FAULT_NONE;
    Waste waste = {0};
    ARRAY_EACH (const Event, event, recording->events) {
        if (complete && event_is_unread(recording, event))
            waste.unread[event_engine(event)]++;
        else if (event->op == OP_VADD)
            waste.fusable += slots_saved_by_fusing(&survey, event);
        else if (op_reads_memory(event->op))
            survey_load(&survey, event, &waste);
        else if (op_writes_memory(event->op))
            waste.overwritten += store_is_overwritten(recording, event);
        else if (event->op == OP_CONST)
            waste.constants++;
        else if (event->op == OP_SELECT || event->op == OP_VSELECT)
            waste.selects++;
        else if (event->op == OP_ADD_IMM)
            waste.increments++;
        else
            waste.jumps += op_jumps(event->op);
    }
    memory_free(survey.read_counts);
    return waste;
}

// A remedy changes the work and returns how many slots it touched.
typedef uint64_t Remedy(Work *work, const Waste *waste, const Machine *machine);

static uint64_t take(Work *work, Engine engine, uint64_t slots) {
    slots = MIN(slots, work->slots[engine]);
    work->slots[engine] -= slots;
    return slots;
}

// Turns slots of one engine into slots of another, `cost` for each `unit`, while that evens them.
static uint64_t shift(Work *work, const Machine *machine, Engine from, uint64_t unit, Engine to,
                      uint64_t cost, uint64_t available) {
    uint64_t load = work->slots[from] * machine->slots[to];
    uint64_t other_load = work->slots[to] * machine->slots[from];
    if (load <= other_load)
        return 0;
    uint64_t even = (load - other_load) / (unit * machine->slots[to] + cost * machine->slots[from]);
    uint64_t units = MIN(even, available / unit);
    work->slots[to] += units * cost;
    return take(work, from, units * unit);
}

static uint64_t drop_unread(Work *work, const Waste *waste, const Machine *machine) {
    (void)machine;
    uint64_t slots = 0;
    for (int engine = 0; engine < ENGINE_COUNT; engine++)
        slots += take(work, (Engine)engine, waste->unread[engine]);
    return slots;
}

static uint64_t fuse(Work *work, const Waste *waste, const Machine *machine) {
    (void)machine;
    return take(work, ENGINE_VALU, waste->fusable);
}

static uint64_t keep_in_scratch(Work *work, const Waste *waste, const Machine *machine) {
    (void)machine;
    return take(work, ENGINE_LOAD, waste->reloads) + take(work, ENGINE_STORE, waste->overwritten);
}

static uint64_t select_hot_words(Work *work, const Waste *waste, const Machine *machine) {
    (void)machine;
    return take(work, ENGINE_LOAD, waste->hot_loads);
}

static uint64_t vectorise(Work *work, const Waste *waste, const Machine *machine) {
    (void)waste;
    return shift(work, machine, ENGINE_ALU, VLEN, ENGINE_VALU, 1, UINT64_MAX);
}

static uint64_t offload(Work *work, const Waste *waste, const Machine *machine) {
    (void)waste;
    return shift(work, machine, ENGINE_VALU, 1, ENGINE_ALU, VLEN, UINT64_MAX);
}

static uint64_t constants_on_flow(Work *work, const Waste *waste, const Machine *machine) {
    return shift(work, machine, ENGINE_LOAD, 1, ENGINE_FLOW, 1, waste->constants);
}

static uint64_t selects_as_arithmetic(Work *work, const Waste *waste, const Machine *machine) {
    return shift(work, machine, ENGINE_FLOW, 1, ENGINE_VALU, 1, waste->selects);
}

static uint64_t increments_on_alu(Work *work, const Waste *waste, const Machine *machine) {
    return shift(work, machine, ENGINE_FLOW, 1, ENGINE_ALU, 1, waste->increments);
}

static uint64_t drop_jumps(Work *work, const Waste *waste, const Machine *machine) {
    (void)machine;
    return take(work, ENGINE_FLOW, waste->jumps);
}

// The advice is `before`, the number of slots, then `after`.
static const struct {
    Remedy *apply;
    bool in_source; // whether the author of a source can act on it; the compiler sees to the rest
    const char *before, *after;
} remedies[] = {
    {drop_unread, false, "Drop the", "slots whose results are never read."},
    {fuse, false, "Save",
     "valu slots by fusing a multiply or left shift and an add into multiply_add."},
    {keep_in_scratch, true, "Save",
     "loads and stores by keeping results in scratch until they are final."},
    {select_hot_words, true, "Replace",
     "loads of the same few words by selects among copies in scratch."},
    {vectorise, true, "Vectorise", "alu slots: valu has room."},
    {offload, false, "Split", "valu slots into eight alu slots each: alu has room."},
    {constants_on_flow, false, "Make", "constants with add_imm instead of const: flow has room."},
    {selects_as_arithmetic, true, "Turn", "selects on a bit into arithmetic: valu has room."},
    {increments_on_alu, false, "Move", "add_imm slots to alu, with their constants in scratch."},
    {drop_jumps, true, "Avoid", "jumps by unrolling loops and computing both sides of a choice."},
};

static uint64_t highest_bound(const Work *work, const Machine *machine) {
    return bound_cycles(bound_binding(work, machine), work, machine);
}

static bool add_best_remedy(Analysis *analysis, Work *work, const Waste *waste,
                            const Machine *machine, bool taken[COUNT_OF(remedies)]) {
    uint64_t before = highest_bound(work, machine), lowest = before;
    size_t best = 0;
    for (size_t i = 0; i < COUNT_OF(remedies); i++) {
        Work after = *work;
        if (!taken[i] && remedies[i].apply(&after, waste, machine) &&
            highest_bound(&after, machine) < lowest) {
            lowest = highest_bound(&after, machine);
            best = i;
        }
    }
    if (lowest == before)
        return false;
    taken[best] = true;
    Advice advice = {.worth = before - lowest};
    snprintf(advice.text, sizeof advice.text, "%s %s %s", remedies[best].before,
             grouped(remedies[best].apply(work, waste, machine)).chars, remedies[best].after);
    ARRAY_PUSH(analysis->advice, advice);
    return true;
}

static void add_plain(Analysis *analysis, uint64_t worth, const char *text) {
    Advice advice = {.worth = worth};
    snprintf(advice.text, sizeof advice.text, "%s", text);
    if (worth)
        ARRAY_PUSH(analysis->advice, advice);
}

static const char *packing_advice(const Analysis *analysis, const Recording *recording,
                                  uint64_t slack, uint64_t jumps) {
    if (slack <= analysis->bounds[analysis->binding] / 20)
        return "Fill the last idle slots. Beyond that, only less work helps.";
    if (jumps > 1 && jumps >= slack / SHORT_BLOCK_CYCLES)
        return "Work cannot move across jumps: unroll hot loops, or give each pass more to do.";
    return recording->program->is_compiled
               ? "Give the compiler more independent work to overlap, or fewer values to hold."
               : "Put independent slots in the same bundle; `vliw pack` does it for you.";
}

void advice_add(Analysis *analysis, const Recording *recording) {
    const Machine *machine = &recording->machine;
    uint64_t bound = analysis->bounds[analysis->binding];
    uint64_t slack = recording->cycles - analysis->stall_cycles - bound;
    Waste waste = find_waste(recording);
    add_plain(analysis, analysis->stall_cycles,
              "Keep hot loops within fewer fetch blocks; --placements tries every offset.");
    add_plain(analysis, slack, packing_advice(analysis, recording, slack, waste.jumps));

    Work work = analysis->work;
    bool taken[COUNT_OF(remedies)];
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        taken[i] = recording->program->is_compiled && !remedies[i].in_source;
    while (add_best_remedy(analysis, &work, &waste, machine, taken))
        continue;

    Work unchained = work;
    unchained.path = 0;
    add_plain(analysis, highest_bound(&work, machine) - highest_bound(&unchained, machine),
              "Shorten the critical path, or work on more independent items at once.");
}
