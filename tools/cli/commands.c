#include "tools/cli/command.h"

extern const Command gen_command, score_command, prove_command, run_command, check_command,
    analyze_command, trace_command, view_command, pack_command, tune_command, convert_command;

const Command *const all_commands[] = {
    &gen_command,   &score_command,   &prove_command,   &run_command,
    &check_command, &analyze_command, &trace_command,   &view_command,
    &pack_command,  &tune_command,    &convert_command, NULL,
};
