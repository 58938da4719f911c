// The part of the carry pass for loops that branch. A word that the whole program reaches only by
// its own constant address lives in a variable: it is loaded at the start, and stored at the end.
#include "codegen/passes/flow/loops.h"
#include "codegen/passes/loops/loops.h"

enum { PROMOTED_SHARE = 16 }; // of scratch, since such a variable is held throughout

typedef struct {
    uint32_t address;
    double weight; // of its accesses in loops that branch
    bool is_stored;
    VariableId variable;
} PromotedWord;
typedef ARRAY(PromotedWord) PromotedWords;

static bool is_plain_access(const Dag *dag, const DagNode *node, uint32_t *address) {
    return node_accesses_memory(node) && !node->is_vector &&
           node_constant(dag, node->args[0], address) && *address < dag->facts.memory.words &&
           node->memory.start == *address && node->memory.end == *address + 1;
}

static int compare_addresses(const void *first, const void *second) {
    uint32_t a = ((const PromotedWord *)first)->address,
             b = ((const PromotedWord *)second)->address;
    return (a > b) - (a < b);
}

static int compare_weights(const void *first, const void *second) {
    const PromotedWord *a = first, *b = second;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
                                  : compare_addresses(a, b);
}

// One entry for each plain access. Stamps what the others may touch.
static PromotedWords list_accesses(const Cfg *regions, Stamps *others) {
    PromotedWords words = {0};
    for (CfgId id = 0; id < regions->count; id++) {
        const CodeRegion *region = &regions->items[id];
        double weight =
            region->loop_depth && !region_is_loop(regions, id) ? region_weight(region) : 0;
        uint32_t address;
        ARRAY_EACH (const DagNode, node, region->dag.nodes) {
            if (is_plain_access(&region->dag, node, &address))
                ARRAY_PUSH(words, (PromotedWord){address, weight, node->op == OP_STORE, 0});
            else if (node_touches_memory(node))
                stamps_raise(others, node->memory, 1);
        }
    }
    return words;
}

// Only words that are stored to: the invariants pass deals with the others.
static PromotedWords choose_words(Compilation *compilation) {
    Stamps others = {0};
    PromotedWords all = list_accesses(&compilation->regions, &others), chosen = {0};
    if (all.count)
        qsort(all.items, all.count, sizeof(PromotedWord), compare_addresses);
    for (size_t at = 0; at < all.count;) {
        PromotedWord word = {.address = all.items[at].address};
        for (; at < all.count && all.items[at].address == word.address; at++) {
            word.weight += all.items[at].weight;
            word.is_stored |= all.items[at].is_stored;
        }
        if (word.weight > 0 && word.is_stored && !stamps_highest(&others, one_word(word.address)))
            ARRAY_PUSH(chosen, word);
    }
    ARRAY_FREE(all);
    stamps_free(&others);
    if (!chosen.count)
        return chosen;
    qsort(chosen.items, chosen.count, sizeof(PromotedWord), compare_weights);
    chosen.count = MIN(chosen.count, CEIL_DIV(compilation->machine->scratch_words, PROMOTED_SHARE));
    qsort(chosen.items, chosen.count, sizeof(PromotedWord), compare_addresses);
    ARRAY_EACH (PromotedWord, word, chosen)
        word->variable = add_variables(compilation, 1);
    return chosen;
}

static void rewrite_region(Compilation *compilation, CfgId id, const PromotedWords *words) {
    Dag *dag = &compilation->regions.items[id].dag;
    Stitcher code = stitch_start(compilation, id, false);
    for (size_t i = 0; id == 0 && i < words->count; i++)
        stitch_write(&code, words->items[i].variable,
                     build_load_at(&code.builder, words->items[i].address, false));
    DagId *ids = NEW(DagId, dag->nodes.count);
    EACH_NODE (at, dag) {
        const DagNode *node = node_at(dag, at);
        PromotedWord key;
        const PromotedWord *word =
            is_plain_access(dag, node, &key.address)
                ? bsearch(&key, words->items, words->count, sizeof key, compare_addresses)
                : NULL;
        if (!word)
            ids[at] = stitch_copy(&code, node, ids);
        else if (node->op == OP_LOAD)
            ids[at] = stitch_read(&code, word->variable, false);
        else
            stitch_write(&code, word->variable, ids[node->args[1]]);
    }
    Dag rewritten = stitch_finish(&code, stitch_ending(&code, dag, ids));
    dag_free(dag);
    *dag = rewritten;
    memory_free(ids);
}

static void add_last_stores(Compilation *compilation, const PromotedWords *words) {
    CfgId last = add_region(compilation, (CfgId)compilation->regions.count - 1);
    Stitcher code = stitch_start(compilation, last, false);
    ARRAY_EACH (const PromotedWord, word, *words)
        build_store_at(&code.builder, word->address, stitch_read(&code, word->variable, false));
    for (CodeRegion *region = compilation->regions.items;
         region < compilation->regions.items + last; region++) {
        region->next = region->next == PROGRAM_END ? last : region->next;
        region->taken = region->taken == PROGRAM_END ? last : region->taken;
    }
    set_region(compilation, last, stitch_finish(&code, 0), 0, PROGRAM_END);
}

void promote_words(Compilation *compilation) {
    PromotedWords words =
        compilation->regions.count > 2 ? choose_words(compilation) : (PromotedWords){0};
    if (!words.count)
        return;
    for (CfgId id = 0; id < compilation->regions.count; id++)
        rewrite_region(compilation, id, &words);
    add_last_stores(compilation, &words);
    join_regions(compilation, true);
    ARRAY_FREE(words);
}
