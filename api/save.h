// Writing users' files. Every writer asks save_check first, so one rule protects them all.
#ifndef VLIW_API_SAVE_H
#define VLIW_API_SAVE_H

#include "api/settings.h"

// Whether a file in the format of `extension` may be written at the path. It judges the file that
// the path leads to. Unless the settings force it, that must not be one of their inputs, Python or
// a source written by hand, or a file of ours in another format. Ask before long work, too.
bool save_check(const char *path, const char *extension, const Settings *settings, Error *error);
// The same for the program format that the path's name asks for.
bool save_check_program(const char *path, const Settings *settings, Error *error);
// Fails if two outputs of one job are one file. Either may be null.
bool save_check_distinct(const char *path, const char *other, Error *error);

// These check, and then write whole or not at all.
bool save_program(const char *path, const Program *program, const Settings *settings, Error *error);
bool save_image(const char *path, const uint32_t *words, size_t count, const Settings *settings,
                Error *error);
bool save_text(const char *path, const char *extension, const Text *text, const Settings *settings,
               Error *error);

#endif
