// A program: bundles over one flat array of slots. It holds whatever a file can say, right or not,
// and is tied to no machine. All zeros is the empty program.
#ifndef VLIW_ISA_PROGRAM_H
#define VLIW_ISA_PROGRAM_H

#include "isa/machine.h"
#include "isa/shape.h"
#include "support/intern.h"
#include "support/text.h"

// For a program that is read from a file.
enum { MAX_BUNDLES = 1 << 22, MAX_SLOTS = 1 << 23, MAX_BUNDLE_SLOTS = 4096 };

// Operands stand in the order of the operation's roles; signed ones in two's complement.
// OP_NOTE and OP_INVALID keep their JSON text instead, and OP_INVALID what is wrong with it.
typedef struct {
    uint8_t op;      // Op
    uint8_t engine;  // Engine
    uint8_t wrapped; // bit i: operand i was negative in the file, and now counts from the top
    uint32_t operands[MAX_OPERANDS];
} Slot;
enum { OPERAND_JSON, OPERAND_REASON }; // StringIds

// SLOT(OP_ADD, dest, a, b), SLOT(OP_HALT, 0)
#define SLOT(operation, ...)                                                                       \
    ((Slot){.op = (operation), .engine = op_table[operation].engine, .operands = {__VA_ARGS__}})

// A bundle's slots are grouped by engine in the order of its keys, which is the order in which
// their writes land. A key may have no slots.
typedef struct {
    uint32_t first_slot, slot_count;
    uint8_t key_count;
    uint8_t keys[ENGINE_KEY_COUNT]; // Engine
} Bundle;

// Where a slot came from. isa/origin.h puts it into words.
typedef struct {
    int32_t group, round; // -1 for none
    StringId purpose;     // in the program's strings; 0 for none
    uint32_t line;        // of the program's source; 0 for none
    uint32_t caller;      // the line that called that line's function; 0 for none
    uint32_t serial;      // rises in the order in which a builder made its slots; 0 if unknown
} Origin;
#define NO_ORIGIN ((Origin){.group = -1, .round = -1})

static inline bool origin_is_known(Origin origin) {
    return origin.group >= 0 || origin.round >= 0 || origin.purpose || origin.line;
}

typedef struct {
    uint32_t address, length;
    StringId name;
} ScratchName;

typedef struct {
    StringId path;
    uint32_t lines_before; // in the program's source
} SourceFile;

typedef struct {
    ARRAY(Bundle) bundles; // by pc
    ARRAY(Slot) slots;
    ARRAY(Origin) origins; // read with program_origin
    ARRAY(DebugKey) keys;
    ARRAY(ScratchName) names; // by rising address
    ARRAY(StringId) comments; // lines that head the file
    Strings strings;
    StringId source;             // the text whose lines the origins count, if known
    ARRAY(SourceFile) files;     // that make up that text
    ARRAY(uint32_t) line_starts; // in that text
    bool is_compiled;            // from a .vk source
    bool has_shape, has_contract;
    bool assumes_start; // it is right only on its shape's header, and on indices of zero
    Shape shape;        // what it was made for
    Contract contract;  // what it claims to meet
} Program;

// Starts a bundle, free until it gets a key, and returns its pc.
uint32_t program_add_bundle(Program *program);
// These add to the last bundle. A slot goes after the others of its engine, which moves the slots
// of later keys; the slot's index is returned.
void program_add_key(Program *program, Engine engine);
uint32_t program_add_slot(Program *program, Slot slot);
uint32_t program_add_slot_from(Program *program, Slot slot, Origin origin);

// Replaces any name that starts at the same address.
void program_add_name(Program *program, const char *name, uint32_t address, uint32_t length);
void program_add_comment(Program *program, const char *format, ...) PRINTF_LIKE(2);
void program_free(Program *program);

Origin program_origin(const Program *program, uint32_t slot_index);
// The name that covers a scratch word, or null.
const ScratchName *program_name_at(const Program *program, uint32_t address);

static inline const char *program_string(const Program *program, StringId id) {
    return strings_get(&program->strings, id);
}

#define BUNDLE_EACH(slot, program, bundle)                                                         \
    for (const Slot *slot = (bundle)->slot_count ? (program)->slots.items + (bundle)->first_slot   \
                                                 : NULL;                                           \
         slot && slot < (program)->slots.items + (bundle)->first_slot + (bundle)->slot_count;      \
         slot++)

// Whether it has any key but debug.
static inline bool bundle_costs_cycle(const Bundle *bundle) {
    return bundle->key_count > 1 || (bundle->key_count == 1 && bundle->keys[0] != ENGINE_DEBUG);
}

// The scratch words that a slot touches, with load_offset's offset applied.
typedef struct {
    uint32_t address, length;
} Span;

typedef struct {
    Span write; // of length 0 if there is none
    Span reads[MAX_OPERANDS - 1];
    uint32_t read_count;
} Access;

// Those of one operand; of length 0 if it is no scratch address.
static inline Span slot_span(const Slot *slot, unsigned index) {
    uint32_t offset = slot->op == OP_LOAD_OFFSET ? slot->operands[2] : 0;
    return (Span){slot->operands[index] + offset, role_words(op_table[slot->op].roles[index])};
}

// Reads come before any operand that is no scratch address.
static inline Access slot_access(const Slot *slot) {
    const uint8_t *roles = op_table[slot->op].roles;
    unsigned first = role_writes(roles[0]);
    Access access = {.write = first ? slot_span(slot, 0) : (Span){0}};
    for (unsigned i = 0; i < MAX_OPERANDS - 1; i++) {
        bool reads = role_reads(roles[first + i]);
        access.reads[i] = reads ? slot_span(slot, first + i) : (Span){0};
        access.read_count += reads;
    }
    return access;
}

static inline bool spans_overlap(Span a, Span b) {
    return a.length && b.length &&
           (a.address - b.address < b.length || b.address - a.address < a.length);
}

// Where a direct jump at `pc` goes when it is taken. False for any other slot.
bool slot_target(const Slot *slot, uint32_t pc, uint32_t *target);

// "+ sum, v[2], s17": the slot without its engine, with scratch names as the user wrote them.
void slot_format(Text *text, const Program *program, const Slot *slot);
void operand_format(Text *text, const Program *program, const Slot *slot, unsigned index);
// Operand `index` of a slot that is not OP_NOTE or OP_INVALID, as a signed number where that is how
// people write it.
int64_t slot_number(const Slot *slot, unsigned index);
// "sum", "v[2]" or "s17".
void scratch_format(Text *text, const Program *program, uint32_t address);
// `[3, 17, "hash_stage", 2]`
void debug_key_format(Text *text, DebugKey key);

#endif
