// Assembles the viewer from the template, the style sheet, the modules and the runs' data.
#include "support/embed.h"
#include "traces/page_data.h"

#include <string.h>

// The viewer's modules, each after those that it needs when it loads.
extern const EmbeddedFile trace_page_modules[];
extern const EmbeddedFile trace_other_files[];

const char *trace_embedded_file(const char *name) {
    const EmbeddedFile *file = trace_other_files;
    while (file->name && strcmp(file->name, name) != 0)
        file++;
    return file->text;
}

// Writes the template up to a marker, and returns what follows the marker.
static const char *write_until(FILE *stream, const char *template, const char *marker) {
    const char *found = strstr(template, marker);
    fwrite(template, 1, (size_t)(found - template), stream);
    return found + strlen(marker);
}

// The modules become one, so their imports of each other are dropped.
static void write_module(FILE *stream, const char *text) {
    for (const char *import; (import = strstr(text, "\nimport ")); text = strchr(import, ';') + 1)
        fwrite(text, 1, (size_t)(import - text), stream);
    fputs(text, stream);
}

// With no "<" in it, no string can end the script element or open a comment.
static void write_json(FILE *stream, const char *id, Text *text) {
    fprintf(stream, "<script type=\"application/json\" id=\"%s\">", id);
    const char *rest = text_string(text);
    for (const char *bracket; (bracket = strchr(rest, '<')); rest = bracket + 1) {
        fwrite(rest, 1, (size_t)(bracket - rest), stream);
        fputs("\\u003c", stream);
    }
    fputs(rest, stream);
    fputs("</script>\n", stream);
    text_free(text);
}

static void write_data(FILE *stream, const Trace *traces, size_t count) {
    Text kernels_text = {0};
    Json *kernels = json_to_text(&kernels_text);
    json_open_array(kernels, NULL);
    for (size_t i = 0; i < count; i++) {
        Text details_text = {0};
        Json *details = json_to_text(&details_text);
        page_data_write(kernels, details, &traces[i]);
        json_finish(details);
        char id[32];
        snprintf(id, sizeof id, "details-%zu", i);
        write_json(stream, id, &details_text);
    }
    json_close_array(kernels);
    json_finish(kernels);
    write_json(stream, "kernels", &kernels_text);
}

void trace_write_page(FILE *stream, const Trace *traces, size_t count) {
    const char *template = write_until(stream, trace_embedded_file("page.html"), "@style@");
    fputs(trace_embedded_file("page.css"), stream);
    template = write_until(stream, template, "@kernels@");
    write_data(stream, traces, count);
    template = write_until(stream, template, "@script@");
    for (const EmbeddedFile *module = trace_page_modules; module->name; module++)
        write_module(stream, module->text);
    fputs(template, stream);
}
