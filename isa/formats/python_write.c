// Writes a take-home file that holds one program.
#include "isa/formats/formats.h"
#include "isa/formats/python.h"
#include "isa/formats/reader.h"
#include "support/json.h"

static void sign(char signature[SIGNATURE_LENGTH + 1], const char *rest) {
    uint32_t hash = 0x811C9DC5; // FNV-1a
    for (; *rest; rest++)
        if (*rest != '\r')
            hash = (hash ^ (unsigned char)*rest) * 0x01000193;
    snprintf(signature, SIGNATURE_LENGTH + 1, PYTHON_SIGNATURE, hash);
}

bool python_is_ours(const char *text) {
    char signature[SIGNATURE_LENGTH + 1];
    sign(signature, text + strnlen(text, SIGNATURE_LENGTH));
    return strncmp(text, signature, SIGNATURE_LENGTH) == 0;
}

void python_print_refusal(Text *text, Shape shape) {
    text_printf(text,
                "%u, %u, %u):\n"
                "            raise ValueError(\"this kernel is for --height %u --rounds %u "
                "--batch %u\")\n",
                shape.height, shape.rounds, shape.batch, shape.height, shape.rounds, shape.batch);
}

static void print_builder(Text *text, const Program *program) {
    text_add(text, PYTHON_CLASS);
    Directives directives = program_directives(program);
    text_add(text, directives.count ? PYTHON_DIRECTIVES_START : "");
    for (unsigned i = 0; i < directives.count; i++)
        text_printf(text, PYTHON_DIRECTIVE "\"%s\",\n", directives.lines[i]);
    text_add(text, directives.count ? PYTHON_DIRECTIVES_END : "");
    text_add(text, PYTHON_METHODS);
    if (program->has_shape) {
        text_add(text, PYTHON_SHAPE_TEST);
        python_print_refusal(text, program->shape);
    }
}

void program_print_python(Text *text, const Program *program) {
    size_t start = text->length;
    text_add_repeated(text, " ", SIGNATURE_LENGTH);
    text_add(text, "\n#\n"); // Python would take a comment on line 2 for an encoding
    ARRAY_EACH (const StringId, comment, program->comments)
        text_printf(text, "#%s%s\n", *comment ? " " : "", program_string(program, *comment));
    if (program->has_contract)
        text_printf(text, "# " PYTHON_CONTRACT "%s\n", contract_names[program->contract]);
    print_builder(text, program);
    text_add(text, PYTHON_NAMES_START);
    ARRAY_EACH (const ScratchName, name, program->names) {
        text_printf(text, "    %u: (", name->address);
        json_quote(text, program_string(program, name->name));
        text_printf(text, ", %u),\n", name->length);
    }
    text_add(text, PYTHON_NAMES_END);
    python_print_bundles(text, program);
    char signature[SIGNATURE_LENGTH + 1];
    sign(signature, text->chars + start + SIGNATURE_LENGTH);
    memcpy(text->chars + start, signature, SIGNATURE_LENGTH);
}
