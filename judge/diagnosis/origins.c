// A slot of the hash is known by its mark. The slots between two hashes are known by where their
// results go: those that fetch a node belong to the round that needs it, and those that work out
// the next index to the round before.
#include "judge/diagnosis/origins.h"

typedef enum {
    TASK_SETUP,
    TASK_INPUT,
    TASK_LOOKUP,
    TASK_HASH,
    TASK_INDEX,
    TASK_OUTPUT,
    TASK_COUNT
} WalkTask;
static const char *const task_names[TASK_COUNT] = {"setup", "input", "lookup",
                                                   "hash",  "index", "output"};

// What is known of the slots that read an event's results. All zeros is that there are none.
typedef struct {
    uint32_t needed_by; // one more than the first round whose hash depends on it, or 0
    EventId first;      // the earliest of them, if any; no reader is event 0
    bool differ;        // in their groups or rounds
    bool not_all_loads;
} ResultUses;

typedef struct {
    const Recording *recording;
    const Mark *marks;
    Shape shape;
    Layout layout;
    Origin *origins;  // by event; each purpose is a WalkTask
    ResultUses *uses; // by event
} WalkInference;

static Mark best_mark(const Event *event, const Mark *marks) {
    Mark best = {.walker = NO_WALKER};
    for (uint32_t lane = 0; lane < event->write_count && best.match != MATCH_EXACT; lane++) {
        Mark mark = marks[event->first_write + lane];
        if (mark.walker != NO_WALKER && mark_says_more(mark, best))
            best = mark;
    }
    return best;
}

// A load's task is told by where it reads.
static WalkTask load_task(const WalkInference *walk, const Event *event) {
    const Recording *recording = walk->recording;
    uint32_t address = recording->values.items[event_reads(recording, event)[0]].word;
    return address >= walk->layout.indices ? TASK_INPUT : TASK_LOOKUP;
}

// Nodes fill most of a word, unlike indices, addresses and conditions.
static bool picks_node(const WalkInference *walk, const Event *event) {
    const Value *written = &walk->recording->values.items[event->first_write];
    bool is_large = false;
    for (uint32_t lane = 0; lane < event->write_count; lane++) {
        uint32_t magnitude = MIN(written[lane].word, -written[lane].word);
        is_large |= magnitude > 2 * walk->layout.words && (magnitude & (magnitude - 1));
    }
    return is_large;
}

// `finished` is how many of its walker's hashes the event's inputs have behind them.
static Origin origin_between_hashes(const WalkInference *walk, EventId id, uint32_t finished) {
    const Event *event = &walk->recording->events.items[id];
    ResultUses uses = walk->uses[id];
    int32_t next = (int32_t)(uses.needed_by ? uses.needed_by - 1 : finished);
    if (op_writes_memory(event->op))
        return (Origin){.round = next - 1, .purpose = TASK_OUTPUT};
    if (op_reads_memory(event->op))
        return (Origin){.round = next, .purpose = load_task(walk, event)};
    if (uses.first && !uses.not_all_loads)
        return walk->origins[uses.first];
    if (picks_node(walk, event) || next == 0)
        return (Origin){.round = next, .purpose = TASK_LOOKUP};
    return (Origin){.round = next - 1, .purpose = TASK_INDEX};
}

static Origin origin_from_mark(WalkInference *walk, EventId id, Mark mark) {
    const Event *event = &walk->recording->events.items[id];
    uint32_t round = mark.step / STEPS_PER_ROUND, *needed_by = &walk->uses[id].needed_by;
    bool moves = op_reads_memory(event->op) || op_writes_memory(event->op);
    bool is_mid_hash = mark.step % STEPS_PER_ROUND;
    // A kernel may take the parity before the hash is done, and that feeds only a later round.
    if (is_mid_hash && mark.match == MATCH_NONE && *needed_by > round + 1)
        return origin_between_hashes(walk, id, round + 1);
    bool ends_hash = !is_mid_hash && mark.match >= MATCH_MASKED && !moves && round;
    if (is_mid_hash || ends_hash) {
        *needed_by = round + !ends_hash;
        return (Origin){.round = (int32_t)*needed_by - 1, .purpose = TASK_HASH};
    }
    Origin origin = origin_between_hashes(walk, id, round);
    *needed_by = *needed_by ? *needed_by : round + 1;
    return origin;
}

// A slot that owes nothing to a walker, such as an address, belongs with the slots that it serves
// if those all belong together.
static Origin origin_from_uses(const WalkInference *walk, EventId id) {
    const Event *event = &walk->recording->events.items[id];
    ResultUses uses = walk->uses[id];
    if (!uses.first || uses.differ || walk->origins[uses.first].group < 0)
        return (Origin){.group = -1, .round = -1, .purpose = TASK_SETUP};
    Origin origin = walk->origins[uses.first];
    if (op_reads_memory(event->op))
        origin.purpose = load_task(walk, event);
    return origin;
}

static void tell_producers(WalkInference *walk, EventId id) {
    const Recording *recording = walk->recording;
    const Event *event = &recording->events.items[id];
    uint32_t needed_by = walk->uses[id].needed_by;
    Origin origin = walk->origins[id];
    EventId told = NO_EVENT; // a vector's lanes mostly have one producer
    for (uint32_t i = 0; i < event->read_count; i++) {
        EventId producer = recording->values.items[event_reads(recording, event)[i]].producer;
        if (producer == NO_EVENT || producer == told)
            continue;
        told = producer;
        ResultUses *uses = &walk->uses[producer];
        Origin later = uses->first ? walk->origins[uses->first] : origin;
        uses->differ |= later.group != origin.group || later.round != origin.round;
        uses->not_all_loads |= !op_reads_memory(event->op);
        uses->first = id;
        if (needed_by && (!uses->needed_by || needed_by < uses->needed_by))
            uses->needed_by = needed_by;
    }
}

// From the last event to the first, so that each is seen after all that read it.
static void find_tasks(WalkInference *walk) {
    for (EventId id = (EventId)walk->recording->events.count; id--;) {
        Mark mark = best_mark(&walk->recording->events.items[id], walk->marks);
        Origin *origin = &walk->origins[id];
        if (mark.walker == NO_WALKER) {
            *origin = origin_from_uses(walk, id);
        } else {
            *origin = origin_from_mark(walk, id, mark);
            origin->group = (int32_t)(mark.walker / VLEN);
            origin->round = MIN(MAX(origin->round, 0), (int32_t)walk->shape.rounds - 1);
        }
        tell_producers(walk, id);
    }
}

// Turns the tasks into purposes, for the program's slots too. What it says of itself stands.
static void merge_own(const Recording *recording, Program *program, Origin *origins) {
    bool has_purposes = false;
    ARRAY_EACH (const Origin, origin, program->origins)
        has_purposes |= origin->purpose != 0;
    StringId tasks[TASK_COUNT];
    for (WalkTask task = 0; task < TASK_COUNT; task++)
        tasks[task] = strings_intern(&program->strings, task_names[task]);
    ARRAY_RESERVE(program->origins, program->slots.count);
    while (program->origins.count < program->slots.count)
        ARRAY_PUSH(program->origins, NO_ORIGIN);
    for (EventId id = 0; id < recording->events.count; id++) {
        Origin *own = &program->origins.items[recording->events.items[id].slot];
        Origin merged = *own;
        merged.purpose = has_purposes ? own->purpose : tasks[origins[id].purpose];
        merged.group = own->group >= 0 ? own->group : origins[id].group;
        merged.round = origins[id].round;
        if (!own->purpose || own->purpose == tasks[TASK_SETUP])
            own->purpose = merged.purpose;
        origins[id] = merged;
    }
}

static bool names_rounds(const Program *program) {
    ARRAY_EACH (const Origin, origin, program->origins)
        if (origin->round >= 0)
            return true;
    return false;
}

Inferred origins_infer(const Diagnosis *diagnosis, Program *program) {
    const Recording *recording = &diagnosis->recording;
    Mark *marks = diagnosis_mark(diagnosis);
    if (!marks)
        return (Inferred){0};
    Inferred inferred = {.walkers = NEW(uint32_t, recording->values.count)};
    for (ValueId value = 0; value < recording->values.count; value++)
        inferred.walkers[value] = marks[value].walker == NO_WALKER ? 0 : marks[value].walker + 1;
    if (!names_rounds(program)) {
        Shape shape = diagnosis->workload->shape;
        inferred.origins = NEW(Origin, recording->events.count);
        WalkInference walk = {recording,
                              marks,
                              shape,
                              shape_layout(shape),
                              inferred.origins,
                              NEW(ResultUses, recording->events.count)};
        find_tasks(&walk);
        memory_free(walk.uses);
        merge_own(recording, program, inferred.origins);
    }
    memory_free(marks);
    return inferred;
}

void inferred_free(Inferred *inferred) {
    memory_free(inferred->origins);
    memory_free(inferred->walkers);
}
