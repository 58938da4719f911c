// Reading text files, and writing files whole or not at all.
#ifndef VLIW_SUPPORT_FILE_H
#define VLIW_SUPPORT_FILE_H

#include "support/error.h"
#include "support/memory.h"

#include <stdio.h>

#define MEGABYTES(count) ((size_t)(count) << 20)

// Reads a UTF-8 file or pipe of at most `max_bytes`. A byte-order mark becomes no part of the text;
// line ends stay as they are. Refuses zero bytes, and says so if the file is UTF-16.
bool source_read(Source *source, const char *path, size_t max_bytes, Error *error);
// The same for a copy of bytes in memory.
bool source_from_bytes(Source *source, const char *name, const void *bytes, size_t size,
                       size_t max_bytes, Error *error);
// Whether the file that source_read read began with a byte-order mark.
bool source_had_mark(const Source *source);
// One that owns its path and text, as source_read gives.
Source source_copy(const Source *source);
void source_free(Source *source);

// Whether the path ends in `extension` (".json"), in any letter case.
bool path_has_extension(const char *path, const char *extension);
// `path` as seen from the folder that holds `file`. Release with memory_free().
char *path_beside(const char *file, const char *path);

// Where writing to a path lands: it is absolute, and links are followed, dangling ones too. If
// its folder does not exist, the path itself. Release with memory_free().
char *path_resolve(const char *path);
// Whether they are one file, or will be once it is written.
bool paths_are_same(const char *a, const char *b);

// All zeros is the empty list.
typedef ARRAY(char *) PathList;
void path_list_add(PathList *paths, const char *path);
void path_list_free(PathList *paths);

// Holds off other processes that lock the folder of this file, until folder_unlock. A folder that
// cannot be locked is simply not.
int folder_lock(const char *path);
void folder_unlock(int lock);

// A file being written. Nothing appears at the path until output_commit has succeeded, whatever
// stops the process or the computer. An existing file keeps its permissions, and a link is
// followed.
typedef struct {
    FILE *stream;     // errors in writing surface in output_commit
    const char *name; // as the caller gave it, and borrowed
    char *path;       // where that leads
    char *temporary;
    bool in_place; // a pipe or device, which cannot be replaced
} Output;

bool output_open(Output *output, const char *path, Error *error);
// Exactly one of these ends an open output.
bool output_commit(Output *output, Error *error);
void output_discard(Output *output);

// Whether it is a regular file that is not empty, so that writing it would lose something.
bool file_has_contents(const char *path);
// Whether output_open would succeed, so that a long job can refuse before it starts.
bool file_can_write(const char *path, Error *error);
bool file_write(const char *path, const void *bytes, size_t count, Error *error);

#endif
