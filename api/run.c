#include "api/run.h"

#include "judge/diagnosis/diagnosis.h"
#include "judge/workloads/source.h"
#include "language/interpret.h"
#include "sim/log.h"
#include "sim/sim.h"

#include <inttypes.h>

enum { WORDS_PER_LINE = 8, MAX_LINES = 40 };

// Adds the words that differ from `before`, or all of them if that is null.
static void add_words(Text *text, const char *name, const uint32_t *words, const uint32_t *before,
                      size_t count) {
    size_t lines = 0;
    for (size_t at = 0; at < count; at++) {
        if (before && words[at] == before[at])
            continue;
        if (lines++ == MAX_LINES) {
            text_add(text, "  ... (--json has the rest)\n");
            return;
        }
        text_printf(text, "  %s[%zu] = %u", name, at, words[at]);
        for (size_t end = MIN(at + WORDS_PER_LINE, count);
             at + 1 < end && (!before || words[at + 1] != before[at + 1]); at++)
            text_printf(text, " %u", words[at + 1]);
        text_add_char(text, '\n');
    }
}

static void run_text(Text *text, const Report *base, Style style) {
    (void)style;
    const RunReport *report = (const RunReport *)base;
    const Run *run = &report->run;
    if (report->was_drawn)
        text_printf(text, "input: %s, --seed %" PRIu64 "%s\n",
                    report->loaded->kernel.workload->name, report->input.seed,
                    report->input.wide ? " --wide" : "");
    if (run->fault.kind)
        return;
    text_printf(text, "%s cycle%s", grouped(run->cycles).chars, plural(run->cycles));
    if (run->stalls)
        text_printf(text, ", %s of them fetch stalls", grouped(run->stalls).chars);
    text_add_char(text, '\n');
    add_words(text, "memory", run->memory, report->start, run->memory_words);
    add_words(text, "trace", run->trace.items, NULL, run->trace.count);
}

// What the `print` statements of the workload's source show on the same input. The machine has no
// such thing, so they are the interpreter's.
static void add_printed(Text *text, const RunReport *report) {
    const Module *module = workload_module(report->loaded->kernel.workload);
    if (!module || module->memory_words != report->run.memory_words)
        return;
    uint32_t *memory = memory_copy(report->start, module->memory_words, sizeof *memory);
    Error error;
    if (!interpret_main_printing(module, memory, text, &error))
        text_printf(text, "%s\n", error.message);
    memory_free(memory);
}

static void run_notes(Text *text, const Report *base) {
    const RunReport *report = (const RunReport *)base;
    const Kernel *kernel = &report->loaded->kernel;
    add_printed(text, report);
    if (!report->run.fault.kind)
        return;
    Trial trial = {&kernel->program, kernel->machine, report->start, report->run.memory_words,
                   report->run.max_cycles};
    Diagnosis diagnosis;
    diagnosis_make_unchecked(&diagnosis, &trial);
    diagnosis_format(text, &diagnosis);
    diagnosis_free(&diagnosis);
}

static void run_json(Json *json, const Report *base) {
    const RunReport *report = (const RunReport *)base;
    const Run *run = &report->run;
    Text printed = {0};
    add_printed(&printed, report);
    if (printed.length)
        json_string(json, "printed", printed.chars);
    text_free(&printed);
    if (run->fault.kind) {
        fault_json(json, &report->loaded->kernel.program, &run->fault);
        return;
    }
    json_integer(json, "cycles", (int64_t)run->cycles);
    json_integer(json, "stalls", (int64_t)run->stalls);
    json_words(json, "memory", run->memory, run->memory_words);
    json_words(json, "scratch", run->scratch, run->scratch_words);
    json_words(json, "trace", run->trace.items, run->trace.count);
}

static void release(Report *base) {
    RunReport *report = (RunReport *)base;
    run_free(&report->run);
    memory_free(report->start);
}

static const ReportType type = {run_text, run_json, run_notes, release};

static bool read_log(Log *log, const LogRequest *request, const Program *program, const Run *run,
                     Error *error) {
    if (request->cycles && !log_set_range(log, request->cycles, error))
        return error_in_setting(error, "log");
    for (size_t i = 0; i < request->watch_count; i++)
        if (!log_add_watch(log, program, run, request->watches[i], error))
            return error_in_setting(error, "watch");
    return true;
}

static bool execute(Run *run, const Kernel *kernel, const LogRequest *request, Error *error) {
    if (!request->cycles && !request->watch_count) {
        Sim *sim = sim_new(&kernel->program, &kernel->machine);
        sim_run(sim, run);
        sim_free(sim);
        return true;
    }
    Log log = {0};
    bool is_read = read_log(&log, request, &kernel->program, run, error);
    if (is_read)
        log_run(&log, &kernel->program, &kernel->machine, run, request->stream);
    log_free(&log);
    return is_read;
}

RunReport *run_job(const Loaded *loaded, const LogRequest *log, const Settings *settings,
                   Error *error) {
    const Kernel *kernel = &loaded->kernel;
    RunReport *report = REPORT_NEW(RunReport, &type);
    report->loaded = loaded;
    report->was_drawn = !(settings->given & GIVEN(MEMORY));
    report->input = settings_input(settings);
    size_t words = report->was_drawn ? kernel->workload->memory_words : settings->memory.count;
    if (report->was_drawn)
        workload_draw(kernel->workload, report->input, report->start = NEW(uint32_t, words));
    else
        report->start = memory_copy(settings->memory.items, words, sizeof *report->start);
    run_init(&report->run, &kernel->machine, (uint32_t)words, settings->max_cycles);
    run_start(&report->run, report->start);
    if (!loaded_accepts_image(loaded, report->start, words, error) ||
        !execute(&report->run, kernel, log, error)) {
        report_free(&report->base);
        return NULL;
    }
    report->base.status = report->run.fault.kind ? STATUS_WRONG : STATUS_OK;
    return report;
}
