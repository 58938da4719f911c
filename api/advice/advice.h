// Advice that is priced by doing it. The program is packed once for each step of api/pack/steps.h,
// and each step that saves cycles becomes a line, which says what the step did and where.
#ifndef VLIW_API_ADVICE_ADVICE_H
#define VLIW_API_ADVICE_ADVICE_H

#include "api/advice/change.h"
#include "api/load.h"
#include "sim/analysis/advice.h"
#include "support/terminal.h"

// Beyond it, the steps would take more than some seconds. Debug slots do not count.
enum { MAX_ADVISED_SLOTS = 1 << 19 };

typedef struct {
    PackStep step;               // `pack` stops after it
    uint64_t cycles;             // and then reaches these
    uint64_t worth;              // fewer than the line before leaves
    int64_t slots[ENGINE_COUNT]; // more than the line before runs
    // The step's own first; then any earlier ones that it needs, which saved little by themselves.
    ARRAY(AdviceChange) changes;
} AdviceLine;

bool advice_line_has(const AdviceLine *line, SiteMeasure measure);

// What `pack` must be told, to do as the advice did.
typedef struct {
    Contract contract;
    Shape shape;
    uint32_t given; // of the settings with which the program was loaded
} AdviceTerms;

typedef struct {
    AdviceTerms terms;
    bool is_wrong, is_tried;
    uint64_t run_cycles;   // on the input that was analysed
    uint64_t start_cycles; // on the slowest of pack's inputs
    ARRAY(AdviceLine) lines;
    AdviceList ceilings; // in their place, if nothing could be tried
    Text outlook;        // what limits the program after the last line, or why nothing was tried
    Sites sites;
    Reuse reuse;
} PricedAdvice;

// The run that was analysed, which must outlive the advice.
typedef struct {
    const Loaded *loaded;
    AdviceTerms terms;
    Trial trial;
    const Recording *recording;
    const Analysis *analysis;
    bool is_wrong;
} AdviceSubject;

// Takes only the jobs and the monitor from the settings. Fails only if it is stopped, and there is
// then nothing to free.
bool priced_advice_make(PricedAdvice *advice, const AdviceSubject *subject,
                        const Settings *settings, Error *error);
void priced_advice_free(PricedAdvice *advice);

// Under a heading. `name` is the program's, for the command that shows each line's result.
void priced_advice_text(Text *out, const PricedAdvice *advice, const char *name, Style style);
// The members "advice" and "outlook".
void priced_advice_json(Json *json, const PricedAdvice *advice);

#endif
