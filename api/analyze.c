#include "api/analyze.h"

#include "sim/analysis/placement.h"

static void release(Report *base) {
    AnalyzeReport *report = (AnalyzeReport *)base;
    if (report->advice)
        priced_advice_free(report->advice);
    memory_free(report->advice);
    memory_free(report->placements);
    lint_free(&report->lint);
    analysis_free(&report->analysis);
    diagnosis_free(&report->diagnosis);
}

static const ReportType type = {analyze_report_text, analyze_report_json, NULL, release};

AnalyzeReport *analyze_job(const Loaded *loaded, const Settings *settings, Error *error) {
    const Kernel *kernel = &loaded->kernel;
    if (settings->tries_placements && !kernel->machine.fetch.block_bytes) {
        error_set(error, "placements needs a machine with a fetch model, such as\n"
                         "  fetch: {block_bytes: 64, slot_bytes: 4}");
        error_remedy(error, setting_name(SETTING_PLACEMENTS), NULL);
        return NULL;
    }
    AnalyzeReport *report = REPORT_NEW(AnalyzeReport, &type);
    report->loaded = loaded;
    report->terms =
        (AdviceTerms){loaded_contract(loaded, settings), settings->shape, settings->given};
    report->input = settings_input(settings);
    report->shows_all_lint = settings->shows_all_lint;
    if (!diagnosis_make(&report->diagnosis, kernel, report->terms.contract, report->input,
                        settings->max_cycles, error)) {
        memory_free(report);
        return NULL;
    }
    report->recording = &report->diagnosis.recording;
    report->trial = (Trial){&kernel->program, kernel->machine, report->diagnosis.start,
                            kernel->workload->memory_words, settings->max_cycles};
    analysis_make(&report->analysis, report->recording);
    analysis_cover_run(&report->analysis, report->recording, &report->trial);
    lint_make(&report->lint, report->recording);
    if (settings->tries_placements)
        report->placements = placement_cycles(&report->trial, settings->jobs);
    report->base.status = report->diagnosis.verdict == VERDICT_CORRECT ? STATUS_OK : STATUS_WRONG;
    return report;
}

bool analyze_advise(AnalyzeReport *report, const Settings *settings, Error *error) {
    if (report->advice)
        return true;
    AdviceSubject subject = {report->loaded,    report->terms,
                             report->trial,     report->recording,
                             &report->analysis, report->base.status != STATUS_OK};
    PricedAdvice advice;
    if (!priced_advice_make(&advice, &subject, settings, error))
        return false;
    report->advice = memory_copy(&advice, 1, sizeof advice);
    return true;
}

AnalyzeReport *analyze_report_of(Report *report) {
    return report && report->type == &type ? (AnalyzeReport *)report : NULL;
}
