// What a command declares, and what it is given. Each lives in tools/cmd_NAME.c and defines
// `const Command NAME_command`, which tools/cli/commands.c lists.
#ifndef VLIW_TOOLS_CLI_COMMAND_H
#define VLIW_TOOLS_CLI_COMMAND_H

#include "api/load.h"
#include "isa/formats/formats.h"
#include "judge/score.h"

typedef enum {
    STATUS_OK,
    STATUS_WRONG, // the program is wrong, faulted or regressed
    STATUS_USAGE, // bad usage or unreadable input
} Status;

// The flags that mean the same in every command that takes them.
enum {
    TAKES_SHAPE = 1 << 0,      // --height, --rounds, --batch
    TAKES_MACHINE = 1 << 1,    // --machine
    TAKES_CONTRACT = 1 << 2,   // --contract
    TAKES_DEFINES = 1 << 3,    // -D
    TAKES_TIMEOUT = 1 << 4,    // --timeout
    TAKES_SEED = 1 << 5,       // --seed
    TAKES_WIDE = 1 << 6,       // --wide
    TAKES_RUNS = 1 << 7,       // --runs
    TAKES_MAX_CYCLES = 1 << 8, // --max-cycles
    TAKES_JOBS = 1 << 9,       // --jobs
    TAKES_JSON = 1 << 10,      // --json
    TAKES_OUTPUT = 1 << 11,    // -o
    TAKES_FORCE = 1 << 12,     // --force
    // All that kernel_load uses, and all that it takes to run on one input.
    TAKES_PROGRAM = TAKES_SHAPE | TAKES_MACHINE | TAKES_CONTRACT | TAKES_DEFINES | TAKES_TIMEOUT,
    TAKES_INPUT = TAKES_SEED | TAKES_WIDE | TAKES_MAX_CYCLES,
};

typedef struct {
    const char *name;  // without the dashes
    const char *value; // what help calls its value, or null if it takes none
    const char *help;
} Flag;

typedef struct {
    const char *name, *value;
} GivenFlag;

typedef struct {
    char **arguments; // what is left when the flags are gone
    int argument_count;
    LoadOptions load;   // machine, shape, defines
    ScoreOptions score; // contract, seed (fresh unless given), runs, max_cycles, jobs
    const char *output; // null unless given
    bool json, force;
    ARRAY(GivenFlag) flags; // all that were given, shared ones too, in order
    ARRAY(Define) defines;
    Arena arena;
} Invocation;

typedef struct {
    const char *name;
    const char *arguments;   // "PROGRAM [OTHER]"
    const char *summary;     // one line, with no full stop
    const char *description; // more for --help, or null
    const char *example;     // one or more command lines
    int min_arguments, max_arguments;
    unsigned takes;
    Contract contract; // the default
    const Flag *flags; // its own; null, or ends with {0}
    Status (*run)(const Invocation *invocation);
} Command;

// In the order of --help, and ending with null.
extern const Command *const all_commands[];

// The last value given for a flag ("" if it takes none), or null.
const char *flag_value(const Invocation *invocation, const char *name);
// Leaves `value` alone if the flag was not given.
bool flag_integer(const Invocation *invocation, const char *name, int64_t min, int64_t max,
                  int64_t *value, Error *error);
// The input that --seed and --wide name.
Input invocation_input(const Invocation *invocation);

// The file that --memory names, or else that input of the workload. Free it even after a failure.
bool invocation_image(const Invocation *invocation, const Workload *workload, Image *image,
                      Error *error);

// Loads the program that the first argument names, for the length of a call.
Status with_kernel(const Invocation *invocation,
                   Status (*use)(const Invocation *invocation, const Kernel *kernel));

// Prints "vliw: message" on stderr and returns STATUS_USAGE.
Status fail(const Error *error);
Status fail_with(const char *format, ...) PRINTF_LIKE(1);

#endif
