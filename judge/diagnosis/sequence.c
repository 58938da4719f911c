#include "judge/diagnosis/sequence.h"

#include "support/sort.h"

static int by_turn(const void *left, const void *right) {
    const Turn *a = left, *b = right;
    if (a->block != b->block)
        return a->block < b->block ? -1 : 1;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return a->slot < b->slot ? -1 : 1;
}

static bool ends_block(Op op) {
    return op_jumps(op) || op == OP_HALT;
}

// By pc, and one more for the end.
static bool *find_block_starts(const Program *program) {
    bool *starts = NEW(bool, program->bundles.count + 1);
    for (uint32_t pc = 0; pc < program->bundles.count; pc++) {
        BUNDLE_EACH (slot, program, &program->bundles.items[pc]) {
            uint32_t target = 0;
            starts[pc + 1] |= ends_block(slot->op);
            if (slot_target(slot, pc, &target) && target < program->bundles.count)
                starts[target] = true;
        }
    }
    return starts;
}

// A block is known by its first pc. No slot leaves its block, and a jump stays at the end.
static bool list_turns(SlotSequence *self, const Program *program) {
    bool *starts = find_block_starts(program), is_known = true;
    for (uint32_t pc = 0, block = 0; pc < program->bundles.count && is_known; pc++) {
        block = starts[pc] ? pc : block;
        BUNDLE_EACH (slot, program, &program->bundles.items[pc]) {
            uint32_t index = (uint32_t)(slot - program->slots.items);
            uint32_t rank =
                ends_block(slot->op) ? UINT32_MAX : program_origin(program, index).serial;
            if (slot->engine == ENGINE_DEBUG || slot->op == OP_PAUSE)
                continue;
            is_known &= rank && slot->op != OP_JUMP_INDIRECT && slot->op != OP_INVALID;
            Turn turn = {block, rank, index, pc, (uint32_t)self->turns.count};
            ARRAY_PUSH(self->turns, turn);
        }
    }
    memory_free(starts);
    return is_known && self->turns.count;
}

static uint32_t first_turn(const SlotSequence *self, uint32_t block) {
    return (uint32_t)ARRAY_COUNT_BELOW(self->turns, block, block);
}

bool sequence_make(SlotSequence *self, const History *history) {
    const Program *program = history->program;
    if (!list_turns(self, program))
        return false;
    qsort(self->turns.items, self->turns.count, sizeof(Turn), by_turn);
    self->positions = NEW(uint32_t, program->slots.count);
    ARRAY_EACH (const Turn, turn, self->turns) {
        Slot slot = program->slots.items[turn->slot];
        uint32_t target = 0;
        if (slot_target(&slot, turn->pc, &target)) {
            target = first_turn(self, target);
            slot = slot.op == OP_JUMP ? SLOT(OP_JUMP, target)
                                      : SLOT(OP_COND_JUMP, slot.operands[0], target);
        }
        program_add_bundle(&self->program);
        self->positions[turn->slot] = program_add_slot(&self->program, slot);
    }
    return true;
}

uint64_t sequence_cycle(const SlotSequence *self, const History *history, EventId id) {
    uint32_t position = self->positions[history->events[id].slot];
    // Each slot has a cycle of its own, and moves only within its block.
    return history->has_jumps
               ? id + position - MIN(self->turns.items[position].place, id + position)
               : position;
}

void sequence_free(SlotSequence *self) {
    program_free(&self->program);
    ARRAY_FREE(self->turns);
    memory_free(self->positions);
}
