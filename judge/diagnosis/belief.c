#include "judge/diagnosis/belief.h"

bool has_marks_of_order(const History *history, const Repair *repair) {
    return history->values[repair->wanted].last_read == NEVER ||
           repair_is_same_cycle(history, repair);
}

// By a line that lists a few constants, or most of whose constants are wrong.
static bool is_named_for_later(const Experiments *experiments, const Repair *repair) {
    const History *history = experiments->history;
    uint32_t asked, asker = history_asker(history, repair->slot, &asked).line;
    EventId reader = recording_next_reader(
        history->recording, history->events[repair->event].first_write, repair->event);
    if (reader == NO_EVENT || history->events[reader].op == OP_VBROADCAST ||
        (asked > MAX_LISTED_CONSTANTS && 2 * experiments->patch.edits.count <= asked))
        return false;
    Origin user = history_origin(history, history->events[reader].slot);
    return asker == history_origin(history, repair->slot).caller && asker != user.line &&
           asker != user.caller;
}

// A line that makes constants for several others is a helper, and seldom the one at fault. But one
// that calls it only to name a constant for later is as good as a line of its own.
static bool is_in_helper(Experiments *experiments, const Repair *repair) {
    enum { MAX_OWN_SLOTS = 2 };
    const History *history = experiments->history;
    uint32_t line = history_origin(history, repair->slot).line, user = 0;
    Repair wide = *repair;
    wide.scope = SAME_OPERATION;
    if (!line || spreader_slots(&experiments->spreader, &wide)->count <= MAX_OWN_SLOTS ||
        is_named_for_later(experiments, repair))
        return false;
    ARRAY_EACH (const Event, event, history->recording->events) {
        Inputs inputs = event_inputs(history->recording, event);
        for (uint32_t i = 0; i < inputs.count; i++) {
            const Event *maker = history_maker(history, inputs.items[i]);
            if (!maker || history_origin(history, maker->slot).line != line)
                continue;
            uint32_t reader = history_origin(history, event->slot).line;
            if (event->op == OP_VBROADCAST || (user && user != reader))
                return true;
            user = reader;
        }
    }
    return false;
}

// Whether a slot, or one like it, makes a result that is not read.
static bool is_ever_unread(const History *history, uint32_t slot) {
    ARRAY_EACH (const Event, event, history->recording->events)
        if (history_are_alike(history, event->slot, slot) &&
            event_is_unread(history->recording, event))
            return true;
    return false;
}

// Whether some slot leaves a result in that scratch word which nothing reads.
static bool is_left_unread(const History *history, uint32_t address) {
    ValueId held = recording_holds(history->recording, false, address);
    for (; held != NO_VALUE && history_maker(history, held); held = history->earlier[held])
        if (event_is_unread(history->recording, history_maker(history, held)))
            return true;
    return false;
}

// Whether it writes over what another line made, which nothing has read.
static bool buries_unread(const History *history, EventId id) {
    const Event *event = &history->events[id];
    ValueId earlier = history->earlier[event->first_write];
    const Event *maker = earlier == NO_VALUE ? NULL : history_maker(history, earlier);
    return maker && history->has_lines && !history_are_alike(history, maker->slot, event->slot) &&
           event_is_unread(history->recording, maker);
}

// Whether the patch gives one address to slots that had their own. People forget an index far more
// often than they add one.
static bool merges_addresses(const Experiments *experiments, const Repair *repair) {
    const Slot *slots = experiments->history->program->slots.items;
    const SlotList *scope = &experiments->spreader.own.slots;
    ARRAY_EACH (const SlotEdit, edit, experiments->patch.edits)
        if (edit->slot.operands[repair->index] != repair->number)
            return false;
    ARRAY_EACH (const uint32_t, slot, *scope)
        if (slots[*slot].operands[repair->index] != slots[repair->slot].operands[repair->index])
            return true;
    return false;
}

static bool makes_constant(const Experiments *experiments, const Event *event) {
    const History *history = experiments->history;
    return op_sets_constant(event->op) ||
           (experiments->patch.edits.count == 1 && event->write_count &&
            history->is_constant[event->first_write] && !history->has_jumps);
}

// Such a start or end of a count is seldom what is wrong with a loop.
static bool is_usual_bound(const History *history, uint32_t word) {
    return !word || word == history->walks.rounds || word == history->walks.walkers;
}

// Whether an operand is worked out by another slot, or changes as the program goes on.
static bool is_derived(const History *history, const Event *reader, ValueId read) {
    const Event *maker = history_maker(history, read);
    bool is_running_sum = history->later[read] - reader->first_write < reader->write_count;
    return is_running_sum ||
           (maker && (history_is_counter(history, read) ||
                      (!op_sets_constant(maker->op) && !op_reads_memory(maker->op))));
}

static Belief belief_in_constant(Experiments *experiments, const Repair *repair) {
    const History *history = experiments->history;
    const Event *event = &history->events[repair->event];
    ValueId bound = event->op == OP_CONST ? event->first_write
                    : event->op == OP_LT  ? repair->read
                                          : NO_VALUE;
    if (history->has_jumps && bound != NO_VALUE &&
        is_usual_bound(history, history->values[bound].word))
        return BELIEF_DERIVED_CONSTANT;
    if (makes_constant(experiments, event))
        return is_in_helper(experiments, repair) ? BELIEF_HELPERS_CONSTANT
               : event->op == OP_VBROADCAST      ? BELIEF_BROADCAST
                                                 : BELIEF_OWN_CONSTANT;
    return repair->read != NO_VALUE && is_derived(history, event, repair->read)
               ? BELIEF_DERIVED_CONSTANT
               : BELIEF_CONSTANT;
}

static bool is_meant_to_be_read(const History *history, const Repair *repair) {
    // A word that nothing ever writes was more likely missed by its writer.
    Span span = slot_span(&history->program->slots.items[repair->slot], repair->index);
    ValueId last =
        span.length ? recording_holds(history->recording, false, span.address) : NO_VALUE;
    if (last == NO_VALUE || !history_maker(history, last))
        return false;
    return repair->wanted != NO_VALUE ? history->values[repair->wanted].last_read == NEVER
                                      : is_left_unread(history, repair->number);
}

static Belief belief_in_operand(Experiments *experiments, const Repair *repair) {
    const History *history = experiments->history;
    const Event *maker = repair->wanted == NO_VALUE ? NULL : history_maker(history, repair->wanted);
    // A load of the header or of some nodes has lanes to spare, and those may fit by chance.
    bool is_setup = makes_constant(experiments, &history->events[repair->event]),
         is_spare = is_setup && maker && !event_is_unread(history->recording, maker);
    if (!is_spare && is_meant_to_be_read(history, repair))
        return BELIEF_UNREAD_OPERAND;
    // Another constant that happens to be the right number is better told as that number.
    return is_setup && !(maker && op_sets_constant(maker->op)) && !is_in_helper(experiments, repair)
               ? BELIEF_OWN_CONSTANT
               : BELIEF_OPERAND;
}

// Whether a line that fills some words once would only put each where it puts another.
static bool shuffles_setup(const Experiments *experiments, const Repair *repair) {
    const History *history = experiments->history;
    ValueId held = recording_holds(history->recording, false, repair->number);
    const Event *maker = held == NO_VALUE ? NULL : history_maker(history, held);
    return maker && history->earlier[held] == NO_VALUE && experiments->patch.edits.count > 1 &&
           history_are_alike(history, maker->slot, repair->slot);
}

static Belief belief_in_destination(const Experiments *experiments, const Repair *repair) {
    const History *history = experiments->history;
    if (buries_unread(history, repair->event))
        return BELIEF_SECOND_DESTINATION;
    return is_ever_unread(history, repair->slot) && !shuffles_setup(experiments, repair)
               ? BELIEF_DESTINATION
               : BELIEF_OPERAND;
}

static Belief belief_in_swap(const History *history, const Repair *repair) {
    enum { RIGHT_OPERAND = 2 };
    Op op = history->events[repair->event].op;
    if (role_writes(op_table[op].roles[repair->index]))
        return BELIEF_SWAP_OF_RESULT;
    return op_scalar_form(op) == OP_LT && !(history->varying[repair->slot] >> RIGHT_OPERAND & 1)
               ? BELIEF_REVERSED_TEST
               : BELIEF_SWAP;
}

Belief belief_at_most(RepairKind kind) {
    static const Belief beliefs[] = {
        [REPAIR_ORDER] = BELIEF_ORDER,
        [REPAIR_SWAP] = BELIEF_SWAP,
        [REPAIR_DESTINATION] = BELIEF_SECOND_DESTINATION,
        [REPAIR_CONSTANT] = BELIEF_OWN_CONSTANT,
        [REPAIR_OPERATION] = BELIEF_OPERATION,
        [REPAIR_OPERAND] = BELIEF_UNREAD_OPERAND,
        [REPAIR_REMOVAL] = BELIEF_REMOVAL,
        [REPAIR_RESULT] = BELIEF_RESULT_OF_CONSTANTS,
    };
    return beliefs[kind];
}

Belief belief_in(Experiments *experiments, const Repair *repair) {
    const History *history = experiments->history;
    bool is_spread = experiments->patch.edits.count > 1;
    // A vector that was made for nothing shows that some round was meant to be special.
    bool reads_unread = repair->kind == REPAIR_OPERAND && repair->wanted != NO_VALUE &&
                        history_maker(history, repair->wanted) &&
                        history_maker(history, repair->wanted)->op == OP_VBROADCAST &&
                        event_is_unread(history->recording, history_maker(history, repair->wanted));
    if (is_spread && repair->scope & SAME_STEP && !reads_unread)
        return BELIEF_PART_OF_LINE;
    if (is_spread && repair_is_of_address(repair) && merges_addresses(experiments, repair))
        return BELIEF_MERGE;
    switch (repair->kind) {
    case REPAIR_ORDER:
        return !has_marks_of_order(history, repair)   ? BELIEF_UNMARKED_ORDER
               : repair_is_overwrite(history, repair) ? BELIEF_OVERWRITE
                                                      : BELIEF_ORDER;
    case REPAIR_SWAP:
        return belief_in_swap(history, repair);
    case REPAIR_DESTINATION:
        return belief_in_destination(experiments, repair);
    case REPAIR_CONSTANT:
        return belief_in_constant(experiments, repair);
    case REPAIR_OPERATION:
        return BELIEF_OPERATION;
    case REPAIR_OPERAND:
        return belief_in_operand(experiments, repair);
    case REPAIR_REMOVAL:
        return BELIEF_REMOVAL;
    default:
        return __builtin_popcount(repair->constants) > 1 ? BELIEF_RESULT_OF_CONSTANTS
               : repair->constants                       ? BELIEF_RESULT_WITH_CONSTANT
                                                         : BELIEF_RESULT;
    }
}
