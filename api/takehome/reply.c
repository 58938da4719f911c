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
    for (size_t start = 0; start < text->length;) {
        char *word = text->chars + start, *space = strchr(word, ' '), *value = NULL;
        size_t size = space ? strtoull(space, &value, 10) : 0;
        if (!space || *value++ != ' ' || size >= (size_t)(text->chars + text->length - value))
            break;
        *space = value[size] = '\0';
        start = (size_t)(value - text->chars) + size + 1;
        ReplyNumbers numbers = {value, size / sizeof(uint64_t)};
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
        else if (strcmp(word, "sites") == 0)
            reply.sites = numbers;
        else if (strcmp(word, "made") == 0)
            reply.made = numbers;
        else if (strcmp(word, "made-at") == 0)
            reply.made_at = numbers;
        else if (strcmp(word, "slots") == 0)
            reply.slots = numbers;
        else if (strcmp(word, "program") == 0)
            reply.program = value;
        else if (strcmp(word, "failure") == 0)
            reply.failure = value;
    }
    settle_files(report, &written);
    strings_free(&written);
    return reply;
}

static uint64_t number_at(ReplyNumbers numbers, size_t index) {
    uint64_t number = 0;
    if (index < numbers.count)
        memcpy(&number, numbers.bytes + index * sizeof number, sizeof number);
    return number;
}

// In a table of positions in `made`, each plus one. Identities are addresses, so objects that were
// made together stay together in it.
static uint32_t *find_made(const Reply *reply, uint32_t *table, size_t size, uint64_t identity) {
    enum { RUN_BITS = 8 };
    size_t at = identity + ((identity >> RUN_BITS) * UINT64_C(0x9E3779B97F4A7C15) >> 32);
    while (table[at % size] && number_at(reply->made, table[at % size] - 1) != identity)
        at++;
    return &table[at % size];
}

void reply_add_origins(const Reply *reply, Program *program) {
    size_t size = 4 * reply->made.count + 1, bundle = 0;
    uint32_t *table = NEW(uint32_t, size);
    // An object that is noted again, as it is passed on, keeps its first site.
    for (size_t i = reply->made.count; i--;)
        *find_made(reply, table, size, number_at(reply->made, i)) = (uint32_t)i + 1;
    ARRAY(uint32_t) numbers = {0};
    for (size_t i = 0; i < reply->slots.count; i++) {
        uint64_t identity = number_at(reply->slots, i);
        if (identity == number_at(reply->slots, 0)) {
            bundle = numbers.count;
            ARRAY_PUSH(numbers, 0);
            continue;
        }
        uint32_t made = *find_made(reply, table, size, identity);
        size_t site = made ? number_at(reply->made_at, made - 1) : reply->sites.count;
        ARRAY_PUSH(numbers, (uint32_t)number_at(reply->sites, 2 * site));
        ARRAY_PUSH(numbers, (uint32_t)number_at(reply->sites, 2 * site + 1));
        ARRAY_PUSH(numbers, made);
        numbers.items[bundle]++;
    }
    builder_set_origins(program, numbers.items, numbers.count);
    ARRAY_FREE(numbers);
    memory_free(table);
}

void builder_set_origins(Program *program, const uint32_t *numbers, size_t count) {
    enum { NUMBERS_EACH = 3 };
    if (!count)
        return;
    while (program->origins.count < program->slots.count)
        ARRAY_PUSH(program->origins, NO_ORIGIN);
    size_t next = 0;
    ARRAY_EACH (const Bundle, bundle, program->bundles) {
        if (next == count || numbers[next] > (count - next - 1) / NUMBERS_EACH)
            return;
        // The counts differ where directives were taken off the end, or the bundle is malformed.
        size_t slots = numbers[next++];
        for (size_t i = 0; i < MIN(slots, bundle->slot_count); i++) {
            Origin *origin = &program->origins.items[bundle->first_slot + i];
            const uint32_t *own = &numbers[next + NUMBERS_EACH * i];
            origin->line = own[0];
            origin->caller = own[1];
            origin->serial = own[2];
        }
        next += NUMBERS_EACH * slots;
    }
}
