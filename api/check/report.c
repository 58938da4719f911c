// How a check is printed.
#include "api/check/check.h"

#include <inttypes.h>

#define EACH_MEASURED(i, report)                                                                   \
    for (size_t i = 0; i < (report)->list->entries.count; i++)                                     \
        if ((report)->measurements[i].outcome != OUTCOME_SKIPPED)

static void add_lines(Text *text, const char *prefix, const Text *lines) {
    for (const char *line = text_string(lines); *line;) {
        int length = (int)strcspn(line, "\n");
        text_printf(text, "%s%.*s\n", prefix, length, line);
        line += length + (line[length] == '\n');
    }
}

static void add_outcome(Text *text, const ListEntry *entry, const Measurement *measurement) {
    text_add(text, outcome_names[measurement->outcome]);
    uint64_t now = measurement->cycles;
    if (measurement->outcome == OUTCOME_FASTER || measurement->outcome == OUTCOME_SLOWER)
        text_printf(text, " by %s",
                    grouped(MAX(now, entry->cycles) - MIN(now, entry->cycles)).chars);
}

// How many of the right ones were proved, and by name those that were only run.
static void add_grounds(Text *text, const CheckReport *report) {
    size_t proved = 0;
    Text others = {0};
    EACH_MEASURED (i, report) {
        const Measurement *measurement = &report->measurements[i];
        if (measurement->is_proved)
            proved++;
        else if (has_cycles(measurement->outcome))
            text_printf(&others, "%s is %s\n", report->list->entries.items[i].name,
                        measurement->grounds.chars);
    }
    if (proved)
        text_printf(text, "%zu proved for all inputs\n", proved);
    text_add(text, text_string(&others));
    text_free(&others);
}

static void add_totals(Text *text, const CheckReport *report) {
    const char *separator = "\n";
    for (CheckOutcome outcome = OUTCOME_SAME; outcome < OUTCOME_COUNT; outcome++) {
        if (report->counts[outcome]) {
            text_printf(text, "%s%zu %s", separator, report->counts[outcome],
                        outcome_names[outcome]);
            separator = ", ";
        }
    }
    if (report->is_updated)
        text_printf(text, "; updated %s", report->list->file.source.path);
    else if (report->counts[OUTCOME_FASTER] || report->counts[OUTCOME_NEW])
        text_add(text, "; --update records the new figures");
    text_add_char(text, '\n');
}

void check_report_text(Text *text, const Report *base, Style style) {
    const CheckReport *report = (const CheckReport *)base;
    int width = (int)strlen("Kernel");
    EACH_MEASURED (i, report)
        width = MAX(width, (int)strlen(report->list->entries.items[i].name));
    text_printf(text, "%s%-*s  Contract    Listed    Cycles  Result%s\n", style.bold, width,
                "Kernel", style.reset);
    EACH_MEASURED (i, report) {
        const ListEntry *entry = &report->list->entries.items[i];
        const Measurement *measurement = &report->measurements[i];
        text_printf(text, "%-*s  %-8s %9s %9s  %s", width, entry->name,
                    contract_names[measurement->contract],
                    entry->figure ? grouped(entry->cycles).chars : "-",
                    has_cycles(measurement->outcome) ? grouped(measurement->cycles).chars : "-",
                    check_passes(report, measurement->outcome) ? style.green : style.red);
        add_outcome(text, entry, measurement);
        text_printf(text, "%s\n", style.reset);
        add_lines(text, "    ", &measurement->reason);
    }
    add_totals(text, report);
    add_grounds(text, report);
}

void check_report_tap(Text *text, const CheckReport *report) {
    text_printf(text, "TAP version 13\n1..%zu\n", report->measured);
    size_t number = 0;
    EACH_MEASURED (i, report) {
        const ListEntry *entry = &report->list->entries.items[i];
        const Measurement *measurement = &report->measurements[i];
        text_printf(text, "%s %zu - ", check_passes(report, measurement->outcome) ? "ok" : "not ok",
                    ++number);
        // Consumers differ on escapes, and a name holding "# TODO" would excuse a failure.
        for (const char *c = entry->name; *c; c++)
            text_add_char(text, *c == '#' ? '_' : *c);
        text_add(text, "\n# ");
        if (has_cycles(measurement->outcome))
            text_printf(text, "%" PRIu64 " cycles under %s: ", measurement->cycles,
                        contract_names[measurement->contract]);
        add_outcome(text, entry, measurement);
        text_add_char(text, '\n');
        add_lines(text, "# ", &measurement->reason);
    }
}

void check_report_json(Json *json, const Report *base) {
    const CheckReport *report = (const CheckReport *)base;
    json_bool(json, "passed", base->status == STATUS_OK);
    json_bool(json, "updated", report->is_updated);
    json_open_array(json, "entries");
    EACH_MEASURED (i, report) {
        const ListEntry *entry = &report->list->entries.items[i];
        const Measurement *measurement = &report->measurements[i];
        json_open_object(json, NULL);
        json_string(json, "name", entry->name);
        json_string(json, "contract", contract_names[measurement->contract]);
        json_string(json, "result", outcome_names[measurement->outcome]);
        if (entry->figure)
            json_integer(json, "listed", (int64_t)entry->cycles);
        if (has_cycles(measurement->outcome))
            json_integer(json, "cycles", (int64_t)measurement->cycles);
        else
            json_string(json, "reason", text_string(&measurement->reason));
        if (measurement->proof)
            json_string(json, "proof", measurement->proof);
        json_close_object(json);
    }
    json_close_array(json);
}
