#include "api/advice/sites.h"

#include "isa/origin.h"
#include "support/hash_table.h"

enum {
    SHORT_PROGRAM = 100, // slots, among which a line for each is still of use
    HELPER_CALLERS = 6,  // a line with this many only passes slots on, and its callers say more
};

typedef struct {
    uint64_t key;
    SiteId id;
    UT_hash_handle hh;
} SiteEntry;

// Straight assembly has a line for each slot.
static SiteKind choose_kind(const Program *program) {
    size_t lined = 0, staged = 0, rises = 0;
    uint32_t last_line = 0;
    ARRAY_EACH (const Origin, origin, program->origins) {
        lined += origin->line > 0;
        staged += origin->purpose > 0;
        rises += origin->line > last_line;
        last_line = MAX(last_line, origin->line);
    }
    if (lined && (rises < lined || lined <= SHORT_PROGRAM))
        return SITES_BY_LINE;
    return staged ? SITES_BY_STAGE : SITES_BY_OPERATION;
}

// The name of what a slot writes, or of what a store stores; null if there is none.
static const ScratchName *subject_of(const Program *program, const Slot *slot) {
    Span span = op_writes_memory(slot->op) ? slot_span(slot, 1) : slot_access(slot).write;
    return span.length ? program_name_at(program, span.address) : NULL;
}

// "node*" for node3 and node_12, so that the groups of one computation count together.
static void add_stem(Text *text, const char *name) {
    size_t length = strcspn(name, "0123456789");
    text_add_bytes(text, name, length);
    text_add(text, name[length] ? "*" : "");
}

// By name: a number that those with one stem share. Release with memory_free().
static StringId *number_stems(const Program *program) {
    StringId *numbers = NEW(StringId, program->names.count);
    Strings stems = {0};
    Text stem = {0};
    for (size_t i = 0; i < program->names.count; i++) {
        text_truncate(&stem, 0);
        add_stem(&stem, program_string(program, program->names.items[i].name));
        numbers[i] = strings_intern(&stems, text_string(&stem));
    }
    text_free(&stem);
    strings_free(&stems);
    return numbers;
}

static uint64_t key_of(const Sites *sites, const StringId *stems, const Slot *slot, Origin origin) {
    if (sites->kind == SITES_BY_LINE && origin.line)
        return (uint64_t)1 << 63 | (uint64_t)origin.line << 31 | origin.caller;
    if (sites->kind == SITES_BY_STAGE && origin.purpose)
        return (uint64_t)1 << 62 | origin.purpose;
    const ScratchName *name = subject_of(sites->program, slot);
    return (uint64_t)slot->op << 32 | (name ? stems[name - sites->program->names.items] : 0);
}

void sites_find(Sites *sites, const Program *program) {
    *sites = (Sites){.program = program, .kind = choose_kind(program), .marked = *program};
    Origin *marks = sites->marked.origins.items = NEW(Origin, program->slots.count);
    sites->marked.origins.count = sites->marked.origins.capacity = program->slots.count;
    ARRAY_PUSH(sites->by_id, (AdviceSite){0});
    StringId *stems = number_stems(program);
    Arena arena = {0};
    SiteEntry *table = NULL, *entry;
    for (uint32_t pc = 0; pc < program->bundles.count; pc++) {
        BUNDLE_EACH (slot, program, &program->bundles.items[pc]) {
            uint32_t index = (uint32_t)(slot - program->slots.items);
            marks[index] = program_origin(program, index);
            uint64_t key = key_of(sites, stems, slot, marks[index]);
            HASH_FIND(hh, table, &key, sizeof key, entry);
            if (!entry) {
                entry = ARENA_NEW(&arena, SiteEntry, 1);
                *entry = (SiteEntry){.key = key, .id = (SiteId)sites->by_id.count};
                HASH_ADD(hh, table, key, sizeof key, entry);
                ARRAY_PUSH(sites->by_id, (AdviceSite){pc, index});
            }
            marks[index].line = entry->id;
        }
    }
    HASH_CLEAR(hh, table);
    arena_free(&arena);
    memory_free(stems);
}

void sites_free(Sites *sites) {
    ARRAY_FREE(sites->by_id);
    ARRAY_FREE(sites->marked.origins);
}

// What all the site's slots have in common.
static Origin shared_origin(const Sites *sites, SiteId id) {
    Origin first = program_origin(sites->program, sites->by_id.items[id].first_slot);
    Origin shared = NO_ORIGIN;
    if (sites->kind == SITES_BY_LINE) {
        shared.line = first.line;
        shared.caller = first.caller;
    } else if (sites->kind == SITES_BY_STAGE) {
        shared.purpose = first.purpose;
    }
    return shared;
}

static uint32_t most_telling_line(const Sites *sites, Origin origin) {
    uint32_t callers = 0;
    for (SiteId id = 1; id < sites->by_id.count; id++)
        callers += shared_origin(sites, id).line == origin.line;
    return origin.caller && callers >= HELPER_CALLERS ? origin.caller : origin.line;
}

void site_format(Text *text, const Sites *sites, SiteId id) {
    const Program *program = sites->program;
    AdviceSite site = sites->by_id.items[id];
    Origin origin = shared_origin(sites, id);
    if (origin.line) {
        uint32_t line = most_telling_line(sites, origin);
        SourceLine source = program_line(program, line);
        line_format(text, program, line);
        text_printf(text, "%s%.*s", source.length ? "  " : "", source.length, source.text);
        return;
    }
    const Slot *slot = &program->slots.items[site.first_slot];
    const ScratchName *name = subject_of(program, slot);
    if (origin.purpose) {
        text_printf(text, "stage %s", program_string(program, origin.purpose));
    } else {
        text_printf(text, "%s %s", engine_names[slot->engine], op_table[slot->op].name);
        if (name) {
            text_add(text, op_writes_memory(slot->op) ? " of " : " into ");
            add_stem(text, program_string(program, name->name));
        }
    }
    text_printf(text, ", from pc %u", site.first_pc);
}

void site_json(Json *json, const Sites *sites, SiteId id) {
    AdviceSite site = sites->by_id.items[id];
    Text slot = {0};
    slot_format(&slot, sites->program, &sites->program->slots.items[site.first_slot]);
    json_integer(json, "pc", site.first_pc);
    json_string(json, "slot", text_string(&slot));
    origin_print_json(json, sites->program, shared_origin(sites, id));
    text_free(&slot);
}
