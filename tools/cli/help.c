#include "tools/cli/options.h"

#include <string.h>

void help_overview(FILE *stream, const Command *const *commands) {
    fputs("A toolchain for the VLIW machine of Anthropic's performance take-home.\n\n"
          "Usage: vliw COMMAND [ARGUMENTS] [FLAGS]\n\nCommands:\n",
          stream);
    for (; *commands; commands++)
        fprintf(stream, "  %-9s%s\n", (*commands)->name, (*commands)->summary);
    fputs("\nExample:\n  vliw score perf_takehome.py\n\n"
          "'vliw COMMAND --help' describes a command, and 'vliw --version' prints the version.\n",
          stream);
}

static void print_flag(const Command *command, const Flag *flag) {
    Text form = {0};
    char letter = flag_letter(flag->name);
    if (letter)
        text_printf(&form, "-%c, ", letter);
    text_printf(&form, "%s--%s %s", letter ? "" : "    ", flag->name,
                flag->value ? flag->value : "");
    printf("  %-23s %s", text_string(&form), flag->help);
    if (strcmp(flag->name, "contract") == 0)
        printf(" (default %s)", command->contract);
    putchar('\n');
    text_free(&form);
}

void help_command(const Command *command) {
    printf("%s.\n\nUsage: vliw %s %s%s[FLAGS]\n", command->summary, command->name,
           command->arguments, *command->arguments ? " " : "");
    if (command->description)
        printf("\n%s\n", command->description);
    puts("\nFlags:");
    Flag flags[MAX_FLAGS];
    size_t count = command_flags(command, flags);
    for (size_t i = 0; i < count; i++)
        print_flag(command, &flags[i]);
    puts("\nExample:");
    for (const char *line = command->example; *line; line += strspn(line, "\n")) {
        int length = (int)strcspn(line, "\n");
        printf("  %.*s\n", length, line);
        line += length;
    }
}
