#include "tools/cli/command.h"

#include "support/random.h"
#include "support/terminal.h"

#include <inttypes.h>
#include <string.h>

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
    if (!text || (parse_integer(text, value) && *value >= min && *value <= max))
        return true;
    return error_set(error, "--%s needs a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                     name, min, max, text);
}

Input invocation_input(const Invocation *invocation) {
    return (Input){.seed = invocation->score.seed, .wide = invocation->score.inputs == INPUTS_WIDE};
}

bool invocation_image(const Invocation *invocation, const Workload *workload, Image *image,
                      Error *error) {
    const char *path = flag_value(invocation, "memory");
    if (path)
        return image_read(image, path, error);
    image->count = image->capacity = workload->memory_words;
    image->items = NEW(uint32_t, image->count);
    workload->draw(workload, invocation_input(invocation), image->items);
    return true;
}

Status fail_with(const char *format, ...) {
    Style style = terminal_style(stderr);
    fflush(stdout);
    fprintf(stderr, "%svliw:%s ", style.red, style.reset);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return STATUS_USAGE;
}

Status fail(const Error *error) {
    if (error->setting)
        return fail_with("%s; --%s %s", error->message, error->setting, error->remedy);
    return fail_with("%s", error->message);
}

Status with_kernel(const Invocation *invocation,
                   Status (*use)(const Invocation *invocation, const Kernel *kernel)) {
    Error error;
    Kernel kernel;
    if (!kernel_load(&kernel, invocation->arguments[0], &invocation->load, &error))
        return fail(&error);
    // Drawn only now, so that a Python builder cannot have found it in this process.
    Invocation reseeded = *invocation;
    if (!flag_value(invocation, "seed"))
        reseeded.score.seed = random_fresh_seed();
    Status status = use(&reseeded, &kernel);
    kernel_free(&kernel);
    return status;
}
