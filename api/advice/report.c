// How priced advice is printed.
#include "api/advice/advice.h"

#include <stdlib.h>

enum {
    SITES_SHOWN = 2,
    MINOR_SHARE =
        100,     // an engine whose slots change this many times less than the most is left out
    INDENT = 20, // the width of the figures
};

static const struct {
    const char *one, *many;
} measure_names[] = {[MEASURE_SLOTS] = {"slot", "slots"},
                     [MEASURE_CYCLES] = {"cycle", "cycles"},
                     [MEASURE_WAITS] = {"wait", "waits"}};

typedef struct {
    char words[10][16];
    size_t count;
} PackFlags;

static void add_flag(PackFlags *flags, SettingId id, const char *value) {
    snprintf(flags->words[flags->count++], sizeof *flags->words, "--%s", setting_name(id));
    snprintf(flags->words[flags->count++], sizeof *flags->words, "%s", value);
}

static PackFlags pack_flags(const AdviceTerms *terms, const char *step) {
    const SettingId ids[] = {SETTING_HEIGHT, SETTING_ROUNDS, SETTING_BATCH};
    const uint32_t sizes[] = {terms->shape.height, terms->shape.rounds, terms->shape.batch};
    PackFlags flags = {0};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        char number[sizeof *flags.words];
        snprintf(number, sizeof number, "%u", sizes[i]);
        if (terms->given >> ids[i] & 1)
            add_flag(&flags, ids[i], number);
    }
    add_flag(&flags, SETTING_CONTRACT, contract_names[terms->contract]);
    add_flag(&flags, SETTING_UP_TO, step);
    return flags;
}

static void add_sentence(Text *out, const PricedAdvice *advice, const AdviceChange *change) {
    if (change->measure == MEASURE_WAITS)
        reuse_format_advice(out, &advice->reuse, advice->sites.program);
    else
        text_add(out, change->sentence);
}

static void start_detail(Text *out, Style style) {
    text_printf(out, "%*s%s", INDENT + 2, "", style.dim);
}

static void end_detail(Text *out, Style style) {
    text_printf(out, "%s\n", style.reset);
}

static void add_change(Text *out, const PricedAdvice *advice, const AdviceChange *change,
                       Style style) {
    add_sentence(out, advice, change);
    text_add_char(out, '\n');
    for (uint32_t i = 0; i < MIN(change->site_count, SITES_SHOWN); i++) {
        uint64_t amount = change->sites[i].amount;
        start_detail(out, style);
        text_printf(out, "%s %s%s at ", grouped(amount).chars, measure_names[change->measure].one,
                    plural(amount));
        site_format(out, &advice->sites, change->sites[i].site);
        end_detail(out, style);
    }
    MemoryRange words = change->unloaded;
    if (!words.end)
        return;
    start_detail(out, style);
    if (words.end == words.start + 1)
        text_printf(out, "the loads of memory word %u", words.start);
    else
        text_printf(out, "the loads of memory words %u-%u", words.start, words.end - 1);
    end_detail(out, style);
}

// "slots in all: valu -96, load -512, flow +448"
static void add_slots(Text *out, const AdviceLine *line, Style style) {
    int64_t most = 0;
    for (int engine = 0; engine < ENGINE_COUNT; engine++)
        most = MAX(most, llabs(line->slots[engine]));
    if (!most || !advice_line_has(line, MEASURE_SLOTS))
        return;
    start_detail(out, style);
    const char *separator = "slots in all: ";
    for (int engine = 0; engine < ENGINE_COUNT; engine++) {
        int64_t slots = line->slots[engine];
        if (llabs(slots) * MINOR_SHARE < most)
            continue;
        text_printf(out, "%s%s %c%s", separator, engine_names[engine], slots < 0 ? '-' : '+',
                    grouped((uint64_t)llabs(slots)).chars);
        separator = ", ";
    }
    end_detail(out, style);
}

static void add_lines(Text *out, const PricedAdvice *advice, const char *name, Style style) {
    PackFlags flags = pack_flags(&advice->terms, "STEP");
    text_printf(out, "Each line was tried, with those above it, by `vliw pack %s", name);
    for (size_t i = 0; i < flags.count; i++)
        text_printf(out, " %s", flags.words[i]);
    bool has_more =
        advice->terms.given & (GIVEN(MACHINE) | GIVEN(DEFINE) | GIVEN(BUILDER) | GIVEN(REFERENCE));
    text_printf(out, " -o FILE`%s.\n", has_more ? ", given the same machine and source" : "");
    if (advice->is_wrong)
        text_add(out,
                 "The program is wrong, and stays so. Once it is right, more may be possible.\n");
    if (advice->start_cycles != advice->run_cycles)
        text_printf(out, "The figures are for the slowest of its inputs, which takes %s cycles.\n",
                    grouped(advice->start_cycles).chars);
    text_printf(out, "%s    Saves   Leaves  Step%s\n", style.bold, style.reset);
    ARRAY_EACH (const AdviceLine, line, advice->lines) {
        text_printf(out, "%9s%9s  %s: ", grouped(line->worth).chars, grouped(line->cycles).chars,
                    pack_step_name(line->step));
        ARRAY_EACH (const AdviceChange, change, line->changes) {
            if (change > line->changes.items)
                text_printf(out, "%*sand %s: ", INDENT, "", pack_step_name(change->step));
            add_change(out, advice, change, style);
        }
        add_slots(out, line, style);
    }
}

void priced_advice_text(Text *out, const PricedAdvice *advice, const char *name, Style style) {
    text_printf(out, "\n%sAdvice%s\n", style.bold, style.reset);
    if (advice->lines.count)
        add_lines(out, advice, name, style);
    text_printf(out, "%s\n", text_string(&advice->outlook));
    if (!advice->ceilings.count)
        return;
    text_printf(out, "%s    Up to  Going by the bounds, in order%s\n", style.bold, style.reset);
    ARRAY_EACH (const Advice, ceiling, advice->ceilings)
        text_printf(out, "%9s  %s\n", grouped(ceiling->worth).chars, ceiling->text);
}

static void json_scratch(Json *json, const PricedAdvice *advice) {
    json_open_array(json, "scratch");
    for (uint32_t i = 0; i < advice->reuse.address_count; i++) {
        Text name = {0};
        reuse_format_name(&name, advice->sites.program, advice->reuse.addresses[i]);
        json_string(json, NULL, text_string(&name));
        text_free(&name);
    }
    json_close_array(json);
}

static void json_unloaded(Json *json, const AdviceChange *change) {
    json_open_object(json, "memory");
    json_integer(json, "first", change->unloaded.start);
    json_integer(json, "last", change->unloaded.end - 1);
    json_close_object(json);
}

static void json_change(Json *json, const PricedAdvice *advice, const AdviceChange *change) {
    Text sentence = {0};
    add_sentence(&sentence, advice, change);
    json_open_object(json, NULL);
    json_string(json, "step", pack_step_name(change->step));
    json_string(json, "text", sentence.chars);
    text_free(&sentence);
    if (change->measure == MEASURE_WAITS)
        json_scratch(json, advice);
    if (change->unloaded.end)
        json_unloaded(json, change);
    json_open_array(json, "places");
    for (uint32_t i = 0; i < change->site_count; i++) {
        json_open_object(json, NULL);
        json_integer(json, measure_names[change->measure].many, (int64_t)change->sites[i].amount);
        site_json(json, &advice->sites, change->sites[i].site);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

// The whole line, for a reader that shows only this and the worth.
static void json_line_text(Json *json, const PricedAdvice *advice, const AdviceLine *line) {
    Text text = {0};
    ARRAY_EACH (const AdviceChange, change, line->changes) {
        text_add(&text, text.length ? " " : "");
        add_sentence(&text, advice, change);
    }
    json_string(json, "text", text_string(&text));
    text_free(&text);
}

static void json_line(Json *json, const PricedAdvice *advice, const AdviceLine *line) {
    PackFlags flags = pack_flags(&advice->terms, pack_step_name(line->step));
    json_open_object(json, NULL);
    json_integer(json, "worth", (int64_t)line->worth);
    json_line_text(json, advice, line);
    json_bool(json, "tried", true);
    json_string(json, "step", pack_step_name(line->step));
    json_integer(json, "cycles", (int64_t)line->cycles);
    json_open_array(json, "flags");
    for (size_t i = 0; i < flags.count; i++)
        json_string(json, NULL, flags.words[i]);
    json_close_array(json);
    json_open_object(json, "slots");
    for (int engine = 0; engine < ENGINE_COUNT; engine++)
        json_integer(json, engine_names[engine], line->slots[engine]);
    json_close_object(json);
    json_open_array(json, "changes");
    ARRAY_EACH (const AdviceChange, change, line->changes)
        json_change(json, advice, change);
    json_close_array(json);
    json_close_object(json);
}

static void json_ceilings(Json *json, const PricedAdvice *advice) {
    ARRAY_EACH (const Advice, ceiling, advice->ceilings) {
        json_open_object(json, NULL);
        json_integer(json, "worth", (int64_t)ceiling->worth);
        json_string(json, "text", ceiling->text);
        json_bool(json, "tried", false);
        json_close_object(json);
    }
}

void priced_advice_json(Json *json, const PricedAdvice *advice) {
    json_open_array(json, "advice");
    ARRAY_EACH (const AdviceLine, line, advice->lines)
        json_line(json, advice, line);
    json_ceilings(json, advice);
    json_close_array(json);
    json_string(json, "outlook", text_string(&advice->outlook));
}
