// Two groups find the records of their last two rounds by a jump table, and so with no gather. A
// jump takes a walker of each. Its target is one of 64, by the three path bits of both, and xors
// their nodes straight from scratch. It also stores their children, which are loaded four pairs at
// a time.
//
// Any function of the bits will do for a pc, if it sends no two cases of any jump to one place. So
// a search puts it together from vectors that the kernel has anyway.
#include "codegen/front/treewalk/builder.h"

enum {
    // Pointers tell the lanes apart: four vectors of them, VLEN apart from lane to lane.
    POINTER_VECTORS = 4,
    FARTHEST_POINTERS = 1 << 12, // beyond which they would make the program too long
    MOST_FACTORS = 4,
    FREE_CONSTANTS = 7,
    FREE_FACTORS = 5,
    PARKED = 2 * VLEN, // words from the first group's children to the second's
};

// The first table takes one operation and eight selects for its pcs:
//     pointers * factor + offset, each chosen by two bits.
// A second such table would need other offsets, and so a ninth select. The others take two
// operations and five selects:
//     pointers * factor + offset - step * (1 or 2), with two bits for the offset and one for each.
typedef struct {
    bool takes_steps;
    uint32_t pointers[POINTER_VECTORS]; // in their first lanes
    uint32_t factors[MOST_FACTORS], offsets[4], steps[2];
} PcRecipe;

// Whether each of a walker's three flags is set.
typedef struct {
    bool a[CHOICE_BITS], b[CHOICE_BITS];
} CaseFlags;

static uint32_t pointer_in(const PcRecipe *recipe, unsigned vector, unsigned lane) {
    return recipe->pointers[vector] + lane * VLEN;
}

static uint32_t pc_of(const PcRecipe *recipe, unsigned lane, CaseFlags flags) {
    unsigned vector = flags.a[1], factor = flags.b[0];
    uint32_t offset = recipe->offsets[flags.b[2] + 2 * flags.b[1]];
    if (recipe->takes_steps) {
        offset -= (2U - flags.a[2]) * recipe->steps[flags.a[0]];
    } else {
        vector += 2U * flags.a[0];
        factor += 2U * flags.a[2];
    }
    return pointer_in(recipe, vector, lane) * recipe->factors[factor] + offset;
}

static bool flag_is_set(const WalkerGroup *group, uint32_t depth, unsigned lane,
                        uint32_t position) {
    const PathBit *bit = &group->bits[depth];
    return (position >> (CHOICE_BITS - 1 - depth) ^ bit->is_inverted ^
            (bit->may_alternate & lane)) &
           1;
}

// A case has the first group's position as its low digit.
static CaseFlags flags_of(const WalkerGroup *first, unsigned lane, uint32_t which) {
    CaseFlags flags;
    for (uint32_t depth = 0; depth < CHOICE_BITS; depth++) {
        flags.a[depth] = flag_is_set(first, depth, lane, which % CHOICE_WORDS);
        flags.b[depth] = flag_is_set(first + 1, depth, lane, which / CHOICE_WORDS);
    }
    return flags;
}

// Takes the recipe's pcs, unless one of them is taken or is too early in the program.
static bool claim_pcs(WalkBuilder *builder, const WalkerGroup *first, const PcRecipe *recipe) {
    uint32_t pcs[VLEN * JUMP_CASES], count = 0;
    for (; count < COUNT_OF(pcs); count++) {
        unsigned lane = count / JUMP_CASES;
        uint32_t pc = pcs[count] = pc_of(recipe, lane, flags_of(first, lane, count % JUMP_CASES));
        if ((int32_t)pc < FIRST_TARGET)
            break;
        while (builder->is_target.count <= pc)
            ARRAY_PUSH(builder->is_target, false);
        if (builder->is_target.items[pc])
            break;
        builder->is_target.items[pc] = true;
    }
    if (count == COUNT_OF(pcs))
        return true;
    while (count)
        builder->is_target.items[pcs[--count]] = false;
    return false;
}

// Takes the next digit off a recipe's number, and with it `wanted` of the first `count` constants.
static void draw(uint32_t *values, unsigned wanted, uint32_t *number, const uint32_t *constants,
                 unsigned count) {
    uint32_t ways = 1;
    uint8_t sets[1 << FREE_CONSTANTS] = {first_lanes(wanted)};
    for (unsigned set = sets[0] + 1U; set < 1U << count; set++)
        if (lane_count((LaneMask)set) == wanted)
            sets[ways++] = (uint8_t)set;
    EACH_LANE (nth, sets[*number % ways])
        *values++ = constants[nth];
    *number /= ways;
}

// The results' pointers, or those of the second level's four blocks of wide records if they lie
// there too. That leaves the first level's for early records to select from.
static void choose_pointers(const WalkBuilder *builder, uint32_t pointers[POINTER_VECTORS]) {
    enum { BLOCK = VLEN * VLEN };
    const RecordLevel *second = &builder->tables.levels[1];
    bool takes_records = second->has_pointers && second->range.start >= FIRST_TARGET / 2;
    uint32_t first = takes_records ? second->range.start : builder->layout.values;
    first = MIN(MAX(first, FIRST_TARGET / 2), FARTHEST_POINTERS);
    for (unsigned i = 0; i < POINTER_VECTORS; i++)
        pointers[i] = first + (i + (takes_records && i >= POINTER_VECTORS / 2)) * BLOCK;
}

// Once the free recipes are used up, later numbers have factors that take vectors of their own.
static PcRecipe nth_recipe(const WalkBuilder *builder, uint32_t number) {
    enum { NEW_FACTORS = 32 }; // apart, which leaves room for the steps
    // What the hash, the gathers and the picks broadcast, and a word of the header, for which the
    // opening has a slot to spare. The first ones are small enough for factors.
    const uint32_t constants[FREE_CONSTANTS] = {
        19, 16, 9, 2, HEADER_WORDS, 4097, builder->tables.dump};
    PcRecipe recipe = {builder->targets.count > 0, .offsets = {0, 1}};
    choose_pointers(builder, recipe.pointers);
    if (recipe.takes_steps) {
        for (unsigned i = 0; i < 2; i++)
            recipe.pointers[i] = recipe.pointers[number % 2 * 2 + i];
        number /= 2;
    }
    draw(recipe.factors, recipe.takes_steps ? 2 : MOST_FACTORS, &number, constants, FREE_FACTORS);
    draw(recipe.offsets + 2, 2, &number, constants, FREE_CONSTANTS);
    if (recipe.takes_steps)
        draw(recipe.steps, 2, &number, constants, FREE_CONSTANTS);
    for (unsigned i = 0; i < MOST_FACTORS; i++)
        recipe.factors[i] += number * NEW_FACTORS;
    return recipe;
}

static PcRecipe choose_recipe(WalkBuilder *builder, const WalkerGroup *first) {
    for (uint32_t number = 0;; number++) {
        PcRecipe recipe = nth_recipe(builder, number);
        if (claim_pcs(builder, first, &recipe))
            return recipe;
    }
}

static DagId build_pointers(DagBuilder *graph, const PcRecipe *recipe, unsigned vector) {
    DagId lanes[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++)
        lanes[lane] = build_constant(graph, pointer_in(recipe, vector, lane), false);
    return build_pack(graph, lanes);
}

static DagId select_pointers(DagBuilder *graph, DagId flag, const PcRecipe *recipe,
                             unsigned vector) {
    DagId clear = build_pointers(graph, recipe, vector);
    return build_select(graph, flag, build_pointers(graph, recipe, vector + 1), clear);
}

static DagId select_constants(DagBuilder *graph, DagId flag, const uint32_t values[2]) {
    DagId clear = build_constant(graph, values[0], true);
    return build_select(graph, flag, build_constant(graph, values[1], true), clear);
}

static DagId build_pcs(WalkBuilder *builder, const WalkerGroup *first, const PcRecipe *recipe) {
    DagBuilder *graph = &builder->graph;
    DagId a[CHOICE_BITS], b[CHOICE_BITS];
    for (uint32_t depth = 0; depth < CHOICE_BITS; depth++) {
        a[depth] = bit_condition(builder, first, depth);
        b[depth] = bit_condition(builder, first + 1, depth);
    }
    set_purpose(builder, "address");
    DagId x = select_pointers(graph, a[1], recipe, 0);
    DagId y = select_constants(graph, b[0], recipe->factors);
    if (!recipe->takes_steps) {
        x = build_select(graph, a[0], select_pointers(graph, a[1], recipe, 2), x);
        y = build_select(graph, a[2], select_constants(graph, b[0], recipe->factors + 2), y);
    }
    // The last bit's flag is itself a choice between the first two offsets.
    DagId z = build_select(graph, b[1], select_constants(graph, b[2], recipe->offsets + 2), b[2]);
    DagId pcs = build_multiply_add(graph, x, y, z);
    if (!recipe->takes_steps)
        return pcs;
    DagId steps = rare_constant_op(builder, first, OP_OR, first->bits[2].hashed, ~1U);
    return build_multiply_add(graph, steps, select_constants(graph, a[0], recipe->steps), pcs);
}

// The node, or the pair of children, of the record that the case's digit names.
static DagId build_choice(WalkBuilder *builder, unsigned digit, bool of_children) {
    DagNode choice = {
        .op = NODE_CHOICE, .is_vector = of_children, .arg_count = CHOICE_WORDS, .number = digit};
    for (uint32_t position = 0; position < CHOICE_WORDS; position++) {
        DagId words[RECORD_WORDS];
        for (unsigned field = FIELD_NODE; field < RECORD_WORDS; field++)
            words[field] = record_field(builder, CHOICE_BITS, position, field);
        choice.args[position] =
            of_children ? build_partial_pack(&builder->graph, words + FIELD_LEFT, first_lanes(2))
                        : words[FIELD_NODE];
    }
    return build(&builder->graph, choice);
}

// What a table's targets use, all of which is made before its first jump.
typedef struct {
    DagId nodes, children;
    uint32_t buffer;
    DagId pointers[VLEN / 2];
} TargetOperands;

static TargetOperands prepare_targets(WalkBuilder *builder, unsigned digit) {
    TargetOperands operands = {build_choice(builder, digit, false),
                               build_choice(builder, digit, true),
                               builder->tables.record_buffer + digit * PARKED,
                               {0}};
    for (unsigned slot = 0; slot < VLEN / 2; slot++)
        operands.pointers[slot] =
            build_constant(&builder->graph, operands.buffer + 2 * slot, false);
    return operands;
}

static void add_jump(WalkBuilder *builder, const WalkerGroup *first, const PcRecipe *recipe,
                     DagId pcs, unsigned lane) {
    CasePcs targets;
    for (uint32_t which = 0; which < JUMP_CASES; which++)
        targets.pcs[which] = pc_of(recipe, lane, flags_of(first, lane, which));
    ARRAY_PUSH(builder->targets, targets);
    build(&builder->graph, (DagNode){.op = OP_JUMP_INDIRECT,
                                     .arg_count = 1,
                                     .args = {build_lane(&builder->graph, pcs, lane)},
                                     .number = (uint32_t)builder->targets.count});
}

// Even lanes go first. Their children are loaded while the first odd lane's are stored.
static void build_table(WalkBuilder *builder, WalkerGroup *first) {
    DagBuilder *graph = &builder->graph;
    records_build(builder, 0);
    PcRecipe recipe = choose_recipe(builder, first);
    DagId pcs = build_pcs(builder, first, &recipe);
    set_purpose(builder, "jump table");
    TargetOperands operands[] = {prepare_targets(builder, 0), prepare_targets(builder, 1)};
    DagId mixed[2][VLEN];
    for (unsigned nth = 0; nth < VLEN; nth++) {
        unsigned slot = nth % (VLEN / 2), lane = 2 * slot + nth / (VLEN / 2);
        add_jump(builder, first, &recipe, pcs, lane);
        for (unsigned side = 0; side < 2; side++) {
            const TargetOperands *own = &operands[side];
            if (nth == VLEN / 2)
                first[side].picked[0] = buffer_take(builder, own->buffer, ALL_LANES);
            mixed[side][lane] =
                build_binary(graph, OP_XOR, build_lane(graph, first[side].value, lane), own->nodes);
            uint32_t address = own->buffer + 2 * slot;
            build_store(graph, own->pointers[slot], own->children,
                        (MemoryRange){address, address + VLEN});
        }
    }
    build(graph, (DagNode){.op = OP_JUMP});
    for (unsigned side = 0; side < 2; side++) {
        first[side].picked[1] = buffer_take(builder, operands[side].buffer, ALL_LANES);
        first[side].mixed_by_jump = build_pack(graph, mixed[side]);
    }
}

DagId mix_jumped_record(WalkBuilder *builder, WalkerGroup *group) {
    if (!group->mixed_by_jump)
        build_table(builder, group);
    return group->mixed_by_jump;
}

DagId mix_child_of_jumped(WalkBuilder *builder, WalkerGroup *group, uint32_t depth) {
    Children children;
    for (unsigned lane = 0; lane < VLEN; lane++) {
        children.left[lane] = build_lane(&builder->graph, group->picked[lane % 2], lane & ~1U);
        children.right[lane] = build_lane(&builder->graph, group->picked[lane % 2], lane | 1);
    }
    return mix_selected_children(builder, group, depth, &children);
}
