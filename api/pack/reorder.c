// Each straight stretch goes to the back end as an IR over one pinned block, which is all of
// scratch. Until the end, jumps name the original's pcs.
#include "api/pack/reorder.h"

#include "isa/fault.h"

typedef struct {
    Program *program;
    const Program *original;
    const Machine *machine;
    SearchOptions search; // with the effort for each slot
    Ir ir;                // of the stretch so far
    ARRAY(const Slot *) waiting;
} Reorderer;

static bool leaves_stretch(const Slot *slot) {
    return op_jumps(slot->op) || slot->op == OP_HALT;
}

// In the forms that the IR has.
static Slot plain_slot(const Slot *slot, uint32_t pc) {
    uint32_t target;
    if (slot->op == OP_LOAD_OFFSET)
        return SLOT(OP_LOAD, slot_span(slot, 0).address, slot_span(slot, 1).address);
    if (slot->op == OP_COND_JUMP_REL && slot_target(slot, pc, &target))
        return SLOT(OP_COND_JUMP, slot->operands[0], target);
    return *slot;
}

// With its purpose among the given strings.
static Origin origin_in(Strings *strings, const Program *original, const Slot *slot) {
    Origin origin = program_origin(original, (uint32_t)(slot - original->slots.items));
    origin.purpose = strings_intern(strings, program_string(original, origin.purpose));
    return origin;
}

// For two slots of one bundle, once they run one at a time.
static bool must_precede(const Slot *first, const Slot *second) {
    Access own = slot_access(first);
    Span written = slot_access(second).write;
    bool is_stored_over =
        op_writes_memory(second->op) &&
        (op_reads_memory(first->op) || (op_writes_memory(first->op) && first < second));
    bool is_traced_first = first->op == OP_TRACE_WRITE && second->op == first->op && first < second;
    bool precedes = leaves_stretch(second) || is_stored_over || is_traced_first ||
                    (first < second && spans_overlap(own.write, written));
    for (uint32_t i = 0; i < own.read_count; i++)
        precedes |= spans_overlap(own.reads[i], written);
    return precedes;
}

static bool is_free_to_go(const Reorderer *reorderer, size_t first, size_t index) {
    const Slot **slots = reorderer->waiting.items;
    for (size_t other = first; other < reorderer->waiting.count; other++)
        if (other != index && must_precede(slots[other], slots[index]))
            return false;
    return true;
}

// Sorts the waiting slots so that they do one at a time what they did together. False if no order
// does, as when two swap their words.
static bool sort_waiting(Reorderer *reorderer) {
    const Slot **slots = reorderer->waiting.items;
    for (size_t first = 0; first < reorderer->waiting.count; first++) {
        size_t next = first;
        while (next < reorderer->waiting.count && !is_free_to_go(reorderer, first, next))
            next++;
        if (next == reorderer->waiting.count)
            return false;
        const Slot *chosen = slots[next];
        slots[next] = slots[first];
        slots[first] = chosen;
    }
    return true;
}

static bool end_stretch(Reorderer *reorderer, Error *error) {
    Ir *ir = &reorderer->ir;
    SearchOptions search = reorderer->search;
    search.effort *= ir->ops.count;
    bool ok = !ir->ops.count ||
              backend_compile(ir, reorderer->machine, &search, reorderer->program, error);
    ir->ops.count = 0;
    return ok;
}

static bool is_work(const Slot *slot) {
    return slot->engine != ENGINE_DEBUG && slot->op != OP_PAUSE;
}

static bool check_fit(const Program *program, uint32_t pc, uint32_t original_pc,
                      const Machine *machine, Error *error) {
    Fault fault;
    return bundle_check(program, pc, machine, &fault) ||
           error_raise(error, ERROR_NO_FIT, "pc %u: %s, which reordering alone cannot mend",
                       original_pc, fault.message);
}

// As it stands, between two stretches.
static bool keep_bundle(Reorderer *reorderer, uint32_t pc, Error *error) {
    if (!end_stretch(reorderer, error))
        return false;
    const Program *original = reorderer->original;
    Program *program = reorderer->program;
    uint32_t new_pc = program_add_bundle(program);
    BUNDLE_EACH (slot, original, &original->bundles.items[pc])
        if (is_work(slot))
            program_add_slot_from(program, plain_slot(slot, pc),
                                  origin_in(&program->strings, original, slot));
    return check_fit(program, new_pc, pc, reorderer->machine, error);
}

static bool add_bundle(Reorderer *reorderer, uint32_t pc, Error *error) {
    const Program *original = reorderer->original;
    reorderer->waiting.count = 0;
    BUNDLE_EACH (slot, original, &original->bundles.items[pc]) {
        if (slot->op == OP_JUMP_INDIRECT)
            return error_raise(error, ERROR_NO_FIT,
                               "pc %u: a jump_indirect cannot follow bundles that are reordered",
                               pc);
        if (is_work(slot))
            ARRAY_PUSH(reorderer->waiting, slot);
    }
    if (!sort_waiting(reorderer))
        return keep_bundle(reorderer, pc, error);
    ARRAY_EACH (const Slot *, waiting, reorderer->waiting) {
        Slot slot = plain_slot(*waiting, pc);
        reorderer->ir.origin = origin_in(&reorderer->ir.strings, original, *waiting);
        ir_add(&reorderer->ir, slot.op, slot.operands[0], slot.operands[1], slot.operands[2],
               slot.operands[3]);
    }
    return true;
}

// By pc, and one more for the end: whether a stretch starts there.
static bool *find_starts(const Program *program) {
    uint32_t end = (uint32_t)program->bundles.count, target;
    bool *starts = NEW(bool, end + 1);
    starts[end] = true;
    for (uint32_t pc = 0; pc < end; pc++) {
        BUNDLE_EACH (slot, program, &program->bundles.items[pc]) {
            starts[pc + 1] |= leaves_stretch(slot);
            if (slot_target(slot, pc, &target))
                starts[MIN(target, end)] = true;
        }
    }
    return starts;
}

static bool add_stretches(Reorderer *reorderer, Error *error) {
    const Program *original = reorderer->original;
    Machine wide = *reorderer->machine;
    for (Engine engine = 0; engine < (Engine)ENGINE_COUNT; engine++)
        wide.slots[engine] = MAX_ENGINE_SLOTS;
    uint32_t end = (uint32_t)original->bundles.count;
    bool *starts = find_starts(original), ok = true;
    uint32_t *new_pcs = NEW(uint32_t, end + 1); // of the starts
    for (uint32_t pc = 0; ok && pc < end; pc++) {
        ok = check_fit(original, pc, pc, &wide, error) && add_bundle(reorderer, pc, error) &&
             (!starts[pc + 1] || end_stretch(reorderer, error));
        new_pcs[pc + 1] = (uint32_t)reorderer->program->bundles.count;
    }
    ARRAY_EACH (Slot, slot, reorderer->program->slots) {
        uint32_t *target = &slot->operands[slot->op == OP_COND_JUMP];
        if (op_jumps(slot->op))
            *target = new_pcs[MIN(*target, end)];
    }
    memory_free(new_pcs);
    memory_free(starts);
    return ok;
}

bool reorder_program(Program *program, const Program *original, const Machine *machine,
                     const SearchOptions *search, Error *error) {
    Reorderer reorderer = {.program = program,
                           .original = original,
                           .machine = machine,
                           .search = *search,
                           .ir = {.scratch_is_dirty = true, .vectors_stay_whole = true}};
    reorderer.search.effort /= original->slots.count + 1;
    ARRAY_EACH (const ScratchName, name, original->names)
        program_add_name(program, program_string(original, name->name), name->address,
                         name->length);
    ir_pinned_block(&reorderer.ir, machine->scratch_words, 0);
    bool ok = add_stretches(&reorderer, error);
    ir_free(&reorderer.ir);
    ARRAY_FREE(reorderer.waiting);
    return ok;
}
