// What the files of the extension module vliw._core share. The package's Python files give it its
// manners; vliw/_core.pyi describes each function.
//
// Every entry point works under a guard (support/guard.h), and reports in one of two ways: through
// its Error, or with a Python exception already set, which then counts for more.
#ifndef VLIW_API_PYTHON_BINDING_H
#define VLIW_API_PYTHON_BINDING_H

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030A0000 // the take-home itself needs Python 3.10
#include <Python.h>

#include "support/guard.h"

// Runs the work under a guard. False with a Python exception set.
bool binding_run(GuardedWork *work, void *context);
// The same on another thread, without the GIL, inside a guard of the caller's. It sets `*stop` if a
// signal handler raises, as Ctrl-C's does, and waits for the work to notice.
bool binding_run_released(GuardedWork *work, void *context, _Atomic bool *stop, Error *error);

// Calls a function of one of the package's modules. A new reference, or null.
PyObject *binding_call(const char *module, const char *function, PyObject *argument);
PyObject *binding_string(const char *chars, size_t length); // what is not UTF-8 is replaced

PyObject *core_job(PyObject *module, PyObject *arguments);
PyObject *core_print(PyObject *module, PyObject *arguments);
PyObject *core_advise(PyObject *module, PyObject *capsule);
PyObject *core_figures(PyObject *module, PyObject *capsule);
PyObject *core_bundles(PyObject *module, PyObject *capsule);
PyObject *core_run(PyObject *module, PyObject *arguments);

#endif
