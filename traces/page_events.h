// The events that a page holds, and their columns.
#ifndef VLIW_TRACES_PAGE_EVENTS_H
#define VLIW_TRACES_PAGE_EVENTS_H

#include "support/json.h"
#include "traces/trace.h"

typedef struct {
    const Trace *trace;
    const Recording *recording;
    const Program *program;
    uint32_t cycles, ran; // the cycles and the events of the recording that fit
    // The slot that faulted left no event, so the page makes one up, after those that ran.
    bool has_fault;
    Event fault;
    ARRAY(StringId) purposes;  // in order of first use
    uint32_t *purpose_numbers; // by StringId: 0, or one more than its place among those
} PageEvents;

// The faulting slot's operation follows the real ones in the page's table, as it writes nothing.
enum { PAGE_FAULT_OP = OP_COMPARE };

void page_events_init(PageEvents *page, const Trace *trace);
void page_events_free(PageEvents *page);
// These add members to an open object.
void page_events_write_outline(const PageEvents *page, Json *json);
void page_events_write_details(const PageEvents *page, Json *json);

#endif
