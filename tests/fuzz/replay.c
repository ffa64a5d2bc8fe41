/* Stands in for libFuzzer: runs the fuzzer once on each file that is named. */
#include "fuzz.h"

#include <stdio.h>

int main(int argc, char **argv) {
    static uint8_t data[1 << 20];
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "%s\n", argv[i]);
        FILE *file = fopen(argv[i], "rb");
        require(file, "the input can be opened", NULL);
        size_t size = fread(data, 1, sizeof data, file);
        fclose(file);
        LLVMFuzzerTestOneInput(data, size);
    }
    return argc < 2;
}
