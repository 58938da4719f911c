#include "api/convert.h"

#include "api/report.h"
#include "judge/judgement.h"

static bool record_shape(Loaded *loaded, Error *error) {
    Program *program = &loaded->kernel.program;
    Shape shape = loaded->kernel.workload->shape;
    if (!program->assumes_start || shape_equal(program->shape, shape)) {
        program->has_shape = true;
        program->shape = shape;
        return true;
    }
    Text own = {0};
    shape_format(&own, program->shape);
    error_set(error, "%s was made for %s, and cannot be given another shape", loaded->name,
              own.chars);
    text_free(&own);
    return false;
}

static bool record_contract(Loaded *loaded, const Settings *settings, Error *error) {
    ScoreOptions sampling = settings_sampling(settings, settings->contract);
    sampling.seed = 0; // so that the same command gives the same answer
    Judgement judgement;
    if (!judgement_make(&judgement, &loaded->kernel, &sampling, RIGOUR_USUAL, error))
        return false;
    bool is_met = judgement.score.correct;
    if (is_met) {
        loaded->kernel.program.has_contract = true;
        loaded->kernel.program.contract = settings->contract;
    } else {
        Text reason = {0};
        judgement_format_failure(&reason, &loaded->kernel, &judgement);
        error_raise(error, ERROR_WRONG, "%s does not meet the %s contract; %s", loaded->name,
                    contract_names[settings->contract], reason.chars);
        text_free(&reason);
    }
    judgement_free(&judgement);
    return is_met;
}

bool convert_job(Loaded *loaded, const Settings *settings, Error *error) {
    bool has_shape = loaded->kernel.workload->is_tree_walk && settings->given & GIVEN_SHAPE;
    return (!has_shape || record_shape(loaded, error)) &&
           (!(settings->given & GIVEN(CONTRACT)) || record_contract(loaded, settings, error));
}
