// The grade job: scoring many programs in parallel, with one line for each. Whatever is the
// program's own fault, a builder that fails or hangs included, is a verdict in its line.
#ifndef VLIW_API_GRADE_H
#define VLIW_API_GRADE_H

#include "api/report.h"
#include "api/settings.h"

typedef struct {
    const char *const *paths;
    size_t count;
    bool as_json;
    Style style;
    // Called for each program in order, and never twice at once. `line` ends in a line break; or it
    // is null, and `error` says what is wrong on our side, such as a file that is missing.
    void (*on_result)(void *context, const char *line, const Error *error);
    void *context;
} GradeRequest;

// `status` gets the worst of the programs'. Fails only if the settings suit no program.
bool grade_job(const GradeRequest *request, const Settings *settings, Status *status, Error *error);

#endif
