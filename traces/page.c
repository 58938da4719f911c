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

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

// The modules become one plain script, which unlike a module runs before the rest of the page has
// been read. So their imports and exports are dropped.
static void write_module(FILE *stream, const char *text) {
    while (*text) {
        if (starts_with(text, "import "))
            text = strchr(text, ';') + 1;
        else if (starts_with(text, "export "))
            text += strlen("export ");
        size_t length = strcspn(text, "\n");
        length += text[length] == '\n';
        fwrite(text, 1, length, stream);
        text += length;
    }
}

static Json *open_data(FILE *stream, const char *id) {
    fprintf(stream, "<script type=\"application/json\" id=\"%s\">", id);
    return json_to_html(stream);
}

static void close_data(FILE *stream, Json *json) {
    json_finish(json);
    fputs("</script>\n", stream);
}

static void write_kernels(FILE *stream, const Trace *traces, size_t count) {
    Json *json = open_data(stream, "kernels");
    json_open_array(json, NULL);
    for (size_t i = 0; i < count; i++)
        page_data_write_kernel(json, &traces[i]);
    json_close_array(json);
    close_data(stream, json);
}

void trace_write_page(FILE *stream, const Trace *traces, size_t count) {
    const char *template = write_until(stream, trace_embedded_file("page.html"), "@style@");
    fputs(trace_embedded_file("page.css"), stream);
    template = write_until(stream, template, "@kernels@");
    write_kernels(stream, traces, count);
    template = write_until(stream, template, "@script@");
    for (const EmbeddedFile *module = trace_page_modules; module->name; module++)
        write_module(stream, module->text);
    template = write_until(stream, template, "@details@");
    for (size_t i = 0; i < count; i++) {
        char id[32];
        snprintf(id, sizeof id, "details-%zu", i);
        Json *json = open_data(stream, id);
        page_data_write_details(json, &traces[i]);
        close_data(stream, json);
    }
    fputs(template, stream);
}
