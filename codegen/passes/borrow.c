#include "codegen/passes/borrow.h"

// A price is the scratch that lending a word takes, in hundredths of the region's time.
enum {
    PRICE_OF_SAVING = 100,
    PRICE_OF_MOVING = 20,  // a load or store, even if it is at the start or the end already
    PRICE_OF_WAITING = 50, // if it is at the other end; half, as chains overlap in time
};

typedef struct {
    Stamps loaded, stored; // by the last node to do so at a constant address
    Stamps is_kept;        // not to be lent
    ARRAY(uint32_t) edges; // at which any of that may change
} MemorySurvey;

// False if it is no load or store at a constant address.
static bool fixed_access(const Dag *dag, DagId id, MemoryRange *words) {
    const DagNode *node = node_at(dag, id);
    if (!node_accesses_memory(node) || !node_constant(dag, node->args[0], &words->start) ||
        words->start >= MAX_MEMORY_WORDS)
        return false;
    words->end = words->start + node_width(node);
    return true;
}

static void add_edges(MemorySurvey *survey, MemoryRange range) {
    ARRAY_PUSH(survey->edges, range.start);
    ARRAY_PUSH(survey->edges, range.end);
}

static void survey_accesses(MemorySurvey *survey, const Dag *dag, const bool *is_dropped) {
    Stamps is_ordered = {0}; // its accesses cannot move
    MemoryRange words;
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (!node_accesses_memory(node) || (is_dropped && is_dropped[id]))
            continue;
        bool is_fixed = fixed_access(dag, id, &words);
        words = is_fixed ? words : node->memory;
        // In a loop, the next iteration's loads follow this one's stores.
        bool is_repeated = node->op == OP_STORE && dag->facts.iterations;
        if (!is_fixed || is_repeated || stamps_highest(&survey->stored, words)) {
            stamps_raise(&is_ordered, words, 1);
            stamps_raise(&survey->is_kept, words, 1);
        }
        if (is_fixed)
            stamps_raise(node->op == OP_LOAD ? &survey->loaded : &survey->stored, words, id);
        add_edges(survey, words);
    }
    EACH_NODE (id, dag)
        if (fixed_access(dag, id, &words) && stamps_highest(&is_ordered, words))
            stamps_raise(&survey->is_kept, words, 1);
    stamps_free(&is_ordered);
}

static void add_offer(Lender *lender, const MemorySurvey *survey, MemoryRange range) {
    uint64_t end = lender->dag->nodes.count, price = 0;
    DagId load = stamps_highest(&survey->loaded, range);
    DagId store = stamps_highest(&survey->stored, range);
    if (load)
        price += PRICE_OF_MOVING + PRICE_OF_WAITING * (uint64_t)load / end;
    if (store) {
        price += PRICE_OF_MOVING + PRICE_OF_WAITING * (end - store) / end;
    } else if (lender->dag->facts.iterations ||
               !memory_is_discarded(&lender->dag->facts.memory, range)) {
        price = PRICE_OF_SAVING;
        stamps_raise(&lender->must_return, range, 1);
    }
    ARRAY_PUSH(lender->offers, (MemoryOffer){range, (uint32_t)price});
}

static int compare_edges(const void *first, const void *second) {
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

Lender lender_survey(const Dag *dag, const bool *is_dropped) {
    const MemoryFacts *facts = &dag->facts.memory;
    Lender lender = {.dag = dag,
                     .budget = (uint64_t)PRICE_OF_SAVING * dag->facts.machine->scratch_words / 2};
    MemorySurvey survey = {0};
    add_edges(&survey, (MemoryRange){0, facts->words});
    ARRAY_EACH (const MemoryRange, discarded, facts->discarded)
        add_edges(&survey, *discarded);
    add_edges(&survey, dag->facts.sink);
    stamps_raise(&survey.is_kept, dag->facts.sink, 1);
    survey_accesses(&survey, dag, is_dropped);
    uint32_t *edges = survey.edges.items;
    qsort(edges, survey.edges.count, sizeof *edges, compare_edges);
    for (size_t i = 1; i < survey.edges.count && edges[i] <= facts->words; i++) {
        MemoryRange range = {edges[i - 1], edges[i]};
        if (range.start < range.end && !stamps_highest(&survey.is_kept, range))
            add_offer(&lender, &survey, range);
    }
    stamps_free(&survey.loaded);
    stamps_free(&survey.stored);
    stamps_free(&survey.is_kept);
    ARRAY_FREE(survey.edges);
    return lender;
}

void lender_free(Lender *lender) {
    ARRAY_FREE(lender->offers);
    ARRAY_FREE(lender->loans);
    ARRAY_FREE(lender->saved);
    stamps_free(&lender->lent);
    stamps_free(&lender->must_return);
}

// Of the words from the start of an offer on; UINT64_MAX if they are not all on offer.
static uint64_t price_from(const Lender *lender, const MemoryOffer *offer, uint32_t words) {
    uint64_t price = 0;
    for (uint32_t at = offer->range.start; words; offer++) {
        if (offer > &ARRAY_LAST(lender->offers) || offer->range.start != at)
            return UINT64_MAX;
        uint32_t taken = MIN(words, offer->range.end - at);
        price += (uint64_t)taken * offer->price;
        words -= taken;
        at += taken;
    }
    return price;
}

bool lender_take(Lender *lender, uint32_t words, uint32_t overrun, MemoryRange *range) {
    uint32_t length = CEIL_DIV(words, VLEN) * VLEN;
    uint64_t lowest = UINT64_MAX;
    ARRAY_EACH (const MemoryOffer, offer, lender->offers) {
        if ((uint64_t)offer->range.start + words + overrun > lender->dag->facts.memory.words)
            break;
        uint64_t price = price_from(lender, offer, length);
        if (price < lowest) {
            lowest = price;
            *range = (MemoryRange){offer->range.start, offer->range.start + length};
        }
    }
    if (lowest > lender->budget)
        return false;
    lender->budget -= lowest;
    size_t kept = 0;
    ARRAY_EACH (MemoryOffer, offer, lender->offers) {
        if (offer->range.start >= range->start)
            offer->range.start = MAX(offer->range.start, range->end);
        if (offer->range.start < offer->range.end)
            lender->offers.items[kept++] = *offer;
    }
    lender->offers.count = kept;
    ARRAY_PUSH(lender->loans, *range);
    stamps_raise(&lender->lent, *range, 1);
    return true;
}

bool lender_moves(const Lender *lender, DagId id) {
    MemoryRange words;
    return fixed_access(lender->dag, id, &words) && stamps_highest(&lender->lent, words);
}

static void build_moved(const Lender *lender, Rewrite *rewrite, Op op) {
    EACH_NODE (id, lender->dag) {
        DagNode access = *node_at(lender->dag, id);
        if (access.op != op || !lender_moves(lender, id))
            continue;
        rewrite->builder.origin = access.origin;
        fixed_access(lender->dag, id, &access.memory);
        access.args[0] = build_constant(&rewrite->builder, access.memory.start, false);
        if (op == OP_STORE)
            access.args[1] = rewritten(rewrite, access.args[1]);
        rewrite->new_ids[id] = build(&rewrite->builder, access);
    }
}

void lender_open(Lender *lender, Rewrite *rewrite) {
    build_moved(lender, rewrite, OP_LOAD);
    rewrite->builder.origin = NO_ORIGIN;
    ARRAY_EACH (const MemoryRange, loan, lender->loans) {
        for (uint32_t at = loan->start; at < loan->end; at += VLEN) {
            if (!stamps_highest(&lender->must_return, (MemoryRange){at, at + VLEN}))
                continue;
            SavedVector saved = {at, build_load_at(&rewrite->builder, at, true)};
            ARRAY_PUSH(lender->saved, saved);
        }
    }
}

void lender_close(Lender *lender, Rewrite *rewrite) {
    rewrite->builder.origin = NO_ORIGIN;
    ARRAY_EACH (const SavedVector, saved, lender->saved)
        build_store_at(&rewrite->builder, saved->address, saved->value);
    build_moved(lender, rewrite, OP_STORE);
}
