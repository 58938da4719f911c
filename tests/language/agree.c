#include "tests/language/agree.h"

#include "language/interpret.h"
#include "sim/sim.h"

#include <string.h>

static bool memories_agree(const Module *module, Contract contract, const uint32_t *got,
                           const uint32_t *expected, Error *error) {
    ARRAY_EACH (const Variable *const, entry, module->arrays) {
        const Variable *array = *entry;
        uint32_t words = array->required_by <= contract ? extent_words(&array->extent, 0) : 0;
        for (uint32_t i = 0, at = array->address; i < words; i++, at++)
            if (got[at] != expected[at])
                return error_set(error, "word %u of %s is %u, but the interpreter has %u", i,
                                 array->name, got[at], expected[at]);
    }
    return true;
}

static bool runs_agree(const Module *module, const Program *program, const Machine *machine,
                       uint32_t *memory, Error *error) {
    Run run;
    run_init(&run, machine, module->memory_words, 0);
    run_start(&run, memory);
    Sim *sim = sim_new(program, machine);
    bool ok = interpret_main(module, memory, error) &&
              (sim_run(sim, &run) || error_set(error, "fault: %s", run.fault.message)) &&
              memories_agree(module, program->contract, run.memory, memory, error);
    sim_free(sim);
    run_free(&run);
    return ok;
}

bool source_agrees_under(const char *text, const Agreement *terms, uint32_t *words,
                         size_t word_count, Error *error) {
    Source source = {"test.vk", text, strlen(text)};
    Module module;
    if (!module_parse(&module, &source, NULL, 0, error))
        return false;
    Program program = {0};
    uint32_t *memory = NEW(uint32_t, module.memory_words);
    FlowOptions options = QUICK_COMPILE;
    options.passes = terms->passes;
    bool ok = module_compile(&module, terms->contract, terms->machine, &options, &program, error);
    for (unsigned seed = 0; ok && seed < terms->inputs; seed++) {
        ok = interpret_setup(&module, seed, memory, error);
        memory[0] = terms->counts_inputs ? seed : memory[0];
        ok = ok && (runs_agree(&module, &program, terms->machine, memory, error) ||
                    (terms->counts_inputs && error_prefix(error, "count %u: ", seed)));
    }
    for (size_t i = 0; i < MIN(word_count, module.memory_words); i++)
        words[i] = memory[i];
    memory_free(memory);
    program_free(&program);
    module_free(&module);
    return ok;
}

bool source_agrees(const char *text, const Machine *machine, Contract contract, unsigned inputs,
                   uint32_t *words, size_t word_count, Error *error) {
    Agreement terms = {.machine = machine, .contract = contract, .inputs = inputs};
    return source_agrees_under(text, &terms, words, word_count, error);
}
