// The instruction set: one table row per operation, and each arithmetic effect written once.
#ifndef VLIW_ISA_OPS_H
#define VLIW_ISA_OPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { VLEN = 8, MAX_OPERANDS = 4 };

typedef enum {
    ENGINE_ALU,
    ENGINE_VALU,
    ENGINE_LOAD,
    ENGINE_STORE,
    ENGINE_FLOW,
    ENGINE_DEBUG,
} Engine;
enum {
    ENGINE_COUNT = ENGINE_DEBUG, // the engines that do work
    ENGINE_KEY_COUNT,            // those and debug
};

typedef enum {
    ROLE_NONE,
    ROLE_READ,      // one scratch word
    ROLE_VREAD,     // VLEN scratch words
    ROLE_WRITE,     // a written operand is always the first
    ROLE_VWRITE,    //
    ROLE_IMMEDIATE, // a word
    ROLE_OFFSET,    // signed, and added to the slot's scratch operands
    ROLE_TARGET,    // a pc
    ROLE_RELATIVE,  // signed, and added to the next pc
    ROLE_KEY,       // an index into the program's debug keys
    ROLE_VKEY,      // the first of VLEN such indices
} Role;

// X(NAME, mnemonic, result from the words a and b). Each has an alu form, OP_NAME, and a valu
// form, OP_VNAME. The divisions fault where b is zero.
// clang-format off
#define TOTAL_OPS(X)                            \
    X(ADD,  "+",    a + b)                      \
    X(SUB,  "-",    a - b)                      \
    X(MUL,  "*",    a * b)                      \
    X(XOR,  "^",    a ^ b)                      \
    X(AND,  "&",    a & b)                      \
    X(OR,   "|",    a | b)                      \
    X(SHL,  "<<",   (a << (b & 31)) & -(uint32_t)(b < 32)) \
    X(SHR,  ">>",   (a >> (b & 31)) & -(uint32_t)(b < 32)) \
    X(LT,   "<",    a < b)                      \
    X(EQ,   "==",   a == b)
#define DIVISION_OPS(X)                         \
    X(DIV,  "//",   a / b)                      \
    X(CDIV, "cdiv", a / b + (a % b != 0))       \
    X(MOD,  "%",    a % b)
#define BINARY_OPS(X) TOTAL_OPS(X) DIVISION_OPS(X)

// X(NAME, mnemonic, engine, four operand roles). The results of the first set are in op_evaluate.
#define PURE_OPS(X)                                                               \
    X(MULTIPLY_ADD,  "multiply_add",  VALU,  VWRITE, VREAD,     VREAD,     VREAD) \
    X(VBROADCAST,    "vbroadcast",    VALU,  VWRITE, READ,      NONE,      NONE)  \
    X(CONST,         "const",         LOAD,  WRITE,  IMMEDIATE, NONE,      NONE)  \
    X(SELECT,        "select",        FLOW,  WRITE,  READ,      READ,      READ)  \
    X(VSELECT,       "vselect",       FLOW,  VWRITE, VREAD,     VREAD,     VREAD) \
    X(ADD_IMM,       "add_imm",       FLOW,  WRITE,  READ,      IMMEDIATE, NONE)  \
    X(COREID,        "coreid",        FLOW,  WRITE,  NONE,      NONE,      NONE)
#define OTHER_OPS(X)                                                              \
    X(LOAD,          "load",          LOAD,  WRITE,  READ,      NONE,      NONE)  \
    X(LOAD_OFFSET,   "load_offset",   LOAD,  WRITE,  READ,      OFFSET,    NONE)  \
    X(VLOAD,         "vload",         LOAD,  VWRITE, READ,      NONE,      NONE)  \
    X(STORE,         "store",         STORE, READ,   READ,      NONE,      NONE)  \
    X(VSTORE,        "vstore",        STORE, READ,   VREAD,     NONE,      NONE)  \
    X(JUMP,          "jump",          FLOW,  TARGET, NONE,      NONE,      NONE)  \
    X(COND_JUMP,     "cond_jump",     FLOW,  READ,   TARGET,    NONE,      NONE)  \
    X(COND_JUMP_REL, "cond_jump_rel", FLOW,  READ,   RELATIVE,  NONE,      NONE)  \
    X(JUMP_INDIRECT, "jump_indirect", FLOW,  READ,   NONE,      NONE,      NONE)  \
    X(HALT,          "halt",          FLOW,  NONE,   NONE,      NONE,      NONE)  \
    X(PAUSE,         "pause",         FLOW,  NONE,   NONE,      NONE,      NONE)  \
    X(TRACE_WRITE,   "trace_write",   FLOW,  READ,   NONE,      NONE,      NONE)  \
    X(COMPARE,       "compare",       DEBUG, READ,   KEY,       NONE,      NONE)  \
    X(VCOMPARE,      "vcompare",      DEBUG, VREAD,  VKEY,      NONE,      NONE)

#define OP_ENUM(name, ...) OP_##name,
#define OP_VECTOR_ENUM(name, ...) OP_V##name,
typedef enum {
    BINARY_OPS(OP_ENUM)
    BINARY_OPS(OP_VECTOR_ENUM)
    PURE_OPS(OP_ENUM)
    OTHER_OPS(OP_ENUM)
    OP_NOTE,    // any other debug slot; does nothing
    OP_INVALID, // a slot that could not be understood; faults if it is reached
    OP_COUNT,
} Op;
// clang-format on
#undef OP_ENUM
#undef OP_VECTOR_ENUM

typedef struct {
    const char *name;
    Engine engine; // means nothing for OP_INVALID: use the slot's
    uint8_t operand_count;
    uint8_t roles[MAX_OPERANDS]; // Role
} OpInfo;

extern const OpInfo op_table[OP_COUNT];
extern const char *const engine_names[ENGINE_KEY_COUNT + 1]; // ends with null

// The engine's operation of that exact name, or OP_INVALID.
Op op_find(Engine engine, const char *name, size_t length);

static inline bool role_reads(Role role) {
    return role == ROLE_READ || role == ROLE_VREAD;
}

static inline bool role_writes(Role role) {
    return role == ROLE_WRITE || role == ROLE_VWRITE;
}

// How many scratch words the operand names: 0, 1 or VLEN.
static inline uint32_t role_words(Role role) {
    if (role == ROLE_VREAD || role == ROLE_VWRITE)
        return VLEN;
    return role == ROLE_READ || role == ROLE_WRITE;
}

static inline bool op_is_scalar_binary(Op op) {
    return op < OP_VADD;
}

static inline bool op_is_vector_binary(Op op) {
    return op >= OP_VADD && op < 2 * OP_VADD;
}

// The valu form of an alu operation.
static inline Op op_vector_form(Op op) {
    return (Op)(op + OP_VADD);
}

// The alu form of a binary operation. Any other is returned as it is.
static inline Op op_scalar_form(Op op) {
    return op_is_vector_binary(op) ? (Op)(op - OP_VADD) : op;
}

static inline bool op_divides(Op op) {
    return op_scalar_form(op) >= OP_DIV && op_scalar_form(op) <= OP_MOD;
}

static inline bool op_reads_memory(Op op) {
    return op == OP_LOAD || op == OP_LOAD_OFFSET || op == OP_VLOAD;
}

static inline bool op_writes_memory(Op op) {
    return op == OP_STORE || op == OP_VSTORE;
}

static inline bool op_jumps(Op op) {
    return op >= OP_JUMP && op <= OP_JUMP_INDIRECT;
}

// Whether the result follows from the operands alone, so that op_evaluate gives it.
static inline bool op_is_pure(Op op) {
    return op <= OP_COREID;
}

// One lane of a pure operation's result. `a`, `b` and `c` are the values of the operands after the
// destination, immediates included. A divisor must not be zero. With a constant `op` this compiles
// to the bare expression.
static inline __attribute__((always_inline)) uint32_t op_evaluate(Op op, uint32_t a, uint32_t b,
                                                                  uint32_t c) {
    switch (op == OP_ADD_IMM ? OP_ADD : op_scalar_form(op)) {
#define OP_CASE(name, mnemonic, result)                                                            \
    case OP_##name:                                                                                \
        return result;
        BINARY_OPS(OP_CASE)
#undef OP_CASE
    case OP_MULTIPLY_ADD:
        return a * b + c;
    case OP_SELECT:
    case OP_VSELECT:
        return a ? b : c;
    case OP_VBROADCAST:
    case OP_CONST:
        return a;
    default:
        return 0; // coreid
    }
}

// The same, for whoever works out constants ahead of a run. False if the operation would fault.
static inline bool op_fold(Op op, uint32_t a, uint32_t b, uint32_t c, uint32_t *result) {
    if (op_divides(op) && b == 0)
        return false;
    *result = op_evaluate(op, a, b, c);
    return true;
}

#endif
