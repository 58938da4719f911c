// One call of Machine.run. All state stays in Python's lists, which the user may change between
// calls, and the program is read again each time for the same reason.
#include "api/python/bundles.h"
#include "sim/sim.h"
#include "sim/step.h"

// Between checks for Ctrl-C: some milliseconds of work.
enum { FAST_SLICE_BUNDLES = 1 << 19, STEPPED_SLICE_BUNDLES = 1 << 12 };
enum { COMPARED_WORDS = 32 }; // at a time, in looking for what has changed

// A Python list of words, and what it held when it was last read or written.
typedef struct {
    PyObject *list;
    uint32_t *words;
    size_t count;
} Mirror;

typedef struct {
    PyObject *bundles, *trace, *observer, *place;
    Mirror memory, scratch;
    Machine machine;
    Py_ssize_t pc;
    int heeds_pauses, observes_all;

    Program program;
    size_t first_pc; // the bundle that is the program's pc 0
    Run run;
    uint32_t saved_pc;     // with the mirrors, a state to go back to
    uint64_t saved_cycles; //
    bool paused;
    PyObject *result;
} MachineCall;

static bool mirror_read(Mirror *mirror, const char *name) {
    mirror->words = memory_resize(NULL, mirror->count, sizeof *mirror->words);
    for (size_t i = 0; i < mirror->count; i++) {
        PyObject *item = PyList_GetItem(mirror->list, (Py_ssize_t)i);
        if (!item)
            return false;
        int overflow;
        Py_INCREF(item); // its __index__ may do anything
        long long word = PyLong_AsLongLongAndOverflow(item, &overflow);
        Py_DECREF(item);
        if (word < 0 || word > UINT32_MAX) {
            PyErr_Clear();
            PyErr_Format(PyExc_ValueError,
                         "%s[%zu] is not an integer from 0 to 4294967295 (upstream tolerates this)",
                         name, i);
            return false;
        }
        mirror->words[i] = (uint32_t)word;
    }
    return true;
}

static bool mirror_write(Mirror *mirror, const uint32_t *words) {
    for (size_t start = 0; start < mirror->count; start += COMPARED_WORDS) {
        size_t count = MIN(COMPARED_WORDS, mirror->count - start);
        if (memcmp(mirror->words + start, words + start, count * sizeof *words) == 0)
            continue;
        for (size_t i = start; i < start + count; i++) {
            if (mirror->words[i] == words[i])
                continue;
            PyObject *word = PyLong_FromUnsignedLong(mirror->words[i] = words[i]);
            if (!word || PyList_SetItem(mirror->list, (Py_ssize_t)i, word) < 0)
                return false;
        }
    }
    return true;
}

static bool set_place(const MachineCall *call, Py_ssize_t index, uint64_t value) {
    PyObject *number = PyLong_FromUnsignedLongLong(value);
    return number && PyList_SetItem(call->place, index, number) == 0;
}

static bool save(MachineCall *call) {
    Run *run = &call->run;
    ARRAY_EACH (const uint32_t, word, run->trace) {
        PyObject *number = PyLong_FromUnsignedLong(*word);
        bool is_added = number && PyList_Append(call->trace, number) == 0;
        Py_XDECREF(number);
        if (!is_added)
            return false;
    }
    run->trace.count = 0;
    call->saved_pc = run->pc;
    call->saved_cycles = run->cycles;
    return mirror_write(&call->memory, run->memory) && mirror_write(&call->scratch, run->scratch) &&
           set_place(call, 0, call->first_pc + run->pc) && set_place(call, 1, run->cycles);
}

static void restore(MachineCall *call) {
    Run *run = &call->run;
    run_start(run, call->memory.words);
    memcpy(run->scratch, call->scratch.words, call->scratch.count * sizeof *run->scratch);
    run->pc = call->saved_pc;
    run->cycles = call->saved_cycles;
}

// Saves the run, and leaves the exception that is set.
static bool give_up(MachineCall *call) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    save(call);
    PyErr_Restore(type, value, traceback);
    return false;
}

static bool has_debug_slot(const Program *program, uint32_t pc) {
    BUNDLE_EACH (slot, program, &program->bundles.items[pc])
        if (slot->engine == ENGINE_DEBUG)
            return true;
    return false;
}

static bool needs_observer(const MachineCall *call) {
    if (call->observer == Py_None)
        return false;
    ARRAY_EACH (const Slot, slot, call->program.slots)
        if (slot->engine == ENGINE_DEBUG)
            return true;
    return call->observes_all;
}

static bool observe(MachineCall *call) {
    const Run *run = &call->run;
    if (call->observer == Py_None ||
        !(call->observes_all || has_debug_slot(&call->program, run->pc)))
        return true;
    PyObject *result =
        mirror_write(&call->scratch, run->scratch)
            ? PyObject_CallFunction(call->observer, "n", (Py_ssize_t)(call->first_pc + run->pc))
            : NULL;
    Py_XDECREF(result);
    return result;
}

static bool run_stepped(MachineCall *call) {
    Stepper stepper = stepper_start(&call->program, &call->machine, &call->run);
    bool ok = true;
    for (uint64_t count = 1; ok && !call->paused && !run_has_ended(&call->run, &call->program);
         count++) {
        ok = observe(call);
        const Step *step = ok ? stepper_next(&stepper) : NULL;
        call->paused = step && step->paused && call->heeds_pauses;
        if (ok && count % STEPPED_SLICE_BUNDLES == 0) {
            PyEval_RestoreThread(PyEval_SaveThread()); // other threads get their turn
            ok = PyErr_CheckSignals() == 0;
        }
    }
    stepper_free(&stepper);
    return ok ? save(call) : give_up(call);
}

static void take_gil(void *state) {
    PyEval_RestoreThread(state);
}

static bool run_fast(MachineCall *call) {
    Sim *sim = NULL;
    SimStop stop;
    bool ok = true;
    do {
        Deferred gil;
        guard_defer(&gil, take_gil, PyEval_SaveThread());
        sim = sim ? sim : sim_new(&call->program, &call->machine);
        stop = sim_advance(sim, &call->run, call->heeds_pauses, FAST_SLICE_BUNDLES);
        guard_cancel(&gil);
        take_gil(gil.resource);
        ok = stop == SIM_STUCK || (save(call) && (stop != SIM_BUSY || PyErr_CheckSignals() == 0));
    } while (ok && stop == SIM_BUSY);
    sim_free(sim);
    call->paused = stop == SIM_PAUSED;
    if (stop != SIM_STUCK)
        return ok;
    restore(call);
    return run_stepped(call);
}

// Straight code is read only up to the next pause, so that many pauses do not multiply the work.
static bool read_program(MachineCall *call, Error *error) {
    BundleRequest request = {&call->machine, call->observer == Py_None ? DEBUG_DROP : DEBUG_MARK,
                             (size_t)call->pc, call->heeds_pauses};
    bool jumps, ok = bundles_read(&call->program, call->bundles, &request, &jumps, error);
    if (ok && jumps && request.first_pc) {
        program_free(&call->program);
        request.first_pc = 0;
        request.ends_at_pause = false;
        ok = bundles_read(&call->program, call->bundles, &request, &jumps, error);
    }
    call->first_pc = request.first_pc;
    call->saved_pc = (uint32_t)((size_t)call->pc - request.first_pc);
    return ok;
}

static PyObject *describe_fault(const MachineCall *call) {
    static const char *const kinds[] = {
        [FAULT_TOO_MANY_SLOTS] = "too_many_slots",
        [FAULT_INVALID_SLOT] = "invalid_slot",
        [FAULT_SCRATCH_RANGE] = "scratch_range",
        [FAULT_MEMORY_RANGE] = "memory_range",
        [FAULT_ZERO_DIVISOR] = "zero_divisor",
        [FAULT_NEGATIVE_JUMP] = "negative_jump",
        [FAULT_LIMIT] = "limit",
    };
    const Fault *fault = &call->run.fault;
    const Program *program = &call->program;
    bool has_slot = fault->slot != NOWHERE;
    return Py_BuildValue(
        "(sNzii)", kinds[fault->kind], binding_string(fault->message, strlen(fault->message)),
        has_slot ? engine_names[program->slots.items[fault->slot].engine] : NULL,
        has_slot ? (int)slot_position(program, fault->pc, (uint32_t)fault->slot) : NOWHERE,
        fault->lane);
}

static bool run_call(void *context, Error *error) {
    MachineCall *call = context;
    bool ok = mirror_read(&call->memory, "mem") && mirror_read(&call->scratch, "scratch") &&
              read_program(call, error);
    if (ok) {
        run_init(&call->run, &call->machine, (uint32_t)call->memory.count, INT64_MAX);
        restore(call);
        ok = needs_observer(call) ? run_stepped(call) : run_fast(call);
    }
    if (ok)
        call->result = call->run.fault.kind ? describe_fault(call) : PyBool_FromLong(call->paused);
    run_free(&call->run);
    program_free(&call->program);
    memory_free(call->memory.words);
    memory_free(call->scratch.words);
    return call->result;
}

PyObject *core_run(PyObject *module, PyObject *arguments) {
    (void)module;
    MachineCall call = {0};
    uint32_t *slots = call.machine.slots;
    if (!PyArg_ParseTuple(arguments, "O!O!O!O!(IIIII)nO!pOp", &PyList_Type, &call.bundles,
                          &PyList_Type, &call.memory.list, &PyList_Type, &call.scratch.list,
                          &PyList_Type, &call.trace, &slots[0], &slots[1], &slots[2], &slots[3],
                          &slots[4], &call.pc, &PyList_Type, &call.place, &call.heeds_pauses,
                          &call.observer, &call.observes_all))
        return NULL;
    call.memory.count = (size_t)Py_SIZE(call.memory.list);
    call.scratch.count = (size_t)Py_SIZE(call.scratch.list);
    call.machine.scratch_words = (uint32_t)call.scratch.count;
    if (call.memory.count > MAX_MEMORY_WORDS || call.scratch.count > MAX_SCRATCH_WORDS)
        return PyErr_Format(PyExc_ValueError, "memory and scratch are limited to %d words each",
                            MAX_MEMORY_WORDS);
    for (Engine engine = 0; engine < (Engine)ENGINE_COUNT; engine++)
        if (slots[engine] > MAX_ENGINE_SLOTS)
            return PyErr_Format(PyExc_ValueError, "an engine is limited to %d slots",
                                MAX_ENGINE_SLOTS);
    if (call.pc < 0)
        return PyErr_Format(PyExc_ValueError, "the pc is negative (upstream tolerates this)");
    return binding_run(run_call, &call) ? call.result : NULL;
}
