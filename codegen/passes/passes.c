#include "codegen/ir/dag_builder.h"
#include "codegen/passes/list.h"

#include <string.h>
#include <strings.h>

#define PASS_NAME(upper, lower) #lower,
static const char *const pass_names[] = {PASSES(PASS_NAME)};

static void run_pass(Dag *dag, Pass pass) {
    dag->done |= 1U << pass;
    switch (pass) {
    case PASS_DEAD:
        remove_dead_code(dag);
        break;
    case PASS_VECTORISE:
        vectorise(dag);
        break;
    case PASS_AFFINE:
        combine_affine(dag);
        break;
    case PASS_LOOKUP:
        lookups_to_selects(dag);
        break;
    case PASS_XOR:
        defer_xor_constants(dag);
        break;
    case PASS_TREES:
        chains_to_trees(dag);
        break;
    case PASS_SELECTS:
        balance_selects(dag);
        break;
    default: // fold, share, ranges and forward act on each node as it is built
        dag_rewrite(dag, NULL, NULL);
    }
}

void passes_run(Dag *dag, const PassOptions *options) {
    for (Pass pass = PASS_FOLD; pass <= PASS_SELECTS; pass++) {
        if (pass_is_skipped(options, pass))
            continue;
        run_pass(dag, pass);
        pass_dump_dag(options, pass, dag);
    }
}

Text *pass_dump(const PassOptions *options, Pass pass) {
    if (!(options->dump >> pass & 1))
        return NULL;
    text_printf(options->dump_text, "# after %s\n", pass_names[pass]);
    return options->dump_text;
}

void pass_dump_dag(const PassOptions *options, Pass pass, const Dag *dag) {
    Text *text = pass_dump(options, pass);
    if (text)
        dag_format(text, dag);
}

static bool spells(const char *start, size_t length, const char *name) {
    return strlen(name) == length && strncasecmp(start, name, length) == 0;
}

bool pass_set_parse(const char *list, PassSet *set, Error *error) {
    for (const char *name = list;; name++) {
        name += strspn(name, " ");
        size_t length = strcspn(name, ", ");
        PassSet named = 0;
        for (Pass pass = 0; pass < PASS_COUNT; pass++)
            if (spells(name, length, pass_names[pass]) || spells(name, length, "all"))
                named |= 1U << pass;
#define PASS_CHOICE(upper, lower) #lower ", "
        if (!named)
            return error_set(error, "unknown pass '%.*s'; choose from " PASSES(PASS_CHOICE) "all",
                             (int)MIN(length, 64), name);
        *set |= named;
        name += length;
        if (!*name)
            return true;
    }
}

static int compare_to_known(const void *key, const void *item) {
    uint32_t address = *(const uint32_t *)key;
    MemoryRange range = ((const KnownMemory *)item)->range;
    return (address >= range.end) - (address < range.start);
}

const KnownMemory *memory_facts_at(const MemoryFacts *facts, uint32_t address) {
    if (!facts->known.count)
        return NULL;
    return bsearch(&address, facts->known.items, facts->known.count, sizeof(KnownMemory),
                   compare_to_known);
}

void memory_facts_free(MemoryFacts *facts) {
    ARRAY_FREE(facts->known);
    ARRAY_FREE(facts->discarded);
}
