// OpenImageIO has no C interface, so this file gives it one.
#include <OpenImageIO/imageio.h>

#include <algorithm>
#include <array>
#include <vector>

extern "C" {
#include "base/image_module.h"
}

namespace {

constexpr OIIO::imagesize_t MOST_PIXELS = 1 << 29; // a 32K map

bool unreadable(const char *path, Place place, const std::string &cause, KilnError *error) {
    return refuse(error, place, "cannot read the image %s: %s", path,
                  cause.substr(0, cause.find('\n')).c_str());
}

// The channels that give red, green and blue; negative if the file does not say.
std::array<int, 3> colour_channels(const OIIO::ImageSpec &spec) {
    const bool grey_and_alpha =
        spec.nchannels == 2 && (spec.alpha_channel == 1 || !spec.format.is_floating_point());
    if (spec.nchannels == 1 || grey_and_alpha) return {0, 0, 0};
    return {spec.channelindex("R"), spec.channelindex("G"), spec.channelindex("B")};
}

bool read_colours(OIIO::ImageInput &input, const std::array<int, 3> &channels, float *rgb) {
    const OIIO::ImageSpec &spec = input.spec();
    const int count = *std::max_element(channels.begin(), channels.end()) + 1;
    if (channels == std::array{0, 1, 2}) return input.read_image(0, 0, 0, count, OIIO::TypeFloat, rgb);
    std::vector<float> stored(spec.image_pixels() * count);
    if (!input.read_image(0, 0, 0, count, OIIO::TypeFloat, stored.data())) return false;
    for (size_t pixel = 0; pixel < spec.image_pixels(); pixel++)
        for (const int channel : channels) *rgb++ = stored[pixel * count + channel];
    return true;
}

bool read_image(const char *path, Place place, Arena *arena, ImageFile *image, KilnError *error) try {
    OIIO::ImageSpec wishes;
    wishes["oiio:UnassociatedAlpha"] = 1; // colours as stored, not multiplied by alpha
    const auto input = OIIO::ImageInput::open(path, &wishes);
    if (!input) return unreadable(path, place, OIIO::geterror(), error);
    const OIIO::ImageSpec &spec = input->spec();
    if (spec.image_pixels() == 0 || spec.image_pixels() > MOST_PIXELS || spec.depth != 1)
        return unreadable(path, place, "it must be flat and have from 1 to 2^29 pixels", error);
    const std::array<int, 3> channels = colour_channels(spec);
    if (*std::min_element(channels.begin(), channels.end()) < 0)
        return unreadable(path, place, "it has neither one channel nor channels named R, G and B", error);

    auto *rgb = static_cast<float *>(arena_try(arena, spec.image_pixels(), 3 * sizeof(float)));
    if (!rgb) return unreadable(path, place, "there is not enough memory", error);
    if (!read_colours(*input, channels, rgb) || input->has_error())
        return unreadable(path, place, "it is cut short or damaged. " + input->geterror(), error);
    *image = {spec.width, spec.height, 3, nullptr, rgb, !spec.format.is_floating_point()};
    return true;
} catch (const std::exception &exception) {
    return unreadable(path, place, exception.what(), error);
}

bool write_image(const char *path, const ImageFile *image, KilnError *error) try {
    const auto output = OIIO::ImageOutput::create(path);
    if (!output) throw std::runtime_error(OIIO::geterror());
    const bool png = std::string_view(output->format_name()) == "png";
    OIIO::ImageSpec spec(image->width, image->height, image->channel_count,
                         png ? OIIO::TypeUInt8 : OIIO::TypeFloat);
    spec.alpha_channel = -1;
    if (image->channel_names)
        spec.channelnames.assign(image->channel_names, image->channel_names + image->channel_count);
    if (!output->open(path, spec) || !output->write_image(OIIO::TypeFloat, image->values) || !output->close())
        throw std::runtime_error(output->geterror());
    return true;
} catch (const std::exception &exception) {
    return fail(error, KILN_RUN_FAILED, "cannot write %s: %s", path, exception.what());
}

} // namespace

extern "C" const ImageModule kiln_image_module = {read_image, write_image};
