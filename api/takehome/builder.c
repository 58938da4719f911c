#include "api/takehome/builder.h"

#include "isa/formats/formats.h"
#include "support/embed.h"
#include "support/parallel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern const EmbeddedFile python_runner_files[];

enum { REPLY_FD = 3, LIFELINE_FD = 4 }; // as runner.py knows them

// With -c the current folder would come first on the path, and shadow the runner's own imports.
static const char bootstrap[] = "import sys; sys.path[:] = filter(None, sys.path); "
                                "exec(compile(sys.argv.pop(1), '<vliw>', 'exec'))";

typedef struct {
    pid_t pid; // also its process group
    int reply, lifeline;
} Child;

const char *python_interpreter(void) {
    const char *chosen = getenv("VLIW_PYTHON");
    return chosen && *chosen ? chosen : "python3";
}

static int spawn(pid_t *pid, const char *const *arguments, int reply, int lifeline) {
    // Above both targets, or placing the reply could close it.
    lifeline = fcntl(lifeline, F_DUPFD_CLOEXEC, LIFELINE_FD + 1);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, reply, REPLY_FD);
    posix_spawn_file_actions_adddup2(&files, lifeline, LIFELINE_FD);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int failure =
        posix_spawnp(pid, arguments[0], &files, &attributes, (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    close(lifeline);
    return failure;
}

static bool child_start(Child *child, const char *path, Shape shape, Error *error) {
    const char *python = python_interpreter();
    char sizes[64];
    snprintf(sizes, sizeof sizes, "%u %u %u %u", shape.height, shape_layout(shape).nodes,
             shape.batch, shape.rounds);
    const char *arguments[] = {python, "-B",  "-c", bootstrap, python_runner_files[0].text,
                               path,   sizes, NULL};

    int reply[2] = {-1, -1}, lifeline[2] = {-1, -1};
    int failure = pipe2(reply, O_CLOEXEC) || pipe2(lifeline, O_CLOEXEC)
                      ? errno
                      : spawn(&child->pid, arguments, reply[1], lifeline[0]);
    close(reply[1]);
    close(lifeline[0]);
    child->reply = reply[0];
    child->lifeline = lifeline[1];
    if (!failure)
        return true;
    close(child->reply);
    close(child->lifeline);
    return error_set(error, "cannot start %s: %s (VLIW_PYTHON names another interpreter)", python,
                     strerror(failure));
}

typedef enum { REPLY_WHOLE, REPLY_LATE, REPLY_TOO_LONG } ReplyState;

static ReplyState child_read(const Child *child, Text *reply, double seconds) {
    double deadline = clock_seconds() + seconds;
    char chunk[1 << 16];
    while (reply->length <= MAX_PROGRAM_BYTES) {
        double left = deadline - clock_seconds();
        if (left <= 0)
            return REPLY_LATE;
        struct pollfd watch = {.fd = child->reply, .events = POLLIN};
        if (poll(&watch, 1, 1 + (int)(MIN(left, 60) * 1000)) <= 0)
            continue;
        ssize_t count = read(child->reply, chunk, sizeof chunk);
        if (count == 0)
            return REPLY_WHOLE;
        if (count > 0)
            text_add_bytes(reply, chunk, (size_t)count);
    }
    return REPLY_TOO_LONG;
}

// Returns the wait status. A reply only ends when its writer exits, so the kill cannot change the
// status of a child that finished.
static int child_end(const Child *child) {
    kill(-child->pid, SIGKILL);
    int status = 0;
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(child->reply);
    close(child->lifeline);
    return status;
}

static bool run_builder(Text *reply, const char *path, Shape shape, unsigned seconds,
                        Error *error) {
    Child child = {0};
    if (access(path, R_OK))
        return error_set(error, "%s", strerror(errno));
    if (!child_start(&child, path, shape, error))
        return false;
    ReplyState state = child_read(&child, reply, seconds);
    if (state == REPLY_LATE) {
        kill(child.pid, SIGTERM); // the runner answers with a traceback
        child_read(&child, reply, 1);
    }
    int status = child_end(&child);
    if (state == REPLY_LATE)
        return error_set(error, "the builder did not finish in %u s; --timeout allows it longer",
                         seconds);
    if (state == REPLY_TOO_LONG)
        return error_set(error, "the builder's program is over %zu MB as JSON",
                         MAX_PROGRAM_BYTES / MEGABYTES(1));
    if (WIFSIGNALED(status))
        return error_set(error, "the builder was killed: %s", strsignal(WTERMSIG(status)));
    if (!reply->length)
        return error_set(error, "Python exited with status %d before the builder had finished",
                         WEXITSTATUS(status));
    return WEXITSTATUS(status) == 0 || error_set(error, "%s", text_string(reply));
}

// Takes the "ADDRESS LENGTH NAME" lines off the front of the reply, and returns what follows.
static char *read_names(Program *program, char *line) {
    for (char *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        long long address = strtoll(line, &line, 10), length = strtoll(line, &line, 10);
        if (address >= 0 && length > 0 && length <= MAX_SCRATCH_WORDS - address && line + 1 < end)
            program_add_name(program, line + 1, (uint32_t)address, (uint32_t)length);
    }
    return line;
}

bool program_build_python(Program *program, const char *path, Shape shape, const Machine *machine,
                          unsigned seconds, Error *error) {
    Text reply = {0};
    bool ok = run_builder(&reply, path, shape, seconds ? seconds : DEFAULT_BUILDER_SECONDS, error);
    if (ok) {
        const char *json = read_names(program, reply.chars);
        Source source = {"instrs as JSON", json, reply.length - (size_t)(json - reply.chars)};
        ok = program_parse_json(program, &source, machine, error);
    }
    text_free(&reply);
    return ok || error_prefix(error, "%s: ", path);
}

bool builder_read(Program *program, BuilderReport *report, const char *path, const Machine *machine,
                  const BuilderOptions *options, Error *error) {
    ARRAY_PUSH(report->files, arena_string(&report->arena, path, strlen(path)));
    return program_build_python(program, path, options->shape, machine, options->seconds, error);
}

void builder_report_free(BuilderReport *report) {
    ARRAY_FREE(report->other_classes);
    ARRAY_FREE(report->files);
    arena_free(&report->arena);
    *report = (BuilderReport){0};
}
