#include "judge/diagnosis/evidence.h"

// The memory word that a load read or a store wrote, or null for any other value.
static const Value *moved_word(const Recording *recording, ValueId id) {
    const Value *values = recording->values.items;
    Inputs inputs = value_inputs(recording, id);
    if (inputs.count != 2)
        return NULL;
    const Value *word = &values[values[id].in_memory ? id : inputs.items[1]];
    return word->in_memory ? word : NULL;
}

typedef enum { MOVE_NONE, MOVE_AT_HOME, MOVE_MISPLACED } Move;

// For a failed walker's data that was loaded or stored among the walkers' indices and values:
// whether that was at its own place.
static Move judge_move(const Diagnosis *diagnosis, ValueId id) {
    if (!diagnosis->marks || !diagnosis_walker_failed(diagnosis, diagnosis->marks[id].walker))
        return MOVE_NONE;
    const Value *word = moved_word(&diagnosis->recording, id);
    if (!word || diagnosis_walker_at(diagnosis, word->address) == NO_WALKER)
        return MOVE_NONE;
    Mark mark = diagnosis->marks[id];
    Layout layout = shape_layout(diagnosis->workload->shape);
    uint32_t home = (mark.match >= MATCH_MASKED ? layout.values : layout.indices) + mark.walker;
    return word->address == home ? MOVE_AT_HOME : MOVE_MISPLACED;
}

// A failed walker's final index does not count: it is often right by chance.
static bool is_right_output(const Diagnosis *diagnosis, ValueId id) {
    const Value *value = &diagnosis->recording.values.items[id];
    return diagnosis->expected && value->word == diagnosis->expected[value->address] &&
           value->word != diagnosis->start[value->address] &&
           recording_holds(&diagnosis->recording, true, value->address) == id &&
           !diagnosis_walker_failed(diagnosis, diagnosis_walker_at(diagnosis, value->address));
}

static uint8_t *clear_values(const Diagnosis *diagnosis) {
    const Recording *recording = &diagnosis->recording;
    uint8_t *clearance = NEW(uint8_t, recording->values.count);
    for (ValueId id = (ValueId)recording->values.count; id--;) {
        Move move = judge_move(diagnosis, id);
        if (move == MOVE_AT_HOME) // then at least the address was right
            clearance[value_inputs(recording, id).items[0]] = LEADS_RIGHT;
        bool right = recording->values.items[id].in_memory
                         ? is_right_output(diagnosis, id)
                         : diagnosis_is_last_right(diagnosis, id) && move != MOVE_MISPLACED;
        if (!clearance[id] && !right)
            continue;
        clearance[id] = MAX(clearance[id], ENDS_RIGHT);
        Inputs causes = value_causes(recording, id);
        for (uint32_t i = 0; i < causes.count; i++)
            clearance[causes.items[i]] = LEADS_RIGHT;
    }
    return clearance;
}

typedef enum { FATE_OPEN, FATE_READ, FATE_OVERWRITTEN } Fate;

static void settle(uint8_t *fates, uint32_t words, Span span, Fate fate) {
    for (uint32_t word = span.address; word < words && word - span.address < span.length; word++)
        if (fates[word] == FATE_OPEN)
            fates[word] = fate;
}

// What the code after a fault would have done first to each scratch word, up to its first jump.
static uint8_t *fates_after_fault(const Recording *recording) {
    const Program *program = recording->program;
    uint32_t words = recording->machine.scratch_words;
    uint8_t *fates = NEW(uint8_t, words);
    if (recording->run.fault.kind == FAULT_NONE)
        return fates;
    bool jumps = false;
    for (uint32_t pc = recording->run.fault.pc; pc < program->bundles.count && !jumps; pc++) {
        BUNDLE_EACH (slot, program, &program->bundles.items[pc]) {
            Access access = slot_access(slot);
            for (uint32_t i = 0; slot->engine != ENGINE_DEBUG && i < access.read_count; i++)
                settle(fates, words, access.reads[i], FATE_READ);
            jumps |= op_jumps(slot->op);
        }
        BUNDLE_EACH (slot, program, &program->bundles.items[pc])
            settle(fates, words, slot_access(slot).write, FATE_OVERWRITTEN);
    }
    if (jumps)
        settle(fates, words, (Span){0, words}, FATE_READ);
    return fates;
}

static bool is_lost(const Recording *recording, const Event *event, const uint8_t *fates) {
    if (!event_is_unread(recording, event))
        return false;
    for (ValueId id = event->first_write; id < event->first_write + event->write_count; id++) {
        uint32_t address = recording->values.items[id].address;
        if (fates[address] == FATE_READ && recording_holds(recording, false, address) == id)
            return false;
    }
    return true;
}

Evidence evidence_gather(const Diagnosis *diagnosis) {
    const Recording *recording = &diagnosis->recording;
    Evidence evidence = {.clearance = clear_values(diagnosis)};
    uint8_t *fates = fates_after_fault(recording);
    for (EventId id = 0; id < recording->events.count; id++)
        if (is_lost(recording, &recording->events.items[id], fates))
            ARRAY_PUSH(evidence.unread, id);
    memory_free(fates);
    return evidence;
}

void evidence_free(Evidence *evidence) {
    memory_free(evidence->clearance);
    ARRAY_FREE(evidence->unread);
}
