// A plain bundle, made of the built-in types with nothing odd in it, is read here. No Python code
// runs meanwhile, so references can be borrowed. Any other bundle goes through JSON, whose reader
// has the rules for everything that can be odd.
//
// Slots and their operands lie all over Python's heap, and most of the time would go in waiting for
// them. So a bundle is read in three sweeps, each of which prefetches what the next looks at.
#include "api/python/bundles.h"

#include "isa/formats/reader.h"

enum { NAME_CACHE_BITS = 9 };  // room for many times the operations, so that few collide
enum { TUPLE_END_BYTES = 56 }; // where a slot's last operand is, often in the next cache line
enum { USUAL_OPERANDS = 3 };   // most slots have as many, and take no loop
enum { PLAIN_OPERAND_LIMIT = 1 << 30 };

// What a string object means as an operation of an engine, or as an engine.
typedef struct {
    PyObject *string;
    uint8_t engine; // ENGINE_KEY_COUNT for the name of an engine
    uint8_t meaning;
} Name;

typedef struct {
    PyObject *object; // null for the mark of DEBUG_MARK
    Engine engine;
    unsigned operand_count;
    PyObject *operands[MAX_OPERANDS];
} PendingSlot;

typedef struct {
    Program *program;
    const BundleRequest *request;
    PyObject *defaultdict;
    Name names[1 << NAME_CACHE_BITS];
    PendingSlot pending[ENGINE_COUNT * MAX_ENGINE_SLOTS + 1]; // of the open bundle
    size_t pending_count;
    bool jumps, pauses;
} Converter;

// A list or a tuple.
typedef struct {
    PyObject *(*item)(PyObject *, Py_ssize_t); // null if it is neither
    Py_ssize_t count;
} Sequence;

static Sequence sequence_of(PyObject *object) {
    if (PyTuple_CheckExact(object))
        return (Sequence){PyTuple_GetItem, Py_SIZE(object)};
    return PyList_CheckExact(object) ? (Sequence){PyList_GetItem, Py_SIZE(object)} : (Sequence){0};
}

__attribute__((noinline)) static unsigned look_up(PyObject *string, unsigned engine) {
    Py_ssize_t length = 0;
    const char *chars =
        PyUnicode_CheckExact(string) ? PyUnicode_AsUTF8AndSize(string, &length) : NULL;
    if (!chars) {
        PyErr_Clear();
        return OP_INVALID;
    }
    if (engine < ENGINE_KEY_COUNT) {
        Op op = op_find(engine, chars, (size_t)length);
        return op == OP_INVALID && engine == ENGINE_DEBUG ? OP_NOTE : op;
    }
    for (unsigned named = 0; named < ENGINE_KEY_COUNT; named++)
        if (chars_equal(chars, (size_t)length, engine_names[named]))
            return named;
    return OP_INVALID;
}

// An Op or an Engine, or OP_INVALID. A builder's names are nearly always the same few objects.
static inline unsigned meaning_of(Converter *converter, PyObject *string, unsigned engine) {
    uint64_t hash = ((uintptr_t)string + engine) * UINT64_C(0x9E3779B97F4A7C15);
    Name *name = &converter->names[hash >> (64 - NAME_CACHE_BITS)];
    if (name->string != string || name->engine != engine)
        *name = (Name){string, (uint8_t)engine, (uint8_t)look_up(string, engine)};
    return name->meaning;
}

// These return false if what they are given is not plain.

static bool find_slots(Converter *converter, PyObject *object, Engine engine) {
    Sequence slots = sequence_of(object);
    if (!slots.item || slots.count > MAX_ENGINE_SLOTS)
        return false;
    for (Py_ssize_t i = 0; i < slots.count; i++) {
        PendingSlot *pending = &converter->pending[converter->pending_count++];
        pending->object = slots.item(object, i);
        pending->engine = engine;
        __builtin_prefetch(pending->object);
        __builtin_prefetch((char *)pending->object + TUPLE_END_BYTES);
    }
    return true;
}

static bool find_operands(Converter *converter, PendingSlot *pending, Slot *slot) {
    PyObject *object = pending->object, *name;
    if (!object) {
        *slot = SLOT(OP_NOTE, 0);
        pending->operand_count = 0;
        return true;
    }
    if (PyTuple_CheckExact(object) && Py_SIZE(object) == 1 + USUAL_OPERANDS) {
        name = PyTuple_GetItem(object, 0);
        pending->operand_count = USUAL_OPERANDS;
        for (int i = 0; i < USUAL_OPERANDS; i++)
            __builtin_prefetch(pending->operands[i] = PyTuple_GetItem(object, i + 1));
    } else {
        Sequence fields = sequence_of(object);
        if (fields.count < 1 || fields.count > 1 + MAX_OPERANDS)
            return false;
        name = fields.item(object, 0);
        pending->operand_count = (unsigned)fields.count - 1;
        for (Py_ssize_t i = 1; i < fields.count; i++)
            __builtin_prefetch(pending->operands[i - 1] = fields.item(object, i));
    }
    Op op = meaning_of(converter, name, pending->engine);
    *slot = (Slot){.op = (uint8_t)op, .engine = (uint8_t)pending->engine};
    return op != OP_INVALID && pending->operand_count == op_table[op].operand_count;
}

static inline bool read_operand(PyObject *operand, Slot *slot, unsigned index) {
    if (!PyLong_CheckExact(operand))
        return false;
    Py_ssize_t number = PyLong_AsSsize_t(operand);
    slot->operands[index] = (uint32_t)number;
    if (__builtin_expect((size_t)number <= PLAIN_OPERAND_LIMIT, true))
        return true;
    bool is_huge = PyErr_Occurred();
    PyErr_Clear();
    return !is_huge && op_table[slot->op].roles[index] == ROLE_IMMEDIATE;
}

static bool read_operands(const PendingSlot *pending, Slot *slot) {
    PyObject *const *operands = pending->operands;
    if (pending->operand_count == USUAL_OPERANDS)
        return read_operand(operands[0], slot, 0) && read_operand(operands[1], slot, 1) &&
               read_operand(operands[2], slot, 2);
    for (unsigned i = 0; i < pending->operand_count; i++)
        if (!read_operand(operands[i], slot, i))
            return false;
    return true;
}

static bool read_pending(Converter *converter) {
    Program *program = converter->program;
    size_t first = program->slots.count, count = converter->pending_count;
    if (first + count > MAX_SLOTS)
        return false;
    ARRAY_RESERVE(program->slots, first + count);
    for (size_t i = 0; i < count; i++)
        if (!find_operands(converter, &converter->pending[i], &program->slots.items[first + i]))
            return false;
    for (size_t i = 0; i < count; i++)
        if (!read_operands(&converter->pending[i], &program->slots.items[first + i]))
            return false;
    program->slots.count += count;
    return true;
}

static bool find_debug_slots(Converter *converter, PyObject *object) {
    Program *program = converter->program;
    if (converter->request->debug != DEBUG_MARK)
        return converter->request->debug == DEBUG_DROP && program->bundles.count;
    Sequence slots = sequence_of(object);
    bool only_notes = slots.item;
    for (Py_ssize_t i = 0; only_notes && i < slots.count; i++) {
        PyObject *slot = slots.item(object, i);
        Sequence fields = sequence_of(slot);
        only_notes =
            fields.count && meaning_of(converter, fields.item(slot, 0), ENGINE_DEBUG) == OP_NOTE;
    }
    if (!only_notes)
        converter->pending[converter->pending_count++].object = NULL;
    return true;
}

static bool read_plain_bundle(Converter *converter, PyObject *dict) {
    Program *program = converter->program;
    if ((!PyDict_CheckExact(dict) && (PyObject *)Py_TYPE(dict) != converter->defaultdict) ||
        program->bundles.count == MAX_BUNDLES)
        return false;
    Bundle bundle = {.first_slot = (uint32_t)program->slots.count};
    PyObject *key, *lists[ENGINE_KEY_COUNT], *list;
    for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &key, &list);) {
        unsigned engine = meaning_of(converter, key, ENGINE_KEY_COUNT);
        if (engine == OP_INVALID)
            return false;
        __builtin_prefetch(lists[bundle.key_count] = list);
        bundle.keys[bundle.key_count++] = (uint8_t)engine;
    }
    converter->pending_count = 0;
    for (unsigned i = 0; i < bundle.key_count; i++)
        if (bundle.keys[i] == ENGINE_DEBUG ? !find_debug_slots(converter, lists[i])
                                           : !find_slots(converter, lists[i], bundle.keys[i]))
            return false;
    if (!read_pending(converter))
        return false;
    bundle.slot_count = (uint32_t)program->slots.count - bundle.first_slot;
    ARRAY_PUSH(program->bundles, bundle);
    return true;
}

static bool read_odd_bundle(Converter *converter, PyObject *bundle, Error *error) {
    Py_INCREF(bundle);
    PyObject *json = binding_call("vliw._bundles", "lone_bundle_json", bundle);
    Py_DECREF(bundle);
    memset(converter->names, 0, sizeof converter->names); // that may have freed some
    Py_ssize_t length;
    const char *chars = json ? PyUnicode_AsUTF8AndSize(json, &length) : NULL;
    bool ok = chars;
    if (ok) {
        Source source = {"a bundle as JSON", chars, (size_t)length};
        ProgramReader reader = {converter->program, &source, converter->request->machine, error,
                                false};
        ok = reader_json_bundles(&reader);
    }
    Py_XDECREF(json);
    return ok;
}

static void note_flow(Converter *converter) {
    const Program *program = converter->program;
    const Bundle *bundle = &ARRAY_LAST(program->bundles);
    BUNDLE_EACH (slot, program, bundle) {
        converter->jumps |= op_jumps(slot->op);
        converter->pauses |= slot->op == OP_PAUSE;
    }
}

bool bundles_read(Program *program, PyObject *list, const BundleRequest *request, bool *jumps,
                  Error *error) {
    PyObject *collections = PyImport_ImportModule("collections");
    Converter converter = {.program = program, .request = request};
    converter.defaultdict = collections ? PyObject_GetAttrString(collections, "defaultdict") : NULL;
    Py_XDECREF(collections);
    bool ok = converter.defaultdict;
    for (size_t pc = request->first_pc; ok && pc < (size_t)Py_SIZE(list); pc++) {
        PyObject *bundle = PyList_GetItem(list, (Py_ssize_t)pc);
        ok = read_plain_bundle(&converter, bundle) || read_odd_bundle(&converter, bundle, error);
        if (ok && (request->first_pc || (request->ends_at_pause && !converter.jumps)))
            note_flow(&converter);
        if (converter.jumps ? request->first_pc : converter.pauses && request->ends_at_pause)
            break;
    }
    Py_XDECREF(converter.defaultdict);
    *jumps = converter.jumps;
    return ok;
}
