#include "tests/fuzz/fuzz.h"

void fuzz_target(void) {
    fuzz_round_trip(INPUT_FILE ".vasm");
}
