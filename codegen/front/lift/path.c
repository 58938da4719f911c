#include "codegen/front/lift/path.h"

#include "isa/fault.h"

typedef struct {
    uint32_t value;
    bool is_unknown;
} Guess;
#define UNKNOWN ((Guess){.is_unknown = true})

typedef struct {
    uint32_t address;
    Guess guess;
} PathWrite;

typedef struct {
    const MemoryFacts *memory;
    uint32_t lowest_stored; // known memory is trusted only below this
    Guess *scratch;
    ARRAY(PathWrite) writes; // of the present bundle
    bool has_branched;
} PathFollower;

static Guess guess_load(const PathFollower *follower, Guess address, unsigned lane) {
    uint32_t at = address.value + lane;
    if (address.is_unknown || at >= follower->lowest_stored)
        return UNKNOWN;
    const KnownMemory *known = memory_facts_at(follower->memory, at);
    return known ? (Guess){.value = known->value} : UNKNOWN;
}

static Guess guess_lane(const PathFollower *follower, const Slot *slot, const Access *access,
                        unsigned lane) {
    Guess inputs[MAX_OPERANDS - 1] = {0};
    bool is_unknown = false;
    for (unsigned i = 0; i < access->read_count; i++) {
        inputs[i] = follower->scratch[access->reads[i].address + lane % access->reads[i].length];
        is_unknown |= inputs[i].is_unknown;
    }
    if (op_reads_memory(slot->op))
        return guess_load(follower, inputs[0], lane);
    if (slot->op == OP_CONST || slot->op == OP_ADD_IMM)
        inputs[access->read_count].value = slot->operands[access->read_count + 1];
    Guess result = {0};
    result.is_unknown = is_unknown || !op_fold(slot->op, inputs[0].value, inputs[1].value,
                                               inputs[2].value, &result.value);
    return result;
}

// Moves the pc on. False if where to is not known.
static bool follow_bundle(PathFollower *follower, const Program *program, uint32_t *pc) {
    uint32_t next = *pc + 1, lowest_stored = follower->lowest_stored, target;
    bool halts = false;
    follower->writes.count = 0;
    BUNDLE_EACH (slot, program, &program->bundles.items[*pc]) {
        if (slot->engine == ENGINE_DEBUG)
            continue;
        Access access = slot_access(slot);
        Guess first =
            access.read_count ? follower->scratch[access.reads[0].address] : (Guess){.value = 1};
        for (unsigned lane = 0; lane < access.write.length; lane++) {
            PathWrite write = {access.write.address + lane,
                               guess_lane(follower, slot, &access, lane)};
            ARRAY_PUSH(follower->writes, write);
        }
        if (op_writes_memory(slot->op))
            lowest_stored = first.is_unknown ? 0 : MIN(lowest_stored, first.value);
        halts |= slot->op == OP_HALT;
        bool is_indirect = slot->op == OP_JUMP_INDIRECT;
        if (is_indirect)
            target = first.value;
        else if (!slot_target(slot, *pc, &target))
            continue;
        if (first.is_unknown)
            return false;
        follower->has_branched |= access.read_count > 0;
        next = is_indirect || first.value ? target : next;
    }
    ARRAY_EACH (const PathWrite, write, follower->writes)
        follower->scratch[write->address] = write->guess;
    follower->lowest_stored = lowest_stored;
    *pc = halts ? UINT32_MAX : next;
    return true;
}

bool path_find(Path *path, const Program *program, const Machine *machine,
               const MemoryFacts *memory) {
    PathFollower follower = {.memory = memory,
                             .lowest_stored = UINT32_MAX,
                             .scratch = NEW(Guess, machine->scratch_words)};
    bool is_known = true;
    for (uint32_t pc = 0, slots = 0; is_known && pc < program->bundles.count;) {
        ARRAY_PUSH(*path, pc);
        slots += MAX(program->bundles.items[pc].slot_count, 1);
        Fault fault;
        is_known = slots <= MAX_UNROLLED_SLOTS && bundle_check(program, pc, machine, &fault) &&
                   follow_bundle(&follower, program, &pc);
    }
    memory_free(follower.scratch);
    ARRAY_FREE(follower.writes);
    return is_known && follower.has_branched;
}
