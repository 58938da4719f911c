#include "support/file.h"

#include "support/guard.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 }; // in a chain, as Linux allows

static const char byte_order_mark[] = "\xEF\xBB\xBF";

// A source's path and text share one allocation: the path, a zero, then the file's bytes.
static const char *file_bytes(const Source *source) {
    return source->path + strlen(source->path) + 1;
}

static bool too_large(const char *path, size_t max_bytes, Error *error) {
    return error_raise(error, ERROR_LIMIT, "%s: larger than the limit of %s bytes", path,
                       grouped(max_bytes).chars);
}

static bool read_stream(Text *text, FILE *stream, const char *path, size_t max_bytes,
                        Error *error) {
    struct stat status;
    size_t expected = fstat(fileno(stream), &status) == 0 ? (size_t)status.st_size : 0;
    if (expected > max_bytes)
        return too_large(path, max_bytes, error);
    text_reserve(text, expected);
    size_t start = text->length;
    char chunk[1 << 16];
    for (size_t count; (count = fread(chunk, 1, sizeof chunk, stream));) {
        if (text->length - start + count > max_bytes)
            return too_large(path, max_bytes, error);
        text_add_bytes(text, chunk, count);
    }
    return !ferror(stream) ||
           error_raise(error, ERROR_FILE, "cannot read %s: %s", path, strerror(errno));
}

static bool check_text(const Source *source, Error *error) {
    if (strncmp(source->text, "\xFF\xFE", 2) == 0 || strncmp(source->text, "\xFE\xFF", 2) == 0)
        return error_set(error, "%s: this is UTF-16; save it as UTF-8", source->path);
    size_t length = strlen(source->text);
    return length == source->size ||
           error_at(error, source, length, "a zero byte; this is not UTF-8 text");
}

// `text` has the path, a zero, and from `start` on the bytes.
static bool adopt_text(Source *source, Text text, size_t start, Error *error) {
    if (strncmp(text.chars + start, byte_order_mark, strlen(byte_order_mark)) == 0)
        start += strlen(byte_order_mark);
    *source = (Source){text.chars, text.chars + start, text.length - start};
    if (check_text(source, error))
        return true;
    source_free(source);
    return false;
}

static void close_stream(void *stream) {
    fclose(stream);
}

bool source_read(Source *source, const char *path, size_t max_bytes, Error *error) {
    *source = (Source){0};
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return error_raise(error, ERROR_FILE, "cannot read %s: %s", path, strerror(errno));
    Deferred closing;
    guard_defer(&closing, close_stream, stream);
    Text text = {0};
    size_t start = strlen(path) + 1;
    text_add_bytes(&text, path, start);
    bool ok = read_stream(&text, stream, path, max_bytes, error);
    guard_cancel(&closing);
    fclose(stream);
    if (!ok)
        text_free(&text);
    return ok && adopt_text(source, text, start, error);
}

bool source_from_bytes(Source *source, const char *name, const void *bytes, size_t size,
                       size_t max_bytes, Error *error) {
    *source = (Source){0};
    if (size > max_bytes)
        return too_large(name, max_bytes, error);
    Text text = {0};
    size_t start = strlen(name) + 1;
    text_add_bytes(&text, name, start);
    text_add_bytes(&text, bytes, size);
    return adopt_text(source, text, start, error);
}

bool source_had_mark(const Source *source) {
    return source->text != file_bytes(source);
}

Source source_copy(const Source *source) {
    Text text = {0};
    size_t start = strlen(source->path) + 1;
    text_add_bytes(&text, source->path, start);
    text_add_bytes(&text, source->text, source->size);
    return (Source){text.chars, text.chars + start, source->size};
}

void source_free(Source *source) {
    memory_free((char *)source->path);
    *source = (Source){0};
}

bool path_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

char *path_beside(const char *file, const char *path) {
    Text joined = {0};
    const char *slash = strrchr(file, '/');
    if (slash && *path != '/')
        text_add_bytes(&joined, file, (size_t)(slash - file) + 1);
    text_add_bytes(&joined, path, strlen(path) + 1);
    return joined.chars;
}

static char *copy_path(const char *path) {
    return memory_copy(path, strlen(path) + 1, 1);
}

static char *follow_links(const char *path) {
    char *end = copy_path(path), target[PATH_MAX];
    for (unsigned links = 0; links < MAX_LINKS; links++) {
        ssize_t length = readlink(end, target, sizeof target - 1);
        if (length < 0)
            break;
        target[length] = '\0';
        char *next = path_beside(end, target);
        memory_free(end);
        end = next;
    }
    return end;
}

char *path_resolve(const char *path) {
    char *end = follow_links(path), *folder = path_beside(end, "."), real[PATH_MAX];
    const char *slash = strrchr(end, '/');
    Text whole = {0};
    if (realpath(folder, real))
        text_printf(&whole, "%s/%s", strcmp(real, "/") ? real : "", slash ? slash + 1 : end);
    memory_free(folder);
    memory_free(end);
    return whole.chars ? whole.chars : copy_path(path);
}

bool paths_are_same(const char *a, const char *b) {
    struct stat first, second;
    if (stat(a, &first) == 0 && stat(b, &second) == 0)
        return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
    char *real_a = path_resolve(a), *real_b = path_resolve(b);
    bool are_same = strcmp(real_a, real_b) == 0;
    memory_free(real_a);
    memory_free(real_b);
    return are_same;
}

void path_list_add(PathList *paths, const char *path) {
    char *copy = copy_path(path);
    ARRAY_PUSH(*paths, copy);
}

void path_list_free(PathList *paths) {
    ARRAY_EACH (char *, path, *paths)
        memory_free(*path);
    ARRAY_FREE(*paths);
}

int folder_lock(const char *path) {
    char *file = path_resolve(path), *folder = path_beside(file, ".");
    int lock = open(folder, O_RDONLY | O_CLOEXEC);
    while (lock >= 0 && flock(lock, LOCK_EX) != 0 && errno == EINTR)
        continue;
    memory_free(folder);
    memory_free(file);
    return lock;
}

void folder_unlock(int lock) {
    if (lock >= 0)
        close(lock);
}
