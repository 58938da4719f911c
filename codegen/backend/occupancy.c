#include "codegen/backend/occupancy.h"

#include "support/simd.h"

#include <string.h>

enum {
    SPAN_BITS = 4,   // a span is 2^4 of the next shorter ones
    STRIP_WORDS = 8, // a cache line, of which a row is a whole number
};

void occupancy_init(Occupancy *occupancy, uint32_t words, uint32_t cycles) {
    uint32_t row_size = CEIL_DIV(words, 64 * STRIP_WORDS) * STRIP_WORDS;
    *occupancy = (Occupancy){.row_size = row_size,
                             .listed = NEW(const uint64_t *, cycles + 2 * SPAN_LEVELS),
                             .taken = NEW(uint64_t, row_size + 2)};
    for (unsigned level = 0; level < SPAN_LEVELS; level++) {
        size_t size = ((size_t)(cycles >> level * SPAN_BITS) + 1) * row_size + STRIP_WORDS + 1;
        occupancy->levels[level] =
            (SpanRows){NEW(uint64_t, size), level ? NEW(uint64_t, size) : NULL};
    }
}

void occupancy_free(Occupancy *occupancy) {
    for (unsigned level = 0; level < SPAN_LEVELS; level++) {
        memory_free(occupancy->levels[level].sometime);
        memory_free(occupancy->levels[level].throughout);
    }
    memory_free((void *)occupancy->listed);
    memory_free(occupancy->taken);
}

// The level of the longest span that starts at `cycle` and ends by `end`.
static unsigned span_level(uint32_t cycle, uint32_t end) {
    unsigned level = 0;
    for (uint32_t span = 1 << SPAN_BITS;
         level + 1 < SPAN_LEVELS && cycle % span == 0 && span <= end - cycle; span <<= SPAN_BITS)
        level++;
    return level;
}

static uint64_t *row_of(const Occupancy *occupancy, uint64_t *rows, unsigned level,
                        uint32_t cycle) {
    // No strip straddles cache lines.
    rows += -(uintptr_t)rows % (STRIP_WORDS * sizeof *rows) / sizeof *rows;
    return rows + (size_t)(cycle >> level * SPAN_BITS) * occupancy->row_size;
}

// Lists the rows that together say which words are taken during the lifetime. Returns how many.
static size_t list_rows(Occupancy *occupancy, Lifetime lifetime) {
    const uint64_t **row = occupancy->listed;
    for (uint32_t cycle = lifetime.start; cycle < lifetime.end;) {
        unsigned level = span_level(cycle, lifetime.end);
        *row++ = row_of(occupancy, occupancy->levels[level].sometime, level, cycle);
        cycle += 1U << level * SPAN_BITS;
    }
    for (unsigned level = 1; level < SPAN_LEVELS; level++) {
        uint64_t *rows = occupancy->levels[level].throughout;
        *row++ = row_of(occupancy, rows, level, lifetime.start);
        *row++ = row_of(occupancy, rows, level, lifetime.end - 1);
    }
    return (size_t)(row - occupancy->listed);
}

ALWAYS_INLINE const uint64_t *find_taken(Occupancy *occupancy, Lifetime lifetime) {
    size_t rows = list_rows(occupancy, lifetime), size = occupancy->row_size;
    for (size_t at = 0; at < size; at += STRIP_WORDS) {
        uint64_t strip[STRIP_WORDS] = {0};
        for (size_t row = 0; row < rows; row++)
            for (size_t i = 0; i < STRIP_WORDS; i++)
                strip[i] |= occupancy->listed[row][at + i];
        memcpy(occupancy->taken + at, strip, sizeof strip);
    }
    return occupancy->taken;
}

const uint64_t *occupancy_find_taken(Occupancy *occupancy, Lifetime lifetime) {
    return find_taken(occupancy, lifetime);
}

VECTORIZED static void mark_blocked(Occupancy *occupancy, const WordRun *run,
                                    uint64_t *restrict blocked) {
    const uint64_t *restrict taken = find_taken(occupancy, run->lifetime) + run->offset / 64;
    size_t size = occupancy->row_size;
    // Three doublings spread a taken word over the VLEN addresses that end at it, or over fewer.
    uint32_t width = run->width, offset = run->offset % 64;
    uint32_t first = width > 1, second = MIN(width, 4) - 1 - first, third = width - MIN(width, 4);
    for (size_t i = 0, end = size - MIN(size, run->offset / 64); i < end; i++) {
        uint64_t low = bits_from(taken[i], taken[i + 1], offset);
        uint64_t high = bits_from(taken[i + 1], taken[i + 2], offset);
        low |= bits_from(low, high, first);
        high |= high >> first;
        low |= bits_from(low, high, second);
        high |= high >> second;
        blocked[i] |= low | bits_from(low, high, third);
    }
}

void occupancy_mark_blocked(Occupancy *occupancy, const WordRun *run, uint64_t *blocked) {
    mark_blocked(occupancy, run, blocked);
}

static void set_bits(uint64_t *row, uint32_t address, uint32_t width) {
    uint64_t bits = (UINT64_C(1) << width) - 1;
    row[address / 64] |= bits << address % 64;
    row[address / 64 + 1] |= bits >> 1 >> (63 - address % 64);
}

void occupancy_take(Occupancy *occupancy, const WordRun *run, uint32_t address) {
    Lifetime life = run->lifetime;
    address += run->offset;
    for (uint32_t cycle = life.start; cycle < life.end;) {
        unsigned level = span_level(cycle, life.end);
        SpanRows rows = occupancy->levels[level];
        set_bits(row_of(occupancy, level ? rows.throughout : rows.sometime, level, cycle), address,
                 run->width);
        cycle += 1U << level * SPAN_BITS;
    }
    for (unsigned level = 1; level < SPAN_LEVELS; level++)
        for (uint32_t span = 1U << level * SPAN_BITS, cycle = life.start - life.start % span;
             cycle < life.end; cycle += span)
            set_bits(row_of(occupancy, occupancy->levels[level].sometime, level, cycle), address,
                     run->width);
}
