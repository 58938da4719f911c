#include "judge/proof/symbolic.h"

#include "judge/proof/forms/algebra.h"
#include "judge/proof/forms/choice.h"
#include "judge/proof/forms/combine.h"
#include "judge/proof/forms/range.h"

// An address with this few bits is a choice over them, as a tree of selects would be.
enum { ADDRESS_SPLIT_BITS = 4, THOROUGH_ADDRESS_SPLIT_BITS = 6 };
// Of a choice between addresses, such as a guarded store makes.
enum { MAX_SIDE_BITS = 2 };

void symbolic_init(Symbolic *symbolic, ProofWork *work, uint32_t memory_words, bool is_thorough) {
    *symbolic = (Symbolic){.paths.terms = &symbolic->terms, .memory_words = memory_words};
    forms_init(&symbolic->forms, work, memory_words, is_thorough);
    symbolic->terms = terms_new(&symbolic->forms);
}

void symbolic_free(Symbolic *symbolic) {
    ARRAY_FREE(symbolic->doubt);
    ARRAY_FREE(symbolic->assumed);
    paths_free(&symbolic->paths);
    terms_free(&symbolic->terms);
    forms_free(&symbolic->forms);
}

LazyWord symbolic_input(Symbolic *symbolic, uint32_t highest) {
    uint32_t number = symbolic->input_count++;
    for (size_t i = 0; i < symbolic->fixed_count; i++)
        if (symbolic->fixed[i].number == number && symbolic->fixed[i].value <= highest)
            return form_constant(&symbolic->forms, symbolic->fixed[i].value);
    return form_input(&symbolic->forms, number, highest);
}

static _Noreturn void doubt(Symbolic *symbolic, const RunPath *path, Form flag,
                            const char *reason) {
    ARRAY_PUSH(symbolic->doubt, flag);
    for (const Condition *condition = path->condition; condition; condition = condition->parent) {
        Form holds = condition_flag(&symbolic->forms, condition);
        ARRAY_PUSH(symbolic->doubt, holds);
    }
    work_give_up(symbolic->forms.work, "%s", reason);
}

void symbolic_fault(Symbolic *symbolic, const RunPath *path, const char *reason) {
    doubt(symbolic, path, FORM_1, reason);
}

// The flag is assumed to be 0 if this is known.
static Memo *assumption(Symbolic *symbolic, Form flag) {
    return MEMO(&symbolic->forms.memos, ASK_ASSUMED, flag);
}

static void require_never(Symbolic *symbolic, const RunPath *path, Form flag, const char *reason) {
    Forms *forms = &symbolic->forms;
    if (!path_allows(&symbolic->paths, path, flag))
        return;
    Form faults = flag;
    for (const Condition *condition = path->condition; condition; condition = condition->parent) {
        if (assumption(symbolic, faults)->is_known)
            return;
        faults =
            form_truth(forms, form_apply(forms, OP_AND, faults, condition_flag(forms, condition)));
    }
    if (faults == FORM_0 || assumption(symbolic, faults)->is_known)
        return;
    if (!symbolic->is_assuming || faults == FORM_1)
        doubt(symbolic, path, flag, reason);
    memo_keep(assumption(symbolic, faults), 0);
    Form holds = form_apply(forms, OP_XOR, faults, FORM_1);
    ARRAY_PUSH(symbolic->assumed, holds);
}

static Form address_cases(Forms *forms, Form form) {
    return form_cases(forms, form,
                      forms->is_thorough ? THOROUGH_ADDRESS_SPLIT_BITS : ADDRESS_SPLIT_BITS);
}

void require_at_most(Symbolic *symbolic, const RunPath *path, LazyWord word, uint32_t highest,
                     const char *reason) {
    Forms *forms = &symbolic->forms;
    Form form = word_form(&symbolic->terms, word);
    if (range_highest(form_range(forms, form)) <= highest ||
        range_highest(path_range(&symbolic->paths, path, form)) <= highest)
        return;
    Form cases = address_cases(forms, form);
    require_never(
        symbolic, path,
        form_apply(forms, OP_LT, form_constant(forms, highest), cases == NO_FORM ? form : cases),
        reason);
}

void require_nonzero(Symbolic *symbolic, const RunPath *path, LazyWord word, const char *reason) {
    Forms *forms = &symbolic->forms;
    Form form = word_form(&symbolic->terms, word);
    if (range_holds(form_range(forms, form), 0) &&
        range_holds(path_range(&symbolic->paths, path, form), 0))
        require_never(symbolic, path, form_apply(forms, OP_EQ, form, FORM_0), reason);
}

static uint32_t common_divisor(uint32_t a, uint32_t b) {
    return b ? common_divisor(b, a % b) : a;
}

// The form is the start of its range plus a multiple of this.
static uint32_t stride_of(const Forms *forms, Form form) {
    uint32_t stride = 0, start = parts_constant(forms, FORM_SUM, form);
    uint64_t span = 0;
    for (uint32_t i = 0; i < parts_count(forms, FORM_SUM, form); i++) {
        Part part = parts_at(forms, FORM_SUM, form, i);
        FormRange atom = form_range(forms, part.atom);
        uint32_t step = atom.ones & -atom.ones;
        if (part.factor >= TOP_BIT || range_wraps(atom) || !step || atom.start % step)
            return 1;
        start += part.factor * atom.start;
        span += (uint64_t)part.factor * atom.span;
        if (span > UINT32_MAX || (uint64_t)part.factor * step > UINT32_MAX)
            return 1;
        stride = common_divisor(stride, part.factor * step);
    }
    bool is_exact = start + span <= UINT32_MAX && start == range_lowest(form_range(forms, form));
    return stride && is_exact ? stride : 1;
}

// `range` is the form's, on the inputs that matter.
static CellReach reach_within(Forms *forms, Form form, FormRange range, uint32_t first,
                              uint32_t last, bool may_have_sides) {
    const FormNode *node = form_node(forms, form);
    bool has_sides = may_have_sides && node->kind == FORM_CHOICE && !form_is_cases(forms, form) &&
                     node_operand_count(node) <= MAX_SIDE_BITS;
    CellReach reach = {has_sides ? NO_FORM : address_cases(forms, form), has_sides ? form : NO_FORM,
                       NO_FORM, .stride = 1};
    if (reach.cases != NO_FORM)
        range = form_range(forms, reach.cases);
    reach.first = MIN(MAX(range_lowest(range), first), last);
    reach.last = MAX(MIN(range_highest(range), last), reach.first);
    if (reach.cases == NO_FORM && !has_sides) {
        reach.offset = form_apply(forms, OP_SUB, form, form_constant(forms, reach.first));
        if (reach.first == range_lowest(form_range(forms, form)))
            reach.stride = stride_of(forms, form);
    }
    return reach;
}

CellReach reach_of(Symbolic *symbolic, const RunPath *path, LazyWord address, uint32_t first,
                   uint32_t last) {
    Forms *forms = &symbolic->forms;
    Form form = word_form(&symbolic->terms, address);
    FormRange range = form_is_cases(forms, form) ? form_range(forms, form)
                                                 : path_range(&symbolic->paths, path, form);
    return reach_within(forms, form, range, first, last, true);
}

static CellReach side_of(Symbolic *symbolic, const RunPath *path, const CellReach *reach,
                         uint32_t entry) {
    Forms *forms = &symbolic->forms;
    Choice sides;
    choice_view(forms, reach->sides, &sides);
    Form form = sides.leaves[entry];
    FormRange range = path_range(&symbolic->paths, path, form);
    for (uint32_t i = 0; i < sides.width; i++)
        range = range_given(forms, form, range, sides.bits[i], entry >> i & 1);
    return reach_within(forms, form, range, reach->first, reach->last, false);
}

// 1 where the address is that side, and 0 elsewhere.
static Form side_flag(Forms *forms, const CellReach *reach, uint32_t entry) {
    Form flags[1 << MAX_SIDE_BITS] = {FORM_0};
    flags[entry] = FORM_1;
    return choice_pick(forms, reach->sides, flags);
}

static uint32_t side_count(const Forms *forms, const CellReach *reach) {
    return 1U << node_operand_count(form_node(forms, reach->sides));
}

// No input that takes the path gives one of the other addresses.
static bool is_within(const CellReach *reach, uint32_t address) {
    return address >= reach->first && address <= reach->last;
}

static uint32_t cell_count(const CellReach *reach) {
    return (reach->last - reach->first) / reach->stride + 1;
}

// The words that the address can name: one for each of its cases, or for each step of its offset.
static uint32_t list_words(Symbolic *symbolic, const RunPath *path, const CellReach *reach,
                           uint32_t lane) {
    Forms *forms = &symbolic->forms;
    bool has_cases = reach->cases != NO_FORM;
    Table table = has_cases ? form_node(forms, reach->cases)->value : 0;
    uint64_t stamp = path_stamp(&symbolic->paths, path, reach->first + lane, reach->last + lane);
    Memo *memo = MEMO(&forms->memos, has_cases ? ASK_WORDS_AT_CASES : ASK_WORDS_IN_RANGE,
                      has_cases ? table : reach->stride, reach->first, reach->last, lane,
                      (uint32_t)stamp, (uint32_t)(stamp >> 32));
    if (memo->is_known)
        return memo->answer[0];
    uint32_t count = has_cases ? table_node(forms, table)->length : cell_count(reach);
    work_spend(forms->work, count);
    WorkMark top = forms->work->top;
    LazyWord *words = BORROW(forms->work, LazyWord, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t address = has_cases ? form_value(forms, table_node(forms, table)->leaves[i])
                                     : reach->first + i * reach->stride;
        words[i] = is_within(reach, address) ? path_get(path, address + lane) : FORM_0;
    }
    memo_keep(memo, word_list(&symbolic->terms, words, count));
    forms->work->top = top;
    return memo->answer[0];
}

LazyWord reach_load(Symbolic *symbolic, const RunPath *path, const CellReach *reach,
                    uint32_t lane) {
    if (reach->first == reach->last)
        return path_get(path, reach->first + lane);
    if (reach->sides != NO_FORM) {
        LazyWord words[1 << MAX_SIDE_BITS];
        uint32_t count = side_count(&symbolic->forms, reach);
        for (uint32_t entry = 0; entry < count; entry++) {
            CellReach side = side_of(symbolic, path, reach, entry);
            words[entry] = reach_load(symbolic, path, &side, lane);
        }
        return word_pick(&symbolic->terms, reach->sides, word_list(&symbolic->terms, words, count));
    }
    uint32_t list = list_words(symbolic, path, reach, lane);
    return reach->cases != NO_FORM
               ? word_pick(&symbolic->terms, reach->cases, list)
               : word_read(&symbolic->terms, list, reach->offset, reach->stride);
}

// A store that happens only where `guard` is not zero.
typedef struct {
    Symbolic *symbolic;
    RunPath *path;
    uint32_t lane;
    LazyWord value, guard;
} GuardedStore;

static LazyWord old_word(const GuardedStore *store, uint32_t address) {
    return path_get(store->path, address + store->lane);
}

static void replace(const GuardedStore *store, uint32_t address, LazyWord word) {
    path_set(&store->symbolic->paths, store->path, address + store->lane,
             word_select(&store->symbolic->terms, store->guard, word, old_word(store, address)));
}

static bool is_select(const Terms *terms, LazyWord word) {
    return word_is_term(word) && term_node(terms, word)->op == OP_SELECT;
}

// A guarded store selects its value by the condition that selects its address. This is the word,
// or the side of it that is taken wherever the flag is 1.
static LazyWord word_where(Terms *terms, LazyWord word, Form flag) {
    Forms *forms = terms->forms;
    const TermNode *node = is_select(terms, word) ? term_node(terms, word) : NULL;
    Form condition = node ? word_known_form(terms, node->operands[0]) : NO_FORM;
    if (condition == NO_FORM || !form_is_cases(forms, condition) ||
        choice_joint_width(forms, condition, flag) > SMALL_WIDTH)
        return word;
    Form both = choice_apply(forms, OP_AND, form_truth(forms, condition), flag);
    return both == flag ? node->operands[1] : both == FORM_0 ? node->operands[2] : word;
}

static void store_at_cases(const GuardedStore *store, const CellReach *reach) {
    Terms *terms = &store->symbolic->terms;
    Forms *forms = terms->forms;
    WorkMark top = forms->work->top;
    Form *addresses = BORROW(forms->work, Form,
                             table_node(forms, form_node(forms, reach->cases)->value)->distinct);
    for (uint32_t i = choice_distinct_leaves(forms, reach->cases, addresses); i--;) {
        uint32_t address = form_value(forms, addresses[i]);
        LazyWord value = store->value;
        if (is_select(terms, value))
            value =
                word_where(terms, value, choice_apply(forms, OP_EQ, reach->cases, addresses[i]));
        if (is_within(reach, address))
            replace(
                store, address,
                word_stored(terms, reach->cases, addresses[i], value, old_word(store, address)));
    }
    forms->work->top = top;
}

static void store_to(const GuardedStore *store, const CellReach *reach) {
    Terms *terms = &store->symbolic->terms;
    if (reach->first == reach->last) {
        replace(store, reach->first, store->value);
    } else if (reach->cases != NO_FORM) {
        store_at_cases(store, reach);
    } else {
        for (uint32_t i = 0; i < cell_count(reach); i++) {
            uint32_t offset = i * reach->stride, address = reach->first + offset;
            LazyWord lands =
                word_apply(terms, OP_EQ, reach->offset, form_constant(terms->forms, offset));
            replace(store, address,
                    word_select(terms, lands, store->value, old_word(store, address)));
        }
    }
}

void reach_store(Symbolic *symbolic, RunPath *path, const CellReach *reach, uint32_t lane,
                 LazyWord value) {
    GuardedStore store = {symbolic, path, lane, value, FORM_1};
    if (reach->first == reach->last) {
        path_set(&symbolic->paths, path, reach->first + lane, value);
    } else if (reach->sides == NO_FORM) {
        store_to(&store, reach);
    } else {
        for (uint32_t entry = 0; entry < side_count(&symbolic->forms, reach); entry++) {
            CellReach side = side_of(symbolic, path, reach, entry);
            store.guard = side_flag(&symbolic->forms, reach, entry);
            store.value = word_where(&symbolic->terms, value, store.guard);
            store_to(&store, &side);
        }
    }
}
