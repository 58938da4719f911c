// One run as a dataflow graph. An event is one execution of a slot; a value is one word that was
// written once, to scratch or to memory. Both are numbered in the order they happened, so a value
// always comes after its inputs. Debug slots leave no event.
#ifndef VLIW_SIM_ANALYSIS_RECORDING_H
#define VLIW_SIM_ANALYSIS_RECORDING_H

#include "sim/run.h"

typedef uint32_t EventId, ValueId;
#define NO_EVENT UINT32_MAX
#define NO_VALUE UINT32_MAX
#define NEVER UINT32_MAX

enum { MAX_RECORDED_EVENTS = 1 << 22, MAX_RECORDED_VALUES = 1 << 23, MAX_RECORDED_CYCLE = 1 << 24 };

typedef struct {
    uint32_t word;
    uint32_t address : 31, in_memory : 1;
    EventId producer;   // NO_EVENT for what was there at the start
    uint32_t last_read; // a cycle, or NEVER
} Value;

typedef struct {
    uint32_t cycle, pc;
    uint32_t slot;       // index into the program's slots
    uint32_t first_read; // index into `reads`: each scratch operand's words, then any loaded words
    ValueId first_write;
    uint8_t read_count, write_count;
    uint8_t op;       // Op
    uint8_t position; // among its engine's slots in the bundle
} Event;

// Cycles in which nothing ran because the front end was still fetching the code before `pc`'s end.
typedef struct {
    uint32_t cycle, length, pc;
} Stall;

// A program and the memory it starts from. Whoever is given one only borrows its parts.
typedef struct {
    const Program *program;
    Machine machine;
    const uint32_t *memory;
    uint32_t memory_words;
    uint64_t max_cycles; // 0 for the default
} Trial;

typedef struct {
    const Program *program;
    Machine machine;
    Run run;              // how the whole run ended: its cycles, memory and any fault
    uint64_t first_cycle; // of the run; every cycle below counts from here
    uint32_t cycles;      // how many were recorded
    bool truncated;       // the run went on past one of the limits above
    ARRAY(Event) events;
    ARRAY(Value) values;
    ARRAY(ValueId) reads;
    ARRAY(Stall) stalls;
    uint32_t *scratch_holds, *memory_holds; // for recording_holds
} Recording;

// Records from `first_cycle` up to the run's end, its fault or a limit.
void recording_make(Recording *recording, const Trial *trial, uint64_t first_cycle);
// From the start, of a run that is lenient (sim/run.h). It ends where the recording does.
void recording_make_lenient(Recording *recording, const Trial *trial);
void recording_free(Recording *recording);

// What a word held when the recording ended, or NO_VALUE if nothing touched it.
ValueId recording_holds(const Recording *recording, bool in_memory, uint32_t address);
// The first event at or after a cycle; the count of events if there is none.
EventId recording_first_event(const Recording *recording, uint32_t cycle);
// The first event after `after` that read a value, or NO_EVENT.
EventId recording_next_reader(const Recording *recording, ValueId value, EventId after);

static inline const ValueId *event_reads(const Recording *recording, const Event *event) {
    return recording->reads.items + event->first_read;
}

static inline Engine event_engine(const Event *event) {
    return op_table[event->op].engine;
}

// The first cycle in which everything that the event read had been written.
uint32_t event_ready_cycle(const Recording *recording, const Event *event);
// Whether it wrote to scratch, and none of that was read.
bool event_is_unread(const Recording *recording, const Event *event);
// "cycle 3, pc 4, valu slot 1: + sum, v, s17"
void event_format(Text *text, const Recording *recording, EventId id);

// The words that went into one value, in the order of the operands: only its own lane's, and for
// a load the address and then the word in memory.
typedef struct {
    ValueId items[MAX_OPERANDS - 1];
    uint32_t count;
} Inputs;

static inline Inputs value_inputs(const Recording *recording, ValueId value) {
    EventId producer = recording->values.items[value].producer;
    if (producer == NO_EVENT)
        return (Inputs){0};
    const Event *event = &recording->events.items[producer];
    const ValueId *reads = event_reads(recording, event);
    // Every operand is as wide as the result, but for a vector's leading address or broadcast word.
    uint32_t width = event->write_count, lane = value - event->first_write, end = event->read_count;
    bool has_scalar = width > 1 && end % VLEN;
    uint32_t a = has_scalar ? 0 : lane, b = lane + (has_scalar ? 1 : width), c = b + width;
    // With no loop, so that the result stays in registers.
    return (Inputs){{a < end ? reads[a] : 0, b < end ? reads[b] : 0, c < end ? reads[c] : 0},
                    (uint32_t)(a < end) + (b < end) + (c < end)};
}

// Those of an event's first lane; none if it writes nothing.
static inline Inputs event_inputs(const Recording *recording, const Event *event) {
    return event->write_count ? value_inputs(recording, event->first_write) : (Inputs){0};
}

// A value's inputs without the side that a select did not choose.
static inline Inputs value_causes(const Recording *recording, ValueId value) {
    Inputs inputs = value_inputs(recording, value);
    if (inputs.count < 3)
        return inputs;
    Op op = recording->events.items[recording->values.items[value].producer].op;
    if (op != OP_SELECT && op != OP_VSELECT)
        return inputs;
    bool first = recording->values.items[inputs.items[0]].word;
    return (Inputs){{inputs.items[0], first ? inputs.items[1] : inputs.items[2]}, 2};
}

#endif
