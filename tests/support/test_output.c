// An output that is cut short by a signal.
#include "support/file.h"
#include "tests/suite.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void die_while_writing(const char *path, int signal_number) {
    Output output;
    Error error;
    if (output_open(&output, path, &error)) {
        fputs("half of the new", output.stream);
        fflush(output.stream);
        signal(signal_number, SIG_DFL);
        raise(signal_number);
    }
    _exit(1);
}

static const int signals[] = {SIGINT, SIGPIPE, SIGKILL};

START_TEST(a_signal_leaves_the_old_file_and_no_other) {
    char folder[] = "/tmp/vliw-test-XXXXXX", path[64];
    ck_assert(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/kernel.json", folder);
    Error error;
    ASSERT_OK(file_write(path, "old", 3, &error), error);
    pid_t child = fork();
    if (child == 0)
        die_while_writing(path, signals[_i]);
    int status;
    ck_assert(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    Source source;
    ASSERT_OK(source_read(&source, path, MEGABYTES(1), &error), error);
    ck_assert_str_eq(source.text, "old");
    source_free(&source);
    ck_assert(unlink(path) == 0 && rmdir(folder) == 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_signal_leaves_the_old_file_and_no_other, 0, 3);
}
