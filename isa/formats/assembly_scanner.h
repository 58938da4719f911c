// The tokens of assembly, for its reader alone. Each `take` stops after the blanks that follow what
// it took. Commas count as blanks; `#` and `;` start comments.
#ifndef VLIW_ISA_FORMATS_ASSEMBLY_SCANNER_H
#define VLIW_ISA_FORMATS_ASSEMBLY_SCANNER_H

#include "isa/formats/assembly.h"
#include "isa/formats/reader.h"
#include "support/json.h"
#include "support/suggest.h"

#include <limits.h>

typedef struct {
    Strings names;
    ARRAY(Span) values; // by StringId - 1
} Symbols;

typedef struct {
    const Source *source;
    Error *error;
    const char *next;
    Strings *strings;  // the program's
    Text word;         // the last name that was taken
    const char *start; // and where it began
    Symbols literals;  // strings as they are spelt, each with its StringId as an address
} Scanner;

static inline void add_symbol(Symbols *symbols, const char *name, size_t length, Span value) {
    strings_intern_bytes(&symbols->names, name, length);
    ARRAY_PUSH(symbols->values, value);
}

static inline const Span *look_up(const Symbols *symbols, const char *name, size_t length) {
    StringId id = strings_find_bytes(&symbols->names, name, length);
    return id ? &symbols->values.items[id - 1] : NULL;
}

static inline void free_symbols(Symbols *symbols) {
    strings_free(&symbols->names);
    ARRAY_FREE(symbols->values);
}

static inline size_t offset_of(const Scanner *scanner, const char *place) {
    return (size_t)(place - scanner->source->text);
}

#define fail_at(scanner, place, ...)                                                               \
    error_at((scanner)->error, (scanner)->source, offset_of(scanner, place), __VA_ARGS__)

static inline void advance(Scanner *scanner, size_t count) {
    const char *next = scanner->next + count;
    while (*next == ' ' || *next == '\t' || *next == ',')
        next++;
    scanner->next = *next == '#' || *next == ';' ? next + strcspn(next, "\r\n") : next;
}

static inline bool take(Scanner *scanner, char c) {
    if (*scanner->next != c)
        return false;
    advance(scanner, 1);
    return true;
}

static inline bool at_line_end(const Scanner *scanner) {
    char c = *scanner->next;
    return !c || c == '\n' || c == '\r' || c == '}';
}

static inline bool ends_word(char c) {
    static const bool ends[UCHAR_MAX + 1] = {
        [0] = 1,   [' '] = 1, ['\t'] = 1, ['\r'] = 1, ['\n'] = 1,
        [','] = 1, ['#'] = 1, [';'] = 1,  ['@'] = 1,  ['}'] = 1};
    return ends[(unsigned char)c];
}

static inline bool end_line(Scanner *scanner) {
    return at_line_end(scanner) || fail_at(scanner, scanner->next, "expected the end of the line");
}

static inline void skip_blank_lines(Scanner *scanner) {
    while (take(scanner, '\n') || take(scanner, '\r'))
        continue;
}

static inline const char *take_bytes(Scanner *scanner, size_t length) {
    scanner->start = scanner->next;
    text_truncate(&scanner->word, 0);
    text_add_bytes(&scanner->word, scanner->next, length);
    advance(scanner, length);
    return text_string(&scanner->word);
}

// Null if no name stands here.
static inline const char *take_name(Scanner *scanner) {
    size_t length = name_length(scanner->next);
    return length ? take_bytes(scanner, length) : NULL;
}

// Thousands of slots share a few purposes, so each spelling is decoded once.
static inline bool take_string(Scanner *scanner, StringId *string) {
    const char *literal = scanner->next;
    size_t length = strcspn(literal + 1, "\"\n") + 1;
    length += literal[length] == '"';
    const Span *known = look_up(&scanner->literals, literal, length);
    if (known) {
        *string = known->address;
        advance(scanner, length);
        return true;
    }
    size_t start = offset_of(scanner, literal), end = start;
    text_truncate(&scanner->word, 0);
    if (!json_read_string(scanner->source, &end, &scanner->word, scanner->error))
        return false;
    *string = strings_intern(scanner->strings, text_string(&scanner->word));
    if (end - start == length && scanner->literals.values.count < MAX_STRINGS)
        add_symbol(&scanner->literals, literal, length, (Span){.address = *string});
    advance(scanner, end - start);
    return true;
}

// A number that follows `prefix` bytes.
static inline bool take_integer(Scanner *scanner, size_t prefix, Integer *integer) {
    const char *digits = scanner->next + prefix;
    size_t length = scan_integer(digits, SIZE_MAX, integer);
    if (!length || !(ends_word(digits[length]) || digits[length] == ']'))
        return fail_at(scanner, digits, "expected a whole number");
    advance(scanner, prefix + length);
    return true;
}

static inline bool take_number(Scanner *scanner, size_t prefix, uint32_t min, uint32_t max,
                               uint32_t *value) {
    const char *place = scanner->next;
    Integer integer;
    if (!take_integer(scanner, prefix, &integer))
        return false;
    *value = integer.word;
    return (integer.clamped >= min && integer.clamped <= max) ||
           fail_at(scanner, place, "expected a number from %u to %u", min, max);
}

// The index in `names` of the word that was just taken, or -1.
static inline int choose_word(Scanner *scanner, const char *const *names, const char *kind) {
    Error *error = scanner->error;
    int index = choose(text_string(&scanner->word), names, kind, error);
    if (index < 0)
        fail_at(scanner, scanner->start, "%s", error->message);
    return index;
}

static inline int take_choice(Scanner *scanner, const char *const *names, const char *kind) {
    take_bytes(scanner, name_length(scanner->next));
    return choose_word(scanner, names, kind);
}

#endif
