#include "isa/ops.h"

#include "support/text.h"

#define ROW(name, mnemonic, engine, a, b, c, d)                                                    \
    [OP_##name] = {mnemonic,                                                                       \
                   ENGINE_##engine,                                                                \
                   (ROLE_##a != 0) + (ROLE_##b != 0) + (ROLE_##c != 0) + (ROLE_##d != 0),          \
                   {ROLE_##a, ROLE_##b, ROLE_##c, ROLE_##d}},
#define BINARY_ROWS(name, mnemonic, result)                                                        \
    ROW(name, mnemonic, ALU, WRITE, READ, READ, NONE)                                              \
    ROW(V##name, mnemonic, VALU, VWRITE, VREAD, VREAD, NONE)

// clang-format off
const OpInfo op_table[OP_COUNT] = {
    BINARY_OPS(BINARY_ROWS)
    PURE_OPS(ROW)
    OTHER_OPS(ROW)
    ROW(NOTE, "note", DEBUG, NONE, NONE, NONE, NONE)
    ROW(INVALID, "invalid", DEBUG, NONE, NONE, NONE, NONE)
};
// clang-format on

const char *const engine_names[ENGINE_KEY_COUNT + 1] = {"alu",   "valu", "load",
                                                        "store", "flow", "debug"};

Op op_find(Engine engine, const char *name, size_t length) {
    for (Op op = 0; op < OP_NOTE; op++)
        if (op_table[op].engine == engine && chars_equal(name, length, op_table[op].name))
            return op;
    return OP_INVALID;
}
