// The one way in for every command: a program and its workload, from a file of any format.
#ifndef VLIW_API_LOAD_H
#define VLIW_API_LOAD_H

#include "judge/kernel.h"

// A parameter of a kernel source, from `-D name=value`.
typedef struct {
    const char *name;
    int64_t value;
} Define;

enum { GIVEN_HEIGHT = 1, GIVEN_ROUNDS = 2, GIVEN_BATCH = 4, GIVEN_CONTRACT = 8 };
enum { GIVEN_SHAPE = GIVEN_HEIGHT | GIVEN_ROUNDS | GIVEN_BATCH };

typedef struct {
    Machine machine;
    Shape shape;
    Contract contract; // what a source is compiled for, if given; otherwise exact
    unsigned given;    // the parts of the shape that are not given come from the file if it says
    const Define *defines;
    size_t define_count;
    unsigned jobs;
    unsigned builder_seconds; // for a Python builder; 0 for the default
} LoadOptions;

// The default machine and the scored shape, with nothing given.
LoadOptions load_defaults(void);

// After a failure there is nothing to free.
bool kernel_load(Kernel *kernel, const char *path, const LoadOptions *options, Error *error);

#endif
