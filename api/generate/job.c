#include "api/generate/job.h"

#include "api/load_source.h"
#include "api/pack/plan_report.h"
#include "judge/workloads/walk.h"

// A plan file, with what it achieved as comments.
static void add_plan(Text *text, const GenerateReport *report) {
    static const char *const lookup_names[] = {"select", "record", "child", "gather"};
    text_printf(text, "# bounds in cycles: arithmetic %.1f", report->bound.arithmetic);
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++)
        text_printf(text, ", %s %.1f", engine_names[engine], report->bound.engines[engine]);
    text_add(text, "\n# lookups by depth:");
    for (uint32_t depth = 0; depth < shape_depths(report->loaded.kernel.workload->shape); depth++)
        text_printf(text, " %s", lookup_names[plan_lookup(&report->plan, depth)]);
    text_add_char(text, '\n');
    plan_format(text, &report->plan, "\n");
    text_add_char(text, '\n');
}

static void generate_text(Text *text, const Report *base, Style style) {
    const GenerateReport *report = (const GenerateReport *)base;
    Shape shape = report->loaded.kernel.workload->shape;
    size_t start = text->length;
    text_printf(text, "%s%s cycles, correct under contract %s",
                report->shows_plan && report->is_planned ? "# " : "",
                grouped(report->judgement.score.cycles).chars,
                contract_names[report->judgement.contract]);
    if (report->is_planned)
        text_printf(text, " (height %u, rounds %u, batch %u; bound %s)", shape.height, shape.rounds,
                    shape.batch, grouped(report->bound.cycles).chars);
    text_add(text, "; ");
    judgement_format_grounds(text, &report->judgement);
    text_add_char(text, '\n');
    remarks_text(text, &report->loaded.remarks, report->loaded.name, style);
    if (report->shows_plan && report->is_planned)
        add_plan(text, report);
    else if (report->shows_plan)
        plan_report_text(text, start, &report->plan);
}

static void generate_json(Json *json, const Report *base) {
    const GenerateReport *report = (const GenerateReport *)base;
    json_integer(json, "cycles", (int64_t)report->judgement.score.cycles);
    json_string(json, "contract", contract_names[report->judgement.contract]);
    json_bool(json, "correct", true);
    json_string(json, "proof", judgement_proof_name(&report->judgement));
    json_string(json, "output", report->output);
    if (!report->is_planned) {
        remarks_json(json, &report->loaded.remarks);
        plan_json(json, "plan", &report->plan);
        return;
    }
    json_integer(json, "bound", report->bound.cycles);
    json_open_object(json, "bounds");
    json_number(json, "arithmetic", report->bound.arithmetic);
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++)
        json_number(json, engine_names[engine], report->bound.engines[engine]);
    json_close_object(json);
    plan_json(json, "plan", &report->plan);
}

static void release(Report *base) {
    GenerateReport *report = (GenerateReport *)base;
    judgement_free(&report->judgement);
    loaded_free(&report->loaded);
}

static const ReportType type = {generate_text, generate_json, NULL, release};

static GenerateReport *judged(GenerateReport *report, bool is_made, const Settings *settings,
                              Error *error) {
    if (is_made &&
        judgement_require(&report->judgement, &report->loaded.kernel,
                          settings_contract(settings, CONTRACT_EXACT), &settings->monitor, error))
        return report;
    if (error->kind == ERROR_WRONG) // the user gave us no kernel, so the fault is ours
        error_kind(error, ERROR_INTERNAL);
    report_free(&report->base);
    return NULL;
}

Target settings_target(const Settings *settings) {
    return (Target){settings->shape, settings_contract(settings, CONTRACT_EXACT),
                    settings->machine};
}

GenerateReport *generate_report(Generated *generated, Workload *workload, const Judgement *known,
                                const Settings *settings, Error *error) {
    GenerateReport *report = REPORT_NEW(GenerateReport, &type);
    report->loaded = loaded_start("the generated kernel", settings);
    report->loaded.has_reference = false;
    report->loaded.kernel.program = generated->program;
    report->loaded.kernel.workload = workload ? workload : walk_workload(settings->shape);
    generated->program = (Program){0};
    report->is_planned = !workload;
    report->plan = generated->plan;
    report->bound = generated->bound;
    report->shows_plan = settings->shows_plan;
    if (!known)
        return judged(report, true, settings, error);
    report->judgement = *known;
    return report;
}

static GenerateReport *compile(const Source *source, const Settings *settings, Error *error) {
    GenerateReport *report = REPORT_NEW(GenerateReport, &type);
    Loaded *loaded = &report->loaded;
    *loaded = loaded_start(source->path, settings);
    FlowOptions options = {.search = settings_search(settings, DEFAULT_SEARCH),
                           .passes = settings->passes};
    options.passes.remarks = &loaded->remarks;
    options.passes.given = &settings->plan;
    report->plan = plan_plain();
    options.passes.chosen = &report->plan;
    report->shows_plan = settings->shows_plan;
    return judged(report, source_compile(&loaded->kernel, source, settings, &options, error),
                  settings, error);
}

GenerateReport *generate_job(const Source *source, const Settings *settings, Error *error) {
    if (!settings_check_plan(settings, source ? PLAN_FOR_PROGRAMS : PLAN_FOR_WALKS, error))
        return NULL;
    if (source)
        return compile(source, settings, error);
    Target target = settings_target(settings);
    SearchOptions search = settings_search(settings, GENERATE_SEARCH);
    Generated generated;
    return generate_unscored(&generated, &target, &settings->plan, &search, error)
               ? generate_report(&generated, NULL, NULL, settings, error)
               : NULL;
}
