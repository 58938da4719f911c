#include "codegen/backend/backend.h"

#include "codegen/backend/emit.h"
#include "codegen/backend/search.h"

#include <math.h>
#include <string.h>

static bool check_engines(const WorkBound *bound, Error *error) {
    if (!isinf(bound->most))
        return true;
    Engine missing = isinf(bound->arithmetic) ? ENGINE_ALU : ENGINE_LOAD;
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++)
        if (isinf(bound->engines[engine]))
            missing = engine;
    return error_set(error, "the code needs %s slots, and the machine has none",
                     engine_names[missing]);
}

static bool emit_checked(Program *program, const Graph *graph, const Solution *solution,
                         const Machine *machine, Error *error) {
    uint32_t first_pc = (uint32_t)program->bundles.count;
    Claims claims = {0};
    bool is_right =
        emit(program, &claims, graph, &solution->schedule, &solution->allocation, error) &&
        (check_emitted(graph->ir, machine, program, first_pc, &claims, error) ||
         error_prefix(error, "the compiler's own check failed, which is a bug: "));
    ARRAY_FREE(claims);
    return is_right;
}

// Free the graph and the solution even after a failure.
static bool solve(Graph *graph, Solution *solution, const Ir *ir, const Machine *machine,
                  const SearchOptions *options, Error *error) {
    graph_build(graph, ir);
    *solution = (Solution){0};
    WorkBound work = work_bound(ir, machine);
    uint32_t critical_path = graph_critical_path(graph);
    return check_engines(&work, error) &&
           search(solution, graph, machine, options, MAX(work.cycles, critical_path), error);
}

bool backend_measure(const Ir *ir, const Machine *machine, const SearchOptions *options,
                     uint32_t *cycles, Error *error) {
    Graph graph;
    Solution solution;
    bool solved = solve(&graph, &solution, ir, machine, options, error);
    *cycles = solution.schedule.cycles;
    solution_free(&solution);
    graph_free(&graph);
    return solved;
}

bool backend_compile(const Ir *ir, const Machine *machine, const SearchOptions *options,
                     Program *program, Error *error) {
    Graph graph;
    Solution solution;
    bool compiled = solve(&graph, &solution, ir, machine, options, error) &&
                    emit_checked(program, &graph, &solution, machine, error);
    solution_free(&solution);
    graph_free(&graph);
    return compiled;
}
