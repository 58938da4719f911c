// A run as the JSON that the viewer reads: a column of small numbers for each property of an event.
// The types in page/kernel.js describe every field.
#ifndef VLIW_TRACES_PAGE_DATA_H
#define VLIW_TRACES_PAGE_DATA_H

#include "support/json.h"
#include "traces/trace.h"

// Writes an object to each. `kernel` gets what the first paint needs, and `details` the rest.
void page_data_write(Json *kernel, Json *details, const Trace *trace);

#endif
