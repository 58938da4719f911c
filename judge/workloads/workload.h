// What a program is scored against: how its inputs are drawn, and what memory should end as.
// An implementation embeds a Workload as its first member. Threads may call it at the same time.
#ifndef VLIW_JUDGE_WORKLOADS_WORKLOAD_H
#define VLIW_JUDGE_WORKLOADS_WORKLOAD_H

#include "isa/shape.h"

#include <string.h>

enum { MAX_REGIONS = 64 };

typedef struct {
    const char *name;
    uint32_t start, length;
    Contract required_by; // the weakest contract under which it must match
} Region;

// One input. Narrow inputs are the workload's own; wide ones use all 32 bits wherever they may.
typedef struct {
    uint64_t seed;
    bool wide;
    const uint32_t *image; // if not null, the start image itself, which no seed need draw
} Input;

typedef struct Workload Workload;
struct Workload {
    const char *name;
    uint32_t memory_words;
    Region regions[MAX_REGIONS]; // together they cover memory
    uint32_t region_count;
    bool is_tree_walk; // the take-home's own, of this shape
    Shape shape;

    // Fills every word of the start image.
    void (*draw)(const Workload *workload, Input input, uint32_t *memory);
    // Turns a start image into the final one.
    bool (*reference)(const Workload *workload, uint32_t *memory, Error *error);
    void (*destroy)(Workload *workload);
};

static inline void workload_draw(const Workload *workload, Input input, uint32_t *memory) {
    if (input.image)
        memcpy(memory, input.image, workload->memory_words * sizeof *memory);
    else
        workload->draw(workload, input, memory);
}

static inline void workload_free(Workload *workload) {
    if (workload)
        workload->destroy(workload);
}

#endif
