// What runner.py answers.
#ifndef VLIW_API_TAKEHOME_REPLY_H
#define VLIW_API_TAKEHOME_REPLY_H

#include "api/takehome/builder.h"

// 64-bit numbers, which need not be aligned.
typedef struct {
    const char *bytes;
    size_t count;
} ReplyNumbers;

// The parts that are for the program. They point into the reply, and are null if absent.
typedef struct {
    const char *program; // as JSON
    const char *failure;
    ReplyNumbers sites;   // a line and a caller for each
    ReplyNumbers made;    // the identities of the objects that may be slots
    ReplyNumbers made_at; // the site of each
    ReplyNumbers slots;   // their identities, with one separator before each bundle
} Reply;

// Takes the whole records of a reply, however it ended. Names, directives and source texts go to
// the program, and the rest to the report.
Reply reply_read(const Text *text, Program *program, BuilderReport *report);
// Once the bundles have been read.
void reply_add_origins(const Reply *reply, Program *program);

#endif
