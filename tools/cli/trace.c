#include "api/trace.h"
#include "api/save.h"
#include "tools/cli/command.h"
#include "tools/cli/trace_flags.h"

static bool read_request(TraceRequest *request, const Invocation *invocation, Error *error) {
    *request = (TraceRequest){
        .first_cycle = -1,
        .tracks = {flag_value(invocation, "scratch"), flag_value(invocation, "flows")}};
    const char *output = invocation->output;
    while (output && request->picture < PICTURE_COUNT &&
           !path_has_extension(output, picture_extensions[request->picture]))
        request->picture++;
    if (!output || request->picture == PICTURE_COUNT)
        return error_set(error, "trace needs -o FILE, ending in .html (the viewer), .json "
                                "(Perfetto) or .svg");
    int64_t axis = 0;
    bool is_read = flag_integer(invocation, "from", 0, INT64_MAX, &request->first_cycle, error) &&
                   flag_integer(invocation, "axis", 1, MAX_RECORDED_CYCLE, &axis, error);
    request->axis_cycles = (uint32_t)axis;
    return is_read;
}

static Status trace(const Invocation *invocation, Loaded *kernels, const TraceRequest *request) {
    const Settings *settings = &invocation->settings;
    Error error;
    if (!save_check(invocation->output, picture_extensions[request->picture], settings, &error))
        return fail(&error);
    TraceReport *report =
        trace_job(kernels, (size_t)invocation->argument_count, request, settings, &error);
    if (!report)
        return fail(&error);
    Output output;
    if (!output_open(&output, invocation->output, &error))
        return abandon(&report->base, &error);
    trace_report_draw(output.stream, report);
    if (!output_commit(&output, &error))
        return abandon(&report->base, &error);
    return DELIVER(invocation, report, &error);
}

// After a failed load too, so that whoever waits for a change knows where to look.
static bool list_files(const Invocation *invocation, Error *error) {
    const char *path = flag_value(invocation, "list-files");
    if (!path)
        return true;
    Text list = {0};
    ARRAY_EACH (char *const, input, invocation->inputs)
        text_printf(&list, "%s\n", *input);
    bool is_saved = save_check_distinct(path, invocation->output, error) &&
                    save_text(path, ".txt", &list, &invocation->settings, error);
    text_free(&list);
    return is_saved;
}

static Status run(Invocation *invocation) {
    TraceRequest request;
    Error error;
    if (!read_request(&request, invocation, &error))
        return fail(&error);
    invocation->settings.wants_lines = request.picture == PICTURE_PAGE;
    Loaded kernels[MAX_TRACES];
    int count = 0;
    while (count < invocation->argument_count &&
           load_argument(&kernels[count], invocation->arguments[count], invocation))
        count++;
    Status status = STATUS_ERROR;
    if (!list_files(invocation, &error))
        status = fail(&error);
    else if (count == invocation->argument_count)
        status = trace(invocation, kernels, &request);
    while (count)
        loaded_free(&kernels[--count]);
    return status;
}

const Command trace_command = {
    .name = "trace",
    .arguments = "PROGRAM [OTHER]",
    .summary = "Write a run as a viewer page, a Perfetto trace or a picture",
    .description =
        "The output's extension picks the format: .html is the viewer, in one file that works\n"
        "offline; .json is for Perfetto; .svg shows utilisation over time. Two programs share\n"
        "one time axis. Each is judged as by `vliw score`. One that is wrong or faults is traced\n"
        "on an input that shows it, and the status is then 1.",
    .example = "vliw trace perf_takehome.py -o trace.html\n"
               "vliw trace before.json after.json -o both.svg",
    .min_arguments = 1,
    .max_arguments = MAX_TRACES,
    .takes = TAKES_PROGRAM | TAKES_INPUT | TAKES_RUNS | TAKES_JOBS | TAKES_OUTPUT | TAKES_FORCE,
    .contract = CLAIMED_CONTRACT,
    .flags =
        (const Flag[]){
            TRACE_FLAGS,
            {"scratch", NULL, ".json: add tracks with the values written to scratch"},
            {"flows", NULL, ".json: add an arrow for each dependency"},
            {"axis", "CYCLES", ".svg: lengthen the time axis, to match other pictures"},
            {"list-files", "FILE", "write the path of each file that was read, even if that fails"},
            {0},
        },
    .run = run,
};
