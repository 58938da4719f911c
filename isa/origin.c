#include "isa/origin.h"

#include <string.h>

enum { MAX_SHOWN_BYTES = 160 }; // of a line, which in a generated file may be megabytes long

uint32_t program_add_source(Program *program, const char *path, const char *text) {
    Text all = {0};
    text_add(&all, program_string(program, program->source));
    if (all.length && all.chars[all.length - 1] != '\n')
        text_add_char(&all, '\n');
    SourceFile file = {strings_intern(&program->strings, path),
                       (uint32_t)program->line_starts.count};
    ARRAY_PUSH(program->files, file);
    for (const char *line = text; *line;) {
        ARRAY_PUSH(program->line_starts, (uint32_t)(all.length + (size_t)(line - text)));
        line += strcspn(line, "\r\n");
        line += *line == '\r';
        line += *line == '\n';
    }
    text_add(&all, text);
    program->source = strings_intern(&program->strings, text_string(&all));
    text_free(&all);
    return file.lines_before;
}

void program_copy_source(Program *program, const Program *from) {
    program->source = strings_intern(&program->strings, program_string(from, from->source));
    program->is_compiled = from->is_compiled;
    ARRAY_EACH (const SourceFile, file, from->files) {
        StringId path = strings_intern(&program->strings, program_string(from, file->path));
        ARRAY_PUSH(program->files, (SourceFile){path, file->lines_before});
    }
    ARRAY_EACH (const uint32_t, start, from->line_starts)
        ARRAY_PUSH(program->line_starts, *start);
}

SourceLine program_line(const Program *program, uint32_t line) {
    if (line > program->line_starts.count)
        return (SourceLine){.number = line, .text = ""};
    const SourceFile *file = &ARRAY_LAST(program->files);
    while (file->lines_before >= line)
        file--;
    const char *text =
        program_string(program, program->source) + program->line_starts.items[line - 1];
    text += strspn(text, " \t");
    int length = 0;
    while (!strchr("\r\n", text[length]) &&
           (length < MAX_SHOWN_BYTES || (text[length] & 0xC0) == 0x80))
        length++;
    return (SourceLine){program_string(program, file->path), line - file->lines_before, text,
                        length};
}

void line_format(Text *text, const Program *program, uint32_t line) {
    SourceLine source = program_line(program, line);
    const char *slash = source.path ? strrchr(source.path, '/') : NULL;
    text_add(text, slash ? slash + 1 : source.path ? source.path : "line");
    text_add_char(text, source.path ? ':' : ' ');
    text_add_integer(text, source.number);
}

void origin_format(Text *text, const Program *program, Origin origin) {
    size_t start = text->length;
    if (origin.line)
        line_format(text, program, origin.line);
    if (origin.line && origin.caller) {
        text_add(text, " from ");
        line_format(text, program, origin.caller);
    }
    if (origin.group >= 0)
        text_printf(text, "%sgroup %d", text->length > start ? ", " : "", origin.group);
    if (origin.round >= 0)
        text_printf(text, "%sround %d", text->length > start ? ", " : "", origin.round);
    if (origin.purpose)
        text_printf(text, "%s%s", text->length > start ? ", " : "",
                    program_string(program, origin.purpose));
}

void origin_format_block(Text *text, const Program *program, Origin origin, const char *indent) {
    if (!origin_is_known(origin))
        return;
    text_printf(text, "\n%s%s", indent, origin.line ? "at " : "");
    origin_format(text, program, origin);
    SourceLine source = origin.line ? program_line(program, origin.line) : (SourceLine){0};
    if (source.length)
        text_printf(text, "\n%s  %.*s", indent, source.length, source.text);
}

void line_print_json(Json *json, const Program *program, uint32_t line) {
    if (!line)
        return;
    SourceLine source = program_line(program, line);
    if (source.path)
        json_string(json, "file", source.path);
    json_integer(json, "line", source.number);
    if (source.length) {
        Text code = {0};
        text_add_bytes(&code, source.text, (size_t)source.length);
        json_string(json, "code", code.chars);
        text_free(&code);
    }
}

void origin_print_json(Json *json, const Program *program, Origin origin) {
    line_print_json(json, program, origin.line);
    if (origin.caller) {
        json_open_object(json, "caller");
        line_print_json(json, program, origin.caller);
        json_close_object(json);
    }
    if (origin.group >= 0)
        json_integer(json, "group", origin.group);
    if (origin.round >= 0)
        json_integer(json, "round", origin.round);
    if (origin.purpose)
        json_string(json, "purpose", program_string(program, origin.purpose));
}
