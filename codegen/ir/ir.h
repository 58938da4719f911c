// The IR that every front end writes: straight-line machine operations on unlimited scratch, which
// mean what they would if run one at a time, in order. All zeros is the empty IR.
//
// Scratch is made of blocks of adjacent words, and a vector operand is any VLEN words of one block,
// so windows may overlap. Most words are written once. Writing one again is allowed, and ties the
// two values to one address: that is how overlapping loads leave their fields side by side.
#ifndef VLIW_CODEGEN_IR_IR_H
#define VLIW_CODEGEN_IR_IR_H

#include "isa/program.h"

typedef uint32_t Word; // of the IR's scratch
typedef uint32_t OpId;
typedef uint32_t BlockId;
#define IR_NONE UINT32_MAX

typedef uint8_t LaneMask;
enum { ALL_LANES = 0xFF };
#define EACH_LANE(lane, mask)                                                                      \
    for (unsigned lane##_left = (mask), lane = 0;                                                  \
         lane##_left && (lane = (unsigned)__builtin_ctz(lane##_left), true);                       \
         lane##_left &= lane##_left - 1)

static inline LaneMask first_lanes(uint32_t count) {
    return count < VLEN ? (LaneMask)((1U << count) - 1) : ALL_LANES;
}

static inline uint32_t lane_count(LaneMask lanes) {
    // Two table look-ups: the portable build has no instruction for it.
    static const uint8_t bits_set[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    return (uint32_t)bits_set[lanes & 15] + bits_set[lanes >> 4];
}

typedef struct {
    Word first;
    uint32_t width;
    // Where the block must lie, or IR_NONE. A pinned block keeps its words to itself throughout,
    // and what they hold before and after the IR matters to the code around it.
    uint32_t pinned_at;
    StringId name; // for listings, of a pinned block: no other has its words to itself
} Block;

// The memory words from `start` up to, but not including, `end`.
typedef struct {
    uint32_t start, end;
} MemoryRange;
#define ANY_MEMORY ((MemoryRange){0, MAX_MEMORY_WORDS})
#define TRACE_BUFFER ((MemoryRange){MAX_MEMORY_WORDS, MAX_MEMORY_WORDS + 1}) // for trace_write

static inline bool ranges_meet(MemoryRange a, MemoryRange b) {
    return a.start < b.end && b.start < a.end;
}

// Whether a load with this range has a computed address.
static inline bool is_gather_range(MemoryRange range) {
    return range.end - range.start > VLEN;
}

// The least range that holds both.
static inline MemoryRange memory_hull(MemoryRange a, MemoryRange b) {
    return (MemoryRange){MIN(a.start, b.start), MAX(a.end, b.end)};
}

// A jump table is one step of straight-line code, written as a run of operations: one or more
// jump_indirect, each followed by what its target does in one cycle, and then a jump, which goes on
// with the code after it. There is a target for each case, and they differ only in operands that
// are choices.
enum { CHOICE_BITS = 3, CHOICE_WORDS = 1 << CHOICE_BITS, JUMP_CASES = CHOICE_WORDS * CHOICE_WORDS };

// By case. The jump's operand must hold one of them, and no other jump may have it.
typedef struct {
    uint32_t pcs[JUMP_CASES];
} CasePcs;

typedef struct {
    Word words[CHOICE_WORDS];
    uint8_t operand; // which is read, and is written down as the first of the words
    uint8_t digit;   // of the case, in base CHOICE_WORDS, that chooses
} OperandChoice;

typedef struct {
    // Op. Never load_offset or a debug operation. Outside tables, a jump or halt only comes last.
    uint8_t op;
    // The lanes of a vector operation that matter. A dead lane reads nothing, and leaves junk in
    // the word or memory cell that it would write. Scalar operations have lane 0 alone.
    LaneMask lanes;
    bool is_in_table;
    uint32_t variant; // from 1: a table's jump_indirect's targets, or another operation's choice
    uint32_t operands[MAX_OPERANDS]; // as in a Slot, with Words for addresses
    // All that a load may usefully read or any other operation may change. Two operations keep
    // their order if their ranges overlap, unless both are loads.
    MemoryRange memory;
    // The scheduler starts from the order of the hints, then of the operations. An operation whose
    // hint is IR_WHEN_NEEDED goes just before its first user.
    int32_t hint;
    Origin origin;
} IrOp;
enum { IR_WHEN_NEEDED = INT32_MAX };

typedef struct {
    ARRAY(IrOp) ops;
    ARRAY(Block) blocks;
    ARRAY(BlockId) block_of; // by Word
    ARRAY(CasePcs) targets;
    ARRAY(OperandChoice) choices;
    Strings strings; // purposes and names
    // An unpinned word that is read before it is written holds zero, as it does when a program
    // starts. Set this for code that runs later, which must not read such a word.
    bool scratch_is_dirty;
    bool vectors_stay_whole; // no vector operation may be split over alu
    bool saves_scratch;      // a long search keeps down the words that are live at once
    Origin origin;           // given to the operations that the builders below add
    int32_t hint;            // likewise
} Ir;

void ir_free(Ir *ir);

// A new block; returns its first word.
Word ir_block(Ir *ir, uint32_t width);
Word ir_pinned_block(Ir *ir, uint32_t width, uint32_t address);
void ir_set_purpose(Ir *ir, const char *purpose); // of ir->origin

static inline const Block *ir_block_of(const Ir *ir, Word word) {
    return &ir->blocks.items[ir->block_of.items[word]];
}

// Adds an operation with all its lanes live. The pointer lasts until the next one is added.
IrOp *ir_add(Ir *ir, Op op, uint32_t a, uint32_t b, uint32_t c, uint32_t d);
// Adds an operation that writes a new block, and returns that. Unused operands are 0.
Word ir_value(Ir *ir, Op op, uint32_t a, uint32_t b, uint32_t c);

// The words that an operation needs, lane by lane within each operand. Returns how many.
enum { IR_MAX_READS = (MAX_OPERANDS - 1) * VLEN };
unsigned ir_reads(const IrOp *op, Word words[IR_MAX_READS]);
// How many words it overwrites, from operands[0] on: 0, 1 or VLEN.
static inline unsigned ir_write_width(const IrOp *op) {
    Role role = op_table[op->op].roles[0];
    return role_writes(role) ? role_words(role) : 0;
}

static inline bool ir_has_choice(const IrOp *op) {
    return op->variant && op->op != OP_JUMP_INDIRECT;
}

// The operation as it is in one case of its table.
IrOp ir_in_case(const Ir *ir, const IrOp *op, uint32_t which);

// Steps through enough cases to meet every form of the operation.
#define EACH_FORM(which, op)                                                                       \
    for (uint32_t which = 0; which < (ir_has_choice(op) ? JUMP_CASES : 1);                         \
         which += CHOICE_WORDS + 1)

// One operation a line.
void ir_format(Text *text, const Ir *ir);
// Reads that back, into an empty IR. Free it even after a failure.
bool ir_parse(Ir *ir, const Source *source, Error *error);

#endif
