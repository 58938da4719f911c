#include "support/json.h"

#include "support/json_memory.h"

#include <math.h>
#include <string.h>
#include <yajl/yajl_gen.h>

enum { FLUSH_BYTES = 1 << 16 };

struct Json {
    yajl_gen generator;
    FILE *stream;
    bool is_in_html;
    Text *text; // the caller's, or `pending` for a stream
    Text pending, scratch;
    Text integers; // the latest items of an array, with commas: YAJL takes them as one number
};

static void flush(Json *json) {
    const char *rest = text_string(&json->pending);
    for (const char *bracket; json->is_in_html && (bracket = strchr(rest, '<'));
         rest = bracket + 1) {
        fwrite(rest, 1, (size_t)(bracket - rest), json->stream);
        fputs("\\u003c", json->stream);
    }
    fputs(rest, json->stream);
    text_truncate(&json->pending, 0);
}

static void print(void *context, const char *bytes, size_t count) {
    Json *json = context;
    text_add_bytes(json->text, bytes, count);
    if (json->pending.length > FLUSH_BYTES)
        flush(json);
}

Json *json_to_text(Text *text) {
    Json *json = NEW(Json, 1);
    json->text = text;
    json->generator = yajl_gen_alloc(JSON_MEMORY);
    yajl_gen_config(json->generator, yajl_gen_print_callback, print, json);
    return json;
}

Json *json_to_stream(FILE *stream) {
    Json *json = json_to_text(NULL);
    json->text = &json->pending;
    json->stream = stream;
    return json;
}

Json *json_to_html(FILE *stream) {
    Json *json = json_to_stream(stream);
    json->is_in_html = true;
    return json;
}

// Everything but an array's integers is written through this.
static yajl_gen generator_of(Json *json) {
    if (json->integers.length)
        yajl_gen_number(json->generator, json->integers.chars, json->integers.length - 1);
    text_truncate(&json->integers, 0);
    return json->generator;
}

void json_finish(Json *json) {
    yajl_gen_free(generator_of(json));
    if (json->stream && !json->is_in_html)
        text_add_char(&json->pending, '\n');
    if (json->stream)
        flush(json);
    text_free(&json->pending);
    text_free(&json->scratch);
    text_free(&json->integers);
    memory_free(json);
}

// The length of the character that starts here, or 0. YAJL's own test lets through surrogates,
// overlong forms and numbers past U+10FFFF, which strict readers refuse.
static size_t character_length(const unsigned char *c) {
    if (c[0] < 0x80)
        return 1;
    size_t length = c[0] < 0xC2 ? 0 : c[0] < 0xE0 ? 2 : c[0] < 0xF0 ? 3 : c[0] < 0xF5 ? 4 : 0;
    unsigned low = c[0] == 0xE0 ? 0xA0 : c[0] == 0xF0 ? 0x90 : 0x80;
    unsigned high = c[0] == 0xED ? 0x9F : c[0] == 0xF4 ? 0x8F : 0xBF;
    for (size_t i = 1; i < length; i++, low = 0x80, high = 0xBF)
        if (c[i] < low || c[i] > high)
            return 0;
    return length;
}

void text_add_utf8(Text *text, const char *string) {
    size_t count = strlen(string);
    char *copy = memcpy(text_extend(text, count), string, count);
    for (size_t length; *copy; copy += MAX(length, 1))
        if (!(length = character_length((const unsigned char *)copy)))
            *copy = '?';
}

static bool is_ascii(const char *string, size_t length) {
    unsigned char all_bits = 0;
    for (size_t i = 0; i < length; i++)
        all_bits |= (unsigned char)string[i];
    return all_bits < 0x80;
}

static void add_string(Json *json, const char *string) {
    size_t length = strlen(string);
    if (!is_ascii(string, length)) {
        text_truncate(&json->scratch, 0);
        text_add_utf8(&json->scratch, string);
        string = json->scratch.chars;
    }
    yajl_gen_string(generator_of(json), (const unsigned char *)string, length);
}

static yajl_gen after_key(Json *json, const char *key) {
    if (key)
        add_string(json, key);
    return generator_of(json);
}

void json_open_object(Json *json, const char *key) {
    yajl_gen_map_open(after_key(json, key));
}

void json_close_object(Json *json) {
    yajl_gen_map_close(generator_of(json));
}

void json_open_array(Json *json, const char *key) {
    yajl_gen_array_open(after_key(json, key));
}

void json_close_array(Json *json) {
    yajl_gen_array_close(generator_of(json));
}

void json_string(Json *json, const char *key, const char *value) {
    yajl_gen generator = after_key(json, key);
    if (value)
        add_string(json, value);
    else
        yajl_gen_null(generator);
}

void json_integer(Json *json, const char *key, int64_t value) {
    if (key)
        add_string(json, key);
    text_add_integer(&json->integers, value);
    text_add_char(&json->integers, ',');
    if (json->integers.length > FLUSH_BYTES)
        generator_of(json);
}

void json_number(Json *json, const char *key, double value) {
    char digits[32] = "null";
    if (isfinite(value))
        snprintf(digits, sizeof digits, "%.6g", value);
    yajl_gen_number(after_key(json, key), digits, strlen(digits));
}

void json_bool(Json *json, const char *key, bool value) {
    yajl_gen_bool(after_key(json, key), value);
}

void json_words(Json *json, const char *key, const uint32_t *words, size_t count) {
    json_open_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_integer(json, NULL, words[i]);
    json_close_array(json);
}

void json_quote(Text *text, const char *string) {
    Json *json = json_to_text(text);
    add_string(json, string);
    json_finish(json);
}
