// The flags that gen and tune share.
#ifndef VLIW_TOOLS_CLI_PLAN_FLAGS_H
#define VLIW_TOOLS_CLI_PLAN_FLAGS_H

// clang-format off
#define GENERATION_FLAGS                                                                           \
    {"plan", "FILE", "fix the choices in this YAML file, or in a map such as '{stagger: 30}'"},    \
    {"show-plan", NULL, "print the plan as YAML, with each engine's bound"},                       \
    {"effort", "N", "place about N million operations in the search for a schedule"}
// clang-format on

#endif
