// A value is cleared when something known to be right was made from it: a word of the final memory,
// or a walker's last reference value. The trouble starts among the values that a wrong word was
// made from and that nothing clears, at the far end from that word. Several wrong words are traced
// back in this way, and each votes for the slots it finds there. A slot weighs more if it bears a
// clue, which is the mark that a slip of scheduling or allocation leaves.
#include "programs/diagnosis/suspects.h"

#include <string.h>

enum {
    MAX_VOTERS = 12,
    START_REACH = 3, // how many values at the far end of a trace count as its start
    ROOT_REACH = 12, // how far from there a value that is made of cleared ones still counts
};

// What one voter gives a slot.
static const double SAME_CYCLE_WEIGHT = 8, FOREIGN_WEIGHT = 4, UNWRITTEN_WEIGHT = 3,
                    UNREAD_WEIGHT = 3, CONSUMER_WEIGHT = 1.5, FEEDER_WEIGHT = 1, START_WEIGHT = 1,
                    ROOT_WEIGHT = 0.8, STRAY_WEIGHT = 0.5, CLEARED_WEIGHT = 0.3;

// One wrong word, or the operand of a fault.
typedef struct {
    ValueId value;   // NO_VALUE if the program never touched the word
    uint32_t walker; // or NO_WALKER
    double voice;
} Voter;

typedef struct {
    Suspect suspect; // its weight is the sum over the voters so far
    double best;     // the heaviest single vote, which chose the event and clue
    double given;    // by `voter`
    const Voter *voter;
} Tally;

typedef struct {
    Diagnosis *diagnosis;
    const Recording *recording;
    bool *cleared;           // by value
    uint32_t *heights;       // by value: 1 + its longest uncleared path to the voter's word
    double *shares;          // by value: how directly it feeds the walker's first wrong step
    ARRAY(EventId) unread;   // slots whose results were lost
    uint32_t *tally_numbers; // by program slot, from 1
    ARRAY(Tally) tallies;
    const Voter *voter;
} Inquiry;

static const Value *value_at(const Inquiry *inquiry, ValueId value) {
    return &inquiry->recording->values.items[value];
}

static const Event *event_at(const Inquiry *inquiry, EventId event) {
    return &inquiry->recording->events.items[event];
}

static uint32_t walker_of(const Inquiry *inquiry, ValueId value) {
    return inquiry->diagnosis->marks ? inquiry->diagnosis->marks[value].walker : NO_WALKER;
}

// A right value that was only moved says nothing for the address that it went to or came from.
static bool is_known_right(const Inquiry *inquiry, ValueId id) {
    const Diagnosis *diagnosis = inquiry->diagnosis;
    const Value *value = value_at(inquiry, id);
    if (value->producer == NO_EVENT)
        return false;
    if (value->in_memory)
        return diagnosis->expected && value->word == diagnosis->expected[value->address] &&
               value->word != diagnosis->start[value->address] &&
               recording_holds(inquiry->recording, true, value->address) == id;
    return diagnosis_is_last_right(diagnosis, id) &&
           (diagnosis->marks[id].match == MATCH_PART ||
            !op_reads_memory(event_at(inquiry, value->producer)->op));
}

static void clear_values(Inquiry *inquiry) {
    for (ValueId value = (ValueId)inquiry->recording->values.count; value--;) {
        if (!inquiry->cleared[value] && !is_known_right(inquiry, value))
            continue;
        inquiry->cleared[value] = true;
        Inputs causes = value_causes(inquiry->recording, value);
        for (uint32_t i = 0; i < causes.count; i++)
            inquiry->cleared[causes.items[i]] = true;
    }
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

static void find_unread(Inquiry *inquiry) {
    const Recording *recording = inquiry->recording;
    uint8_t *fates = fates_after_fault(recording);
    for (EventId id = 0; id < recording->events.count; id++) {
        const Event *event = event_at(inquiry, id);
        bool lost = event_is_unread(recording, event);
        for (uint32_t lane = 0; lost && lane < event->write_count; lane++) {
            uint32_t address = value_at(inquiry, event->first_write + lane)->address;
            lost = fates[address] != FATE_READ ||
                   recording_holds(recording, false, address) != event->first_write + lane;
        }
        if (lost)
            ARRAY_PUSH(inquiry->unread, id);
    }
    free(fates);
}

// A voter counts once for a slot, with its heaviest reason.
static void vote(Inquiry *inquiry, Suspect suspect) {
    if (suspect.event == NO_EVENT)
        return;
    uint32_t *number = &inquiry->tally_numbers[event_at(inquiry, suspect.event)->slot];
    if (!*number) {
        ARRAY_PUSH(inquiry->tallies, (Tally){0});
        *number = (uint32_t)inquiry->tallies.count;
    }
    Tally *tally = &inquiry->tallies.items[*number - 1];
    if (tally->voter != inquiry->voter)
        tally->given = 0;
    double weight = suspect.weight * inquiry->voter->voice;
    if (weight <= tally->given)
        return;
    double total = tally->suspect.weight + weight - tally->given;
    if (weight > tally->best) {
        tally->best = weight;
        tally->suspect = suspect;
    }
    tally->suspect.weight = total;
    tally->given = weight;
    tally->voter = inquiry->voter;
}

static void vote_plainly(Inquiry *inquiry, ValueId value, double weight) {
    vote(inquiry, (Suspect){.event = value_at(inquiry, value)->producer, .weight = weight});
}

// The value that replaces a scratch operand at the end of the cycle that reads it, or NO_VALUE.
static ValueId replacement(const Inquiry *inquiry, ValueId operand, uint32_t cycle) {
    const Recording *recording = inquiry->recording;
    const Value *old = value_at(inquiry, operand);
    for (EventId id = recording_first_event(recording, cycle);
         id < recording->events.count && event_at(inquiry, id)->cycle == cycle; id++) {
        const Event *event = event_at(inquiry, id);
        if (!event->write_count)
            continue;
        const Value *first = value_at(inquiry, event->first_write);
        uint32_t lane = (uint32_t)old->address - first->address;
        if (first->in_memory == old->in_memory && lane < event->write_count)
            return event->first_write + lane;
    }
    return NO_VALUE;
}

// Packed code reuses a word in the cycle of its last read all the time. It is a slip if the new
// value is then lost, or if it is where the voter's walker stopped and the old one is not.
static bool was_meant(const Inquiry *inquiry, ValueId newer, ValueId older) {
    uint32_t owner = walker_of(inquiry, newer);
    if (diagnosis_is_last_right(inquiry->diagnosis, older) &&
        walker_of(inquiry, older) == inquiry->voter->walker)
        return false;
    if (owner != NO_WALKER && owner != inquiry->voter->walker)
        return false;
    return diagnosis_is_last_right(inquiry->diagnosis, newer) ||
           (value_at(inquiry, newer)->last_read == NEVER && !value_at(inquiry, newer)->in_memory);
}

static void vote_on_operand(Inquiry *inquiry, ValueId value, ValueId operand, double share) {
    const Value *read = value_at(inquiry, operand);
    Suspect suspect = {.event = value_at(inquiry, value)->producer, .operand = operand};
    ValueId newer = replacement(inquiry, operand, event_at(inquiry, suspect.event)->cycle);
    uint32_t owner = walker_of(inquiry, operand), walker = inquiry->voter->walker;
    if (newer != NO_VALUE && value_at(inquiry, newer)->producer != suspect.event &&
        was_meant(inquiry, newer, operand)) {
        suspect.clue = CLUE_SAME_CYCLE;
        suspect.weight = SAME_CYCLE_WEIGHT;
        suspect.writer = value_at(inquiry, newer)->producer;
    } else if (owner != walker && owner != NO_WALKER && walker != NO_WALKER &&
               (inquiry->cleared[operand] || walker_of(inquiry, value) == walker)) {
        suspect.clue = CLUE_FOREIGN;
        suspect.weight = FOREIGN_WEIGHT;
        suspect.writer = read->producer;
    } else if (read->producer == NO_EVENT && !read->in_memory && !inquiry->cleared[operand] &&
               !inquiry->recording->first_cycle) {
        suspect.clue = CLUE_UNWRITTEN;
        suspect.weight = UNWRITTEN_WEIGHT;
    } else {
        if (inquiry->cleared[operand])
            vote_plainly(inquiry, operand, CLEARED_WEIGHT * MIN(share, 1));
        return;
    }
    suspect.weight *= MIN(share, 1);
    vote(inquiry, suspect);
}

static void accuse(Inquiry *inquiry, ValueId value, double weight) {
    vote_plainly(inquiry, value, weight);
    Inputs causes = value_causes(inquiry->recording, value);
    for (uint32_t i = 0; i < causes.count; i++)
        vote_on_operand(inquiry, value, causes.items[i], weight);
}

// Fills in the heights, and returns the greatest.
static uint32_t trace_back(Inquiry *inquiry) {
    uint32_t *heights = inquiry->heights, top = 0;
    memset(heights, 0, inquiry->recording->values.count * sizeof *heights);
    if (inquiry->voter->value == NO_VALUE)
        return 0;
    heights[inquiry->voter->value] = 1;
    for (ValueId value = inquiry->voter->value + 1; value--;) {
        if (!heights[value] || value_at(inquiry, value)->producer == NO_EVENT)
            continue;
        top = MAX(top, heights[value]);
        Inputs causes = value_causes(inquiry->recording, value);
        for (uint32_t i = 0; i < causes.count; i++)
            if (!inquiry->cleared[causes.items[i]])
                heights[causes.items[i]] = MAX(heights[causes.items[i]], heights[value] + 1);
    }
    return top;
}

static bool is_root(const Inquiry *inquiry, Inputs causes) {
    for (uint32_t i = 0; i < causes.count; i++)
        if (!inquiry->cleared[causes.items[i]] &&
            value_at(inquiry, causes.items[i])->producer != NO_EVENT)
            return false;
    return true;
}

static bool consumes_last_right(const Inquiry *inquiry, Inputs causes) {
    for (uint32_t i = 0; i < causes.count; i++)
        if (walker_of(inquiry, causes.items[i]) == inquiry->voter->walker &&
            diagnosis_is_last_right(inquiry->diagnosis, causes.items[i]))
            return true;
    return false;
}

static void vote_along_trace(Inquiry *inquiry) {
    uint32_t top = trace_back(inquiry);
    const Mark *marks = inquiry->diagnosis->marks;
    for (ValueId value = (ValueId)inquiry->recording->values.count; value--;) {
        uint32_t height = inquiry->heights[value];
        double weight = inquiry->shares[value];
        bool in_question =
            height || weight > 0 ||
            (marks && marks[value].walker == inquiry->voter->walker &&
             inquiry->voter->walker != NO_WALKER && value_at(inquiry, value)->in_memory);
        inquiry->shares[value] = 0;
        if (!in_question || inquiry->cleared[value] ||
            value_at(inquiry, value)->producer == NO_EVENT)
            continue;
        Inputs causes = value_causes(inquiry->recording, value);
        if (consumes_last_right(inquiry, causes))
            weight = CONSUMER_WEIGHT;
        for (uint32_t i = 0; weight > 0 && i < causes.count; i++)
            inquiry->shares[causes.items[i]] = FEEDER_WEIGHT;
        if (height && height + START_REACH > top)
            weight += START_WEIGHT / (1 + top - height);
        if (height && height + ROOT_REACH > top && is_root(inquiry, causes))
            weight += ROOT_WEIGHT;
        if (weight > 0)
            accuse(inquiry, value, weight);
    }
}

// A result that is lost was probably meant for the slot that went wrong without it.
static void vote_for_unread(Inquiry *inquiry) {
    ARRAY_EACH (const EventId, id, inquiry->unread) {
        const Event *event = event_at(inquiry, *id);
        double weight = UNREAD_WEIGHT / (double)inquiry->unread.count;
        for (uint32_t lane = 0; lane < event->write_count; lane++) {
            ValueId value = event->first_write + lane;
            if (walker_of(inquiry, value) == inquiry->voter->walker &&
                diagnosis_is_last_right(inquiry->diagnosis, value))
                weight = UNREAD_WEIGHT;
        }
        if (weight >= STRAY_WEIGHT / 4)
            vote(inquiry, (Suspect){.event = *id, .weight = weight, .clue = CLUE_UNREAD});
    }
}

static Voter voter_for_word(const Diagnosis *diagnosis, uint32_t address, double voice) {
    return (Voter){recording_holds(&diagnosis->recording, true, address),
                   diagnosis_walker_at(diagnosis, address), voice};
}

// The symptom has half of all the votes.
static uint32_t choose_voters(const Diagnosis *diagnosis, Voter voters[MAX_VOTERS + 1]) {
    if (diagnosis->verdict == VERDICT_FAULT) {
        ValueId offender = diagnosis_offender(diagnosis);
        if (offender == NO_VALUE)
            return 0;
        voters[0] =
            (Voter){offender, diagnosis->marks ? diagnosis->marks[offender].walker : NO_WALKER, 1};
        return 1;
    }
    uint32_t count = (uint32_t)MIN(diagnosis->wrong.count, MAX_VOTERS);
    voters[0] = voter_for_word(diagnosis, diagnosis->symptom, 0.5);
    for (uint32_t i = 0; i < count; i++)
        voters[1 + i] = voter_for_word(
            diagnosis, diagnosis->wrong.items[i * diagnosis->wrong.count / count], 0.5 / count);
    return 1 + count;
}

// The wrong word whose walker left the reference first. Later trouble often follows from it.
static uint32_t choose_symptom(const Diagnosis *diagnosis) {
    uint32_t symptom = diagnosis->wrong.items[0];
    ValueId earliest = NO_VALUE;
    ARRAY_EACH (const uint32_t, address, diagnosis->wrong) {
        uint32_t walker = diagnosis_walker_at(diagnosis, *address);
        if (walker == NO_WALKER || !diagnosis->reached)
            continue;
        ValueId reached = diagnosis->reached[walker] == NO_VALUE ? 0 : diagnosis->reached[walker];
        bool is_value = *address >= shape_layout(diagnosis->workload->shape).values;
        if (is_value && reached < earliest) {
            earliest = reached;
            symptom = *address;
        }
    }
    return symptom;
}

static int by_falling_weight(const void *left, const void *right) {
    const Suspect *a = &((const Tally *)left)->suspect, *b = &((const Tally *)right)->suspect;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    return a->event < b->event ? -1 : 1;
}

void suspects_find(Diagnosis *diagnosis) {
    const Recording *recording = &diagnosis->recording;
    if (diagnosis->wrong.count)
        diagnosis->symptom = choose_symptom(diagnosis);
    Voter voters[MAX_VOTERS + 1];
    uint32_t voter_count = recording->truncated ? 0 : choose_voters(diagnosis, voters);
    if (!voter_count)
        return;
    Inquiry inquiry = {
        .diagnosis = diagnosis,
        .recording = recording,
        .cleared = NEW(bool, recording->values.count),
        .heights = NEW(uint32_t, recording->values.count),
        .shares = NEW(double, recording->values.count),
        .tally_numbers = NEW(uint32_t, recording->program->slots.count),
    };
    clear_values(&inquiry);
    find_unread(&inquiry);
    for (uint32_t i = 0; i < voter_count; i++) {
        inquiry.voter = &voters[i];
        vote_along_trace(&inquiry);
        vote_for_unread(&inquiry);
    }
    if (inquiry.tallies.count)
        qsort(inquiry.tallies.items, inquiry.tallies.count, sizeof(Tally), by_falling_weight);
    for (size_t i = 0; i < MIN(inquiry.tallies.count, MAX_SUSPECTS); i++)
        ARRAY_PUSH(diagnosis->suspects, inquiry.tallies.items[i].suspect);
    free(inquiry.cleared);
    free(inquiry.heights);
    free(inquiry.shares);
    free(inquiry.tally_numbers);
    ARRAY_FREE(inquiry.unread);
    ARRAY_FREE(inquiry.tallies);
}
