// Generates a small tree-walk kernel and saves it, then loads the file, scores it and runs it.
//
//     cc tour.c $(pkg-config --cflags --libs vliw) -o tour
//     ./tour kernel.vasm
#include <vliw.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool generate(VliwContext *vliw, const char *path) {
    VliwKernel *kernel = vliw_generate(vliw, NULL);
    bool is_saved = kernel && vliw_save(vliw, kernel, path);
    vliw_kernel_free(kernel);
    return is_saved;
}

static bool score(VliwContext *vliw, const VliwKernel *kernel) {
    uint64_t cycles;
    if (vliw_score(vliw, kernel, &cycles) != VLIW_OK)
        return false;
    printf("correct in %" PRIu64 " cycles\n", cycles);
    return true;
}

static bool run(VliwContext *vliw, const VliwKernel *kernel) {
    size_t words = vliw_memory_words(kernel);
    uint32_t *memory = calloc(words, sizeof *memory);
    if (!memory)
        abort();
    vliw_draw(vliw, kernel, 123, memory);
    uint32_t before = memory[words - 1];
    bool has_run = vliw_run(vliw, kernel, memory, words, NULL) == VLIW_OK;
    if (has_run)
        printf("the last walker went from %" PRIu32 " to %" PRIu32 "\n", before, memory[words - 1]);
    free(memory);
    return has_run;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: tour FILE.vasm\n", stderr);
        return EXIT_FAILURE;
    }
    VliwContext *vliw = vliw_context_new();
    VliwKernel *kernel = NULL;
    if (vliw_set(vliw, VLIW_HEIGHT, 4) && vliw_set(vliw, VLIW_BATCH, 32) &&
        vliw_set(vliw, VLIW_CONTRACT, VLIW_EXACT) && generate(vliw, argv[1]))
        kernel = vliw_load(vliw, argv[1]);
    bool ok = kernel && score(vliw, kernel) && run(vliw, kernel);
    if (!ok)
        fprintf(stderr, "tour: %s\n", vliw_message(vliw));
    vliw_kernel_free(kernel);
    vliw_context_free(vliw);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
