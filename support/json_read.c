#include "support/json.h"

#include "support/json_memory.h"

#include <string.h>
#include <yajl/yajl_parse.h>

typedef struct {
    const Source *source;
    size_t start;
    yajl_handle parser;
    JsonVisitor *visit;
    void *context;
    Error *error;
    JsonToken token;
} TokenReader;

static size_t last_byte(const TokenReader *reader) {
    size_t consumed = yajl_get_bytes_consumed(reader->parser);
    return reader->start + consumed - (consumed > 0);
}

static int emit(TokenReader *reader, JsonKind kind) {
    reader->token.kind = kind;
    reader->token.offset = last_byte(reader);
    return reader->visit(reader->context, &reader->token, reader->error);
}

static int emit_chars(TokenReader *reader, JsonKind kind, const unsigned char *chars,
                      size_t length) {
    reader->token.chars = (const char *)chars;
    reader->token.length = length;
    return emit(reader, kind);
}

bool json_too_deep(const Source *source, size_t offset, Error *error) {
    error_at(error, source, offset, "nested deeper than the limit of %d", MAX_JSON_DEPTH);
    return error_kind(error, ERROR_LIMIT);
}

static int emit_opening(TokenReader *reader, JsonKind kind) {
    if (reader->token.depth == MAX_JSON_DEPTH)
        return json_too_deep(reader->source, last_byte(reader), reader->error);
    int ok = emit(reader, kind);
    reader->token.depth++;
    return ok;
}

static int on_null(void *reader) {
    return emit(reader, JSON_NULL);
}

static int on_boolean(void *context, int value) {
    TokenReader *reader = context;
    reader->token.integer = (Integer){value, (uint32_t)value};
    return emit(reader, JSON_INTEGER);
}

static int on_number(void *context, const char *chars, size_t length) {
    TokenReader *reader = context;
    bool whole = scan_integer(chars, length, &reader->token.integer) == length;
    return emit(reader, whole ? JSON_INTEGER : JSON_REAL);
}

static int on_string(void *reader, const unsigned char *chars, size_t length) {
    return emit_chars(reader, JSON_STRING, chars, length);
}

static int on_key(void *reader, const unsigned char *chars, size_t length) {
    return emit_chars(reader, JSON_KEY, chars, length);
}

static int on_object(void *reader) {
    return emit_opening(reader, JSON_OBJECT);
}

static int on_array(void *reader) {
    return emit_opening(reader, JSON_ARRAY);
}

static int on_end(void *context) {
    TokenReader *reader = context;
    reader->token.depth--;
    return emit(reader, JSON_END);
}

static void report(const TokenReader *reader, size_t offset) {
    char *message = (char *)yajl_get_error(reader->parser, 0, NULL, 0);
    const char *problem = strstr(message, ": ");
    problem = problem ? problem + 2 : message;
    error_at(reader->error, reader->source, offset, "not valid JSON: %.*s",
             (int)strcspn(problem, "\n"), problem);
    yajl_free_error(reader->parser, (unsigned char *)message);
}

// Reads from `*offset` up to `end`, and moves `*offset` past what it read.
static bool read_range(TokenReader *reader, size_t *offset, size_t end, bool embedded) {
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_end,
    };
    reader->start = *offset;
    reader->parser = yajl_alloc(&callbacks, JSON_MEMORY, reader);
    yajl_config(reader->parser, yajl_allow_trailing_garbage, embedded);
    yajl_status status = yajl_parse(
        reader->parser, (const unsigned char *)reader->source->text + *offset, end - *offset);
    size_t last = last_byte(reader);
    if (status == yajl_status_ok)
        status = yajl_complete_parse(reader->parser);
    if (status == yajl_status_error)
        report(reader, last);
    yajl_free(reader->parser);
    *offset = last + 1;
    return status == yajl_status_ok;
}

bool json_read(const Source *source, JsonVisitor *visit, void *context, Error *error) {
    TokenReader reader = {.source = source, .visit = visit, .context = context, .error = error};
    size_t offset = 0;
    return read_range(&reader, &offset, source->size, false);
}

bool json_read_embedded(const Source *source, size_t *offset, JsonVisitor *visit, void *context,
                        Error *error) {
    TokenReader reader = {.source = source, .visit = visit, .context = context, .error = error};
    return read_range(&reader, offset, source->size, true);
}

static bool add_chars(void *string, const JsonToken *token, Error *error) {
    (void)error;
    text_add_bytes(string, token->chars, token->length);
    return true;
}

bool json_read_string(const Source *source, size_t *offset, Text *string, Error *error) {
    return json_read_embedded(source, offset, add_chars, string, error);
}
