// time_command FILE COMMAND...: runs the command, exits as it did, and writes its seconds and its
// peak kilobytes to the file. A child's peak starts at its parent's, so the parent must be small.
#include "support/parallel.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 127, KILLED = 128 };

int main(int argc, char **argv) {
    pid_t child = 0;
    int status = 0;
    struct rusage usage;
    double start = clock_seconds();
    if (argc < 3 || posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ) ||
        wait4(child, &status, 0, &usage) < 0)
        return CANNOT_RUN;
    double seconds = clock_seconds() - start;
    FILE *figures = fopen(argv[1], "w");
    if (!figures)
        return CANNOT_RUN;
    fprintf(figures, "%.6f %ld\n", seconds, usage.ru_maxrss);
    fclose(figures);
    return WIFEXITED(status) ? WEXITSTATUS(status) : KILLED + WTERMSIG(status);
}
