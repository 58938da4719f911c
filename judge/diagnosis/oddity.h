// What is odd about a run, whatever it should compute. Each of these adds a fact about a slot, and
// returns that slot's event; or NO_EVENT.
#ifndef VLIW_JUDGE_DIAGNOSIS_ODDITY_H
#define VLIW_JUDGE_DIAGNOSIS_ODDITY_H

#include "judge/diagnosis/lead.h"

// A vector near the lead that is filled a lane at a time, with a lane left out.
EventId observe_gap(Text *text, const History *history, const Lead *lead);
// A slot near the lead that reads another walker's word, as where one is left over from earlier
// work, or an array is too short.
EventId observe_foreign_word(Text *text, const History *history, const Lead *lead);
// The first slot to write over a constant that a line reads both before and after. The trouble may
// then show anywhere, and has little to do with any one walker.
EventId observe_buried_constant(Text *text, const History *history);
// Of the jumps that still run when the run is cut short, the one that has longest gone one way.
EventId observe_endless_loop(Text *text, const History *history);

#endif
