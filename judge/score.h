// Scoring: run a program on many inputs, and compare each final memory with the reference's.
#ifndef VLIW_JUDGE_SCORE_H
#define VLIW_JUDGE_SCORE_H

#include "judge/workloads/workload.h"
#include "sim/run.h"
#include "support/monitor.h"

enum { DEFAULT_RUNS = 8 };

typedef enum { INPUTS_NARROW, INPUTS_WIDE, INPUTS_MIXED } InputKinds; // mixed: odd runs are wide

typedef struct {
    Contract contract;
    uint64_t seed; // run i draws from seed + i
    uint64_t runs; // 0 for the default
    InputKinds inputs;
    uint64_t max_cycles;   // 0 for the default
    unsigned jobs;         // 0 for every processor
    const uint32_t *image; // if not null, the one input to score, in place of drawn ones
    Monitor monitor;
} ScoreOptions;

// Scoring stops at the first run that is wrong. The result does not depend on `jobs`.
typedef struct {
    bool correct;
    uint64_t runs;   // the wrong one included
    Input worst;     // the input that went wrong, or else the first of the slowest
    uint64_t cycles; // on that input
    uint64_t stalls; // of those, the cycles lost to fetch
    uint64_t fewest_cycles;
    uint64_t matched; // bit r: region r equalled the reference in every run
    Fault fault;      // FAULT_NONE unless the wrong run faulted
    // If it ended with wrong memory: how many required words differ, and the first of them.
    uint32_t wrong_words, wrong_address, got, expected;
} Score;

// False only if the reference itself failed, or a stop was asked for; a wrong program is a result.
bool score_program(const Program *program, const Machine *machine, const Workload *workload,
                   const ScoreOptions *options, Score *score, Error *error);

// For a program that we made ourselves: false, with the reason, unless it is right on a few fixed
// inputs of both kinds. `cycles` may be null.
bool score_verify(const Program *program, const Machine *machine, const Workload *workload,
                  Contract contract, uint64_t *cycles, Error *error);

// "seed 7", "wide seed 7" or "an input that the prover found"
void score_format_input(Text *text, Input input);
// Why an incorrect score is so, in a line or two.
void score_format_failure(Text *text, const Program *program, const Workload *workload,
                          const Score *score);

// Prepares a run on one input, as run_init and run_start do.
void run_init_input(Run *run, const Machine *machine, const Workload *workload, Input input,
                    uint64_t max_cycles);

#endif
