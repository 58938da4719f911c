// A bundle's slots all read before any writes, while the IR runs one operation at a time. So each
// result goes to a staging word first, and is copied to its place when the bundle's reads are done.
#include "codegen/front/lift/lift.h"

#include "codegen/front/lift/path.h"
#include "codegen/front/lift/targets.h"
#include "isa/fault.h"

enum { STAGING_WORDS = ENGINE_COUNT * MAX_ENGINE_SLOTS * VLEN };

typedef struct {
    Flow *flow;
    const Program *program;
    Word staging; // scratch starts at word 0
    const JumpTargets *targets;
    const Machine *machine;
} Lifter;

Machine machine_for_program(const Program *program, Machine machine) {
    ARRAY_EACH (const Bundle, bundle, program->bundles) {
        uint32_t used[ENGINE_COUNT] = {0};
        BUNDLE_EACH (slot, program, bundle) {
            if (slot->engine == ENGINE_DEBUG || slot->op == OP_INVALID)
                continue;
            used[slot->engine] += used[slot->engine] < MAX_ENGINE_SLOTS;
            machine.slots[slot->engine] = MAX(machine.slots[slot->engine], used[slot->engine]);
            for (unsigned i = 0; i < op_table[slot->op].operand_count; i++) {
                Span span = slot_span(slot, i);
                if (span.length && span.address <= MAX_SCRATCH_WORDS - span.length)
                    machine.scratch_words = MAX(machine.scratch_words, span.address + span.length);
            }
        }
    }
    return machine;
}

static Lifter lifter_start(Flow *flow, const Program *program, const Machine *machine) {
    // The IR's purposes keep the program's numbers.
    for (StringId id = 1; id <= program->strings.by_id.count; id++)
        strings_intern(&flow->ir.strings, program_string(program, id));
    ir_block(&flow->ir, machine->scratch_words);
    return (Lifter){flow, program, ir_block(&flow->ir, STAGING_WORDS), NULL, machine};
}

static void set_origin(const Lifter *lifter, const Slot *slot) {
    const Program *program = lifter->program;
    lifter->flow->ir.origin = program_origin(program, (uint32_t)(slot - program->slots.items));
}

// Each slot of each engine has its own.
static Word staging_word(const Lifter *lifter, const Bundle *bundle, const Slot *slot) {
    Word word = lifter->staging;
    const Slot *first = lifter->program->slots.items + bundle->first_slot;
    while (slot > first && slot[-1].engine == slot->engine) {
        slot--;
        word += VLEN;
    }
    return word + slot->engine * MAX_ENGINE_SLOTS * VLEN;
}

static void lift_slot(const Lifter *lifter, const Slot *slot, Word result) {
    uint32_t operands[MAX_OPERANDS];
    for (unsigned i = 0; i < MAX_OPERANDS; i++) {
        Span span = slot_span(slot, i);
        operands[i] = span.length ? span.address : slot->operands[i];
    }
    if (result != IR_NONE)
        operands[0] = result;
    set_origin(lifter, slot);
    ir_add(&lifter->flow->ir, slot->op == OP_LOAD_OFFSET ? OP_LOAD : slot->op, operands[0],
           operands[1], operands[2], operands[3]);
}

static void add_copy(const Lifter *lifter, Span to, Word from) {
    ir_add(&lifter->flow->ir, to.length == VLEN ? OP_VOR : OP_OR, to.address, from, from, 0);
}

static Span written_by(const Slot *slot) {
    return slot->engine == ENGINE_DEBUG ? (Span){0} : slot_access(slot).write;
}

static bool is_conditional(const Slot *slot) {
    return slot->op == OP_COND_JUMP || slot->op == OP_COND_JUMP_REL;
}

// All but the jumps, whose conditions and computed targets are left in their staging words.
static void lift_work(const Lifter *lifter, const Bundle *bundle) {
    const Program *program = lifter->program;
    bool is_staged = bundle->slot_count > 1;
    BUNDLE_EACH (slot, program, bundle) {
        if (written_by(slot).length)
            lift_slot(lifter, slot, is_staged ? staging_word(lifter, bundle, slot) : IR_NONE);
        else if (is_conditional(slot) || slot->op == OP_JUMP_INDIRECT)
            add_copy(lifter, (Span){staging_word(lifter, bundle, slot), 1}, slot->operands[0]);
    }
    BUNDLE_EACH (slot, program, bundle)
        if (op_writes_memory(slot->op) || slot->op == OP_TRACE_WRITE)
            lift_slot(lifter, slot, IR_NONE);
    BUNDLE_EACH (slot, program, bundle)
        if (is_staged && written_by(slot).length)
            add_copy(lifter, written_by(slot), staging_word(lifter, bundle, slot));
}

typedef ARRAY(uint32_t) PcList;

// Where a jump_indirect may land without a fault, with the end of the program at most once.
static PcList list_targets(const Lifter *lifter, const Slot *slot) {
    const Program *program = lifter->program;
    const ValueSet *values = lifter->targets->of_slot[slot - program->slots.items];
    PcList pcs = {0};
    Fault fault;
    for (uint32_t i = 0; i < values->count; i++) {
        uint32_t pc = MIN(values->values[i], (uint32_t)program->bundles.count);
        if (pc == program->bundles.count || bundle_check(program, pc, lifter->machine, &fault))
            ARRAY_PUSH(pcs, pc);
        if (pc == program->bundles.count)
            break;
    }
    if (!pcs.count)
        ARRAY_PUSH(pcs, (uint32_t)program->bundles.count);
    return pcs;
}

// A binary search, since the packed program's bundles will lie elsewhere.
static void lift_dispatch(Flow *flow, Word target, const uint32_t *pcs, size_t count) {
    if (count == 1) {
        ir_add(&flow->ir, OP_JUMP, pcs[0], 0, 0, 0);
        return;
    }
    Label lower = flow_label(flow);
    Word middle = ir_value(&flow->ir, OP_CONST, pcs[count / 2], 0, 0);
    ir_add(&flow->ir, OP_COND_JUMP, ir_value(&flow->ir, OP_LT, target, middle, 0), lower, 0, 0);
    lift_dispatch(flow, target, pcs + count / 2, count - count / 2);
    flow_place(flow, lower);
    lift_dispatch(flow, target, pcs, count / 2);
}

// A halt wins over any jump, and a later jump over an earlier. Labels are pcs.
static void lift_jumps(const Lifter *lifter, uint32_t pc) {
    const Program *program = lifter->program;
    const Bundle *bundle = &program->bundles.items[pc];
    BUNDLE_EACH (slot, program, bundle)
        if (slot->op == OP_HALT)
            lift_slot(lifter, slot, IR_NONE);
    for (uint32_t i = bundle->slot_count, target; i--;) {
        const Slot *slot = &program->slots.items[bundle->first_slot + i];
        if (slot->op == OP_JUMP_INDIRECT) {
            PcList pcs = list_targets(lifter, slot);
            set_origin(lifter, slot);
            lift_dispatch(lifter->flow, staging_word(lifter, bundle, slot), pcs.items, pcs.count);
            ARRAY_FREE(pcs);
        }
        if (!slot_target(slot, pc, &target))
            continue;
        Label label = MIN(target, (uint32_t)program->bundles.count);
        set_origin(lifter, slot);
        if (is_conditional(slot))
            ir_add(&lifter->flow->ir, OP_COND_JUMP, staging_word(lifter, bundle, slot), label, 0,
                   0);
        else
            ir_add(&lifter->flow->ir, OP_JUMP, label, 0, 0, 0);
    }
}

static bool check_bundle(const Program *program, uint32_t pc, const Machine *machine,
                         Error *error) {
    Fault fault;
    if (!bundle_check(program, pc, machine, &fault)) {
        Text slot = {0};
        slot_format(&slot, program, &program->slots.items[fault.slot]);
        error_set(error, "pc %u: %s: %s", pc, fault.message, text_string(&slot));
        text_free(&slot);
        return false;
    }
    return true;
}

static bool find_reachable(const Lifter *lifter, bool *is_reached, Error *error) {
    const Program *program = lifter->program;
    PcList pending = {0};
    ARRAY_PUSH(pending, 0);
    bool ok = true;
    while (pending.count) {
        uint32_t pc = pending.items[--pending.count], target;
        if (pc >= program->bundles.count || is_reached[pc])
            continue;
        is_reached[pc] = true;
        ok = check_bundle(program, pc, lifter->machine, error);
        if (!ok)
            break;
        bool goes_on = true;
        BUNDLE_EACH (slot, program, &program->bundles.items[pc]) {
            goes_on &= slot->op != OP_JUMP && slot->op != OP_JUMP_INDIRECT && slot->op != OP_HALT;
            if (slot_target(slot, pc, &target))
                ARRAY_PUSH(pending, target);
            PcList pcs = slot->op == OP_JUMP_INDIRECT ? list_targets(lifter, slot) : (PcList){0};
            ARRAY_EACH (const uint32_t, listed, pcs)
                ARRAY_PUSH(pending, *listed);
            ARRAY_FREE(pcs);
        }
        if (goes_on)
            ARRAY_PUSH(pending, pc + 1);
    }
    ARRAY_FREE(pending);
    return ok;
}

bool lift_program(Flow *flow, const Program *program, const Machine *machine, Error *error) {
    size_t slots = 0;
    ARRAY_EACH (const Slot, slot, program->slots)
        slots += slot->engine != ENGINE_DEBUG;
    if (slots > MAX_LIFTED_SLOTS)
        return error_set(error, "it has %s slots, and the limit for packing is %s",
                         grouped(slots).chars, grouped(MAX_LIFTED_SLOTS).chars);
    bool *is_reached = NEW(bool, program->bundles.count + 1);
    JumpTargets targets;
    Lifter lifter = lifter_start(flow, program, machine);
    lifter.targets = &targets;
    bool ok = jump_targets_find(&targets, program, machine, error) &&
              find_reachable(&lifter, is_reached, error);
    while (flow->labels.count <= program->bundles.count)
        flow_label(flow);
    for (uint32_t pc = 0; ok && pc <= program->bundles.count; pc++) {
        flow_place(flow, pc);
        if (is_reached[pc]) {
            lift_work(&lifter, &program->bundles.items[pc]);
            lift_jumps(&lifter, pc);
        }
    }
    jump_targets_free(&targets);
    memory_free(is_reached);
    return ok;
}

bool lift_unrolled(Flow *flow, const Program *program, const Machine *machine) {
    Path path = {0};
    bool is_fixed = path_find(&path, program, machine, &flow->memory);
    if (is_fixed) {
        Lifter lifter = lifter_start(flow, program, machine);
        ARRAY_EACH (const uint32_t, pc, path)
            lift_work(&lifter, &program->bundles.items[*pc]);
    }
    ARRAY_FREE(path);
    return is_fixed;
}
