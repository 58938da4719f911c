#include "tools/cli/progress.h"

#include "support/parallel.h"
#include "support/terminal.h"

// In seconds. Everyday commands end within the first, even on a busy computer.
static const double quiet_start = 3, redraw_interval = 0.1, log_interval = 5;

static struct {
    double started, next;
    bool is_drawn;
} display;

static void show(void *context, const char *stage, double done) {
    (void)context;
    double now = clock_seconds();
    if (now < display.next)
        return;
    bool is_live = terminal_is_live(stderr);
    progress_clear();
    fprintf(stderr, "%5.0f s  %s, %.0f%%%s", now - display.started, stage, 100 * done,
            is_live ? "" : "\n");
    display.is_drawn = is_live;
    display.next = now + (is_live ? redraw_interval : log_interval);
}

Monitor progress_monitor(void) {
    display.started = clock_seconds();
    display.next = display.started + quiet_start;
    return (Monitor){.report = show};
}

void progress_clear(void) {
    if (display.is_drawn)
        fputs("\r\033[K", stderr);
    display.is_drawn = false;
}
