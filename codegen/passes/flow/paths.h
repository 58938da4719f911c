// The ways through a few branches, and the cheapest tests that tell some of them from others.
#ifndef VLIW_CODEGEN_PASSES_FLOW_PATHS_H
#define VLIW_CODEGEN_PASSES_FLOW_PATHS_H

#include "codegen/ir/dag_builder.h"

// A truth table of the branches' tests. A branch that a way does not reach counts as going both
// ways, so its test may be anything there.
typedef uint64_t PathSet;
#define EVERY_PATH UINT64_MAX
enum { MAX_PATH_BRANCHES = 6 };

typedef struct {
    DagId tests[MAX_PATH_BRANCHES]; // each is not zero where its branch is taken
    unsigned count;
} PathBranches;

// Returns the ways that take the new branch.
PathSet paths_add_branch(PathBranches *branches, DagId test);
// The last branch that the two go opposite ways at, counted from 1; or 0.
unsigned paths_parting(PathSet a, PathSet b);

// A value that is `a` on some ways and `b` on others. On the rest it is either.
DagId build_path_choice(DagBuilder *builder, const PathBranches *branches, PathSet a_paths, DagId a,
                        PathSet b_paths, DagId b);

#endif
