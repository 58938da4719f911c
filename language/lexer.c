#include "language/lexer.h"

#include <ctype.h>
#include <string.h>

static const char *const keywords[] = {
    "assert", "break", "const",  "continue", "else", "for",  "if",    "import",
    "param",  "stage", "return", "unroll",   "vec",  "void", "while", "word",
};

// Longest first.
static const char *const punctuation[] = {
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
    "++",  "--",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=",
};
static const char single_punctuation[] = "+-*/%&|^~!<>=?:;,()[]{}";

static const char *chars_at(Place place) {
    return place.source->text + place.offset;
}

static bool is_name_char(char c) {
    return c == '_' || ((unsigned char)c < 0x80 && isalnum((unsigned char)c));
}

static void advance(Place *place, size_t count) {
    for (; count; count--, place->offset++)
        place->line += *chars_at(*place) == '\n';
}

static Place skip_blanks(Lexer *lexer, Place place) {
    for (;;) {
        advance(&place, strspn(chars_at(place), " \t\r\n\f"));
        const char *chars = chars_at(place);
        if (!strncmp(chars, "//", 2)) {
            advance(&place, strcspn(chars, "\r\n"));
        } else if (!strncmp(chars, "/*", 2)) {
            const char *end = chars + 2;
            while (*end && strncmp(end, "*/", 2) != 0)
                end++;
            if (!*end)
                escape_at(lexer->escape, place, "this comment never ends");
            advance(&place, (size_t)(end + 2 - chars));
        } else {
            return place;
        }
    }
}

static uint32_t number_value(Lexer *lexer, const Token *token) {
    const char *chars = token->chars;
    bool is_hex = tolower((unsigned char)chars[1]) == 'x';
    if (chars[0] == '0' && isdigit((unsigned char)chars[1]))
        escape_at(lexer->escape, token->place, "drop the leading 0: there are no octal numbers");
    char *end = NULL;
    unsigned long long value = strtoull(chars, &end, is_hex ? 16 : 10);
    end += *end == 'u' || *end == 'U';
    if (end != chars + token->length || *end == '.')
        escape_at(lexer->escape, token->place, "a number must be whole, in decimal or 0x hex");
    if (value > UINT32_MAX)
        escape_at(lexer->escape, token->place, "this number does not fit in 32 bits");
    return (uint32_t)value;
}

static void scan_word(Lexer *lexer, Token *token) {
    while (is_name_char(token->chars[token->length]))
        token->length++;
    token->kind = isdigit((unsigned char)token->chars[0]) ? TOKEN_NUMBER : TOKEN_NAME;
    if (token->kind == TOKEN_NUMBER)
        token->value = number_value(lexer, token);
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (token_is(token, keywords[i]))
            token->kind = TOKEN_SYMBOL;
}

static void scan_string(Lexer *lexer, Token *token) {
    token->kind = TOKEN_STRING;
    token->length = (uint32_t)strcspn(token->chars + 1, "\"\r\n") + 2;
    if (token->chars[token->length - 1] != '"')
        escape_at(lexer->escape, token->place, "this string does not end on its line");
}

static void scan_punctuation(Lexer *lexer, Token *token) {
    char first = token->chars[0];
    if (first == '#')
        escape_at(lexer->escape, token->place,
                  "there is no preprocessor: use const, param or import, and // for a comment");
    if ((unsigned char)first >= 0x80)
        escape_at(lexer->escape, token->place,
                  "only ASCII may stand outside comments and strings; is this a curly quote, a "
                  "dash or a no-break space?");
    if (!strchr(single_punctuation, first))
        escape_at(lexer->escape, token->place, "this character has no meaning here");
    token->kind = TOKEN_SYMBOL;
    token->length = 1;
    for (size_t i = 0; i < COUNT_OF(punctuation) && token->length == 1; i++)
        if (!strncmp(token->chars, punctuation[i], strlen(punctuation[i])))
            token->length = (uint32_t)strlen(punctuation[i]);
}

Token lexer_take(Lexer *lexer) {
    Token taken = lexer->token;
    lexer->previous_end = taken.place;
    lexer->previous_end.offset += taken.length;
    Token next = {.place = skip_blanks(lexer, lexer->previous_end)};
    next.chars = chars_at(next.place);
    if (is_name_char(next.chars[0]))
        scan_word(lexer, &next);
    else if (next.chars[0] == '"')
        scan_string(lexer, &next);
    else if (next.chars[0])
        scan_punctuation(lexer, &next);
    lexer->token = next;
    return taken;
}

void lexer_start(Lexer *lexer, const Source *source, Escape *escape) {
    *lexer = (Lexer){.escape = escape, .token.place = {.source = source, .line = 1}};
    lexer_take(lexer);
}

bool token_is(const Token *token, const char *text) {
    return strlen(text) == token->length && !memcmp(token->chars, text, token->length);
}

bool lexer_sees(const Lexer *lexer, const char *text) {
    return token_is(&lexer->token, text);
}

bool lexer_accept(Lexer *lexer, const char *text) {
    if (!lexer_sees(lexer, text))
        return false;
    lexer_take(lexer);
    return true;
}

void lexer_expect(Lexer *lexer, const char *text) {
    if (!lexer_accept(lexer, text))
        escape_at(lexer->escape, lexer->previous_end, "expected '%s'", text);
}

Token lexer_expect_kind(Lexer *lexer, TokenKind kind, const char *description) {
    if (lexer->token.kind != kind)
        lexer_expected(lexer, description);
    return lexer_take(lexer);
}

void lexer_expected(Lexer *lexer, const char *description) {
    const Token *token = &lexer->token;
    if (token->kind == TOKEN_END)
        escape_at(lexer->escape, lexer->previous_end, "expected %s, but the file ends",
                  description);
    escape_at(lexer->escape, token->place, "expected %s, not '%.*s'", description,
              (int)MIN(token->length, 40), token->chars);
}
