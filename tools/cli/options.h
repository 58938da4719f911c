// The command line of one command: reading it, and describing it.
#ifndef VLIW_TOOLS_CLI_OPTIONS_H
#define VLIW_TOOLS_CLI_OPTIONS_H

#include "tools/cli/command.h"

#include <stdio.h>

enum { MAX_FLAGS = 48 };

// The command's own flags, then the shared ones that it takes. Returns how many there are.
size_t command_flags(const Command *command, Flag flags[MAX_FLAGS]);
// The one-letter form of a flag, or 0.
char flag_letter(const char *name);

// Fills a zeroed invocation, which must not be moved. `argv[0]` is the command's name.
// If --help is given, nothing else is checked.
bool invocation_parse(Invocation *invocation, const Command *command, int argc, char **argv,
                      Error *error);
void invocation_free(Invocation *invocation);

// `commands` ends with null.
void help_overview(FILE *stream, const Command *const *commands);
void help_command(const Command *command);

#endif
