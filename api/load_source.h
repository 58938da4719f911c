// A kernel source as a program and its workload. The interpreter draws the inputs and is the
// reference; each array is a region.
#ifndef VLIW_API_LOAD_SOURCE_H
#define VLIW_API_LOAD_SOURCE_H

#include "api/load.h"
#include "codegen/passes/flow/flow.h"

// kernel_load for a .vk file; the caller frees the kernel even after a failure. The parts of the
// shape that are given set the params of the same names. `compile` may be null for the defaults.
bool source_kernel_load(Kernel *kernel, const char *path, const LoadOptions *options,
                        const FlowOptions *compile, Error *error);

#endif
