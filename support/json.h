// Writing JSON, over YAJL. `key` names the value inside an object, and is null anywhere else.
#ifndef VLIW_SUPPORT_JSON_H
#define VLIW_SUPPORT_JSON_H

#include "support/text.h"

#include <stdio.h>

typedef struct Json Json;

Json *json_to_stream(FILE *stream); // json_finish ends the line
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

// Adds a string literal, which Python reads as JSON does. Inside HTML, `<` still needs escaping.
void json_quote(Text *text, const char *string);

#endif
