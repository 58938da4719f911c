// Each parser function is named for its rule, and stops just after what it took.
//
//   value    = sequence | strings | number | CONSTANT | WRAPPER "(" value ")"
//   sequence = "[" items "]" | "(" items ")" | "{" items "}"
//   items    = [ item { "," item } [ "," ] ]
//   item     = value [ ":" value ]
#include "support/json_literal.h"

#include "support/json.h"
#include "support/memory.h"

#include <ctype.h>

typedef struct {
    const Source *source;
    const char *next;
    Text *json;
    unsigned depth;
    Error *error;
} LiteralParser;

static bool fail(const LiteralParser *parser, const char *problem) {
    return error_at(parser->error, parser->source, (size_t)(parser->next - parser->source->text),
                    "not a Python literal: %s", problem);
}

static const char *after_blanks(const char *next) {
    for (;; next++) {
        if (*next == '#')
            next += strcspn(next, "\r\n") - 1;
        else if (*next != ' ' && (*next < '\t' || *next > '\r'))
            return next;
    }
}

size_t literal_skip(const Source *source, size_t offset) {
    return (size_t)(after_blanks(source->text + offset) - source->text);
}

static void blank_up_to(LiteralParser *parser, const char *end) {
    for (; parser->next < end; parser->next++) {
        char c = *parser->next;
        text_add_char(parser->json, (char)(c == '\n' || c == '\r' ? c : ' '));
    }
}

static char peek(LiteralParser *parser) {
    blank_up_to(parser, after_blanks(parser->next));
    return *parser->next;
}

static bool take_word(LiteralParser *parser, const char *word) {
    bool found = strncmp(parser->next, word, strlen(word)) == 0;
    parser->next += found ? strlen(word) : 0;
    return found;
}

static unsigned digit_value(char c) {
    if (isdigit((unsigned char)c))
        return (unsigned)(c - '0');
    return isxdigit((unsigned char)c) ? (unsigned)((c | 32) - 'a' + 10) : 16;
}

static void add_code_point(Text *json, uint32_t point) {
    if (point > 0xFFFF) {
        text_printf(json, "\\u%04x", 0xD800 + ((point - 0x10000) >> 10 & 0x3FF));
        point = 0xDC00 + (point & 0x3FF);
    }
    text_printf(json, "\\u%04x", point);
}

// What follows a backslash.
static void escape(LiteralParser *parser) {
    static const char letters[] = "abfnrtv\\'\"/", meanings[] = "\a\b\f\n\r\t\v\\'\"/";
    char c = *parser->next;
    const char *letter = c ? strchr(letters, c) : NULL;
    unsigned base = digit_value(c) < 8 ? 8 : 16;
    unsigned digits = base == 8 ? 3 : c == 'x' ? 2 : c == 'u' ? 4 : c == 'U' ? 8 : 0;
    if (!letter && !digits) {
        if (!take_word(parser, "\n") && !take_word(parser, "\r\n"))
            text_add(parser->json, "\\\\");
        return;
    }
    parser->next += base == 16;
    uint32_t point = letter ? (uint32_t)meanings[letter - letters] : 0;
    for (; digits && digit_value(*parser->next) < base; digits--)
        point = point * base + digit_value(*parser->next++);
    add_code_point(parser->json, point);
}

static bool at_string(const char *next) {
    next += *next == 'b' || *next == 'u';
    return *next == '"' || *next == '\'';
}

// Neighbours join, as in the long strings that pprint breaks.
static bool strings(LiteralParser *parser) {
    const char *end = parser->next;
    size_t line_breaks = 0;
    text_add_char(parser->json, '"');
    for (const char *start; at_string(start = after_blanks(end)); end = ++parser->next) {
        for (; end < start; end++)
            line_breaks += *end == '\n';
        parser->next = start + (*start == 'b' || *start == 'u');
        for (char quote = *parser->next++, c; (c = *parser->next) != quote;) {
            if (!c || c == '\n' || c == '\r')
                return fail(parser, "this string does not end");
            parser->next++;
            if (c == '\\')
                escape(parser);
            else if (c == '"' || (unsigned char)c < ' ')
                add_code_point(parser->json, (uint32_t)c);
            else
                text_add_char(parser->json, c);
        }
    }
    text_add_char(parser->json, '"');
    text_add_repeated(parser->json, "\n", line_breaks);
    return true;
}

// In base 2, 8 or 16. One of more than 40 bits keeps its low bits and stays large, which is all
// that an Integer holds.
static bool based_integer(LiteralParser *parser, unsigned base) {
    const int64_t large = (int64_t)1 << 40;
    int64_t sum = 0;
    if (digit_value(parser->next[*parser->next == '_']) >= base)
        return fail(parser, "expected a digit");
    for (; digit_value(*parser->next) < base || *parser->next == '_'; parser->next++) {
        if (*parser->next != '_')
            sum = sum * base + digit_value(*parser->next);
        if (sum >= large)
            sum = large | (sum & (large - 1));
    }
    text_add_integer(parser->json, sum);
    return true;
}

// Returns false if there are none.
static bool digits(LiteralParser *parser) {
    const char *start = parser->next;
    for (; isdigit((unsigned char)*parser->next) || *parser->next == '_'; parser->next++)
        if (*parser->next != '_')
            text_add_char(parser->json, *parser->next);
    return parser->next > start;
}

static bool number(LiteralParser *parser) {
    if (*parser->next == '-')
        text_add_char(parser->json, '-');
    parser->next += *parser->next == '-' || *parser->next == '+';
    char letter = (char)(*parser->next == '0' ? parser->next[1] | 32 : 0);
    if (letter == 'x' || letter == 'o' || letter == 'b') {
        parser->next += 2;
        return based_integer(parser, letter == 'x' ? 16 : letter == 'o' ? 8 : 2);
    }
    if (*parser->next == '.')
        text_add_char(parser->json, '0');
    else if (!digits(parser))
        return fail(parser, "expected a digit");
    if (*parser->next == '.') {
        text_add_char(parser->json, *parser->next++);
        if (!digits(parser))
            text_add_char(parser->json, '0');
    }
    if ((*parser->next | 32) != 'e')
        return true;
    text_add_char(parser->json, *parser->next++);
    if (*parser->next == '-' || *parser->next == '+')
        text_add_char(parser->json, *parser->next++);
    return digits(parser) || fail(parser, "expected a digit");
}

static bool value(LiteralParser *parser);

static void quote_key(Text *json, size_t start) {
    start += strspn(json->chars + start, " \r\n");
    if (json->chars[start] == '"')
        return;
    char *key = memory_copy(json->chars + start, json->length - start + 1, 1);
    text_truncate(json, start);
    json_quote(json, key);
    memory_free(key);
}

static bool sequence(LiteralParser *parser, char closing) {
    Text *json = parser->json;
    size_t opening = json->length, comma = 0, count = 0;
    bool is_dict = closing == '}';
    text_add_char(json, '[');
    for (parser->next++; peek(parser) != closing; count++) {
        size_t start = json->length;
        if (count && !comma)
            return fail(parser, "expected a comma or a closing bracket");
        if (!value(parser))
            return false;
        is_dict &= count || peek(parser) == ':'; // or else it is a set
        if (is_dict) {
            quote_key(json, start);
            if (peek(parser) != ':')
                return fail(parser, "expected a colon");
            text_add_char(json, *parser->next++);
            if (!value(parser))
                return false;
        }
        comma = peek(parser) == ',' ? json->length : 0;
        if (comma)
            text_add_char(json, *parser->next++);
    }
    parser->next++;
    bool only_groups = closing == ')' && count == 1 && !comma;
    const char *brackets = is_dict ? "{}" : only_groups ? "  " : "[]";
    json->chars[opening] = brackets[0];
    if (comma)
        json->chars[comma] = ' ';
    text_add_char(json, brackets[1]);
    return true;
}

// The argument of json.loads, as a JSON string.
static bool quoted_json(LiteralParser *parser) {
    size_t offset = (size_t)(parser->next - parser->source->text);
    if (*parser->next != '"')
        return fail(parser, "expected a string");
    bool ok = json_read_string(parser->source, &offset, parser->json, parser->error);
    parser->next = parser->source->text + offset;
    return ok;
}

static bool named_value(LiteralParser *parser) {
    static const char *const constants[][2] = {
        {"True", "true"},        {"False", "false"},   {"None", "null"},
        {"true", "true"},        {"false", "false"},   {"null", "null"},
        {"nan", "\"nan\""},      {"NaN", "\"nan\""},   {"inf", "\"inf\""},
        {"Infinity", "\"inf\""}, {"-inf", "\"-inf\""}, {"-Infinity", "\"-inf\""},
    };
    // What repr() puts around a plain value.
    static const char *const wrappers[] = {"defaultdict(<class 'list'>,", "np.int64(", "np.int32(",
                                           "np.uint64(", "np.uint32("};
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        if (take_word(parser, constants[i][0])) {
            text_add(parser->json, constants[i][1]);
            return true;
        }
    }
    bool is_json = take_word(parser, "json.loads("), is_wrapped = is_json;
    for (size_t i = 0; !is_wrapped && i < COUNT_OF(wrappers); i++)
        is_wrapped = take_word(parser, wrappers[i]);
    if (!is_wrapped)
        return fail(parser, "expected a number, a string or a bracket");
    return (is_json ? quoted_json(parser) : value(parser)) &&
           ((peek(parser) && take_word(parser, ")")) || fail(parser, "expected ')'"));
}

static bool value(LiteralParser *parser) {
    char c = peek(parser);
    if (isdigit((unsigned char)c) ||
        ((c == '-' || c == '+' || c == '.') && (parser->next[1] | 32) != 'i'))
        return number(parser);
    if (at_string(parser->next))
        return strings(parser);
    if (parser->depth++ > MAX_JSON_DEPTH)
        return json_too_deep(parser->source, (size_t)(parser->next - parser->source->text) - 1,
                             parser->error);
    bool ok = c == '['   ? sequence(parser, ']')
              : c == '(' ? sequence(parser, ')')
              : c == '{' ? sequence(parser, '}')
                         : named_value(parser);
    parser->depth--;
    return ok;
}

bool literal_to_json(const Source *source, size_t offset, Text *json, Error *error) {
    LiteralParser parser = {.source = source, .next = source->text, .json = json, .error = error};
    blank_up_to(&parser, source->text + offset);
    return value(&parser) && (!peek(&parser) || fail(&parser, "expected the end of the file"));
}
