#include "tests/fuzz/fuzz.h"

#include "isa/formats/formats.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_BUNDLES_TO_PRINT = 1000 };

static struct {
    const uint8_t *bytes;
    size_t count;
} files[2];

// The linker's --wrap sends every call of source_read to serve_file.
typedef bool Reader(Source *source, const char *path, size_t max_bytes, Error *error);
Reader read_file __asm__("__real_source_read");
Reader serve_file __asm__("__wrap_source_read");

bool serve_file(Source *source, const char *path, size_t max_bytes, Error *error) {
    bool is_other = strncmp(path, INPUT_FILE, strlen(INPUT_FILE)) != 0;
    int file = memfd_create("fuzz", 0);
    require(write(file, files[is_other].bytes, files[is_other].count) >= 0, "cannot serve a file");
    char served[32];
    snprintf(served, sizeof served, "/proc/self/fd/%d", file);
    bool is_read = read_file(source, served, max_bytes, error);
    close(file);
    return is_read;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    const uint8_t *feed = count ? memchr(bytes, '\f', count) : NULL;
    files[0].bytes = bytes;
    files[0].count = feed ? (size_t)(feed - bytes) : count;
    files[1].bytes = feed ? feed + 1 : bytes;
    files[1].count = feed ? count - files[0].count - 1 : 0;
    fuzz_target();
    return 0;
}

void require(bool holds, const char *otherwise) {
    if (holds)
        return;
    fprintf(stderr, "%s\n", otherwise);
    abort();
}

void require_fair_refusal(const Error *error) {
    const char *message = error->message;
    bool has_place = strncmp(message, "/proc/", strlen("/proc/")) == 0; // it then quotes the input
    require(*message, "a refusal has no message");
    static const char *const confessions[] = {"is a bug", "internal error", "wrong with "};
    for (size_t i = 0; i < COUNT_OF(confessions); i++)
        require(has_place || !strstr(message, confessions[i]), message);
}

Settings small_walk(void) {
    Settings options = settings_default();
    options.shape = (Shape){.height = 2, .rounds = 2, .batch = 8};
    options.given = GIVEN_SHAPE;
    return options;
}

typedef void Printer(Text *text, const Program *program);
typedef bool Parser(Program *program, const Source *source, const Machine *machine, Error *error);

static void require_same_after(Printer *print, Parser *parse, const Kernel *kernel) {
    Text printed = {0}, before = {0}, after = {0};
    Program copy = {0};
    Error error;
    print(&printed, &kernel->program);
    Source source = {"printed", text_string(&printed), printed.length};
    require(parse(&copy, &source, &kernel->machine, &error), error.message);
    program_print_json(&before, &kernel->program);
    program_print_json(&after, &copy);
    require(strcmp(before.chars, after.chars) == 0, "the program changed on its way through text");
    program_free(&copy);
    text_free(&printed);
    text_free(&before);
    text_free(&after);
}

void fuzz_round_trip(const char *path) {
    Settings options = small_walk();
    Loaded loaded;
    Error error;
    if (!load_file(&loaded, path, &options, &error))
        return;
    if (loaded.kernel.program.bundles.count <= MOST_BUNDLES_TO_PRINT) {
        require_same_after(program_print_assembly, program_parse_assembly, &loaded.kernel);
        require_same_after(program_print_json, program_parse_json, &loaded.kernel);
        Text python = {0};
        program_print_python(&python, &loaded.kernel.program);
        require(python_is_ours(python.chars), "the Python does not match its checksum");
        text_free(&python);
    }
    loaded_free(&loaded);
}
