#include "support/process.h"

#include "support/guard.h"
#include "support/memory.h"
#include "support/parallel.h"
#include "support/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REPLY_FD = 3, LIFELINE_FD = 4 };
enum { POLL_MILLISECONDS = 50 }; // how soon a stop is noticed
enum { LAST_WORDS_SECONDS = 1 };

typedef struct {
    pid_t pid; // also its process group
    int reply, lifeline;
    ProcessResult *result;
} Child;

// Ours, with the variable in place of any of that name. Release with memory_free().
static const char **environment_with(const char *variable) {
    ARRAY(const char *) variables = {0};
    if (variable)
        ARRAY_PUSH(variables, variable);
    for (char **own = platform_environment(); *own; own++)
        if (!variable || strncmp(*own, variable, strcspn(variable, "=") + 1) != 0)
            ARRAY_PUSH(variables, *own);
    ARRAY_PUSH(variables, NULL);
    return variables.items;
}

// These return an errno value, or 0.

static int place_files(posix_spawn_file_actions_t *files, int reply, int lifeline, bool is_quiet) {
    int failure = posix_spawn_file_actions_adddup2(files, reply, REPLY_FD);
    if (!failure)
        failure = posix_spawn_file_actions_adddup2(files, lifeline, LIFELINE_FD);
    if (!failure)
        failure = posix_spawn_file_actions_addopen(files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!failure && is_quiet)
        failure = posix_spawn_file_actions_addopen(files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    return failure ? failure
                   : posix_spawn_file_actions_adddup2(files, STDERR_FILENO, STDOUT_FILENO);
}

// A signal that the host ignores or blocks would stay so in the child.
static int set_attributes(posix_spawnattr_t *attributes) {
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGIO);
    posix_spawnattr_setsigdefault(attributes, &signals);
    return posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF |
                                                    POSIX_SPAWN_SETSIGMASK);
}

static int spawn(pid_t *pid, const ProcessRequest *request, const char **environment, int reply,
                 int lifeline) {
    const char *const *arguments = request->arguments;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    int failure = posix_spawn_file_actions_init(&files);
    if (failure)
        return failure;
    failure = posix_spawnattr_init(&attributes);
    if (!failure) {
        failure = place_files(&files, reply, lifeline, request->is_quiet);
        if (!failure)
            failure = set_attributes(&attributes);
        if (!failure)
            failure = posix_spawnp(pid, arguments[0], &files, &attributes, (char *const *)arguments,
                                   (char *const *)environment);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

// The child's end moves above the descriptors that it is given, so that placing one closes no
// other.
static int open_pipe(int ends[2], int childs) {
    if (!platform_pipe(ends))
        return errno;
    int moved = fcntl(ends[childs], F_DUPFD_CLOEXEC, LIFELINE_FD + 1), failure = errno;
    close(ends[childs]);
    ends[childs] = moved;
    return moved < 0 ? failure : 0;
}

static int child_start(Child *child, const ProcessRequest *request) {
    const char **environment = environment_with(request->variable);
    int reply[2] = {-1, -1}, lifeline[2] = {-1, -1};
    int failure = open_pipe(reply, 1);
    if (!failure)
        failure = open_pipe(lifeline, 0);
    if (!failure)
        failure = spawn(&child->pid, request, environment, reply[1], lifeline[0]);
    memory_free(environment);
    close(reply[1]);
    close(lifeline[0]);
    child->reply = reply[0];
    child->lifeline = lifeline[1];
    if (failure) {
        close(child->reply);
        close(child->lifeline);
    }
    return failure;
}

static ProcessEnd child_read(const Child *child, const ProcessRequest *request, double seconds,
                             Text *reply) {
    double deadline = clock_seconds() + seconds;
    char chunk[1 << 16];
    while (reply->length <= request->max_bytes) {
        if (monitor_is_stopped(&request->monitor))
            return PROCESS_STOPPED;
        if (clock_seconds() >= deadline)
            return PROCESS_LATE;
        struct pollfd watch = {.fd = child->reply, .events = POLLIN};
        if (poll(&watch, 1, POLL_MILLISECONDS) <= 0)
            continue;
        ssize_t count = read(child->reply, chunk, sizeof chunk);
        if (count == 0)
            return PROCESS_ENDED;
        if (count > 0)
            text_add_bytes(reply, chunk, (size_t)count);
    }
    return PROCESS_TOO_LONG;
}

// A reply only ends when its writer exits, so the kill cannot change the status of a child that
// finished.
static void child_end(void *resource) {
    const Child *child = resource;
    kill(-child->pid, SIGKILL);
    int status;
    pid_t reaped;
    while ((reaped = waitpid(child->pid, &status, 0)) < 0 && errno == EINTR)
        continue;
    child->result->status = reaped > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    child->result->signal = reaped > 0 && WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    close(child->reply);
    close(child->lifeline);
}

bool process_run(const ProcessRequest *request, Text *reply, ProcessResult *result, Error *error) {
    Child child = {.result = result};
    int failure = child_start(&child, request);
    if (failure)
        return error_raise(error, failure == ENOMEM ? ERROR_MEMORY : ERROR_FILE,
                           "cannot start %s: %s", request->arguments[0], strerror(failure));
    Deferred ending;
    guard_defer(&ending, child_end, &child);
    result->end = child_read(&child, request, request->seconds, reply);
    if (result->end == PROCESS_LATE) {
        kill(child.pid, SIGTERM);
        child_read(&child, request, LAST_WORDS_SECONDS, reply);
    }
    guard_cancel(&ending);
    child_end(&child);
    return true;
}
