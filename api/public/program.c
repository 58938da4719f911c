// Programs, slot by slot.
#include "api/public/context.h"
#include "isa/formats/reader.h"

struct VliwProgram {
    Program program;
};

typedef struct {
    VliwProgram *program;
    const VliwSlot *slot;
    const char *name;
    Span span;
    const Settings *settings;
    VliwKernel *kernel;
} Edit;

static bool make_program(void *arguments, Error *error) {
    (void)error;
    ((Edit *)arguments)->program = NEW(VliwProgram, 1);
    return true;
}

VliwProgram *vliw_program_new(VliwContext *context) {
    Edit edit = {0};
    return context_call(context, GUARD_FREES, make_program, &edit) ? edit.program : NULL;
}

void vliw_program_free(VliwProgram *program) {
    if (program)
        program_free(&program->program);
    memory_free(program);
}

static bool has_room(size_t count, size_t limit, const char *things, Error *error) {
    return count < limit || error_raise(error, ERROR_LIMIT, "more than the limit of %s %s",
                                        grouped(limit).chars, things);
}

static bool add_bundle(void *arguments, Error *error) {
    Program *program = &((Edit *)arguments)->program->program;
    if (!has_room(program->bundles.count, MAX_BUNDLES, "bundles", error))
        return false;
    program_add_bundle(program);
    return true;
}

bool vliw_add_bundle(VliwContext *context, VliwProgram *program) {
    return context_call(context, GUARD_KEEPS, add_bundle, &(Edit){.program = program});
}

static bool convert_slot(Slot *slot, const VliwSlot *given, Error *error) {
    if ((unsigned)given->engine >= ENGINE_COUNT || !given->operation)
        return error_set(error, "a slot needs an operation, and an engine other than debug");
    Engine engine = (Engine)given->engine;
    Op op = op_find(engine, given->operation, strlen(given->operation));
    if (op == OP_INVALID)
        return error_set(error, "%s has no operation '%s'", engine_names[engine], given->operation);
    *slot = SLOT(op, 0);
    for (unsigned i = 0; i < MAX_OPERANDS; i++) {
        int64_t value = given->operands[i];
        if (i >= op_table[op].operand_count && value)
            return error_set(error, "'%s' takes %u operands", given->operation,
                             op_table[op].operand_count);
        if (!slot_set_operand(slot, i, (Integer){value, (uint32_t)value}))
            return error_set(error, "operand %u of '%s' is no scratch address", i,
                             given->operation);
    }
    return true;
}

static bool add_slot(void *arguments, Error *error) {
    const Edit *edit = arguments;
    Program *program = &edit->program->program;
    if (!program->bundles.count)
        return error_set(error, "there is no bundle to add the slot to");
    Slot slot;
    if (!convert_slot(&slot, edit->slot, error) ||
        !has_room(program->slots.count, MAX_SLOTS, "slots", error) ||
        !has_room(ARRAY_LAST(program->bundles).slot_count, MAX_BUNDLE_SLOTS, "slots in a bundle",
                  error))
        return error_prefix(error, "pc %zu: ", program->bundles.count - 1);
    ARRAY_RESERVE(program->slots, program->slots.count + 1); // before anything changes
    program_add_slot(program, slot);
    return true;
}

bool vliw_add_slot(VliwContext *context, VliwProgram *program, const VliwSlot *slot) {
    return context_call(context, GUARD_KEEPS, add_slot, &(Edit){.program = program, .slot = slot});
}

static bool add_name(void *arguments, Error *error) {
    const Edit *edit = arguments;
    Span span = edit->span;
    if (!*edit->name || !span.length || (uint64_t)span.address + span.length > MAX_SCRATCH_WORDS)
        return error_set(error, "a name needs some text, and words that a machine could have");
    program_add_name(&edit->program->program, edit->name, span.address, span.length);
    return true;
}

bool vliw_add_name(VliwContext *context, VliwProgram *program, const char *name, uint32_t address,
                   uint32_t length) {
    Edit edit = {.program = program, .name = name, .span = {address, length}};
    return context_call(context, GUARD_KEEPS, add_name, &edit);
}

// The kernel gets the program only once nothing more can fail, so that it has one owner throughout.
static bool finish(void *arguments, Error *error) {
    Edit *edit = arguments;
    Loaded loaded;
    if (!load_program(&loaded, &(Program){0}, "the program", edit->settings, error))
        return false;
    loaded.kernel.program = edit->program->program;
    edit->kernel = kernel_adopt(&loaded);
    edit->program->program = (Program){0};
    return true;
}

VliwKernel *vliw_program_finish(VliwContext *context, VliwProgram *program) {
    Edit edit = {.program = program, .settings = &context->settings};
    bool is_made = context_call(context, GUARD_FREES, finish, &edit);
    vliw_program_free(program);
    return is_made ? edit.kernel : NULL;
}

size_t vliw_bundle_count(const VliwKernel *kernel) {
    return kernel->loaded.kernel.program.bundles.count;
}

bool vliw_get_slot(const VliwKernel *kernel, size_t pc, size_t index, VliwSlot *slot) {
    const Program *program = &kernel->loaded.kernel.program;
    if (pc >= program->bundles.count || index >= program->bundles.items[pc].slot_count)
        return false;
    const Slot *own = &program->slots.items[program->bundles.items[pc].first_slot + index];
    *slot = (VliwSlot){(VliwEngine)own->engine, "", {0}};
    if (own->engine == ENGINE_DEBUG || own->op == OP_INVALID)
        return true;
    slot->operation = op_table[own->op].name;
    for (unsigned i = 0; i < op_table[own->op].operand_count; i++)
        slot->operands[i] = slot_number(own, i);
    return true;
}
