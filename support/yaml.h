// Strict YAML: a small tree over libyaml, and readers whose errors have a line and a caret.
// Duplicate keys, aliases, deep nesting and a second document are refused.
#ifndef VLIW_SUPPORT_YAML_H
#define VLIW_SUPPORT_YAML_H

#include "support/arena.h"
#include "support/error.h"

#include <stdint.h>

typedef enum { YAML_SCALAR, YAML_LIST, YAML_MAP } YamlKind;

typedef struct YamlNode YamlNode;
struct YamlNode {
    YamlKind kind;
    const Source *source;
    size_t start, end;     // bytes of source->text
    const char *text;      // of a scalar
    const YamlNode *key;   // the scalar that names this node, if it is a value in a map
    const YamlNode *first; // of a list's items or a map's values
    const YamlNode *next;
    size_t count;
};

// Must not be moved once read, because the nodes point to `source`.
typedef struct {
    Source source;
    const YamlNode *root; // an empty map if the file holds nothing
    Arena arena;
    bool owns_source;
} YamlFile;

// After a failure there is nothing to close.
bool yaml_read(YamlFile *file, const char *path, Error *error);
bool yaml_parse(YamlFile *file, Source source, Error *error); // borrows the source's strings
void yaml_close(YamlFile *file);

#define YAML_EACH(child, node)                                                                     \
    for (const YamlNode *child = (node) ? (node)->first : NULL; child; child = child->next)
#define YAML_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

// The value of a key, or null if the key or the map is absent.
const YamlNode *yaml_get(const YamlNode *map, const char *key);
#define yaml_fail(error, node, ...) error_at(error, (node)->source, (node)->start, __VA_ARGS__)

// Each reader accepts a null node and leaves the value alone, so optional keys need no test.
bool yaml_map(const YamlNode *node, const char *const *allowed_keys, Error *error);
bool yaml_list(const YamlNode *node, Error *error);
bool yaml_string(const YamlNode *node, const char **value, Error *error);
bool yaml_bool(const YamlNode *node, bool *value, Error *error);
bool yaml_integer(const YamlNode *node, int64_t min, int64_t max, int64_t *value, Error *error);
bool yaml_u32(const YamlNode *node, uint32_t min, uint32_t max, uint32_t *value, Error *error);
bool yaml_choice(const YamlNode *node, const char *const *names, int *index, Error *error);
bool yaml_require(const YamlNode *map, const char *key, Error *error);

#endif
