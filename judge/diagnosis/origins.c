#include "judge/diagnosis/origins.h"

typedef enum { TASK_SETUP, TASK_INPUT, TASK_LOOKUP, TASK_HASH, TASK_OUTPUT, TASK_COUNT } Task;
static const char *const task_names[TASK_COUNT] = {"setup", "input", "lookup", "hash", "output"};

static Mark best_mark(const Event *event, const Mark *marks) {
    Mark best = {.walker = NO_WALKER};
    for (uint32_t lane = 0; lane < event->write_count && best.match != MATCH_EXACT; lane++) {
        Mark mark = marks[event->first_write + lane];
        if (mark.walker != NO_WALKER && mark_says_more(mark, best))
            best = mark;
    }
    return best;
}

// Its purpose is a Task.
static Origin origin_from_mark(const Event *event, Mark mark, Shape shape) {
    if (mark.walker == NO_WALKER)
        return (Origin){.group = -1, .round = -1, .purpose = TASK_SETUP};
    Origin origin = {.group = (int32_t)(mark.walker / VLEN),
                     .round = mark.step / STEPS_PER_ROUND,
                     .purpose = TASK_HASH};
    bool between_rounds = mark.step % STEPS_PER_ROUND == 0;
    bool moves = op_reads_memory(event->op) || op_writes_memory(event->op);
    if (between_rounds && mark.match >= MATCH_MASKED) {
        if (moves || mark.step == 0)
            origin.purpose = op_writes_memory(event->op) ? TASK_OUTPUT : TASK_INPUT;
        origin.round -= mark.step > 0 && origin.purpose != TASK_INPUT;
    } else if (between_rounds) {
        origin.purpose = (uint32_t)origin.round == shape.rounds ? TASK_OUTPUT : TASK_LOOKUP;
    }
    origin.round = MIN(origin.round, (int32_t)shape.rounds - 1);
    return origin;
}

// A slot that makes a value for just one other slot, such as its address, belongs with that slot.
static void adopt_feeders(const Recording *recording, Origin *origins) {
    for (EventId id = (EventId)recording->events.count; id--;) {
        const Event *event = &recording->events.items[id];
        for (uint32_t i = 0; origins[id].group >= 0 && i < event->read_count; i++) {
            const Value *value = &recording->values.items[event_reads(recording, event)[i]];
            if (value->producer != NO_EVENT && origins[value->producer].group < 0 &&
                !value->in_memory &&
                value->last_read == recording->events.items[value->producer].cycle + 1)
                origins[value->producer] = origins[id];
        }
    }
}

// Turns the tasks into purposes. Whatever the program says of itself stands.
static void merge_own(const Recording *recording, Program *program, Origin *origins) {
    bool has_purposes = false;
    ARRAY_EACH (const Origin, origin, program->origins)
        has_purposes |= origin->purpose != 0;
    StringId tasks[TASK_COUNT];
    for (Task task = 0; task < TASK_COUNT; task++)
        tasks[task] = strings_intern(&program->strings, task_names[task]);
    for (EventId id = 0; id < recording->events.count; id++) {
        Origin own = program_origin(program, recording->events.items[id].slot);
        origins[id].purpose = has_purposes ? own.purpose : tasks[origins[id].purpose];
        origins[id].group = own.group >= 0 ? own.group : origins[id].group;
        origins[id].line = own.line;
    }
}

Origin *origins_infer(const Diagnosis *diagnosis, Program *program) {
    const Recording *recording = &diagnosis->recording;
    ARRAY_EACH (const Origin, origin, program->origins)
        if (origin->round >= 0)
            return NULL;
    Mark *marks = diagnosis_mark(diagnosis);
    if (!marks)
        return NULL;
    Origin *origins = NEW(Origin, recording->events.count);
    for (EventId id = 0; id < recording->events.count; id++) {
        const Event *event = &recording->events.items[id];
        origins[id] = origin_from_mark(event, best_mark(event, marks), diagnosis->workload->shape);
    }
    memory_free(marks);
    adopt_feeders(recording, origins);
    merge_own(recording, program, origins);
    return origins;
}
