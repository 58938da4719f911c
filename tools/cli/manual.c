// A build step: prints the man page or the bash completion, from the same table as --help.
#include "tools/cli/options.h"

#include <string.h>

// Text that stays text in roff, and ends its line.
static void roff_line(const char *text) {
    for (const char *c = text; *c; c++) {
        if ((c == text || c[-1] == '\n') && (*c == '.' || *c == '\''))
            fputs("\\&", stdout);
        const char *escape = *c == '-'    ? "\\-"
                             : *c == '\\' ? "\\e"
                             : *c == '\'' ? "\\(aq"
                             : *c == '`'  ? "\\(ga"
                                          : NULL;
        escape ? fputs(escape, stdout) : putchar(*c);
    }
    putchar('\n');
}

static void man_flag(const Command *command, const Flag *flag) {
    char letter = flag_letter(flag->name);
    fputs(".TP\n.B ", stdout);
    if (letter)
        printf("\\-%c, ", letter);
    Text line = {0};
    text_printf(&line, "--%s%s%s\n", flag->name, flag->value ? " " : "",
                flag->value ? flag->value : "");
    text_add(&line, flag->help);
    if (strcmp(flag->name, "contract") == 0)
        text_printf(&line, " (default %s)", command->contract);
    roff_line(line.chars);
    text_free(&line);
}

static void man_command(const Command *command) {
    printf(".SS vliw %s%s", command->name, *command->arguments ? " " : "");
    roff_line(command->arguments);
    roff_line(command->summary);
    if (command->description) {
        puts(".PP");
        roff_line(command->description);
    }
    puts(".PP\n.RS\n.EX");
    roff_line(command->example);
    puts(".EE\n.RE");
    Flag flags[MAX_FLAGS];
    for (size_t i = 0, count = command_flags(command, flags); i < count; i++)
        man_flag(command, &flags[i]);
}

static void print_man_page(const char *data_folder) {
    puts(".TH VLIW 1 \"\" \"vliw " VERSION "\"\n"
         ".nh\n.ad l\n" // a flag must not be hyphenated
         ".SH NAME\nvliw \\- generate, score and study kernels for a VLIW machine\n"
         ".SH SYNOPSIS\n.B vliw\nCOMMAND [ARGUMENTS] [FLAGS]\n.br\n"
         ".B vliw\n\\-\\-help | \\-\\-version\n"
         ".SH COMMANDS");
    for (const Command *const *command = all_commands; *command; command++)
        man_command(*command);
    puts(".SH EXIT STATUS\n"
         ".TP\n.B 0\nSuccess.\n"
         ".TP\n.B 1\nThe program is wrong, faulted or regressed.\n"
         ".TP\n.B 2\nBad usage, or a file that cannot be read or written.\n"
         ".SH ENVIRONMENT\n"
         ".TP\n.B NO_COLOR\nTurns colour off.\n"
         ".TP\n.B VLIW_PYTHON\nThe interpreter for .py files and for view, in place of python3.");
    printf(".SH FILES\n.TP\n.I %s/doc/vliw\nThe manual.\n"
           ".TP\n.I %s/vliw/examples\nKernel sources, plans, and a program that uses libvliw.\n",
           data_folder, data_folder);
}

static void print_completion(void) {
    fputs("# Completion for vliw. Where it offers nothing, bash offers files.\n"
          "_vliw() {\n"
          "    local choices=\n"
          "    case $COMP_CWORD,${COMP_WORDS[1]},$3,$2 in\n"
          "    1,* | 2,help,*) choices='help --help --version",
          stdout);
    for (const Command *const *command = all_commands; *command; command++)
        printf(" %s", (*command)->name);
    fputs("' ;;\n    *,--contract,*) choices='", stdout);
    for (const char *const *name = contract_names; *name; name++)
        printf(" %s", *name);
    for (const Command *const *command = all_commands; *command; command++) {
        printf("' ;;\n    *,%s,*,-*) choices='", (*command)->name);
        Flag flags[MAX_FLAGS];
        for (size_t i = 0, count = command_flags(*command, flags); i < count; i++)
            printf(" --%s", flags[i].name);
    }
    puts("' ;;\n"
         "    esac\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$2\")\n"
         "}\n"
         "complete -o default -F _vliw vliw");
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "man") == 0)
        print_man_page(argv[2]);
    else if (argc == 2 && strcmp(argv[1], "bash") == 0)
        print_completion();
    else
        return fail_with("usage: manual man DATA_FOLDER | manual bash");
    return fflush(stdout) == 0 ? STATUS_OK : STATUS_ERROR;
}
