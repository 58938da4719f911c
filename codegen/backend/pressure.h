// Pressure: how many words of scratch are live in each cycle, estimated quickly enough for every
// step of a search.
#ifndef VLIW_CODEGEN_BACKEND_PRESSURE_H
#define VLIW_CODEGEN_BACKEND_PRESSURE_H

#include "codegen/backend/suffix.h"

// All zeros stands for no limit.
typedef struct {
    // By node: the words that it writes, less those that it is the last to read in one schedule.
    // That holds nearly as well for any schedule like it.
    int8_t *growth;
    int32_t limit; // of live words
} Pressure;

Pressure pressure_of(const Graph *graph, const Schedule *schedule, int32_t limit);
// The same pressure, as it bears on the suffix's own graph.
Pressure pressure_of_suffix(const Pressure *whole, const Suffix *suffix);
void pressure_free(Pressure *pressure);

// The words beyond the limit, summed over the cycles of a forward schedule.
uint64_t pressure_excess(const Pressure *pressure, const Schedule *schedule);

#endif
