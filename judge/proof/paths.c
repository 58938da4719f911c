#include "judge/proof/paths.h"

#include "judge/proof/forms/algebra.h"
#include "judge/proof/forms/choice.h"
#include "judge/proof/forms/range.h"

#include <string.h>

enum {
    MAX_CONDITIONS = 256,   // on one path. Only a loop whose count depends on the input has more
    CONDITIONS_HEEDED = 16, // the latest ones, in ruling out a branch or a fault
    MAX_HEEDED_WIDTH = 12,  // of the table that they make together
    PAGE_UNITS = sizeof(Page) / sizeof(uint32_t),
};

static ProofWork *work_of(const Paths *paths) {
    return paths->terms->forms->work;
}

void paths_free(Paths *paths) {
    ARRAY_EACH (RunPath *, path, paths->all)
        ARRAY_FREE((*path)->pages);
    ARRAY_FREE(paths->all);
    ARRAY_FREE(paths->selectors);
    arena_free(&paths->arena);
}

RunPath *path_new(Paths *paths) {
    RunPath *path = paths->spare_path;
    if (path) {
        paths->spare_path = path->next_spare;
    } else {
        path = ARENA_NEW(&paths->arena, RunPath, 1);
        ARRAY_PUSH(paths->all, path);
    }
    path->condition = NULL;
    return path;
}

static void extend(Paths *paths, RunPath *path, size_t pages) {
    if (pages > path->pages.capacity)
        work_spend(work_of(paths), 4 * pages);
    ARRAY_RESERVE(path->pages, pages);
    while (path->pages.count < pages)
        path->pages.items[path->pages.count++] = NULL;
}

RunPath *path_copy(Paths *paths, const RunPath *path) {
    work_spend(work_of(paths), 8 + path->pages.count);
    RunPath *copy = path_new(paths);
    copy->condition = path->condition;
    extend(paths, copy, path->pages.count);
    for (size_t i = 0; i < path->pages.count; i++)
        if ((copy->pages.items[i] = path->pages.items[i]))
            copy->pages.items[i]->users++;
    return copy;
}

void path_drop(Paths *paths, RunPath *path) {
    ARRAY_EACH (Page *, page, path->pages) {
        if (*page && !--(*page)->users) {
            (*page)->next_spare = paths->spare_page;
            paths->spare_page = *page;
        }
    }
    path->pages.count = 0;
    path->next_spare = paths->spare_path;
    paths->spare_path = path;
}

static Page *own_page(Paths *paths, Page *shared) {
    work_spend(work_of(paths), paths->spare_page ? PAGE_UNITS / 4 : PAGE_UNITS);
    Page *page = paths->spare_page;
    if (page)
        paths->spare_page = page->next_spare;
    else
        page = ARENA_NEW(&paths->arena, Page, 1);
    *page = shared ? *shared : (Page){0};
    page->users = 1;
    if (shared)
        shared->users--;
    return page;
}

void path_set(Paths *paths, RunPath *path, uint32_t cell, LazyWord word) {
    if (path_get(path, cell) == word)
        return;
    extend(paths, path, cell / PAGE_CELLS + 1);
    Page **page = &path->pages.items[cell / PAGE_CELLS];
    if (!*page || (*page)->users > 1)
        *page = own_page(paths, *page);
    (*page)->cells[cell % PAGE_CELLS] = word;
    (*page)->stamp = ++paths->stamps;
}

static const Page *page_at(const RunPath *path, size_t index) {
    return index < path->pages.count ? path->pages.items[index] : NULL;
}

// The path that made the latest change had these cells as they are now: any later change, by it or
// by a copy, has a later stamp.
uint64_t path_stamp(Paths *paths, const RunPath *path, uint32_t first, uint32_t last) {
    work_spend(work_of(paths), (last - first) / PAGE_CELLS / 2);
    uint64_t stamp = 0;
    for (size_t i = first / PAGE_CELLS; i <= last / PAGE_CELLS; i++)
        stamp = MAX(stamp, page_at(path, i) ? page_at(path, i)->stamp : 0);
    return stamp;
}

Form condition_flag(Forms *forms, const Condition *condition) {
    return choice_apply(forms, OP_EQ, condition->selector, condition->value);
}

static uint32_t width_of(const Forms *forms, Form form) {
    return choice_joint_width(forms, form, FORM_0);
}

static bool bears_on(const Forms *forms, const Condition *condition, Form form) {
    uint32_t joint = choice_joint_width(forms, condition->selector, form);
    return joint < width_of(forms, condition->selector) + width_of(forms, form) &&
           joint <= MAX(MAX_HEEDED_WIDTH, width_of(forms, form));
}

#define EACH_HEEDED(condition, path)                                                               \
    for (const Condition *condition = (path)->condition;                                           \
         condition && condition->depth + CONDITIONS_HEEDED > path_depth(path);                     \
         condition = condition->parent)

bool path_allows(Paths *paths, const RunPath *path, Form flag) {
    Forms *forms = paths->terms->forms;
    EACH_HEEDED(condition, path)
    if (bears_on(forms, condition, flag))
        flag = choice_apply(forms, OP_AND, flag, condition_flag(forms, condition));
    return flag != FORM_0;
}

FormRange path_range(Paths *paths, const RunPath *path, Form form) {
    Forms *forms = paths->terms->forms;
    FormRange range = form_range(forms, form);
    EACH_HEEDED(condition, path) {
        Choice selector;
        choice_view(forms, condition->selector, &selector);
        work_spend(forms->work, 8 + ((uint64_t)1 << selector.width));
        uint32_t always = UINT32_MAX, ever = 0;
        for (uint32_t entry = 0; entry < 1U << selector.width; entry++) {
            always &= selector.leaves[entry] == condition->value ? entry : UINT32_MAX;
            ever |= selector.leaves[entry] == condition->value ? entry : 0;
        }
        for (uint32_t i = 0; i < selector.width; i++)
            if (!((always ^ ever) >> i & 1))
                range = range_given(forms, form, range, selector.bits[i], ever >> i & 1);
    }
    return range;
}

static const Condition *condition_new(Paths *paths, const Condition *parent, Form selector,
                                      Form value, uint32_t siblings) {
    if (selector == value)
        return parent;
    work_spend(work_of(paths), sizeof(Condition) / sizeof(uint32_t));
    Condition *condition = ARENA_NEW(&paths->arena, Condition, 1);
    *condition = (Condition){parent, parent ? parent->depth + 1 : 1, selector, value, siblings};
    if (condition->depth > MAX_CONDITIONS)
        work_give_up(work_of(paths), "the count of this loop depends on the input");
    return condition;
}

// The values that the selector can have on this path.
static uint32_t find_values(Paths *paths, const RunPath *path, Form selector, Form *values) {
    Forms *forms = paths->terms->forms;
    uint32_t count = choice_distinct_leaves(forms, selector, values), allowed = 0;
    bool may_rule_out = false;
    EACH_HEEDED(condition, path)
    may_rule_out |= bears_on(forms, condition, selector);
    if (!may_rule_out)
        return count;
    for (uint32_t i = 0; i < count; i++)
        if (path_allows(paths, path, choice_apply(forms, OP_EQ, selector, values[i])))
            values[allowed++] = values[i];
    // With none, no input comes this way, and any will do.
    return MAX(allowed, 1);
}

size_t path_fork(Paths *paths, RunPath *path, Form selector, Branch **branches) {
    Forms *forms = paths->terms->forms;
    Choice choice;
    choice_view(forms, selector, &choice);
    Form *values = BORROW(forms->work, Form, choice.distinct);
    uint32_t count = find_values(paths, path, selector, values);
    if (count > 1)
        ARRAY_PUSH(paths->selectors, selector);
    const Condition *parent = path->condition;
    *branches = BORROW(forms->work, Branch, count);
    for (uint32_t i = 0; i < count; i++) {
        RunPath *branch = i + 1 < count ? path_copy(paths, path) : path;
        if (count > 1)
            branch->condition = condition_new(paths, parent, selector, values[i], count);
        (*branches)[i] = (Branch){branch, form_value(forms, values[i])};
    }
    return count;
}

// Leaves in the first path, for each entry of the selector, the cells of the path that `owners`
// names.
static void merge_cells(Paths *paths, RunPath **list, size_t count, Form selector,
                        const uint32_t *owners) {
    Terms *terms = paths->terms;
    ProofWork *work = work_of(paths);
    uint32_t entries = 1U << width_of(terms->forms, selector);
    LazyWord *cells = BORROW(work, LazyWord, count), *words = BORROW(work, LazyWord, entries);
    // Between two paths the owners are themselves the forms 0 and 1.
    Form is_second = count == 2 ? choice_pick(terms->forms, selector, owners) : NO_FORM;
    size_t pages = 0;
    for (size_t i = 0; i < count; i++)
        pages = MAX(pages, list[i]->pages.count);
    work_spend(work, pages * count / 2);
    for (size_t page = 0; page < pages; page++) {
        uint32_t differing = 0;
        static const Page zeros;
        const Page *first = page_at(list[0], page);
        for (size_t i = 1; i < count; i++) {
            const Page *other = page_at(list[i], page);
            if (other == first)
                continue;
            work_spend(work, PAGE_CELLS / 4);
            const LazyWord *a = (first ? first : &zeros)->cells,
                           *b = (other ? other : &zeros)->cells;
            for (uint32_t at = 0; at < PAGE_CELLS; at++)
                differing |= (uint32_t)(a[at] != b[at]) << at;
        }
        for (; differing; differing &= differing - 1) {
            uint32_t cell = (uint32_t)page * PAGE_CELLS + __builtin_ctz(differing);
            for (size_t i = 0; i < count; i++)
                cells[i] = path_get(list[i], cell);
            for (uint32_t entry = 0; is_second == NO_FORM && entry < entries; entry++)
                words[entry] = cells[owners[entry]];
            work_spend(work, count);
            path_set(paths, list[0], cell,
                     is_second != NO_FORM
                         ? word_select(terms, is_second, cells[1], cells[0])
                         : word_pick(terms, selector, word_list(terms, words, entries)));
        }
    }
    for (size_t i = 1; i < count; i++)
        path_drop(paths, list[i]);
}

// Paths whose conditions have one parent and one selector.
static void merge_siblings(Paths *paths, RunPath **list, size_t count) {
    Forms *forms = paths->terms->forms;
    const Condition *first = list[0]->condition;
    Choice selector;
    choice_view(forms, first->selector, &selector);
    uint32_t entries = 1U << selector.width, mark = forms_new_mark(forms);
    bool is_whole = true;
    for (size_t i = 0; i < count; i++) {
        FormNode *value = form_node(forms, list[i]->condition->value);
        is_whole &= list[i]->condition->siblings == count && value->mark != mark;
        value->mark = mark;
        value->note = (uint32_t)i;
    }
    uint32_t *owners = BORROW(forms->work, uint32_t, entries);
    Form *is_among = BORROW(forms->work, Form, entries);
    for (uint32_t entry = 0; entry < entries; entry++) {
        const FormNode *value = form_node(forms, selector.leaves[entry]);
        is_among[entry] = value->mark == mark;
        owners[entry] = is_among[entry] ? value->note : 0;
    }
    merge_cells(paths, list, count, first->selector, owners);
    list[0]->condition =
        condition_new(paths, first->parent,
                      is_whole ? FORM_1 : choice_pick(forms, first->selector, is_among), FORM_1, 0);
}

static Form join_flags(Forms *forms, Op op, const Condition *a, const Condition *b) {
    return form_truth(forms,
                      form_apply(forms, op, condition_flag(forms, a), condition_flag(forms, b)));
}

// Two paths whose conditions have one parent.
static void merge_pair(Paths *paths, RunPath **pair) {
    Forms *forms = paths->terms->forms;
    const Condition *first = pair[0]->condition;
    Form either = join_flags(forms, OP_OR, first, pair[1]->condition);
    Choice flag;
    choice_view(forms, condition_flag(forms, first), &flag);
    uint32_t *owners = BORROW(forms->work, uint32_t, (size_t)1 << flag.width);
    for (uint32_t entry = 0; entry < 1U << flag.width; entry++)
        owners[entry] = flag.leaves[entry] == FORM_0;
    merge_cells(paths, pair, 2, flag.self, owners);
    pair[0]->condition = condition_new(paths, first->parent, either, FORM_1, 0);
}

static void swap(RunPath **list, size_t a, size_t b) {
    RunPath *path = list[a];
    list[a] = list[b];
    list[b] = path;
}

// Moves to the front, after the first, the paths whose conditions have its parent, and if asked its
// selector. Returns how many there are with it.
static size_t gather(RunPath **list, size_t count, bool by_selector) {
    const Condition *first = list[0]->condition;
    size_t found = 1;
    for (size_t i = 1; i < count; i++) {
        const Condition *other = list[i]->condition;
        if (other && other->parent == first->parent &&
            (!by_selector || other->selector == first->selector))
            swap(list, found++, i);
    }
    return found;
}

// Forks are undone innermost first. So a merged word depends only on what tells its paths apart,
// and is what a select would have given.
RunPath *paths_merge(Paths *paths, RunPath **list, size_t count) {
    Forms *forms = paths->terms->forms;
    while (count > 1) {
        WorkMark top = forms->work->top;
        work_spend(forms->work, 2 * count);
        for (size_t i = 1; i < count; i++)
            if (path_depth(list[i]) > path_depth(list[0]))
                swap(list, 0, i);
        const Condition *deepest = list[0]->condition;
        size_t merged = deepest ? gather(list, count, true) : 1;
        if (merged > 1) {
            merge_siblings(paths, list, merged);
        } else if (deepest && gather(list, count, false) > 1) {
            merge_pair(paths, list);
            merged = 2;
        } else if (deepest && deepest->parent) {
            list[0]->condition =
                condition_new(paths, deepest->parent->parent,
                              join_flags(forms, OP_AND, deepest, deepest->parent), FORM_1, 0);
        } else {
            // Another has no condition left, so no input comes this way.
            path_drop(paths, list[0]);
            list++;
            count--;
        }
        memmove(list + 1, list + merged, (count - merged) * sizeof *list);
        count -= merged - 1;
        forms->work->top = top;
    }
    return list[0];
}
