#include "programs/score.h"

#include "sim/sim.h"
#include "support/parallel.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

enum { RUNS_PER_BATCH = 4096, VERIFY_RUNS = 16 };

typedef struct {
    Run run;
    uint32_t *expected;
    Error error;
} Worker;

// Runs are scored a batch at a time, each into its own Score, and then summed up in order.
typedef struct {
    const Sim *sim;
    const Workload *workload;
    const ScoreOptions *options;
    Worker *workers;
    uint64_t first_run;
    Score *results;
    atomic_size_t stop; // runs of the batch from here on are not needed
    _Atomic(Error *) reference_error;
} Scorer;

static Input input_of_run(const ScoreOptions *options, uint64_t run) {
    bool wide = options->inputs == INPUTS_MIXED ? run % 2 : options->inputs == INPUTS_WIDE;
    return (Input){options->seed + run, wide};
}

static void count_wrong_words(const Region *region, const Worker *worker, Score *score) {
    for (uint32_t at = region->start; at < region->start + region->length; at++) {
        if (worker->run.memory[at] != worker->expected[at] && !score->wrong_words++) {
            score->wrong_address = at;
            score->got = worker->run.memory[at];
            score->expected = worker->expected[at];
        }
    }
}

static void compare_regions(const Scorer *scorer, const Worker *worker, Score *score) {
    for (uint32_t r = 0; r < scorer->workload->region_count; r++) {
        const Region *region = &scorer->workload->regions[r];
        if (memcmp(worker->run.memory + region->start, worker->expected + region->start,
                   region->length * sizeof(uint32_t)) == 0)
            score->matched |= (uint64_t)1 << r;
        else if (scorer->options->contract >= region->required_by)
            count_wrong_words(region, worker, score);
    }
    score->correct = !score->wrong_words;
}

static void stop_after(Scorer *scorer, size_t index) {
    size_t stop = atomic_load(&scorer->stop);
    while (index < stop && !atomic_compare_exchange_weak(&scorer->stop, &stop, index + 1))
        continue;
}

static void score_one(void *context, size_t index, unsigned worker_index) {
    Scorer *scorer = context;
    if (index >= atomic_load(&scorer->stop))
        return;
    const Workload *workload = scorer->workload;
    Worker *worker = &scorer->workers[worker_index];
    Score *score = &scorer->results[index];
    *score = (Score){.worst = input_of_run(scorer->options, scorer->first_run + index)};
    workload->draw(workload, score->worst, worker->expected);
    run_start(&worker->run, worker->expected);
    if (!workload->reference(workload, worker->expected, &worker->error))
        atomic_store(&scorer->reference_error, &worker->error);
    else if (sim_run(scorer->sim, &worker->run))
        compare_regions(scorer, worker, score);
    else
        score->fault = worker->run.fault;
    score->cycles = worker->run.cycles;
    score->stalls = worker->run.stalls;
    if (!score->correct)
        stop_after(scorer, index);
}

static void add_run(Score *total, const Score *run) {
    Score before = *total;
    if (!before.runs || !run->correct || run->cycles > before.cycles)
        *total = *run;
    total->runs = before.runs + 1;
    total->matched = before.matched & run->matched;
    total->fewest_cycles = MIN(before.fewest_cycles, run->cycles);
}

bool score_program(const Program *program, const Machine *machine, const Workload *workload,
                   const ScoreOptions *options, Score *score, Error *error) {
    uint64_t runs = options->runs ? options->runs : DEFAULT_RUNS;
    unsigned worker_count = parallel_workers(MIN(runs, RUNS_PER_BATCH), options->jobs);
    Sim *sim = sim_new(program, machine);
    Scorer scorer = {.sim = sim,
                     .workload = workload,
                     .options = options,
                     .workers = NEW(Worker, worker_count),
                     .results = NEW(Score, MIN(runs, RUNS_PER_BATCH))};
    for (Worker *worker = scorer.workers; worker < scorer.workers + worker_count; worker++) {
        run_init(&worker->run, machine, workload->memory_words, options->max_cycles);
        worker->expected = NEW(uint32_t, workload->memory_words);
    }
    *score = (Score){.correct = true, .fewest_cycles = UINT64_MAX, .matched = UINT64_MAX};
    while (score->correct && score->runs < runs) {
        size_t count = MIN(runs - score->runs, RUNS_PER_BATCH);
        scorer.first_run = score->runs;
        atomic_store(&scorer.stop, count);
        parallel_for(count, worker_count, score_one, &scorer);
        for (size_t i = 0; i < count && score->correct; i++)
            add_run(score, &scorer.results[i]);
    }
    const Error *failure = atomic_load(&scorer.reference_error);
    if (failure)
        *error = *failure;
    for (Worker *worker = scorer.workers; worker < scorer.workers + worker_count; worker++) {
        run_free(&worker->run);
        free(worker->expected);
    }
    free(scorer.workers);
    free(scorer.results);
    sim_free(sim);
    return !failure;
}

void score_format_failure(Text *text, const Program *program, const Workload *workload,
                          const Score *score) {
    if (score->fault.kind) {
        text_add(text, "fault at ");
        fault_format(text, program, &score->fault);
        return;
    }
    const Region *region = workload->regions;
    while (score->wrong_address - region->start >= region->length)
        region++;
    text_printf(text, "%s %s wrong; %s[%u] (address %u) is 0x%08X and should be 0x%08X",
                grouped(score->wrong_words).chars,
                score->wrong_words == 1 ? "word is" : "words are", region->name,
                score->wrong_address - region->start, score->wrong_address, score->got,
                score->expected);
}

bool score_verify(const Program *program, const Machine *machine, const Workload *workload,
                  Contract contract, uint64_t *cycles, Error *error) {
    ScoreOptions options = {.contract = contract, .runs = VERIFY_RUNS, .inputs = INPUTS_MIXED};
    Score score;
    if (!score_program(program, machine, workload, &options, &score, error))
        return false;
    if (cycles)
        *cycles = score.cycles;
    if (score.correct)
        return true;
    Text reason = {0};
    score_format_failure(&reason, program, workload, &score);
    error_set(error, "wrong with --seed %" PRIu64 "%s: %s", score.worst.seed,
              score.worst.wide ? " --wide" : "", text_string(&reason));
    text_free(&reason);
    return false;
}

void run_init_input(Run *run, const Machine *machine, const Workload *workload, Input input,
                    uint64_t max_cycles) {
    run_init(run, machine, workload->memory_words, max_cycles);
    workload->draw(workload, input, run->memory);
}
