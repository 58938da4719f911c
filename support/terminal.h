// Colour and bars. Colour appears only on a terminal, and not when NO_COLOR is set.
#ifndef VLIW_SUPPORT_TERMINAL_H
#define VLIW_SUPPORT_TERMINAL_H

#include "support/text.h"

#include <stdio.h>

// Escape sequences, or empty strings when there is no colour.
typedef struct {
    const char *bold, *dim, *red, *green, *yellow, *reset;
} Style;

#define PLAIN_STYLE ((Style){"", "", "", "", "", ""})

Style terminal_style(FILE *stream);
// Whether progress may be redrawn in place on the stream.
bool terminal_is_live(FILE *stream);
// A bar `width` characters wide, filled to `fraction`.
void terminal_bar(Text *text, double fraction, unsigned width);

#endif
