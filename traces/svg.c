// Utilisation over time as a small picture for documents: for each run a title and a row per
// engine.
#include "support/json.h"
#include "traces/trace.h"

#include <math.h>
#include <string.h>

// In pixels.
enum {
    WIDTH = 760,
    MARGIN = 12,
    PLOT_LEFT = 104,
    PLOT_WIDTH = WIDTH - PLOT_LEFT - MARGIN,
    COLUMN = 3,
    BAR_HEIGHT = 18,
    ROW_HEIGHT = 21,
    TITLE_HEIGHT = 48,
    AXIS_HEIGHT = 26,
    TICK_SPACING = 64,
    NAME_BASELINE = 21, // within the title
    BOTTLENECK_BASELINE = 38,
};
enum { STALL_ROW = ENGINE_COUNT, MAX_ROWS };
// An engine this busy is what holds the kernel back.
static const double SATURATED = 0.85;

static const char STYLE[] =
    "<style>svg{font:12px system-ui,sans-serif;fill:#1b2129}.paper{fill:#fff}.well{fill:#eceff3}"
    ".muted{fill:#5f6977}path{fill:#6f93b8}.hot,.hot path{fill:#c85400}.hot,.name{font-weight:700}"
    "@media(prefers-color-scheme:dark){svg{fill:#e6e9ee}.paper{fill:#14171c}.well{fill:#232932}"
    ".muted{fill:#98a2b0}.hot,.hot path{fill:#f29441}}</style>\n";

typedef struct {
    FILE *stream;
    uint64_t first_cycle;
    uint32_t axis_cycles;
    int top; // of the next thing to draw
} SvgPicture;

// XML allows neither control characters nor U+FFFE and U+FFFF, and one would spoil the picture.
static void write_escaped(FILE *stream, const char *string) {
    Text valid = {0};
    text_add_utf8(&valid, string);
    for (const char *c = text_string(&valid); *c; c++) {
        if (!strncmp(c, "\xEF\xBF\xBE", 3) || !strncmp(c, "\xEF\xBF\xBF", 3))
            c += 2;
        else if (*c == '<' || *c == '>' || *c == '&')
            fprintf(stream, "&#%d;", *c);
        else
            fputc((unsigned char)*c < ' ' ? ' ' : *c, stream);
    }
    text_free(&valid);
}

static int row_count(const Trace *trace) {
    return trace->recording->stalls.count ? MAX_ROWS : ENGINE_COUNT;
}

static int x_of(const SvgPicture *picture, uint32_t cycle) {
    return (int)((uint64_t)cycle * PLOT_WIDTH / picture->axis_cycles);
}

static uint32_t cycle_at(const SvgPicture *picture, int x) {
    return (uint32_t)((uint64_t)x * picture->axis_cycles / PLOT_WIDTH);
}

// The share of a row's slots that were used, or of the cycles that stalled, in [from, to).
static double share_of(const Recording *recording, int row, uint32_t from, uint32_t to) {
    uint64_t used = 0, supply = to - from;
    if (row == STALL_ROW) {
        ARRAY_EACH (const Stall, stall, recording->stalls) {
            uint32_t start = MAX(stall->cycle, from), end = MIN(stall->cycle + stall->length, to);
            used += start < end ? end - start : 0;
        }
    } else {
        supply *= recording->machine.slots[row];
        EventId end = recording_first_event(recording, to);
        for (EventId event = recording_first_event(recording, from); event < end; event++)
            used += event_engine(&recording->events.items[event]) == (Engine)row;
    }
    return supply ? (double)used / (double)supply : 0;
}

// A step curve in whole pixels, with one segment for each run of equal columns.
static void write_curve(const SvgPicture *picture, const Recording *recording, int row) {
    int end = x_of(picture, recording->cycles), level = 0;
    fprintf(picture->stream, "<rect class=\"well\" width=\"%d\" height=\"%d\"/><path d=\"M0 %d",
            end, BAR_HEIGHT, BAR_HEIGHT);
    for (int x = 0; x < end; x += COLUMN) {
        uint32_t from = cycle_at(picture, x);
        uint32_t to = MIN(MAX(cycle_at(picture, x + COLUMN), from + 1), recording->cycles);
        double share = share_of(recording, row, from, to);
        int height = MAX((int)lround(share * BAR_HEIGHT), share > 0);
        if (height != level)
            fprintf(picture->stream, "H%dv%d", x, level - height);
        level = height;
    }
    fprintf(picture->stream, "H%dV%dz\"/>", end, BAR_HEIGHT);
}

static void write_row(SvgPicture *picture, const Recording *recording, int row) {
    double share = share_of(recording, row, 0, recording->cycles);
    fprintf(picture->stream, "<g transform=\"translate(%d %d)\"%s>", PLOT_LEFT, picture->top,
            share >= SATURATED ? " class=\"hot\"" : "");
    fprintf(picture->stream, "<text x=\"%d\" y=\"13\">%s</text>", MARGIN - PLOT_LEFT,
            row == STALL_ROW ? "stalls" : engine_names[row]);
    fprintf(picture->stream, "<text x=\"-8\" y=\"13\" text-anchor=\"end\">%.1f%%</text>",
            floor(1000 * share) / 10);
    write_curve(picture, recording, row);
    fputs("</g>\n", picture->stream);
    picture->top += ROW_HEIGHT;
}

static void write_title(SvgPicture *picture, const Trace *trace) {
    FILE *stream = picture->stream;
    const Recording *recording = trace->recording;
    fprintf(stream, "<text x=\"%d\" y=\"%d\"><tspan class=\"name\">", MARGIN,
            picture->top + NAME_BASELINE);
    write_escaped(stream, trace->name);
    fprintf(stream, ": %s cycles</tspan>, %s", grouped(recording->run.cycles).chars,
            trace->verdict);
    if (*trace->contract)
        fprintf(stream, " (contract %s)", trace->contract);
    if (recording->cycles < recording->run.cycles)
        fprintf(stream, "; %s are shown", grouped(recording->cycles).chars);
    fprintf(stream, "</text>\n<text class=\"muted\" x=\"%d\" y=\"%d\" font-size=\"11\">", MARGIN,
            picture->top + BOTTLENECK_BASELINE);
    write_escaped(stream, trace->analysis->bottleneck);
    fputs("</text>\n", stream);
    picture->top += TITLE_HEIGHT;
}

// The smallest of 1, 2, 5, 10, 20 and so on that keeps ticks apart.
static uint32_t tick_step(const SvgPicture *picture) {
    uint32_t step = 1;
    for (int i = 0; x_of(picture, step) < TICK_SPACING; i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    return step;
}

static void write_axis(const SvgPicture *picture) {
    FILE *stream = picture->stream;
    fprintf(stream, "<g class=\"muted\" transform=\"translate(%d %d)\">", PLOT_LEFT, picture->top);
    fprintf(stream, "<text x=\"%d\" y=\"14\">cycle</text>", MARGIN - PLOT_LEFT);
    uint32_t step = tick_step(picture);
    for (uint32_t cycle = 0; x_of(picture, cycle) < PLOT_WIDTH - TICK_SPACING / 2; cycle += step) {
        int x = x_of(picture, cycle);
        fprintf(stream,
                "<rect x=\"%d\" width=\"1\" height=\"14\"/><text x=\"%d\" y=\"14\">%s</text>", x,
                x + 4, grouped(picture->first_cycle + cycle).chars);
    }
    fputs("</g>\n", stream);
}

void trace_write_svg(FILE *stream, const Trace *traces, size_t count, uint32_t axis_cycles) {
    SvgPicture picture = {stream, traces->recording->first_cycle, MAX(axis_cycles, 1), 0};
    int height = AXIS_HEIGHT;
    for (size_t i = 0; i < count; i++) {
        picture.axis_cycles = MAX(picture.axis_cycles, traces[i].recording->cycles);
        height += TITLE_HEIGHT + row_count(&traces[i]) * ROW_HEIGHT;
    }
    fprintf(stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" role=\"img\">\n<title>Slots in use over time</title>\n%s"
            "<rect class=\"paper\" width=\"100%%\" height=\"100%%\" rx=\"6\"/>\n",
            WIDTH, height, WIDTH, height, STYLE);
    for (size_t i = 0; i < count; i++) {
        write_title(&picture, &traces[i]);
        for (int row = 0; row < row_count(&traces[i]); row++)
            write_row(&picture, traces[i].recording, row);
    }
    write_axis(&picture);
    fputs("</svg>\n", stream);
}
