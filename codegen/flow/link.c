// Lays the regions' code end to end, adds the jumps that are needed, pads loops, and sets targets.
#include "codegen/flow/align.h"
#include "codegen/flow/stages.h"

typedef struct {
    const Compilation *compilation;
    Program *program;
    Extent *extents;    // by region
    uint32_t *pcs;      // by region
    bool falls_through; // from the last bundle so far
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

static Extent *measure(const Compilation *compilation) {
    const Cfg *regions = &compilation->regions;
    Extent *extents = NEW(Extent, regions->count);
    CfgId following = PROGRAM_END;
    for (CfgId id = (CfgId)regions->count; id--;) {
        const CodeRegion *region = &regions->items[id];
        if (region->is_unreachable)
            continue;
        bool jumps = !region->branches && region->next != following;
        bool needs_bundle = jumps && !can_end_with_jump(&region->code, compilation->machine);
        extents[id] = (Extent){(uint32_t)region->code.bundles.count + needs_bundle,
                               (uint32_t)region->code.slots.count + jumps, jumps};
        following = id;
    }
    return extents;
}

static Origin adopt_origin(Program *program, const Strings *strings, Origin origin) {
    if (origin.purpose)
        origin.purpose = strings_intern(&program->strings, strings_get(strings, origin.purpose));
    return origin;
}

// Until they are patched, jumps name regions.
static void add_jump(Linker *linker, CfgId target, Origin origin, bool may_share_bundle) {
    if (!may_share_bundle)
        program_add_bundle(linker->program);
    origin = adopt_origin(linker->program, &linker->compilation->flow->ir.strings, origin);
    Slot jump = target == PROGRAM_END ? SLOT(OP_HALT, 0) : SLOT(OP_JUMP, target);
    program_add_slot_from(linker->program, jump, origin);
    linker->falls_through = false;
}

static void add_region(Linker *linker, CfgId id) {
    const CodeRegion *region = &linker->compilation->regions.items[id];
    const Program *code = &region->code;
    linker->pcs[id] = (uint32_t)linker->program->bundles.count;
    ARRAY_EACH (const Bundle, bundle, code->bundles) {
        program_add_bundle(linker->program);
        BUNDLE_EACH (slot, code, bundle) {
            Slot copy = *slot;
            if (copy.op == OP_COND_JUMP)
                copy.operands[1] = region->taken;
            Origin origin = program_origin(code, (uint32_t)(slot - code->slots.items));
            program_add_slot_from(linker->program, copy,
                                  adopt_origin(linker->program, &code->strings, origin));
        }
    }
    linker->falls_through |= !region->is_unreachable;
    if (linker->extents[id].jumps)
        add_jump(linker, region->next, region->jump_origin,
                 linker->extents[id].bundles == code->bundles.count);
}

// Padding never runs: the code before it jumps over it, and that jump is its first slot.
static void pad_loop(Linker *linker, Loop loop) {
    const Compilation *compilation = linker->compilation;
    Program *program = linker->program;
    bool may_share = linker->pcs[loop.head - 1] < program->bundles.count &&
                     can_end_with_jump(program, compilation->machine);
    uint32_t padding =
        loop_padding(&compilation->machine->fetch, &compilation->regions, linker->extents, loop,
                     program->slots.count, linker->falls_through && !may_share);
    for (uint32_t i = 0; i < padding; i++) {
        bool is_run = linker->falls_through;
        add_jump(linker, is_run ? loop.head : PROGRAM_END, NO_ORIGIN, is_run && may_share);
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
    Loops loops = compilation->machine->fetch.block_bytes ? innermost_loops(regions) : (Loops){0};
    for (CfgId id = 0, loop = 0; id < regions->count; id++) {
        if (loop < loops.count && loops.items[loop].head == id)
            pad_loop(&linker, loops.items[loop++]);
        add_region(&linker, id);
    }
    patch_jumps(&linker);
    ARRAY_FREE(loops);
    free(linker.extents);
    free(linker.pcs);
}
