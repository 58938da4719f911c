// What the parts of the tree-walk front end share while they build one kernel's graph. They copy
// the statement for each group, and replace what is left of its gathers and addresses.
#ifndef VLIW_CODEGEN_FRONT_TREEWALK_BUILDER_H
#define VLIW_CODEGEN_FRONT_TREEWALK_BUILDER_H

#include "codegen/front/treewalk/layout.h"
#include "codegen/front/treewalk/statement.h"
#include "codegen/passes/constants/pairs.h"
#include "codegen/passes/lookups/picks.h"

// The parity of a hashed value: 1 for the right child, or for the left if it is inverted.
typedef struct {
    DagId hashed;
    bool is_inverted;
    bool may_alternate; // as pairs.h explains
    bool is_early;      // as early.c does
} PathBit;

// A vector that holds base + stride * position, for the walkers' positions within a depth.
typedef struct {
    DagId vector; // or 0
    uint32_t depth, base, stride;
} Anchor;

// How a group finds the records of its last two rounds: see endings.c and jumps.c.
typedef enum {
    ENDING_PLAIN,
    ENDING_SCATTERED,
    ENDING_EARLY,
    ENDING_JUMPS, // with the next group
    ENDING_JUMPED,
} Ending;

// VLEN walkers, or fewer in the last group, that move together.
typedef struct {
    uint32_t index;
    LaneMask lanes;
    Ending ending;
    DagId value;                  // 0 until it is loaded
    PathBit bits[MAX_HEIGHT + 1]; // by depth, since the root
    Anchor anchors[2];            // the latest two since the root, the deeper first
    uint32_t rounds_done;
    bool picks_pointers, shifts_pointers, picks_children;
    DagId record;                      // addresses of the latest records' windows
    DagId windows[VLEN];               // by lane
    bool picks_child, picks_pointer;   // from those windows, through stores
    DagId seeds;                       // from the latest records' spare words
    Pick pick;                         // among the latest windows' words, or among records
    DagId picked[PICKED_RECORD_WORDS]; // records or children, as loaded from a buffer
    DagId mixed_by_jump;
} WalkerGroup;

// VLEN words of the tree as they were at the start.
typedef struct {
    DagId words; // 0 until it is loaded
    bool is_lent;
} TreeChunk;

typedef struct {
    DagBuilder graph;
    Strings *strings;
    const Target *target;
    const Plan *plan;
    Layout layout;
    TableLayout tables;
    WalkStatement statement;
    DagId *copies; // by node of the statement: of the round at hand, or of what all groups share
    WalkerGroup *groups;
    uint32_t first_group, group_count; // of those that are walked
    DagId root;                        // which comes with the header
    TreeChunk *chunks;
    uint32_t chunk_count;
    uint32_t levels_built;
    bool has_last_level;
    PickBuffer word_picks, record_picks; // with no width until they are needed
    ARRAY(CasePcs) targets;
    ARRAY(bool) is_target;  // by pc
    uint32_t *round_starts; // as stagger.h takes them
} WalkBuilder;

static inline void set_purpose(WalkBuilder *builder, const char *purpose) {
    builder->graph.origin.purpose = strings_intern(builder->strings, purpose);
}

// Starts work for no group in particular. Returns the origin to go back to.
static inline Origin setup_begin(WalkBuilder *builder, const char *purpose) {
    Origin outer = builder->graph.origin;
    builder->graph.origin = NO_ORIGIN;
    set_purpose(builder, purpose);
    return outer;
}

// Of a depth that the walkers leave for a deeper one.
static inline bool bit_is_inverted(const WalkBuilder *builder, uint32_t depth) {
    return builder->statement.rounds[depth].is_inverted;
}

// copy.c: from the statement to one group.

// A node of the statement's round at hand, or an earlier round's path bit.
DagId copy_stated(WalkBuilder *builder, WalkerGroup *group, DagId id);
// Forgets the copies of that round, so that the next group gets its own.
void forget_copies(WalkBuilder *builder, uint32_t round);
// A binary operation on the group's lanes, as scalars, so that `scalar` needs no broadcast.
DagId scalar_op(WalkBuilder *builder, const WalkerGroup *group, Op op, DagId a, DagId scalar);
// The same with two vectors if `a` is a pack, whose scalars then stay where they are.
DagId op_in_place(WalkBuilder *builder, const WalkerGroup *group, Op op, DagId a, DagId b);
// As scalar_op() with a constant, if the plan keeps the rarer ones scalar.
DagId rare_constant_op(WalkBuilder *builder, const WalkerGroup *group, Op op, DagId a,
                       uint32_t value);

// memory.c: the start image, the words that records borrow from it, and the results.

DagId node_word(WalkBuilder *builder, uint32_t node);
void load_value(WalkBuilder *builder, WalkerGroup *group);
// Saves what is still needed of the VLEN words at `address`, so that they may be overwritten.
void borrow(WalkBuilder *builder, uint32_t address);
void borrow_buffers(WalkBuilder *builder);
void return_borrowed_tree(WalkBuilder *builder);
// The buffer for picks of single words, or of records.
const PickBuffer *pick_buffer(WalkBuilder *builder, uint32_t width);
// Of the lanes that the buffer has had stored in it.
DagId buffer_take(WalkBuilder *builder, uint32_t address, LaneMask lanes);
// With the hint of work that belongs to no round.
void store_vector(WalkBuilder *builder, uint32_t address, DagId vector, LaneMask lanes,
                  int32_t hint);

// records.c

// Writes the records of every level up to this one, unless that has been done.
void records_build(WalkBuilder *builder, uint32_t index);
// The same for a descent that ends in the first level.
const RecordLevel *records_build_last(WalkBuilder *builder);
// The word in one field of a record, from FIELD_NODE on.
DagId record_field(WalkBuilder *builder, uint32_t depth, uint32_t position, unsigned field);

// address.c

DagId bit_flag(WalkBuilder *builder, const WalkerGroup *group, uint32_t depth);
// What to select on where the caller can allow for it: the alternating flag, if the bit may have
// one.
DagId bit_condition(WalkBuilder *builder, const WalkerGroup *group, uint32_t depth);
// Adds the bit to the conditions of the group's pick.
void pick_add_bit(WalkBuilder *builder, WalkerGroup *group, uint32_t depth);
// base + stride * position, for each walker's position within the depth. If it `is_urgent` it is
// all arithmetic, and only one operation follows the last bit.
DagId position_address(WalkBuilder *builder, WalkerGroup *group, uint32_t depth, uint32_t base,
                       uint32_t stride, bool is_urgent);
// Whether the level is addressed by a remainder whose seed follows from the first bit.
bool level_takes_selected_seeds(const WalkBuilder *builder, const RecordLevel *level);
// The window of each walker's record.
DagId record_address(WalkBuilder *builder, WalkerGroup *group, const RecordLevel *level);
// What the spare word of the record two depths above must hold to lead into the level.
uint32_t record_seed(const WalkBuilder *builder, const RecordLevel *level, uint32_t position);

// early.c

// `hashed & 1`, two cycles sooner for one operation more.
DagId build_early_parity(DagBuilder *graph, DagId hashed);
// The same value, with its deferred constant put back a cycle sooner.
DagId build_early_result(DagBuilder *graph, DagId result);

// pace.c

// By round, its tick within a group, such that groups hold little scratch. The caller frees it.
uint32_t *pace_rounds(const WalkBuilder *builder);

// endings.c: each gives the group's value xor its node, in the rounds that its ending takes over.

DagId mix_scattered_record(WalkBuilder *builder, WalkerGroup *group);
DagId mix_child_of_scattered(WalkBuilder *builder, WalkerGroup *group, uint32_t depth);
DagId mix_parent_of_records(WalkBuilder *builder, WalkerGroup *group);
DagId mix_from_early_records(WalkBuilder *builder, WalkerGroup *group, uint32_t depth);

// places.c: which groups have those endings, or those of jumps.c.

void choose_endings(WalkBuilder *builder);

// jumps.c: as in endings.c.

DagId mix_jumped_record(WalkBuilder *builder, WalkerGroup *group);
DagId mix_child_of_jumped(WalkBuilder *builder, WalkerGroup *group, uint32_t depth);

// lookup.c

// Loads the group's window of one lane, whose useful words lie in `range`.
DagId load_window(WalkBuilder *builder, WalkerGroup *group, DagId addresses, unsigned lane,
                  MemoryRange range);
// One word of each lane's window, from `first` on by the choice of the group's pick.
DagId pick_from_windows(WalkBuilder *builder, WalkerGroup *group, uint32_t first);
DagId mix_vector(WalkBuilder *builder, const WalkerGroup *group, DagId nodes);
// One lane of the group's value xor a word of some vector. A scalar xor takes the node from
// wherever it lies, so no operation is spent on transposing.
DagId mix_lane(WalkBuilder *builder, const WalkerGroup *group, unsigned lane, DagId vector,
               unsigned word);

// By lane.
typedef struct {
    DagId left[VLEN], right[VLEN];
} Children;
// One select picks these lanes' children, which takes no copying if each right one follows its
// left one and the lanes' pairs are in step with the lanes. Fills those lanes of `mixed`.
void mix_chosen_children(WalkBuilder *builder, WalkerGroup *group, uint32_t depth,
                         const Children *children, LaneMask lanes, DagId mixed[VLEN]);
// The same for all lanes, by one select for the even ones and one for the odd.
DagId mix_selected_children(WalkBuilder *builder, WalkerGroup *group, uint32_t depth,
                            const Children *children);
// The group's value xor the node that each walker has reached in this round.
DagId mix_node(WalkBuilder *builder, WalkerGroup *group, uint32_t round);

#endif
