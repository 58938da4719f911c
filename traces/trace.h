// Pictures of recorded runs. Each writer takes one run, or two that were recorded from the same
// cycle, to show on one time axis. Errors in writing stay on the stream, for whoever closes it.
#ifndef VLIW_TRACES_TRACE_H
#define VLIW_TRACES_TRACE_H

#include "sim/analysis/analysis.h"

#include <stdio.h>

enum { MAX_TRACES = 2 };

// Words of memory that have a name.
typedef struct {
    const char *name;
    uint32_t start, length;
} TraceRegion;

// A run, and what its caller knows of it. All of it is borrowed, and no string is null.
typedef struct {
    const Recording *recording;
    const Analysis *analysis; // of the whole run; the Perfetto writer needs none
    const Origin *inferred;   // by event, in place of the program's origins; may be null
    const uint32_t *walkers;  // by value: one more than its walker, or 0; may be null
    const TraceRegion *regions;
    size_t region_count;
    const char *name, *workload;
    const char *contract; // empty if the run was not judged
    const char *verdict;  // "correct", "wrong", "fault" or "unchecked"
    const char *grounds;  // for the verdict, such as "proved for all inputs"; may be empty
    const char *report;   // why it went wrong; the first line sums that up
    EventId trouble;      // the slot to look at first, or NO_EVENT
} Trace;

static inline Origin trace_origin(const Trace *trace, EventId event) {
    const Recording *recording = trace->recording;
    return trace->inferred
               ? trace->inferred[event]
               : program_origin(recording->program, recording->events.items[event].slot);
}

typedef struct {
    EventId items[MAX_OPERANDS * VLEN];
    uint32_t count;
} Producers;

// The events that wrote some values, each named once.
Producers values_producers(const Recording *recording, const ValueId *values, uint32_t count);
// Those whose results an event read, through scratch or memory.
Producers trace_producers(const Trace *trace, EventId event);

typedef struct {
    bool scratch; // a track for each named block of scratch, with its values
    bool flows;   // an arrow for each dependency
} PerfettoOptions;

// Chrome's Trace Event JSON, in which a microsecond stands for a cycle.
void trace_write_perfetto(FILE *stream, const Trace *traces, size_t count, PerfettoOptions options);

// Utilisation over time, on an axis of at least `axis_cycles`.
void trace_write_svg(FILE *stream, const Trace *traces, size_t count, uint32_t axis_cycles);

// The viewer: one HTML file that needs nothing else. It holds at most about MAX_PAGE_EVENTS slots
// of each run, and says so if there were more.
enum { MAX_PAGE_EVENTS = 1 << 19 };
void trace_write_page(FILE *stream, const Trace *traces, size_t count);
// How many of the recorded cycles the page holds.
uint32_t page_cycles(const Recording *recording);
// How long before some trouble a page can start, and still have as much room after it.
uint32_t page_lead_cycles(const Machine *machine);

// The text of a file of traces/ that was built into the program, by its name without folders.
const char *trace_embedded_file(const char *name);

#endif
