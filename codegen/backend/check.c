#include "codegen/backend/check.h"

#include <string.h>

// Each word of the IR has a version for its first contents, then one for each write, numbered
// consecutively over all words.
typedef uint32_t Version;
#define STILL_ZERO (UINT32_MAX - 1)
#define JUNK UINT32_MAX

typedef struct {
    Version holds;
    uint32_t written_in; // the last such cycle, plus one
} CheckedWord;

typedef struct {
    uint32_t address;
    Version version;
} CheckedWrite;

typedef struct {
    const Ir *ir;
    const Machine *machine;
    Error *error;
    Version *first_version; // by word
    uint32_t *visible_from; // by version: the first operation that sees it
    CheckedWord *scratch;
    ARRAY(CheckedWrite) writes; // of the cycle
    LaneMask *lanes_done;       // by operation
    // By operation, when it meets memory: a cycle's loads come first, then the rest in slot order.
    uint32_t *moment_of;
    uint32_t cycle_start, now; // moments
    const Program *program;
    const Claim *claims; // by slot of the program, from `first_slot` on
    uint32_t first_slot;
    OpId came_by;   // the table's jump that led to this bundle, or IR_NONE
    OpId leaves_by; // the same for the next bundle
    uint32_t next_pc;
} EmitChecker;

static void number_versions(EmitChecker *checker) {
    const Ir *ir = checker->ir;
    size_t words = ir->block_of.count;
    Version *first = checker->first_version = NEW(Version, words + 1);
    ARRAY_EACH (const IrOp, op, ir->ops)
        for (unsigned i = 0; i < ir_write_width(op); i++)
            first[op->operands[0] + i + 1]++;
    for (Word word = 0; word < words; word++)
        first[word + 1] += first[word] + 1;
    checker->visible_from = NEW(uint32_t, first[words]);
    Version *latest = memory_copy(first, words, sizeof *first);
    for (OpId id = 0; id < ir->ops.count; id++)
        for (unsigned i = 0; i < ir_write_width(&ir->ops.items[id]); i++)
            checker->visible_from[++latest[ir->ops.items[id].operands[0] + i]] = id + 1;
    memory_free(latest);
}

// The version of a word after the first `op_count` operations.
static Version version_after(const EmitChecker *checker, Word word, uint32_t op_count) {
    Version low = checker->first_version[word];
    Version high = checker->first_version[word + 1];
    while (high - low > 1) {
        Version middle = low + (high - low) / 2;
        *(checker->visible_from[middle] <= op_count ? &low : &high) = middle;
    }
    return low;
}

static bool holds(const EmitChecker *checker, uint32_t address, Word word, uint32_t op_count) {
    Version wanted = version_after(checker, word, op_count);
    bool is_pinned = ir_block_of(checker->ir, word)->pinned_at != IR_NONE;
    if (wanted == checker->first_version[word] && !is_pinned)
        wanted = STILL_ZERO;
    return checker->scratch[address].holds == wanted;
}

// The operation that a slot would have to be, in the IR's words. Its lanes are the slot's own.
static bool restate(const EmitChecker *checker, const Slot *slot, Claim claim, IrOp *as_slot) {
    const IrOp *op = &checker->ir->ops.items[claim.op];
    *as_slot = *op;
    if (slot->op == op->op)
        return claim.lane == 0 &&
               (op->lanes == ALL_LANES || slot->engine == ENGINE_ALU || !op_divides(op->op));
    as_slot->op = slot->op;
    as_slot->lanes = 1;
    if (op->op == OP_CONST) {
        as_slot->operands[1] = IR_NONE; // any zero
        as_slot->operands[2] = op->operands[1];
        return slot->op == OP_ADD_IMM;
    }
    as_slot->operands[0] += claim.lane;
    if (op->op == OP_VBROADCAST) {
        as_slot->operands[2] = op->operands[1];
        return slot->op == OP_OR && claim.lane < VLEN;
    }
    as_slot->operands[1] += claim.lane;
    as_slot->operands[2] += claim.lane;
    return slot->op == op_scalar_form(op->op) && claim.lane < VLEN;
}

static bool check_operand(EmitChecker *checker, const Slot *slot, const IrOp *op, OpId id,
                          unsigned i) {
    Role role = op_table[slot->op].roles[i];
    uint32_t address = slot->operands[i];
    Word word = op->operands[i];
    if (!role_words(role))
        return address == word || error_set(checker->error, "operand %u has changed", i);
    if ((uint64_t)address + role_words(role) > checker->machine->scratch_words)
        return error_set(checker->error, "operand %u is outside scratch", i);
    for (unsigned lane = 0; lane < role_words(role); lane++) {
        if (role_writes(role)) {
            Version version = version_after(checker, word + lane, id + 1);
            ARRAY_PUSH(checker->writes, (CheckedWrite){address + lane, version});
        } else if (role == ROLE_READ || op->lanes >> lane & 1) {
            bool is_right = word == IR_NONE ? checker->scratch[address].holds == STILL_ZERO
                                            : holds(checker, address + lane, word + lane, id);
            if (!is_right)
                return error_set(checker->error, "word %u holds another value", address + lane);
        }
    }
    return true;
}

// Whether the operation belongs to the target of the jump that led here.
static bool follows_jump(const EmitChecker *checker, OpId id) {
    const IrOp *ops = checker->ir->ops.items;
    OpId jump = id;
    while (jump && ops[jump - 1].is_in_table && !op_jumps(ops[jump - 1].op))
        jump--;
    bool starts_table = !jump || ops[jump - 1].op != OP_JUMP_INDIRECT;
    return checker->came_by == (starts_table ? IR_NONE : jump - 1);
}

// Notes where a table's jump leads. The last one may lead anywhere, as the check goes there too.
static bool check_place_in_table(EmitChecker *checker, const Slot *slot, IrOp *op, OpId id) {
    if (op->op == OP_JUMP_INDIRECT) {
        checker->leaves_by = id;
        checker->next_pc = checker->ir->targets.items[op->variant - 1].pcs[0];
    } else if (op->op == OP_JUMP) {
        checker->next_pc = op->operands[0] = slot->operands[0];
    }
    return follows_jump(checker, id) ||
           error_set(checker->error, "the operation is not in its jump's target");
}

static bool check_slot(EmitChecker *checker, const Slot *slot, Claim claim) {
    IrOp op;
    if (claim.op >= checker->ir->ops.count || !restate(checker, slot, claim, &op) ||
        slot->engine != op_table[slot->op].engine)
        return error_set(checker->error, "the slot is another operation");
    if (op.is_in_table && !check_place_in_table(checker, slot, &op, claim.op))
        return false;
    LaneMask lanes = (LaneMask)(op.lanes << claim.lane);
    if (checker->lanes_done[claim.op] & lanes)
        return error_set(checker->error, "the operation is issued twice");
    checker->lanes_done[claim.op] |= lanes;
    checker->moment_of[claim.op] =
        op_reads_memory(slot->op) ? checker->cycle_start : ++checker->now;
    for (unsigned i = 0; i < op_table[slot->op].operand_count; i++)
        if (!check_operand(checker, slot, &op, claim.op, i))
            return false;
    return true;
}

// Null if the bundle is not among those that have claims.
static const Claim *claims_of(const EmitChecker *checker, const Claims *claims, uint32_t pc) {
    const Program *program = checker->program;
    const Bundle *bundle = pc < program->bundles.count ? &program->bundles.items[pc] : NULL;
    if (!bundle || bundle->first_slot < checker->first_slot ||
        bundle->first_slot - checker->first_slot + bundle->slot_count > claims->count)
        return NULL;
    return checker->claims + (bundle->first_slot - checker->first_slot);
}

// Another case's target must be the first one's, but for the chosen operands, which must be its
// own.
static bool check_case(EmitChecker *checker, uint32_t first_pc, const Claim *claims, uint32_t pc,
                       uint32_t which) {
    const Program *program = checker->program;
    const Ir *ir = checker->ir;
    const Bundle *first = &program->bundles.items[first_pc];
    if (pc >= program->bundles.count || program->bundles.items[pc].slot_count != first->slot_count)
        return error_set(checker->error, "it has other slots than the first case");
    const Slot *slot = &program->slots.items[program->bundles.items[pc].first_slot];
    BUNDLE_EACH (model, program, first) {
        Slot expected = *model;
        OpId id = claims++->op;
        if (id < ir->ops.count && ir_has_choice(&ir->ops.items[id])) {
            IrOp form = ir_in_case(ir, &ir->ops.items[id], which);
            unsigned i = ir->choices.items[form.variant - 1].operand;
            if (!check_operand(checker, slot, &form, id, i))
                return false;
            expected.operands[i] = slot->operands[i];
        }
        if (slot->op != expected.op || slot->engine != expected.engine ||
            memcmp(slot->operands, expected.operands, sizeof slot->operands) != 0)
            return error_set(checker->error, "it has other slots than the first case");
        slot++;
    }
    return true;
}

static bool check_other_cases(EmitChecker *checker, const Claim *claims) {
    const Ir *ir = checker->ir;
    const uint32_t *pcs = ir->targets.items[ir->ops.items[checker->came_by].variant - 1].pcs;
    for (uint32_t which = 1; which < JUMP_CASES; which++)
        if (!check_case(checker, pcs[0], claims, pcs[which], which))
            return error_prefix(checker->error, "case %u, at pc %u: ", which, pcs[which]);
    return true;
}

static bool check_bundle(EmitChecker *checker, const Bundle *bundle, const Claim *claims,
                         uint32_t cycle) {
    const Program *program = checker->program;
    uint32_t used[ENGINE_COUNT] = {0};
    checker->writes.count = 0;
    checker->cycle_start = ++checker->now;
    BUNDLE_EACH (slot, program, bundle) {
        if (!check_slot(checker, slot, *claims++))
            return error_prefix(checker->error, "%s: ", op_table[slot->op].name);
        if (++used[slot->engine] > checker->machine->slots[slot->engine])
            return error_set(checker->error, "too many %s slots", engine_names[slot->engine]);
    }
    ARRAY_EACH (const CheckedWrite, write, checker->writes) {
        if (checker->scratch[write->address].written_in == cycle + 1)
            return error_set(checker->error, "word %u is written twice", write->address);
        checker->scratch[write->address] = (CheckedWord){write->version, cycle + 1};
    }
    return true;
}

// Goes through the bundles as they run, by the first case of each table. It must end, since no
// operation may be issued twice.
static bool check_bundles(EmitChecker *checker, uint32_t pc, const Claims *all_claims) {
    const Program *program = checker->program;
    for (uint32_t cycle = 0; pc < program->bundles.count; pc = checker->next_pc, cycle++) {
        const Claim *claims = claims_of(checker, all_claims, pc);
        if (!claims)
            return error_set(checker->error, "pc %u has slots that the IR lacks", pc);
        checker->came_by = checker->leaves_by;
        checker->leaves_by = IR_NONE;
        checker->next_pc = pc + 1;
        if ((checker->came_by != IR_NONE && !check_other_cases(checker, claims)) ||
            !check_bundle(checker, &program->bundles.items[pc], claims, cycle))
            return error_prefix(checker->error, "pc %u: ", pc);
    }
    return true;
}

static bool check_complete(const EmitChecker *checker) {
    const Ir *ir = checker->ir;
    for (OpId id = 0; id < ir->ops.count; id++) {
        const IrOp *op = &ir->ops.items[id];
        if (checker->lanes_done[id] != op->lanes)
            return error_set(checker->error, "operation %u is not wholly issued", id);
        if ((op_jumps(op->op) || op->op == OP_HALT) && !op->is_in_table &&
            checker->moment_of[id] < checker->cycle_start)
            return error_set(checker->error, "work is left after the jump");
    }
    ARRAY_EACH (const Block, block, ir->blocks)
        for (uint32_t i = 0; block->pinned_at != IR_NONE && i < block->width; i++)
            if (!holds(checker, block->pinned_at + i, block->first + i, ir->ops.count))
                return error_set(checker->error, "pinned word %u is lost", block->pinned_at + i);
    return true;
}

// For each range of memory, the latest moment noted anywhere in it: a segment tree, grown on
// demand.
typedef struct {
    uint32_t halves[2];
    uint32_t everywhere, somewhere;
} Segment;
typedef ARRAY(Segment) Segments;

// Returns the latest moment noted so far in `range`, and then notes `moment` there.
static uint32_t note_moment(Segments *tree, uint32_t at, MemoryRange covered, MemoryRange range,
                            uint32_t moment) {
    Segment before = tree->items[at];
    tree->items[at].somewhere = MAX(before.somewhere, moment);
    if (range.start <= covered.start && covered.end <= range.end) {
        tree->items[at].everywhere = MAX(before.everywhere, moment);
        return before.somewhere;
    }
    uint32_t latest = before.everywhere;
    uint32_t middle = covered.start + (covered.end - covered.start) / 2;
    MemoryRange halves[2] = {{covered.start, middle}, {middle, covered.end}};
    for (unsigned side = 0; side < 2; side++) {
        bool is_touched = range.start < halves[side].end && halves[side].start < range.end;
        if (!is_touched || (!moment && !before.halves[side]))
            continue;
        if (!before.halves[side]) {
            tree->items[at].halves[side] = (uint32_t)tree->count;
            ARRAY_PUSH(*tree, (Segment){0});
        }
        uint32_t inner =
            note_moment(tree, tree->items[at].halves[side], halves[side], range, moment);
        latest = MAX(latest, inner);
    }
    return latest;
}

static bool check_memory_order(const EmitChecker *checker) {
    const MemoryRange all = {0, 2 * MAX_MEMORY_WORDS};
    Segments loads = {0};
    Segments stores = {0};
    ARRAY_PUSH(loads, (Segment){0});
    ARRAY_PUSH(stores, (Segment){0});
    bool is_ordered = true;
    for (OpId id = 0; is_ordered && id < checker->ir->ops.count; id++) {
        const IrOp *op = &checker->ir->ops.items[id];
        if (op->memory.start >= op->memory.end)
            continue;
        uint32_t moment = checker->moment_of[id];
        bool is_load = op_reads_memory(op->op);
        uint32_t last_load = note_moment(&loads, 0, all, op->memory, is_load ? moment : 0);
        uint32_t last_store = note_moment(&stores, 0, all, op->memory, is_load ? 0 : moment);
        if (last_store > moment || (!is_load && last_load > moment))
            is_ordered =
                error_set(checker->error, "operation %u overtakes an access to its memory", id);
    }
    ARRAY_FREE(loads);
    ARRAY_FREE(stores);
    return is_ordered;
}

static bool fill_scratch(EmitChecker *checker) {
    uint32_t size = checker->machine->scratch_words;
    for (uint32_t address = 0; address < size; address++)
        checker->scratch[address].holds = checker->ir->scratch_is_dirty ? JUNK : STILL_ZERO;
    ARRAY_EACH (const Block, block, checker->ir->blocks) {
        if (block->pinned_at == IR_NONE)
            continue;
        if (block->pinned_at + block->width > size)
            return error_set(checker->error, "a block is pinned outside scratch");
        for (uint32_t i = 0; i < block->width; i++)
            checker->scratch[block->pinned_at + i].holds = checker->first_version[block->first + i];
    }
    return true;
}

bool check_emitted(const Ir *ir, const Machine *machine, const Program *program, uint32_t first_pc,
                   const Claims *claims, Error *error) {
    EmitChecker checker = {.ir = ir,
                           .machine = machine,
                           .error = error,
                           .scratch = NEW(CheckedWord, machine->scratch_words),
                           .lanes_done = NEW(LaneMask, ir->ops.count),
                           .moment_of = NEW(uint32_t, ir->ops.count),
                           .program = program,
                           .claims = claims->count ? claims->items : &(Claim){0},
                           .leaves_by = IR_NONE};
    if (first_pc < program->bundles.count)
        checker.first_slot = program->bundles.items[first_pc].first_slot;
    number_versions(&checker);
    bool is_right = fill_scratch(&checker) && check_bundles(&checker, first_pc, claims) &&
                    check_complete(&checker) && check_memory_order(&checker);
    memory_free(checker.first_version);
    memory_free(checker.visible_from);
    memory_free(checker.scratch);
    memory_free(checker.lanes_done);
    memory_free(checker.moment_of);
    ARRAY_FREE(checker.writes);
    return is_right;
}
