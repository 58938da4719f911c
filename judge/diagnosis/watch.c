#include "judge/diagnosis/watch.h"

// One of the reference's values. A word and the same xor the hash's last constant are one.
struct WalkWord {
    uint32_t key;
    uint16_t walker, step; // an input is left out, so that step 0 marks a free entry
};

static uint32_t key_of(uint32_t word) {
    return MIN(word, word ^ HASH_MASK);
}

static WalkWord *find_word(const Watch *self, uint32_t word) {
    uint32_t key = key_of(word), last = UINT32_MAX >> self->table_shift;
    uint32_t at = key * 0x9E3779B1 >> self->table_shift;
    while (self->table[at].step && self->table[at].key != key)
        at = (at + 1) & last;
    return &self->table[at];
}

static Watch make_empty(const Walks *walks, size_t words) {
    enum { ROOM = 4 }; // entries for each word
    Watch self = {walks->walkers, NEW(uint32_t, walks->walkers),
                  .may_be_watched = NEW(bool, WATCH_FILTER_SIZE), .table_shift = 31};
    while (UINT32_MAX >> self.table_shift < ROOM * words)
        self.table_shift--;
    self.table = NEW(WalkWord, (size_t)(UINT32_MAX >> self.table_shift) + 1);
    return self;
}

static void add_steps(Watch *self, const Walks *walks, uint32_t walker, uint32_t first,
                      uint32_t count) {
    for (uint32_t step = MAX(first, 1); step < MIN(first + count, walks->steps); step++) {
        uint32_t word = walks_word(walks, walker, step);
        *find_word(self, word) = (WalkWord){key_of(word), (uint16_t)walker, (uint16_t)step};
        self->may_be_watched[word % WATCH_FILTER_SIZE] = true;
        self->may_be_watched[(word ^ HASH_MASK) % WATCH_FILTER_SIZE] = true;
    }
}

Watch watch_of_all(const Walks *walks) {
    Watch self = make_empty(walks, (size_t)walks->walkers * walks->steps);
    for (uint32_t walker = 0; walker < walks->walkers; walker++)
        add_steps(&self, walks, walker, 0, walks->steps);
    return self;
}

Watch watch_of_some(const Walks *walks, const uint32_t *walkers, size_t count,
                    const uint32_t *first_steps, uint32_t further_steps) {
    Watch self = make_empty(walks, count * further_steps);
    self.first_steps = first_steps;
    for (size_t i = 0; i < count; i++)
        add_steps(&self, walks, walkers[i], first_steps[walkers[i]], further_steps);
    return self;
}

void watch_free(Watch *self) {
    memory_free(self->steps);
    memory_free(self->may_be_watched);
    memory_free(self->table);
}

// Only a step soon after the last counts, so none is reached by chance.
void watch_look_up(Watch *self, uint32_t word) {
    const WalkWord *found = find_word(self, word);
    if (found->step && found->step - self->steps[found->walker] <= STEPS_PER_ROUND)
        self->steps[found->walker] = found->step + 1U;
    self->lookups++;
}
