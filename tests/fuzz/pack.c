// A program to pack. Packing runs its result beside the original, and the two must not differ.
#include "api/pack/pack.h"
#include "api/load.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_BUNDLES = 100 };

void fuzz_target(void) {
    static const uint32_t image[32] = {3, 1, 4, 1, 5, 9, 2, 6, 0, UINT32_MAX, 1U << 31, 17};
    Settings load = small_walk();
    PackOptions options = {.contract = CONTRACT_EXACT,
                           .image = image,
                           .image_words = COUNT_OF(image),
                           .max_cycles = 200,
                           .flow.search = {.effort = 1, .jobs = 1}};
    Loaded loaded;
    Error error;
    if (!load_file(&loaded, INPUT_FILE ".vasm", &load, &error))
        return;
    Packed packed = {0};
    if (loaded.kernel.program.bundles.count <= MOST_BUNDLES &&
        !pack_kernel(&loaded.kernel, &options, &packed, &error))
        require_fair_refusal(&error);
    program_free(&packed.program);
    loaded_free(&loaded);
}
