#include "api/report.h"

#include "isa/origin.h"

Report *report_new(size_t size, const ReportType *type) {
    Report *report = memory_new(1, size);
    report->type = type;
    return report;
}

void report_free(Report *report) {
    if (report && report->type->release)
        report->type->release(report);
    memory_free(report);
}

void report_text(Text *text, const Report *report, Style style) {
    report->type->text(text, report, style);
}

void report_notes(Text *text, const Report *report) {
    if (report->type->notes)
        report->type->notes(text, report);
}

void report_json(Json *json, const Report *report) {
    json_open_object(json, NULL);
    report->type->json(json, report);
    json_close_object(json);
}

void error_format(Text *text, const Error *error, const char *prefix) {
    if (error->setting && !error->remedy)
        text_add(text, prefix);
    text_add(text, error->message);
    if (error->remedy)
        text_printf(text, "%s%s%s %s", strchr(error->message, '\n') ? "\n" : "; ", prefix,
                    error->setting, error->remedy);
}

Status status_of_error(const Error *error) {
    return error->kind == ERROR_WRONG ? STATUS_WRONG : STATUS_ERROR;
}

void shape_format(Text *text, Shape shape) {
    text_printf(text, "height %u, %u rounds, batch %u", shape.height, shape.rounds, shape.batch);
}

void shape_json(Json *json, const Workload *workload) {
    if (!workload->is_tree_walk)
        return;
    json_integer(json, "height", workload->shape.height);
    json_integer(json, "rounds", workload->shape.rounds);
    json_integer(json, "batch", workload->shape.batch);
}

void proof_format_inputs(Text *text, const Workload *workload, bool is_wide) {
    if (workload->is_tree_walk)
        text_printf(text, "all inputs of %d bits", is_wide ? 32 : 30);
    else
        text_printf(text, "all inputs that %s can draw", workload->name);
}

void remarks_text(Text *text, const Remarks *remarks, const char *path, Style style) {
    if (remarks->count)
        text_printf(text, "\n%sRemarks%s\n", style.bold, style.reset);
    remarks_format(text, remarks, path);
}

void remarks_json(Json *json, const Remarks *remarks) {
    json_open_array(json, "remarks");
    ARRAY_EACH (const Remark, remark, *remarks) {
        json_open_object(json, NULL);
        if (remark->line)
            json_integer(json, "line", remark->line);
        json_string(json, "pass", remark->pass);
        json_string(json, "message", remark->message);
        if (remark->cycles > 0)
            json_number(json, "cycles", remark->cycles);
        if (remark->bound > 0)
            json_number(json, "bound", remark->bound);
        json_close_object(json);
    }
    json_close_array(json);
}

void fault_json(Json *json, const Program *program, const Fault *fault) {
    json_open_object(json, "fault");
    json_integer(json, "cycle", (int64_t)fault->cycle);
    json_integer(json, "pc", fault->pc);
    if (fault->slot != NOWHERE) {
        json_string(json, "engine", engine_names[program->slots.items[fault->slot].engine]);
        json_integer(json, "slot", slot_position(program, fault->pc, (uint32_t)fault->slot));
        origin_print_json(json, program, program_origin(program, (uint32_t)fault->slot));
    }
    if (fault->lane != NOWHERE)
        json_integer(json, "lane", fault->lane);
    if (fault->scratch != NOWHERE)
        json_integer(json, "scratch", fault->scratch);
    json_string(json, "message", fault->message);
    json_close_object(json);
}
