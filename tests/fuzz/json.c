// JSON, as a program and as a memory image.
#include "isa/formats/formats.h"
#include "tests/fuzz/fuzz.h"

void fuzz_target(void) {
    fuzz_round_trip(INPUT_FILE ".json");
    Image image = {0};
    Error error;
    image_read(&image, INPUT_FILE, &error);
    ARRAY_FREE(image);
}
