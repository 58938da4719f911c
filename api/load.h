// The one way in for every job: a program and its workload, from text or a file of any format.
#ifndef VLIW_API_LOAD_H
#define VLIW_API_LOAD_H

#include "api/settings.h"
#include "api/takehome/builder.h"
#include "judge/kernel.h"

// A kernel, with what reports say of where it came from.
typedef struct {
    Kernel kernel;
    char *name;            // its path, if it has one
    BuilderReport builder; // all zeros unless it came from a take-home file
    Remarks remarks;       // the compiler's, if it came from a source
    bool has_reference;    // the settings gave its workload, so what it claims is beside the point
} Loaded;

// After a failure these leave nothing to free. Loading a .py file runs its code.
bool load_file(Loaded *loaded, const char *path, const Settings *settings, Error *error);
size_t load_max_bytes(Format format);
// Only reads the text, within the format's limit.
bool load_read(Source *source, const char *path, Format format, const Settings *settings,
               Error *error);
// Any format but FORMAT_PYTHON.
bool load_text(Loaded *loaded, const Source *source, Format format, const Settings *settings,
               Error *error);
// Takes the program over, and leaves it empty.
bool load_program(Loaded *loaded, Program *program, const char *name, const Settings *settings,
                  Error *error);
// With no program or workload yet, for a job that makes them.
Loaded loaded_start(const char *name, const Settings *settings);
// For a report that is about to point at slots: reads a file of assembly again, or runs a Python
// builder again, to learn the line behind each. Nothing changes unless it gives the same program.
void load_lines(Loaded *loaded, const Settings *settings);
void loaded_free(Loaded *loaded);

// The contract to judge it by: the given one, or else the one that it claims, or else `values`.
Contract loaded_contract(const Loaded *loaded, const Settings *settings);
// Adds " for height 3, 4 rounds, batch 16" if it is judged on any tree walk but the scored one.
void loaded_format_shape(Text *text, const Loaded *loaded);
// Whole lines on anything about its builder that the user might not expect.
void loaded_notes(Text *text, const Loaded *loaded);

// Fails if the image is not one that the program was made for.
bool loaded_accepts_image(const Loaded *loaded, const uint32_t *words, size_t count, Error *error);

#endif
