#include "tools/cli/command.h"

#include "api/save.h"
#include "tools/cli/progress.h"

const char *flag_value(const Invocation *invocation, const char *name) {
    const char *value = NULL;
    ARRAY_EACH (const GivenFlag, flag, invocation->flags)
        if (strcmp(flag->name, name) == 0)
            value = flag->value;
    return value;
}

bool flag_integer(const Invocation *invocation, const char *name, int64_t min, int64_t max,
                  int64_t *value, Error *error) {
    const char *text = flag_value(invocation, name);
    return !text || parse_bounded(text, name, min, max, value, error);
}

void print_text(FILE *stream, Text *text) {
    progress_clear();
    if (stream == stderr)
        fflush(stdout);
    fputs(text_string(text), stream);
    text_free(text);
}

Status fail_with(const char *format, ...) {
    Style style = terminal_style(stderr);
    progress_clear();
    fflush(stdout);
    fprintf(stderr, "%svliw:%s ", style.red, style.reset);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return STATUS_ERROR;
}

Status fail(const Error *error) {
    Text message = {0};
    error_format(&message, error, "--");
    fail_with("%s", text_string(&message));
    text_free(&message);
    return status_of_error(error);
}

bool output_is_ready(const Invocation *invocation, const char *command) {
    Error error;
    bool is_ready = invocation->output
                        ? save_check_program(invocation->output, &invocation->settings, &error)
                        : error_set(&error, "%s needs -o FILE", command);
    if (!is_ready)
        fail(&error);
    return is_ready;
}

bool load_argument(Loaded *loaded, const char *path, const Invocation *invocation) {
    Error error;
    if (!load_file(loaded, path, &invocation->settings, &error)) {
        fail(&error);
        return false;
    }
    Text notes = {0};
    loaded_notes(&notes, loaded);
    print_text(stderr, &notes);
    return true;
}

Status with_kernel(Invocation *invocation, Status (*use)(Invocation *invocation, Loaded *loaded)) {
    Loaded loaded;
    if (!load_argument(&loaded, invocation->arguments[0], invocation))
        return STATUS_ERROR;
    Status status = use(invocation, &loaded);
    loaded_free(&loaded);
    return status;
}

Status deliver(const Invocation *invocation, Report *report, const Error *error) {
    if (!report)
        return fail(error);
    if (invocation->json) {
        progress_clear();
        Json *json = json_to_stream(stdout);
        report_json(json, report);
        json_finish(json);
    } else {
        Text text = {0};
        report_text(&text, report, terminal_style(stdout));
        print_text(stdout, &text);
        report_notes(&text, report);
        print_text(stderr, &text);
    }
    Status status = report->status;
    report_free(report);
    return status;
}

Status abandon(Report *report, const Error *error) {
    report_free(report);
    return fail(error);
}
