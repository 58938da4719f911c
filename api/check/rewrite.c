// Recording figures in a list, with its comments and layout left as they are.
#include "api/check/list.h"

// Copies the file up to where a new key of the entry belongs, adds it, and returns how far it
// copied. New keys follow the entry's last one-line value.
static size_t add_key(Text *text, const ListEntry *entry, size_t copied, const char *key,
                      uint64_t number) {
    const char *old = entry->node->source->text;
    const YamlNode *anchor = entry->node->first;
    YAML_EACH (value, entry->node)
        if (value->kind == YAML_SCALAR)
            anchor = value;
    bool is_in_braces = old[entry->node->start] == '{';
    size_t end = anchor->end + (is_in_braces ? 0 : strcspn(old + anchor->end, "\r\n"));
    text_add_bytes(text, old + copied, end - copied);
    if (is_in_braces) {
        text_add(text, ", ");
    } else {
        size_t line = anchor->key->start;
        while (line && old[line - 1] != '\n')
            line--;
        text_add(text, strstr(old, "\r\n") ? "\r\n" : "\n");
        text_add_repeated(text, " ", anchor->key->start - line);
    }
    text_printf(text, "%s: ", key);
    text_add_integer(text, (int64_t)number);
    return end;
}

static size_t add_update(Text *text, const ListEntry *entry, const EntryUpdate *update,
                         size_t copied) {
    if (update->has_cycles && entry->figure) {
        text_add_bytes(text, entry->node->source->text + copied, entry->figure->start - copied);
        text_add_integer(text, (int64_t)update->cycles);
        copied = entry->figure->end;
    }
    const struct {
        const char *key;
        bool is_wanted;
        uint64_t number;
    } additions[] = {{"height", update->has_shape, update->shape.height},
                     {"rounds", update->has_shape, update->shape.rounds},
                     {"batch", update->has_shape, update->shape.batch},
                     {"cycles", update->has_cycles, update->cycles}};
    for (size_t i = 0; i < COUNT_OF(additions); i++)
        if (additions[i].is_wanted && !yaml_get(entry->node, additions[i].key))
            copied = add_key(text, entry, copied, additions[i].key, additions[i].number);
    return copied;
}

// A check can take long enough for someone to edit the list meanwhile.
static bool is_unchanged(const Source *old, Error *error) {
    Source now;
    if (!source_read(&now, old->path, old->size + MEGABYTES(1), error))
        return false;
    bool same = strcmp(now.text, old->text) == 0;
    source_free(&now);
    return same || error_raise(error, ERROR_PROTECTED,
                               "%s changed during the check, so it was not updated", old->path);
}

static bool still_parses(Source source, Error *error) {
    YamlFile file;
    if (!yaml_parse(&file, source, error))
        return error_set(error, "%s: cannot tell where `cycles` goes; add it by hand", source.path);
    yaml_close(&file);
    return true;
}

bool regression_rewrite(const RegressionList *list, const EntryUpdate *updates, Error *error) {
    const Source *old = &list->file.source;
    Text text = {0};
    text_add(&text, source_had_mark(old) ? "\xEF\xBB\xBF" : "");
    size_t mark = text.length, copied = 0;
    for (size_t i = 0; i < list->entries.count; i++)
        copied = add_update(&text, &list->entries.items[i], &updates[i], copied);
    text_add(&text, old->text + copied);
    bool ok = still_parses((Source){old->path, text.chars + mark, text.length - mark}, error) &&
              is_unchanged(old, error) && file_write(old->path, text.chars, text.length, error);
    text_free(&text);
    return ok;
}
