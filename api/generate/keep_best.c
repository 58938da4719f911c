#include "api/generate/keep_best.h"

#include "api/load.h"
#include "api/report.h"
#include "api/save.h"
#include "support/guard.h"

// A file does not record its machine, but the heading that we give it says if it is not the usual.
static bool is_for_another_machine(const Program *program) {
    ARRAY_EACH (const StringId, comment, program->comments)
        if (strstr(program_string(program, *comment), " --machine "))
            return true;
    return false;
}

static uint32_t widest_use(const Program *program, Engine engine) {
    uint32_t widest = 0;
    ARRAY_EACH (const Bundle, bundle, program->bundles) {
        uint32_t used = 0;
        BUNDLE_EACH (slot, program, bundle)
            used += slot->engine == engine;
        widest = MAX(widest, used);
    }
    return widest;
}

static bool runs_wherever(const Program *program, const Program *old) {
    if (!is_for_another_machine(old))
        return true;
    for (Engine engine = 0; (unsigned)engine < ENGINE_COUNT; engine++)
        if (widest_use(program, engine) > widest_use(old, engine))
            return false;
    return is_for_another_machine(program);
}

// The strongest contract that a right score shows to be met.
static Contract contract_met(const Workload *workload, const Score *score) {
    Contract met = CONTRACT_EXACT;
    for (uint32_t r = 0; r < workload->region_count; r++)
        if (!(score->matched >> r & 1))
            met = MIN(met, workload->regions[r].required_by - 1);
    return met;
}

// Whether the new program makes the old one needless. If not, `reason` may say why.
static bool supersedes(const Kernel *kernel, uint64_t cycles, const Kernel *old, Holding *holding,
                       Text *reason) {
    const Program *program = &kernel->program;
    bool is_walk = kernel->workload->is_tree_walk;
    const Workload *workload = is_walk ? old->workload : kernel->workload;
    Score score;
    Error error;
    if (is_walk && !shape_equal(old->workload->shape, program->shape)) {
        text_add(reason, "it is for ");
        shape_format(reason, old->workload->shape);
    } else if (!runs_wherever(program, &old->program)) {
        text_add(reason, "it is for another machine");
    } else if (!score_program(&old->program, &old->machine, workload, &(ScoreOptions){0}, &score,
                              &error) ||
               (!score.correct && (score.fault.kind || !old->program.has_shape || !is_walk))) {
        text_add(reason, "it may be for another machine or another workload");
    } else if (!score.correct) {
        return true;
    } else {
        holding->cycles = score.cycles;
        Contract met = contract_met(workload, &score);
        if (old->program.has_contract)
            met = MIN(met, old->program.contract);
        if (program->contract >= met)
            return cycles < score.cycles;
        text_printf(reason, "it meets the stronger contract %s", contract_names[met]);
    }
    return false;
}

// Fails if there is something that cannot be judged at all.
static bool look(bool *should_write, Holding *holding, const char *path, const Kernel *kernel,
                 uint64_t cycles, const Settings *settings, Error *error) {
    *should_write = settings->force || !file_has_contents(path);
    if (*should_write)
        return true;
    Settings own_terms = settings_default();
    own_terms.machine = settings->machine;
    own_terms.shape = settings->shape; // for a file that records none
    Loaded old;
    if (!load_file(&old, path, &own_terms, error)) {
        error_raise(error, ERROR_PROTECTED,
                    "cannot write %s: it holds something other than a kernel to beat", path);
        return error_remedy(error, "force", "replaces it");
    }
    Text reason = {0};
    *should_write = supersedes(kernel, cycles, &old.kernel, holding, &reason);
    snprintf(holding->reason, sizeof holding->reason, "%s", text_string(&reason));
    text_free(&reason);
    loaded_free(&old);
    return true;
}

static void unlock(void *lock) {
    folder_unlock(*(int *)lock);
}

bool keep_best(Holding *holding, const char *path, const Kernel *kernel, uint64_t cycles,
               const Settings *settings, Error *error) {
    *holding = (Holding){0};
    int lock = folder_lock(path);
    Deferred unlocking;
    guard_defer(&unlocking, unlock, &lock);
    // Checked first, since looking at Python that is not ours would run it.
    bool should_write = false;
    bool is_done = save_check_program(path, settings, error) &&
                   look(&should_write, holding, path, kernel, cycles, settings, error);
    if (is_done && should_write) {
        is_done = save_program(path, &kernel->program, settings, error);
        holding->cycles = cycles;
    }
    guard_cancel(&unlocking);
    folder_unlock(lock);
    return is_done;
}
