#include "api/pack/plan_report.h"

void plan_report_text(Text *text, size_t start, const PassPlan *plan) {
    Text comments = {0};
    for (const char *line = text_string(text) + start; *line;) {
        size_t length = strcspn(line, "\n");
        text_printf(&comments, "# %.*s\n", (int)length, line);
        line += length + (line[length] != '\0');
    }
    text_truncate(text, start);
    text_add(text, text_string(&comments));
    text_free(&comments);
    pass_plan_format(text, plan, "\n");
    text_add_char(text, '\n');
}

static void add_key(Json *json, const char *key, uint32_t most, uint32_t value) {
    if (most > 1)
        json_integer(json, key, value);
    else
        json_bool(json, key, value);
}

void plan_report_json(Json *json, const PassPlan *plan) {
    json_open_object(json, "plan");
#define ADD_KEY(key, most) add_key(json, #key, most, plan->key);
    PASS_PLAN_KEYS(ADD_KEY)
    json_close_object(json);
}
