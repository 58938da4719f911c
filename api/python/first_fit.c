#include "api/python/first_fit.h"

#include "isa/fault.h"

// The first cycles in which something may be read, and written. A write may share a cycle with the
// last read, since it lands at the end.
typedef struct {
    uint32_t read, write;
} Earliest;

typedef struct {
    uint32_t used;
    uint32_t skip; // if the cycle is full, how far on to look for room
} EngineLoad;

typedef struct {
    const Machine *machine;
    Earliest *words;
    Earliest memory; // as one word, since addresses are not known
    Earliest trace;
    EngineLoad *loads[ENGINE_COUNT]; // by cycle
    uint32_t start, end;             // the cycle after the last pause or halt, and after all
} FirstFit;

static uint32_t take_room(FirstFit *scheduler, Engine engine, uint32_t earliest) {
    EngineLoad *loads = scheduler->loads[engine];
    uint32_t cycle = earliest;
    while (loads[cycle].skip) {
        loads[cycle].skip += loads[cycle + loads[cycle].skip].skip;
        cycle += loads[cycle].skip;
    }
    if (++loads[cycle].used == scheduler->machine->slots[engine])
        loads[cycle].skip = 1;
    return cycle;
}

typedef struct {
    Earliest *items[MAX_OPERANDS * VLEN];
    unsigned count;
} Touched;

static void touch_span(Touched *touched, Earliest *words, Span span) {
    for (uint32_t i = 0; i < span.length; i++)
        touched->items[touched->count++] = &words[span.address + i];
}

static uint32_t place(FirstFit *scheduler, const Slot *slot) {
    Access access = slot_access(slot);
    Touched reads = {0}, writes = {0};
    for (unsigned i = 0; i < access.read_count; i++)
        touch_span(&reads, scheduler->words, access.reads[i]);
    touch_span(&writes, scheduler->words, access.write);
    if (op_reads_memory(slot->op))
        reads.items[reads.count++] = &scheduler->memory;
    if (slot->op == OP_TRACE_WRITE)
        writes.items[writes.count++] = &scheduler->trace;

    bool stops = slot->op == OP_PAUSE || slot->op == OP_HALT, stores = op_writes_memory(slot->op);
    uint32_t cycle = MAX(scheduler->start, stops && scheduler->end ? scheduler->end - 1 : 0);
    for (unsigned i = 0; i < reads.count; i++)
        cycle = MAX(cycle, reads.items[i]->read);
    for (unsigned i = 0; i < writes.count; i++)
        cycle = MAX(cycle, writes.items[i]->write);
    cycle = take_room(scheduler, slot->engine, MAX(cycle, stores ? scheduler->memory.write : 0));

    for (unsigned i = 0; i < reads.count; i++)
        reads.items[i]->write = MAX(reads.items[i]->write, cycle);
    for (unsigned i = 0; i < writes.count; i++)
        *writes.items[i] = (Earliest){cycle + 1, cycle + 1};
    if (stores) // two may share a cycle, where they keep their order
        scheduler->memory = (Earliest){cycle + 1, cycle};
    scheduler->start = stops ? cycle + 1 : scheduler->start;
    scheduler->end = MAX(scheduler->end, cycle + 1);
    return cycle;
}

static bool check_part(const Program *program, const Machine *machine, Error *error) {
    for (uint32_t pc = 0; pc < program->bundles.count; pc++) {
        const Bundle *bundle = &program->bundles.items[pc];
        Fault fault;
        if (!bundle_check(program, pc, machine, &fault))
            return error_set(error, "slot %u: %s", pc, fault.message);
        if (bundle->slot_count > 1)
            return error_set(error, "scratch can be kept only in a flat list of (engine, slot)");
        if (bundle->slot_count && op_jumps(program->slots.items[bundle->first_slot].op))
            return error_set(error, "slot %u: scratch can be kept only in code with no jump", pc);
    }
    return true;
}

typedef struct {
    uint32_t cycle, slot;
} Placed;

static int compare_placed(const void *first, const void *second) {
    const Placed *a = first, *b = second;
    if (a->cycle != b->cycle)
        return a->cycle < b->cycle ? -1 : 1;
    return (a->slot > b->slot) - (a->slot < b->slot);
}

bool first_fit(Program *program, const Machine *machine, Error *error) {
    if (!check_part(program, machine, error))
        return false;
    FirstFit scheduler = {.machine = machine, .words = NEW(Earliest, machine->scratch_words)};
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++)
        scheduler.loads[engine] = NEW(EngineLoad, program->slots.count + 1);
    Placed *placed = NEW(Placed, program->slots.count);
    size_t count = 0;
    for (uint32_t i = 0; i < program->slots.count; i++)
        if (program->slots.items[i].engine != ENGINE_DEBUG)
            placed[count++] = (Placed){place(&scheduler, &program->slots.items[i]), i};
    qsort(placed, count, sizeof *placed, compare_placed);

    Program packed = {0};
    for (size_t i = 0; i < count; i++) {
        if (packed.bundles.count == placed[i].cycle)
            program_add_bundle(&packed);
        program_add_slot(&packed, program->slots.items[placed[i].slot]);
    }
    program_free(program);
    *program = packed;
    memory_free(placed);
    memory_free(scheduler.words);
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++)
        memory_free(scheduler.loads[engine]);
    return true;
}
