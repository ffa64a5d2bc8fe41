#include "scene/lights/builder.h"

bool add_choices(Tables *tables, Choices *choices, int32_t rows, int32_t count, KilnError *error) {
    size_t length = (size_t)rows * ((size_t)count + 1) + 1;
    choices->count = count;
    return tables_add(tables, &choices->sums, length, sizeof(float), error) &&
           tables_add(tables, &choices->guide, length, sizeof(int32_t), error);
}

double fill_choices(const Choices *choices, int32_t row, const double *weights) {
    int32_t count = choices->count;
    size_t start = (size_t)row * ((size_t)count + 1);
    float *sums = (float *)choices->sums + start;
    int32_t *guide = (int32_t *)choices->guide + start;
    double total = 0, running = 0;
    for (int32_t i = 0; i < count; i++) total += weights[i];
    for (int32_t i = 0; i < count; i++) {
        running += weights[i];
        sums[i + 1] = total > 0 ? (float)(int32_t)(running / total * 0x1p24 + 0.5) * 0x1p-24f : 1;
    }
    /* Item i is chosen by the numbers from sums[i] on. Their cells are found as transport finds them. */
    int32_t cell = 0;
    for (int32_t i = 0; i < count; i++) {
        if (sums[i + 1] == sums[i]) continue;
        int32_t last = sums[i + 1] == 1 ? count : (int32_t)((sums[i + 1] - 0x1p-24f) * (float)count);
        while (cell <= last) guide[cell++] = i;
    }
    return total;
}
