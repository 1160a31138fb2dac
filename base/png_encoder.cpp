#include "stage/pictures/picture_decoder.hpp"

#include <fmt/core.h>
#include <png.h>

#include <algorithm>

#include "base/error.hpp"

namespace oscar {

std::string png_of(const Image& image, bool with_alpha) {
    std::vector<std::uint8_t> rgb(with_alpha ? 0 : image.pixels.size() / Image::channels * 3);
    for (std::size_t i = 0; i < rgb.size() / 3; ++i)
        std::copy_n(&image.pixels[i * Image::channels], 3, &rgb[i * 3]);
    png_image png{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(image.size.width),
                  .height = static_cast<png_uint_32>(image.size.height),
                  .format = with_alpha ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB,
                  .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(png);
    std::string bytes(length, '\0');
    if (png_image_write_to_memory(&png, bytes.data(), &length, 0, (with_alpha ? image.pixels : rgb).data(), 0,
                                  nullptr) == 0) {
        throw Error(fmt::format("cannot make a PNG: {}", png.message));
    }
    bytes.resize(length);
    return bytes;
}

}  // namespace oscar
