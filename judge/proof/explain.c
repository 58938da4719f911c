// The reason for an unknown verdict.
#include "judge/proof/attempt.h"

#include "judge/proof/forms/combine.h"

#include <stdio.h>

typedef struct {
    ProofAttempt *attempt;
    int32_t slot;
} Blame;

// The term that first takes the reference's latest value to one that the reference does not have.
static void find_departure(void *context) {
    Blame *blame = context;
    ProofAttempt *attempt = blame->attempt;
    Terms *terms = &attempt->symbolic.terms;
    Form known = attempt->known, latest = FORM_0;
    bool *is_seen = memset(BORROW(attempt->work, bool, terms->nodes.entries.count), 0,
                           terms->nodes.entries.count);
    PartList open = {0};
    for (parts_push(attempt->work, &open, (Part){.atom = attempt->mismatches.items[0].got});
         open.count;) {
        LazyWord word = open.items[--open.count].atom;
        if (!word_is_term(word) || is_seen[word & ~TERM_FLAG])
            continue;
        is_seen[word & ~TERM_FLAG] = true;
        const TermNode *node = term_node(terms, word);
        blame->slot = blame->slot == NOWHERE ? node->slot : blame->slot;
        uint32_t count = node->op == TERM_PICK || node->op == TERM_READ ? 1 : node->length - 1;
        for (uint32_t i = 0; i < count; i++) {
            Form form = word_known_form(terms, node->operands[i]);
            if (form >= known) {
                parts_push(attempt->work, &open, (Part){.atom = node->operands[i]});
            } else if (form > latest && !form_is_constant(terms->forms, form) &&
                       node->slot != NOWHERE) {
                latest = form;
                blame->slot = node->slot;
            }
        }
    }
}

static int32_t pc_of_slot(const Program *program, int32_t slot) {
    for (size_t pc = 0; pc < program->bundles.count; pc++)
        if ((uint32_t)slot - program->bundles.items[pc].first_slot <
            program->bundles.items[pc].slot_count)
            return (int32_t)pc;
    return NOWHERE;
}

static void format_place(Text *text, const Program *program, const Proof *proof) {
    text_printf(text, "pc %d", proof->pc);
    if (proof->slot != NOWHERE) {
        const Slot *slot = &program->slots.items[proof->slot];
        text_printf(text, ", %s slot %u (", engine_names[slot->engine],
                    slot_position(program, (uint32_t)proof->pc, (uint32_t)proof->slot));
        slot_format(text, program, slot);
        text_add_char(text, ')');
    }
    text_add(text, ": ");
}

static void format_cell(Text *text, const ProofClaim *claim, uint32_t cell) {
    if (cell == claim->memory_words) {
        text_add(text, "the trace");
    } else if (claim->workload) {
        const Region *region = claim_region(claim, cell);
        text_printf(text, "%s[%u]", region->name, cell - region->start);
    } else {
        text_printf(text, "the word at address %u", cell);
    }
}

static void explain_mismatch(ProofAttempt *attempt, Proof *proof, Text *text) {
    const ProofClaim *claim = attempt->claim;
    Blame blame = {attempt, NOWHERE};
    work_try(attempt->work, attempt->work->budget, find_departure, &blame);
    // A term that both programs make carries the slot of the other, which ran first.
    if (blame.slot != NOWHERE && (size_t)blame.slot < claim->program->slots.count &&
        attempt->method.is_thorough) {
        proof->slot = blame.slot;
        proof->pc = pc_of_slot(claim->program, blame.slot);
        format_place(text, claim->program, proof);
        text_add(text, "from here on, ");
    }
    format_cell(text, claim, attempt->mismatches.items[0].cell);
    text_printf(text,
                " is computed in a way that no rule shows to equal the %s, and no input was found "
                "on which it differs",
                claim->other ? "other program's" : "reference's");
}

void attempt_explain(ProofAttempt *attempt, Proof *proof) {
    const ProofClaim *claim = attempt->claim;
    Text text = {0};
    proof->pc = proof->slot = NOWHERE;
    proof->in_other = attempt->phase == PHASE_REFERENCE && claim->other;
    if (attempt->mismatches.count) {
        explain_mismatch(attempt, proof, &text);
    } else {
        if (attempt->phase == PHASE_COMPARISON) {
            format_cell(&text, claim, attempt->cell);
            text_add(&text, ": ");
        } else if (attempt->phase == PHASE_PROGRAM || proof->in_other) {
            proof->pc = (int32_t)attempt->executions[proof->in_other].pc;
            proof->slot = attempt->symbolic.terms.slot;
            format_place(&text, proof->in_other ? claim->other : claim->program, proof);
        } else if (attempt->place.source) {
            text_printf(&text, "%s:%u: ", attempt->place.source->path, attempt->place.line);
        } else {
            text_add(&text, "in the reference: ");
        }
        text_add(&text, attempt->why);
    }
    snprintf(proof->reason, sizeof proof->reason, "%s", text_string(&text));
    text_free(&text);
}
