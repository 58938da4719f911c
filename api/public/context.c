#include "api/public/context.h"

#define SAME(ours, theirs) ((int)(ours) == (int)(theirs))
_Static_assert(SAME(VLIW_EXACT, CONTRACT_EXACT) && SAME(VLIW_UNKNOWN, STATUS_UNKNOWN) &&
                   SAME(VLIW_ERROR_INTERNAL, ERROR_INTERNAL) && SAME(VLIW_DEBUG, ENGINE_DEBUG) &&
                   SAME(VLIW_FAULT_LIMIT, FAULT_LIMIT) && SAME(VLIW_FORMAT_SOURCE, FORMAT_SOURCE) &&
                   SAME(VLIW_KEEP_LOOPS, SETTING_KEEP_LOOPS),
               "the public enums follow the library's");

const char *vliw_version(void) {
    return VERSION;
}

static bool make_context(void *result, Error *error) {
    (void)error;
    VliwContext *context = NEW(VliwContext, 1);
    context->settings = settings_default();
    *(VliwContext **)result = context;
    return true;
}

VliwContext *vliw_context_new(void) {
    VliwContext *context = NULL;
    Error error;
    guard_run(GUARD_FREES, make_context, &context, &error);
    return context;
}

void vliw_context_free(VliwContext *context) {
    if (!context)
        return;
    context_drop_report(context);
    text_free(&context->printed);
    settings_free(&context->settings);
    memory_free(context);
}

void context_drop_report(VliwContext *context) {
    report_free(context->report);
    context->report = NULL;
    for (size_t i = 0; i < COUNT_OF(context->subjects); i++) {
        vliw_kernel_free(context->subjects[i]);
        context->subjects[i] = NULL;
    }
    text_free(&context->reports[VLIW_AS_TEXT]);
    text_free(&context->reports[VLIW_AS_JSON]);
}

// It allocates nothing, since memory may be what ran out.
bool context_failed(VliwContext *context) {
    const Error *error = &context->error;
    if (error->remedy)
        snprintf(context->message, sizeof context->message, "%s; the setting %s %s", error->message,
                 error->setting, error->remedy);
    else
        snprintf(context->message, sizeof context->message, "%s", error->message);
    return false;
}

bool context_call(VliwContext *context, GuardMode mode, GuardedWork *work, void *arguments) {
    return guard_run(mode, work, arguments, &context->error) || context_failed(context);
}

const char *vliw_message(const VliwContext *context) {
    return context->message;
}

VliwError vliw_error(const VliwContext *context) {
    const Error *error = &context->error;
    return (VliwError){(VliwErrorKind)error->kind, *error->path ? error->path : NULL, error->line,
                       error->column, error->setting};
}

void context_set_fault(VliwContext *context, const Program *program, const Fault *fault) {
    context->fault.kind = FAULT_NONE;
    if (!fault || !fault->kind)
        return;
    context->fault = *fault;
    bool has_slot = fault->slot != NOWHERE;
    context->public_fault = (VliwFault){
        .kind = (VliwFaultKind)fault->kind,
        .cycle = fault->cycle,
        .pc = fault->pc,
        .engine = has_slot ? program->slots.items[fault->slot].engine : NOWHERE,
        .slot =
            has_slot ? (int32_t)slot_position(program, fault->pc, (uint32_t)fault->slot) : NOWHERE,
        .lane = fault->lane,
        .scratch = fault->scratch,
        .message = context->fault.message};
}

const VliwFault *vliw_fault(const VliwContext *context) {
    return context->fault.kind ? &context->public_fault : NULL;
}

typedef struct {
    Settings *settings;
    const char *name, *text;
    uint64_t number;
    VliwSetting setting;
} Assignment;

static bool set_number(void *arguments, Error *error) {
    const Assignment *assignment = arguments;
    if ((unsigned)assignment->setting > VLIW_KEEP_LOOPS)
        return error_set(error, "libvliw " VERSION " has no setting %d", (int)assignment->setting);
    return settings_set_number(assignment->settings, (SettingId)assignment->setting,
                               assignment->number, error);
}

bool vliw_set(VliwContext *context, VliwSetting setting, uint64_t value) {
    Assignment assignment = {&context->settings, .number = value, .setting = setting};
    return context_call(context, GUARD_KEEPS, set_number, &assignment);
}

static bool set_text(void *arguments, Error *error) {
    const Assignment *assignment = arguments;
    SettingId id = setting_find(assignment->name);
    // The library takes images as arguments, and has nowhere to print a dump.
    if (id == SETTING_COUNT || id == SETTING_MEMORY || id == SETTING_DUMP)
        return error_set(error, "libvliw " VERSION " has no setting '%s'", assignment->name);
    return settings_set(assignment->settings, id, assignment->text, error);
}

bool vliw_set_text(VliwContext *context, const char *name, const char *value) {
    Assignment assignment = {&context->settings, .name = name, .text = value};
    return context_call(context, GUARD_KEEPS, set_text, &assignment);
}

bool vliw_set_machine(VliwContext *context, const char *path) {
    return vliw_set_text(context, setting_name(SETTING_MACHINE), path);
}

static bool define(void *arguments, Error *error) {
    (void)error;
    const Assignment *assignment = arguments;
    settings_define(assignment->settings, assignment->name, (int64_t)assignment->number);
    return true;
}

bool vliw_define(VliwContext *context, const char *name, uint32_t value) {
    Assignment assignment = {&context->settings, .name = name, .number = value};
    return context_call(context, GUARD_KEEPS, define, &assignment);
}
