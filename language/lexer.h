// Tokens, one at a time.
#ifndef VLIW_LANGUAGE_LEXER_H
#define VLIW_LANGUAGE_LEXER_H

#include "language/escape.h"

// Keywords and punctuation are symbols.
typedef enum { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_SYMBOL } TokenKind;

typedef struct {
    TokenKind kind;
    Place place;
    const char *chars; // in the source; a string's include its quotes
    uint32_t length;
    uint32_t value; // of a number
} Token;

typedef struct {
    Escape *escape;
    Token token;        // the next one that the parser has not taken
    Place previous_end; // just after the one before it
} Lexer;

void lexer_start(Lexer *lexer, const Source *source, Escape *escape);
// Returns the next token and moves on.
Token lexer_take(Lexer *lexer);
bool token_is(const Token *token, const char *text);

// Whether the next token is `text`; takes it if so; fails if not.
bool lexer_sees(const Lexer *lexer, const char *text);
bool lexer_accept(Lexer *lexer, const char *text);
void lexer_expect(Lexer *lexer, const char *text);
Token lexer_expect_kind(Lexer *lexer, TokenKind kind, const char *description);
_Noreturn void lexer_expected(Lexer *lexer, const char *description);

#endif
