#include "api/prove.h"

#include "api/score_report.h"
#include "isa/origin.h"
#include "sim/sim.h"

static void add_inputs(Text *text, const ProveReport *report) {
    if (report->other && !report->pair.workload)
        text_printf(text, "all images of %s words on which %s does not fault",
                    grouped(report->memory_words).chars, report->loaded->name);
    else
        proof_format_inputs(text, report->loaded->kernel.workload, report->is_wide);
}

static void add_headline(Text *text, const ProveReport *report, Style style) {
    const char *colours[] = {
        [PROOF_PROVED] = style.green, [PROOF_REFUTED] = style.red, [PROOF_UNKNOWN] = style.yellow};
    text_add(text, report->loaded->name);
    if (report->other)
        text_printf(text, " against %s", report->other->name);
    text_printf(text, ": %s%s%s", colours[report->verdict], proof_verdict_names[report->verdict],
                style.reset);
    if (report->verdict == PROOF_PROVED) {
        text_add(text, " for ");
        add_inputs(text, report);
    }
    text_printf(text, " (contract: %s)", contract_names[report->contract]);
    if (!report->other || report->pair.workload)
        loaded_format_shape(text, report->loaded);
    text_add_char(text, '\n');
}

static void add_cycles(Text *text, const ProveReport *report) {
    const Proof *proof = report->proof;
    text_add(text, "  ");
    if (report->other)
        text_printf(text, "%s takes ", report->loaded->name);
    if (proof->fewest_cycles == proof->most_cycles)
        text_printf(text, "%s cycle%s on every input\n", grouped(proof->most_cycles).chars,
                    plural(proof->most_cycles));
    else
        text_printf(text, "from %s to %s cycles, as the input decides\n",
                    grouped(proof->fewest_cycles).chars, grouped(proof->most_cycles).chars);
}

void prove_format_difference(Text *text, const ProveReport *report) {
    const char *names[] = {report->loaded->name, report->other->name};
    difference_format(text, &report->comparison.difference, &report->pair, names);
}

static void add_refutation(Text *text, const ProveReport *report) {
    if (report->other) {
        text_add(text, "  ");
        prove_format_difference(text, report);
        text_add_char(text, '\n');
        return;
    }
    text_add(text, "  the simulator confirms it with ");
    score_format_input(text, report->score->judgement.score.worst);
    text_add_char(text, '\n');
    score_explain_text(text, report->score);
}

// The program in which the proof got stuck.
static const Loaded *obstructed(const ProveReport *report) {
    return report->other && report->proof->in_other ? report->other : report->loaded;
}

static void add_obstacle(Text *text, const ProveReport *report) {
    const Proof *proof = report->proof;
    const Loaded *loaded = obstructed(report);
    const Program *program = &loaded->kernel.program;
    text_add(text, "  ");
    if (report->other)
        text_printf(text, "%s: ", loaded->name);
    text_printf(text, "%s%s", proof->reason,
                proof->out_of_budget ? "; a higher --effort may decide it" : "");
    if (proof->slot != NOWHERE)
        origin_format_block(text, program, program_origin(program, (uint32_t)proof->slot), "    ");
    text_add_char(text, '\n');
}

static void prove_text(Text *text, const Report *base, Style style) {
    const ProveReport *report = (const ProveReport *)base;
    add_headline(text, report, style);
    if (report->verdict == PROOF_PROVED)
        add_cycles(text, report);
    else if (report->verdict == PROOF_REFUTED)
        add_refutation(text, report);
    else
        add_obstacle(text, report);
}

static void add_obstacle_json(Json *json, const ProveReport *report) {
    const Proof *proof = report->proof;
    const Loaded *loaded = obstructed(report);
    const Program *program = &loaded->kernel.program;
    json_string(json, "reason", proof->reason);
    if (report->other)
        json_string(json, "program", loaded->name);
    if (proof->pc != NOWHERE)
        json_integer(json, "pc", proof->pc);
    if (proof->pc == NOWHERE || proof->slot == NOWHERE)
        return;
    json_string(json, "engine", engine_names[program->slots.items[proof->slot].engine]);
    json_integer(json, "slot", slot_position(program, (uint32_t)proof->pc, (uint32_t)proof->slot));
    origin_print_json(json, program, program_origin(program, (uint32_t)proof->slot));
}

static void add_refutation_json(Json *json, const ProveReport *report) {
    json_words(json, "counterexample", report->counterexample, report->memory_words);
    if (!report->other) {
        score_explain_json(json, report->score);
        return;
    }
    Text difference = {0};
    prove_format_difference(&difference, report);
    json_string(json, "report", difference.chars);
    text_free(&difference);
}

static void prove_json(Json *json, const Report *base) {
    const ProveReport *report = (const ProveReport *)base;
    json_string(json, "verdict", proof_verdict_names[report->verdict]);
    json_string(json, "contract", contract_names[report->contract]);
    json_bool(json, "wide", report->is_wide);
    if (!report->other || report->pair.workload)
        shape_json(json, report->loaded->kernel.workload);
    if (report->verdict == PROOF_PROVED) {
        json_integer(json, "cycles", (int64_t)report->proof->most_cycles);
        json_integer(json, "fewest_cycles", (int64_t)report->proof->fewest_cycles);
        json_integer(json, "most_cycles", (int64_t)report->proof->most_cycles);
    } else if (report->verdict == PROOF_REFUTED) {
        add_refutation_json(json, report);
    } else {
        add_obstacle_json(json, report);
    }
}

static void release(Report *base) {
    ProveReport *report = (ProveReport *)base;
    if (report->score)
        report_free(&report->score->base);
    comparison_free(&report->comparison);
    memory_free(report->counterexample);
}

static const ReportType type = {prove_text, prove_json, NULL, release};

static uint64_t proof_budget(const Settings *settings) {
    return settings->given & GIVEN(EFFORT) ? MAX(settings->effort * EFFORT_UNIT, 1)
                                           : PROOF_DEFAULT_BUDGET;
}

static bool prove_one(ProveReport *report, const Settings *settings, Error *error) {
    if (settings->given & GIVEN(MEMORY))
        return error_set(error, "an image has no right answer, so it needs a second program");
    Settings repeatable = *settings;
    repeatable.given |= GIVEN(SEED);
    Rigour rigour = {.proof_budget = proof_budget(settings), .falls_back = true};
    if (!(report->score = score_with_rigour(report->loaded, &repeatable, rigour, error)))
        return false;
    const Judgement *judgement = &report->score->judgement;
    const Workload *workload = report->loaded->kernel.workload;
    report->proof = &judgement->proof;
    report->verdict = judgement->score.correct ? judgement->proof.verdict : PROOF_REFUTED;
    report->contract = judgement->contract;
    report->memory_words = workload->memory_words;
    if (report->verdict == PROOF_REFUTED) {
        report->counterexample = NEW(uint32_t, workload->memory_words);
        workload_draw(workload, judgement->score.worst, report->counterexample);
    }
    return true;
}

// The weaker of their claims, if either is a kernel for the workload. Two other programs might
// agree on its outputs only because neither writes them, so every word counts.
static Contract contract_of_pair(const Loaded *const both[2], const Settings *settings) {
    Contract weaker = MIN(loaded_contract(both[0], settings), loaded_contract(both[1], settings));
    if (settings->given & GIVEN(CONTRACT))
        return weaker;
    for (unsigned i = 0; i < 2; i++) {
        Score score;
        Error ignored;
        if (score_program(
                &both[i]->kernel.program, &both[0]->kernel.machine, both[0]->kernel.workload,
                &(ScoreOptions){.runs = 1, .max_cycles = settings->max_cycles}, &score, &ignored) &&
            score.correct)
            return weaker;
    }
    return CONTRACT_EXACT;
}

// So that "wherever it does not fault" is never said of a program that faults everywhere.
static bool check_image_runs(const ProveReport *report, Error *error) {
    const Pair *pair = &report->pair;
    Sim *sim = sim_new(pair->programs[0], &pair->machine);
    Run run;
    run_init(&run, &pair->machine, pair->image_words, pair->options.max_cycles);
    run_start(&run, pair->image);
    bool has_run = sim_run(sim, &run);
    if (!has_run) {
        Text fault = {0};
        fault_format(&fault, pair->programs[0], &run.fault);
        error_raise(error, ERROR_WRONG, "%s faults on the given image, at %s", report->loaded->name,
                    fault.chars);
        text_free(&fault);
    }
    run_free(&run);
    sim_free(sim);
    return has_run;
}

static bool prove_pair(ProveReport *report, const Settings *settings, Error *error) {
    const Loaded *both[] = {report->loaded, report->other};
    bool has_image = settings->given & GIVEN(MEMORY);
    if (!settings_check_image_contract(settings, error))
        return false;
    report->contract = has_image ? CONTRACT_EXACT : contract_of_pair(both, settings);
    report->is_wide |= has_image;
    report->pair = (Pair){.programs = {&both[0]->kernel.program, &both[1]->kernel.program},
                          .machine = both[0]->kernel.machine,
                          .workload = has_image ? NULL : both[0]->kernel.workload,
                          .image = settings->memory.items,
                          .image_words = (uint32_t)settings->memory.count,
                          .options = {.contract = report->contract,
                                      .wide = report->is_wide,
                                      .first_may_fault = has_image,
                                      .max_cycles = settings->max_cycles,
                                      .budget = proof_budget(settings),
                                      .monitor = settings->monitor}};
    if ((has_image && !check_image_runs(report, error)) ||
        !comparison_make(&report->comparison, &report->pair, error))
        return false;
    report->proof = &report->comparison.proof;
    report->verdict = report->proof->verdict;
    report->memory_words = report->comparison.memory_words;
    if (report->verdict == PROOF_REFUTED)
        report->counterexample =
            memory_copy(report->proof->counterexample, report->memory_words, sizeof(uint32_t));
    return true;
}

ProveReport *prove_job(const Loaded *loaded, const Loaded *other, const Settings *settings,
                       Error *error) {
    static const Status statuses[] = {[PROOF_PROVED] = STATUS_OK,
                                      [PROOF_REFUTED] = STATUS_WRONG,
                                      [PROOF_UNKNOWN] = STATUS_UNKNOWN};
    ProveReport *report = REPORT_NEW(ProveReport, &type);
    report->loaded = loaded;
    report->other = other;
    report->is_wide = settings->wide;
    if (!(other ? prove_pair : prove_one)(report, settings, error)) {
        report_free(&report->base);
        return NULL;
    }
    report->base.status = statuses[report->verdict];
    return report;
}
