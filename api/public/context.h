// What lies behind the public header's handles, and how a public call is made.
#ifndef VLIW_API_PUBLIC_CONTEXT_H
#define VLIW_API_PUBLIC_CONTEXT_H

#include "api/load.h"
#include "api/report.h"
#include "api/vliw.h"
#include "sim/sim.h"
#include "support/guard.h"

struct VliwKernel {
    Loaded loaded;
    Sim *sim;             // decoded once, for any number of runs
    VliwKernel *original; // of a packed kernel, whose workload it borrows
    atomic_size_t holders;
};

struct VliwContext {
    Settings settings;
    Error error;
    char message[sizeof((Error){0}.message) + 200]; // with the remedy
    Fault fault;
    VliwFault public_fault;

    // The last job's report is printed only on demand, so the kernels that it borrows are held.
    Report *report;
    VliwKernel *subjects[2];
    Text reports[2]; // by VliwStyle
    Text printed;
};

// Runs the work under a guard. If it fails, the context has its error and message.
bool context_call(VliwContext *context, GuardMode mode, GuardedWork *work, void *arguments);
// Makes the message from an error that has been set, and returns false.
bool context_failed(VliwContext *context);
// Notes a fault for vliw_fault, or that there was none.
void context_set_fault(VliwContext *context, const Program *program, const Fault *fault);
void context_drop_report(VliwContext *context);

// Takes the kernel over, and leaves zeros.
VliwKernel *kernel_adopt(Loaded *loaded);
// Adds a holder, whom vliw_kernel_free releases. Accepts null.
VliwKernel *kernel_hold(const VliwKernel *kernel);
// Fails if it is too large, or not one that the kernel was made for.
bool kernel_accepts_memory(const VliwKernel *kernel, const uint32_t *memory, size_t words,
                           Error *error);

#endif
