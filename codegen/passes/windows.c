// Loads that lie close together come from the same vloads, which are called tiles here. A scalar is
// a lane of its tile. A vector is a window onto two tiles that lie side by side in scratch, so a
// filter loads each word once and not once for each tap. Neither takes a copy.
#include "codegen/ir/dag_builder.h"
#include "codegen/passes/demand.h"
#include "codegen/passes/list.h"
#include "codegen/passes/place.h"
#include "codegen/passes/sums.h"

enum { MIN_SCALARS_IN_TILE = 3 }; // for two, the words that are held in vain cost more

typedef struct {
    DagId id;
    DagId last_store; // that may have changed what it reads
    const ScalarSum *address;
    int32_t offset;
} NearLoad;

typedef struct {
    int32_t offset;
    MemoryRange memory;
    DagId built;
} LoadTile;

typedef struct {
    const Dag *dag;
    ScalarSum *forms;
    MemoryRange *footprints;
    bool takes_vectors; // or scalars
    ARRAY(LoadTile) tiles;
    uint32_t *tile_of; // by load: its first, from 1
} Tiling;

static int compare_families(const NearLoad *a, const NearLoad *b) {
    int order = sums_compare_terms(a->address, b->address);
    return order ? order : (a->last_store > b->last_store) - (a->last_store < b->last_store);
}

static int compare_loads(const void *first, const void *second) {
    const NearLoad *a = first, *b = second;
    int order = compare_families(a, b);
    if (!order && a->offset != b->offset)
        order = a->offset < b->offset ? -1 : 1;
    return order ? order : (a->id > b->id) - (a->id < b->id);
}

// Tiles the words from `start` on for the loads that fit in `most_words` of them, if that takes few
// enough loads. No tile may go past `end`. Returns how many loads it has dealt with.
static size_t tile_from(Tiling *self, const NearLoad *loads, size_t count, int64_t start,
                        int64_t end) {
    uint32_t width = self->takes_vectors ? VLEN : 1,
             most_words = self->takes_vectors ? MAX_BLOCK_WIDTH : VLEN;
    int64_t limit = start + MIN(most_words, (end - start) / VLEN * VLEN), covered = start;
    size_t taken = 0;
    for (; taken < count && loads[taken].offset + (int64_t)width <= limit; taken++) {
        if (self->takes_vectors && taken && loads[taken].offset >= covered)
            break;
        covered = loads[taken].offset + (int64_t)width;
    }
    size_t tiles = (size_t)CEIL_DIV(covered - start, VLEN), first = self->tiles.count;
    if (taken < (self->takes_vectors ? tiles + 1 : MIN_SCALARS_IN_TILE))
        return 1;
    MemoryRange memory = node_at(self->dag, loads->id)->memory;
    for (size_t i = 0; i < taken; i++) {
        memory = memory_hull(memory, node_at(self->dag, loads[i].id)->memory);
        self->tile_of[loads[i].id] =
            (uint32_t)(first + 1 + (size_t)(loads[i].offset - start) / VLEN);
    }
    for (size_t i = 0; i < tiles; i++)
        ARRAY_PUSH(self->tiles, (LoadTile){(int32_t)(start + (int64_t)i * VLEN), memory, 0});
    return taken;
}

// Every word between two that are loaded exists. So do those just after, unless memory ends there.
static void tile_family(Tiling *self, const NearLoad *loads, size_t count) {
    const DagNode *last = node_at(self->dag, loads[count - 1].id);
    int64_t end = (int64_t)loads[count - 1].offset + node_width(last) +
                  MIN(words_after_load(self->dag, last), VLEN - 1);
    if (end - loads->offset > MAX_MEMORY_WORDS)
        return;
    for (size_t at = 0; at < count;) {
        int64_t start = loads[at].offset;
        if (!self->takes_vectors)
            start = MAX(MIN(start, end - VLEN), loads->offset);
        at += tile_from(self, loads + at, count - at, start, end);
    }
}

static void find_tiles(Tiling *self) {
    const MemoryRange *footprints = self->footprints;
    ARRAY(NearLoad) loads = {0};
    Stamps stored = {0};
    EACH_NODE (id, self->dag) {
        const DagNode *node = node_at(self->dag, id);
        const ScalarSum *address = &self->forms[node->args[0]];
        if (node->op == OP_STORE)
            stamps_raise(&stored, footprints[id], id);
        if (node->op == OP_LOAD && node->is_vector == self->takes_vectors)
            ARRAY_PUSH(loads, (NearLoad){id, stamps_highest(&stored, footprints[id]), address,
                                         (int32_t)address->offset});
    }
    if (loads.count)
        qsort(loads.items, loads.count, sizeof(NearLoad), compare_loads);
    for (size_t first = 0, end = 0; first < loads.count; first = end) {
        while (end < loads.count && !compare_families(&loads.items[first], &loads.items[end]))
            end++;
        tile_family(self, loads.items + first, end - first);
    }
    stamps_free(&stored);
    ARRAY_FREE(loads);
}

// A tile is loaded where it is first needed.
static DagId read_tiles(Rewrite *rewrite, DagId id, void *context) {
    Tiling *self = context;
    if (!self->tile_of[id])
        return 0;
    DagBuilder *builder = &rewrite->builder;
    const DagNode *load = node_at(rewrite->old, id);
    uint32_t offset = self->forms[load->args[0]].offset;
    LoadTile *first = &self->tiles.items[self->tile_of[id] - 1];
    DagId lanes[VLEN] = {0};
    for (unsigned lane = 0; lane < node_width(load); lane++) {
        uint32_t word = offset + lane - (uint32_t)first->offset;
        LoadTile *tile = first + word / VLEN;
        if (!tile->built) {
            DagId address = build_with_constant(builder, OP_ADD, rewritten(rewrite, load->args[0]),
                                                (uint32_t)tile->offset - offset);
            tile->built = build_load(builder, address, true, tile->memory);
        }
        lanes[lane] = build_lane(builder, tile->built, word % VLEN);
    }
    return load->is_vector ? build_pack(builder, lanes) : lanes[0];
}

static Tiling tiling_start(const Dag *dag) {
    return (Tiling){dag, dag_scalar_sums(dag), dag_footprints(dag, NULL),
                    .tile_of = NEW(uint32_t, dag->nodes.count)};
}

static void tiling_free(Tiling *self) {
    memory_free(self->forms);
    memory_free(self->footprints);
    memory_free(self->tile_of);
    ARRAY_FREE(self->tiles);
}

static void try_tiles(Tiling *self, Dag *dag, bool takes_vectors) {
    self->takes_vectors = takes_vectors;
    find_tiles(self);
    if (!self->tiles.count)
        return;
    Dag tiled = dag_rewritten(dag, read_tiles, self);
    dag_keep_one(dag, tiled, dag_cost(&tiled) < dag_cost(dag));
}

void loads_to_windows(Dag *dag) {
    Tiling self = tiling_start(dag);
    try_tiles(&self, dag, true);
    if (self.tiles.count) {
        tiling_free(&self);
        self = tiling_start(dag);
    }
    try_tiles(&self, dag, false);
    tiling_free(&self);
}
