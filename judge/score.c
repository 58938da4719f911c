#include "judge/score.h"

#include "sim/sim.h"
#include "support/parallel.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

enum { RUNS_PER_BATCH = 8192, VERIFY_RUNS = 16 };
enum { FEWEST_IN_LOCKSTEP = 4 }; // a lockstep costs about as much as three runs
// For all workers together, so that a large workload fits however many processors there are.
enum { MAX_WORKER_WORDS = 64 << 20 };

typedef struct {
    Run run;
    Lockstep lockstep;
    uint32_t *images; // a start image, and later the expected one, for each run of a task
    Error error;
} Worker;

// Runs are scored a batch at a time, each into its own Score, and then summed up in order. A task
// is a lockstep's worth of runs if there are enough to keep the workers busy, and otherwise one.
typedef struct {
    Sim *sim;
    const Workload *workload;
    const ScoreOptions *options;
    Worker *workers;
    unsigned worker_count;
    size_t runs_per_task;
    atomic_bool in_lockstep; // until a lockstep fails
    uint64_t first_run;
    Score *results;
    atomic_size_t stop; // runs of the batch from here on are not needed
    _Atomic(Error *) reference_error;
} Scorer;

static Input input_of_run(const ScoreOptions *options, uint64_t run) {
    bool wide = options->inputs == INPUTS_MIXED ? run % 2 : options->inputs == INPUTS_WIDE;
    return (Input){.seed = options->seed + run, .wide = wide, .image = options->image};
}

static void count_wrong_words(const Region *region, const uint32_t *memory,
                              const uint32_t *expected, Score *score) {
    for (uint32_t at = region->start; at < region->start + region->length; at++) {
        if (memory[at] != expected[at] && !score->wrong_words++) {
            score->wrong_address = at;
            score->got = memory[at];
            score->expected = expected[at];
        }
    }
}

static void compare_regions(const Scorer *scorer, const uint32_t *memory, const uint32_t *expected,
                            Score *score) {
    for (uint32_t r = 0; r < scorer->workload->region_count; r++) {
        const Region *region = &scorer->workload->regions[r];
        if (memcmp(memory + region->start, expected + region->start,
                   region->length * sizeof *memory) == 0)
            score->matched |= (uint64_t)1 << r;
        else if (scorer->options->contract >= region->required_by)
            count_wrong_words(region, memory, expected, score);
    }
    score->correct = !score->wrong_words;
}

// `result` is the memory that the lockstep left, or null if the image must be run alone.
static void judge(Scorer *scorer, Worker *worker, uint32_t *image, const uint32_t *result,
                  Score *score) {
    if (!result)
        run_start(&worker->run, image);
    if (!scorer->workload->reference(scorer->workload, image, &worker->error)) {
        atomic_store(&scorer->reference_error, &worker->error);
        return;
    }
    if (result || sim_run(scorer->sim, &worker->run))
        compare_regions(scorer, result ? result : worker->run.memory, image, score);
    else
        score->fault = worker->run.fault;
    score->cycles = result ? worker->lockstep.cycles : worker->run.cycles;
    score->stalls = result ? worker->lockstep.stalls : worker->run.stalls;
}

static bool run_in_lockstep(Scorer *scorer, Worker *worker, size_t count) {
    if (count < FEWEST_IN_LOCKSTEP || !atomic_load(&scorer->in_lockstep))
        return false;
    size_t words = scorer->workload->memory_words;
    for (size_t i = 0; i < LOCKSTEP_RUNS; i++) // spare places repeat an input
        memcpy(worker->lockstep.memory + i * words, worker->images + i % count * words,
               words * sizeof *worker->images);
    if (lockstep_run(&worker->lockstep))
        return true;
    atomic_store(&scorer->in_lockstep, false);
    return false;
}

static void stop_after(Scorer *scorer, size_t index) {
    size_t stop = atomic_load(&scorer->stop);
    while (index < stop && !atomic_compare_exchange_weak(&scorer->stop, &stop, index + 1))
        continue;
}

static void score_task(void *context, size_t task, unsigned worker_index) {
    Scorer *scorer = context;
    size_t first = task * scorer->runs_per_task, stop = atomic_load(&scorer->stop);
    if (monitor_is_stopped(&scorer->options->monitor))
        return;
    size_t count = first < stop ? MIN(stop - first, scorer->runs_per_task) : 0;
    size_t words = scorer->workload->memory_words;
    Worker *worker = &scorer->workers[worker_index];
    Score *scores = &scorer->results[first];
    for (size_t i = 0; i < count; i++) {
        scores[i] = (Score){.worst = input_of_run(scorer->options, scorer->first_run + first + i)};
        workload_draw(scorer->workload, scores[i].worst, worker->images + i * words);
    }
    bool ran = run_in_lockstep(scorer, worker, count);
    for (size_t i = 0; i < count && first + i < atomic_load(&scorer->stop); i++) {
        judge(scorer, worker, worker->images + i * words,
              ran ? worker->lockstep.memory + i * words : NULL, &scores[i]);
        if (!scores[i].correct)
            stop_after(scorer, first + i);
    }
}

static void add_run(Score *total, const Score *run) {
    Score before = *total;
    if (!before.runs || !run->correct || run->cycles > before.cycles)
        *total = *run;
    total->runs = before.runs + 1;
    total->matched = before.matched & run->matched;
    total->fewest_cycles = MIN(before.fewest_cycles, run->cycles);
}

static void add_workers(Scorer *scorer, const Machine *machine, size_t runs) {
    uint32_t words = scorer->workload->memory_words;
    uint64_t max_cycles = scorer->options->max_cycles;
    // A memory and its image, and one more for a reference that works on a copy.
    size_t affordable = MAX_WORKER_WORDS / (3 * (size_t)words + machine->scratch_words);
    // A few runs of the walk, whose reference is quick, take less time than a thread takes to
    // start.
    bool is_brief = scorer->workload->is_tree_walk && runs >= FEWEST_IN_LOCKSTEP &&
                    runs <= LOCKSTEP_RUNS && lockstep_pays(scorer->sim, words);
    scorer->worker_count =
        is_brief ? 1 : parallel_workers(MIN(runs, MAX(affordable, 1)), scorer->options->jobs);
    scorer->workers = NEW(Worker, scorer->worker_count);
    bool in_lockstep =
        is_brief || MIN(runs, affordable) >= (size_t)LOCKSTEP_RUNS * scorer->worker_count;
    for (unsigned i = 0; i < scorer->worker_count; i++) {
        Worker *worker = &scorer->workers[i];
        run_init(&worker->run, machine, words, max_cycles);
        in_lockstep =
            in_lockstep && lockstep_init(&worker->lockstep, scorer->sim, words, max_cycles);
        scorer->runs_per_task = in_lockstep ? LOCKSTEP_RUNS : 1;
        worker->images = NEW(uint32_t, words * scorer->runs_per_task);
    }
    atomic_store(&scorer->in_lockstep, in_lockstep);
}

static void free_scorer(Scorer *scorer) {
    for (unsigned i = 0; i < scorer->worker_count; i++) {
        run_free(&scorer->workers[i].run);
        lockstep_free(&scorer->workers[i].lockstep);
        memory_free(scorer->workers[i].images);
    }
    memory_free(scorer->workers);
    memory_free(scorer->results);
    sim_free(scorer->sim);
}

bool score_program(const Program *program, const Machine *machine, const Workload *workload,
                   const ScoreOptions *options, Score *score, Error *error) {
    uint64_t runs = options->image ? 1 : options->runs ? options->runs : DEFAULT_RUNS;
    Scorer scorer = {.sim = sim_new(program, machine),
                     .workload = workload,
                     .options = options,
                     .results = NEW(Score, MIN(runs, RUNS_PER_BATCH))};
    add_workers(&scorer, machine, MIN(runs, RUNS_PER_BATCH));
    *score = (Score){.correct = true, .fewest_cycles = UINT64_MAX, .matched = UINT64_MAX};
    while (score->correct && score->runs < runs) {
        size_t count = MIN(runs - score->runs, RUNS_PER_BATCH);
        scorer.first_run = score->runs;
        atomic_store(&scorer.stop, count);
        parallel_for(CEIL_DIV(count, scorer.runs_per_task), scorer.worker_count, score_task,
                     &scorer);
        if (monitor_is_stopped(&options->monitor))
            break;
        for (size_t i = 0; i < count && score->correct; i++)
            add_run(score, &scorer.results[i]);
        monitor_report(&options->monitor, "scoring", (double)score->runs / (double)runs);
    }
    const Error *failure = atomic_load(&scorer.reference_error);
    if (failure)
        *error = *failure;
    free_scorer(&scorer);
    return !failure && monitor_goes_on(&options->monitor, error);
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

void score_format_input(Text *text, Input input) {
    if (input.image)
        text_add(text, "an input that the prover found");
    else
        text_printf(text, "%sseed %" PRIu64, input.wide ? "wide " : "", input.seed);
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
    score_format_input(&reason, score.worst);
    text_add(&reason, ": ");
    score_format_failure(&reason, program, workload, &score);
    error_raise(error, ERROR_WRONG, "wrong with %s", text_string(&reason));
    text_free(&reason);
    return false;
}

void run_init_input(Run *run, const Machine *machine, const Workload *workload, Input input,
                    uint64_t max_cycles) {
    run_init(run, machine, workload->memory_words, max_cycles);
    workload_draw(workload, input, run->memory);
}
