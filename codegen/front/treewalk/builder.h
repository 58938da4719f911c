// What the parts of the tree-walk front end share while they write one kernel's IR.
#ifndef VLIW_CODEGEN_FRONT_TREEWALK_BUILDER_H
#define VLIW_CODEGEN_FRONT_TREEWALK_BUILDER_H

#include "codegen/backend/picks.h"
#include "codegen/front/treewalk/layout.h"

// The parity of a hashed value: 1 for the right child, or for the left if it is inverted.
typedef struct {
    Word hashed;
    Word flag; // hashed & 1, or IR_NONE until it is needed
    bool is_inverted;
    // Whether its selects take the flag inverted in odd lanes, as a pair of values needs it.
    bool alternates;
    Word alternating_flag; // or IR_NONE until it is needed
} PathBit;

// A vector that holds base + stride * position, for the walkers' positions within a depth.
typedef struct {
    Word vector;
    uint32_t depth, base, stride;
} Anchor;

// How a group finds the records of its last two rounds: see endings.c.
typedef enum { ENDING_PLAIN, ENDING_SCATTERED, ENDING_EARLY } Ending;

// VLEN walkers, or fewer in the last group, that move together.
typedef struct {
    uint32_t index;
    LaneMask lanes;
    SelectTrade select_trade;
    Ending ending;
    Word value;                   // IR_NONE until it is loaded
    PathBit bits[MAX_HEIGHT + 1]; // by depth, since the root
    Anchor anchors[2];            // the latest two since the root, the deeper first
    bool picks_pointers, picks_children;
    Word record;        // addresses of the latest records' windows
    bool keeps_windows; // each lane's, for picks; or else only the children
    Word windows[VLEN]; // by lane
    Word children[2];   // the buffers where the even and the odd lanes' records landed
    Word seeds;         // from the latest records' spare words
    Pick pick;          // among the latest windows' words, or among records
    Word picked;        // records, as loaded
} WalkerGroup;

// VLEN words of the tree as they were at the start.
typedef struct {
    Word words; // IR_NONE until it is loaded
    bool is_lent;
} TreeChunk;

// How a broadcast is best made depends on those that come after it.
typedef struct {
    uint32_t broadcasts;
    uint32_t in_opening[2 * VLEN],
        opening_count; // the constants whose vectors fill the first cycles
} BroadcastCensus;

typedef struct PoolEntry PoolEntry;

typedef struct {
    Ir *ir;
    const Target *target;
    const Plan *plan;
    Layout layout;
    TableLayout tables;
    Word header; // the first VLEN words of memory
    WalkerGroup *groups;
    uint32_t first_group, group_count; // of those that are walked
    TreeChunk *chunks;
    uint32_t chunk_count;
    uint32_t levels_built;
    bool has_last_level;
    Word *records[MAX_RECORD_LEVELS]; // by position, where each is built
    PickBuffer word_picks, record_picks;
    bool has_word_picks, has_record_picks; // whether their vectors are made
    bool has_buffers;                      // whether their memory is borrowed
    PoolEntry *pool;
    Arena arena;
    uint32_t broadcasts;     // so far, of those that may be made in several ways
    BroadcastCensus counted; // by an earlier, short build
    BroadcastCensus *census; // to fill, if this is that build
} WalkBuilder;

// The constant that the hash's last stage xors in. Carried along instead, it "encodes" a value, and
// cancels against an encoded node.
#define LAST_CONSTANT UINT32_C(0xB55A4F09)

enum { ODD_LANES = 0xAA };

#define TOP_BIT (UINT32_C(1) << 31)

static inline bool depth_is_encoded(const WalkBuilder *builder, uint32_t depth) {
    return builder->plan->deferred_constant && plan_lookup(builder->plan, depth) != LOOKUP_GATHER;
}

static inline bool bit_is_inverted(const WalkBuilder *builder, uint32_t depth) {
    return depth_is_encoded(builder, depth + 1) && LAST_CONSTANT % 2;
}

// A vector operation on a group's live lanes.
static inline Word group_op(WalkBuilder *builder, const WalkerGroup *group, Op op, Word a, Word b,
                            Word c) {
    Word result = ir_value(builder->ir, op, a, b, c);
    ARRAY_LAST(builder->ir->ops).lanes = group->lanes;
    return result;
}

// shared.c: values that all groups use, each made once, when it is first needed.

// Work for no group in particular is added between these two.
typedef struct {
    Origin origin;
    int32_t hint;
} OpLabels;
OpLabels setup_begin(WalkBuilder *builder, const char *purpose);
void setup_end(WalkBuilder *builder, OpLabels labels);

void shared_start(WalkBuilder *builder);
void shared_finish(WalkBuilder *builder);
Word constant(WalkBuilder *builder, uint32_t value);
// Has the constant made in that word, if it is ever needed and is nowhere else.
void constant_reserve(WalkBuilder *builder, Word word, uint32_t value);
// Puts the constant in that word.
void constant_fill(WalkBuilder *builder, Word word, uint32_t value);
Word splat(WalkBuilder *builder, uint32_t value);
// A binary operation with a constant, which needs no vector if the plan keeps it scalar.
Word rare_constant_op(WalkBuilder *builder, const WalkerGroup *group, Op op, Word a,
                      uint32_t value);
// The same with any word.
Word scalar_op(WalkBuilder *builder, const WalkerGroup *group, Op op, Word a, Word scalar);
// The xor that encodes a node also moves it, so rearranging nodes is free.
void copy_node(WalkBuilder *builder, Word to, uint32_t node, bool is_encoded);
// A node's value in every lane, and the same for the difference of two.
Word node_scalar(WalkBuilder *builder, uint32_t node, bool is_encoded);
Word node_splat(WalkBuilder *builder, uint32_t node, bool is_encoded);
Word node_difference_splat(WalkBuilder *builder, uint32_t node, uint32_t minus, bool is_encoded);

// One value in even lanes and another in odd ones. The two in turn fill VLEN + 1 words, so the
// same broadcast serves with the values swapped.
Word constant_pair(WalkBuilder *builder, uint32_t even, uint32_t odd);
Word node_pair(WalkBuilder *builder, uint32_t even, uint32_t odd, bool is_encoded);
// The top bit in odd lanes, and zero in even ones.
Word odd_top_bits(WalkBuilder *builder);

// broadcasts.c

typedef enum { BY_ARITHMETIC, BY_SELECT, BY_MEMORY } BroadcastMethod;
// Of the next broadcast.
BroadcastMethod broadcast_method(WalkBuilder *builder);
// A block for a vector, and for the words after it from which it may be filled.
Word broadcast_block(WalkBuilder *builder);
void broadcast_fill(WalkBuilder *builder, BroadcastMethod method, Word vector, Word even, Word odd);
void copy_word(WalkBuilder *builder, Word to, Word from);

// memory.c: the start image, the words that records borrow from it, and the results.

void load_vector(WalkBuilder *builder, uint32_t address, Word vector, LaneMask lanes);
Word node_word(WalkBuilder *builder, uint32_t node);
void load_value(WalkBuilder *builder, WalkerGroup *group);
// Saves what is still needed of the VLEN words at `address`, so that they may be overwritten.
void borrow(WalkBuilder *builder, uint32_t address);
void return_borrowed_tree(WalkBuilder *builder);
// Scalars become a vector by way of the buffer.
void buffer_put(WalkBuilder *builder, unsigned lane, Word word);
void buffer_take(WalkBuilder *builder, uint32_t address, Word vector, LaneMask lanes);
void buffers_start(WalkBuilder *builder);
// The buffer for picks of single words, or of records.
const PickBuffer *pick_buffer(WalkBuilder *builder, uint32_t width);

// A store whose pointers exist, but which is added only after every load of what it overwrites.
typedef struct {
    uint32_t address;
    Word vector;
    LaneMask lanes;
    OpLabels labels;
} ResultStore;
ResultStore result_prepare(WalkBuilder *builder, uint32_t address, Word vector, LaneMask lanes);
void result_store(WalkBuilder *builder, const ResultStore *result);

// records.c

void records_start(WalkBuilder *builder);
// Writes the records of every level up to this one, unless that has been done.
void records_build(WalkBuilder *builder, uint32_t index);
// The same for a descent that ends in the first level.
const RecordLevel *records_build_last(WalkBuilder *builder);

// hash.c

// What becomes of the last constant.
typedef enum { HASH_END_PLAIN, HASH_END_RARE, HASH_END_ENCODED } HashEnd;
Word hash(WalkBuilder *builder, const WalkerGroup *group, Word input, HashEnd end);

// address.c

Word bit_flag(WalkBuilder *builder, WalkerGroup *group, uint32_t depth);
// What to select on: the flag, or the alternating flag if the bit has one.
Word bit_condition(WalkBuilder *builder, WalkerGroup *group, uint32_t depth);
// Adds the bit to the conditions of the group's pick.
void pick_add_bit(WalkBuilder *builder, WalkerGroup *group, uint32_t depth);
// The node that each walker has reached, by a tree of selects.
Word select_node(WalkBuilder *builder, WalkerGroup *group, uint32_t depth, bool is_encoded);
// base + stride * position, for each walker's position within the depth.
Word position_address(WalkBuilder *builder, WalkerGroup *group, uint32_t depth, uint32_t base,
                      uint32_t stride);
// The same by selects alone.
Word select_address(WalkBuilder *builder, WalkerGroup *group, uint32_t depth, uint32_t base,
                    uint32_t stride);
// Whether the level is addressed by a remainder whose seed and modulus are both selected.
bool level_takes_selected_seeds(const WalkBuilder *builder, const WalkerGroup *group,
                                const RecordLevel *level);
// The window of each walker's record.
Word record_address(WalkBuilder *builder, WalkerGroup *group, const RecordLevel *level);
// What the spare word of the record two depths above must hold to lead into the level.
uint32_t record_seed(const WalkBuilder *builder, const RecordLevel *level, uint32_t position);

// endings.c: each gives the group's value xor its node, in the rounds that its ending takes over.

Word mix_scattered_record(WalkBuilder *builder, WalkerGroup *group);
Word mix_parent_of_records(WalkBuilder *builder, WalkerGroup *group);
Word mix_early_record(WalkBuilder *builder, WalkerGroup *group);
Word mix_child_of_picked(WalkBuilder *builder, WalkerGroup *group, uint32_t depth);

// lookup.c

// Loads a window whose `useful` words lie in `range`, at the address in one lane.
void load_window(WalkBuilder *builder, Word window, Word address, LaneMask useful,
                 MemoryRange range);
// One word of each lane's window, from `first` on by the choice of the group's pick.
Word pick_from_windows(WalkBuilder *builder, WalkerGroup *group, uint32_t first);
// A scalar xor takes the node from wherever it lies, so no operation is spent on transposing.
void mix_lane(WalkBuilder *builder, const WalkerGroup *group, Word mixed, unsigned lane, Word node);
// One select between a window and the window plus one picks these lanes' children.
void mix_chosen_children(WalkBuilder *builder, WalkerGroup *group, uint32_t depth, Word mixed,
                         Word left, LaneMask lanes);
// The group's value xor the node that each walker has reached in this round.
Word mix_node(WalkBuilder *builder, WalkerGroup *group, uint32_t round);

#endif
