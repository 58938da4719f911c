#include "sim/log.h"

#include "isa/origin.h"
#include "sim/step.h"
#include "support/suggest.h"

#include <inttypes.h>
#include <string.h>

enum { RESULT_COLUMN = 60 };

// Reads a number if one stands here, and moves past it.
static bool take_number(const char **text, uint64_t *number) {
    Integer integer;
    size_t length = scan_integer(*text, strlen(*text), &integer);
    if (!length || integer.clamped < 0)
        return false;
    *number = (uint64_t)integer.clamped;
    *text += length;
    return true;
}

bool log_set_range(Log *log, const char *range, Error *error) {
    const char *next = range;
    uint64_t first = 0, last = INT64_MAX;
    take_number(&next, &first);
    if (strncmp(next, "..", 2) == 0 || *next == ':' || (*next == '-' && next > range)) {
        next += *next == '.' ? 2 : 1;
        take_number(&next, &last);
    } else {
        last = first;
    }
    if (*next || !*range || last < first)
        return error_set(error, "expected cycles such as 100 or 100..120, not '%s'", range);
    log->first_cycle = first;
    log->end_cycle = last + 1;
    return true;
}

// Watches all that bear the name, or the lane of theirs that it gives. False if none does.
static bool watch_name(Log *log, const Program *program, const char *what) {
    size_t before = log->scratch.count;
    ARRAY_EACH (const ScratchName, entry, program->names) {
        const char *name = program_string(program, entry->name);
        if (strncmp(what, name, strlen(name)) != 0)
            continue;
        const char *rest = what + strlen(name);
        uint64_t lane;
        if (!*rest)
            ARRAY_PUSH(log->scratch, (Span){entry->address, entry->length});
        else if (*rest++ == '[' && take_number(&rest, &lane) && lane < entry->length &&
                 strcmp(rest, "]") == 0)
            ARRAY_PUSH(log->scratch, (Span){entry->address + (uint32_t)lane, 1});
    }
    return log->scratch.count > before;
}

static bool refuse_name(const Program *program, const char *what, Error *error) {
    const char **names = NEW(const char *, program->names.count + 1);
    for (size_t i = 0; i < program->names.count; i++)
        names[i] = program_string(program, program->names.items[i].name);
    const char *near = suggest(what, names);
    memory_free(names);
    if (near)
        return error_set(error, "nothing in scratch is named '%s'; did you mean '%s'?", what, near);
    return error_set(error, "'%s' is no scratch name, and no address such as s17 or m2054", what);
}

bool log_add_watch(Log *log, const Program *program, const Run *run, const char *what,
                   Error *error) {
    if (watch_name(log, program, what))
        return true;
    bool in_memory = *what == 'm';
    const char *next = what + (in_memory || *what == 's');
    uint64_t address;
    if (!take_number(&next, &address) || *next)
        return refuse_name(program, what, error);
    uint32_t words = in_memory ? run->memory_words : run->scratch_words;
    if (address >= words)
        return error_set(error, "%s is outside the %u words of %s", what, words,
                         in_memory ? "memory" : "scratch");
    Span word = {(uint32_t)address, 1};
    if (in_memory)
        ARRAY_PUSH(log->memory, word);
    else
        ARRAY_PUSH(log->scratch, word);
    return true;
}

void log_free(Log *log) {
    ARRAY_FREE(log->scratch);
    ARRAY_FREE(log->memory);
}

static bool is_watched(const Log *log, const Effect *effect) {
    ARRAY_EACH (const Span, span, log->scratch)
        if (spans_overlap(*span, effect->access.write))
            return true;
    ARRAY_EACH (const Span, span, log->memory)
        if (op_writes_memory(effect->slot->op) && spans_overlap(*span, effect->memory))
            return true;
    return false;
}

static void add_result(Text *line, const Effect *effect) {
    bool stores = op_writes_memory(effect->slot->op);
    uint32_t count = stores ? effect->memory.length : effect->access.write.length;
    if (!count)
        return;
    text_add_repeated(line, " ", RESULT_COLUMN - MIN(line->length, RESULT_COLUMN - 1));
    text_add(line, "=");
    for (uint32_t lane = 0; lane < count; lane++)
        text_printf(line, " %u", effect->output[lane]);
    if (effect->memory.length)
        text_printf(line, "  %s m%u", stores ? "to" : "from", effect->memory.address);
}

static void print_step(const Log *log, const Program *program, const Step *step, FILE *stream) {
    bool in_range = step->cycle >= log->first_cycle && step->cycle < log->end_cycle;
    for (const Effect *effect = step->effects; effect != step->effects + step->effect_count;
         effect++) {
        if (effect->slot->engine == ENGINE_DEBUG || !(in_range || is_watched(log, effect)))
            continue;
        Text line = {0};
        text_printf(&line, "%7" PRIu64 " %7u  %-5s ", step->cycle, step->pc,
                    engine_names[effect->slot->engine]);
        slot_format(&line, program, effect->slot);
        add_result(&line, effect);
        Origin origin = program_origin(program, effect->index);
        if (origin.line) {
            text_add(&line, "  at ");
            line_format(&line, program, origin.line);
        }
        if (origin.caller) {
            text_add(&line, " from ");
            line_format(&line, program, origin.caller);
        }
        fprintf(stream, "%s\n", line.chars);
        text_free(&line);
    }
    if (in_range && step->stalls)
        fprintf(stream, "%17sfetch stalls for %" PRIu64 "\n", "", step->stalls);
}

bool log_run(const Log *log, const Program *program, const Machine *machine, Run *run,
             FILE *stream) {
    fprintf(stream, "%7s %7s  slot\n", "cycle", "pc");
    Stepper stepper = stepper_start(program, machine, run);
    for (const Step *step; (step = stepper_next(&stepper));)
        if (step->effect_count)
            print_step(log, program, step, stream);
    stepper_free(&stepper);
    return !run->fault.kind;
}
