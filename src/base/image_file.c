#include "base/image_file.h"

#include "base/image_module.h"
#include "base/module.h"

static const ImageModule *load_module(Place place, KilnError *error) {
    return module_symbol("images", "kiln_image_module", "OpenImageIO", place, error);
}

bool image_file_read(const char *path, Place place, Arena *arena, ImageFile *image, KilnError *error) {
    const ImageModule *module = load_module(place, error);
    return module && module->read(path, place, arena, image, error);
}

bool image_file_write(const char *path, const ImageFile *image, KilnError *error) {
    const ImageModule *module = load_module((Place){path, 0}, error);
    return module && module->write(path, image, error);
}
