// Reading text files, and writing files whole or not at all.
#ifndef VLIW_SUPPORT_FILE_H
#define VLIW_SUPPORT_FILE_H

#include "support/error.h"

#include <stdio.h>

#define MEGABYTES(count) ((size_t)(count) << 20)

// Reads a UTF-8 file or pipe of at most `max_bytes`. A byte-order mark becomes no part of the text;
// line ends stay as they are. Refuses zero bytes, and says so if the file is UTF-16.
bool source_read(Source *source, const char *path, size_t max_bytes, Error *error);
// Whether the file that source_read read began with a byte-order mark.
bool source_had_mark(const Source *source);
// One that owns its path and text, as source_read gives.
Source source_copy(const Source *source);
void source_free(Source *source);

// Whether the path ends in `extension` (".json"), in any letter case.
bool path_has_extension(const char *path, const char *extension);
// `path` as seen from the folder that holds `file`. Release with memory_free().
char *path_beside(const char *file, const char *path);

// A file being written. Nothing appears at the path until output_commit has succeeded, whatever
// stops the process. An existing file keeps its permissions, and a link is followed.
typedef struct {
    FILE *stream; // errors in writing surface in output_commit
    char *path;
    char *temporary;
    bool in_place; // a pipe or device, which cannot be replaced
} Output;

bool output_open(Output *output, const char *path, Error *error);
// Exactly one of these ends an open output.
bool output_commit(Output *output, Error *error);
void output_discard(Output *output);

// Whether output_open would succeed, so that a long job can refuse before it starts.
bool file_can_write(const char *path, Error *error);
bool file_write(const char *path, const void *bytes, size_t count, Error *error);

#endif
