#include "isa/program.h"

#include "support/sort.h"

#include <string.h>

uint32_t program_add_bundle(Program *program) {
    ARRAY_PUSH(program->bundles, (Bundle){.first_slot = (uint32_t)program->slots.count});
    return (uint32_t)program->bundles.count - 1;
}

// The engine's place among the bundle's keys, or the number of keys.
static unsigned key_rank(const Bundle *bundle, Engine engine) {
    unsigned rank = 0;
    while (rank < bundle->key_count && bundle->keys[rank] != engine)
        rank++;
    return rank;
}

void program_add_key(Program *program, Engine engine) {
    Bundle *bundle = &ARRAY_LAST(program->bundles);
    if (key_rank(bundle, engine) == bundle->key_count)
        bundle->keys[bundle->key_count++] = engine;
}

static void insert_origin(Program *program, size_t index, Origin origin) {
    while (program->origins.count < program->slots.count)
        ARRAY_PUSH(program->origins, NO_ORIGIN);
    Origin *origins = program->origins.items;
    memmove(origins + index + 1, origins + index,
            (program->slots.count - 1 - index) * sizeof *origins);
    origins[index] = origin;
}

uint32_t program_add_slot_from(Program *program, Slot slot, Origin origin) {
    program_add_key(program, slot.engine);
    Bundle *bundle = &ARRAY_LAST(program->bundles);
    size_t index = program->slots.count;
    ARRAY_PUSH(program->slots, slot);
    Slot *slots = program->slots.items;
    unsigned rank = key_rank(bundle, slot.engine);
    for (; index > bundle->first_slot && key_rank(bundle, slots[index - 1].engine) > rank; index--)
        slots[index] = slots[index - 1];
    slots[index] = slot;
    bundle->slot_count++;
    if (program->origins.count || origin_is_known(origin))
        insert_origin(program, index, origin);
    return (uint32_t)index;
}

uint32_t program_add_slot(Program *program, Slot slot) {
    return program_add_slot_from(program, slot, NO_ORIGIN);
}

Origin program_origin(const Program *program, uint32_t slot_index) {
    return slot_index < program->origins.count ? program->origins.items[slot_index] : NO_ORIGIN;
}

// How many names start at or below the address.
static size_t names_up_to(const Program *program, uint32_t address) {
    return ARRAY_COUNT_BELOW(program->names, address, (uint64_t)address + 1);
}

void program_add_name(Program *program, const char *name, uint32_t address, uint32_t length) {
    ScratchName entry = {address, length, strings_intern(&program->strings, name)};
    size_t index = names_up_to(program, address);
    if (index && program->names.items[index - 1].address == address) {
        program->names.items[index - 1] = entry;
        return;
    }
    ARRAY_PUSH(program->names, entry);
    ScratchName *names = program->names.items;
    memmove(names + index + 1, names + index, (program->names.count - 1 - index) * sizeof *names);
    names[index] = entry;
}

const ScratchName *program_name_at(const Program *program, uint32_t address) {
    if (!program->names.count)
        return NULL;
    // Names may nest, as when some lanes of a vector have their own.
    size_t count = names_up_to(program, address);
    for (size_t back = 1; back <= MIN(count, VLEN); back++) {
        const ScratchName *name = &program->names.items[count - back];
        if (address - name->address < name->length)
            return name;
    }
    return NULL;
}

void program_add_comment(Program *program, const char *format, ...) {
    Text comment = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&comment, format, arguments);
    va_end(arguments);
    // One entry for each line, so that no part of a comment can be written out as code.
    text_add_char(&comment, '\n');
    char *rest = comment.chars;
    while (*rest) {
        StringId line = strings_intern(&program->strings, strsep(&rest, "\r\n"));
        ARRAY_PUSH(program->comments, line);
    }
    text_free(&comment);
}

void program_free(Program *program) {
    ARRAY_FREE(program->bundles);
    ARRAY_FREE(program->slots);
    ARRAY_FREE(program->origins);
    ARRAY_FREE(program->keys);
    ARRAY_FREE(program->names);
    ARRAY_FREE(program->comments);
    ARRAY_FREE(program->files);
    ARRAY_FREE(program->line_starts);
    strings_free(&program->strings);
    *program = (Program){0};
}
