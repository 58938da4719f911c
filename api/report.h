// What a job returns. Each job has a struct of its own with its figures, whose first member is a
// Report, so that any of them can be printed as text or as JSON and freed.
//
// A job returns null, with the error set, only if it could not be done. A wrong kernel is a
// result. A report borrows the kernel that it is about, and nothing from the settings.
#ifndef VLIW_API_REPORT_H
#define VLIW_API_REPORT_H

#include "codegen/passes/remarks.h"
#include "isa/fault.h"
#include "judge/workloads/workload.h"
#include "support/json.h"
#include "support/terminal.h"

// Also the exit status of the vliw program.
typedef enum {
    STATUS_OK,
    STATUS_WRONG,   // the program is wrong, faulted or regressed
    STATUS_ERROR,   // the job could not be done
    STATUS_UNKNOWN, // a proof reached no verdict
} Status;

typedef struct Report Report;

typedef struct {
    void (*text)(Text *text, const Report *report, Style style);
    void (*json)(Json *json, const Report *report);  // members of an open object
    void (*notes)(Text *text, const Report *report); // diagnostics that go with the text, or null
    void (*release)(Report *report);                 // what it owns, or null
} ReportType;

struct Report {
    const ReportType *type;
    Status status;
};

// A zeroed `Struct` whose Report is of that type.
#define REPORT_NEW(Struct, type) ((Struct *)report_new(sizeof(Struct), type))
Report *report_new(size_t size, const ReportType *type);
void report_free(Report *report); // accepts null

// Whole lines.
void report_text(Text *text, const Report *report, Style style);
void report_notes(Text *text, const Report *report);
// One object.
void report_json(Json *json, const Report *report);

// Its message and any remedy, with `prefix` before the name of a setting: "--" for a flag.
void error_format(Text *text, const Error *error, const char *prefix);
Status status_of_error(const Error *error);

// Parts that several reports have.

// "height 10, 16 rounds, batch 256"
void shape_format(Text *text, Shape shape);
// The members "height", "rounds" and "batch", if it is the tree walk.
void shape_json(Json *json, const Workload *workload);
// What a proof covers: "all inputs of 30 bits", or "all inputs that sum.vk can draw".
void proof_format_inputs(Text *text, const Workload *workload, bool is_wide);
// Under a heading, if there are any; and as the member "remarks".
void remarks_text(Text *text, const Remarks *remarks, const char *path, Style style);
void remarks_json(Json *json, const Remarks *remarks);
// The member "fault".
void fault_json(Json *json, const Program *program, const Fault *fault);

#endif
