// vliw check: guard the cycle counts in a regression list.
#include "api/check/check.h"
#include "support/json.h"
#include "support/terminal.h"
#include "tools/cli/command.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    RegressionList list;
    Measurement *measurements;
    size_t counts[OUTCOME_COUNT], measured;
    bool updated;
} Results;

#define RESULTS_EACH(i, results)                                                                   \
    for (size_t i = 0; i < (results)->list.entries.count; i++)                                     \
        if ((results)->measurements[i].outcome != OUTCOME_SKIPPED)

static bool has_cycles(Outcome outcome) {
    return outcome != OUTCOME_WRONG && outcome != OUTCOME_ERROR;
}

// An entry without a figure guards nothing, so it fails until --update gives it one.
static bool passes(const Results *results, Outcome outcome) {
    return outcome <= OUTCOME_FASTER || (outcome == OUTCOME_NEW && results->updated);
}

static Status status_of(const Results *results) {
    if (results->counts[OUTCOME_ERROR])
        return STATUS_USAGE;
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        if (results->counts[outcome] && !passes(results, outcome))
            return STATUS_WRONG;
    return STATUS_OK;
}

static void print_lines(const char *prefix, const Text *text) {
    for (const char *line = text_string(text); *line;) {
        int length = (int)strcspn(line, "\n");
        printf("%s%.*s\n", prefix, length, line);
        line += length + (line[length] == '\n');
    }
}

static void print_outcome(const Entry *entry, const Measurement *measurement) {
    fputs(outcome_names[measurement->outcome], stdout);
    uint64_t now = measurement->cycles;
    if (measurement->outcome == OUTCOME_FASTER || measurement->outcome == OUTCOME_SLOWER)
        printf(" by %s", grouped(MAX(now, entry->cycles) - MIN(now, entry->cycles)).chars);
}

static void print_totals(const Results *results) {
    const char *separator = "\n";
    for (Outcome outcome = OUTCOME_SAME; outcome < OUTCOME_COUNT; outcome++) {
        if (results->counts[outcome]) {
            printf("%s%zu %s", separator, results->counts[outcome], outcome_names[outcome]);
            separator = ", ";
        }
    }
    if (results->updated)
        printf("; updated %s", results->list.file.source.path);
    else if (results->counts[OUTCOME_FASTER] || results->counts[OUTCOME_NEW])
        printf("; --update records the new figures");
    putchar('\n');
}

static void print_table(const Results *results) {
    Style style = terminal_style(stdout);
    int width = (int)strlen("Kernel");
    RESULTS_EACH (i, results)
        width = MAX(width, (int)strlen(results->list.entries.items[i].name));
    printf("%s%-*s  Contract    Listed    Cycles  Result%s\n", style.bold, width, "Kernel",
           style.reset);
    RESULTS_EACH (i, results) {
        const Entry *entry = &results->list.entries.items[i];
        const Measurement *measurement = &results->measurements[i];
        printf("%-*s  %-8s %9s %9s  %s", width, entry->name, contract_names[entry->score.contract],
               entry->figure ? grouped(entry->cycles).chars : "-",
               has_cycles(measurement->outcome) ? grouped(measurement->cycles).chars : "-",
               passes(results, measurement->outcome) ? style.green : style.red);
        print_outcome(entry, measurement);
        printf("%s\n", style.reset);
        print_lines("    ", &measurement->reason);
    }
    print_totals(results);
}

static void print_tap(const Results *results) {
    printf("TAP version 13\n1..%zu\n", results->measured);
    size_t number = 0;
    RESULTS_EACH (i, results) {
        const Entry *entry = &results->list.entries.items[i];
        const Measurement *measurement = &results->measurements[i];
        printf("%s %zu - ", passes(results, measurement->outcome) ? "ok" : "not ok", ++number);
        // Consumers differ on escapes, and a name holding "# TODO" would excuse a failure.
        for (const char *c = entry->name; *c; c++)
            putchar(*c == '#' ? '_' : *c);
        fputs("\n# ", stdout);
        if (has_cycles(measurement->outcome))
            printf("%" PRIu64 " cycles under %s: ", measurement->cycles,
                   contract_names[entry->score.contract]);
        print_outcome(entry, measurement);
        putchar('\n');
        print_lines("# ", &measurement->reason);
    }
}

static void print_json(const Results *results) {
    Json *json = json_to_stream(stdout);
    json_open_object(json, NULL);
    json_bool(json, "passed", status_of(results) == STATUS_OK);
    json_bool(json, "updated", results->updated);
    json_open_array(json, "entries");
    RESULTS_EACH (i, results) {
        const Entry *entry = &results->list.entries.items[i];
        const Measurement *measurement = &results->measurements[i];
        json_open_object(json, NULL);
        json_string(json, "name", entry->name);
        json_string(json, "contract", contract_names[entry->score.contract]);
        json_string(json, "result", outcome_names[measurement->outcome]);
        if (entry->figure)
            json_integer(json, "listed", (int64_t)entry->cycles);
        if (has_cycles(measurement->outcome))
            json_integer(json, "cycles", (int64_t)measurement->cycles);
        else
            json_string(json, "reason", text_string(&measurement->reason));
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
    json_finish(json);
}

static bool update(Results *results, Error *error) {
    if (!results->counts[OUTCOME_FASTER] && !results->counts[OUTCOME_NEW])
        return true;
    uint64_t *figures = NEW(uint64_t, results->list.entries.count);
    for (size_t i = 0; i < results->list.entries.count; i++) {
        const Measurement *measurement = &results->measurements[i];
        bool record = measurement->outcome == OUTCOME_FASTER || measurement->outcome == OUTCOME_NEW;
        figures[i] = record ? measurement->cycles : KEEP_FIGURE;
    }
    results->updated = regression_rewrite(&results->list, figures, error);
    memory_free(figures);
    return results->updated;
}

static Status check(Results *results, const Invocation *invocation) {
    const char *pattern = flag_value(invocation, "only");
    results->measurements =
        regression_measure(&results->list, pattern ? pattern : "*", invocation->score.jobs);
    RESULTS_EACH (i, results) {
        results->counts[results->measurements[i].outcome]++;
        results->measured++;
    }
    if (!results->measured)
        return fail_with("no entry's name matches '%s'", pattern);
    Error error;
    bool saved = !flag_value(invocation, "update") || update(results, &error);
    if (invocation->json)
        print_json(results);
    else if (flag_value(invocation, "tap"))
        print_tap(results);
    else
        print_table(results);
    return saved ? status_of(results) : fail(&error);
}

static Status run(const Invocation *invocation) {
    if (invocation->json && flag_value(invocation, "tap"))
        return fail_with("choose one of --json and --tap");
    Error error;
    Results results = {0};
    const char *path = invocation->argument_count ? invocation->arguments[0] : "cycles.yaml";
    if (!regression_read(&results.list, path, &error))
        return fail(&error);
    Status status = check(&results, invocation);
    measurements_free(results.measurements, results.list.entries.count);
    regression_free(&results.list);
    return status;
}

const Command check_command = {
    .name = "check",
    .arguments = "[FILE]",
    .summary = "Fail if any kernel in a list is wrong or has become slower",
    .description = "FILE, by default cycles.yaml, has one entry for each kernel:\n"
                   "  - {name: mine, program: perf_takehome.py, cycles: 1361}",
    .example = "vliw check\n"
               "vliw check programs/cycles.yaml --update",
    .max_arguments = 1,
    .takes = TAKES_JOBS | TAKES_JSON,
    .flags =
        (const Flag[]){
            {"update", NULL, "record lower and missing figures in FILE; never raises one"},
            {"only", "PATTERN", "check only the entries whose names match, such as 'ladder*'"},
            {"tap", NULL, "print the Test Anything Protocol"},
            {0},
        },
    .run = run,
};
