#include "api/save.h"

#include "support/json.h"

#include <regex.h>
#include <sys/stat.h>

// Enough of a file's start to tell what it is.
enum { SNIFFED_BYTES = 1 << 16 };

// Files that a writer of another format has no business replacing.
static const struct {
    const char *extension, *description;
} known_formats[] = {
    {".py", "a Python file"}, {".vk", "a kernel source"}, {".vasm", "an assembly file"},
    {".yaml", "a YAML file"}, {".yml", "a YAML file"},
};

// A line that Python or a .vk source is all but sure to have, and that nothing else we write has.
static const char code_line[] =
    "^(\xEF\xBB\xBF)?((class|def) +[A-Za-z_][A-Za-z_0-9]* *[(:]|(import|from) +[A-Za-z_.]|"
    "#!.*python|(void|word|vec) +[A-Za-z_][A-Za-z_0-9]* *\\()";

static bool starts_like_code(const char *path) {
    char start[SNIFFED_BYTES] = "";
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return false;
    start[fread(start, 1, sizeof start - 1, stream)] = '\0';
    fclose(stream);
    regex_t pattern;
    if (regcomp(&pattern, code_line, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        return true;
    // A page holds scripts, and may hold the source that it shows.
    bool is_code = *start != '<' && regexec(&pattern, start, 0, NULL, 0) == 0;
    regfree(&pattern);
    return is_code;
}

static bool is_our_python(const char *path) {
    Source source;
    Error ignored;
    bool is_ours =
        source_read(&source, path, MAX_PROGRAM_BYTES, &ignored) && python_is_ours(source.text);
    source_free(&source);
    return is_ours;
}

static bool is_input(const char *path, const Settings *settings) {
    if (settings->inputs)
        ARRAY_EACH (char *const, input, *settings->inputs)
            if (paths_are_same(path, *input))
                return true;
    return false;
}

// What the file is, if it must be kept; otherwise null.
static const char *reason_to_keep(const char *real, const char *extension,
                                  const Settings *settings) {
    if (is_input(real, settings))
        return "an input";
    bool writes_yaml = strcmp(extension, ".yaml") == 0;
    for (size_t i = 0; i < COUNT_OF(known_formats); i++) {
        const char *own = known_formats[i].extension;
        bool is_same = strcmp(own, extension) == 0 || (writes_yaml && strcmp(own, ".yml") == 0);
        if (path_has_extension(real, own) && !is_same)
            return known_formats[i].description;
    }
    if ((path_has_extension(real, ".py") || starts_like_code(real)) && !is_our_python(real))
        return "code that was not written by vliw, or has been edited since";
    return NULL;
}

static bool may_replace(const char *path, const char *extension, const Settings *settings,
                        Error *error) {
    if (settings->force || !file_has_contents(path))
        return true;
    char *real = path_resolve(path);
    const char *reason = reason_to_keep(real, extension, settings);
    if (reason) {
        struct stat status;
        bool is_link = lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
        error_raise(error, ERROR_PROTECTED, "%s%s%s%s is %s, so choose another name", path,
                    is_link ? " leads to " : "", is_link ? real : "", is_link ? ", which" : "",
                    reason);
        error_remedy(error, "force", "replaces it");
    }
    memory_free(real);
    return !reason;
}

bool save_check(const char *path, const char *extension, const Settings *settings, Error *error) {
    return may_replace(path, extension, settings, error) && file_can_write(path, error);
}

static const char *extension_of(Format format) {
    return format == FORMAT_PYTHON ? ".py" : format == FORMAT_ASSEMBLY ? ".vasm" : ".json";
}

bool save_check_program(const char *path, const Settings *settings, Error *error) {
    Format format;
    return format_of_output(path, &format, error) &&
           save_check(path, extension_of(format), settings, error);
}

bool save_check_distinct(const char *path, const char *other, Error *error) {
    return !path || !other || !paths_are_same(path, other) ||
           error_raise(error, ERROR_PROTECTED, "two outputs would be written to one file, %s",
                       path);
}

bool save_text(const char *path, const char *extension, const Text *text, const Settings *settings,
               Error *error) {
    return may_replace(path, extension, settings, error) &&
           file_write(path, text->chars, text->length, error);
}

bool save_program(const char *path, const Program *program, const Settings *settings,
                  Error *error) {
    Format format;
    if (!format_of_output(path, &format, error))
        return false;
    Text text = {0};
    program_print(&text, program, format);
    bool is_saved = program_check_size(program, text.length, error) &&
                    save_text(path, extension_of(format), &text, settings, error);
    text_free(&text);
    return is_saved;
}

bool save_image(const char *path, const uint32_t *words, size_t count, const Settings *settings,
                Error *error) {
    Text text = {0};
    Json *json = json_to_text(&text);
    json_words(json, NULL, words, count);
    json_finish(json);
    text_add_char(&text, '\n');
    bool is_saved = save_text(path, ".json", &text, settings, error);
    text_free(&text);
    return is_saved;
}
