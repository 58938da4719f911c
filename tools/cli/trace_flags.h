// The flags of `vliw trace` that `vliw view` takes too, and passes on.
#ifndef VLIW_TOOLS_CLI_TRACE_FLAGS_H
#define VLIW_TOOLS_CLI_TRACE_FLAGS_H

// clang-format off
#define TRACE_FLAGS                                                                 \
    {"memory", "FILE", "run on this JSON array of words, and on nothing else"},     \
    {"from", "CYCLE", "start at this cycle, for a run too long to show whole"}
// clang-format on

#endif
