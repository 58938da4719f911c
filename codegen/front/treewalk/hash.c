// The hash, derived from its table of stages. The judge has a table of its own, so that a slip in
// this one shows as a wrong kernel.
#include "codegen/front/treewalk/builder.h"

// A stage turns a into `(a mix constant) combine (a shift amount)`.
typedef struct {
    Op mix;
    uint32_t constant;
    Op combine, shift;
    uint32_t amount;
} StageForm;

static const StageForm hash_stages[HASH_STAGE_COUNT] = {
    {OP_ADD, 0x7ED55D16, OP_ADD, OP_SHL, 12}, {OP_XOR, 0xC761C23C, OP_XOR, OP_SHR, 19},
    {OP_ADD, 0x165667B1, OP_ADD, OP_SHL, 5},  {OP_ADD, 0xD3A2646C, OP_XOR, OP_SHL, 9},
    {OP_ADD, 0xFD7046C5, OP_ADD, OP_SHL, 3},  {OP_XOR, LAST_CONSTANT, OP_XOR, OP_SHR, 16},
};

// a * times + plus
typedef struct {
    uint32_t times, plus;
} AffineMap;

// Whether both sides of the stage's last operation are affine in its input.
static bool has_affine_sides(const StageForm *stage) {
    return stage->mix == OP_ADD && stage->shift == OP_SHL;
}

static bool is_affine(const StageForm *stage) {
    return has_affine_sides(stage) && stage->combine == OP_ADD;
}

static Word apply(WalkBuilder *builder, const WalkerGroup *group, Word a, AffineMap even,
                  AffineMap odd) {
    Word times = constant_pair(builder, even.times, odd.times);
    Word plus = constant_pair(builder, even.plus, odd.plus);
    return group_op(builder, group, OP_MULTIPLY_ADD, a, times, plus);
}

static Word with_constant(WalkBuilder *builder, const WalkerGroup *group, Op op, Word a,
                          uint32_t value) {
    return group_op(builder, group, op_vector_form(op), a, splat(builder, value), 0);
}

// An affine stage and the next one together: each side of the second is affine in the first's
// input.
static Word fused_stages(WalkBuilder *builder, const WalkerGroup *group, Word a, AffineMap first,
                         const StageForm *second) {
    AffineMap sides[2] = {{first.times, first.plus + second->constant},
                          {first.times << second->amount, first.plus << second->amount}};
    // The combination is symmetric, so odd lanes may swap the sides, and then one pair of constants
    // serves both.
    bool swaps = builder->plan->paired_broadcasts && builder->plan->constant_search;
    Word mixed = apply(builder, group, a, sides[0], sides[swaps]);
    Word shifted = apply(builder, group, a, sides[1], sides[!swaps]);
    return group_op(builder, group, op_vector_form(second->combine), mixed, shifted, 0);
}

static Word plain_stage(WalkBuilder *builder, const WalkerGroup *group, Word a,
                        const StageForm *stage, HashEnd end) {
    Word shifted = with_constant(builder, group, stage->shift, a, stage->amount);
    Word mixed = a;
    if (end == HASH_END_PLAIN)
        mixed = with_constant(builder, group, stage->mix, a, stage->constant);
    else if (end == HASH_END_RARE)
        mixed = rare_constant_op(builder, group, stage->mix, a, stage->constant);
    return group_op(builder, group, op_vector_form(stage->combine), mixed, shifted, 0);
}

Word hash(WalkBuilder *builder, const WalkerGroup *group, Word input, HashEnd end) {
    HashForm form = builder->plan->hash;
    const StageForm *last = &hash_stages[HASH_STAGE_COUNT - 1];
    Word a = input;
    for (const StageForm *stage = hash_stages; stage <= last; stage++) {
        AffineMap affine = {1 + (1U << stage->amount), stage->constant};
        if (form == HASH_STAGES || !is_affine(stage))
            a = plain_stage(builder, group, a, stage, stage == last ? end : HASH_END_PLAIN);
        else if (form == HASH_FUSED && stage < last && has_affine_sides(stage + 1))
            a = fused_stages(builder, group, a, affine, ++stage);
        else
            a = apply(builder, group, a, affine, affine);
    }
    return a;
}
