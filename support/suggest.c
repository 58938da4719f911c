#include "support/suggest.h"

#include "support/memory.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LONGEST = 32 };

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Edit distance, where swapping two neighbours counts as one edit.
static size_t distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

const char *suggest(const char *typed, const char *const *names) {
    size_t length = strnlen(typed, LONGEST);
    size_t fewest = (length + 1) / 3 + 1;
    const char *best = NULL;
    for (; *names; names++) {
        size_t name_length = strnlen(*names, LONGEST), shared = MIN(length, name_length);
        size_t edits = distance(typed, length, *names, name_length);
        if (shared >= 3 && strncasecmp(typed, *names, shared) == 0)
            edits = MIN(edits, 1);
        if (edits < fewest) {
            fewest = edits;
            best = *names;
        }
    }
    return best;
}

int choose(const char *typed, const char *const *names, const char *kind, Error *error) {
    for (int i = 0; names[i]; i++)
        if ((*typed | 32) == (*names[i] | 32) && strcasecmp(typed, names[i]) == 0)
            return i;
    Text advice = {0};
    const char *near = suggest(typed, names);
    if (near)
        text_printf(&advice, "; did you mean '%s'?", near);
    for (int i = 0; !near && names[i]; i++)
        text_printf(&advice, "%s%s", !i ? "; expected " : names[i + 1] ? ", " : " or ", names[i]);
    error_set(error, "unknown %s '%.80s'%s", kind, typed, text_string(&advice));
    text_free(&advice);
    return -1;
}
