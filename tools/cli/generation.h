// What gen, tune and pack share: their flags, and how they deliver a kernel.
#ifndef VLIW_TOOLS_CLI_GENERATION_H
#define VLIW_TOOLS_CLI_GENERATION_H

#include "api/generate/generate.h"
#include "codegen/passes/passes.h"
#include "tools/cli/command.h"

// clang-format off
#define GENERATION_FLAGS                                                                           \
    {"plan", "FILE", "fix the choices in this YAML file, or in a map such as '{stagger: 30}'"},    \
    {"show-plan", NULL, "print the plan as YAML, with each engine's bound"},                       \
    {"effort", "N", "place about N million operations in the search for a schedule"}
// clang-format on

Target invocation_target(const Invocation *invocation);
bool invocation_plan(const Invocation *invocation, Plan *plan, Error *error);
// Changes only what the flags give.
bool invocation_search(const Invocation *invocation, SearchOptions *search, Error *error);
// --dump and --skip.
bool invocation_passes(const Invocation *invocation, PassOptions *passes, Error *error);

// Writes the program if -o asks for it.
bool write_kernel(const Invocation *invocation, const Program *program, Error *error);
// `generated` is null for a kernel that was compiled from source.
void report_kernel(const Invocation *invocation, uint64_t cycles, const Generated *generated);
// The same, as members of an open object.
void report_kernel_json(Json *json, const Invocation *invocation, uint64_t cycles,
                        const Generated *generated);

#endif
