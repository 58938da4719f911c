#include "api/trace.h"

#include "judge/diagnosis/origins.h"

const char *const picture_extensions[PICTURE_COUNT] = {".html", ".json", ".svg"};

static const char *const verdict_names[] = {[VERDICT_FINISHED] = "unchecked",
                                            [VERDICT_CORRECT] = "correct",
                                            [VERDICT_WRONG] = "wrong",
                                            [VERDICT_FAULT] = "fault"};

// All that a Trace borrows.
struct TracedRun {
    Loaded *loaded;
    Trial trial;
    const char *contract; // empty if the run is not judged
    Diagnosis diagnosis;
    Recording window; // used if the diagnosis's recording starts at another cycle
    Analysis analysis;
    Origin *inferred;
    Text workload, report;
};

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool run_on_image(TracedRun *run, const Settings *settings, Error *error) {
    run->trial.memory = settings->memory.items;
    run->trial.memory_words = (uint32_t)settings->memory.count;
    if (!loaded_accepts_image(run->loaded, run->trial.memory, run->trial.memory_words, error))
        return false;
    diagnosis_make_unchecked(&run->diagnosis, &run->trial);
    text_printf(&run->workload, "on %s", file_name(settings->memory_name));
    return true;
}

static bool run_on_input(TracedRun *run, const Settings *settings, Input input, Error *error) {
    const Kernel *kernel = &run->loaded->kernel;
    Contract contract = loaded_contract(run->loaded, settings);
    if (!diagnosis_make(&run->diagnosis, kernel, contract, input, settings->max_cycles, error))
        return false;
    run->contract = contract_names[contract];
    run->trial.memory = run->diagnosis.start;
    run->trial.memory_words = kernel->workload->memory_words;
    if (kernel->workload->is_tree_walk) {
        shape_format(&run->workload, kernel->workload->shape);
        text_add(&run->workload, ", ");
    }
    score_format_input(&run->workload, input);
    return true;
}

// After a failure there is nothing to free.
static bool traced_run_make(TracedRun *run, Loaded *loaded, const Settings *settings, Input input,
                            Error *error) {
    *run = (TracedRun){.loaded = loaded,
                       .trial = {.program = &loaded->kernel.program,
                                 .machine = loaded->kernel.machine,
                                 .max_cycles = settings->max_cycles},
                       .contract = ""};
    if (!(settings->given & GIVEN(MEMORY) ? run_on_image(run, settings, error)
                                          : run_on_input(run, settings, input, error)))
        return false;
    diagnosis_format(&run->report, &run->diagnosis);
    return true;
}

static void traced_run_free(TracedRun *run) {
    text_free(&run->workload);
    text_free(&run->report);
    memory_free(run->inferred);
    analysis_free(&run->analysis);
    recording_free(&run->window);
    diagnosis_free(&run->diagnosis);
}

// The start of the run, unless the picture would then end before the trouble.
static uint64_t useful_first_cycle(const Diagnosis *diagnosis, Picture picture) {
    const Recording *recording = &diagnosis->recording;
    bool faulted = diagnosis->verdict == VERDICT_FAULT && !recording->truncated;
    size_t trouble = faulted ? recording->events.count : diagnosis_trouble(diagnosis);
    if (picture != PICTURE_PAGE || trouble == NO_EVENT || trouble < MAX_PAGE_EVENTS)
        return recording->first_cycle;
    return recording->first_cycle + recording->events.items[trouble - MAX_PAGE_EVENTS / 2].cycle;
}

// The same execution of the same slot in another recording of the run, or NO_EVENT.
static EventId same_event(const Recording *known, EventId event, const Recording *other) {
    if (event == NO_EVENT)
        return NO_EVENT;
    uint32_t cycle = known->events.items[event].cycle;
    uint64_t other_cycle = known->first_cycle + cycle - other->first_cycle;
    if (other_cycle >= other->cycles)
        return NO_EVENT;
    return recording_first_event(other, (uint32_t)other_cycle) + event -
           recording_first_event(known, cycle);
}

static Trace trace_from(TracedRun *run, Picture picture, uint64_t first_cycle) {
    const Diagnosis *diagnosis = &run->diagnosis;
    const Recording *recording = &diagnosis->recording;
    if (first_cycle != recording->first_cycle) {
        recording_make(&run->window, &run->trial, first_cycle);
        recording = &run->window;
    } else if (picture != PICTURE_SVG) {
        run->inferred = origins_infer(diagnosis, &run->loaded->kernel.program);
    }
    if (picture != PICTURE_PERFETTO)
        analysis_make(&run->analysis, recording);
    return (Trace){
        .recording = recording,
        .analysis = &run->analysis,
        .inferred = run->inferred,
        .workload = text_string(&run->workload),
        .contract = run->contract,
        .verdict = verdict_names[diagnosis->verdict],
        .report = text_string(&run->report),
        .trouble = same_event(&diagnosis->recording, diagnosis_trouble(diagnosis), recording),
    };
}

// A program's file name, with its folders only if the other has the same name.
static const char *short_name(const TraceReport *report, size_t index) {
    const char *own = report->runs[index].loaded->name;
    const char *other = report->runs[report->count - 1 - index].loaded->name;
    return report->count > 1 && !strcmp(file_name(own), file_name(other)) ? own : file_name(own);
}

static bool make_traces(TraceReport *report, Error *error) {
    const TraceRequest *request = &report->request;
    uint64_t first_cycle = 0, longest = 0;
    for (size_t i = 0; i < report->count; i++) {
        const Diagnosis *diagnosis = &report->runs[i].diagnosis;
        first_cycle = MAX(first_cycle, useful_first_cycle(diagnosis, request->picture));
        longest = MAX(longest, diagnosis->recording.run.cycles);
    }
    if (request->first_cycle >= 0)
        first_cycle = (uint64_t)request->first_cycle;
    if (first_cycle && first_cycle >= longest) {
        error_set(error, "from is past the end: the run takes %s cycles", grouped(longest).chars);
        return error_remedy(error, "from", NULL);
    }
    for (size_t i = 0; i < report->count; i++) {
        report->traces[i] = trace_from(&report->runs[i], request->picture, first_cycle);
        report->traces[i].name = short_name(report, i);
        if (*report->traces[i].report)
            report->base.status = STATUS_WRONG;
    }
    return true;
}

void trace_report_draw(FILE *stream, const TraceReport *report) {
    const TraceRequest *request = &report->request;
    if (request->picture == PICTURE_PAGE)
        trace_write_page(stream, report->traces, report->count);
    else if (request->picture == PICTURE_PERFETTO)
        trace_write_perfetto(stream, report->traces, report->count, request->tracks);
    else
        trace_write_svg(stream, report->traces, report->count, request->axis_cycles);
}

static void trace_text(Text *text, const Report *base, Style style) {
    (void)style;
    const TraceReport *report = (const TraceReport *)base;
    for (size_t i = 0; i < report->count; i++) {
        const Trace *trace = &report->traces[i];
        text_printf(text, "%s: %s cycles, %s", trace->name,
                    grouped(trace->recording->run.cycles).chars, trace->verdict);
        if (*trace->contract) {
            text_printf(text, " (contract: %s)", trace->contract);
            loaded_format_shape(text, report->runs[i].loaded);
        }
        text_printf(text, "\n%s", trace->report);
    }
}

static void trace_notes(Text *text, const Report *base) {
    const TraceReport *report = (const TraceReport *)base;
    for (const Trace *trace = report->traces; trace < report->traces + report->count; trace++) {
        const Recording *recording = trace->recording;
        uint32_t shown =
            report->request.picture == PICTURE_PAGE ? trace_page_cycles(trace) : recording->cycles;
        if (shown < recording->run.cycles)
            text_printf(
                text, "The trace holds %s cycles from cycle %s; --from chooses where it starts.\n",
                grouped(shown).chars, grouped(recording->first_cycle).chars);
    }
}

static void trace_json(Json *json, const Report *base) {
    const TraceReport *report = (const TraceReport *)base;
    json_open_array(json, "runs");
    for (const Trace *trace = report->traces; trace < report->traces + report->count; trace++) {
        json_open_object(json, NULL);
        json_string(json, "name", trace->name);
        json_integer(json, "cycles", (int64_t)trace->recording->run.cycles);
        json_string(json, "verdict", trace->verdict);
        json_string(json, "report", trace->report);
        json_close_object(json);
    }
    json_close_array(json);
}

static void release(Report *base) {
    TraceReport *report = (TraceReport *)base;
    for (size_t i = 0; i < report->count; i++)
        traced_run_free(&report->runs[i]);
    memory_free(report->runs);
}

static const ReportType type = {trace_text, trace_json, trace_notes, release};

TraceReport *trace_job(Loaded *kernels, size_t count, const TraceRequest *request,
                       const Settings *settings, Error *error) {
    TraceReport *report = REPORT_NEW(TraceReport, &type);
    report->request = *request;
    report->runs = NEW(TracedRun, count);
    Input input = settings_input(settings);
    while (report->count < count &&
           traced_run_make(&report->runs[report->count], &kernels[report->count], settings, input,
                           error))
        report->count++;
    if (report->count == count && make_traces(report, error))
        return report;
    report_free(&report->base);
    return NULL;
}
