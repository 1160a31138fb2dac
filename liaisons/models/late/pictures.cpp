#include <stb_image.h>

#include <climits>
#include <memory>

#include "base/late_library.hpp"
#include "liaisons/models/formats/model_formats.hpp"

namespace oscar {

Image decode_picture(const ModelPicture& picture) {
    const auto* bytes = reinterpret_cast<const stbi_uc*>(picture.bytes.data());
    const auto length = static_cast<int>(std::min<std::size_t>(picture.bytes.size(), INT_MAX));
    Size size{0, 0};
    const bool is_picture = stbi_info_from_memory(bytes, length, &size.width, &size.height, nullptr) != 0;
    if (is_picture && std::max(size.width, std::abs(size.height)) > Size::longest_side)
        throw Error("this picture is more than 16384 pixels wide or high");
    const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
        stbi_load_from_memory(bytes, length, &size.width, &size.height, nullptr, Image::channels),
        stbi_image_free);
    if (!pixels || size.width < 1 || size.height < 1)
        throw Error(is_picture ? "this picture is damaged" : "this is no PNG, JPEG, BMP, TGA or GIF picture");
    Image image(size);
    std::copy_n(pixels.get(), image.pixels.size(), image.pixels.begin());
    return image;
}
OSCAR_LATE_EXPORT(decode_picture);

}  // namespace oscar
