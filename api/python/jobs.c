// The jobs of api/, and their reports, which Python holds in capsules until it wants them printed.
#include "api/analyze.h"
#include "api/generate/job.h"
#include "api/pack/job.h"
#include "api/prove.h"
#include "api/python/bundles.h"
#include "api/python/first_fit.h"
#include "api/score.h"
#include "api/trace.h"
#include "isa/origin.h"

static const char capsule_name[] = "vliw.report";

enum { MAX_PROGRAMS = 2 };

typedef enum {
    JOB_LOAD,
    JOB_FIRST_FIT,
    JOB_SCORE,
    JOB_PROVE,
    JOB_ANALYZE,
    JOB_PACK,
    JOB_GENERATE,
    JOB_PAGE,
    JOB_PERFETTO
} JobName;
static const char *const job_names[] = {"load", "first_fit", "score", "prove",    "analyze",
                                        "pack", "generate",  "page",  "perfetto", NULL};

// What a capsule owns.
typedef struct {
    JobName job;
    Loaded kernels[MAX_PROGRAMS];
    size_t kernel_count;
    unsigned jobs;
    Report *report; // null for the first two jobs
} Outcome;

typedef struct {
    PyObject *programs, *flags;
    const char *python;
    JobName job;
    Settings settings;
    atomic_bool stop;
    size_t count;
    Program read[MAX_PROGRAMS];      // each is either this
    const char *paths[MAX_PROGRAMS]; // or this
    Outcome *outcome;
} JobCall;

static void outcome_free(Outcome *outcome) {
    report_free(outcome->report);
    for (size_t i = 0; i < outcome->kernel_count; i++)
        loaded_free(&outcome->kernels[i]);
    memory_free(outcome);
}

static bool set_flag(Settings *settings, PyObject *flag, Error *error) {
    const char *name, *value;
    Py_ssize_t size;
    int is_content;
    if (!PyArg_ParseTuple(flag, "sy#p", &name, &value, &size, &is_content))
        return false;
    SettingId id = setting_find(name);
    if (id == SETTING_COUNT)
        return error_set(error, "there is no setting called %s", name);
    if (is_content && id == SETTING_MEMORY) {
        size_t count = (size_t)size / sizeof(uint32_t);
        if (count > MAX_MEMORY_WORDS)
            return error_raise(error, ERROR_LIMIT, "memory has more than the limit of %s words",
                               grouped(MAX_MEMORY_WORDS).chars);
        settings_set_memory(settings, (const void *)value, count);
        return true;
    }
    if (strlen(value) != (size_t)size)
        return error_set(error, "%s holds a zero character", name);
    if (is_content && !setting_is_number(id))
        return settings_set_source(settings, id, &(Source){name, value, (size_t)size}, error);
    return settings_set(settings, id, value, error);
}

static bool add_names(Program *program, PyObject *names) {
    for (Py_ssize_t i = 0; i < Py_SIZE(names); i++) {
        const char *name;
        unsigned address, length;
        if (!PyArg_ParseTuple(PyList_GetItem(names, i), "IIy", &address, &length, &name))
            return false;
        program_add_name(program, name, address, length);
    }
    return true;
}

static bool add_sources(Program *program, PyObject *sources) {
    for (Py_ssize_t i = 0; i < Py_SIZE(sources); i++) {
        const char *path, *text;
        if (!PyArg_ParseTuple(PyList_GetItem(sources, i), "yy", &path, &text))
            return false;
        program_add_source(program, path, text);
    }
    return true;
}

static bool read_program(JobCall *call, size_t index, Error *error) {
    PyObject *given = PyTuple_GetItem(call->programs, (Py_ssize_t)index), *list, *names, *sources;
    if (PyBytes_Check(given))
        return PyBytes_AsStringAndSize(given, (char **)&call->paths[index], NULL) == 0;
    const char *origins;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(given, "O!O!O!y#", &PyList_Type, &list, &PyList_Type, &names,
                          &PyList_Type, &sources, &origins, &size))
        return false;
    Program *program = &call->read[index];
    bool jumps, keeps_debug = size || call->settings.checks_debug_slots || call->job == JOB_LOAD;
    BundleRequest request = {.machine = &call->settings.machine,
                             .debug = keeps_debug ? DEBUG_KEEP : DEBUG_DROP};
    if (!bundles_read(program, list, &request, &jumps, error))
        return false;
    builder_set_origins(program, (const void *)origins, (size_t)size / sizeof(uint32_t));
    return add_names(program, names) && add_sources(program, sources);
}

static Report *start_job(Outcome *outcome, const Settings *settings, Error *error) {
    Loaded *first = &outcome->kernels[0];
    TraceRequest trace = {.picture = outcome->job == JOB_PAGE ? PICTURE_PAGE : PICTURE_PERFETTO,
                          .first_cycle = -1,
                          .tracks.scratch = true};
    switch (outcome->job) {
    case JOB_SCORE:
        return (Report *)score_job(first, settings, error);
    case JOB_PROVE:
        return (Report *)prove_job(first, outcome->kernel_count > 1 ? first + 1 : NULL, settings,
                                   error);
    case JOB_ANALYZE:
        return (Report *)analyze_job(first, settings, error);
    case JOB_PACK:
        return (Report *)pack_job(first, settings, error);
    case JOB_GENERATE:
        return (Report *)generate_job(NULL, settings, error);
    default:
        return (Report *)trace_job(first, outcome->kernel_count, &trace, settings, error);
    }
}

// Touches nothing of Python's.
static bool load_and_work(void *context, Error *error) {
    JobCall *call = context;
    Outcome *outcome = call->outcome;
    for (size_t i = 0; i < call->count; outcome->kernel_count = ++i) {
        Loaded *loaded = &outcome->kernels[i];
        if (call->paths[i] ? !load_file(loaded, call->paths[i], &call->settings, error)
                           : !load_program(loaded, &call->read[i], i ? "other" : "instrs",
                                           &call->settings, error))
            return false;
    }
    if (call->job == JOB_FIRST_FIT)
        return first_fit(&outcome->kernels[0].kernel.program, &call->settings.machine, error);
    if (call->job == JOB_LOAD)
        return true;
    outcome->report = start_job(outcome, &call->settings, error);
    bool is_verdict = call->job == JOB_SCORE || call->job == JOB_PROVE;
    if (outcome->report && is_verdict && outcome->report->status != STATUS_OK && call->paths[0])
        load_lines(&outcome->kernels[0], &call->settings);
    return outcome->report;
}

static bool run_call(void *context, Error *error) {
    JobCall *call = context;
    call->settings = settings_default();
    call->settings.python = call->python;
    call->settings.monitor.stop = &call->stop;
    call->settings.wants_lines = call->job == JOB_ANALYZE || call->job == JOB_PAGE;
    bool ok = true;
    for (Py_ssize_t i = 0; ok && i < Py_SIZE(call->flags); i++)
        ok = set_flag(&call->settings, PyList_GetItem(call->flags, i), error);
    for (size_t i = 0; ok && i < call->count; i++)
        ok = read_program(call, i, error);
    call->outcome = NEW(Outcome, 1);
    call->outcome->job = call->job;
    call->outcome->jobs = call->settings.jobs;
    ok = ok && binding_run_released(load_and_work, call, &call->stop, error);
    for (size_t i = 0; i < call->count; i++)
        program_free(&call->read[i]);
    settings_free(&call->settings);
    if (!ok)
        outcome_free(call->outcome);
    return ok;
}

static void destroy_capsule(PyObject *capsule) {
    outcome_free(PyCapsule_GetPointer(capsule, capsule_name));
}

PyObject *core_job(PyObject *module, PyObject *arguments) {
    (void)module;
    JobCall call = {0};
    const char *name;
    if (!PyArg_ParseTuple(arguments, "sO!O!y", &name, &PyTuple_Type, &call.programs, &PyList_Type,
                          &call.flags, &call.python))
        return NULL;
    while (job_names[call.job] && strcmp(job_names[call.job], name) != 0)
        call.job++;
    call.count = (size_t)Py_SIZE(call.programs);
    if (!job_names[call.job] || call.count > MAX_PROGRAMS ||
        !call.count != (call.job == JOB_GENERATE))
        return PyErr_Format(PyExc_TypeError, "there is no job %s on %zu programs", name,
                            call.count);
    if (!binding_run(run_call, &call))
        return NULL;
    PyObject *capsule = PyCapsule_New(call.outcome, capsule_name, destroy_capsule);
    if (!capsule)
        outcome_free(call.outcome);
    return capsule;
}

typedef struct {
    const Outcome *outcome;
    int as_json;
    Text text;
    PyObject *result;
} Rendering;

static void close_stream(void *stream) {
    fclose(stream);
}

static void draw(Text *text, const TraceReport *report) {
    char *bytes = NULL;
    size_t count = 0;
    FILE *stream = open_memstream(&bytes, &count);
    if (!stream)
        guard_escape();
    Deferred closing;
    guard_defer(&closing, close_stream, stream);
    trace_report_draw(stream, report);
    if (fflush(stream) || ferror(stream))
        guard_escape();
    text_add_bytes(text, bytes, count);
    guard_cancel(&closing);
    fclose(stream);
    free(bytes);
}

static bool print_report(void *context, Error *error) {
    (void)error;
    Rendering *rendering = context;
    const Outcome *outcome = rendering->outcome;
    if (rendering->as_json) {
        Json *json = json_to_text(&rendering->text);
        report_json(json, outcome->report);
        json_finish(json);
    } else if (outcome->job == JOB_PAGE || outcome->job == JOB_PERFETTO) {
        draw(&rendering->text, (const TraceReport *)outcome->report);
    } else {
        report_text(&rendering->text, outcome->report, (Style){"", "", "", "", "", ""});
    }
    return true;
}

static bool print_to_string(void *context, Error *error) {
    Rendering *rendering = context;
    atomic_bool stop = false;
    if (binding_run_released(print_report, rendering, &stop, error))
        rendering->result = binding_string(text_string(&rendering->text), rendering->text.length);
    text_free(&rendering->text);
    return rendering->result;
}

PyObject *core_print(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule;
    Rendering rendering = {0};
    if (!PyArg_ParseTuple(arguments, "Op", &capsule, &rendering.as_json) ||
        !(rendering.outcome = PyCapsule_GetPointer(capsule, capsule_name)))
        return NULL;
    if (!rendering.outcome->report)
        return PyErr_Format(PyExc_TypeError, "that job has no report");
    return binding_run(print_to_string, &rendering) ? rendering.result : NULL;
}

typedef struct {
    AnalyzeReport *report;
    Settings settings;
    atomic_bool stop;
} Advising;

static bool advise(void *context, Error *error) {
    Advising *advising = context;
    return analyze_advise(advising->report, &advising->settings, error);
}

static bool advise_released(void *context, Error *error) {
    Advising *advising = context;
    return binding_run_released(advise, advising, &advising->stop, error);
}

PyObject *core_advise(PyObject *module, PyObject *capsule) {
    (void)module;
    const Outcome *outcome = PyCapsule_GetPointer(capsule, capsule_name);
    if (!outcome)
        return NULL;
    if (outcome->job != JOB_ANALYZE)
        return PyErr_Format(PyExc_TypeError, "only an analysis has advice");
    Advising advising = {(AnalyzeReport *)outcome->report, settings_default(), false};
    advising.settings.jobs = outcome->jobs;
    advising.settings.monitor.stop = &advising.stop;
    return binding_run(advise_released, &advising) ? Py_BuildValue("") : NULL;
}

PyObject *core_figures(PyObject *module, PyObject *capsule) {
    (void)module;
    const Outcome *outcome = PyCapsule_GetPointer(capsule, capsule_name);
    if (!outcome || outcome->job != JOB_SCORE)
        return outcome ? PyDict_New() : NULL;
    const Score *score = &((const ScoreReport *)outcome->report)->judgement.score;
    return Py_BuildValue("{sKsN}", "cycles", (unsigned long long)score->cycles, "correct",
                         PyBool_FromLong(score->correct));
}

static bool write_bundles(void *context, Error *error) {
    (void)error;
    Rendering *rendering = context;
    const Outcome *outcome = rendering->outcome;
    const Program *program = &outcome->kernels[0].kernel.program;
    if (outcome->job == JOB_PACK)
        program = pack_report_program((const PackReport *)outcome->report);
    else if (outcome->job == JOB_GENERATE)
        program = &((const GenerateReport *)outcome->report)->loaded.kernel.program;
    return (rendering->result = bundles_write(program));
}

PyObject *core_bundles(PyObject *module, PyObject *capsule) {
    (void)module;
    Rendering rendering = {.outcome = PyCapsule_GetPointer(capsule, capsule_name)};
    return rendering.outcome && binding_run(write_bundles, &rendering) ? rendering.result : NULL;
}
