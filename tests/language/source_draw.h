// Random sources that are well typed, stay in range and end.
#ifndef VLIW_TESTS_LANGUAGE_SOURCE_DRAW_H
#define VLIW_TESTS_LANGUAGE_SOURCE_DRAW_H

#include "support/text.h"

void source_draw(Text *text, uint64_t seed);

#endif
