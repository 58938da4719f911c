#include "api/pack/plan_report.h"

void plan_report_text(Text *text, size_t start, const Plan *plan) {
    Text comments = {0};
    for (const char *line = text_string(text) + start; *line;) {
        size_t length = strcspn(line, "\n");
        text_printf(&comments, "# %.*s\n", (int)length, line);
        line += length + (line[length] != '\0');
    }
    text_truncate(text, start);
    text_add(text, text_string(&comments));
    text_free(&comments);
    plan_format(text, plan, "\n");
    text_add_char(text, '\n');
}
