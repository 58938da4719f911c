#include "api/takehome/reply.h"

#include "isa/formats/reader.h"
#include "isa/origin.h"

#include <string.h>

// Lines of "ADDRESS LENGTH NAME".
static void add_names(Program *program, char *line) {
    for (char *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        long long address = strtoll(line, &line, 10), length = strtoll(line, &line, 10);
        if (address >= 0 && length > 0 && length <= MAX_SCRATCH_WORDS - address && line + 1 < end)
            program_add_name(program, line + 1, (uint32_t)address, (uint32_t)length);
    }
}

static const char *kept(BuilderReport *report, const char *string) {
    return arena_string(&report->arena, string, strlen(string));
}

// The first file is the builder's own, and stays whatever is done to it.
static void settle_files(BuilderReport *report, Strings *seen) {
    size_t count = 0;
    ARRAY_EACH (const char *, path, report->files) {
        if (!count || !strings_find(seen, *path))
            report->files.items[count++] = *path;
        strings_intern(seen, *path);
    }
    report->files.count = count;
}

Reply reply_read(const Text *text, Program *program, BuilderReport *report) {
    Reply reply = {0};
    Strings written = {0};
    const char *source_path = "";
    for (size_t start = 0, end; start < text->length; start = end + 1) {
        char *word = text->chars + start, *value = strchr(word, ' ');
        end = start + strlen(word);
        if (!value || end == text->length)
            break;
        *value++ = '\0';
        if (strcmp(word, "read") == 0)
            ARRAY_PUSH(report->files, kept(report, value));
        else if (strcmp(word, "wrote") == 0)
            strings_intern(&written, value);
        else if (strcmp(word, "class") == 0)
            report->class_name = kept(report, value);
        else if (strcmp(word, "other") == 0)
            ARRAY_PUSH(report->other_classes, kept(report, value));
        else if (strcmp(word, "upstream") == 0 && !report->upstream_failure)
            report->upstream_failure = kept(report, value);
        else if (strcmp(word, "random") == 0)
            report->drew_random = true;
        else if (strcmp(word, "names") == 0)
            add_names(program, value);
        else if (strcmp(word, "directive") == 0)
            program_apply_directive(program, value);
        else if (strcmp(word, "source") == 0)
            source_path = value;
        else if (strcmp(word, "text") == 0)
            program_add_source(program, source_path, value);
        else if (strcmp(word, "origins") == 0)
            reply.origins = value;
        else if (strcmp(word, "program") == 0)
            reply.program = value;
        else if (strcmp(word, "failure") == 0)
            reply.failure = value;
    }
    settle_files(report, &written);
    strings_free(&written);
    return reply;
}

void reply_add_origins(const Reply *reply, Program *program) {
    ARRAY(uint32_t) numbers = {0};
    Integer number;
    size_t length;
    for (const char *next = reply->origins ? reply->origins : "";
         (length = scan_integer(next, SIZE_MAX, &number)); next += length + (next[length] == ' '))
        ARRAY_PUSH(numbers, number.word);
    builder_set_origins(program, numbers.items, numbers.count);
    ARRAY_FREE(numbers);
}

void builder_set_origins(Program *program, const uint32_t *numbers, size_t count) {
    if (!count)
        return;
    while (program->origins.count < program->slots.count)
        ARRAY_PUSH(program->origins, NO_ORIGIN);
    size_t next = 0;
    ARRAY_EACH (const Bundle, bundle, program->bundles) {
        if (next == count || numbers[next] > (count - next - 1) / 2)
            return;
        // The counts differ where directives were taken off the end, or the bundle is malformed.
        size_t slots = numbers[next++];
        for (size_t i = 0; i < MIN(slots, bundle->slot_count); i++) {
            Origin *origin = &program->origins.items[bundle->first_slot + i];
            origin->line = numbers[next + 2 * i];
            origin->caller = numbers[next + 2 * i + 1];
        }
        next += 2 * slots;
    }
}
