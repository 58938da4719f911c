// Reading and writing JSON, over YAJL.
#ifndef VLIW_SUPPORT_JSON_H
#define VLIW_SUPPORT_JSON_H

#include "support/text.h"

#include <stdio.h>

enum { MAX_JSON_DEPTH = 64 };

typedef enum {
    JSON_INTEGER, // true and false too, as in Python
    JSON_REAL,
    JSON_STRING,
    JSON_NULL,
    JSON_KEY,
    JSON_ARRAY,
    JSON_OBJECT,
    JSON_END, // of an array or object
} JsonKind;

typedef struct {
    JsonKind kind;
    unsigned depth;    // how many arrays and objects are around it
    size_t offset;     // of its last byte in the source
    const char *chars; // of a string or key; not terminated, and valid only during the visit
    size_t length;
    Integer integer;
} JsonToken;

// Returns false, with the error set, to stop.
typedef bool JsonVisitor(void *context, const JsonToken *token, Error *error);

// Visits the tokens of a whole source.
bool json_read(const Source *source, JsonVisitor *visit, void *context, Error *error);
// Visits the one string or array that starts at `*offset`, and moves past it.
bool json_read_embedded(const Source *source, size_t *offset, JsonVisitor *visit, void *context,
                        Error *error);
// Adds the string whose opening quote is at `*offset`, and moves past it.
bool json_read_string(const Source *source, size_t *offset, Text *string, Error *error);
// Sets the error for a bracket that is nested past the limit.
bool json_too_deep(const Source *source, size_t offset, Error *error);

// A writer. `key` names the value inside an object, and is null anywhere else. In a string, each
// byte that is no part of a UTF-8 character comes out as a question mark.
typedef struct Json Json;

Json *json_to_stream(FILE *stream); // json_finish ends the line
// With every "<" escaped, so that no string can end a script element or open a comment.
Json *json_to_html(FILE *stream);
Json *json_to_text(Text *text);
void json_finish(Json *json);

void json_open_object(Json *json, const char *key);
void json_close_object(Json *json);
void json_open_array(Json *json, const char *key);
void json_close_array(Json *json);
void json_string(Json *json, const char *key, const char *value); // null gives null
void json_integer(Json *json, const char *key, int64_t value);
void json_number(Json *json, const char *key, double value); // six significant digits
void json_bool(Json *json, const char *key, bool value);
void json_words(Json *json, const char *key, const uint32_t *words, size_t count);

// Adds a string with the same question marks.
void text_add_utf8(Text *text, const char *string);
// Adds a string literal, which Python reads as JSON does. Inside HTML, `<` still needs escaping.
void json_quote(Text *text, const char *string);

#endif
