#include "support/file.h"

#include "support/memory.h"
#include "support/text.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static const char byte_order_mark[] = "\xEF\xBB\xBF";

// A source's path and text share one allocation: the path, a zero, then the file's bytes.
static const char *file_bytes(const Source *source) {
    return source->path + strlen(source->path) + 1;
}

static bool too_large(const char *path, size_t max_bytes, Error *error) {
    return error_set(error, "%s: larger than the limit of %s bytes", path,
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
    return !ferror(stream) || error_set(error, "cannot read %s: %s", path, strerror(errno));
}

static bool check_text(const Source *source, Error *error) {
    if (strncmp(source->text, "\xFF\xFE", 2) == 0 || strncmp(source->text, "\xFE\xFF", 2) == 0)
        return error_set(error, "%s: this is UTF-16; save it as UTF-8", source->path);
    size_t length = strlen(source->text);
    return length == source->size ||
           error_at(error, source, length, "a zero byte; this is not UTF-8 text");
}

bool source_read(Source *source, const char *path, size_t max_bytes, Error *error) {
    *source = (Source){0};
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return error_set(error, "cannot read %s: %s", path, strerror(errno));
    Text text = {0};
    size_t start = strlen(path) + 1;
    text_add_bytes(&text, path, start);
    bool ok = read_stream(&text, stream, path, max_bytes, error);
    fclose(stream);
    if (strncmp(text.chars + start, byte_order_mark, strlen(byte_order_mark)) == 0)
        start += strlen(byte_order_mark);
    *source = (Source){text.chars, text.chars + start, text.length - start};
    if (ok && check_text(source, error))
        return true;
    source_free(source);
    return false;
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
