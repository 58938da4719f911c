#include "api/generate/generate.h"

#include "codegen/front/treewalk/plans.h"
#include "codegen/front/treewalk/walk.h"
#include "judge/score.h"
#include "judge/workloads/walk.h"

#include <inttypes.h>

static bool compile_plan(Generated *generated, const Target *target, const Plan *plan,
                         const SearchOptions *search, Error *error) {
    *generated = (Generated){.plan = *plan};
    Ir ir = {0};
    bool is_compiled = walk_build(&ir, target, plan, shape_groups(target->shape), error) &&
                       backend_compile(&ir, &target->machine, search, &generated->program, error);
    generated->bound = work_bound(&ir, &target->machine);
    generated->cycles = generated->program.bundles.count;
    ir_free(&ir);
    if (!is_compiled)
        program_free(&generated->program);
    return is_compiled;
}

// A trial covers only the last groups, so its winner may yet fail to fit.
static bool compile_best(Generated *generated, const Target *target, const Plan *given,
                         const SearchOptions *search, Error *error) {
    PlanTrials ranked = {0};
    bool is_ranked = rank_walk_plans(&ranked, target, given, search, error), is_compiled = false;
    for (size_t i = 0; is_ranked && !is_compiled && i < ranked.count; i++)
        is_compiled = monitor_goes_on(&search->monitor, error) &&
                      compile_plan(generated, target, &ranked.items[i].plan, search, error);
    ARRAY_FREE(ranked);
    return is_compiled;
}

// A search under pressure now and then finds no short schedule that fits.
static void retry_without_saving(Generated *generated, const Target *target, Plan given,
                                 const SearchOptions *search) {
    const double usual_gap = 1.01; // between the bound and a plan that needs no saving
    if (!generated->plan.saves_scratch || given.saves_scratch != OPEN ||
        generated->cycles <= generated->bound.most * usual_gap)
        return;
    given.saves_scratch = false;
    Generated other;
    Error ignored;
    if (!compile_best(&other, target, &given, search, &ignored))
        return;
    bool is_better = other.cycles < generated->cycles;
    program_free(is_better ? &generated->program : &other.program);
    *generated = is_better ? other : *generated;
}

bool generate_accepts(Shape shape, Error *error) {
    if (!shape_check(shape, error))
        return false;
    uint64_t size = (uint64_t)shape.batch * shape.rounds;
    return size <= MAX_WALKER_ROUNDS ||
           error_set(error, "batch x rounds is %s; kernels are generated for at most %s",
                     grouped(size).chars, grouped(MAX_WALKER_ROUNDS).chars);
}

// Heads the program with what it is for, and the command that makes it again.
static void describe(Generated *generated, const Target *target, const SearchOptions *search) {
    Program *program = &generated->program;
    program->has_shape = program->assumes_start = program->has_contract = true;
    program->shape = target->shape;
    program->contract = target->contract;
    Text plan = {0};
    plan_format(&plan, &generated->plan, ", ");
    program_add_comment(
        program,
        "vliw gen --contract %s --height %u --rounds %u --batch %u%s --seed %" PRIu64
        " --effort %" PRIu64 " --plan '{%s}'",
        contract_names[target->contract], target->shape.height, target->shape.rounds,
        target->shape.batch, machine_is_default(&target->machine) ? "" : " --machine FILE",
        search->seed, search->effort / EFFORT_UNIT, plan.chars);
    text_free(&plan);
}

// A search that was cut short could not be made again, so it gives no kernel.
static bool is_whole(Generated *generated, const SearchOptions *search, Error *error) {
    if (monitor_goes_on(&search->monitor, error))
        return true;
    program_free(&generated->program);
    return false;
}

static bool verify(Generated *generated, const Target *target, Error *error) {
    Program *program = &generated->program;
    Workload *workload = walk_workload(target->shape);
    bool is_right = score_verify(program, &target->machine, workload, target->contract,
                                 &generated->cycles, error);
    workload_free(workload);
    if (!is_right)
        program_free(program);
    return is_right;
}

bool generate_unscored(Generated *generated, const Target *target, const Plan *given,
                       const SearchOptions *search, Error *error) {
    if (!generate_accepts(target->shape, error) ||
        !compile_best(generated, target, given, search, error))
        return false;
    retry_without_saving(generated, target, *given, search);
    if (!is_whole(generated, search, error))
        return false;
    describe(generated, target, search);
    return true;
}

bool generate_kernel(Generated *generated, const Target *target, const Plan *given,
                     const SearchOptions *search, Error *error) {
    return generate_unscored(generated, target, given, search, error) &&
           verify(generated, target, error);
}
