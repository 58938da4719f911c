#include "api/python/binding.h"
#include "api/report.h"
#include "support/platform.h"

#include <pthread.h>
#include <time.h>

enum { SIGNAL_CHECK_NANOSECONDS = 20000000 };

PyObject *binding_call(const char *module, const char *function, PyObject *argument) {
    PyObject *imported = PyImport_ImportModule(module);
    PyObject *result = imported ? PyObject_CallMethod(imported, function, "(O)", argument) : NULL;
    Py_XDECREF(imported);
    return result;
}

PyObject *binding_string(const char *chars, size_t length) {
    return PyUnicode_DecodeUTF8(chars, (Py_ssize_t)length, "replace");
}

static void raise_error(const Error *error) {
    static const char *const kinds[] = {
        [ERROR_INVALID] = "invalid",         [ERROR_FILE] = "file",
        [ERROR_PROTECTED] = "protected",     [ERROR_LIMIT] = "limit",
        [ERROR_NO_FIT] = "no_fit",           [ERROR_BUILDER] = "builder",
        [ERROR_TIMEOUT] = "timeout",         [ERROR_WRONG] = "wrong",
        [ERROR_INTERRUPTED] = "interrupted", [ERROR_INTERNAL] = "internal",
    };
    if (error->kind == ERROR_MEMORY) {
        PyErr_NoMemory();
        return;
    }
    PyObject *parts = Py_BuildValue("(sNNIIzz)", kinds[error->kind],
                                    binding_string(error->message, strlen(error->message)),
                                    PyUnicode_DecodeFSDefault(error->path), error->line,
                                    error->column, error->setting, error->remedy);
    PyObject *exception = parts ? binding_call("vliw._errors", "from_library", parts) : NULL;
    if (exception)
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
    Py_XDECREF(parts);
}

bool binding_run(GuardedWork *work, void *context) {
    Error error;
    if (guard_run(GUARD_FREES, work, context, &error))
        return true;
    if (!PyErr_Occurred())
        raise_error(&error);
    return false;
}

typedef struct {
    GuardedWork *work;
    void *context;
    Error *error;
    Guard *guard;
    bool result, had_memory;
    pthread_mutex_t lock;
    pthread_cond_t ended;
    bool has_ended;
} Errand;

static void do_work(void *context) {
    Errand *errand = context;
    errand->result = errand->work(errand->context, errand->error);
}

static void *run_errand(void *context) {
    Errand *errand = context;
    errand->had_memory = guard_share(errand->guard, do_work, errand);
    pthread_mutex_lock(&errand->lock);
    errand->has_ended = true;
    pthread_cond_signal(&errand->ended);
    pthread_mutex_unlock(&errand->lock);
    return NULL;
}

static bool wait_briefly(Errand *errand) {
    const long second = 1000000000;
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += SIGNAL_CHECK_NANOSECONDS;
    until.tv_sec += until.tv_nsec / second;
    until.tv_nsec %= second;
    pthread_mutex_lock(&errand->lock);
    if (!errand->has_ended)
        pthread_cond_timedwait(&errand->ended, &errand->lock, &until);
    bool has_ended = errand->has_ended;
    pthread_mutex_unlock(&errand->lock);
    return has_ended;
}

bool binding_run_released(GuardedWork *work, void *context, _Atomic bool *stop, Error *error) {
    Errand errand = {.work = work,
                     .context = context,
                     .error = error,
                     .guard = guard_current(),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .ended = PTHREAD_COND_INITIALIZER};
    pthread_t thread;
    PyThreadState *state = PyEval_SaveThread();
    if (platform_start_thread(&thread, run_errand, &errand)) {
        while (!*stop && !wait_briefly(&errand)) {
            PyEval_RestoreThread(state);
            *stop = PyErr_CheckSignals() < 0;
            state = PyEval_SaveThread();
        }
        if (*stop)
            guard_abandon(errand.guard);
        pthread_join(thread, NULL);
    } else {
        run_errand(&errand);
    }
    PyEval_RestoreThread(state);
    pthread_cond_destroy(&errand.ended);
    pthread_mutex_destroy(&errand.lock);
    if (!errand.had_memory)
        guard_escape();
    return errand.result && !*stop;
}

static PyMethodDef functions[] = {
    {"job", core_job, METH_VARARGS, NULL},
    {"print", core_print, METH_VARARGS, NULL},
    {"advise", core_advise, METH_O, NULL},
    {"figures", core_figures, METH_O, NULL},
    {"bundles", core_bundles, METH_O, NULL},
    {"run", core_run, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {.m_base = PyModuleDef_HEAD_INIT,
                                 .m_name = "vliw._core",
                                 .m_doc = "The compiled part of vliw.",
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__core(void);
PyMODINIT_FUNC PyInit__core(void) {
    platform_keep_freed_memory();
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddStringConstant(module, "version", VERSION) < 0)
        Py_CLEAR(module);
    return module;
}
