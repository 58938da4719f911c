// A kernel source as a workload. The interpreter draws the inputs and is the reference, and each
// array is a region.
#ifndef VLIW_JUDGE_WORKLOADS_SOURCE_H
#define VLIW_JUDGE_WORKLOADS_SOURCE_H

#include "judge/workloads/workload.h"
#include "language/module.h"

// Takes a copy of the source. Null if it does not parse, or its setup fails.
Workload *source_workload(const Source *source, const ParameterValue *parameters,
                          size_t parameter_count, Error *error);
// The source that defines a workload, or null if none does.
const Module *workload_module(const Workload *workload);

#endif
