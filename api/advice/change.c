#include "api/advice/change.h"

#include "api/advice/wording.h"

#include <math.h>

enum { MINOR_SHARE = 10 }; // a site with this many times less than the first is left out

static uint64_t removed(uint64_t told, uint64_t before, uint64_t after) {
    return MIN(told, before) - MIN(MIN(told, before), after);
}

// Takes `amounts`, which is by site, and frees it.
static void keep_largest(AdviceChange *change, double *amounts, const Sites *sites) {
    double least = 0.5;
    while (change->site_count < MAX_CHANGE_SITES) {
        SiteId top = 0;
        for (SiteId site = 1; site < sites->by_id.count; site++)
            if (amounts[site] >= least && (!top || amounts[site] > amounts[top]))
                top = site;
        if (!top)
            break;
        change->sites[change->site_count++] = (SiteShare){top, (uint64_t)llround(amounts[top])};
        least = fmax(least, amounts[top] / MINOR_SHARE);
        amounts[top] = 0;
    }
    memory_free(amounts);
}

// Of the runs of words that were loaded again and again and now seldom are, that which saves most.
static MemoryRange unloaded_words(const StepEffect *effect) {
    const Footprint *before = effect->before, *after = effect->after;
    MemoryRange best = {0}, run = {0};
    uint64_t best_saved = 0, saved = 0;
    for (uint32_t address = 0; address < before->loads.count; address++) {
        uint32_t left = address < after->loads.count ? after->loads.items[address] : 0;
        if (before->loads.items[address] <= 2 * MAX(left, 1)) {
            run.start = address + 1;
            saved = 0;
            continue;
        }
        run.end = address + 1;
        saved += before->loads.items[address] - left;
        if (saved > best_saved) {
            best_saved = saved;
            best = run;
        }
    }
    return best;
}

// In slots, where the kind counts lanes.
static double removed_at(const StepEffect *effect, WorkKind kind, SiteId site) {
    const uint64_t *told = effect->told->sites[site].work;
    uint64_t amount = removed(told[kind], effect->before->sites[site].work[kind],
                              effect->after->sites[site].work[kind]);
    if (kind != WORK_LANES || !amount)
        return (double)amount;
    return (double)amount * (double)(told[WORK_ALU] + told[WORK_VALU]) / (double)told[WORK_LANES];
}

// The compiler makes constants as it pleases, and only those that the user wrote are theirs to
// drop.
static uint64_t users_own(const StepEffect *effect, WorkKind kind) {
    const uint64_t *work = effect->original->work;
    if (kind == WORK_CONSTANTS || kind == WORK_CONST)
        return work[WORK_CONST];
    return kind == WORK_ADD_IMM ? work[WORK_ADD_IMM] : UINT64_MAX;
}

// Of the kinds of work that the step can remove, relief matters more where the engine was fuller.
AdviceChange change_of_work(const StepEffect *effect) {
    StepWording wording = step_wording(effect->step, effect->has_records);
    const Footprint *told = effect->told;
    AdviceChange change = {.step = effect->step, .measure = MEASURE_SLOTS};
    double best_score = 0;
    for (WorkKind kind = 0; kind < WORK_KIND_COUNT; kind++) {
        uint64_t amount =
            removed(told->work[kind], effect->before->work[kind], effect->after->work[kind]);
        amount = MIN(amount, users_own(effect, kind));
        double relief = footprint_cost(told, kind, amount, effect->machine);
        double score = relief * footprint_busy(told, kind, effect->machine);
        if (wording.for_work[kind] && score > best_score) {
            best_score = score;
            change.sentence = wording.for_work[kind];
            change.kind = kind;
            change.removed = amount;
            change.share = (double)amount / (double)told->work[kind];
            change.relief = relief;
        }
    }
    double *fewer = NEW(double, effect->sites->by_id.count);
    for (SiteId site = 1; change.removed && site < effect->sites->by_id.count; site++) {
        const SiteCost *cost = &told->sites[site];
        fewer[site] = removed_at(effect, change.kind, site);
        change.occupied += cost->cycles * fewer[site] / (double)MAX(cost->slots, 1);
    }
    keep_largest(&change, fewer, effect->sites);
    if (change.kind == WORK_LOADS && effect->step != PACK_RECORDS)
        change.unloaded = unloaded_words(effect);
    return change;
}

AdviceChange change_of_order(const StepEffect *effect) {
    AdviceChange change = {.step = effect->step,
                           .sentence = step_wording(effect->step, effect->has_records).for_order,
                           .measure = MEASURE_CYCLES};
    double *fewer = NEW(double, effect->sites->by_id.count);
    for (SiteId site = 1; site < effect->sites->by_id.count; site++)
        fewer[site] = effect->told->sites[site].cycles - effect->after->sites[site].cycles;
    keep_largest(&change, fewer, effect->sites);
    return change;
}

AdviceChange change_of_reuse(const StepEffect *effect, const Reuse *reuse) {
    const Program *marked = &effect->sites->marked;
    AdviceChange change = {.step = effect->step, .measure = MEASURE_WAITS};
    double *waits = NEW(double, effect->sites->by_id.count);
    for (uint32_t slot = 0; slot < marked->slots.count; slot++)
        waits[site_of_slot(marked, slot)] += reuse->waits[slot];
    keep_largest(&change, waits, effect->sites);
    return change;
}
