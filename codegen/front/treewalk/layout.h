// Where a plan's records and buffers lie in memory. A record serves two rounds: a spare word, a
// node, and the node's two children. It is the upper half of the window that a walker loads, so
// that no window runs past the end of memory. A wide record has a whole window to itself, and may
// also hold the addresses of its four grandchildren's records.
#ifndef VLIW_CODEGEN_FRONT_TREEWALK_LAYOUT_H
#define VLIW_CODEGEN_FRONT_TREEWALK_LAYOUT_H

#include "codegen/front/treewalk/plan.h"
#include "codegen/ir/ir.h"

enum { FIELD_SPARE, FIELD_NODE, FIELD_LEFT, FIELD_RIGHT, RECORD_WORDS };
enum { RECORD_IN_WINDOW = VLEN - RECORD_WORDS };
enum { PICKED_RECORD_WORDS = RECORD_WORDS - FIELD_NODE };

// The tree is read in chunks that start one word before the root, as then every depth from 3 on
// starts a chunk, and the same pointers serve for records written over it.
enum { FIRST_CHUNK = HEADER_WORDS - 1 };

typedef enum {
    ORDER_HEAP,    // at base + stride * position
    ORDER_SPLIT,   // the right records in their order, and then the left ones
    ORDER_SHIFTED, // at the grandparent's record, plus shift[bit] * (2 - next bit)
} RecordOrder;

typedef struct {
    uint32_t depth;
    RecordOrder order;
    uint32_t base, stride; // the stride is RECORD_WORDS, or VLEN for wide records
    int32_t shift[2];
    MemoryRange range;
    bool has_seeds;    // from whose remainders the next level's addresses follow
    bool has_pointers; // to the next level's records
} RecordLevel;

// An address is IR_NONE if the plan has no use for it.
typedef struct {
    RecordLevel levels[MAX_RECORD_LEVELS];
    // The first level, for a descent that ends in it. Positions need it narrow. If the wide one is
    // split, this is its first half, where each left record lies below its sibling.
    RecordLevel last_level;
    // Whether the window of each right record in the first level also holds the left one, with
    // their parent in its spare word.
    bool has_siblings;
    uint32_t word_buffer;   // VLEN words through which scalars become a vector
    uint32_t record_buffer; // for picks among records
    uint32_t dump;
    MemoryRange buffers; // covers those three
} TableLayout;

// Whether the walk ends on the first level's children, and needs no address from them.
bool plan_may_pick_records(const Target *target, const Plan *plan);

enum {
    LAST_GROUPS = 6,      // that finish in the last few cycles
    VERY_LAST_GROUPS = 3, // that finish in the last two
};

// The code before the first jump table must end before this pc, as targets may lie from there on.
enum { FIRST_TARGET = 1 << 12 };

// From the first on. Picked records are slow, so the last groups keep to gathered ones.
static inline uint32_t groups_that_may_pick_records(Shape shape) {
    enum { PLAIN_GROUPS = 8 };
    uint32_t groups = shape_groups(shape);
    return groups - MIN(groups, PLAIN_GROUPS);
}

// Fails if the records do not fit where the plan puts them.
bool table_layout_find(TableLayout *tables, const Target *target, const Plan *plan, Error *error);

// Whether records or buffers may overwrite any of the range.
bool table_layout_overlaps(const TableLayout *tables, MemoryRange range);

// Of a level that is not shifted: how far a record lies from the base.
static inline uint32_t record_offset(const RecordLevel *level, uint32_t position) {
    if (level->order == ORDER_SPLIT)
        position = position / 2 + (position % 2 ? 0 : 1U << level->depth >> 1);
    return level->stride * position;
}

enum {
    REMAINDER_DEPTH = 3
}; // of a first level that a remainder can address: it takes in three bits

// Two numbers under which 2^31 is the step from a left record to its sibling: see address.c. They
// are above the level's addresses, and zero if there are no such.
typedef struct {
    uint32_t of[2];
} Moduli;
Moduli level_moduli(const RecordLevel *level);

// Whether a remainder can address the level.
static inline bool level_is_below_moduli(const RecordLevel *level) {
    return level_moduli(level).of[0];
}

// Where a field lies in the level's windows. Pointers come between the node and the children, so
// that the words which a walker keeps for its picks lie together.
enum { FIRST_POINTER = 2, POINTERS = 4 };
static inline uint32_t field_in_window(const RecordLevel *level, unsigned field) {
    return level->has_pointers && field < FIELD_LEFT ? field : RECORD_IN_WINDOW + field;
}

#endif
