#include "api/score_report.h"

#include "judge/diagnosis/diagnosis.h"
#include "sim/step.h"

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

static void add_headline(Text *text, const ScoreReport *report, Style style) {
    const Judgement *judgement = &report->judgement;
    const Score *score = &judgement->score;
    text_printf(text, "%s: ", report->loaded->name);
    if (score->correct)
        text_printf(text, "%s%s cycle%s%s, %scorrect%s", style.bold, grouped(score->cycles).chars,
                    plural(score->cycles), style.reset, style.green, style.reset);
    else
        text_printf(text, "%s%s%s after %s cycle%s", style.red,
                    score->fault.kind ? "faulted" : "wrong", style.reset,
                    grouped(score->cycles).chars, plural(score->cycles));
    text_printf(text, " (contract: %s)", contract_names[judgement->contract]);
    loaded_format_shape(text, report->loaded);
    if (score->correct) {
        text_add(text, "; ");
        judgement_format_grounds(text, judgement);
    }
    text_add_char(text, '\n');
}

static void add_workload(Text *text, const Loaded *loaded) {
    const Workload *workload = loaded->kernel.workload;
    text_printf(text, "  workload  %s", workload->name);
    if (workload->is_tree_walk) {
        text_add(text, ", ");
        shape_format(text, workload->shape);
    }
    text_add_char(text, '\n');
    if (loaded->builder.other_classes.count)
        text_printf(text, "  builder   %s\n", loaded->builder.class_name);
}

static void add_inputs(Text *text, const Score *score) {
    if (score->worst.image) {
        text_add(text,
                 "  inputs    one that the prover found; `vliw prove --save FILE` keeps it\n");
        return;
    }
    text_printf(text, "  inputs    %s", grouped(score->runs).chars);
    if (score->correct && score->fewest_cycles < score->cycles)
        text_printf(text, ", the fastest in %s cycles", grouped(score->fewest_cycles).chars);
    text_printf(text, "; replay %s with --seed %" PRIu64 "%s\n",
                score->runs == 1 ? "it"
                : score->correct ? "the worst"
                                 : "the last",
                score->worst.seed, score->worst.wide ? " --wide" : "");
}

static void add_proof(Text *text, const ScoreReport *report) {
    const Judgement *judgement = &report->judgement;
    const Proof *proof = &judgement->proof;
    if (!judgement->tried_proof || !judgement->score.correct)
        return;
    text_add(text, "  proof     ");
    if (proof->verdict == PROOF_UNKNOWN) {
        text_printf(text, "none: %s\n", proof->reason);
        return;
    }
    proof_format_inputs(text, report->loaded->kernel.workload, judgement->is_wide);
    if (proof->fewest_cycles < proof->most_cycles)
        text_printf(text, ", in %s to %s cycles", grouped(proof->fewest_cycles).chars,
                    grouped(proof->most_cycles).chars);
    text_add_char(text, '\n');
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

static void add_standing(Text *text, const Loaded *loaded, uint64_t cycles) {
    text_printf(text, "  speed-up  %.1fx over the starter's %s cycles\n",
                STARTER_CYCLES / (double)MAX(cycles, 1), grouped(STARTER_CYCLES).chars);
    if (loaded->builder.upstream_failure) {
        text_printf(text, "  marks     none: the take-home's tests fail on this file, as %s\n",
                    loaded->builder.upstream_failure);
        return;
    }
    size_t passed = marks_passed(cycles);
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

// The reference has already run on this input, so it cannot fail now.
static Diagnosis diagnose(const ScoreReport *report) {
    Diagnosis diagnosis;
    Error ignored;
    diagnosis_make(&diagnosis, &report->loaded->kernel, report->judgement.contract,
                   report->judgement.score.worst, report->max_cycles, &ignored);
    return diagnosis;
}

void score_explain_text(Text *text, const ScoreReport *report) {
    Diagnosis diagnosis = diagnose(report);
    text_add_char(text, '\n');
    diagnosis_format(text, &diagnosis);
    diagnosis_free(&diagnosis);
}

void score_report_text(Text *text, const Report *base, Style style) {
    const ScoreReport *report = (const ScoreReport *)base;
    const Kernel *kernel = &report->loaded->kernel;
    const Score *score = &report->judgement.score;
    Contract contract = report->judgement.contract;
    add_headline(text, report, style);
    add_workload(text, report->loaded);
    add_inputs(text, score);
    add_proof(text, report);
    if (!score->fault.kind) {
        add_regions(text, "  matched   ", kernel->workload, score->matched, contract, false);
        add_regions(text, "  differed  ", kernel->workload, ~score->matched, contract, true);
    }
    if (score->correct && is_take_home(kernel))
        add_standing(text, report->loaded, score->cycles);
    if (score->correct)
        add_utilisation(text, kernel, score);
    if (report->debug_report.length)
        text_printf(text, "\n%s", report->debug_report.chars);
    if (!score->correct)
        score_explain_text(text, report);
}

static void add_success_json(Json *json, const Loaded *loaded, const Score *score) {
    json_integer(json, "fewest_cycles", (int64_t)score->fewest_cycles);
    json_integer(json, "stalls", (int64_t)score->stalls);
    if (is_take_home(&loaded->kernel)) {
        json_number(json, "speedup", STARTER_CYCLES / (double)MAX(score->cycles, 1));
        json_words(json, "marks_passed", marks,
                   loaded->builder.upstream_failure ? 0 : marks_passed(score->cycles));
    }
    double shares[ENGINE_COUNT];
    measure_utilisation(&loaded->kernel, score, shares);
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

void score_explain_json(Json *json, const ScoreReport *report) {
    const Score *score = &report->judgement.score;
    if (score->fault.kind)
        fault_json(json, &report->loaded->kernel.program, &score->fault);
    else
        add_wrong_json(json, score);
    if (report->omits_diagnosis)
        return;
    Diagnosis diagnosis = diagnose(report);
    diagnosis_json(json, &diagnosis);
    diagnosis_free(&diagnosis);
}

static void add_builder_json(Json *json, const BuilderReport *builder) {
    if (!builder->class_name)
        return;
    json_string(json, "builder", builder->class_name);
    json_bool(json, "drew_random", builder->drew_random);
    if (builder->upstream_failure)
        json_string(json, "upstream_failure", builder->upstream_failure);
}

static void add_proof_json(Json *json, const ScoreReport *report) {
    const Judgement *judgement = &report->judgement;
    const Score *score = &judgement->score;
    json_string(json, "proof", judgement_proof_name(judgement));
    if (score->correct)
        json_bool(json, "cycles_vary", judgement_cycles_vary(judgement));
    if (judgement_is_proved(judgement))
        json_integer(json, "most_cycles", (int64_t)judgement->proof.most_cycles);
    if (score->worst.image)
        json_words(json, "counterexample", score->worst.image,
                   report->loaded->kernel.workload->memory_words);
}

void score_report_json(Json *json, const Report *base) {
    const ScoreReport *report = (const ScoreReport *)base;
    const Workload *workload = report->loaded->kernel.workload;
    const Score *score = &report->judgement.score;
    json_string(json, "program", report->loaded->name);
    json_string(json, "verdict", score_verdict(report));
    json_integer(json, "cycles", (int64_t)score->cycles);
    json_bool(json, "correct", score->correct);
    json_string(json, "contract", contract_names[report->judgement.contract]);
    shape_json(json, workload);
    json_integer(json, "runs", (int64_t)score->runs);
    json_integer(json, "seed", (int64_t)score->worst.seed);
    json_bool(json, "wide", score->worst.wide);
    add_proof_json(json, report);
    add_builder_json(json, &report->loaded->builder);
    json_open_object(json, "matched");
    for (uint32_t r = 0; r < workload->region_count; r++)
        json_bool(json, workload->regions[r].name, score->matched >> r & 1);
    json_close_object(json);
    if (score->correct)
        add_success_json(json, report->loaded, score);
    else
        score_explain_json(json, report);
    if (report->has_debug_checks) {
        json_open_object(json, "debug");
        json_bool(json, "passed", report->debug_checks_passed);
        json_string(json, "report", text_string(&report->debug_report));
        json_close_object(json);
    }
}
