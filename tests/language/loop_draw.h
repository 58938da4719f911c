// Seeded sources that are all loops, in the forms that the loop passes look for and in near misses.
#ifndef VLIW_TESTS_LANGUAGE_LOOP_DRAW_H
#define VLIW_TESTS_LANGUAGE_LOOP_DRAW_H

#include "support/text.h"

// The first word of memory is the count of the run-time loops, which may be anything up to this.
enum { MAX_DRAWN_COUNT = 150 };

void loop_draw(Text *text, uint64_t seed);
// One with about 200 words of variables that live across its loops.
void crowd_draw(Text *text, uint64_t seed);

#endif
