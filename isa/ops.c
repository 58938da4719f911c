#include "isa/ops.h"

#include "support/text.h"

#include <pthread.h>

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

// A hash table of the operations plus one, since reading a program looks up every slot's name.
enum { BUCKETS = 256 };
static uint8_t ops_by_name[BUCKETS];

static uint8_t bucket_of(Engine engine, const char *name, size_t length) {
    return (uint8_t)(engine * 97 + length * 31 + (size_t)name[0] * 7 + (size_t)name[length - 1]);
}

static void index_names(void) {
    for (Op op = 0; op < OP_NOTE; op++) {
        const OpInfo *info = &op_table[op];
        uint8_t at = bucket_of(info->engine, info->name, strlen(info->name));
        while (ops_by_name[at])
            at++;
        ops_by_name[at] = (uint8_t)(op + 1);
    }
}

Op op_find(Engine engine, const char *name, size_t length) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_names);
    if (!length)
        return OP_INVALID;
    for (uint8_t at = bucket_of(engine, name, length); ops_by_name[at]; at++) {
        Op op = ops_by_name[at] - 1;
        if (op_table[op].engine == engine && chars_equal(name, length, op_table[op].name))
            return op;
    }
    return OP_INVALID;
}
