// libvliw: load, generate, run and score kernels for the VLIW machine of Anthropic's performance
// take-home. Build with `pkg-config --cflags --libs vliw`.
//
// A context holds settings and the last message, and serves one thread at a time. A kernel never
// changes, so threads may share it, and it may outlive its context. The library keeps no other
// state. It aborts if memory runs out; every other failure is returned.
#ifndef VLIW_H
#define VLIW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct VliwContext VliwContext;
// A program, with the machine that it runs on and the workload that it is scored against.
typedef struct VliwKernel VliwKernel;

// The same numbers as the exit status of the vliw program.
typedef enum {
    VLIW_OK,
    VLIW_WRONG, // the kernel faulted, or its result is wrong
    VLIW_ERROR, // the call could not be carried out
} VliwStatus;

// What must equal the reference's final memory: the walkers' values, their indices too, or all.
typedef enum { VLIW_VALUES, VLIW_INDICES, VLIW_EXACT } VliwContract;

// Each means what the flag of its name means to the vliw program, and has the same default.
typedef enum {
    VLIW_HEIGHT,
    VLIW_ROUNDS,
    VLIW_BATCH,
    VLIW_CONTRACT, // a VliwContract; unless set, kernels are made exact and scored on values
    VLIW_SEED,     // unless set, each vliw_score draws fresh inputs
    VLIW_WIDE,     // 1 for inputs of 32 bits, not 30
    VLIW_RUNS,
    VLIW_MAX_CYCLES,
    VLIW_EFFORT, // of vliw_generate
    VLIW_JOBS,
} VliwSetting;

// "MAJOR.MINOR.PATCH"
const char *vliw_version(void);

VliwContext *vliw_context_new(void);
void vliw_context_free(VliwContext *context); // accepts null
// Why the last call that failed did so. The text is the context's, and changes at its next call.
const char *vliw_message(const VliwContext *context);

// After a failure these leave the settings as they were.
bool vliw_set(VliwContext *context, VliwSetting setting, uint64_t value);
// Reads a machine description in YAML.
bool vliw_set_machine(VliwContext *context, const char *path);
// Sets a parameter of the .vk sources that the context loads.
void vliw_define(VliwContext *context, const char *name, uint32_t value);

// Reads a .json, .vasm, .vk or .py file; reading a .py file runs its code. Null on failure.
VliwKernel *vliw_load(VliwContext *context, const char *path);
// Generates a tree-walk kernel, and checks it. `plan` is YAML text such as "stagger: 30", or null
// to leave every choice to the planner. Null on failure.
VliwKernel *vliw_generate(VliwContext *context, const char *plan);
// Writes a .json, .vasm or .py file, whole or not at all. It never replaces Python written by hand.
bool vliw_save(VliwContext *context, const VliwKernel *kernel, const char *path);
void vliw_kernel_free(VliwKernel *kernel); // accepts null

// The size of the memory of the kernel's workload.
size_t vliw_memory_words(const VliwKernel *kernel);
// Fills that many words with the workload's input for a seed.
void vliw_draw(const VliwContext *context, const VliwKernel *kernel, uint64_t seed,
               uint32_t *memory);

// Runs the kernel on a memory of any size, in place. A fault leaves the memory as it was.
// `cycles` may be null.
VliwStatus vliw_run(VliwContext *context, const VliwKernel *kernel, uint32_t *memory, size_t words,
                    uint64_t *cycles);
// Runs it on several inputs, and compares each final memory with the reference's. `cycles`, which
// may be null, gets those of the slowest run, or of the wrong one.
VliwStatus vliw_score(VliwContext *context, const VliwKernel *kernel, uint64_t *cycles);

#ifdef __cplusplus
}
#endif

#endif
