#include "api/score.h"

#include "api/score_report.h"
#include "judge/diagnosis/harness.h"

static void release(Report *base) {
    ScoreReport *report = (ScoreReport *)base;
    judgement_free(&report->judgement);
    text_free(&report->debug_report);
}

static const ReportType type = {score_report_text, score_report_json, NULL, release};

ScoreReport *score_with_rigour(const Loaded *loaded, const Settings *settings, Rigour rigour,
                               Error *error) {
    ScoreOptions sampling = settings_sampling(settings, loaded_contract(loaded, settings));
    Judgement judgement;
    if (!judgement_make(&judgement, &loaded->kernel, &sampling, rigour, error))
        return NULL;
    ScoreReport *report = REPORT_NEW(ScoreReport, &type);
    report->loaded = loaded;
    report->judgement = judgement;
    report->max_cycles = settings->max_cycles;
    report->has_debug_checks = settings->checks_debug_slots;
    report->debug_checks_passed =
        report->has_debug_checks &&
        harness_run(&loaded->kernel, &judgement.score, settings->max_cycles, &report->debug_report);
    bool is_right =
        report->has_debug_checks ? report->debug_checks_passed : judgement.score.correct;
    report->base.status = is_right ? STATUS_OK : STATUS_WRONG;
    return report;
}

ScoreReport *score_job(const Loaded *loaded, const Settings *settings, Error *error) {
    Rigour rigour = settings->given & GIVEN(RUNS) ? RIGOUR_SAMPLE : RIGOUR_USUAL;
    return score_with_rigour(loaded, settings, rigour, error);
}

const char *score_verdict(const ScoreReport *report) {
    if (report->base.status == STATUS_OK)
        return "correct";
    return report->judgement.score.fault.kind ? "fault" : "wrong";
}

void score_format_reason(Text *text, const ScoreReport *report) {
    if (report->judgement.score.correct)
        text_add(text, text_string(&report->debug_report));
    else
        judgement_format_failure(text, &report->loaded->kernel, &report->judgement);
}
