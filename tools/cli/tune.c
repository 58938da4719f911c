#include "api/generate/tune.h"
#include "isa/formats/formats.h"
#include "support/parallel.h"
#include "support/terminal.h"
#include "tools/cli/generation.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 60, DEFAULT_EFFORT = 480, MAX_SHARDS = 1 << 20, MAX_SECONDS = 1 << 30 };

static atomic_bool stop; // a signal handler can be given no context

typedef struct {
    const Invocation *invocation;
    TuneJob job;
    const char *state_path;
    uint64_t output_cycles; // of what the output file holds, or UINT64_MAX
    uint32_t bound;
    double started;
    ARRAY(uint32_t) finished;
} Tuning;

static void request_stop(int signal_number) {
    (void)signal_number;
    stop = true;
}

static void stop_after(unsigned seconds) {
    struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
    alarm(seconds);
}

static bool parse_shard(const Invocation *invocation, TuneJob *job, Error *error) {
    const char *given = flag_value(invocation, "shard");
    char copy[32];
    snprintf(copy, sizeof copy, "%s", given ? given : "1/1");
    char *rest = copy;
    int64_t shard;
    int64_t count;
    if (!parse_integer(strsep(&rest, "/"), &shard) || !rest || !parse_integer(rest, &count) ||
        shard < 1 || shard > count || count > MAX_SHARDS)
        return error_set(error, "--shard takes I/N, with I from 1 to N, not '%s'", given);
    job->shard = (uint32_t)shard - 1;
    job->shard_count = (uint32_t)count;
    return true;
}

// A right kernel that the output file already holds gives way only to a faster one.
static uint64_t cycles_in_output(const Invocation *invocation) {
    LoadOptions options = invocation->load;
    options.given |= GIVEN_SHAPE;
    Kernel kernel;
    Error ignored;
    if (!invocation->output || invocation->force ||
        !kernel_load(&kernel, invocation->output, &options, &ignored))
        return UINT64_MAX;
    uint64_t cycles;
    bool is_right = score_verify(&kernel.program, &kernel.machine, kernel.workload,
                                 invocation->score.contract, &cycles, &ignored);
    kernel_free(&kernel);
    return is_right ? cycles : UINT64_MAX;
}

// A line for each new best. On a terminal it is kept up to date in between.
static void show_progress(const Tuning *tuning, const TuneEvent *event) {
    bool is_live = terminal_is_live(stderr);
    if (!is_live && !event->best)
        return;
    uint32_t cycles = event->state->cycles;
    fprintf(stderr, "%s%5.0f s  %4zu candidates  best %s cycles (%s), %u over its bound%s",
            is_live ? "\r\033[K" : "", clock_seconds() - tuning->started, tuning->finished.count,
            grouped(cycles).chars, contract_names[tuning->job.target.contract],
            cycles - tuning->bound, event->best ? "\n" : "");
}

// Everything is saved as it happens, so that not even a kill loses much.
static bool on_event(void *context, const TuneEvent *event, Error *error) {
    Tuning *tuning = context;
    if (event->finished != TUNE_UNFINISHED)
        ARRAY_PUSH(tuning->finished, event->finished);
    if (event->best)
        tuning->bound = event->best->bound.cycles;
    show_progress(tuning, event);
    if (event->best && event->best->cycles < tuning->output_cycles) {
        if (!write_kernel(tuning->invocation, &event->best->program, error))
            return false;
        tuning->output_cycles = event->best->cycles;
    }
    return !tuning->state_path ||
           tune_state_write(event->state, &tuning->job, tuning->state_path, error);
}

static int by_number(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void report(Tuning *tuning, const Generated *best) {
    const Invocation *invocation = tuning->invocation;
    const char *command = program_string(&best->program, best->program.comments.items[0]);
    if (terminal_is_live(stderr))
        fputs("\r\033[K", stderr);
    if (invocation->json) {
        Json *json = json_to_stream(stdout);
        json_open_object(json, NULL);
        report_kernel_json(json, invocation, best->cycles, best);
        json_string(json, "command", command);
        if (tuning->finished.count)
            qsort(tuning->finished.items, tuning->finished.count, sizeof(uint32_t), by_number);
        json_words(json, "candidates", tuning->finished.items, tuning->finished.count);
        json_close_object(json);
        json_finish(json);
        return;
    }
    report_kernel(invocation, best->cycles, best);
    if (flag_value(invocation, "show-plan"))
        return;
    if (invocation->output)
        printf("%s holds a kernel of %s cycles\n", invocation->output,
               grouped(tuning->output_cycles).chars);
    printf("the best of %zu candidates; to make it again:\n%s\n", tuning->finished.count, command);
}

static bool prepare(Tuning *tuning, TuneOptions *options, int64_t *seconds, Error *error) {
    const Invocation *invocation = tuning->invocation;
    SearchOptions search = {.effort = (uint64_t)DEFAULT_EFFORT * EFFORT_UNIT};
    int64_t candidates = INT32_MAX;
    *seconds = flag_value(invocation, "candidates") ? 0 : DEFAULT_SECONDS;
    if (!invocation_plan(invocation, &tuning->job.given, error) ||
        !invocation_search(invocation, &search, error) ||
        !parse_shard(invocation, &tuning->job, error) ||
        !flag_integer(invocation, "seconds", 1, MAX_SECONDS, seconds, error) ||
        !flag_integer(invocation, "candidates", 0, INT32_MAX, &candidates, error) ||
        (invocation->output && !program_can_write(invocation->output, invocation->force, error)))
        return false;
    tuning->job.seed = search.seed;
    tuning->job.effort = search.effort;
    tuning->output_cycles = cycles_in_output(invocation);
    *options = (TuneOptions){(uint32_t)candidates, search.jobs, &stop, on_event, tuning};
    return true;
}

static Status run_tune(const Invocation *invocation) {
    Tuning tuning = {.invocation = invocation,
                     .job.target = invocation_target(invocation),
                     .state_path = flag_value(invocation, "state"),
                     .started = clock_seconds()};
    TuneOptions options;
    TuneState state = {0};
    Generated best = {0};
    int64_t seconds;
    Error error;
    bool ok =
        prepare(&tuning, &options, &seconds, &error) &&
        (!tuning.state_path || tune_state_read(&state, &tuning.job, tuning.state_path, &error));
    if (ok) {
        stop_after((unsigned)seconds);
        ok = tune(&best, &state, &tuning.job, &options, &error);
    }
    if (ok)
        report(&tuning, &best);
    program_free(&best.program);
    ARRAY_FREE(state.unfinished);
    ARRAY_FREE(tuning.finished);
    return ok ? STATUS_OK : fail(&error);
}

const Command tune_command = {
    .name = "tune",
    .arguments = "[-o FILE]",
    .summary = "Search plans and schedules for longer than gen does",
    .description =
        "Each better kernel is written at once, and Ctrl-C ends the search with the best.\n"
        "A right and faster kernel in the output file is kept, unless --force is given.",
    .example = "vliw tune --contract values --seconds 600 --state tune.yaml -o best.vasm\n"
               "parallel vliw tune --shard {}/8 --candidates 800 -o best{}.vasm ::: $(seq 8)",
    .takes = TAKES_SHAPE | TAKES_MACHINE | TAKES_CONTRACT | TAKES_SEED | TAKES_JOBS | TAKES_JSON |
             TAKES_OUTPUT | TAKES_FORCE,
    .contract = CONTRACT_EXACT,
    .flags =
        (const Flag[]){
            GENERATION_FLAGS,
            {"seconds", "N", "stop after this long (60, unless --candidates is given)"},
            {"candidates", "N", "stop after the first N candidates, over all shards"},
            {"shard", "I/N", "try only the Ith of every N candidates"},
            {"state", "FILE", "save progress in this file, and go on from it if it exists"},
            {0},
        },
    .run = run_tune,
};
