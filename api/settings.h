// What a user may choose about a job. The command line's flags, vliw_set, Python's keywords and the
// keys of a regression list all come through here, so each has one name, range and meaning.
#ifndef VLIW_API_SETTINGS_H
#define VLIW_API_SETTINGS_H

#include "api/pack/steps.h"
#include "codegen/backend/backend.h"
#include "codegen/front/treewalk/plan.h"
#include "codegen/passes/passes.h"
#include "isa/formats/formats.h"
#include "judge/score.h"
#include "support/monitor.h"

enum {
    MAX_JOBS = 1024,
    MAX_EFFORT = 1 << 20,
    EFFORT_UNIT = 1000000, // operations placed by the search, for each unit of `effort`
};

// X(ID, name, member, least, greatest). A switch is a number from 0 to 1.
#define NUMBER_SETTINGS(X)                                                                         \
    X(HEIGHT, "height", shape.height, 0, MAX_HEIGHT)                                               \
    X(ROUNDS, "rounds", shape.rounds, 0, MAX_ROUNDS)                                               \
    X(BATCH, "batch", shape.batch, 1, MAX_BATCH)                                                   \
    X(CONTRACT, "contract", contract, CONTRACT_VALUES, CONTRACT_EXACT)                             \
    X(SEED, "seed", seed, 0, INT64_MAX)                                                            \
    X(WIDE, "wide", wide, 0, 1)                                                                    \
    X(RUNS, "runs", runs, 1, UINT32_MAX)                                                           \
    X(MAX_CYCLES, "max-cycles", max_cycles, 1, INT64_MAX)                                          \
    X(EFFORT, "effort", effort, 0, MAX_EFFORT)                                                     \
    X(JOBS, "jobs", jobs, 1, MAX_JOBS)                                                             \
    X(TIMEOUT, "timeout", builder_seconds, 1, UINT32_MAX)                                          \
    X(FORCE, "force", force, 0, 1)                                                                 \
    X(KEEP_LOOPS, "keep-loops", keeps_loops, 0, 1)                                                 \
    X(DEBUG, "debug", checks_debug_slots, 0, 1)                                                    \
    X(LINT, "lint", shows_all_lint, 0, 1)                                                          \
    X(PLACEMENTS, "placements", tries_placements, 0, 1)                                            \
    X(SHOW_PLAN, "show-plan", shows_plan, 0, 1)

// X(ID, name, the function that reads its text)
#define TEXT_SETTINGS(X)                                                                           \
    X(DEFINE, "define", read_define)                                                               \
    X(BUILDER, "builder", read_builder)                                                            \
    X(DUMP, "dump", read_dump)                                                                     \
    X(SKIP, "skip", read_skip)                                                                     \
    X(UP_TO, "up-to", read_up_to)                                                                  \
    X(MACHINE, "machine", read_machine)                                                            \
    X(MEMORY, "memory", read_memory)                                                               \
    X(PLAN, "plan", read_plan)                                                                     \
    X(REFERENCE, "reference", read_reference)

#define SETTING_ENUM(id, ...) SETTING_##id,
typedef enum { NUMBER_SETTINGS(SETTING_ENUM) TEXT_SETTINGS(SETTING_ENUM) SETTING_COUNT } SettingId;
#undef SETTING_ENUM

#define GIVEN(id) (UINT32_C(1) << SETTING_##id)
#define GIVEN_SHAPE (GIVEN(HEIGHT) | GIVEN(ROUNDS) | GIVEN(BATCH))

// A value for a parameter of a kernel source.
typedef struct {
    const char *name;
    int64_t value;
} Define;

// A setting that was not given has its default, which for the contract, the seed and the effort
// depends on the job. A copy borrows from the original, and only that is freed.
typedef struct {
    uint32_t given; // GIVEN(ID) for each

    // What the kernel is for.
    Machine machine;
    Shape shape;
    Contract contract;
    const Define *defines;
    size_t define_count;
    Source reference; // the source that gives the workload, in place of the program's own

    // Reading a take-home file.
    const char *builder;
    const char *python; // the interpreter, if not the usual one
    unsigned builder_seconds;
    bool wants_lines; // the Python line behind each slot, which slows the builder

    // What it runs on.
    uint64_t seed, runs, max_cycles;
    bool wide;
    Image memory;
    const char *memory_name;

    // Compiling.
    Plan plan;
    uint64_t effort; // in units of EFFORT_UNIT
    PassOptions passes;
    bool keeps_loops;
    PackStep up_to;

    // What is reported.
    bool checks_debug_slots, shows_all_lint, tries_placements, shows_plan;

    unsigned jobs;
    Monitor monitor;
    bool force;       // replace files that are otherwise protected
    PathList *inputs; // if not null, gets each file that is read, and no output may replace one

    Arena arena;
} Settings;

// The default machine and the scored shape, with nothing given.
Settings settings_default(void);
void settings_free(Settings *settings);

// SETTING_COUNT if there is none of that name.
SettingId setting_find(const char *name);
const char *setting_name(SettingId id);
bool setting_is_number(SettingId id);
void setting_range(SettingId id, int64_t *least, int64_t *greatest);

// After a failure these leave the settings as they were.
bool settings_set_number(Settings *settings, SettingId id, uint64_t value, Error *error);
// As it is typed after a flag. The machine, memory, plan and reference are paths, read at once.
bool settings_set(Settings *settings, SettingId id, const char *text, Error *error);
// The same four, from a text in memory.
bool settings_set_source(Settings *settings, SettingId id, const Source *source, Error *error);
void settings_set_memory(Settings *settings, const uint32_t *words, size_t count);
// Of two with one name, the later counts.
void settings_define(Settings *settings, const char *name, int64_t value);

static inline Contract settings_contract(const Settings *settings, Contract otherwise) {
    return settings->given & GIVEN(CONTRACT) ? settings->contract : otherwise;
}

// Draws a fresh seed unless one was given. Call it only once the program has been loaded, so that
// a builder cannot have learnt its inputs.
Input settings_input(const Settings *settings);
// How to sample a kernel's inputs, from that seed on.
ScoreOptions settings_sampling(const Settings *settings, Contract contract);
// Searches are repeatable: the seed is 0 unless given.
SearchOptions settings_search(const Settings *settings, SearchOptions defaults);
// An image has no regions, so only `exact` can go with one.
bool settings_check_image_contract(const Settings *settings, Error *error);
// Fails if the plan has a key that has no such use.
bool settings_check_plan(const Settings *settings, PlanUse use, Error *error);
void settings_note_input(const Settings *settings, const char *path);

#endif
