#include "codegen/backend/mix.h"

#include "support/memory.h"

#include <math.h>

// An engine that is this many cycles short of binding still costs a third of one, since no schedule
// fills two engines without a gap.
static const double SOFTNESS = 1;
// A move must gain this much, so that rounding cannot make two mixes each beat the other.
static const double LEAST_GAIN = 1e-6;

typedef struct {
    const MixProblem *problem;
    MixMethod *methods;
    size_t count;
    double cycles; // of the present counts
} Mixer;

Demand demand_plus(Demand demand, double times, const Demand *more) {
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
        demand.units[unit] += times * more->units[unit];
    return demand;
}

static bool is_allowed(const Mixer *mixer, const MixMethod *method) {
    uint64_t taken = 0;
    uint32_t pieces = 0;
    for (const MixMethod *other = mixer->methods; other < mixer->methods + mixer->count; other++) {
        if (other == method || (other->rivalry && other->rivalry == method->rivalry)) {
            taken += other->count;
            pieces = MAX(pieces, other->most);
        }
    }
    return method->least <= method->count && method->count <= method->most && taken <= pieces;
}

Demand mix_demand(const MixProblem *problem, const MixMethod *methods, size_t count) {
    Demand demand = problem->demand;
    for (const MixMethod *method = methods; method < methods + count; method++)
        if (method->count)
            demand =
                demand_plus(demand_plus(demand, 1, &method->setup), method->count, &method->each);
    return demand;
}

// A smooth maximum over the engines.
static double expected_cycles(const Mixer *mixer) {
    const MixProblem *problem = mixer->problem;
    Demand demand = mix_demand(problem, mixer->methods, mixer->count);
    WorkBound bound = demand_bound(&demand, problem->machine);
    if (isinf(bound.most))
        return INFINITY;
    bound.engines[ENGINE_ALU] = MAX(bound.engines[ENGINE_ALU], bound.arithmetic);
    double most = 0;
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++)
        most = MAX(most, bound.engines[engine] += problem->lost[engine]);
    double sum = 0;
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++)
        sum += exp((bound.engines[engine] - most) / SOFTNESS);
    return most + SOFTNESS * log(sum);
}

static bool try_move(Mixer *mixer, MixMethod *a, int32_t a_step, MixMethod *b, int32_t b_step) {
    a->count += (uint32_t)a_step;
    b->count += (uint32_t)b_step;
    double cycles =
        is_allowed(mixer, a) && is_allowed(mixer, b) ? expected_cycles(mixer) : INFINITY;
    if (cycles + LEAST_GAIN < mixer->cycles) {
        mixer->cycles = cycles;
        return true;
    }
    a->count -= (uint32_t)a_step;
    b->count -= (uint32_t)b_step;
    return false;
}

// Changes one count by `step`, and another by up to a few times that to make room.
static bool improve(Mixer *mixer, int32_t step) {
    static const int32_t ratios[] = {0, 1, -1, 2, -2, 3, -3, 5, -5};
    bool has_moved = false;
    for (size_t ratio = 0; ratio < COUNT_OF(ratios) && !has_moved; ratio++)
        for (size_t a = 0; a < mixer->count; a++)
            for (size_t b = 0; b < (ratios[ratio] ? mixer->count : 1); b++)
                for (int32_t sign = -1; sign <= 1; sign += 2)
                    has_moved |= try_move(mixer, &mixer->methods[a], sign * step,
                                          &mixer->methods[b], sign * step * ratios[ratio]);
    return has_moved;
}

double mix_choose(const MixProblem *problem, MixMethod *methods, size_t count) {
    Mixer mixer = {problem, methods, count, 0};
    uint32_t widest = 1;
    for (MixMethod *method = methods; method < methods + count; method++) {
        method->count = method->least;
        widest = MAX(widest, method->most - method->least);
    }
    mixer.cycles = expected_cycles(&mixer);
    // Long steps come first, since a short one may not repay a method's set-up.
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (uint32_t step = widest; step; step /= 2)
            while (improve(&mixer, (int32_t)step))
                has_moved = true;
    }
    return mixer.cycles;
}
