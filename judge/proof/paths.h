// The paths of a symbolic run. A path is a row of cells, each holding a word, and the conditions
// under which a run comes this way. On any input, the conditions of exactly one live path hold.
// Paths fork where control depends on the input, and merge where it comes together again.
#ifndef VLIW_JUDGE_PROOF_PATHS_H
#define VLIW_JUDGE_PROOF_PATHS_H

#include "judge/proof/term.h"

// Paths share their cells a page at a time, until one of them writes.
enum { PAGE_CELLS = 32 };

typedef struct Page Page;
struct Page {
    uint32_t users;
    uint64_t stamp; // of its latest change, counted over all pages
    Page *next_spare;
    LazyWord cells[PAGE_CELLS];
};

// That `selector`, a choice among constants, is `value`, and that the parent holds too.
typedef struct Condition Condition;
struct Condition {
    const Condition *parent; // or null
    uint32_t depth;          // from 1
    Form selector, value;
    uint32_t siblings; // the paths that its fork made, or 0 if no fork made it
};

typedef struct RunPath RunPath;
struct RunPath {
    ARRAY(Page *) pages; // a null or missing page holds zeros
    const Condition *condition;
    RunPath *next_spare;
};

typedef struct {
    Terms *terms;
    Arena arena;
    ARRAY(RunPath *) all;
    RunPath *spare_path;
    Page *spare_page;
    uint64_t stamps;
    ARRAY(Form) selectors; // of all forks
} Paths;

void paths_free(Paths *paths);

// With every cell zero, and no condition.
RunPath *path_new(Paths *paths);
RunPath *path_copy(Paths *paths, const RunPath *path);
void path_drop(Paths *paths, RunPath *path);

static inline LazyWord path_get(const RunPath *path, uint32_t cell) {
    size_t page = cell / PAGE_CELLS;
    return page < path->pages.count && path->pages.items[page]
               ? path->pages.items[page]->cells[cell % PAGE_CELLS]
               : FORM_0;
}

void path_set(Paths *paths, RunPath *path, uint32_t cell, LazyWord word);
// Two paths, or one at two times, hold the same in these cells if this is the same.
uint64_t path_stamp(Paths *paths, const RunPath *path, uint32_t first, uint32_t last);

static inline uint32_t path_depth(const RunPath *path) {
    return path->condition ? path->condition->depth : 0;
}

// 1 where the condition itself holds, whatever its parent does, and 0 elsewhere.
Form condition_flag(Forms *forms, const Condition *condition);
// False only if the flag, a choice among 0 and 1, is 0 on every input that comes this way.
bool path_allows(Paths *paths, const RunPath *path, Form flag);
// The form's range on the inputs that come this way.
FormRange path_range(Paths *paths, const RunPath *path, Form form);

typedef struct {
    RunPath *path;
    uint32_t value;
} Branch;

// Makes a path for each value that a choice among constants can have here, in place of `path`.
// Returns how many, at least one; the branches are in borrowed room.
size_t path_fork(Paths *paths, RunPath *path, Form selector, Branch **branches);
// One path in place of several. It spoils the array.
RunPath *paths_merge(Paths *paths, RunPath **list, size_t count);

#endif
