// Random programs that mostly run to their end. Scratch is small, so that slots often overlap, and
// a few of its words are kept for addresses and divisors.
#include "tests/sim/model.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KEPT_WORDS = 8 };

// Operands: d and D are a word and a vector to write, a and A to read, p and P kept ones to read,
// k a constant, o an offset, t a target and r a relative one.
static const struct {
    int engine;
    const char *op, *operands;
} forms[] = {
    {0, "+", "daa"},
    {0, "-", "daa"},
    {0, "*", "daa"},
    {0, "^", "daa"},
    {0, "&", "daa"},
    {0, "|", "daa"},
    {0, "<<", "dap"},
    {0, ">>", "dap"},
    {0, "<", "daa"},
    {0, "==", "daa"},
    {0, "//", "dap"},
    {0, "cdiv", "dap"},
    {0, "%", "dap"},
    {1, "+", "DAA"},
    {1, "-", "DAA"},
    {1, "*", "DAA"},
    {1, "^", "DAA"},
    {1, "&", "DAA"},
    {1, "|", "DAA"},
    {1, "<<", "DAP"},
    {1, ">>", "DAP"},
    {1, "<", "DAA"},
    {1, "==", "DAA"},
    {1, "//", "DAP"},
    {1, "cdiv", "DAP"},
    {1, "%", "DAP"},
    {1, "multiply_add", "DAAA"},
    {1, "vbroadcast", "Da"},
    {2, "const", "dk"},
    {2, "load", "dp"},
    {2, "vload", "Dp"},
    {2, "load_offset", "dpo"},
    {3, "store", "pa"},
    {3, "vstore", "pA"},
    {4, "select", "daaa"},
    {4, "vselect", "DAAA"},
    {4, "add_imm", "dak"},
    {4, "coreid", "d"},
    {4, "trace_write", "a"},
    {4, "pause", ""},
    {4, "halt", ""},
    {4, "jump", "t"},
    {4, "cond_jump", "at"},
    {4, "cond_jump_rel", "ar"},
    {4, "jump_indirect", "p"},
};

static int below(uint64_t *state, int bound) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int)((*state >> 33) % (uint64_t)bound);
}

static int64_t draw_constant(uint64_t *state) {
    static const int64_t edges[] = {0, 1, 31, 32, 33, -1, 0x7FFFFFFF, 0x80000000, 0x100000005};
    if (below(state, 2))
        return edges[below(state, sizeof edges / sizeof *edges)];
    int64_t high = below(state, 1 << 20) - (1 << 19);
    return high * 65536 + below(state, 65536);
}

static int64_t draw_operand(uint64_t *state, char kind) {
    if (strchr("dDaApP", kind) && !below(state, 2000))
        return below(state, MODEL_SCRATCH + 2);
    int room = MODEL_SCRATCH - (kind == 'D' || kind == 'A' ? 7 : 0);
    switch (kind) {
    case 'd':
    case 'D':
        return KEPT_WORDS + below(state, room - KEPT_WORDS);
    case 'a':
    case 'A':
        return below(state, room);
    case 'p':
        return below(state, KEPT_WORDS);
    case 'k':
        return draw_constant(state);
    case 't':
        return below(state, MODEL_BUNDLES + 3) - 1;
    case 'r':
        return below(state, 12) - 4;
    default:
        return 0;
    }
}

static ModelSlot draw_slot(uint64_t *state, int engine, bool may_jump) {
    int form;
    do {
        form = below(state, sizeof forms / sizeof *forms);
    } while (forms[form].engine != engine ||
             (!may_jump && (strstr(forms[form].op, "jump") || !strcmp(forms[form].op, "halt"))));
    ModelSlot slot = {.op = forms[form].op, .operand_count = (int)strlen(forms[form].operands)};
    for (int i = 0; i < slot.operand_count; i++)
        slot.operands[i] = draw_operand(state, forms[form].operands[i]);
    if (!strcmp(slot.op, "load_offset")) {
        slot.operands[2] = below(state, 17) - 8;
        slot.operands[0] -= slot.operands[2];
        slot.operands[1] -= slot.operands[2];
    }
    if (engine == 0 && !below(state, 3000))
        slot.op = ">";
    return slot;
}

static void draw_bundle(const ModelProgram *program, ModelBundle *bundle, uint64_t *state) {
    int first = below(state, MODEL_ENGINES), stride = 1 + below(state, MODEL_ENGINES - 1);
    bool crowded = !below(state, 3), may_jump = !below(state, 3);
    bundle->count = below(state, MODEL_ENGINES + 1);
    for (int i = 0; i < bundle->count; i++) {
        ModelKey *key = &bundle->keys[i];
        key->engine = (first + i * stride) % MODEL_ENGINES;
        int limit = program->limits[key->engine];
        key->count = !below(state, 1000) ? limit + 1 : below(state, (crowded ? limit : 1) + 1);
        for (int slot = 0; slot < key->count; slot++)
            key->slots[slot] = draw_slot(state, key->engine, may_jump);
    }
}

void model_draw_program(ModelProgram *program, uint64_t seed) {
    uint64_t state = seed * 0x9E3779B97F4A7C15U;
    *program = (ModelProgram){.limits = {12, 6, 2, 2, 1}};
    program->count = 2 + below(&state, MODEL_BUNDLES - 1);
    if (!below(&state, 4))
        for (int engine = 0; engine < MODEL_ENGINES; engine++)
            program->limits[engine] = 1 + below(&state, 5);
    if (!below(&state, 4)) {
        program->block_bytes = 4 << below(&state, 5);
        program->slot_bytes = 1 + below(&state, 8);
        program->offset = below(&state, 100);
    }
    // The kept words come from the start of memory, and the others from where those point.
    program->bundles[0] = (ModelBundle){1, {{2, 1, {{"vload", 2, {0, 0}}}}}};
    program->bundles[1] = (ModelBundle){1, {{2, 1, {{"vload", 2, {KEPT_WORDS, 0}}}}}};
    for (int pc = 2; pc < program->count; pc++)
        draw_bundle(program, &program->bundles[pc], &state);
}

void model_draw_memory(ModelState *model, uint64_t seed) {
    uint64_t state = ~seed * 0x9E3779B97F4A7C15U;
    *model = (ModelState){0};
    for (int i = 0; i < MODEL_MEMORY; i++)
        model->memory[i] = i >= KEPT_WORDS      ? (uint32_t)draw_constant(&state)
                           : below(&state, 400) ? 1 + (uint32_t)below(&state, MODEL_MEMORY - 8)
                                                : (uint32_t)draw_constant(&state);
}

static void print_key(FILE *stream, const ModelKey *key) {
    static const char *const engines[] = {"alu", "valu", "load", "store", "flow"};
    fprintf(stream, "\"%s\":[", engines[key->engine]);
    for (int i = 0; i < key->count; i++) {
        fprintf(stream, "%s[\"%s\"", i ? "," : "", key->slots[i].op);
        for (int operand = 0; operand < key->slots[i].operand_count; operand++)
            fprintf(stream, ",%" PRId64, key->slots[i].operands[operand]);
        fputc(']', stream);
    }
    fputc(']', stream);
}

char *model_json(const ModelProgram *program) {
    char *json;
    size_t size;
    FILE *stream = open_memstream(&json, &size);
    for (int pc = 0; pc < program->count; pc++) {
        fputs(pc ? ",{" : "[{", stream);
        for (int key = 0; key < program->bundles[pc].count; key++) {
            fputs(key ? "," : "", stream);
            print_key(stream, &program->bundles[pc].keys[key]);
        }
        fputc('}', stream);
    }
    fputc(']', stream);
    fclose(stream);
    return json;
}
