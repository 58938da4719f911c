// An output is written under no name at all, so that even a killed process leaves nothing behind,
// and is renamed into place at the end. File systems without O_TMPFILE get a hidden name at once.
#include "support/file.h"

#include "support/memory.h"
#include "support/random.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *hidden_name(const char *path) {
    char name[32];
    snprintf(name, sizeof name, ".vliw-%08x.tmp", random_fresh_seed());
    return path_beside(path, name);
}

static int open_replacement(Output *output) {
#ifdef O_TMPFILE
    char *folder = path_beside(output->path, ".");
    int nameless =
        access("/proc/self/fd", X_OK) ? -1 : open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    memory_free(folder);
    if (nameless >= 0)
        return nameless;
#endif
    output->temporary = hidden_name(output->path);
    return open(output->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
}

static bool give_up(Output *output, Error *error) {
    error_raise(error, ERROR_FILE, "cannot write %s: %s", output->name, strerror(errno));
    output_discard(output);
    return false;
}

bool output_open(Output *output, const char *path, Error *error) {
    struct stat old;
    bool exists = stat(path, &old) == 0, is_circular = !exists && errno == ELOOP;
    *output = (Output){.name = path, .in_place = exists && !S_ISREG(old.st_mode)};
    output->path = output->in_place ? memory_copy(path, strlen(path) + 1, 1) : path_resolve(path);
    if (is_circular || (exists && access(path, W_OK) != 0)) {
        errno = is_circular ? ELOOP : errno;
        return give_up(output, error);
    }
    int file = output->in_place ? open(path, O_WRONLY | O_CLOEXEC) : open_replacement(output);
    if (file < 0 || !(output->stream = fdopen(file, "wb")))
        return give_up(output, error);
    if (exists && !output->in_place)
        fchmod(file, old.st_mode & 0777);
    return true;
}

static bool move_into_place(Output *output) {
    if (!output->temporary) {
        char self[32];
        snprintf(self, sizeof self, "/proc/self/fd/%d", fileno(output->stream));
        output->temporary = hidden_name(output->path);
        if (linkat(AT_FDCWD, self, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) != 0)
            return false;
    }
    FILE *stream = output->stream;
    output->stream = NULL;
    return fclose(stream) == 0 && rename(output->temporary, output->path) == 0;
}

bool output_commit(Output *output, Error *error) {
    // Without the sync, a crash soon after the rename could leave the name on an empty file.
    if (fflush(output->stream) != 0 || ferror(output->stream) ||
        (!output->in_place && fsync(fileno(output->stream)) != 0 && errno != EINVAL))
        return give_up(output, error);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool ok = output->in_place || move_into_place(output) || give_up(output, error);
    output_discard(output);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ok;
}

void output_discard(Output *output) {
    if (output->stream)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    memory_free(output->temporary);
    memory_free(output->path);
    *output = (Output){0};
}

bool file_has_contents(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size;
}

bool file_can_write(const char *path, Error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        return true; // to open and close it would send its reader away
    Output output;
    bool ok = output_open(&output, path, error);
    output_discard(&output);
    return ok;
}

bool file_write(const char *path, const void *bytes, size_t count, Error *error) {
    Output output;
    if (!output_open(&output, path, error))
        return false;
    if (count)
        fwrite(bytes, 1, count, output.stream);
    return output_commit(&output, error);
}
