// JSON, as a program and as a memory image.
#include "isa/formats/formats.h"
#include "tests/fuzz/fuzz.h"

void fuzz_target(void) {
    fuzz_round_trip(INPUT_FILE ".json");
    Image image = {0};
    Error error;
    Source source;
    if (source_read(&source, INPUT_FILE, MAX_PROGRAM_BYTES, &error))
        image_parse(&image, &source, &error);
    source_free(&source);
    ARRAY_FREE(image);
}
