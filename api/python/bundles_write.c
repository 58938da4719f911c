#include "api/python/bundles.h"

#include "isa/formats/formats.h"
#include "isa/formats/reader.h"

// These return a new reference, or null.

static PyObject *odd_slot(const Program *program, const Slot *slot) {
    Text json = {0};
    slot_print_json(&json, program, slot);
    PyObject *text = binding_string(text_string(&json), json.length);
    text_free(&json);
    PyObject *tuple = text ? binding_call("vliw._bundles", "slot_from_json", text) : NULL;
    Py_XDECREF(text);
    return tuple;
}

static PyObject *plain_slot(const Slot *slot) {
    const OpInfo *info = &op_table[slot->op];
    PyObject *tuple = PyTuple_New(info->operand_count + 1);
    for (unsigned i = 0; tuple && i <= info->operand_count; i++) {
        PyObject *field = i ? PyLong_FromLongLong(slot_number(slot, i - 1))
                            : PyUnicode_InternFromString(info->name);
        if (!field || PyTuple_SetItem(tuple, i, field) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

// Borrowed: the engine's list, which is added if it is absent.
static PyObject *slots_of(PyObject *dict, Engine engine) {
    PyObject *list = PyDict_GetItemString(dict, engine_names[engine]);
    if (list)
        return list;
    list = PyList_New(0);
    bool is_added = list && PyDict_SetItemString(dict, engine_names[engine], list) == 0;
    Py_XDECREF(list);
    return is_added ? list : NULL;
}

// Takes the slot's reference.
static bool add_slot(PyObject *dict, Engine engine, PyObject *slot) {
    PyObject *list = slot ? slots_of(dict, engine) : NULL;
    bool ok = list && PyList_Append(list, slot) == 0;
    Py_XDECREF(slot);
    return ok;
}

static bool fill_bundle(PyObject *dict, const Program *program, size_t pc) {
    const Bundle *bundle = &program->bundles.items[pc];
    for (unsigned key = 0; key < bundle->key_count; key++)
        if (!slots_of(dict, bundle->keys[key]))
            return false;
    BUNDLE_EACH (slot, program, bundle) {
        bool is_odd = slot->engine == ENGINE_DEBUG || slot->op == OP_INVALID;
        if (!add_slot(dict, slot->engine, is_odd ? odd_slot(program, slot) : plain_slot(slot)))
            return false;
    }
    Directives directives = pc ? (Directives){0} : program_directives(program);
    for (unsigned i = 0; i < directives.count; i++)
        if (!add_slot(dict, ENGINE_DEBUG, Py_BuildValue("ss", DIRECTIVE_MARK, directives.lines[i])))
            return false;
    return true;
}

PyObject *bundles_write(const Program *program) {
    PyObject *list = PyList_New(0);
    for (size_t pc = 0; list && pc < program->bundles.count; pc++) {
        PyObject *dict = PyDict_New();
        if (!dict || !fill_bundle(dict, program, pc) || PyList_Append(list, dict) < 0)
            Py_CLEAR(list);
        Py_XDECREF(dict);
    }
    return list;
}
