// libvliw: load, build, generate, run, score, prove, analyze and pack kernels for the VLIW machine
// of Anthropic's performance take-home. Build with `pkg-config --cflags --libs vliw`.
//
// A context holds settings and the outcome of the last call, and serves one thread at a time. A
// kernel never changes, so threads may share it, and it may outlive its context. The library keeps
// no other state. Every failure is returned, a lack of memory too.
#ifndef VLIW_H
#define VLIW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// "MAJOR.MINOR.PATCH"
const char *vliw_version(void);

// The same numbers as the exit status of the vliw program.
typedef enum {
    VLIW_OK,
    VLIW_WRONG,   // the kernel faulted, or its result is wrong
    VLIW_ERROR,   // the call could not be carried out
    VLIW_UNKNOWN, // a proof reached no verdict
} VliwStatus;

// ---- Contexts and settings ----

typedef struct VliwContext VliwContext;

VliwContext *vliw_context_new(void);          // null if memory has run out
void vliw_context_free(VliwContext *context); // accepts null

// What must equal the reference's final memory: the walkers' values, their indices too, or all.
typedef enum { VLIW_VALUES, VLIW_INDICES, VLIW_EXACT } VliwContract;

// Each means what the flag of its name means to the vliw program, and has the same default.
typedef enum {
    VLIW_HEIGHT,
    VLIW_ROUNDS,
    VLIW_BATCH,
    VLIW_CONTRACT, // a VliwContract; unless set, kernels are made exact and held to their claim
    VLIW_SEED,     // unless set, each vliw_score draws fresh inputs
    VLIW_WIDE,     // 1 for inputs of 32 bits, not 30
    VLIW_RUNS,     // once set, vliw_score runs that many inputs and tries no proof
    VLIW_MAX_CYCLES,
    VLIW_EFFORT, // of vliw_generate and vliw_pack
    VLIW_JOBS,
    VLIW_TIMEOUT,
    VLIW_FORCE,      // 1 lets vliw_save replace any file
    VLIW_KEEP_LOOPS, // 1 or 0
} VliwSetting;

// After a failure these leave the settings as they were.
bool vliw_set(VliwContext *context, VliwSetting setting, uint64_t value);
// A setting by the name of its flag, as it would be typed: ("reference", "sum.vk"), ("builder",
// "Fast"), ("skip", "lookup") or ("debug", "1").
bool vliw_set_text(VliwContext *context, const char *name, const char *value);
// Reads a machine description in YAML.
bool vliw_set_machine(VliwContext *context, const char *path);
// Sets a parameter of the .vk sources that the context loads.
bool vliw_define(VliwContext *context, const char *name, uint32_t value);

// ---- What the last call left. All of it is the context's, and changes at its next call. ----

// Why it failed, or why the kernel is wrong.
const char *vliw_message(const VliwContext *context);

typedef enum {
    VLIW_ERROR_INVALID,     // the input or the request makes no sense
    VLIW_ERROR_FILE,        // a file cannot be read or written
    VLIW_ERROR_PROTECTED,   // writing would replace a file that must not be lost
    VLIW_ERROR_LIMIT,       // the input is past a stated limit
    VLIW_ERROR_NO_FIT,      // the work needs more scratch than the machine has
    VLIW_ERROR_BUILDER,     // a Python builder failed
    VLIW_ERROR_TIMEOUT,     // or did not finish
    VLIW_ERROR_WRONG,       // the kernel faults or is wrong
    VLIW_ERROR_MEMORY,      // this computer ran out of it
    VLIW_ERROR_INTERRUPTED, // a stop was asked for
    VLIW_ERROR_INTERNAL,    // a bug in the library
} VliwErrorKind;

typedef struct {
    VliwErrorKind kind;
    const char *path;      // where the mistake is, or null
    unsigned line, column; // from 1; 0 if there is no path
    const char *setting;   // the name of one that is at fault or would help, or null
} VliwError;

// The failure that vliw_message describes.
VliwError vliw_error(const VliwContext *context);

typedef enum { VLIW_ALU, VLIW_VALU, VLIW_LOAD, VLIW_STORE, VLIW_FLOW, VLIW_DEBUG } VliwEngine;

typedef enum {
    VLIW_FAULT_TOO_MANY_SLOTS = 1,
    VLIW_FAULT_INVALID_SLOT,
    VLIW_FAULT_SCRATCH_RANGE,
    VLIW_FAULT_MEMORY_RANGE,
    VLIW_FAULT_ZERO_DIVISOR,
    VLIW_FAULT_NEGATIVE_JUMP,
    VLIW_FAULT_LIMIT, // the run went on for too long
} VliwFaultKind;

// Each signed member is -1 where it does not apply.
typedef struct {
    VliwFaultKind kind;
    uint64_t cycle;
    uint32_t pc;
    int32_t engine;      // a VliwEngine
    int32_t slot;        // among that engine's in the bundle
    int32_t lane;        //
    int32_t scratch;     // the word that held the bad address or the zero
    const char *message; // what is wrong, without the place
} VliwFault;

// The fault that the last run, step, score or proof met, or null if it met none.
const VliwFault *vliw_fault(const VliwContext *context);

typedef enum { VLIW_AS_TEXT, VLIW_AS_JSON } VliwStyle;

// What the vliw program would print for the last generate, score, prove, analyze or pack. Null if
// that failed, or there was none.
const char *vliw_report(VliwContext *context, VliwStyle style);

// ---- Kernels ----

// A program, with the machine that it runs on and the workload that it is scored against. Each
// function that returns one returns null on failure.
typedef struct VliwKernel VliwKernel;

typedef enum {
    VLIW_FORMAT_JSON,
    VLIW_FORMAT_ASSEMBLY,
    VLIW_FORMAT_PYTHON, // can be printed, but read only from a file
    VLIW_FORMAT_SOURCE, // can be read, but not printed
} VliwFormat;

// Reads a .json, .vasm, .vk or .py file; reading a .py file runs its code.
VliwKernel *vliw_load(VliwContext *context, const char *path);
// The same from memory. `name` is for messages, and a source's imports are looked for beside it.
VliwKernel *vliw_load_bytes(VliwContext *context, const void *bytes, size_t size, VliwFormat format,
                            const char *name);
// Generates a tree-walk kernel, and checks it. `plan` is YAML text such as "stagger: 30", or null
// to leave every choice to the planner.
VliwKernel *vliw_generate(VliwContext *context, const char *plan);
// Optimises, reschedules and reallocates. It is checked on its workload; or, for a program that has
// none, on `memory` if that is not null.
VliwKernel *vliw_pack(VliwContext *context, const VliwKernel *kernel, const uint32_t *memory,
                      size_t words);
void vliw_kernel_free(VliwKernel *kernel); // accepts null

// Writes a .json, .vasm or .py file, whole or not at all. It never replaces Python or a source
// written by hand.
bool vliw_save(VliwContext *context, const VliwKernel *kernel, const char *path);
// What that would write. The text is the context's until its next call; null on failure.
const char *vliw_print(VliwContext *context, const VliwKernel *kernel, VliwFormat format);

// The size of the memory of the kernel's workload.
size_t vliw_memory_words(const VliwKernel *kernel);
// Fills that many words with the workload's input for a seed. False if memory runs out.
bool vliw_draw(const VliwContext *context, const VliwKernel *kernel, uint64_t seed,
               uint32_t *memory);

// ---- Programs, slot by slot ----

// As the take-home writes it: {VLIW_ALU, "+", {2, 0, 1}}. Unused operands are 0.
typedef struct {
    VliwEngine engine;
    const char *operation;
    int64_t operands[4];
} VliwSlot;

typedef struct VliwProgram VliwProgram;

VliwProgram *vliw_program_new(VliwContext *context); // null on failure
// Starts a bundle. One with no slots costs no cycle.
bool vliw_add_bundle(VliwContext *context, VliwProgram *program);
// Adds to the last bundle. Debug slots cannot be added. A failure leaves the program as it was.
bool vliw_add_slot(VliwContext *context, VliwProgram *program, const VliwSlot *slot);
// Names scratch words, for reports.
bool vliw_add_name(VliwContext *context, VliwProgram *program, const char *name, uint32_t address,
                   uint32_t length);
// Frees the program, whatever the outcome.
VliwKernel *vliw_program_finish(VliwContext *context, VliwProgram *program);
void vliw_program_free(VliwProgram *program); // for one that is not finished; accepts null

size_t vliw_bundle_count(const VliwKernel *kernel);
// A slot of the bundle at `pc`, in the order in which their writes land. False past the last. A
// debug slot, or one that could not be understood, has the operation "" and no operands.
bool vliw_get_slot(const VliwKernel *kernel, size_t pc, size_t index, VliwSlot *slot);

// ---- Running ----

// Runs the kernel on a memory of any size, in place, and straight through its pauses. A fault
// leaves the memory as it was. It is an error if the kernel assumes another header. `cycles` may be
// null.
VliwStatus vliw_run(VliwContext *context, const VliwKernel *kernel, uint32_t *memory, size_t words,
                    uint64_t *cycles);

// A run that can be stopped and looked at. It keeps its kernel alive.
typedef struct VliwRun VliwRun;

// The pointers are the run's. Memory and scratch may be changed between steps; `trace` lasts until
// the next one.
typedef struct {
    uint64_t cycles;
    uint32_t pc;    // of the next bundle, or of the one that faulted
    bool is_paused; // the last bundle held a pause
    bool has_ended; // by halting, running off the end or a fault
    uint32_t *memory, *scratch;
    const uint32_t *trace;
    size_t memory_words, scratch_words, trace_words;
} VliwState;

// At pc 0, with a copy of the memory. Null on failure.
VliwRun *vliw_run_new(VliwContext *context, const VliwKernel *kernel, const uint32_t *memory,
                      size_t words);
// Runs one bundle; or all of them up to a pause or the end. After a fault, the state is that from
// before the faulting bundle.
VliwStatus vliw_step(VliwContext *context, VliwRun *run);
VliwStatus vliw_resume(VliwContext *context, VliwRun *run);
VliwState vliw_state(const VliwRun *run);
void vliw_run_free(VliwRun *run); // accepts null

// ---- Judging ----

// Runs it on several inputs and compares each final memory with the reference's, then tries to
// prove it right. `cycles`, which may be null, gets those of the slowest run, or of the wrong one.
VliwStatus vliw_score(VliwContext *context, const VliwKernel *kernel, uint64_t *cycles);

// Proves that on every input it ends, without a fault, and meets its contract; or, if `other` is
// not null, that the two always do the same. On VLIW_WRONG, `counterexample` gets an input that
// shows it, of vliw_memory_words words, unless it is null.
VliwStatus vliw_prove(VliwContext *context, const VliwKernel *kernel, const VliwKernel *other,
                      uint32_t *counterexample);

// A bound is the fewest cycles in which the same slots could run, however they were scheduled.
typedef struct {
    uint64_t cycles;
    uint64_t bound;      // the one that binds
    const char *binding; // its name: an engine's, "arithmetic" or "critical path"
    uint64_t slots[VLIW_DEBUG], engine_bounds[VLIW_DEBUG]; // by VliwEngine
    uint64_t arithmetic_bound, critical_path;
    uint32_t peak_live_words; // of scratch
} VliwAnalysis;

// Runs it on one input. `analysis`, which may be null, is filled in on VLIW_WRONG too. The advice
// is worked out by the first vliw_report that follows, which may take a second or two.
VliwStatus vliw_analyze(VliwContext *context, const VliwKernel *kernel, VliwAnalysis *analysis);

#ifdef __cplusplus
}
#endif

#endif
