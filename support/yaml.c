#include "support/yaml.h"

#include "support/file.h"
#include "support/guard.h"
#include "support/suggest.h"
#include "support/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

enum { MAX_DEPTH = 32, MAX_KEYS = 1024, MAX_MEGABYTES = 1 };

typedef struct {
    YamlFile *file;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t character, byte; // a place in the text, counted both ways
    Error *error;
} YamlReader;

// libyaml's marks count characters.
static size_t byte_of(YamlReader *reader, yaml_mark_t mark) {
    const Source *source = &reader->file->source;
    if (mark.index < reader->character)
        reader->character = reader->byte = 0;
    for (; reader->character < mark.index && reader->byte < source->size; reader->character++) {
        do {
            reader->byte++;
        } while ((source->text[reader->byte] & 0xC0) == 0x80);
    }
    return reader->byte;
}

static bool fail_here(YamlReader *reader, const char *problem) {
    return error_at(reader->error, &reader->file->source, byte_of(reader, reader->event.start_mark),
                    "%s", problem);
}

static bool advance(YamlReader *reader) {
    yaml_parser_t *parser = &reader->parser;
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(parser, &reader->event))
        return true;
    const Source *source = &reader->file->source;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        guard_escape();
    if (parser->error == YAML_READER_ERROR)
        return error_at(reader->error, source, parser->problem_offset, "%s", parser->problem);
    // A key with no colon after it is noticed only on a later line.
    bool is_key = parser->context && strstr(parser->context, "simple key");
    size_t place = byte_of(reader, is_key ? parser->context_mark : parser->problem_mark);
    return error_at(reader->error, source, place, "%s",
                    source->text[place] == '\t' ? "YAML does not allow a tab here; use spaces"
                                                : parser->problem);
}

static YamlNode *read_node(YamlReader *reader, int depth);

// Reads the value of the key that was just read.
static YamlNode *read_value(YamlReader *reader, const YamlNode *map, const YamlNode *key,
                            int depth) {
    if (key->kind != YAML_SCALAR)
        yaml_fail(reader->error, key, "expected a name as the key");
    else if (map->count == MAX_KEYS)
        yaml_fail(reader->error, key, "more than the limit of %d keys", MAX_KEYS);
    else if (yaml_get(map, key->text))
        yaml_fail(reader->error, key, "'%.80s' is given twice", key->text);
    else if (advance(reader))
        return read_node(reader, depth);
    return NULL;
}

static bool read_children(YamlReader *reader, YamlNode *parent, int depth) {
    if (depth > MAX_DEPTH)
        return yaml_fail(reader->error, parent, "nested deeper than the limit of %d", MAX_DEPTH);
    const YamlNode **link = &parent->first;
    while (advance(reader)) {
        yaml_event_type_t type = reader->event.type;
        if (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT)
            return true;
        YamlNode *child = read_node(reader, depth);
        if (child && parent->kind == YAML_MAP) {
            const YamlNode *key = child;
            if ((child = read_value(reader, parent, key, depth)))
                child->key = key;
        }
        if (!child)
            return false;
        *link = child;
        link = &child->next;
        parent->count++;
    }
    return false;
}

static YamlNode *new_node(YamlFile *file, YamlKind kind) {
    YamlNode *node = ARENA_NEW(&file->arena, YamlNode, 1);
    *node = (YamlNode){.kind = kind, .source = &file->source, .text = ""};
    return node;
}

static YamlNode *read_node(YamlReader *reader, int depth) {
    const yaml_event_t *event = &reader->event;
    if (event->type == YAML_ALIAS_EVENT) {
        fail_here(reader, "aliases are not supported; write the value out");
        return NULL;
    }
    YamlNode *node = new_node(reader->file, YAML_SCALAR);
    node->start = byte_of(reader, event->start_mark);
    if (event->type == YAML_SCALAR_EVENT) {
        node->text = arena_string(&reader->file->arena, (const char *)event->data.scalar.value,
                                  event->data.scalar.length);
        if (strlen(node->text) != event->data.scalar.length) {
            fail_here(reader, "this text holds a zero character");
            return NULL;
        }
    } else {
        node->kind = event->type == YAML_MAPPING_START_EVENT ? YAML_MAP : YAML_LIST;
        if (!read_children(reader, node, depth + 1))
            return NULL;
    }
    node->end = byte_of(reader, event->end_mark);
    return node;
}

static bool read_stream(YamlReader *reader) {
    YamlFile *file = reader->file;
    while (advance(reader)) {
        switch (reader->event.type) {
        case YAML_STREAM_START_EVENT:
        case YAML_DOCUMENT_START_EVENT:
        case YAML_DOCUMENT_END_EVENT:
            break;
        case YAML_STREAM_END_EVENT:
            if (!file->root || file->root->start == file->root->end)
                file->root = new_node(file, YAML_MAP);
            return true;
        default:
            if (file->root)
                return fail_here(reader, "expected only one document");
            if (!(file->root = read_node(reader, 0)))
                return false;
        }
    }
    return false;
}

static void release_parser(void *resource) {
    YamlReader *reader = resource;
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
}

bool yaml_parse(YamlFile *file, Source source, Error *error) {
    *file = (YamlFile){.source = source};
    YamlReader reader = {.file = file, .error = error};
    if (!yaml_parser_initialize(&reader.parser))
        guard_escape();
    Deferred release;
    guard_defer(&release, release_parser, &reader);
    yaml_parser_set_encoding(&reader.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)source.text, source.size);
    bool ok = read_stream(&reader);
    guard_cancel(&release);
    release_parser(&reader);
    if (!ok)
        yaml_close(file);
    return ok;
}

bool yaml_read(YamlFile *file, const char *path, Error *error) {
    Source source;
    *file = (YamlFile){0};
    if (!source_read(&source, path, MEGABYTES(MAX_MEGABYTES), error))
        return false;
    bool ok = yaml_parse(file, source, error);
    file->owns_source = ok;
    if (!ok)
        source_free(&source);
    return ok;
}

void yaml_close(YamlFile *file) {
    if (file->owns_source)
        source_free(&file->source);
    arena_free(&file->arena);
    *file = (YamlFile){0};
}

const YamlNode *yaml_get(const YamlNode *map, const char *key) {
    YAML_EACH (value, map)
        if (value->key && strcasecmp(value->key->text, key) == 0)
            return value;
    return NULL;
}

static bool expected(const YamlNode *node, const char *what, Error *error) {
    if (node->key)
        return yaml_fail(error, node, "expected %s for '%.80s'", what, node->key->text);
    return yaml_fail(error, node, "expected %s", what);
}

static int choose_at(const YamlNode *node, const char *const *names, const char *kind,
                     Error *error) {
    int index = choose(node->text, names, kind, error);
    if (index < 0)
        yaml_fail(error, node, "%s", error->message);
    return index;
}

bool yaml_map(const YamlNode *node, const char *const *allowed_keys, Error *error) {
    if (node && node->kind != YAML_MAP)
        return expected(node, "a map of `key: value`", error);
    YAML_EACH (value, node)
        if (allowed_keys && choose_at(value->key, allowed_keys, "key", error) < 0)
            return false;
    return true;
}

bool yaml_list(const YamlNode *node, Error *error) {
    return !node || node->kind == YAML_LIST || expected(node, "a list", error);
}

bool yaml_string(const YamlNode *node, const char **value, Error *error) {
    if (!node)
        return true;
    if (!*node->text)
        return expected(node, "some text", error);
    *value = node->text;
    return true;
}

bool yaml_bool(const YamlNode *node, bool *value, Error *error) {
    if (!node)
        return true;
    int index =
        choose(node->text, YAML_NAMES("false", "true", "no", "yes", "off", "on"), "", error);
    if (index < 0)
        return expected(node, "true or false", error);
    *value = index % 2;
    return true;
}

bool yaml_integer(const YamlNode *node, int64_t min, int64_t max, int64_t *value, Error *error) {
    int64_t parsed;
    if (!node)
        return true;
    const char *digits = node->text + (*node->text == '-' || *node->text == '+');
    if (digits[0] == '0' && isdigit((unsigned char)digits[1]))
        return yaml_fail(error, node,
                         "a leading zero makes a number octal in YAML 1.1 and not in 1.2; "
                         "leave it out");
    if (!parse_integer(node->text, &parsed) || parsed < min || parsed > max) {
        char what[80];
        snprintf(what, sizeof what, "a whole number from %" PRId64 " to %" PRId64, min, max);
        return expected(node, what, error);
    }
    *value = parsed;
    return true;
}

bool yaml_u32(const YamlNode *node, uint32_t min, uint32_t max, uint32_t *value, Error *error) {
    int64_t wide = 0;
    if (!yaml_integer(node, min, max, &wide, error))
        return false;
    if (node)
        *value = (uint32_t)wide;
    return true;
}

bool yaml_choice(const YamlNode *node, const char *const *names, int *index, Error *error) {
    if (!node)
        return true;
    int chosen = choose_at(node, names, node->key ? node->key->text : "choice", error);
    if (chosen >= 0)
        *index = chosen;
    return chosen >= 0;
}

bool yaml_require(const YamlNode *map, const char *key, Error *error) {
    return !map || yaml_get(map, key) || yaml_fail(error, map, "'%s' is missing", key);
}
