#include "codegen/passes/flow/liveness.h"

// Each mark is the number, from 1, of the last variable for which it was true.
typedef struct {
    ARRAY(CfgId) predecessors;
    uint32_t is_written, is_live_in, is_live_out, is_held;
} Marks;

typedef struct {
    Cfg *regions;
    Marks *marks;
    CfgId *stack;
    size_t most_held;
} Liveness;

static int compare_mentions(const void *first, const void *second) {
    const Mention *a = first, *b = second;
    if (a->variable != b->variable)
        return a->variable < b->variable ? -1 : 1;
    return b->is_write - a->is_write;
}

static bool mark(uint32_t *marked, VariableId variable) {
    bool is_new = *marked != variable + 1;
    *marked = variable + 1;
    return is_new;
}

static void hold(Liveness *liveness, CfgId id, VariableId variable) {
    VariableList *held = &liveness->regions->items[id].held;
    if (mark(&liveness->marks[id].is_held, variable) &&
        (id == 0 || held->count <= liveness->most_held))
        ARRAY_PUSH(*held, variable);
}

static void follow_back(Liveness *liveness, CfgId reader, VariableId variable) {
    size_t height = 0;
    if (mark(&liveness->marks[reader].is_live_in, variable))
        liveness->stack[height++] = reader;
    while (height) {
        CfgId id = liveness->stack[--height];
        ARRAY_EACH (const CfgId, before, liveness->marks[id].predecessors) {
            Marks *marks = &liveness->marks[*before];
            if (!mark(&marks->is_live_out, variable))
                continue;
            hold(liveness, *before, variable);
            if (marks->is_written == variable + 1)
                ARRAY_PUSH(liveness->regions->items[*before].outputs, variable);
            else if (mark(&marks->is_live_in, variable))
                liveness->stack[height++] = *before;
        }
    }
}

void find_liveness(Cfg *regions, Mentions *mentions, size_t most_held) {
    Liveness liveness = {regions, NEW(Marks, regions->count), NEW(CfgId, regions->count),
                         most_held};
    for (CfgId id = 0; id < regions->count; id++) {
        regions->items[id].outputs.count = regions->items[id].held.count = 0;
        CfgId successors[2];
        unsigned count = region_successors(&regions->items[id], successors);
        for (unsigned i = 0; i < count; i++)
            ARRAY_PUSH(liveness.marks[successors[i]].predecessors, id);
    }
    if (mentions->count)
        qsort(mentions->items, mentions->count, sizeof(Mention), compare_mentions);
    ARRAY_EACH (const Mention, mention, *mentions) {
        hold(&liveness, mention->region, mention->variable);
        if (mention->is_write)
            mark(&liveness.marks[mention->region].is_written, mention->variable);
        else
            follow_back(&liveness, mention->region, mention->variable);
    }
    for (CfgId id = 0; id < regions->count; id++)
        ARRAY_FREE(liveness.marks[id].predecessors);
    memory_free(liveness.marks);
    memory_free(liveness.stack);
}
