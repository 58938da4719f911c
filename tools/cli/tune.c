#include "api/generate/tune_job.h"
#include "support/parallel.h"
#include "tools/cli/command.h"
#include "tools/cli/plan_flags.h"

#include <signal.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 60, MAX_SHARDS = 1 << 20, MAX_SECONDS = 1 << 30 };

static atomic_bool stop; // a signal handler can be given no context

typedef struct {
    const Invocation *invocation;
    double started;
} Display;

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

static bool parse_shard(const Invocation *invocation, TuneRequest *request, Error *error) {
    const char *given = flag_value(invocation, "shard");
    char copy[32];
    snprintf(copy, sizeof copy, "%s", given ? given : "1/1");
    char *rest = copy;
    int64_t shard;
    int64_t count;
    if (!parse_integer(strsep(&rest, "/"), &shard) || !rest || !parse_integer(rest, &count) ||
        shard < 1 || shard > count || count > MAX_SHARDS)
        return error_set(error, "--shard takes I/N, with I from 1 to N, not '%s'", given);
    request->shard = (uint32_t)shard - 1;
    request->shard_count = (uint32_t)count;
    return true;
}

// A line for each new best. On a terminal it is kept up to date in between.
static void show_progress(void *context, const TuneProgress *progress) {
    const Display *display = context;
    const Invocation *invocation = display->invocation;
    bool is_live = terminal_is_live(stderr);
    if (!is_live && !progress->is_new_best)
        return;
    fprintf(stderr, "%s%5.0f s  %4zu candidates  best %s cycles (%s), %u over its bound%s",
            is_live ? "\r\033[K" : "", clock_seconds() - display->started, progress->candidates,
            grouped(progress->cycles).chars,
            contract_names[settings_target(&invocation->settings).contract],
            progress->cycles - progress->bound, progress->is_new_best ? "\n" : "");
    if (progress->kept)
        fprintf(stderr, "%s will be kept, as %s; --force replaces it\n", invocation->output,
                progress->kept);
}

// `loaded` is null for the tree-walk generator.
static Status tune_kernel(Invocation *invocation, Loaded *loaded) {
    Display display = {invocation, clock_seconds()};
    TuneRequest request = {.loaded = loaded,
                           .output = invocation->output,
                           .state = flag_value(invocation, "state"),
                           .on_progress = show_progress,
                           .context = &display};
    int64_t candidates = INT32_MAX;
    int64_t seconds = flag_value(invocation, "candidates") ? 0 : DEFAULT_SECONDS;
    Error error;
    if (!parse_shard(invocation, &request, &error) ||
        !flag_integer(invocation, "seconds", 1, MAX_SECONDS, &seconds, &error) ||
        !flag_integer(invocation, "candidates", 0, INT32_MAX, &candidates, &error))
        return fail(&error);
    request.candidates = (uint32_t)candidates;
    invocation->settings.monitor = (Monitor){.stop = &stop};
    stop_after((unsigned)seconds);
    TuneReport *report = tune_job(&request, &invocation->settings, &error);
    if (terminal_is_live(stderr))
        fputs("\r\033[K", stderr);
    return DELIVER(invocation, report, &error);
}

static Status run(Invocation *invocation) {
    if (invocation->argument_count)
        return with_kernel(invocation, tune_kernel);
    if (invocation->settings.given & (GIVEN(DEFINE) | GIVEN(REFERENCE) | GIVEN(BUILDER)))
        return fail_with("-D, --reference and --builder are for a source or a program");
    return tune_kernel(invocation, NULL);
}

const Command tune_command = {
    .name = "tune",
    .arguments = "[SOURCE.vk | PROGRAM] [-o FILE]",
    .summary = "Search plans and schedules for longer than gen and pack do",
    .description =
        "It generates the tree-walk kernel, or compiles a source, or packs a correct program.\n"
        "Each better kernel is written at once, and Ctrl-C ends the search with the best.\n"
        "The output file is replaced only by a kernel that beats it at its own shape and\n"
        "contract, unless --force is given.",
    .example = "vliw tune --contract values --seconds 600 --state tune.yaml -o best.vasm\n"
               "vliw tune walk.vk --seconds 60 -o walk.vasm\n"
               "parallel vliw tune --shard {}/8 --candidates 800 -o best{}.vasm ::: $(seq 8)",
    .max_arguments = 1,
    .takes = TAKES_PROGRAM | TAKES_SEED | TAKES_JOBS | TAKES_JSON | TAKES_OUTPUT | TAKES_FORCE,
    .contract = "exact",
    .flags =
        (const Flag[]){
            GENERATION_FLAGS,
            {"seconds", "N", "stop after this long (60, unless --candidates is given)"},
            {"candidates", "N", "stop after the first N candidates, over all shards"},
            {"shard", "I/N", "try only the Ith of every N candidates"},
            {"state", "FILE", "save progress in this file, and go on from it if it exists"},
            {0},
        },
    .run = run,
};
