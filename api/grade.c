#include "api/grade.h"

#include "api/load_source.h"
#include "api/score.h"
#include "support/guard.h"
#include "support/parallel.h"

#include <pthread.h>

// A line is made at once, so that a slow program holds up only text and not the kernels after it.
typedef struct {
    bool is_done;
    Status status;
    Text line;
    Error *error; // in place of a line
} Grade;

typedef struct {
    const GradeRequest *request;
    Settings settings; // for each program
    int name_width;
    Grade *grades;
    pthread_mutex_t lock; // of `is_done` and what follows
    size_t delivered;
} Grading;

// Null if the error is not the program's fault.
static const char *verdict_of_error(const Error *error) {
    switch (error->kind) {
    case ERROR_BUILDER:
        return "builder-failed";
    case ERROR_TIMEOUT:
        return "timeout";
    case ERROR_INVALID:
    case ERROR_LIMIT:
    case ERROR_NO_FIT:
        return "invalid";
    default:
        return NULL;
    }
}

static void add_first_line(Text *text, const char *lines) {
    text_add_bytes(text, lines, strcspn(lines, "\n"));
}

// `cycles` is null for a program that is not right.
static void start_row(Text *line, const Grading *grading, const char *name, const char *cycles,
                      const char *verdict) {
    Style style = grading->request->style;
    size_t start = line->length;
    text_printf(line, "%-*s", grading->name_width, name);
    for (char *c = line->chars + start; *c; c++) // a name must not forge a row
        *c = (unsigned char)*c < ' ' ? '?' : *c;
    text_printf(line, " %11s  %s%s%s", cycles ? cycles : "-", cycles ? style.green : style.red,
                verdict, style.reset);
}

static void add_score_row(Text *line, const Grading *grading, const ScoreReport *report) {
    const Judgement *judgement = &report->judgement;
    bool is_right = report->base.status == STATUS_OK;
    Grouped cycles = grouped(judgement->score.cycles);
    start_row(line, grading, report->loaded->name, is_right ? cycles.chars : NULL,
              score_verdict(report));
    text_printf(line, " (contract: %s)", contract_names[judgement->contract]);
    loaded_format_shape(line, report->loaded);
    Text detail = {0};
    if (is_right)
        judgement_format_grounds(&detail, judgement);
    else
        score_format_reason(&detail, report);
    if (is_right && judgement_cycles_vary(judgement))
        text_add(&detail, "; its cycles depend on the input");
    if (is_right && report->loaded->builder.upstream_failure)
        text_add(&detail, "; the take-home's tests fail on it");
    text_add(line, "; ");
    add_first_line(line, text_string(&detail));
    text_free(&detail);
}

static void add_score(Text *line, const Grading *grading, const ScoreReport *report) {
    if (!grading->request->as_json) {
        add_score_row(line, grading, report);
        return;
    }
    Json *json = json_to_text(line);
    report_json(json, &report->base);
    json_finish(json);
}

static void add_refusal(Text *line, const Grading *grading, const char *path, const Error *error) {
    const char *verdict = verdict_of_error(error);
    if (!grading->request->as_json) {
        size_t length = strlen(path);
        bool repeats_path =
            !strncmp(error->message, path, length) && !strncmp(error->message + length, ": ", 2);
        start_row(line, grading, path, NULL, verdict);
        text_add(line, "; ");
        add_first_line(line, error->message + (repeats_path ? length + 2 : 0));
        return;
    }
    Json *json = json_to_text(line);
    json_open_object(json, NULL);
    json_string(json, "program", path);
    json_string(json, "verdict", verdict);
    json_bool(json, "correct", false);
    json_string(json, "error", error->message);
    json_close_object(json);
    json_finish(json);
}

static void grade_one(Grade *grade, const Grading *grading, const char *path) {
    Loaded loaded = {0};
    Error error;
    bool is_loaded = load_file(&loaded, path, &grading->settings, &error);
    ScoreReport *report = is_loaded ? score_job(&loaded, &grading->settings, &error) : NULL;
    if (report) {
        grade->status = report->base.status;
        report->omits_diagnosis = true;
        add_score(&grade->line, grading, report);
        report_free(&report->base);
    } else if (verdict_of_error(&error) && !(is_loaded && loaded.has_reference)) {
        grade->status = STATUS_WRONG;
        add_refusal(&grade->line, grading, path, &error);
    } else {
        grade->status = STATUS_ERROR;
        grade->error = memory_copy(&error, 1, sizeof error);
    }
    text_add_char(&grade->line, '\n');
    loaded_free(&loaded);
}

static void grade_and_deliver(void *context, size_t index, unsigned worker) {
    (void)worker;
    Grading *grading = context;
    const GradeRequest *request = grading->request;
    grade_one(&grading->grades[index], grading, request->paths[index]);

    Deferred held;
    guard_lock(&held, &grading->lock);
    grading->grades[index].is_done = true;
    for (Grade *grade; grading->delivered < request->count &&
                       (grade = &grading->grades[grading->delivered])->is_done;
         grading->delivered++) {
        request->on_result(request->context, grade->error ? NULL : grade->line.chars, grade->error);
        text_free(&grade->line);
        memory_free(grade->error);
    }
    guard_unlock(&held);
}

// A mistake in the reference must not pass for one in every program.
static bool check_reference(const Settings *settings, Error *error) {
    if (!(settings->given & GIVEN(REFERENCE)))
        return true;
    Workload *workload = source_parse(&settings->reference, settings, error);
    bool is_sound = workload;
    workload_free(workload);
    return is_sound;
}

bool grade_job(const GradeRequest *request, const Settings *settings, Status *status,
               Error *error) {
    if (!check_reference(settings, error))
        return false;
    Grading grading = {.request = request,
                       .settings = *settings,
                       .grades = NEW(Grade, request->count),
                       .lock = PTHREAD_MUTEX_INITIALIZER};
    grading.settings.inputs = NULL;
    grading.settings.monitor.report = NULL;
    if (request->count > 1)
        grading.settings.jobs = 1;
    for (size_t i = 0; i < request->count; i++)
        grading.name_width = MAX(grading.name_width, (int)strlen(request->paths[i]));
    parallel_for(request->count, settings->jobs, grade_and_deliver, &grading);
    *status = STATUS_OK;
    for (size_t i = 0; i < request->count; i++)
        *status = MAX(*status, grading.grades[i].status);
    memory_free(grading.grades);
    return true;
}
