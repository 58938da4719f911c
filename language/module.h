// A kernel source, parsed and checked: every name is resolved, every expression has its type, the
// parameters have their values and the arrays their addresses. docs/language.md defines the
// language.
#ifndef VLIW_LANGUAGE_MODULE_H
#define VLIW_LANGUAGE_MODULE_H

#include "isa/shape.h"
#include "support/arena.h"
#include "support/memory.h"

// A fuzzer's build divides the limits on work, so that an endless loop does not hold it up.
#ifndef SOURCE_WORK_DIVISOR
#define SOURCE_WORK_DIVISOR 1
#endif

enum {
    MAX_SOURCE_BYTES = 1 << 20,
    MAX_IMPORTS = 64,
    MAX_ARRAYS = 64,   // in memory
    MAX_NESTING = 400, // of statements and expressions, through calls
    MAX_RANK = 4,      // the lanes of a vec count as a dimension
    MAX_LOCAL_WORDS = 1 << 16,
};

// The three kinds of value stand in the order in which they convert.
typedef enum { TYPE_CONST, TYPE_WORD, TYPE_VEC, TYPE_VOID, TYPE_ARRAY } Type;

typedef struct {
    const Source *source;
    uint32_t offset, line;
} Place;

typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Function Function;

typedef struct {
    Expr **items;
    uint32_t count;
} ExprList;

typedef enum {
    STORAGE_NUMBER, // a parameter or a const of the whole file
    STORAGE_LOCAL,
    STORAGE_REFERENCE, // an array that is passed to a function
    STORAGE_INPUT,
    STORAGE_MEMORY,
} Storage;

// The sizes of an array's dimensions, outermost first. A vec is an array of VLEN words.
typedef struct {
    uint32_t rank;
    uint32_t sizes[MAX_RANK];
} Extent;

typedef struct Variable Variable;
struct Variable {
    const char *name;
    Place place;
    uint32_t id; // from 0, over the module
    Storage storage;
    Type type;      // of an element
    ExprList sizes; // one for each [] in the declaration; nulls for a reference
    Expr *initial;  // or null for zeros. A list fills an array; anything else, each element
    bool is_assigned;

    uint32_t value;            // of a number
    const Variable *parameter; // that a number is or follows from, or null

    uint32_t address; // of an array in memory
    Extent extent;
    Contract required_by; // the weakest contract under which it must end as the source says
};

typedef enum {
    EXPR_NUMBER, // value
    EXPR_ACCESS, // variable[operands]..., and with `length` that many words from there on
    EXPR_LIST,   // {operands}
    EXPR_LANE,   // operands[0][operands[1]]
    EXPR_BINARY, // operands[0] op operands[1], or with `swapped` the other way round
    EXPR_SELECT, // operands[0] ? operands[1] : operands[2]; only a vec evaluates both sides
    EXPR_MIN,    // or with `swapped` the maximum
    EXPR_SHIFT,  // the lanes of operands[0] and then operands[1], from lane operands[2] on
    EXPR_LENGTH, // of the variable's dimension number `value`
    EXPR_RANDOM, // below operands[0], if there is one
    EXPR_CALL,   // function(operands)
} ExprKind;

struct Expr {
    ExprKind kind;
    Type type;
    Place place;
    ExprList operands;
    uint32_t value;
    Op op;
    bool swapped;
    Variable *variable;
    Expr *length;
    const Function *function;

    uint32_t depth;
    bool is_boolean;  // always 0 or 1
    bool is_harmless; // cannot fail or change anything, so it may be evaluated needlessly
};

typedef enum {
    STMT_BLOCK,   // { body... }
    STMT_DECLARE, // variable
    STMT_ASSIGN,  // target = value, or target op= value unless op is OP_INVALID
    STMT_CALL,    // value
    STMT_IF,      // if (value) body else other
    STMT_LOOP, // for (; value; other) body; `variable` is its own counter, if only `other` changes
               // that
    STMT_UNROLL,   // likewise, with a const value
    STMT_BREAK,    //
    STMT_CONTINUE, //
    STMT_RETURN,   // value, or null
    STMT_STAGE,    // text
    STMT_ASSERT,   // value, text
    STMT_PRINT,    // text, and the operands of value
} StmtKind;

struct Stmt {
    StmtKind kind;
    Place place;
    Stmt *next; // in its block
    Stmt *body, *other;
    Expr *target, *value;
    Op op;
    const Variable *variable;
    const char *text;
};

enum { MAX_ARGUMENTS = 16 };

// A function can call only those before it, so there is no recursion.
struct Function {
    const char *name;
    Place place;
    Type result; // if it is const, so are the parameters, and calls are made when compiling
    Variable *parameters[MAX_ARGUMENTS];
    uint32_t parameter_count;
    Stmt *body;
    uint32_t depth;
    bool prepares_input;    // draws random numbers or writes an input, so main cannot call it
    bool has_effects;       // it may write to memory, or to an array that it is given
    bool uses_memory;       // so no const function can call it
    const Variable *global; // a parameter or array of its file that it uses, or null
};

// `pragma skip "fold,lookup";`. Only the compiler knows whether those are names of passes.
typedef struct {
    Place place;
    const char *passes;
    bool is_imported; // and so has no effect
} SkipPragma;

typedef struct {
    const Source *source;
    ARRAY(const Variable *) parameters;
    ARRAY(const Variable *) arrays; // by address
    uint32_t memory_words;
    Stmt *
        tables; // the declarations of the const arrays outside functions, which run before all else
    const Function *main, *setup; // setup may be null
    ARRAY(SkipPragma) skips;
    uint32_t variable_count;
    ARRAY(Source *) imports;
    Arena arena;
} Module;

// A value for a `param`, in place of the source's own.
typedef struct {
    const char *name;
    int64_t value;
} ParameterValue;

// The source must outlive the module. Of two settings with one name the later counts. After a
// failure there is nothing to free.
bool module_parse(Module *module, const Source *source, const ParameterValue *settings,
                  size_t setting_count, Error *error);
void module_free(Module *module);

static inline bool variable_in_memory(const Variable *variable) {
    return variable->storage >= STORAGE_INPUT;
}

// How many words the dimensions from `first` on span; saturates past any limit.
static inline uint32_t extent_words(const Extent *extent, uint32_t first) {
    uint64_t words = 1;
    for (uint32_t i = first; i < extent->rank; i++)
        words = MIN(words * extent->sizes[i], UINT32_MAX);
    return (uint32_t)words;
}

// What is left after `count` indices.
static inline Extent extent_inner(const Extent *extent, uint32_t count) {
    Extent inner = {.rank = extent->rank - count};
    for (uint32_t i = 0; i < inner.rank; i++)
        inner.sizes[i] = extent->sizes[count + i];
    return inner;
}

#endif
