#include "support/error.h"

#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { EXCERPT_REACH = 60 }; // bytes shown on each side of the caret

static const char no_break_space[] = "\xC2\xA0"; // comes with text that is copied from a page

static bool continues_character(char byte) {
    return (byte & 0xC0) == 0x80;
}

// Stores the text, cut between characters if it is too long, and frees it.
static bool keep(Error *error, Text *text) {
    size_t length = text->length;
    if (length >= sizeof error->message) {
        length = sizeof error->message - 1;
        while (length && continues_character(text->chars[length]))
            length--;
        text_truncate(text, length);
    }
    memcpy(error->message, text_string(text), length + 1);
    text_free(text);
    return false;
}

static void reset(Error *error, ErrorKind kind) {
    error->kind = kind;
    error->path[0] = '\0';
    error->line = error->column = 0;
    error->setting = error->remedy = NULL;
}

bool error_raise(Error *error, ErrorKind kind, const char *format, ...) {
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    reset(error, kind);
    return keep(error, &text);
}

bool error_kind(Error *error, ErrorKind kind) {
    error->kind = kind;
    return false;
}

bool error_remedy(Error *error, const char *setting, const char *remedy) {
    error->setting = setting;
    error->remedy = remedy;
    return false;
}

bool error_prefix(Error *error, const char *format, ...) {
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    text_add(&text, error->message);
    return keep(error, &text);
}

static size_t count_characters(const char *start, const char *end) {
    size_t count = 0;
    for (; start < end; start++)
        count += !continues_character(*start);
    return count;
}

// The part of the line around `place`, with a caret under it.
static void add_excerpt(Text *text, const char *line, const char *place) {
    const char *start = place - line > EXCERPT_REACH ? place - EXCERPT_REACH : line;
    while (start < place && continues_character(*start))
        start++;
    const char *end = place;
    while (*end && *end != '\n' && *end != '\r' &&
           (end - place < EXCERPT_REACH || continues_character(*end)))
        end++;
    if (start == end)
        return;
    text_add(text, "\n    ");
    for (const char *c = start; c < end; c++)
        text_add_bytes(text, (unsigned char)*c < ' ' ? " " : c, 1);
    text_add(text, "\n    ");
    text_add_repeated(text, " ", count_characters(start, place));
    text_add_char(text, '^');
}

bool error_at(Error *error, const Source *source, size_t offset, const char *format, ...) {
    const char *place = source->text + (offset < source->size ? offset : source->size);
    const char *line = source->text;
    size_t number = 1;
    for (const char *c = line; c < place; c++) {
        if (*c == '\n' || (*c == '\r' && c[1] != '\n')) {
            line = c + 1;
            number++;
        }
    }
    Text text = {0};
    size_t column = count_characters(line, place) + 1;
    text_printf(&text, "%s:%zu:%zu: ", source->path, number, column);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    if (memmem(line, strcspn(line, "\r\n"), no_break_space, strlen(no_break_space)))
        text_add(&text, " (this line has a no-break space, which only looks like a space)");
    add_excerpt(&text, line, place);
    reset(error, ERROR_INVALID);
    snprintf(error->path, sizeof error->path, "%s", source->path);
    error->line = (unsigned)number;
    error->column = (unsigned)column;
    return keep(error, &text);
}

bool error_in_setting(Error *error, const char *setting) {
    error_prefix(error, "%s: ", setting);
    return error_remedy(error, setting, NULL);
}
