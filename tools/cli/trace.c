#include "tools/cli/command.h"

#include "isa/formats/formats.h"
#include "judge/diagnosis/origins.h"
#include "tools/cli/trace_flags.h"
#include "traces/trace.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

typedef enum { PICTURE_PAGE, PICTURE_PERFETTO, PICTURE_SVG, PICTURE_COUNT } Picture;
static const char *const extensions[PICTURE_COUNT] = {".html", ".json", ".svg"};

static const char *const verdict_names[] = {[VERDICT_FINISHED] = "unchecked",
                                            [VERDICT_CORRECT] = "correct",
                                            [VERDICT_WRONG] = "wrong",
                                            [VERDICT_FAULT] = "fault"};

typedef struct {
    const Invocation *invocation;
    Picture picture;
    int64_t first_cycle; // negative unless given
    int64_t axis_cycles;
    bool has_memory;
    Image memory;
} Request;

// A program that is being traced, and all that its Trace borrows.
typedef struct {
    Kernel kernel;
    Diagnosis diagnosis;
    Recording window; // used if the diagnosis's recording starts at another cycle
    Analysis analysis;
    Origin *inferred;
    Text workload, report;
} Subject;

static bool same_file(const char *path, const char *other) {
    struct stat a, b;
    return other && stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool read_request(Request *request, Error *error) {
    const Invocation *invocation = request->invocation;
    const char *output = invocation->output, *memory = flag_value(invocation, "memory");
    while (output && request->picture < PICTURE_COUNT &&
           !path_has_extension(output, extensions[request->picture]))
        request->picture++;
    if (!output || request->picture == PICTURE_COUNT)
        return error_set(error, "trace needs -o FILE, ending in .html (the viewer), .json "
                                "(Perfetto) or .svg");
    for (int i = 0; i < invocation->argument_count; i++)
        if (same_file(output, invocation->arguments[i]) || same_file(output, memory))
            return error_set(error, "%s is an input, and the trace would replace it", output);
    if (!flag_integer(invocation, "from", 0, INT64_MAX, &request->first_cycle, error) ||
        !flag_integer(invocation, "axis", 1, MAX_RECORDED_CYCLE, &request->axis_cycles, error))
        return false;
    request->has_memory = memory;
    return !memory || image_read(&request->memory, memory, error);
}

static Trial subject_trial(const Subject *subject, const Request *request) {
    const Kernel *kernel = &subject->kernel;
    return (Trial){&kernel->program, kernel->machine,
                   request->has_memory ? request->memory.items : subject->diagnosis.start,
                   request->has_memory ? (uint32_t)request->memory.count
                                       : kernel->workload->memory_words,
                   request->invocation->score.max_cycles};
}

static void describe_input(Text *text, const Workload *workload, Input input) {
    Shape shape = workload->shape;
    if (workload->is_tree_walk)
        text_printf(text, "height %u, %u rounds, batch %u, ", shape.height, shape.rounds,
                    shape.batch);
    text_printf(text, "%sseed %" PRIu64, input.wide ? "wide " : "", input.seed);
}

// After a failure there is nothing to free.
static bool subject_run(Subject *subject, const char *path, const Request *request, Error *error) {
    const Invocation *invocation = request->invocation;
    if (!kernel_load(&subject->kernel, path, &invocation->load, error))
        return false;
    Input input = invocation_input(invocation);
    if (request->has_memory) {
        Trial trial = subject_trial(subject, request);
        diagnosis_make_unchecked(&subject->diagnosis, &trial);
        text_printf(&subject->workload, "on %s", basename(flag_value(invocation, "memory")));
    } else if (diagnosis_make(&subject->diagnosis, &subject->kernel, invocation->score.contract,
                              input, invocation->score.max_cycles, error)) {
        describe_input(&subject->workload, subject->kernel.workload, input);
    } else {
        kernel_free(&subject->kernel);
        return false;
    }
    diagnosis_format(&subject->report, &subject->diagnosis);
    return true;
}

static void subject_free(Subject *subject) {
    text_free(&subject->workload);
    text_free(&subject->report);
    memory_free(subject->inferred);
    analysis_free(&subject->analysis);
    recording_free(&subject->window);
    diagnosis_free(&subject->diagnosis);
    kernel_free(&subject->kernel);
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

static Trace subject_trace(Subject *subject, const Request *request, uint64_t first_cycle) {
    const Diagnosis *diagnosis = &subject->diagnosis;
    const Recording *recording = &diagnosis->recording;
    if (first_cycle != recording->first_cycle) {
        Trial trial = subject_trial(subject, request);
        recording_make(&subject->window, &trial, first_cycle);
        recording = &subject->window;
    } else if (request->picture != PICTURE_SVG) {
        subject->inferred = origins_infer(diagnosis, &subject->kernel.program);
    }
    if (request->picture != PICTURE_PERFETTO)
        analysis_make(&subject->analysis, recording);
    return (Trace){
        .recording = recording,
        .analysis = &subject->analysis,
        .inferred = subject->inferred,
        .workload = text_string(&subject->workload),
        .contract = request->has_memory ? "" : contract_names[request->invocation->score.contract],
        .verdict = verdict_names[diagnosis->verdict],
        .report = text_string(&subject->report),
        .trouble = same_event(&diagnosis->recording, diagnosis_trouble(diagnosis), recording),
    };
}

// A program's file name, with its folders only if the other has the same name.
static const char *short_name(const Invocation *invocation, int index) {
    char **paths = invocation->arguments;
    bool clash = invocation->argument_count > 1 && !strcmp(basename(paths[0]), basename(paths[1]));
    return clash ? paths[index] : basename(paths[index]);
}

static bool write_picture(const Request *request, const Trace *traces, size_t count, Error *error) {
    const Invocation *invocation = request->invocation;
    Output output;
    if (!output_open(&output, invocation->output, error))
        return false;
    PerfettoOptions tracks = {flag_value(invocation, "scratch"), flag_value(invocation, "flows")};
    if (request->picture == PICTURE_PAGE)
        trace_write_page(output.stream, traces, count);
    else if (request->picture == PICTURE_PERFETTO)
        trace_write_perfetto(output.stream, traces, count, tracks);
    else
        trace_write_svg(output.stream, traces, count, (uint32_t)request->axis_cycles);
    return output_commit(&output, error);
}

static void print_outcome(const Trace *trace, Picture picture) {
    const Recording *recording = trace->recording;
    printf("%s: %s cycles, %s", trace->name, grouped(recording->run.cycles).chars, trace->verdict);
    if (*trace->contract)
        printf(" (contract: %s)", trace->contract);
    printf("\n%s", trace->report);
    uint32_t shown = picture == PICTURE_PAGE ? trace_page_cycles(trace) : recording->cycles;
    if (shown < recording->run.cycles)
        fprintf(stderr,
                "The trace holds %s cycles from cycle %s; --from chooses where it starts.\n",
                grouped(shown).chars, grouped(recording->first_cycle).chars);
}

static Status trace_subjects(Subject *subjects, int count, const Request *request) {
    uint64_t first_cycle = 0, longest = 0;
    for (int i = 0; i < count; i++) {
        const Diagnosis *diagnosis = &subjects[i].diagnosis;
        first_cycle = MAX(first_cycle, useful_first_cycle(diagnosis, request->picture));
        longest = MAX(longest, diagnosis->recording.run.cycles);
    }
    if (request->first_cycle >= 0)
        first_cycle = (uint64_t)request->first_cycle;
    if (first_cycle && first_cycle >= longest)
        return fail_with("--from is past the end: the run takes %s cycles", grouped(longest).chars);

    Trace traces[MAX_TRACES];
    for (int i = 0; i < count; i++) {
        traces[i] = subject_trace(&subjects[i], request, first_cycle);
        traces[i].name = short_name(request->invocation, i);
    }
    Error error;
    if (!write_picture(request, traces, (size_t)count, &error))
        return fail(&error);
    Status status = STATUS_OK;
    for (int i = 0; i < count; i++) {
        print_outcome(&traces[i], request->picture);
        status = *traces[i].report ? STATUS_WRONG : status;
    }
    return status;
}

static Status run(const Invocation *invocation) {
    Error error;
    Request request = {.invocation = invocation, .first_cycle = -1};
    Subject subjects[MAX_TRACES] = {0};
    int count = 0;
    bool ok = read_request(&request, &error);
    while (ok && count < invocation->argument_count) {
        ok = subject_run(&subjects[count], invocation->arguments[count], &request, &error);
        count += ok;
    }
    Status status = ok ? trace_subjects(subjects, count, &request) : fail(&error);
    for (int i = 0; i < count; i++)
        subject_free(&subjects[i]);
    ARRAY_FREE(request.memory);
    return status;
}

const Command trace_command = {
    .name = "trace",
    .arguments = "PROGRAM [OTHER]",
    .summary = "Write a run as a viewer page, a Perfetto trace or a picture",
    .description =
        "The output's extension picks the format: .html is the viewer, in one file that works\n"
        "offline; .json is for Perfetto; .svg shows utilisation over time. Two programs share\n"
        "one time axis. A wrong or faulting program is traced too, and the status is then 1.",
    .example = "vliw trace perf_takehome.py -o trace.html\n"
               "vliw trace before.json after.json -o both.svg",
    .min_arguments = 1,
    .max_arguments = MAX_TRACES,
    .takes = TAKES_PROGRAM | TAKES_INPUT | TAKES_OUTPUT,
    .contract = CONTRACT_VALUES,
    .flags =
        (const Flag[]){
            TRACE_FLAGS,
            {"scratch", NULL, ".json: add tracks with the values written to scratch"},
            {"flows", NULL, ".json: add an arrow for each dependency"},
            {"axis", "CYCLES", ".svg: lengthen the time axis, to match other pictures"},
            {0},
        },
    .run = run,
};
