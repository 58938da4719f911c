// The trouble starts among the values that a wrong word was made from and that nothing clears, at
// the far end from that word. Several wrong words are traced back in this way, and each votes for
// the slots it finds there. A slot weighs more if it bears a clue, which is the mark that a slip of
// scheduling or allocation leaves. tests/judge/diagnosis/mutation.c measures how well this does.
#include "judge/diagnosis/suspects.h"

#include "judge/diagnosis/evidence.h"

#include <string.h>

enum {
    MAX_VOTERS = 12,
    MANY_UNREAD = 24,
    NEAR_MISS_REACH = 4096, // in events
    FAINT = 12,             // a suspect this many times lighter than the first is left out
    START_REACH = 3,        // how many values at the far end of a trace count as its start
    ROOT_REACH = 12,        // how far from there a value that is made of cleared ones still counts
};

// What one voter gives a slot that...
static const double SAME_CYCLE_WEIGHT = 8;   // reads a word as it is being written
static const double FOREIGN_WEIGHT = 4;      // reads another walker's value
static const double UNWRITTEN_WEIGHT = 3;    // reads a word that nothing wrote
static const double UNREAD_WEIGHT = 3;       // makes a value that nothing reads
static const double INTRUDER_WEIGHT = 2.5;   // wrote the value that a foreign read found
static const double NEAR_MISS_WEIGHT = 2.5;  // writes just beside a word that is then read stale
static const double ASTRAY_WEIGHT = 2;       // makes a last right value that is off the trace
static const double CONSUMER_WEIGHT = 1.5;   // reads a last right value
static const double FEEDER_WEIGHT = 1;       // leads up to such a read
static const double START_WEIGHT = 1;        // stands at the far end of the trace
static const double LAST_RIGHT_WEIGHT = 0.9; // makes a last right value that is on the trace
static const double ROOT_WEIGHT = 0.8;       // reads only cleared values
static const double CLEARED_WEIGHT = 0.3;    // makes a cleared operand of a suspect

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
    Evidence evidence;
    uint32_t *heights;       // by value: 1 + its longest uncleared path to the voter's word
    bool *feeds;             // by value: whether it leads up to a consumer of a last right value
    uint32_t *tally_numbers; // by program slot, from 1
    ARRAY(Tally) tallies;
    const Voter *voter;
    ValueId oldest_operand; // of the voter's suspects; 0 if one was never written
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

static bool is_cleared(const Inquiry *inquiry, ValueId value) {
    return inquiry->evidence.clearance[value] != UNCLEARED;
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
    double weight = suspect.weight * inquiry->voter->voice;
    if (tally->voter != inquiry->voter)
        tally->given = 0;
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

// The value that replaces an operand at the end of the cycle that reads it, or NO_VALUE.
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

// Another walker's value may have strayed a slot before it got here, say into a pointer.
static void vote_on_intruder(Inquiry *inquiry, ValueId intruder, double weight) {
    vote_plainly(inquiry, intruder, weight);
    Inputs causes = value_causes(inquiry->recording, intruder);
    for (uint32_t i = 0; i < causes.count; i++)
        if (walker_of(inquiry, causes.items[i]) != NO_WALKER)
            vote_plainly(inquiry, causes.items[i], weight);
}

static bool lands_beside(const Inquiry *inquiry, const Event *event, const Value *word) {
    const Value *first = value_at(inquiry, event->first_write);
    int64_t offset = (int64_t)word->address - first->address;
    return first->in_memory == word->in_memory && offset >= -VLEN &&
           offset < event->write_count + VLEN;
}

static bool serves_voters_group(const Inquiry *inquiry, const Event *event) {
    for (ValueId value = event->first_write; value < event->first_write + event->write_count;
         value++)
        if (walker_of(inquiry, value) / VLEN == inquiry->voter->walker / VLEN)
            return true;
    return false;
}

// A word was stale when it was read. The slot that should have written it may have just missed.
static void vote_for_near_miss(Inquiry *inquiry, Suspect reader, double weight) {
    const Value *stale = value_at(inquiry, reader.operand);
    EventId since = stale->producer == NO_EVENT ? 0 : stale->producer + 1;
    since = MAX(since, reader.event - MIN(reader.event, NEAR_MISS_REACH));
    for (EventId id = reader.event; id-- > since;) {
        const Event *event = event_at(inquiry, id);
        if (event->write_count && lands_beside(inquiry, event, stale) &&
            serves_voters_group(inquiry, event)) {
            vote(inquiry, (Suspect){id, weight, CLUE_NEAR_MISS, reader.operand, NO_EVENT});
            return;
        }
    }
}

// The clue, if any, in the reading of `operand` to make `value`.
static Suspect examine_read(const Inquiry *inquiry, ValueId value, ValueId operand) {
    const Value *read = value_at(inquiry, operand);
    EventId reader = value_at(inquiry, value)->producer;
    ValueId newer = replacement(inquiry, operand, event_at(inquiry, reader)->cycle);
    EventId writer = newer == NO_VALUE ? reader : value_at(inquiry, newer)->producer;
    if (writer != reader && was_meant(inquiry, newer, operand))
        return (Suspect){reader, SAME_CYCLE_WEIGHT, CLUE_SAME_CYCLE, operand, writer};

    uint32_t owner = walker_of(inquiry, operand), walker = inquiry->voter->walker;
    if (owner != walker && owner != NO_WALKER && walker != NO_WALKER &&
        (is_cleared(inquiry, operand) || walker_of(inquiry, value) == walker))
        return (Suspect){reader, FOREIGN_WEIGHT, CLUE_FOREIGN, operand, read->producer};

    if (read->producer == NO_EVENT && !read->in_memory && !is_cleared(inquiry, operand) &&
        !inquiry->recording->first_cycle)
        return (Suspect){reader, UNWRITTEN_WEIGHT, CLUE_UNWRITTEN, operand, NO_EVENT};
    return (Suspect){.clue = CLUE_NONE};
}

static void vote_on_read(Inquiry *inquiry, ValueId value, ValueId operand, double share) {
    Suspect suspect = examine_read(inquiry, value, operand);
    if (suspect.clue == CLUE_NONE) {
        if (is_cleared(inquiry, operand))
            vote_plainly(inquiry, operand, CLEARED_WEIGHT * share);
        return;
    }
    if (suspect.clue == CLUE_FOREIGN)
        vote_on_intruder(inquiry, operand, INTRUDER_WEIGHT * share);
    if (suspect.clue != CLUE_SAME_CYCLE)
        vote_for_near_miss(inquiry, suspect, NEAR_MISS_WEIGHT * share);
    suspect.weight *= share;
    vote(inquiry, suspect);
}

// Any scratch operand but a cleared constant may be a stale one.
static void note_operand_age(Inquiry *inquiry, ValueId operand) {
    const Value *read = value_at(inquiry, operand);
    if (read->in_memory ||
        (is_cleared(inquiry, operand) && walker_of(inquiry, operand) == NO_WALKER))
        return;
    inquiry->oldest_operand =
        MIN(inquiry->oldest_operand, read->producer == NO_EVENT ? 0 : operand);
}

static void accuse(Inquiry *inquiry, ValueId value, double weight) {
    vote_plainly(inquiry, value, weight);
    Inputs causes = value_causes(inquiry->recording, value);
    for (uint32_t i = 0; i < causes.count; i++) {
        note_operand_age(inquiry, causes.items[i]);
        vote_on_read(inquiry, value, causes.items[i], MIN(weight, 1));
    }
}

// Fills in the heights, and returns the greatest.
static uint32_t trace_back(Inquiry *inquiry) {
    uint32_t *heights = inquiry->heights, top = 0;
    memset(heights, 0, inquiry->recording->values.count * sizeof *heights);
    if (inquiry->voter->value == NO_VALUE)
        return 0;
    heights[inquiry->voter->value] = 1;
    for (ValueId value = inquiry->voter->value + 1; value--;) {
        if (!heights[value] || value_at(inquiry, value)->producer == NO_EVENT ||
            is_cleared(inquiry, value))
            continue;
        top = MAX(top, heights[value]);
        Inputs causes = value_causes(inquiry->recording, value);
        for (uint32_t i = 0; i < causes.count; i++)
            heights[causes.items[i]] = MAX(heights[causes.items[i]], heights[value] + 1);
    }
    return top;
}

static bool is_root(const Inquiry *inquiry, Inputs causes) {
    for (uint32_t i = 0; i < causes.count; i++)
        if (!is_cleared(inquiry, causes.items[i]) &&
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

// The slot that should have read a walker's last right value comes after it, and is no mere
// constant. Without this, a kernel that fails at once would have all its constants blamed.
static bool could_be_the_missing_reader(const Inquiry *inquiry, ValueId value) {
    uint32_t walker = inquiry->voter->walker;
    if (!diagnosis_walker_failed(inquiry->diagnosis, walker) || !inquiry->diagnosis->reached ||
        inquiry->diagnosis->reached[walker] == NO_VALUE)
        return true;
    Op op = event_at(inquiry, value_at(inquiry, value)->producer)->op;
    return value > inquiry->diagnosis->reached[walker] && op != OP_CONST && op != OP_VBROADCAST;
}

// Marks what the value was made from as feeders, if it is a consumer or itself a feeder.
static void vote_on_uncleared(Inquiry *inquiry, ValueId value, uint32_t top) {
    Inputs causes = value_causes(inquiry->recording, value);
    uint32_t height = inquiry->heights[value];
    double weight = consumes_last_right(inquiry, causes) ? CONSUMER_WEIGHT
                    : inquiry->feeds[value]              ? FEEDER_WEIGHT
                                                         : 0;
    for (uint32_t i = 0; weight > 0 && i < causes.count; i++)
        inquiry->feeds[causes.items[i]] = true;
    bool early = height && height + ROOT_REACH > top && could_be_the_missing_reader(inquiry, value);
    if ((weight > 0 || early) && is_root(inquiry, causes))
        weight += ROOT_WEIGHT;
    if (weight == 0 && height == 1 && inquiry->diagnosis->verdict == VERDICT_FAULT)
        weight = FEEDER_WEIGHT;
    if ((weight > 0 || early) && height && height + START_REACH > top)
        weight += START_WEIGHT / (1 + top - height);
    if (weight > 0)
        accuse(inquiry, value, weight);
}

// The walker's own values are in question even off the trace: they may have gone astray.
static void vote_along_trace(Inquiry *inquiry) {
    uint32_t top = trace_back(inquiry), walker = inquiry->voter->walker;
    memset(inquiry->feeds, 0, inquiry->recording->values.count * sizeof *inquiry->feeds);
    for (ValueId value = (ValueId)inquiry->recording->values.count; value--;) {
        bool own = walker != NO_WALKER && walker_of(inquiry, value) == walker;
        bool traced = inquiry->heights[value] || inquiry->feeds[value];
        if ((!own && !traced) || value_at(inquiry, value)->producer == NO_EVENT)
            continue;

        if (inquiry->evidence.clearance[value] == ENDS_RIGHT && own)
            vote_plainly(inquiry, value, traced ? LAST_RIGHT_WEIGHT : ASTRAY_WEIGHT);
        else if (!is_cleared(inquiry, value) && (traced || value_at(inquiry, value)->in_memory ||
                                                 value_at(inquiry, value)->last_read != NEVER))
            vote_on_uncleared(inquiry, value, top);
    }
}

// A lost result was probably meant to replace something that a suspect read. Where many are lost
// it is the kernel's habit, and only the voter's own count.
static void vote_for_unread(Inquiry *inquiry) {
    ARRAY_EACH (const EventId, id, inquiry->evidence.unread) {
        const Event *event = event_at(inquiry, *id);
        size_t count = inquiry->evidence.unread.count;
        bool plausible =
            count == 1 || (count <= MANY_UNREAD && event->first_write > inquiry->oldest_operand);
        double weight = plausible ? UNREAD_WEIGHT / (double)count : 0;
        for (uint32_t lane = 0; lane < event->write_count; lane++) {
            ValueId value = event->first_write + lane;
            if (walker_of(inquiry, value) == inquiry->voter->walker &&
                diagnosis_is_last_right(inquiry->diagnosis, value))
                weight = UNREAD_WEIGHT;
        }
        if (weight > 0)
            vote(inquiry, (Suspect){.event = *id, .weight = weight, .clue = CLUE_UNREAD});
    }
}

// The last store that nothing loads and that leaves a wrong word behind, or NO_VALUE.
static ValueId stray_store(const Diagnosis *diagnosis) {
    const Recording *recording = &diagnosis->recording;
    for (ValueId id = (ValueId)recording->values.count; id--;) {
        const Value *value = &recording->values.items[id];
        if (value->in_memory && value->last_read == NEVER &&
            value->word != diagnosis->expected[value->address])
            return id;
    }
    return NO_VALUE;
}

// A word that the program never touched was probably mistaken for another.
static Voter voter_for_word(const Diagnosis *diagnosis, uint32_t address, double voice) {
    ValueId value = recording_holds(&diagnosis->recording, true, address);
    if (value == NO_VALUE)
        return (Voter){stray_store(diagnosis), NO_WALKER, voice};
    return (Voter){value, diagnosis_walker_at(diagnosis, address), voice};
}

// The symptom has an extra quarter of all the votes.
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
    voters[0] = voter_for_word(diagnosis, diagnosis->symptom, 0.25);
    for (uint32_t i = 0; i < count; i++)
        voters[1 + i] = voter_for_word(
            diagnosis, diagnosis->wrong.items[i * diagnosis->wrong.count / count], 0.75 / count);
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

// Unrolled code repeats a slot word for word, and two copies of it say enough.
static bool is_repeat(const Diagnosis *diagnosis, EventId event) {
    const Event *events = diagnosis->recording.events.items;
    const Slot *slots = diagnosis->recording.program->slots.items,
               *slot = &slots[events[event].slot];
    int copies = 0;
    ARRAY_EACH (const Suspect, listed, diagnosis->suspects) {
        const Slot *other = &slots[events[listed->event].slot];
        copies += other->op == slot->op &&
                  !memcmp(other->operands, slot->operands, sizeof slot->operands);
    }
    return copies >= 2;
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
        .evidence = evidence_gather(diagnosis),
        .heights = NEW(uint32_t, recording->values.count),
        .feeds = NEW(bool, recording->values.count),
        .tally_numbers = NEW(uint32_t, recording->program->slots.count),
    };
    for (uint32_t i = 0; i < voter_count; i++) {
        inquiry.voter = &voters[i];
        inquiry.oldest_operand = NO_VALUE;
        vote_along_trace(&inquiry);
        vote_for_unread(&inquiry);
    }
    if (inquiry.tallies.count)
        qsort(inquiry.tallies.items, inquiry.tallies.count, sizeof(Tally), by_falling_weight);
    ARRAY_EACH (const Tally, tally, inquiry.tallies)
        if (diagnosis->suspects.count < MAX_SUSPECTS &&
            tally->suspect.weight * FAINT > inquiry.tallies.items[0].suspect.weight &&
            !is_repeat(diagnosis, tally->suspect.event))
            ARRAY_PUSH(diagnosis->suspects, tally->suspect);
    evidence_free(&inquiry.evidence);
    memory_free(inquiry.heights);
    memory_free(inquiry.feeds);
    memory_free(inquiry.tally_numbers);
    ARRAY_FREE(inquiry.tallies);
}
