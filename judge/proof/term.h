// A word of a symbolic run. It is a form, or a term: an operation on words whose form is worked out
// only when something needs it. Kernels leave dead lanes that mix walkers, and their forms would be
// huge.
#ifndef VLIW_JUDGE_PROOF_TERM_H
#define VLIW_JUDGE_PROOF_TERM_H

#include "judge/proof/forms/sweep.h"

typedef uint32_t LazyWord; // a Form, or TERM_FLAG and a term's number
#define TERM_FLAG 0x80000000U

// Beside these, a term may be any alu operation, OP_SELECT or OP_TRACE_WRITE.
enum {
    TERM_PICK = OP_COUNT, // for each entry of the choice operands[0], a word of list operands[1]
    TERM_READ,            // list operands[1] at operands[0] / operands[2]
    TERM_STORED,          // operands[2] if the choice operands[0] is operands[1], else operands[3]
};

typedef struct {
    Form form;
    bool has_form;
    uint8_t chain; // additions or xors in a row that end here, up to a few
    uint8_t uses;  // by other terms: 0, 1 or more
    int32_t slot;  // the first that made it, or NOWHERE
    Chain users;
    POOL_ENTRY;
    uint32_t op, operands[];
} TermNode;

typedef struct {
    Table table;
    bool has_table;
    POOL_ENTRY;
    LazyWord words[];
} WordList;

typedef struct {
    Forms *forms;
    Sweep *sweep; // or null
    Pool nodes, lists;
    int32_t slot; // for the terms that are made now
    ARRAY(LazyWord) pending;
} Terms;

Terms terms_new(Forms *forms);
void terms_free(Terms *terms);

static inline bool word_is_term(LazyWord word) {
    return word & TERM_FLAG;
}

static inline TermNode *term_node(const Terms *terms, LazyWord word) {
    return terms->nodes.entries.items[word & ~TERM_FLAG];
}

// The form, or NO_FORM if it has not been needed yet.
static inline Form word_known_form(const Terms *terms, LazyWord word) {
    if (!word_is_term(word))
        return word;
    return term_node(terms, word)->has_form ? term_node(terms, word)->form : NO_FORM;
}

Form word_form(Terms *terms, LazyWord word);

LazyWord word_apply(Terms *terms, Op op, LazyWord a, LazyWord b);
LazyWord word_select(Terms *terms, LazyWord condition, LazyWord a, LazyWord b);
uint32_t word_list(Terms *terms, const LazyWord *words, size_t count);
LazyWord word_pick(Terms *terms, Form cases, uint32_t list);
LazyWord word_read(Terms *terms, uint32_t list, Form offset, uint32_t stride);
LazyWord word_stored(Terms *terms, Form cases, Form address, LazyWord value, LazyWord old);

#endif
