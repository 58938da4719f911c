// A run as the JSON that the viewer reads: a column of small numbers for each property of an event.
// The types in page/kernel.js describe every field.
#ifndef VLIW_TRACES_PAGE_DATA_H
#define VLIW_TRACES_PAGE_DATA_H

#include "support/json.h"
#include "traces/trace.h"

// Each writes an object: what the first paint needs, and the rest.
void page_data_write_kernel(Json *kernel, const Trace *trace);
void page_data_write_details(Json *details, const Trace *trace);

#endif
