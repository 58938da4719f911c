// A child process that answers through a pipe, and does not outlive its parent.
//
// The child leads a process group of its own. Its input is empty, and its output goes to our
// stderr. It writes its reply to descriptor 3. Descriptor 4 closes when we end, however we end.
#ifndef VLIW_SUPPORT_PROCESS_H
#define VLIW_SUPPORT_PROCESS_H

#include "support/monitor.h"
#include "support/text.h"

typedef struct {
    const char *const *arguments; // ends with null; the first is looked up in PATH
    const char *variable;         // "NAME=value" to set in its environment, or null
    bool is_quiet;                // its output is thrown away
    double seconds;
    size_t max_bytes; // of the reply
    Monitor monitor;
} ProcessRequest;

typedef enum { PROCESS_ENDED, PROCESS_LATE, PROCESS_TOO_LONG, PROCESS_STOPPED } ProcessEnd;

typedef struct {
    ProcessEnd end;
    // Where the host ignores SIGCHLD or reaps children itself, neither is known: -1 and 0.
    int status, signal;
} ProcessResult;

// Runs the child until it closes its reply, and then kills its group. One that is late gets SIGTERM
// and a moment to answer first. Fails only if the child cannot be started.
bool process_run(const ProcessRequest *request, Text *reply, ProcessResult *result, Error *error);

#endif
