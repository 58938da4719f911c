// What runner.py answers.
#ifndef VLIW_API_TAKEHOME_REPLY_H
#define VLIW_API_TAKEHOME_REPLY_H

#include "api/takehome/builder.h"

// The parts that are for the program. They point into the reply, and are null if absent.
typedef struct {
    const char *program; // as JSON
    const char *failure;
    const char *origins;
} Reply;

// Takes the whole records of a reply, however it ended. Names, directives and source texts go to
// the program, and the rest to the report.
Reply reply_read(const Text *text, Program *program, BuilderReport *report);
// Once the bundles have been read.
void reply_add_origins(const Reply *reply, Program *program);

#endif
