// The trace job: one or two runs as a viewer page, a Perfetto trace or a picture.
#ifndef VLIW_API_TRACE_H
#define VLIW_API_TRACE_H

#include "api/load.h"
#include "api/report.h"
#include "traces/trace.h"

typedef enum { PICTURE_PAGE, PICTURE_PERFETTO, PICTURE_SVG, PICTURE_COUNT } Picture;
extern const char *const picture_extensions[PICTURE_COUNT];

typedef struct {
    Picture picture;
    int64_t first_cycle;  // negative to start where the trouble can be seen
    uint32_t axis_cycles; // the least length of a picture's time axis
    PerfettoOptions tracks;
} TraceRequest;

typedef struct TracedRun TracedRun;

typedef struct {
    Report base;
    TraceRequest request;
    TracedRun *runs;
    Trace traces[MAX_TRACES];
    size_t count;
} TraceReport;

// Runs each kernel on the settings' memory. Without one, it judges each as the score job does, and
// shows an input that fails if there is any. It may add purposes to the kernels' origins.
TraceReport *trace_job(Loaded *kernels, size_t count, const TraceRequest *request,
                       const Settings *settings, Error *error);
// Errors in writing stay on the stream.
void trace_report_draw(FILE *stream, const TraceReport *report);

#endif
