// A run as the JSON that the viewer reads: a column of small numbers for each property of an event.
// The types at the top of page/trace.js describe every field.
#ifndef VLIW_TRACES_PAGE_DATA_H
#define VLIW_TRACES_PAGE_DATA_H

#include "support/json.h"
#include "traces/trace.h"

void page_data_write(Json *json, const Trace *trace);

#endif
