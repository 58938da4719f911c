#include "codegen/passes/fit/spare.h"

#include "codegen/passes/fit/values.h"
#include "codegen/passes/flow/guard.h"

enum { MAX_WORD_USES = 1 << 22 }; // words times regions

static int compare_addresses(const void *first, const void *second) {
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static void list_words(SpareWords *spare, MemoryRange sink) {
    size_t most = MAX_WORD_USES / spare->regions->count, count = 0;
    ARRAY_EACH (const MemoryRange, range, spare->facts->discarded)
        for (uint32_t at = range->start; at < range->end && 2 * spare->addresses.count < most; at++)
            ARRAY_PUSH(spare->addresses, at);
    ARRAY_EACH (const CodeRegion, region, *spare->regions) {
        uint32_t address;
        ARRAY_EACH (const DagNode, node, region->dag.nodes)
            for (unsigned i = 0; store_has_constant_address(&region->dag, node, &address) &&
                                 i < node_width(node) && spare->addresses.count < most;
                 i++)
                ARRAY_PUSH(spare->addresses, address + i);
    }
    uint32_t *all = spare->addresses.items;
    if (all)
        qsort(all, spare->addresses.count, sizeof *all, compare_addresses);
    ARRAY_EACH (const uint32_t, address, spare->addresses)
        if (*address < spare->facts->words && !ranges_meet(sink, one_word(*address)) &&
            (!count || all[count - 1] != *address))
            all[count++] = *address;
    spare->addresses.count = count;
}

static void note_uses(SpareWords *spare, CfgId id) {
    const Dag *dag = &spare->regions->items[id].dag;
    Stamps touched = {0}, overwritten = {0};
    ARRAY_EACH (const DagNode, node, dag->nodes) {
        uint32_t address;
        for (unsigned i = 0;
             store_has_constant_address(dag, node, &address) && i < node_width(node); i++)
            if (!stamps_highest(&touched, one_word(address + i)))
                stamps_raise(&overwritten, one_word(address + i), 1);
        if (node_touches_memory(node))
            stamps_raise(&touched, node->memory, 1);
    }
    for (size_t word = 0; word < spare->addresses.count; word++) {
        MemoryRange range = one_word(spare->addresses.items[word]);
        spare->uses[word * spare->regions->count + id] = (WordUse){
            stamps_highest(&touched, range) != 0, stamps_highest(&overwritten, range) != 0, true};
    }
    stamps_free(&touched);
    stamps_free(&overwritten);
}

static bool is_spare_at(const SpareWords *spare, size_t word, CfgId region) {
    return region == PROGRAM_END
               ? memory_is_discarded(spare->facts, one_word(spare->addresses.items[word]))
               : spare_use(spare, word, region)->is_spare;
}

bool is_spare_after(const SpareWords *spare, size_t word, CfgId region) {
    const CodeRegion *code = &spare->regions->items[region];
    return is_spare_at(spare, word, code->next) &&
           (!code->branches || is_spare_at(spare, word, code->taken));
}

static void follow_word_back(SpareWords *spare, size_t word) {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (CfgId id = (CfgId)spare->regions->count; id--;) {
            WordUse *use = &spare->uses[word * spare->regions->count + id];
            bool is_spare =
                use->is_overwritten || (!use->is_touched && is_spare_after(spare, word, id));
            has_changed |= is_spare != use->is_spare;
            use->is_spare = is_spare;
        }
    }
}

SpareWords spare_words_find(Compilation *compilation) {
    SpareWords spare = {.regions = &compilation->regions, .facts = &compilation->flow->memory};
    list_words(&spare, guard_sink(compilation));
    spare.uses = NEW(WordUse, spare.addresses.count * spare.regions->count);
    for (CfgId id = 0; id < spare.regions->count; id++)
        note_uses(&spare, id);
    for (size_t word = 0; word < spare.addresses.count; word++)
        follow_word_back(&spare, word);
    return spare;
}

void spare_words_free(SpareWords *spare) {
    ARRAY_FREE(spare->addresses);
    memory_free(spare->uses);
}
