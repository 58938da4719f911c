// What the reuse of scratch costs a run. A slot cannot write a word until the word's last value has
// been read, so work that is independent in every other way queues for the words that it shares.
#ifndef VLIW_SIM_ANALYSIS_REUSE_H
#define VLIW_SIM_ANALYSIS_REUSE_H

#include "sim/analysis/recording.h"

enum { MAX_REUSED = 6 };

typedef struct {
    // The critical path with those waits counted: a bound for any schedule that keeps the
    // addresses.
    uint32_t path;
    // Where the named spans, or else the vectors or words, start. Each is the one most waited for
    // once those before it are set aside.
    uint32_t addresses[MAX_REUSED], address_count;
    bool is_binding; // the path is clearly longer than would be enough
    bool has_others; // that would still keep the path too long
    uint32_t *waits; // by slot: how often it waits for one of them
} Reuse;

// Finds the scratch that keeps the path longer than `enough` cycles, or else just the worst.
void reuse_find(Reuse *reuse, const Recording *recording, uint64_t enough);
void reuse_free(Reuse *reuse);

// "left", or "s17" if it has no name.
void reuse_format_name(Text *text, const Program *program, uint32_t address);
// A sentence of advice that names them all.
void reuse_format_advice(Text *text, const Reuse *reuse, const Program *program);

#endif
