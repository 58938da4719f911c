// Lays the regions' code end to end, adds the jumps that are needed, pads loops, and sets targets.
#include "codegen/passes/flow/align.h"
#include "codegen/passes/flow/stages.h"

typedef struct {
    const Compilation *compilation;
    Program *program;
    CodeExtent *extents; // by region
    uint32_t *pcs;       // by region
    bool falls_through;  // from the last bundle so far
} Linker;

// Whether the last bundle has room for a jump.
static bool can_end_with_jump(const Program *code, const Machine *machine) {
    if (!code->bundles.count)
        return false;
    uint32_t used = 0;
    BUNDLE_EACH (slot, code, &ARRAY_LAST(code->bundles)) {
        if (op_jumps(slot->op) || slot->op == OP_HALT)
            return false;
        used += slot->engine == ENGINE_FLOW;
    }
    return used < machine->slots[ENGINE_FLOW];
}

static CodeExtent *measure(const Compilation *compilation) {
    const Cfg *regions = &compilation->regions;
    CodeExtent *extents = NEW(CodeExtent, regions->count);
    CfgId following = PROGRAM_END;
    for (CfgId id = (CfgId)regions->count; id--;) {
        const CodeRegion *region = &regions->items[id];
        bool jumps = !region->branches && region->next != following;
        bool needs_bundle = jumps && !can_end_with_jump(&region->code, compilation->machine);
        extents[id] = (CodeExtent){(uint32_t)region->code.bundles.count + needs_bundle,
                                   (uint32_t)region->code.slots.count + jumps, jumps};
        following = id;
    }
    return extents;
}

static void add_slot(Linker *linker, Slot slot, Origin origin) {
    const Strings *purposes = &linker->compilation->flow->ir.strings;
    if (origin.purpose)
        origin.purpose =
            strings_intern(&linker->program->strings, strings_get(purposes, origin.purpose));
    program_add_slot_from(linker->program, slot, origin);
}

// Until they are patched, jumps name regions.
static void add_jump(Linker *linker, CfgId target, Origin origin, bool shares_bundle) {
    if (!shares_bundle)
        program_add_bundle(linker->program);
    add_slot(linker, target == PROGRAM_END ? SLOT(OP_HALT, 0) : SLOT(OP_JUMP, target), origin);
    linker->falls_through = false;
}

// How many slots that change nothing the bundle can take: copies of `*idle_word` to itself.
static uint32_t filler_room(const Program *code, const Bundle *bundle, const Machine *machine,
                            uint32_t *idle_word) {
    uint32_t room = machine->slots[ENGINE_ALU];
    *idle_word = 0;
    BUNDLE_EACH (slot, code, bundle) {
        Span written = slot_access(slot).write;
        room -= slot->engine == ENGINE_ALU;
        *idle_word = MAX(*idle_word, written.address + written.length);
    }
    return *idle_word < machine->scratch_words ? room : 0;
}

static void lay_region(Linker *linker, CfgId id, uint32_t fillers) {
    const CodeRegion *region = &linker->compilation->regions.items[id];
    const Program *code = &region->code;
    linker->pcs[id] = (uint32_t)linker->program->bundles.count;
    ARRAY_EACH (const Bundle, bundle, code->bundles) {
        program_add_bundle(linker->program);
        BUNDLE_EACH (slot, code, bundle) {
            Slot copy = *slot;
            if (copy.op == OP_COND_JUMP)
                copy.operands[1] = region->taken;
            add_slot(linker, copy, program_origin(code, (uint32_t)(slot - code->slots.items)));
        }
        uint32_t word = 0;
        uint32_t room =
            fillers ? filler_room(code, bundle, linker->compilation->machine, &word) : 0;
        for (; room && fillers; room--, fillers--)
            add_slot(linker, SLOT(OP_OR, word, word, word), NO_ORIGIN);
    }
    linker->falls_through = true;
    if (linker->extents[id].jumps)
        add_jump(linker, region->next, region->jump_origin,
                 linker->extents[id].bundles == code->bundles.count);
}

// Adds the region before a loop, and the padding that moves the loop. The padding is jumped over,
// by its own first slot; where that jump would cost a cycle, it fills idle slots instead.
static void lay_region_before(Linker *linker, CfgLoop loop) {
    const Machine *machine = linker->compilation->machine;
    const Cfg *regions = &linker->compilation->regions;
    CfgId id = loop.head - 1;
    const Program *code = &regions->items[id].code;
    bool can_jump = linker->extents[id].jumps || can_end_with_jump(code, machine);
    uint32_t free_padding = 0, word;
    ARRAY_EACH (const Bundle, bundle, code->bundles)
        free_padding += filler_room(code, bundle, machine, &word);
    uint32_t padding = loop_padding(&machine->fetch, regions, linker->extents, loop,
                                    linker->program->slots.count + linker->extents[id].slots,
                                    can_jump ? UINT32_MAX : free_padding);
    bool fills = !can_jump && padding <= free_padding;
    lay_region(linker, id, fills ? padding : 0);
    for (uint32_t i = 0; i < padding && !fills; i++) {
        bool is_run = linker->falls_through;
        add_jump(linker, is_run ? loop.head : PROGRAM_END, NO_ORIGIN, is_run && can_jump);
    }
}

static void patch_jumps(const Linker *linker) {
    ARRAY_EACH (Slot, slot, linker->program->slots) {
        if (!op_jumps(slot->op))
            continue;
        uint32_t *target = &slot->operands[slot->op == OP_COND_JUMP];
        *target = *target == PROGRAM_END ? (uint32_t)linker->program->bundles.count
                                         : linker->pcs[*target];
    }
}

void link_regions(const Compilation *compilation, Program *program) {
    const Cfg *regions = &compilation->regions;
    Linker linker = {compilation, program, measure(compilation), NEW(uint32_t, regions->count),
                     true};
    CfgLoops loops =
        compilation->machine->fetch.block_bytes ? innermost_loops(regions) : (CfgLoops){0};
    for (CfgId id = 0, loop = 0; id < regions->count; id++) {
        if (loop < loops.count && loops.items[loop].head == id + 1)
            lay_region_before(&linker, loops.items[loop++]);
        else
            lay_region(&linker, id, 0);
    }
    patch_jumps(&linker);
    ARRAY_FREE(loops);
    memory_free(linker.extents);
    memory_free(linker.pcs);
}
