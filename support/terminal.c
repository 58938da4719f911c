#include "support/terminal.h"

#include "support/memory.h"

#include <string.h>
#include <unistd.h>

static bool colour_is_refused(void) {
    const char *no_color = getenv("NO_COLOR");
    return no_color && *no_color;
}

bool terminal_is_live(FILE *stream) {
    const char *term = getenv("TERM");
    return isatty(fileno(stream)) && !(term && strcmp(term, "dumb") == 0);
}

Style terminal_style(FILE *stream) {
    if (!terminal_is_live(stream) || colour_is_refused())
        return (Style){"", "", "", "", "", ""};
    return (Style){"\033[1m", "\033[2m", "\033[31m", "\033[32m", "\033[33m", "\033[0m"};
}

void terminal_bar(Text *text, double fraction, unsigned width) {
    unsigned filled = fraction > 0 ? (unsigned)(MIN(fraction, 1) * width + 0.5) : 0;
    text_add_repeated(text, "█", filled);
    text_add_repeated(text, "░", width - filled);
}
