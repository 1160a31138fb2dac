#include "frameclerk/frame_clerk.hpp"

#include <zstd.h>

#include "base/archive.hpp"
#include "base/build_identity.hpp"

namespace oscar {

Digest frame_key(Shot shot, GeometryStore& geometry, const std::string& renderer_version) {
    // Whatever is not cleared here is in the key, so a new field cannot be forgotten.
    shot.time = 0;
    shot.overlays.clear();
    shot.other_cameras.clear();
    shot.camera.identity = 0;
    for (DistantLight& light : shot.lights) light.identity = 0;
    std::vector<Digest> geometry_keys;
    for (Instance& instance : shot.instances) {
        geometry_keys.push_back(geometry.key(instance.geometry));
        instance.geometry = {};
        instance.identity = 0;
    }
    return hash_of(build_identity(), renderer_version, Shot::version, shot, geometry_keys);
}

std::string packed_image(const Image& image) {
    constexpr int quick_level = 1;
    std::string entry = to_bytes(image.size);
    entry.resize(sizeof(Size) + ZSTD_compressBound(image.pixels.size()));
    const std::size_t packed = ZSTD_compress(&entry[sizeof(Size)], entry.size() - sizeof(Size),
                                             image.pixels.data(), image.pixels.size(), quick_level);
    entry.resize(sizeof(Size) + (ZSTD_isError(packed) == 0 ? packed : 0));
    return entry;
}

std::optional<Image> unpacked_image(std::string_view bytes) {
    Image image(from_bytes<Size>(bytes));
    const std::string_view packed = bytes.substr(sizeof(Size));
    const std::size_t unpacked =
        ZSTD_decompress(image.pixels.data(), image.pixels.size(), packed.data(), packed.size());
    return unpacked == image.pixels.size() ? std::optional(std::move(image)) : std::nullopt;
}

std::optional<Image> FrameClerk::find(const Digest& key) const {
    const std::optional<std::string> entry = store_.find(key);
    return entry ? unpacked_image(*entry) : std::nullopt;
}

void FrameClerk::keep(const Digest& key, const Image& image) {
    if (store_.is_writable()) store_.keep(key, packed_image(image));
}

}  // namespace oscar
