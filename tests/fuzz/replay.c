// In place of libFuzzer: runs a target once on each file of the folder that is named.
#include "tests/fuzz/fuzz.h"

#include <glob.h>
#include <stdio.h>

int main(int argc, char **argv) {
    require(argc == 2, "name a folder of inputs");
    Text pattern = {0};
    text_printf(&pattern, "%s/*", argv[1]);
    glob_t found;
    require(glob(pattern.chars, 0, NULL, &found) == 0, "there are no inputs");
    for (char **path = found.gl_pathv; *path; path++) {
        static uint8_t bytes[1 << 16];
        fprintf(stderr, "%s\n", *path);
        FILE *stream = fopen(*path, "rb");
        require(stream, "cannot read the input");
        size_t count = fread(bytes, 1, sizeof bytes, stream);
        require(count < sizeof bytes, "the input is too long");
        fclose(stream);
        LLVMFuzzerTestOneInput(bytes, count);
    }
    globfree(&found);
    text_free(&pattern);
    return 0;
}
