#include "judge/diagnosis/diagnosis.h"

#include "judge/diagnosis/suspects.h"

// How much of a run that is too long to record is kept, leading up to its fault.
enum { CYCLES_BEFORE_FAULT = 20000 };

static void record(Recording *recording, const Trial *trial) {
    recording_make(recording, trial, 0);
    Fault fault = recording->run.fault;
    if (recording->truncated && fault.kind != FAULT_NONE && fault.kind != FAULT_LIMIT) {
        recording_free(recording);
        recording_make(recording, trial, fault.cycle - MIN(fault.cycle, CYCLES_BEFORE_FAULT));
    }
}

void diagnosis_make_unchecked(Diagnosis *diagnosis, const Trial *trial) {
    *diagnosis = (Diagnosis){0};
    record(&diagnosis->recording, trial);
    if (diagnosis->recording.run.fault.kind != FAULT_NONE) {
        diagnosis->verdict = VERDICT_FAULT;
        suspects_find(diagnosis, diagnosis);
    }
}

static void find_wrong_words(Diagnosis *diagnosis, Contract contract) {
    const Workload *workload = diagnosis->workload;
    const uint32_t *got = diagnosis->recording.run.memory;
    for (uint32_t i = 0; i < workload->region_count; i++) {
        const Region *region = &workload->regions[i];
        if (region->required_by > contract)
            continue;
        for (uint32_t address = region->start; address < region->start + region->length; address++)
            if (got[address] != diagnosis->expected[address])
                ARRAY_PUSH(diagnosis->wrong, address);
    }
}

Mark *diagnosis_mark(const Diagnosis *diagnosis) {
    const Workload *workload = diagnosis->workload;
    if (!workload || !workload->is_tree_walk || diagnosis->recording.first_cycle)
        return NULL;
    return progress_mark(&diagnosis->recording, workload->shape, diagnosis->start);
}

static void find_trouble(Diagnosis *diagnosis, uint32_t walkers) {
    const Recording *recording = &diagnosis->recording;
    const ValueId *reached = diagnosis->reached;
    ValueId *troubled = diagnosis->troubled = NEW(ValueId, walkers);
    for (uint32_t walker = 0; walker < walkers; walker++)
        troubled[walker] = reached[walker] == NO_VALUE ? 0 : (ValueId)recording->values.count;
    for (ValueId id = (ValueId)recording->values.count; id--;) {
        Mark mark = diagnosis->marks[id];
        if (mark.walker == NO_WALKER || id <= reached[mark.walker])
            continue;
        bool is_noise = mark.match == MATCH_NONE && word_is_large(recording->values.items[id].word);
        if (is_noise ||
            (mark.match == MATCH_EXACT && mark.step < diagnosis->marks[reached[mark.walker]].step))
            troubled[mark.walker] = id;
    }
}

// Of the values at a walker's furthest step, the first that is not masked, or else the first.
static void follow_walkers(Diagnosis *diagnosis, Shape shape) {
    const Recording *recording = &diagnosis->recording;
    const Mark *marks = diagnosis->marks = diagnosis_mark(diagnosis);
    if (!marks || recording->truncated)
        return;
    ValueId *reached = diagnosis->reached = NEW(ValueId, shape.batch);
    for (uint32_t walker = 0; walker < shape.batch; walker++)
        reached[walker] = NO_VALUE;
    for (ValueId value = 0; value < recording->values.count; value++) {
        Mark mark = marks[value];
        if (mark.match < MATCH_MASKED || recording->values.items[value].producer == NO_EVENT)
            continue;
        ValueId *best = &reached[mark.walker];
        if (*best == NO_VALUE || mark.step > marks[*best].step ||
            (mark.step == marks[*best].step && mark.match > marks[*best].match))
            *best = value;
    }
    find_trouble(diagnosis, shape.batch);
}

static uint32_t *with_spare_words(const uint32_t *image, uint32_t words) {
    return memcpy(NEW(uint32_t, (size_t)words + VLEN), image, words * sizeof *image);
}

// A loop that may never end is followed only for a while.
static void record_past_fault(Recording *recording, Trial trial, const Fault *fault) {
    enum { LONG_RUN = 1 << 18, SHORT_RUN = 1 << 14 }; // a scalar walk has 150,000 cycles
    trial.max_cycles =
        fault->kind == FAULT_LIMIT ? SHORT_RUN : trial.program->bundles.count + LONG_RUN;
    recording_make_lenient(recording, &trial);
    if (fault->kind != FAULT_LIMIT && fault->cycle < LONG_RUN &&
        (recording->truncated || recording->run.fault.kind == FAULT_LIMIT)) {
        recording_free(recording);
        trial.max_cycles = fault->cycle + SHORT_RUN;
        recording_make_lenient(recording, &trial);
    }
}

// A bad address is mostly a sign of a walker gone wrong, and is best explained as one: in a run
// that goes on past it, with spare words at the end of memory for all bad addresses.
static void find_suspects(Diagnosis *diagnosis, const Trial *trial) {
    const Fault *fault = &diagnosis->recording.run.fault;
    if (fault->scratch == NOWHERE && fault->kind != FAULT_LIMIT && fault->kind) {
        suspects_find(diagnosis, diagnosis);
        return;
    }
    Diagnosis onward = {.verdict = VERDICT_WRONG,
                        .workload = diagnosis->workload,
                        .contract = diagnosis->contract,
                        .wide = diagnosis->wide};
    if (fault->kind) {
        Trial lenient = *trial;
        lenient.memory = onward.start = with_spare_words(diagnosis->start, trial->memory_words);
        onward.expected = with_spare_words(diagnosis->expected, trial->memory_words);
        lenient.memory_words += VLEN;
        record_past_fault(&onward.recording, lenient, fault);
        find_wrong_words(&onward, onward.contract);
        follow_walkers(&onward, onward.workload->shape);
    }
    suspects_find(diagnosis, fault->kind && !onward.recording.truncated ? &onward : diagnosis);
    diagnosis_free(&onward);
}

bool diagnosis_make(Diagnosis *diagnosis, const Kernel *kernel, Contract contract, Input input,
                    uint64_t max_cycles, Error *error) {
    const Workload *workload = kernel->workload;
    *diagnosis = (Diagnosis){.workload = workload,
                             .contract = contract,
                             .wide = input.wide,
                             .start = NEW(uint32_t, workload->memory_words)};
    workload_draw(workload, input, diagnosis->start);
    diagnosis->expected = memory_copy(diagnosis->start, workload->memory_words, sizeof(uint32_t));
    if (!workload->reference(workload, diagnosis->expected, error)) {
        memory_free(diagnosis->start);
        memory_free(diagnosis->expected);
        return false;
    }
    Trial trial = {&kernel->program, kernel->machine, diagnosis->start, workload->memory_words,
                   max_cycles};
    record(&diagnosis->recording, &trial);
    if (diagnosis->recording.run.fault.kind != FAULT_NONE) {
        diagnosis->verdict = VERDICT_FAULT;
    } else {
        find_wrong_words(diagnosis, contract);
        diagnosis->verdict = diagnosis->wrong.count ? VERDICT_WRONG : VERDICT_CORRECT;
    }
    if (diagnosis->verdict != VERDICT_CORRECT) {
        follow_walkers(diagnosis, workload->shape);
        find_suspects(diagnosis, &trial);
    }
    return true;
}

void diagnosis_free(Diagnosis *diagnosis) {
    recording_free(&diagnosis->recording);
    memory_free(diagnosis->start);
    memory_free(diagnosis->expected);
    memory_free(diagnosis->marks);
    memory_free(diagnosis->reached);
    memory_free(diagnosis->troubled);
    ARRAY_FREE(diagnosis->wrong);
    ARRAY_EACH (Suspect, suspect, diagnosis->suspects)
        memory_free(suspect->clue);
    ARRAY_FREE(diagnosis->suspects);
}

EventId diagnosis_trouble(const Diagnosis *diagnosis) {
    return diagnosis->suspects.count ? diagnosis->suspects.items[0].event : NO_EVENT;
}

uint32_t diagnosis_walker_at(const Diagnosis *diagnosis, uint32_t address) {
    if (!diagnosis->workload || !diagnosis->workload->is_tree_walk)
        return NO_WALKER;
    Shape shape = diagnosis->workload->shape;
    uint32_t indices = shape_layout(shape).indices;
    return address - indices >= 2 * shape.batch ? NO_WALKER : (address - indices) % shape.batch;
}

ValueId diagnosis_offender(const Diagnosis *diagnosis) {
    const Recording *recording = &diagnosis->recording;
    int32_t scratch = recording->run.fault.scratch;
    if (diagnosis->verdict != VERDICT_FAULT || scratch == NOWHERE || recording->truncated)
        return NO_VALUE;
    return recording_holds(recording, false, (uint32_t)scratch);
}

bool diagnosis_walker_failed(const Diagnosis *diagnosis, uint32_t walker) {
    if (walker == NO_WALKER)
        return false;
    uint32_t address =
        diagnosis->workload->memory_words - diagnosis->workload->shape.batch + walker;
    return diagnosis->recording.run.memory[address] != diagnosis->expected[address];
}
