// Reads a memory image.
#include "isa/formats/formats.h"
#include "support/json.h"

typedef struct {
    Image *image;
    const Source *source;
} ImageParser;

static bool visit_image(void *context, const JsonToken *token, Error *error) {
    const ImageParser *parser = context;
    if (token->depth == 0 && (token->kind == JSON_ARRAY || token->kind == JSON_END))
        return true;
    if (token->depth == 0 || token->kind != JSON_INTEGER)
        return error_at(error, parser->source, token->offset,
                        "a memory image is one array of integers");
    if (token->integer.clamped != token->integer.word)
        return error_at(error, parser->source, token->offset,
                        "word %zu is outside 0..4294967295 (upstream tolerates this)",
                        parser->image->count);
    if (parser->image->count == MAX_MEMORY_WORDS)
        return error_at(error, parser->source, token->offset, "more than the limit of %s words",
                        grouped(MAX_MEMORY_WORDS).chars);
    ARRAY_PUSH(*parser->image, token->integer.word);
    return true;
}

bool image_parse(Image *image, const Source *source, Error *error) {
    ImageParser parser = {image, source};
    return json_read(source, visit_image, &parser, error);
}
