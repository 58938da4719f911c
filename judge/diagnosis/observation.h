// What can be seen of a mistake by comparing the run with the reference, with nothing tried. It is
// all that there is to say of a slot that is missing, or that runs in the wrong round.
#ifndef VLIW_JUDGE_DIAGNOSIS_OBSERVATION_H
#define VLIW_JUDGE_DIAGNOSIS_OBSERVATION_H

#include "judge/diagnosis/lead.h"

// Adds a fact about a slot that bears on the lead, and returns that slot's event; or NO_EVENT.
EventId observe(Text *text, const History *history, const Lead *lead);
// The part of `observe` for a walker whose value is right up to the end of a round, and is then
// mixed with the wrong word, which gives `mix`.
EventId observe_wrong_node(Text *text, const History *history, const Lead *lead, ValueId mix,
                           ValueId word);
// For a value that is not read, or not stored, a slot that does that for another walker.
EventId observe_other_reader(Text *text, const History *history, ValueId value, bool must_store);
// The least that can be said of a suspect, if anything can.
void observe_departure(Text *text, const History *history, const Lead *lead, ValueId suspect);

#endif
