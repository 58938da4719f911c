#include "programs/generate/generate.h"

#include "codegen/treewalk/planner.h"
#include "codegen/treewalk/walk.h"
#include "programs/score.h"
#include "programs/walk.h"

#include <math.h>

enum { MOST_AUDITIONS = 6, MOST_FAILURES = 12, AUDITION_STEPS = 1 << 15 };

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

// Estimates know little of scratch and latency, so the best few plans are compiled, briefly.
static bool audition(Plan *winner, const Candidates *candidates, const Target *target,
                     unsigned jobs, Error *error) {
    uint64_t steps = (uint64_t)shape_groups(target->shape) * target->shape.rounds;
    uint64_t wanted = MIN(MOST_AUDITIONS, 1 + AUDITION_STEPS / (steps + 1));
    SearchOptions brief = {.jobs = jobs};
    uint64_t best = UINT64_MAX;
    unsigned compiled = 0;
    unsigned failed = 0;
    ARRAY_EACH (const Candidate, candidate, *candidates) {
        if (compiled == wanted || failed == MOST_FAILURES)
            break;
        Generated trial;
        if (!compile_plan(&trial, target, &candidate->plan, &brief, error)) {
            failed++;
            continue;
        }
        compiled++;
        if (getenv("V")) {
            Text t = {0};
            plan_format(&t, &trial.plan, ", ");
            fprintf(stderr, "%.1f %lu %s\n", candidate->cycles, trial.cycles, t.chars);
        }
        // A brief search is noisy, so only a clear gain overrules the estimates.
        if (trial.cycles + trial.cycles / 50 < best) {
            best = trial.cycles;
            *winner = candidate->plan;
        }
        program_free(&trial.program);
    }
    return compiled || error_prefix(error, "the machine is too small for this kernel: ");
}

static bool check_size(Shape shape, Error *error) {
    uint64_t size = (uint64_t)shape.batch * shape.rounds;
    return size <= MAX_WALKER_ROUNDS ||
           error_set(error, "batch x rounds is %s; kernels are generated for at most %s",
                     grouped(size).chars, grouped(MAX_WALKER_ROUNDS).chars);
}

static bool verify(Generated *generated, const Target *target, Error *error) {
    Program *program = &generated->program;
    program->has_shape = program->has_contract = true;
    program->shape = target->shape;
    program->contract = target->contract;
    Workload *workload = walk_workload(target->shape);
    bool is_right = score_verify(program, &target->machine, workload, target->contract,
                                 &generated->cycles, error);
    workload_free(workload);
    if (!is_right)
        program_free(program);
    return is_right;
}

bool generate_kernel(Generated *generated, const Target *target, const Plan *given,
                     const SearchOptions *search, Error *error) {
    Candidates candidates = {0};
    Plan plan;
    bool is_generated = shape_check(target->shape, error) && check_size(target->shape, error) &&
                        planner_rank(&candidates, target, given, error) &&
                        audition(&plan, &candidates, target, search->jobs, error) &&
                        compile_plan(generated, target, &plan, search, error) &&
                        verify(generated, target, error);
    ARRAY_FREE(candidates);
    return is_generated;
}
