// Hands over to traces/view.py, with the `vliw trace` command that it is to run on every change.
#include "tools/cli/command.h"

#include "api/takehome/builder.h"
#include "api/trace.h"
#include "tools/cli/trace_flags.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

// Each word ends with a zero byte.
static void add_word(Text *words, const char *word) {
    text_add_bytes(words, word, strlen(word) + 1);
}

static void add_flag(Text *words, const char *name, const char *value) {
    text_printf(words, "--%s%s", name, *value ? "=" : "");
    add_word(words, value);
}

static bool is_server_flag(const GivenFlag *flag) {
    return strcmp(flag->name, "port") == 0 || strcmp(flag->name, "no-open") == 0;
}

static void add_server_words(Text *words, const Invocation *invocation, int64_t port) {
    // -I keeps the user's own modules from standing in for the standard library's.
    const char *start[] = {python_interpreter(), "-I", "-c", trace_embedded_file("view.py")};
    for (size_t i = 0; i < COUNT_OF(start); i++)
        add_word(words, start[i]);
    text_printf(words, "--port=%" PRId64 "%c", port, '\0');
    if (flag_value(invocation, "no-open"))
        add_flag(words, "no-open", "");
    add_flag(words, "waiting", trace_embedded_file("waiting.html"));
    add_flag(words, "style", trace_embedded_file("page.css"));
    add_flag(words, "client", trace_embedded_file("live.js"));
    for (int i = 0; i < invocation->argument_count; i++)
        add_flag(words, "watch", invocation->arguments[i]);
    ARRAY_EACH (char *const, input, invocation->inputs)
        add_flag(words, "watch", *input);
}

static void add_trace_words(Text *words, const Invocation *invocation) {
    add_word(words, invocation->self);
    add_word(words, "trace");
    // One seed throughout, so that values change only when the program does.
    text_printf(words, "--seed=%" PRIu64 "%c", settings_input(&invocation->settings).seed, '\0');
    ARRAY_EACH (const GivenFlag, flag, invocation->flags)
        if (!is_server_flag(flag))
            add_flag(words, flag->name, flag->value);
    add_word(words, "--");
    for (int i = 0; i < invocation->argument_count; i++)
        add_word(words, invocation->arguments[i]);
}

// Returns only if the program could not be started.
static Status execute(const Text *words) {
    ARRAY(char *) arguments = {0};
    for (char *word = words->chars; word < words->chars + words->length; word += strlen(word) + 1)
        ARRAY_PUSH(arguments, word);
    ARRAY_PUSH(arguments, NULL);
    execvp(words->chars, arguments.items);
    Status status =
        fail_with("view needs Python, and cannot start %s: %s", words->chars, strerror(errno));
    ARRAY_FREE(arguments);
    return status;
}

static Status run(Invocation *invocation) {
    Error error;
    int64_t port = 0;
    if (!flag_integer(invocation, "port", 0, UINT16_MAX, &port, &error))
        return fail(&error);
    for (int i = 0; i < invocation->argument_count; i++)
        if (access(invocation->arguments[i], R_OK) != 0)
            return fail_with("%s: %s", invocation->arguments[i], strerror(errno));
    Text words = {0};
    add_server_words(&words, invocation, port);
    add_trace_words(&words, invocation);
    Status status = execute(&words);
    text_free(&words);
    return status;
}

const Command view_command = {
    .name = "view",
    .arguments = "PROGRAM [OTHER]",
    .summary = "Open the viewer, and reload it whenever the program changes",
    .description =
        "Serves the page of `vliw trace` to this machine alone, and prints its address. It\n"
        "follows every file that the program's build reads. A reload keeps your place, unless\n"
        "there is a new fault to show; an error in the program shows in the page.",
    .example = "vliw view perf_takehome.py\n"
               "vliw view perf_takehome.py best.json --port 8000",
    .min_arguments = 1,
    .max_arguments = MAX_TRACES,
    .takes = TAKES_PROGRAM | TAKES_INPUT | TAKES_RUNS | TAKES_JOBS,
    .contract = CLAIMED_CONTRACT,
    .flags =
        (const Flag[]){
            {"port", "N", "the port to listen on (default: any free one)"},
            {"no-open", NULL, "do not open a browser"},
            TRACE_FLAGS,
            {0},
        },
    .run = run,
};
