#include "judge/proof/execute.h"

#include "judge/proof/forms/algebra.h"
#include "judge/proof/forms/range.h"
#include "sim/run.h"

enum {
    BUNDLE_UNITS = 4,
    TARGET_SPLIT_BITS = 12, // of an input that is a jump table's index
};

void execution_free(Execution *execution) {
    memory_free(execution->layout.offsets);
    pc_order_free(&execution->order);
    memory_free(execution->is_checked);
    ARRAY_FREE(execution->waiting);
    ARRAY_FREE(execution->jumping);
    ARRAY_FREE(execution->merging);
}

static ProofWork *work_of(const Execution *self) {
    return self->symbolic->forms.work;
}

static uint32_t cell_of(const Execution *self, MachineCell cell) {
    return self->symbolic->memory_words + cell;
}

static uint32_t end_pc(const Execution *self) {
    return (uint32_t)self->program->bundles.count;
}

static void wait_for_turn(Execution *self, Cursor cursor) {
    work_spend(work_of(self), sizeof cursor / sizeof(uint32_t));
    ARRAY_PUSH(self->waiting, cursor);
    Cursor *heap = self->waiting.items;
    size_t at = self->waiting.count - 1;
    for (; at && heap[(at - 1) / 2].turn > cursor.turn; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = cursor;
}

static Cursor take_first(Execution *self) {
    Cursor *heap = self->waiting.items, first = heap[0], last = heap[--self->waiting.count];
    size_t at = 0;
    for (size_t child = 1; child < self->waiting.count; at = child, child = 2 * at + 1) {
        child += child + 1 < self->waiting.count && heap[child + 1].turn < heap[child].turn;
        if (heap[child].turn >= last.turn)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

static void end_region(const Execution *self, Cursor *cursor, uint32_t after_pc) {
    for (unsigned i = 0; self->layout.offsets && i < 2; i++) {
        Clock *clock = i ? &cursor->most : &cursor->fewest;
        uint64_t end = self->layout.offsets[after_pc];
        int64_t fetched = clock->fetch_base + (int64_t)fetch_blocks(&self->layout.fetch, 0, end);
        if (end > clock->region_start)
            clock->cycles = MAX(clock->cycles, fetched);
    }
}

static void start_region(const Execution *self, Cursor *cursor) {
    for (unsigned i = 0; self->layout.offsets && i < 2; i++) {
        Clock *clock = i ? &cursor->most : &cursor->fewest;
        clock->region_start = self->layout.offsets[cursor->pc];
        clock->fetch_base = clock->cycles + 1 -
                            (int64_t)fetch_blocks(&self->layout.fetch, 0, clock->region_start + 1);
    }
}

// Leaves the bundle at the cursor's pc. With a region that has been ended, the target is a pc.
static void move(Execution *self, Cursor *cursor, uint32_t target, bool is_indirect) {
    uint32_t from = cursor->pc;
    cursor->pc = target == NO_JUMP ? from + 1 : target;
    if (!is_indirect && (target != NO_JUMP || cursor->pc == end_pc(self)))
        end_region(self, cursor, from + 1);
    if (target != NO_JUMP || cursor->pc == end_pc(self))
        start_region(self, cursor);
    if (self->order.ahead) {
        uint32_t ahead = self->order.ahead[cursor->pc];
        bool is_again = !is_indirect && ahead <= self->order.ahead[from];
        cursor->turn = is_again ? MAX(self->order.again[cursor->pc], ahead) : ahead;
    }
}

static void fork_at(Execution *self, Cursor cursor, Form target, bool is_indirect) {
    ProofWork *work = work_of(self);
    Form cases = form_cases(&self->symbolic->forms, target, TARGET_SPLIT_BITS);
    if (cases == NO_FORM)
        work_give_up(work, "the jump has too many targets to follow");
    if (!self->order.ahead) {
        work_spend(work, 4 * (uint64_t)end_pc(self));
        self->order = pc_order(self->program);
    }
    WorkMark top = work->top;
    Branch *branches;
    size_t count = path_fork(&self->symbolic->paths, cursor.path, cases, &branches);
    for (size_t i = 0; i < count; i++) {
        Cursor branch = cursor;
        branch.path = branches[i].path;
        if (is_indirect && count > 1)
            branch.table_depth = path_depth(branch.path);
        // A target that was split into bits has entries that no input reaches.
        uint32_t to = branches[i].value;
        move(self, &branch, to == NO_JUMP && !is_indirect ? to : MIN(to, end_pc(self)),
             is_indirect);
        wait_for_turn(self, branch);
    }
    work->top = top;
}

static void merge_clocks(Cursor *merged, const Cursor *other) {
    merged->fewest = (Clock){MIN(merged->fewest.cycles, other->fewest.cycles),
                             MIN(merged->fewest.fetch_base, other->fewest.fetch_base),
                             MAX(merged->fewest.region_start, other->fewest.region_start)};
    merged->most = (Clock){MAX(merged->most.cycles, other->most.cycles),
                           MAX(merged->most.fetch_base, other->most.fetch_base),
                           MIN(merged->most.region_start, other->most.region_start)};
}

static Cursor merge(Execution *self, const Cursor *cursors, size_t count, bool is_last) {
    Symbolic *symbolic = self->symbolic;
    Cursor merged = cursors[0];
    for (size_t i = 1; i < count; i++) {
        merge_clocks(&merged, &cursors[i]);
        merged.table_depth = MAX(merged.table_depth, cursors[i].table_depth);
    }
    WorkMark top = work_of(self)->top;
    RunPath **paths = BORROW(work_of(self), RunPath *, count);
    uint32_t delay = cell_of(self, CELL_DELAY);
    for (size_t i = 0; i < count; i++) {
        paths[i] = cursors[i].path;
        LazyWord behind = form_constant(
            &symbolic->forms, (uint32_t)(cursors[i].fewest.cycles - merged.fewest.cycles));
        path_set(&symbolic->paths, paths[i], delay,
                 word_apply(&symbolic->terms, OP_ADD, path_get(paths[i], delay), behind));
    }
    merged.path = paths_merge(&symbolic->paths, paths, count);
    work_of(self)->top = top;
    if (is_last) {
        merged.path->condition = NULL;
        self->delay =
            word_apply(&symbolic->terms, OP_ADD, self->delay, path_get(merged.path, delay));
        path_set(&symbolic->paths, merged.path, delay, FORM_0);
    }
    if (path_depth(merged.path) < merged.table_depth)
        merged.table_depth = 0;
    return merged;
}

static void check_bundle(Execution *self, const Cursor *cursor) {
    self->pc = cursor->pc;
    self->symbolic->terms.slot = NOWHERE;
    work_spend(work_of(self), BUNDLE_UNITS);
    Fault fault;
    if (!self->is_checked[cursor->pc] &&
        !bundle_check(self->program, cursor->pc, self->machine, &fault)) {
        self->symbolic->terms.slot = fault.slot;
        symbolic_fault(self->symbolic, cursor->path, fault.message);
    }
    self->is_checked[cursor->pc] = true;
}

static void count_bundle(Execution *self, Cursor *cursor) {
    bool costs = bundle_costs_cycle(&self->program->bundles.items[cursor->pc]);
    if (costs ? (uint64_t)cursor->most.cycles >= self->max_cycles
              : self->free_bundles >= self->max_cycles + MAX_BUNDLES)
        symbolic_fault(self->symbolic, cursor->path, "it may pass the limit on cycles");
    cursor->fewest.cycles += costs;
    cursor->most.cycles += costs;
    self->free_bundles += !costs;
}

// Follows one path until it forks, ends, or should let another catch up.
static void advance(Execution *self, Cursor cursor) {
    Symbolic *symbolic = self->symbolic;
    do {
        check_bundle(self, &cursor);
        count_bundle(self, &cursor);
        BundleOutcome outcome = bundle_follow(symbolic, cursor.path, self->program, cursor.pc);
        if ((self->traced += outcome.traced) >= MAX_TRACE_WORDS)
            work_give_up(work_of(self), "the trace buffer may fill");
        if (outcome.halts || outcome.target == NO_FORM) {
            move(self, &cursor, outcome.halts ? end_pc(self) : NO_JUMP, false);
            continue;
        }
        if (outcome.is_indirect)
            end_region(self, &cursor, cursor.pc + 1);
        if (outcome.is_indirect && cursor.table_depth) {
            path_set(&symbolic->paths, cursor.path, cell_of(self, CELL_TARGET), outcome.target);
            ARRAY_PUSH(self->jumping, cursor);
            return;
        }
        Form target = word_form(&symbolic->terms, outcome.target);
        if (!form_is_constant(&symbolic->forms, target)) {
            fork_at(self, cursor, target, outcome.is_indirect);
            return;
        }
        move(self, &cursor, form_value(&symbolic->forms, target), outcome.is_indirect);
    } while (cursor.pc < end_pc(self) &&
             (!self->waiting.count || cursor.turn < self->waiting.items[0].turn) &&
             !self->jumping.count);
    wait_for_turn(self, cursor);
}

// The entries of one table may each jump straight into the next. They are merged before they do, or
// every entry of the one would meet every entry of the other.
static void jump_together(Execution *self) {
    Symbolic *symbolic = self->symbolic;
    Cursor cursor = merge(self, self->jumping.items, self->jumping.count, !self->waiting.count);
    self->jumping.count = 0;
    self->pc = cursor.pc;
    LazyWord target = path_get(cursor.path, cell_of(self, CELL_TARGET));
    path_set(&symbolic->paths, cursor.path, cell_of(self, CELL_TARGET), FORM_0);
    fork_at(self, cursor, word_form(&symbolic->terms, target), true);
}

static bool is_time_to_jump(const Execution *self) {
    if (!self->jumping.count || !self->waiting.count)
        return self->jumping.count;
    const Cursor *next = self->waiting.items;
    return next->pc == end_pc(self) || !next->table_depth ||
           next->fewest.cycles >= ARRAY_LAST(self->jumping).fewest.cycles;
}

// The first of the waiting paths, merged with all that stand where it does.
static Cursor take_turn(Execution *self) {
    Cursor first = take_first(self);
    self->merging.count = 0;
    ARRAY_PUSH(self->merging, first);
    while (self->waiting.count && self->waiting.items[0].turn == first.turn &&
           self->waiting.items[0].pc == first.pc) {
        Cursor other = take_first(self);
        ARRAY_PUSH(self->merging, other);
    }
    if (self->merging.count == 1)
        return first;
    self->pc = first.pc;
    return merge(self, self->merging.items, self->merging.count,
                 !self->waiting.count && !self->jumping.count);
}

RunPath *execution_run(Execution *self, RunPath *start) {
    self->layout = code_layout(self->program, &self->machine->fetch);
    self->is_checked = NEW(bool, end_pc(self));
    Cursor cursor = {.path = start};
    start_region(self, &cursor);
    for (wait_for_turn(self, cursor);;) {
        if (is_time_to_jump(self)) {
            jump_together(self);
            continue;
        }
        cursor = take_turn(self);
        if (cursor.pc == end_pc(self))
            break;
        advance(self, cursor);
    }
    self->symbolic->terms.slot = NOWHERE;
    self->fewest_cycles = (uint64_t)cursor.fewest.cycles;
    self->most_cycles = (uint64_t)cursor.most.cycles;
    return cursor.path;
}

void execution_narrow_cycles(Execution *self) {
    uint64_t spread = self->most_cycles - self->fewest_cycles;
    if (!spread || spread > UINT32_MAX || self->layout.offsets)
        return;
    Symbolic *symbolic = self->symbolic;
    FormRange delay = form_range(
        &symbolic->forms, form_settle(&symbolic->forms, word_form(&symbolic->terms, self->delay)));
    self->most_cycles = self->fewest_cycles + MIN(spread, range_highest(delay));
    self->fewest_cycles += range_lowest(delay);
}
