// A walker has been mixed with another word than its node. Which word it was tells what happened:
// no wrap, an early one, a stale index, another walker's address, or the wrong child.
#include "judge/diagnosis/observation.h"

enum { MAX_STEPS_BACK = 12 };

typedef struct {
    Text *text;
    const History *history;
    const Lead *lead;
    ValueId front;
    uint32_t round;
    uint32_t child, needed; // the index before it wraps, and after
    uint32_t got;           // as an index, which may be outside the tree
    ValueId picked;         // by the last select, or NO_VALUE
    ValueId loaded;         // the word as it came from memory
    bool is_broadcast;
} NodeCase;

// The operand that a value is a copy of, or a masked copy; or NO_VALUE.
static ValueId copied_from(const History *history, ValueId value) {
    uint32_t word = history->values[value].word;
    Inputs causes = word_is_large(word) ? value_causes(history->recording, value) : (Inputs){0};
    for (uint32_t i = causes.count; i--;) {
        uint32_t from = history->values[causes.items[i]].word;
        if (!history->is_constant[causes.items[i]] && (from == word || from == (word ^ HASH_MASK)))
            return causes.items[i];
    }
    return NO_VALUE;
}

static bool is_selected(const History *history, ValueId value) {
    const Event *maker = history_maker(history, value);
    return maker && (maker->op == OP_SELECT || maker->op == OP_VSELECT);
}

// Whether some choice in a tree of selects would give the node that is needed.
static bool offers_node(const NodeCase *self, ValueId value, unsigned depth) {
    const History *history = self->history;
    uint32_t word = history->values[value].word,
             node = history->diagnosis->start[HEADER_WORDS + self->needed];
    if (word == node || (word ^ HASH_MASK) == node)
        return true;
    Inputs inputs = value_inputs(history->recording, value);
    return depth && is_selected(history, value) &&
           (offers_node(self, inputs.items[1], depth - 1) ||
            offers_node(self, inputs.items[2], depth - 1));
}

// The last select that turned away from the node; or the first of all, if none offers it.
static ValueId select_at_fault(const NodeCase *self) {
    const History *history = self->history;
    for (ValueId value = self->picked;;) {
        ValueId chosen = value_causes(history->recording, value).items[1];
        if (!is_selected(history, chosen) || (offers_node(self, value, MAX_STEPS_BACK) &&
                                              !offers_node(self, chosen, MAX_STEPS_BACK)))
            return value;
        value = chosen;
    }
}

static void trace_node(NodeCase *self, ValueId value) {
    const History *history = self->history;
    self->picked = self->loaded = NO_VALUE;
    for (const Event *maker; value != NO_VALUE && (maker = history_maker(history, value));
         value = copied_from(history, value)) {
        if (self->picked == NO_VALUE && is_selected(history, value))
            self->picked = value;
        self->is_broadcast |= maker->op == OP_VBROADCAST;
        if (!op_reads_memory(maker->op))
            continue;
        self->loaded = value;
        self->got = history_address(history, maker) + value - maker->first_write - HEADER_WORDS;
        return;
    }
}

// Whether a value was made, within a few slots, from what the walker's last hash gave.
static bool is_made_from_hash(const NodeCase *self, ValueId value, unsigned depth) {
    Mark mark = self->history->diagnosis->marks[value];
    if (mark.walker == self->lead->walker && mark.step + 3U >= self->lead->steps)
        return true;
    Inputs causes = depth && mark.walker != NO_WALKER
                        ? value_causes(self->history->recording, value)
                        : (Inputs){0};
    for (uint32_t i = 0; i < causes.count; i++)
        if (is_made_from_hash(self, causes.items[i], depth - 1))
            return true;
    return false;
}

static bool is_fresh(const NodeCase *self, ValueId value) {
    return is_made_from_hash(self, value, MAX_STEPS_BACK / 2);
}

// The slot that settled an address. Adding the tree's base, and passing through memory, only hand
// it on. So does a slot that is given a large word, unless that is the walker's value.
static ValueId settled_by(const NodeCase *self, ValueId value) {
    const History *history = self->history;
    for (unsigned i = 0; i < MAX_STEPS_BACK; i++) {
        const Event *maker = history_maker(history, value);
        Inputs causes = value_causes(history->recording, value);
        ValueId from = NO_VALUE;
        for (uint32_t at = 0; at < causes.count; at++) {
            uint32_t word = history->values[causes.items[at]].word;
            bool is_moved = (op_reads_memory(maker->op) || op_writes_memory(maker->op)) && at;
            bool is_index = op_scalar_form(maker->op) == OP_ADD && word == self->got &&
                            history->values[value].word == word + HEADER_WORDS &&
                            history->diagnosis->marks[causes.items[at]].match < MATCH_MASKED;
            bool is_spoilt = word_is_large(word) && word_is_large(-word) && op_is_pure(maker->op) &&
                             !history->is_constant[causes.items[at]] &&
                             history->diagnosis->marks[causes.items[at]].match == MATCH_NONE;
            from = is_moved || is_index || is_spoilt ? causes.items[at] : from;
        }
        if (from == NO_VALUE || !history_maker(history, from))
            break;
        value = from;
    }
    return value;
}

// The last slot to work out the right index or address, if nothing read that.
static ValueId find_unread_index(const NodeCase *self) {
    const History *history = self->history;
    for (ValueId id = self->loaded; id > self->front; id--) {
        const Value *value = &history->values[id];
        if (is_fresh(self, id) && value->producer != NO_EVENT && !value->in_memory &&
            (value->word == self->needed || value->word == HEADER_WORDS + self->needed))
            return value->last_read == NEVER ? id : NO_VALUE;
    }
    return NO_VALUE;
}

static void add_need(const NodeCase *self) {
    text_printf(self->text, "walker %u needs node %u in round %u, but gets ", self->lead->walker,
                self->needed, self->round);
    if (self->got < self->history->walks.nodes)
        text_printf(self->text, "node %u", self->got);
    else
        text_printf(self->text, "memory word %u, which is outside the tree",
                    self->got + HEADER_WORDS);
}

static EventId tell(const NodeCase *self, ValueId value, const char *reason) {
    text_printf(self->text, "%s: ", reason);
    add_need(self);
    return self->history->values[value].producer;
}

// An index that lives in memory has an address of its own, which may be the one that is wrong.
static EventId explain_other_walker(const NodeCase *self, ValueId address) {
    const History *history = self->history;
    uint32_t home = HEADER_WORDS + history->walks.nodes + self->lead->walker;
    Inputs causes = value_causes(history->recording, address);
    for (uint32_t i = 0; i < causes.count; i++) {
        const Event *load = history_maker(history, causes.items[i]);
        if (!load || !op_reads_memory(load->op) || history->is_constant[causes.items[i]])
            continue;
        Inputs from = value_inputs(history->recording, causes.items[i]);
        if (history->values[from.items[1]].address != home && history_maker(history, from.items[0]))
            return tell(self, from.items[0], "it points at another walker's index");
    }
    bool is_misread = find_unread_index(self) != NO_VALUE &&
                      history->values[find_unread_index(self)].word == HEADER_WORDS + self->needed;
    return tell(self, is_misread ? self->loaded : address,
                is_misread ? "it loads from another walker's address"
                           : "it works from another walker's index");
}

static bool is_made_of_value(const History *history, ValueId value) {
    Inputs causes = value_causes(history->recording, value);
    for (uint32_t i = 0; i < causes.count; i++)
        if (history->diagnosis->marks[causes.items[i]].match >= MATCH_MASKED)
            return true;
    return false;
}

static EventId explain_gather(const NodeCase *self, ValueId address) {
    const History *history = self->history;
    if (!history_maker(history, address))
        return tell(self, self->loaded, "nothing has written its address");
    uint32_t owner = history->diagnosis->marks[address].walker;
    if (history_maker(history, self->loaded)->write_count > 1)
        return tell(self, self->loaded, "it loads eight neighbouring words");
    if (owner != NO_WALKER && owner != self->lead->walker)
        return explain_other_walker(self, address);
    if (history->diagnosis->marks[address].match >= MATCH_MASKED)
        return tell(self, self->loaded, "it takes the walker's value for an address");
    ValueId settled = settled_by(self, address);
    if (is_made_of_value(history, settled) && word_is_large(self->got))
        return tell(self, settled, "it takes the walker's value for an index");
    if (self->got == self->child)
        return tell(self, settled, "the index passes the leaves here, and is not wrapped");
    ValueId unread = is_fresh(self, address) ? NO_VALUE : find_unread_index(self);
    EventId reader =
        unread == NO_VALUE ? NO_EVENT : observe_other_reader(self->text, history, unread, false);
    if (reader != NO_EVENT)
        return reader;
    if (unread != NO_VALUE)
        return tell(self, unread, "it works out the next index, and nothing reads that");
    if (!self->got && history->is_constant[settled] && settled > self->front)
        return tell(self, settled, "it goes back to the root too soon");
    if (!is_fresh(self, address) && self->round)
        return tell(self, self->loaded, "its address owes nothing to the last round's hash");
    return tell(self, settled,
                !self->needed ? "it does not go to the root"
                : self->got && (self->got - 1) / 2 == (self->needed - 1) / 2
                    ? "it leads to the wrong child"
                    : "it gives the wrong index");
}

EventId observe_wrong_node(Text *text, const History *history, const Lead *lead, ValueId mix,
                           ValueId word) {
    const Walks *walks = &history->walks;
    NodeCase self = {text, history, lead, history->diagnosis->reached[lead->walker],
                     .round = lead->steps / STEPS_PER_ROUND};
    self.child = walks->children[(size_t)lead->walker * walks->rounds + self.round];
    self.needed = self.child < walks->nodes ? self.child : 0;
    trace_node(&self, word);
    if (self.loaded == NO_VALUE || self.got == self.needed)
        return NO_EVENT;
    if (self.picked != NO_VALUE)
        return tell(&self, select_at_fault(&self), "it picks the wrong node");
    ValueId address = value_inputs(history->recording, self.loaded).items[0];
    // A node that was loaded once for all walkers is chosen by the slot that reads it.
    if (history->is_constant[address] && self.loaded < self.front &&
        (self.is_broadcast ||
         history->values[self.loaded].last_read > history_maker(history, mix)->cycle))
        return tell(&self, mix, "it uses a fixed node");
    return explain_gather(&self, address);
}
