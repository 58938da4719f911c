#include "tools/cli/report.h"

#include "sim/step.h"
#include "support/terminal.h"

#include <inttypes.h>

enum { STARTER_CYCLES = 147734, BAR_WIDTH = 40 };

// The take-home's tests ask for fewer cycles than each of these.
static const uint32_t marks[] = {18532, 2164, 1790, 1579, 1548, 1487, 1363};

static bool is_take_home(const Kernel *kernel) {
    return kernel->workload->is_tree_walk && shape_equal(kernel->workload->shape, SCORED_SHAPE) &&
           machine_is_default(&kernel->machine);
}

static size_t marks_passed(uint64_t cycles) {
    size_t count = 0;
    while (count < COUNT_OF(marks) && cycles < marks[count])
        count++;
    return count;
}

// The share of each engine's slots that were filled on the worst input.
static void measure_utilisation(const Kernel *kernel, const Score *score,
                                double shares[ENGINE_COUNT]) {
    uint64_t slots[ENGINE_KEY_COUNT] = {0};
    Run run;
    run_init_input(&run, &kernel->machine, kernel->workload, score->worst, score->cycles + 1);
    Stepper stepper = stepper_start(&kernel->program, &kernel->machine, &run);
    for (const Step *step; (step = stepper_next(&stepper));)
        for (uint32_t i = 0; i < step->effect_count; i++)
            slots[step->effects[i].slot->engine]++;
    stepper_free(&stepper);
    run_free(&run);
    for (int engine = 0; engine < ENGINE_COUNT; engine++)
        shares[engine] =
            (double)slots[engine] / (double)MAX(score->cycles * kernel->machine.slots[engine], 1);
}

static void add_verdict(Text *text, Style style, Contract contract, const Score *score) {
    if (score->correct)
        text_printf(text, "%s%s cycle%s%s, %scorrect%s", style.bold, grouped(score->cycles).chars,
                    score->cycles == 1 ? "" : "s", style.reset, style.green, style.reset);
    else
        text_printf(text, "%s%s%s after %s cycle%s", style.red,
                    score->fault.kind ? "faulted" : "wrong", style.reset,
                    grouped(score->cycles).chars, score->cycles == 1 ? "" : "s");
    text_printf(text, " (contract: %s)\n", contract_names[contract]);
}

static void add_inputs(Text *text, const Workload *workload, const Score *score) {
    text_printf(text, "  workload  %s", workload->name);
    if (workload->is_tree_walk)
        text_printf(text, ", height %u, %u rounds, batch %u", workload->shape.height,
                    workload->shape.rounds, workload->shape.batch);
    text_printf(text, "\n  inputs    %s", grouped(score->runs).chars);
    if (score->correct && score->fewest_cycles < score->cycles)
        text_printf(text, ", the fastest in %s cycles", grouped(score->fewest_cycles).chars);
    text_printf(text, "; replay %s with --seed %" PRIu64 "%s\n",
                score->runs == 1 ? "it"
                : score->correct ? "the worst"
                                 : "the last",
                score->worst.seed, score->worst.wide ? " --wide" : "");
}

static void add_regions(Text *text, const char *title, const Workload *workload, uint64_t regions,
                        Contract contract, bool note_optional) {
    size_t start = text->length;
    for (uint32_t r = 0; r < workload->region_count; r++) {
        const Region *region = &workload->regions[r];
        if (regions >> r & 1)
            text_printf(text, "%s%s%s", text->length == start ? title : ", ", region->name,
                        note_optional && contract < region->required_by ? " (not required)" : "");
    }
    text_add(text, text->length > start ? "\n" : "");
}

static void add_standing(Text *text, uint64_t cycles) {
    size_t passed = marks_passed(cycles);
    text_printf(text, "  speed-up  %.1fx over the starter's %s cycles\n",
                STARTER_CYCLES / (double)MAX(cycles, 1), grouped(STARTER_CYCLES).chars);
    text_printf(text, "  marks     %zu of %zu passed", passed, COUNT_OF(marks));
    for (size_t i = 0; i < passed; i++)
        text_printf(text, "%s%u", i ? ", " : ": ", marks[i]);
    if (passed < COUNT_OF(marks))
        text_printf(text, "; the next is under %u", marks[passed]);
    text_add_char(text, '\n');
}

static void add_utilisation(Text *text, const Kernel *kernel, const Score *score) {
    double shares[ENGINE_COUNT];
    measure_utilisation(kernel, score, shares);
    if (score->stalls)
        text_printf(text, "  fetch     %s of the cycles are stalls\n",
                    grouped(score->stalls).chars);
    text_add_char(text, '\n');
    for (int engine = 0; engine < ENGINE_COUNT; engine++) {
        text_printf(text, "  %-10s", engine_names[engine]);
        terminal_bar(text, shares[engine], BAR_WIDTH);
        text_printf(text, " %5.1f%%\n", 100 * shares[engine]);
    }
}

void report_score(FILE *stream, const char *name, const Kernel *kernel, const ScoreOptions *options,
                  const Score *score) {
    const Workload *workload = kernel->workload;
    Text text = {0};
    text_printf(&text, "%s: ", name);
    add_verdict(&text, terminal_style(stream), options->contract, score);
    add_inputs(&text, workload, score);
    if (!score->fault.kind) {
        add_regions(&text, "  matched   ", workload, score->matched, options->contract, false);
        add_regions(&text, "  differed  ", workload, ~score->matched, options->contract, true);
    }
    if (score->correct && is_take_home(kernel))
        add_standing(&text, score->cycles);
    if (score->correct)
        add_utilisation(&text, kernel, score);
    fputs(text_string(&text), stream);
    text_free(&text);
}

void report_fault_json(Json *json, const Program *program, const Fault *fault) {
    json_open_object(json, "fault");
    json_integer(json, "cycle", (int64_t)fault->cycle);
    json_integer(json, "pc", fault->pc);
    if (fault->slot != NOWHERE) {
        json_string(json, "engine", engine_names[program->slots.items[fault->slot].engine]);
        json_integer(json, "slot", slot_position(program, fault->pc, (uint32_t)fault->slot));
    }
    if (fault->lane != NOWHERE)
        json_integer(json, "lane", fault->lane);
    if (fault->scratch != NOWHERE)
        json_integer(json, "scratch", fault->scratch);
    json_string(json, "message", fault->message);
    json_close_object(json);
}

static void add_success_json(Json *json, const Kernel *kernel, const Score *score) {
    json_integer(json, "fewest_cycles", (int64_t)score->fewest_cycles);
    json_integer(json, "stalls", (int64_t)score->stalls);
    if (is_take_home(kernel)) {
        json_number(json, "speedup", STARTER_CYCLES / (double)MAX(score->cycles, 1));
        json_words(json, "marks_passed", marks, marks_passed(score->cycles));
    }
    double shares[ENGINE_COUNT];
    measure_utilisation(kernel, score, shares);
    json_open_object(json, "utilisation");
    for (int engine = 0; engine < ENGINE_COUNT; engine++)
        json_number(json, engine_names[engine], shares[engine]);
    json_close_object(json);
}

static void add_wrong_json(Json *json, const Score *score) {
    json_open_object(json, "wrong");
    json_integer(json, "words", score->wrong_words);
    json_integer(json, "address", score->wrong_address);
    json_integer(json, "got", score->got);
    json_integer(json, "expected", score->expected);
    json_close_object(json);
}

void report_score_json(Json *json, const Kernel *kernel, const ScoreOptions *options,
                       const Score *score) {
    const Workload *workload = kernel->workload;
    json_integer(json, "cycles", (int64_t)score->cycles);
    json_bool(json, "correct", score->correct);
    json_string(json, "contract", contract_names[options->contract]);
    if (workload->is_tree_walk) {
        json_integer(json, "height", workload->shape.height);
        json_integer(json, "rounds", workload->shape.rounds);
        json_integer(json, "batch", workload->shape.batch);
    }
    json_integer(json, "runs", (int64_t)score->runs);
    json_integer(json, "seed", (int64_t)score->worst.seed);
    json_bool(json, "wide", score->worst.wide);
    json_open_object(json, "matched");
    for (uint32_t r = 0; r < workload->region_count; r++)
        json_bool(json, workload->regions[r].name, score->matched >> r & 1);
    json_close_object(json);
    if (score->correct)
        add_success_json(json, kernel, score);
    else if (score->fault.kind)
        report_fault_json(json, &kernel->program, &score->fault);
    else
        add_wrong_json(json, score);
}
