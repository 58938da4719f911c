// A kernel source as a workload, and as a program. The parts of the shape that are given set the
// params of the same names.
#ifndef VLIW_API_LOAD_SOURCE_H
#define VLIW_API_LOAD_SOURCE_H

#include "api/load.h"
#include "codegen/passes/flow/flow.h"

// Null after a failure.
Workload *source_parse(const Source *source, const Settings *settings, Error *error);
// Compiles for the given contract, or else for `exact`. Free the kernel even after a failure.
bool source_compile(Kernel *kernel, const Source *source, const Settings *settings,
                    const FlowOptions *options, Error *error);

#endif
