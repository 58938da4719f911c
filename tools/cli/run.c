#include "isa/formats/formats.h"
#include "judge/diagnosis/diagnosis.h"
#include "sim/log.h"
#include "sim/sim.h"
#include "tools/cli/command.h"
#include "tools/cli/report.h"

#include <inttypes.h>
#include <string.h>

enum { WORDS_PER_LINE = 8, MAX_LINES = 40 };

static bool read_log(const Invocation *invocation, const Program *program, const Run *run, Log *log,
                     Error *error) {
    ARRAY_EACH (const GivenFlag, flag, invocation->flags) {
        if ((strcmp(flag->name, "log") == 0 && !log_set_range(log, flag->value, error)) ||
            (strcmp(flag->name, "watch") == 0 &&
             !log_add_watch(log, program, run, flag->value, error)))
            return error_prefix(error, "--%s: ", flag->name);
    }
    return true;
}

static bool execute(const Invocation *invocation, const Kernel *kernel, Run *run, Error *error) {
    Log log = {0};
    bool ok = read_log(invocation, &kernel->program, run, &log, error);
    if (ok && (log.end_cycle || log.scratch.count || log.memory.count)) {
        log_run(&log, &kernel->program, &kernel->machine, run, invocation->json ? stderr : stdout);
    } else if (ok) {
        Sim *sim = sim_new(&kernel->program, &kernel->machine);
        sim_run(sim, run);
        sim_free(sim);
    }
    log_free(&log);
    return ok;
}

static void print_json(const Program *program, const Run *run) {
    Json *json = json_to_stream(stdout);
    json_open_object(json, NULL);
    if (run->fault.kind) {
        report_fault_json(json, program, &run->fault);
    } else {
        json_integer(json, "cycles", (int64_t)run->cycles);
        json_integer(json, "stalls", (int64_t)run->stalls);
        json_words(json, "memory", run->memory, run->memory_words);
        json_words(json, "scratch", run->scratch, run->scratch_words);
        json_words(json, "trace", run->trace.items, run->trace.count);
    }
    json_close_object(json);
    json_finish(json);
}

// Prints the words that differ from `before`, or all of them if that is null.
static void print_words(const char *name, const uint32_t *words, const uint32_t *before,
                        size_t count) {
    size_t lines = 0;
    for (size_t at = 0; at < count; at++) {
        if (before && words[at] == before[at])
            continue;
        if (lines++ == MAX_LINES) {
            puts("  ... (--json has the rest)");
            return;
        }
        printf("  %s[%zu] = %u", name, at, words[at]);
        for (size_t end = MIN(at + WORDS_PER_LINE, count);
             at + 1 < end && (!before || words[at + 1] != before[at + 1]); at++)
            printf(" %u", words[at + 1]);
        putchar('\n');
    }
}

static void explain_fault(const Kernel *kernel, const Run *run, const Image *start) {
    Trial trial = {&kernel->program, kernel->machine, start->items, run->memory_words,
                   run->max_cycles};
    Diagnosis diagnosis;
    diagnosis_make_unchecked(&diagnosis, &trial);
    Text report = {0};
    diagnosis_format(&report, &diagnosis);
    fflush(stdout);
    fputs(text_string(&report), stderr);
    text_free(&report);
    diagnosis_free(&diagnosis);
}

static void print_text(const Invocation *invocation, const Kernel *kernel, const Run *run,
                       const Image *start) {
    if (!flag_value(invocation, "memory"))
        printf("input: %s, --seed %" PRIu64 "%s\n", kernel->workload->name, invocation->score.seed,
               invocation_input(invocation).wide ? " --wide" : "");
    if (run->fault.kind) {
        explain_fault(kernel, run, start);
        return;
    }
    printf("%s cycle%s", grouped(run->cycles).chars, run->cycles == 1 ? "" : "s");
    if (run->stalls)
        printf(", %s of them fetch stalls", grouped(run->stalls).chars);
    putchar('\n');
    print_words("memory", run->memory, start->items, run->memory_words);
    print_words("trace", run->trace.items, NULL, run->trace.count);
}

static bool write_memory(const char *path, const Run *run, Error *error) {
    Output output;
    if (!output_open(&output, path, error))
        return false;
    Json *json = json_to_stream(output.stream);
    json_words(json, NULL, run->memory, run->memory_words);
    json_finish(json);
    return output_commit(&output, error);
}

static Status run_image(const Invocation *invocation, const Kernel *kernel, const Image *image) {
    Error error;
    Run run;
    run_init(&run, &kernel->machine, (uint32_t)image->count, invocation->score.max_cycles);
    run_start(&run, image->items);
    const char *destination = flag_value(invocation, "save");
    bool ok = execute(invocation, kernel, &run, &error) &&
              (!destination || run.fault.kind || write_memory(destination, &run, &error));
    if (ok && invocation->json)
        print_json(&kernel->program, &run);
    else if (ok)
        print_text(invocation, kernel, &run, image);
    Status status = run.fault.kind ? STATUS_WRONG : STATUS_OK;
    run_free(&run);
    return ok ? status : fail(&error);
}

static Status run_kernel(const Invocation *invocation, const Kernel *kernel) {
    Error error;
    Image image = {0};
    Status status = invocation_image(invocation, kernel->workload, &image, &error)
                        ? run_image(invocation, kernel, &image)
                        : fail(&error);
    ARRAY_FREE(image);
    return status;
}

static Status run(const Invocation *invocation) {
    return with_kernel(invocation, run_kernel);
}

const Command run_command = {
    .name = "run",
    .arguments = "PROGRAM",
    .summary = "Run any program on a memory image",
    .description = "Prints the cycles, the memory words that changed and the trace buffer.",
    .example = "vliw run sum.vasm --memory numbers.json\n"
               "vliw run perf_takehome.py --seed 1 --log 100..120 --watch tmp_val",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = TAKES_PROGRAM | TAKES_INPUT | TAKES_JSON,
    .contract = CONTRACT_EXACT,
    .flags =
        (const Flag[]){
            {"memory", "FILE", "a JSON array of words (default: an input of the workload)"},
            {"save", "FILE", "write the final memory in the same form"},
            {"log", "FROM..TO", "print each slot that runs in these cycles"},
            {"watch", "WORD", "print each write to a name, s17 or m2054; may be repeated"},
            {0},
        },
    .run = run,
};
