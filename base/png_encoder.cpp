#include "base/png_encoder.hpp"

#include <fmt/core.h>
#include <png.h>

#include <algorithm>
#include <vector>

#include "base/error.hpp"

namespace oscar::inline base {

std::string png_of(std::span<const std::uint8_t> rgba, int width, bool with_alpha) {
    constexpr std::size_t channels = 4;
    const std::size_t pixels = rgba.size() / channels;
    std::vector<std::uint8_t> rgb(with_alpha ? 0 : pixels * 3);
    for (std::size_t i = 0; i < rgb.size() / 3; ++i) std::copy_n(&rgba[i * channels], 3, &rgb[i * 3]);
    png_image png{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(width > 0 ? pixels / width : 0),
                  .format = with_alpha ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB,
                  .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(png);
    std::string bytes(length, '\0');
    if (png_image_write_to_memory(&png, bytes.data(), &length, 0, with_alpha ? rgba.data() : rgb.data(), 0,
                                  nullptr) == 0) {
        throw Error(fmt::format("cannot make a PNG: {}", png.message));
    }
    bytes.resize(length);
    return bytes;
}

}  // namespace oscar::inline base
