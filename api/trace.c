#include "api/trace.h"

#include "api/score.h"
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
    Inferred inferred;
    TraceRegion regions[MAX_REGIONS];
    uint32_t region_count;
    Text workload, grounds, report;
};

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

// Judges one run against the kernel's workload.
static bool run_on_input(TracedRun *run, const Settings *settings, Input input, Error *error) {
    const Kernel *kernel = &run->loaded->kernel;
    const Workload *workload = kernel->workload;
    Contract contract = loaded_contract(run->loaded, settings);
    if (!diagnosis_make(&run->diagnosis, kernel, contract, input, settings->max_cycles, error))
        return false;
    run->contract = contract_names[contract];
    run->trial.memory = run->diagnosis.start;
    run->trial.memory_words = workload->memory_words;
    for (const Region *at = workload->regions; at < workload->regions + workload->region_count;
         at++)
        run->regions[run->region_count++] = (TraceRegion){at->name, at->start, at->length};
    if (workload->is_tree_walk) {
        shape_format(&run->workload, workload->shape);
        text_add(&run->workload, ", ");
    }
    return true;
}

// Whether an image is plainly meant as an input of the workload, as one from the prover is.
static bool is_workload_input(const Loaded *loaded, const Image *image) {
    const Workload *workload = loaded->kernel.workload;
    if (image->count != workload->memory_words || !workload->is_tree_walk)
        return image->count == workload->memory_words && loaded->has_reference;
    Layout layout = shape_layout(workload->shape);
    uint32_t header[HEADER_WORDS];
    shape_header(workload->shape, header);
    bool is_input = memcmp(image->items, header, sizeof header) == 0;
    for (uint32_t at = layout.indices; at < layout.values; at++)
        is_input &= image->items[at] == 0;
    return is_input;
}

static bool run_on_image(TracedRun *run, const Settings *settings, Error *error) {
    const Image *image = &settings->memory;
    if (!loaded_accepts_image(run->loaded, image->items, image->count, error))
        return false;
    if (is_workload_input(run->loaded, image)) {
        if (!run_on_input(run, settings, (Input){.image = image->items}, error))
            return false;
        if (run->diagnosis.verdict == VERDICT_CORRECT)
            text_add(&run->grounds, "right on this input");
    } else {
        run->trial.memory = image->items;
        run->trial.memory_words = (uint32_t)image->count;
        diagnosis_make_unchecked(&run->diagnosis, &run->trial);
    }
    text_printf(&run->workload, "on %s", file_name(settings->memory_name));
    return true;
}

// Shows the settings' input, unless scoring finds one on which the kernel fails.
static bool run_scored(TracedRun *run, const Settings *settings, Error *error) {
    ScoreReport *scored = score_job(run->loaded, settings, error);
    if (!scored)
        return false;
    const Score *score = &scored->judgement.score;
    Input first = settings_input(settings), shown = score->correct ? first : score->worst;
    bool has_run = run_on_input(run, settings, shown, error);
    if (has_run) {
        score_format_input(&run->workload, shown);
        if (score->correct) {
            judgement_format_grounds(&run->grounds, &scored->judgement);
        } else if (shown.image || shown.seed != first.seed) {
            text_add(&run->grounds, "right with ");
            score_format_input(&run->grounds, first);
            text_add(&run->grounds, ", but not with ");
            score_format_input(&run->grounds, shown);
        }
    }
    report_free(&scored->base);
    return has_run;
}

// After a failure there is nothing to free.
static bool traced_run_make(TracedRun *run, Loaded *loaded, const Settings *settings,
                            Error *error) {
    *run = (TracedRun){.loaded = loaded,
                       .trial = {.program = &loaded->kernel.program,
                                 .machine = loaded->kernel.machine,
                                 .max_cycles = settings->max_cycles},
                       .contract = ""};
    if (!(settings->given & GIVEN(MEMORY) ? run_on_image(run, settings, error)
                                          : run_scored(run, settings, error)))
        return false;
    diagnosis_format(&run->report, &run->diagnosis);
    return true;
}

static void traced_run_free(TracedRun *run) {
    text_free(&run->workload);
    text_free(&run->grounds);
    text_free(&run->report);
    inferred_free(&run->inferred);
    analysis_free(&run->analysis);
    recording_free(&run->window);
    diagnosis_free(&run->diagnosis);
}

// The start of the recording, unless a page would then end before the trouble.
static uint64_t useful_first_cycle(const Diagnosis *diagnosis, Picture picture) {
    const Recording *recording = &diagnosis->recording;
    EventId suspect = diagnosis_trouble(diagnosis);
    uint64_t start = recording->first_cycle, trouble = start;
    if (diagnosis->verdict == VERDICT_FAULT)
        trouble = recording->run.fault.cycle;
    else if (suspect != NO_EVENT)
        trouble = start + recording->events.items[suspect].cycle + 1;
    if (picture != PICTURE_PAGE || trouble <= start + page_cycles(recording))
        return start;
    return trouble - MIN(trouble, page_lead_cycles(&recording->machine));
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
    if (picture != PICTURE_PERFETTO) {
        analysis_make(&run->analysis, recording);
        analysis_cover_run(&run->analysis, recording, &run->trial);
    }
    return (Trace){
        .recording = recording,
        .analysis = &run->analysis,
        .inferred = run->inferred.origins,
        .walkers = run->inferred.walkers,
        .regions = run->regions,
        .region_count = run->region_count,
        .grounds = text_string(&run->grounds),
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
        uint64_t cycles = trace->recording->run.cycles;
        text_printf(text, "%s: %s cycle%s, %s", trace->name, grouped(cycles).chars, plural(cycles),
                    trace->verdict);
        if (*trace->contract) {
            text_printf(text, " (contract: %s)", trace->contract);
            loaded_format_shape(text, report->runs[i].loaded);
        }
        text_printf(text, "%s%s\n%s", *trace->grounds ? ", " : "", trace->grounds, trace->report);
    }
}

static void trace_notes(Text *text, const Report *base) {
    const TraceReport *report = (const TraceReport *)base;
    for (const Trace *trace = report->traces; trace < report->traces + report->count; trace++) {
        const Recording *recording = trace->recording;
        uint32_t shown =
            report->request.picture == PICTURE_PAGE ? page_cycles(recording) : recording->cycles;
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
        json_string(json, "grounds", trace->grounds);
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
    // Two kernels get the same inputs.
    Settings seeded = *settings;
    seeded.seed = settings_input(settings).seed;
    seeded.given |= GIVEN(SEED);
    while (report->count < count &&
           traced_run_make(&report->runs[report->count], &kernels[report->count], &seeded, error))
        report->count++;
    if (report->count == count && make_traces(report, error))
        return report;
    report_free(&report->base);
    return NULL;
}
