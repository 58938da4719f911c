// Where a plan's records lie in memory. A record serves two rounds: a spare word, a node, and the
// node's two children. It is the upper half of the window that a walker loads, so that no window
// runs past the end of memory.
#ifndef VLIW_CODEGEN_FRONT_TREEWALK_LAYOUT_H
#define VLIW_CODEGEN_FRONT_TREEWALK_LAYOUT_H

#include "codegen/front/treewalk/plan.h"
#include "codegen/ir/ir.h"

enum { FIELD_SPARE, FIELD_NODE, FIELD_LEFT, FIELD_RIGHT, RECORD_WORDS };
enum { RECORD_IN_WINDOW = VLEN - RECORD_WORDS };

// A block for two records, from either of whose nodes a vector can be stored.
enum { RECORD_BLOCK_WORDS = RECORD_WORDS + FIELD_NODE + VLEN };

// The pick buffer of endings.c: a slot for each lane, then a vector of junk.
enum { PICK_SLOT_WORDS = 3, PICK_WORDS = (PICK_SLOT_WORDS + 1) * VLEN, MAX_SCATTER_DEPTH = 3 };

// The tree is read in chunks that start one word before the root, as then every depth from 3 on
// starts a chunk, and the same pointers serve for records written over it.
enum { FIRST_CHUNK = HEADER_WORDS - 1 };

// Both divide 2^31 - RECORD_WORDS, and have no other factor in common: see address.c.
enum { MODULUS_0 = 4 * 1103, MODULUS_1 = 4 * 2089 };

typedef enum {
    ORDER_HEAP,    // at base + RECORD_WORDS * position
    ORDER_SHIFTED, // at the grandparent's record, plus shift[bit] * (2 - next bit)
} RecordOrder;

typedef struct {
    uint32_t depth;
    RecordOrder order;
    uint32_t base;
    int32_t shift[2];
    MemoryRange range;
    bool has_pointers; // spare words lead to the next level's records
} RecordLevel;

typedef struct {
    RecordLevel levels[MAX_RECORD_LEVELS];
    // VLEN words through which scalars become a vector, or IR_NONE if the plan needs none.
    uint32_t buffer;
    uint32_t pick_buffer; // or IR_NONE
} TableLayout;

// Whether the walk ends on the first level's children, and needs no address from them.
bool plan_may_scatter(const Target *target, const Plan *plan);

// From the first on.
static inline uint32_t groups_that_may_scatter(Shape shape) {
    uint32_t groups = shape_groups(shape);
    return groups - MIN(groups, 8);
}

// Fails if the records do not fit where the plan puts them.
bool table_layout_find(TableLayout *tables, const Target *target, const Plan *plan, Error *error);

// Whether records or the buffer may overwrite any of the range.
bool table_layout_overlaps(const TableLayout *tables, MemoryRange range);

// Whether a remainder can address the level.
static inline bool level_is_below_moduli(const RecordLevel *level) {
    return level->range.end <= MODULUS_0;
}

#endif
