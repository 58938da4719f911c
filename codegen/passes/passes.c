#include "codegen/ir/dag_builder.h"
#include "codegen/passes/list.h"

#include <string.h>
#include <strings.h>

#define NEEDS(upper) (PASS_BIT(PASS_##upper))
#define PASS_ROW(upper, name, scope, function, step, needs)                                        \
    {#name, SCOPE_##scope, needs, FUNCTION_OF_##scope(function)},
#define FUNCTION_OF_NODE(function) rebuild_graph, function
#define FUNCTION_OF_GRAPH(function) function, NULL
#define FUNCTION_OF_PROGRAM(function) NULL, function
#define FUNCTION_OF_SCHEDULE(function) NULL, NULL
const PassInfo pass_table[PASS_COUNT] = {PASSES(PASS_ROW)};

const char *pass_name(Pass pass) {
    return pass_table[pass].name;
}

static bool spells(const char *start, size_t length, const char *name) {
    return strlen(name) == length && strncasecmp(start, name, length) == 0;
}

Pass pass_named(const char *name, size_t length) {
    Pass pass = 0;
    while (pass < PASS_COUNT && !spells(name, length, pass_name(pass)))
        pass++;
    return pass;
}

bool pass_set_parse(const char *list, PassSet *set, Error *error) {
    for (const char *name = list;; name++) {
        name += strspn(name, " ");
        size_t length = strcspn(name, ", ");
        Pass pass = pass_named(name, length);
#define PASS_CHOICE(upper, lower, ...) #lower ", "
        if (pass == PASS_COUNT && !spells(name, length, "all"))
            return error_set(error, "unknown pass '%.*s'; choose from " PASSES(PASS_CHOICE) "all",
                             (int)MIN(length, 64), name);
        *set |= pass == PASS_COUNT ? ALL_PASSES : PASS_BIT(pass);
        name += length;
        if (!*name)
            return true;
    }
}

// The first pass that this one needs and that is not in the set, or PASS_COUNT.
static Pass missing_need(Pass pass, PassSet present) {
    PassSet missing = pass_table[pass].needs & ~present;
    return missing ? (Pass)__builtin_ctzll(missing) : PASS_COUNT;
}

PassSet passes_to_run(const PassOptions *options) {
    PassSet running = PASS_BIT(PASS_INPUT) | PASS_BIT(PASS_LOWER);
    for (Pass pass = 0; pass < PASS_COUNT; pass++) {
        Pass missing = missing_need(pass, running);
        if (options->skip >> pass & 1)
            continue;
        if (missing != PASS_COUNT)
            remark_add(options->remarks, 0, pass_name(pass), "left out, since it needs %s",
                       pass_name(missing));
        else
            running |= PASS_BIT(pass);
    }
    return running;
}

void rebuild_graph(Dag *dag) {
    dag_rewrite(dag, NULL, NULL);
}

bool pass_run(Dag *dag, Pass pass, Error *error) {
    Pass missing = missing_need(pass, dag->done);
    if (missing != PASS_COUNT)
        return error_set(error, "%s needs %s to have run", pass_name(pass), pass_name(missing));
    if (!pass_table[pass].on_graph)
        return error_set(error, "%s works on a whole program, not on one graph", pass_name(pass));
    dag->done |= PASS_BIT(pass);
    pass_table[pass].on_graph(dag);
    return true;
}

Text *pass_dump(const PassOptions *options, Pass pass) {
    if (!(options->dump >> pass & 1))
        return NULL;
    text_printf(options->dump_text, "# after %s\n", pass_name(pass));
    return options->dump_text;
}

void pass_dump_dag(const PassOptions *options, Pass pass, const Dag *dag) {
    Text *text = pass_dump(options, pass);
    if (text)
        dag_format(text, dag);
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
