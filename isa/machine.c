#include "isa/machine.h"

#include <string.h>

enum { MAX_FETCH_BYTES = 4096 };

Machine machine_default(void) {
    return (Machine){
        .slots = {[ENGINE_ALU] = 12,
                  [ENGINE_VALU] = 6,
                  [ENGINE_LOAD] = 2,
                  [ENGINE_STORE] = 2,
                  [ENGINE_FLOW] = 1},
        .scratch_words = 1536,
    };
}

bool machine_is_default(const Machine *machine) {
    Machine standard = machine_default();
    return memcmp(machine, &standard, sizeof standard) == 0;
}

static bool read_slots(Machine *machine, const YamlNode *node, Error *error) {
    const char *keys[ENGINE_COUNT + 1] = {0};
    memcpy(keys, engine_names, ENGINE_COUNT * sizeof *keys);
    bool ok = yaml_map(node, keys, error);
    for (int engine = 0; ok && engine < ENGINE_COUNT; engine++)
        ok = yaml_u32(yaml_get(node, keys[engine]), 0, MAX_ENGINE_SLOTS, &machine->slots[engine],
                      error);
    return ok;
}

static bool read_fetch(Fetch *fetch, const YamlNode *node, Error *error) {
    return yaml_map(node, YAML_NAMES("block_bytes", "slot_bytes", "offset"), error) &&
           yaml_require(node, "block_bytes", error) && yaml_require(node, "slot_bytes", error) &&
           yaml_u32(yaml_get(node, "block_bytes"), 1, MAX_FETCH_BYTES, &fetch->block_bytes,
                    error) &&
           yaml_u32(yaml_get(node, "slot_bytes"), 1, MAX_FETCH_BYTES, &fetch->slot_bytes, error) &&
           yaml_u32(yaml_get(node, "offset"), 0, UINT32_MAX, &fetch->offset, error);
}

bool machine_from_yaml(Machine *machine, const YamlNode *node, Error *error) {
    *machine = machine_default();
    return yaml_map(node, YAML_NAMES("slots", "scratch_words", "fetch"), error) &&
           read_slots(machine, yaml_get(node, "slots"), error) &&
           yaml_u32(yaml_get(node, "scratch_words"), 1, MAX_SCRATCH_WORDS, &machine->scratch_words,
                    error) &&
           read_fetch(&machine->fetch, yaml_get(node, "fetch"), error);
}

bool machine_read(Machine *machine, const char *path, Error *error) {
    YamlFile file;
    bool ok = yaml_read(&file, path, error) && machine_from_yaml(machine, file.root, error);
    yaml_close(&file);
    return ok;
}

uint64_t fetch_blocks(const Fetch *fetch, uint64_t start, uint64_t end) {
    if (end <= start)
        return 0;
    return (fetch->offset + end - 1) / fetch->block_bytes -
           (fetch->offset + start) / fetch->block_bytes + 1;
}
