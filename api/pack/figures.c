#include "api/pack/figures.h"

#include "sim/analysis/analysis.h"

PackFigures pack_figures(const Trial *trial, const Machine *target) {
    Recording recording;
    recording_make(&recording, trial, 0);
    SlotCounts work = analysis_work(&recording);
    Bound binding = bound_binding(&work, target);
    PackFigures figures = {recording.run.cycles, 0, bound_cycles(binding, &work, target),
                           bound_name(binding)};
    ARRAY_EACH (const Value, value, recording.values)
        if (!value->in_memory)
            figures.scratch_words = MAX(figures.scratch_words, value->address + 1U);
    recording_free(&recording);
    return figures;
}
