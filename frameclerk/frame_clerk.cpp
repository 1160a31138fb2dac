#include "frameclerk/frame_clerk.hpp"

#include <zstd.h>

#include "base/archive.hpp"
#include "base/build_identity.hpp"

namespace oscar {

Digest frame_key(Shot shot, GeometryStore& geometry, const std::string& renderer_version) {
    // Whatever is not cleared here is in the key, so a new field cannot be forgotten.
    shot.time = 0;
    shot.captions.clear();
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

std::optional<Image> FrameClerk::find(const Digest& key) const {
    const std::optional<std::string> entry = store_.find(key);
    if (!entry) return std::nullopt;
    Image image(from_bytes<Size>(*entry));
    const std::string_view packed = std::string_view(*entry).substr(sizeof(Size));
    const std::size_t unpacked =
        ZSTD_decompress(image.pixels.data(), image.pixels.size(), packed.data(), packed.size());
    return unpacked == image.pixels.size() ? std::optional(std::move(image)) : std::nullopt;
}

void FrameClerk::keep(const Digest& key, const Image& image) {
    if (!store_.is_writable()) return;
    constexpr int quick_level = 1;
    std::string entry = to_bytes(image.size);
    entry.resize(sizeof(Size) + ZSTD_compressBound(image.pixels.size()));
    const std::size_t packed = ZSTD_compress(&entry[sizeof(Size)], entry.size() - sizeof(Size),
                                             image.pixels.data(), image.pixels.size(), quick_level);
    if (ZSTD_isError(packed) == 0) store_.keep(key, std::string_view(entry).substr(0, sizeof(Size) + packed));
}

}  // namespace oscar
