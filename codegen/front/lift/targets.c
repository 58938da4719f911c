#include "codegen/front/lift/targets.h"

#include "isa/fault.h"

enum {
    MAX_WORK = 1 << 25, // words and values gone through: about a second, and 300 MB at the worst
    // A loop's counter would gain one value at each turn. After this many changes at one place, a
    // word that changes again may hold anything. A subroutine changes once for each of its callers.
    MAX_CHANGES = 256,
};

// A bundle that a jump may land on.
typedef struct {
    const ValueSet **scratch; // null until it is reached
    uint32_t changes;
    bool is_pending;
} Landing;

typedef struct {
    uint32_t address;
    const ValueSet *values;
} SetWrite;

typedef struct {
    const Program *program;
    const Machine *machine;
    JumpTargets *targets;
    Landing *landings; // by pc
    ARRAY(uint32_t) pending;
    const ValueSet **scratch;
    ARRAY(SetWrite) writes; // of the present bundle
    ARRAY(uint32_t) onward; // the pcs that it may jump to
} TargetFinder;

bool program_jumps_indirectly(const Program *program) {
    ARRAY_EACH (const Slot, slot, program->slots)
        if (slot->op == OP_JUMP_INDIRECT)
            return true;
    return false;
}

static bool is_out_of_work(const TargetFinder *finder) {
    return finder->targets->sets.work > MAX_WORK;
}

static void land(TargetFinder *finder, uint32_t pc) {
    if (pc >= finder->program->bundles.count || is_out_of_work(finder))
        return;
    ValueSets *sets = &finder->targets->sets;
    Landing *landing = &finder->landings[pc];
    uint32_t words = finder->machine->scratch_words;
    bool has_changed = !landing->scratch;
    if (has_changed)
        landing->scratch = memory_copy((const void *)finder->scratch, words, sizeof(ValueSet *));
    for (uint32_t word = 0; word < words; word++) {
        const ValueSet *both = set_union(sets, landing->scratch[word], finder->scratch[word]);
        if (both != landing->scratch[word]) {
            landing->scratch[word] = landing->changes < MAX_CHANGES ? both : NULL;
            has_changed = true;
        }
    }
    sets->work += words;
    landing->changes += has_changed;
    if (has_changed && !landing->is_pending)
        ARRAY_PUSH(finder->pending, pc);
    landing->is_pending |= has_changed;
}

static const ValueSet *lane_values(TargetFinder *finder, const Slot *slot, const Access *access,
                                   unsigned lane) {
    ValueSets *sets = &finder->targets->sets;
    const ValueSet *inputs[MAX_OPERANDS - 1] = {0};
    for (unsigned i = 0; i < access->read_count; i++)
        inputs[i] = finder->scratch[access->reads[i].address + lane % access->reads[i].length];
    sets->work++;
    switch (slot->op) {
    case OP_CONST:
        return set_of_one(sets, slot->operands[1]);
    case OP_COREID:
        return set_of_one(sets, 0);
    case OP_ADD_IMM:
        return set_apply(sets, OP_ADD, inputs[0], set_of_one(sets, slot->operands[2]));
    case OP_VBROADCAST:
        return inputs[0];
    case OP_SELECT:
    case OP_VSELECT:
        return set_union(sets, inputs[1], inputs[2]);
    case OP_MULTIPLY_ADD:
        return set_apply(sets, OP_ADD, set_apply(sets, OP_MUL, inputs[0], inputs[1]), inputs[2]);
    case OP_OR:
    case OP_VOR: // a copy must not pair each value with every other
        if (access->reads[0].address == access->reads[1].address)
            return inputs[0];
        break;
    default:
        break;
    }
    return op_is_pure(slot->op) ? set_apply(sets, op_scalar_form(slot->op), inputs[0], inputs[1])
                                : NULL;
}

static bool note_targets(TargetFinder *finder, const Slot *slot, uint32_t pc, Error *error) {
    const ValueSet **known = &finder->targets->of_slot[slot - finder->program->slots.items];
    const ValueSet *now = finder->scratch[slot->operands[0]];
    *known = *known ? set_union(&finder->targets->sets, *known, now) : now;
    if (!*known)
        return error_set(error,
                         "pc %u: cannot list where this jump_indirect may land, so no bundle can "
                         "be moved; make its target of constants and at most %d values of a mask, "
                         "a remainder or comparisons",
                         pc, MAX_SET_VALUES);
    for (uint32_t i = 0; i < now->count; i++)
        ARRAY_PUSH(finder->onward, now->values[i]);
    return true;
}

static bool follow_bundle(TargetFinder *finder, uint32_t pc, bool *goes_on, Error *error) {
    finder->writes.count = finder->onward.count = 0;
    BUNDLE_EACH (slot, finder->program, &finder->program->bundles.items[pc]) {
        if (slot->engine == ENGINE_DEBUG)
            continue;
        Access access = slot_access(slot);
        for (unsigned lane = 0; lane < access.write.length; lane++) {
            SetWrite write = {access.write.address + lane,
                              lane_values(finder, slot, &access, lane)};
            ARRAY_PUSH(finder->writes, write);
        }
        uint32_t target;
        if (slot_target(slot, pc, &target))
            ARRAY_PUSH(finder->onward, target);
        if (slot->op == OP_JUMP_INDIRECT && !note_targets(finder, slot, pc, error))
            return false;
        *goes_on &= slot->op != OP_JUMP && slot->op != OP_JUMP_INDIRECT && slot->op != OP_HALT;
    }
    ARRAY_EACH (const SetWrite, write, finder->writes)
        finder->scratch[write->address] = write->values;
    ARRAY_EACH (const uint32_t, target, finder->onward)
        land(finder, *target);
    return true;
}

// A malformed bundle faults, so nothing follows it.
static bool follow_from(TargetFinder *finder, uint32_t first, Error *error) {
    memcpy((void *)finder->scratch, (const void *)finder->landings[first].scratch,
           finder->machine->scratch_words * sizeof(ValueSet *));
    finder->landings[first].is_pending = false;
    bool goes_on = true;
    Fault fault;
    for (uint32_t pc = first; goes_on && pc < finder->program->bundles.count; pc++) {
        if (pc != first && finder->landings[pc].scratch) {
            land(finder, pc);
            break;
        }
        if (is_out_of_work(finder) || !bundle_check(finder->program, pc, finder->machine, &fault))
            break;
        if (!follow_bundle(finder, pc, &goes_on, error))
            return false;
    }
    return !is_out_of_work(finder) ||
           error_raise(error, ERROR_LIMIT,
                       "its jump_indirect tables are too large to list where each may land");
}

// The earliest first, so that the ways into a bundle have mostly met before it is followed.
static uint32_t take_pending(TargetFinder *finder) {
    uint32_t *earliest = finder->pending.items;
    ARRAY_EACH (uint32_t, pc, finder->pending)
        earliest = *pc < *earliest ? pc : earliest;
    finder->targets->sets.work += finder->pending.count;
    uint32_t pc = *earliest;
    *earliest = finder->pending.items[--finder->pending.count];
    return pc;
}

bool jump_targets_find(JumpTargets *targets, const Program *program, const Machine *machine,
                       Error *error) {
    *targets = (JumpTargets){0};
    if (!program_jumps_indirectly(program))
        return true;
    targets->of_slot = NEW(const ValueSet *, program->slots.count);
    TargetFinder finder = {.program = program,
                           .machine = machine,
                           .targets = targets,
                           .landings = NEW(Landing, program->bundles.count),
                           .scratch = NEW(const ValueSet *, machine->scratch_words)};
    const ValueSet *zero = set_of_one(&targets->sets, 0);
    for (uint32_t word = 0; word < machine->scratch_words; word++)
        finder.scratch[word] = zero;
    land(&finder, 0);
    bool ok = true;
    while (ok && finder.pending.count)
        ok = follow_from(&finder, take_pending(&finder), error);
    for (uint32_t pc = 0; pc < program->bundles.count; pc++)
        memory_free((void *)finder.landings[pc].scratch);
    memory_free(finder.landings);
    memory_free((void *)finder.scratch);
    ARRAY_FREE(finder.pending);
    ARRAY_FREE(finder.writes);
    ARRAY_FREE(finder.onward);
    return ok;
}

void jump_targets_free(JumpTargets *targets) {
    arena_free(&targets->sets.arena);
    memory_free((void *)targets->of_slot);
}
