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

static Word apply(WalkBuilder *builder, const WalkerGroup *group, Word a, AffineMap affine) {
    Word times = splat(builder, affine.times);
    return group_op(builder, group, OP_MULTIPLY_ADD, a, times, splat(builder, affine.plus));
}

static Word with_constant(WalkBuilder *builder, const WalkerGroup *group, Op op, Word a,
                          uint32_t value) {
    return group_op(builder, group, op_vector_form(op), a, splat(builder, value), 0);
}

// An affine stage and the next one together: each side of the second is affine in the first's
// input.
static Word fused_stages(WalkBuilder *builder, const WalkerGroup *group, Word a, AffineMap first,
                         const StageForm *second) {
    Word mixed = apply(builder, group, a, (AffineMap){first.times, first.plus + second->constant});
    Word shifted = apply(builder, group, a,
                         (AffineMap){first.times << second->amount, first.plus << second->amount});
    return group_op(builder, group, op_vector_form(second->combine), mixed, shifted, 0);
}

static Word plain_stage(WalkBuilder *builder, const WalkerGroup *group, Word a,
                        const StageForm *stage, bool skip_constant) {
    Word shifted = with_constant(builder, group, stage->shift, a, stage->amount);
    Word mixed = skip_constant ? a : with_constant(builder, group, stage->mix, a, stage->constant);
    return group_op(builder, group, op_vector_form(stage->combine), mixed, shifted, 0);
}

Word hash(WalkBuilder *builder, const WalkerGroup *group, Word input, bool leave_encoded) {
    HashForm form = builder->plan->hash;
    const StageForm *last = &hash_stages[HASH_STAGE_COUNT - 1];
    Word a = input;
    for (const StageForm *stage = hash_stages; stage <= last; stage++) {
        AffineMap affine = {1 + (1U << stage->amount), stage->constant};
        if (form == HASH_STAGES || !is_affine(stage))
            a = plain_stage(builder, group, a, stage, leave_encoded && stage == last);
        else if (form == HASH_FUSED && stage < last && has_affine_sides(stage + 1))
            a = fused_stages(builder, group, a, affine, ++stage);
        else
            a = apply(builder, group, a, affine);
    }
    return a;
}
