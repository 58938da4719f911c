// Runs: straight through on the fast simulator, or a bundle at a time on the observed one.
#include "api/public/context.h"
#include "sim/step.h"

struct VliwRun {
    VliwKernel *kernel;
    Run run;
    Stepper stepper;
    bool is_paused;
    bool is_spoilt; // memory ran out in the middle of a bundle
};

typedef struct {
    VliwContext *context;
    const VliwKernel *kernel;
    const uint32_t *start;
    uint32_t *end;
    size_t words;
    uint64_t cycles;
    VliwRun *run;
    bool stops_at_once;
} Running;

static bool start(Run *run, const Running *running, Error *error) {
    if (!kernel_accepts_memory(running->kernel, running->start, running->words, error))
        return false;
    run_init(run, &running->kernel->loaded.kernel.machine, (uint32_t)running->words,
             running->context->settings.max_cycles);
    run_start(run, running->start);
    return true;
}

// False, with the fault as the error, if there is one.
static bool note_outcome(const Running *running, const Run *run, Error *error) {
    const Program *program = &running->kernel->loaded.kernel.program;
    context_set_fault(running->context, program, &run->fault);
    if (!run->fault.kind)
        return true;
    Text reason = {0};
    fault_format(&reason, program, &run->fault);
    error_raise(error, ERROR_WRONG, "%s", reason.chars);
    text_free(&reason);
    return false;
}

static VliwStatus call(GuardMode mode, GuardedWork *work, Running *running) {
    VliwContext *context = running->context;
    context_set_fault(context, NULL, NULL);
    return context_call(context, mode, work, running)
               ? VLIW_OK
               : (VliwStatus)status_of_error(&context->error);
}

static bool run_through(void *arguments, Error *error) {
    Running *running = arguments;
    Run run;
    if (!start(&run, running, error))
        return false;
    if (sim_run(running->kernel->sim, &run) && running->words)
        memcpy(running->end, run.memory, running->words * sizeof *run.memory);
    running->cycles = run.cycles;
    bool has_finished = note_outcome(running, &run, error);
    run_free(&run);
    return has_finished;
}

VliwStatus vliw_run(VliwContext *context, const VliwKernel *kernel, uint32_t *memory, size_t words,
                    uint64_t *cycles) {
    Running running = {context, kernel, .start = memory, .end = memory, .words = words};
    VliwStatus status = call(GUARD_FREES, run_through, &running);
    if (cycles && status != VLIW_ERROR)
        *cycles = running.cycles;
    return status;
}

static bool make_run(void *arguments, Error *error) {
    Running *running = arguments;
    const Kernel *kernel = &running->kernel->loaded.kernel;
    Run started;
    if (!start(&started, running, error))
        return false;
    VliwRun *run = running->run = NEW(VliwRun, 1);
    run->run = started;
    run->stepper = stepper_start(&kernel->program, &kernel->machine, &run->run);
    run->kernel = kernel_hold(running->kernel);
    return true;
}

VliwRun *vliw_run_new(VliwContext *context, const VliwKernel *kernel, const uint32_t *memory,
                      size_t words) {
    Running running = {context, kernel, .start = memory, .words = words};
    return call(GUARD_FREES, make_run, &running) == VLIW_OK ? running.run : NULL;
}

static bool advance(void *arguments, Error *error) {
    const Running *running = arguments;
    VliwRun *run = running->run;
    if (run->is_spoilt)
        return error_raise(error, ERROR_MEMORY, "this run cannot go on, as memory ran out in it");
    run->is_spoilt = true;
    const Step *step;
    do {
        step = stepper_next(&run->stepper);
        run->is_paused = step && step->paused;
    } while (step && !run->is_paused && !running->stops_at_once);
    run->is_spoilt = false;
    return note_outcome(running, &run->run, error);
}

VliwStatus vliw_step(VliwContext *context, VliwRun *run) {
    return call(GUARD_KEEPS, advance,
                &(Running){context, run->kernel, .run = run, .stops_at_once = true});
}

VliwStatus vliw_resume(VliwContext *context, VliwRun *run) {
    return call(GUARD_KEEPS, advance, &(Running){context, run->kernel, .run = run});
}

VliwState vliw_state(const VliwRun *run) {
    const Run *state = &run->run;
    return (VliwState){.cycles = state->cycles,
                       .pc = state->pc,
                       .is_paused = run->is_paused,
                       .has_ended = run_has_ended(state, &run->kernel->loaded.kernel.program),
                       .memory = state->memory,
                       .scratch = state->scratch,
                       .trace = state->trace.items,
                       .memory_words = state->memory_words,
                       .scratch_words = state->scratch_words,
                       .trace_words = state->trace.count};
}

void vliw_run_free(VliwRun *run) {
    if (!run)
        return;
    stepper_free(&run->stepper);
    run_free(&run->run);
    vliw_kernel_free(run->kernel);
    memory_free(run);
}
