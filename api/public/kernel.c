// Kernels: reading, writing and keeping them.
#include "api/public/context.h"
#include "api/save.h"

VliwKernel *kernel_adopt(Loaded *loaded) {
    VliwKernel *kernel = NEW(VliwKernel, 1);
    kernel->loaded = *loaded;
    kernel->sim = sim_new(&kernel->loaded.kernel.program, &kernel->loaded.kernel.machine);
    kernel->holders = 1;
    *loaded = (Loaded){0};
    return kernel;
}

VliwKernel *kernel_hold(const VliwKernel *kernel) {
    VliwKernel *held = (VliwKernel *)kernel; // the count is no part of its value
    if (held)
        held->holders++;
    return held;
}

void vliw_kernel_free(VliwKernel *kernel) {
    while (kernel && !--kernel->holders) {
        VliwKernel *original = kernel->original;
        if (original)
            kernel->loaded.kernel.workload = NULL;
        sim_free(kernel->sim);
        loaded_free(&kernel->loaded);
        memory_free(kernel);
        kernel = original;
    }
}

bool kernel_accepts_memory(const VliwKernel *kernel, const uint32_t *memory, size_t words,
                           Error *error) {
    if (words > MAX_MEMORY_WORDS)
        return error_raise(error, ERROR_LIMIT, "memory has at most %s words",
                           grouped(MAX_MEMORY_WORDS).chars);
    return loaded_accepts_image(&kernel->loaded, memory, words, error);
}

typedef struct {
    const Settings *settings;
    const char *path;
    const void *bytes;
    size_t size;
    VliwFormat format;
    VliwKernel *result;
} Loading;

static bool load_path(void *arguments, Error *error) {
    Loading *loading = arguments;
    Loaded loaded;
    if (!load_file(&loaded, loading->path, loading->settings, error))
        return false;
    loading->result = kernel_adopt(&loaded);
    return true;
}

VliwKernel *vliw_load(VliwContext *context, const char *path) {
    Loading loading = {&context->settings, .path = path};
    return context_call(context, GUARD_FREES, load_path, &loading) ? loading.result : NULL;
}

static bool load_bytes(void *arguments, Error *error) {
    Loading *loading = arguments;
    Format format = (Format)loading->format;
    if (format == FORMAT_PYTHON || (unsigned)format > FORMAT_SOURCE)
        return error_set(error, "%s: only JSON, assembly and sources are read from memory",
                         loading->path);
    Source source;
    Loaded loaded;
    bool is_loaded = source_from_bytes(&source, loading->path, loading->bytes, loading->size,
                                       load_max_bytes(format), error) &&
                     load_text(&loaded, &source, format, loading->settings, error);
    source_free(&source);
    if (is_loaded)
        loading->result = kernel_adopt(&loaded);
    return is_loaded;
}

VliwKernel *vliw_load_bytes(VliwContext *context, const void *bytes, size_t size, VliwFormat format,
                            const char *name) {
    Loading loading = {&context->settings, name ? name : "the program", bytes, size, format, NULL};
    return context_call(context, GUARD_FREES, load_bytes, &loading) ? loading.result : NULL;
}

typedef struct {
    const Settings *settings;
    const Program *program;
    const char *path;
    VliwFormat format;
    Text text;
} Writing;

static bool save(void *arguments, Error *error) {
    const Writing *writing = arguments;
    return save_program(writing->path, writing->program, writing->settings, error);
}

bool vliw_save(VliwContext *context, const VliwKernel *kernel, const char *path) {
    Writing writing = {&context->settings, &kernel->loaded.kernel.program, .path = path};
    return context_call(context, GUARD_FREES, save, &writing);
}

static bool print(void *arguments, Error *error) {
    Writing *writing = arguments;
    if ((unsigned)writing->format >= VLIW_FORMAT_SOURCE)
        return error_set(error, "a program can be printed as JSON, assembly or Python");
    program_print(&writing->text, writing->program, (Format)writing->format);
    return true;
}

const char *vliw_print(VliwContext *context, const VliwKernel *kernel, VliwFormat format) {
    Writing writing = {.program = &kernel->loaded.kernel.program, .format = format};
    text_free(&context->printed);
    if (!context_call(context, GUARD_FREES, print, &writing))
        return NULL;
    context->printed = writing.text;
    return text_string(&context->printed);
}

size_t vliw_memory_words(const VliwKernel *kernel) {
    return kernel->loaded.kernel.workload->memory_words;
}

typedef struct {
    const Workload *workload;
    Input input;
    uint32_t *memory;
} Drawing;

static bool draw(void *arguments, Error *error) {
    (void)error;
    const Drawing *drawing = arguments;
    workload_draw(drawing->workload, drawing->input, drawing->memory);
    return true;
}

bool vliw_draw(const VliwContext *context, const VliwKernel *kernel, uint64_t seed,
               uint32_t *memory) {
    Drawing drawing = {
        kernel->loaded.kernel.workload, {.seed = seed, .wide = context->settings.wide}, memory};
    Error error;
    return guard_run(GUARD_FREES, draw, &drawing, &error);
}
