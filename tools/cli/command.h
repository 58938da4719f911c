// What a command declares, and what it is given. Each lives in tools/cli/NAME.c and defines
// `const Command NAME_command`, which tools/cli/commands.c lists.
#ifndef VLIW_TOOLS_CLI_COMMAND_H
#define VLIW_TOOLS_CLI_COMMAND_H

#include "api/load.h"
#include "api/report.h"

// The flags that mean the same in every command that takes them.
enum {
    TAKES_SHAPE = 1 << 0,      // --height, --rounds, --batch
    TAKES_MACHINE = 1 << 1,    // --machine
    TAKES_CONTRACT = 1 << 2,   // --contract
    TAKES_DEFINES = 1 << 3,    // -D
    TAKES_BUILDER = 1 << 4,    // --timeout, --builder
    TAKES_SEED = 1 << 5,       // --seed
    TAKES_WIDE = 1 << 6,       // --wide
    TAKES_RUNS = 1 << 7,       // --runs
    TAKES_MAX_CYCLES = 1 << 8, // --max-cycles
    TAKES_JOBS = 1 << 9,       // --jobs
    TAKES_JSON = 1 << 10,      // --json
    TAKES_OUTPUT = 1 << 11,    // -o
    TAKES_FORCE = 1 << 12,     // --force
    TAKES_REFERENCE = 1 << 13, // --reference
    // All that load_file uses, and all that it takes to run on one input.
    TAKES_PROGRAM = TAKES_SHAPE | TAKES_MACHINE | TAKES_CONTRACT | TAKES_DEFINES | TAKES_BUILDER |
                    TAKES_REFERENCE,
    TAKES_INPUT = TAKES_SEED | TAKES_WIDE | TAKES_MAX_CYCLES,
};

typedef struct {
    const char *name;  // without the dashes
    const char *value; // what help calls its value, or null if it takes none
    const char *help;
} Flag;

typedef struct {
    const char *name, *value;
    bool is_switch; // and so its value is empty
} GivenFlag;

typedef struct {
    const char *self; // how the program was called
    char **arguments; // what is left when the flags are gone
    int argument_count;
    Settings settings;  // from each flag that has a setting's name
    PathList inputs;    // the settings point to it
    Text dump;          // and to this
    const char *output; // null unless given
    bool json;
    ARRAY(GivenFlag) flags; // all that were given, shared ones too, in order
} Invocation;

typedef struct {
    const char *name;
    const char *arguments;   // "PROGRAM [OTHER]"
    const char *summary;     // one line, with no full stop
    const char *description; // more for --help, or null
    const char *example;     // one or more command lines
    int min_arguments, max_arguments;
    unsigned takes;
    const char *contract; // the default, for help
    const Flag *flags;    // its own; null, or ends with {0}
    Status (*run)(Invocation *invocation);
} Command;

#define CLAIMED_CONTRACT "what the file claims, or values"

// In the order of --help, and ending with null.
extern const Command *const all_commands[];

// The last value given for a flag ("" if it takes none), or null.
const char *flag_value(const Invocation *invocation, const char *name);
// Leaves `value` alone if the flag was not given.
bool flag_integer(const Invocation *invocation, const char *name, int64_t min, int64_t max,
                  int64_t *value, Error *error);

// Whether -o names a program that may be written. False once it has printed an error.
bool output_is_ready(const Invocation *invocation, const char *command);
// Loads a program, and prints any notes on it. False once it has printed an error.
bool load_argument(Loaded *loaded, const char *path, const Invocation *invocation);
// Loads the program that the first argument names, for the length of a call.
Status with_kernel(Invocation *invocation, Status (*use)(Invocation *invocation, Loaded *loaded));

// Prints a job's report as text or JSON and frees it; or, if it is null, the job's error.
Status deliver(const Invocation *invocation, Report *report, const Error *error);
// The same for a pointer to any job's own struct.
#define DELIVER(invocation, report, error) deliver(invocation, (Report *)(report), error)
// Writes the text and frees it.
void print_text(FILE *stream, Text *text);

// Gives up a report whose kernel or image could not be saved.
Status abandon(Report *report, const Error *error);
// Prints "vliw: message" on stderr and returns the status for it.
Status fail(const Error *error);
Status fail_with(const char *format, ...) PRINTF_LIKE(1);

#endif
