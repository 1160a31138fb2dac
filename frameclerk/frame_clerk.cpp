#include "frameclerk/frame_clerk.hpp"

#include <zstd.h>

#include <utility>
#include "base/archive.hpp"
#include "base/build_identity.hpp"

namespace oscar {

namespace {

/// Those of the steps that lie between two recipes' times, which only motion blur draws.
void add_steps_between(const Recipe& from, const Recipe& to, GeometryStore& geometry,
                       std::vector<Digest>& keys) {
    if (from.data.is_empty() || from.data != to.data) return;
    const DataSource& data = geometry.source(from.source.name, from.data);
    const std::size_t last = data.moment(std::max(from.time, to.time)).step;
    for (std::size_t step = data.moment(std::min(from.time, to.time)).step + 1; step <= last; ++step)
        keys.push_back(
            hash_of(data.step(step).key(), (data.times()[step] - from.time) / (to.time - from.time)));
}

}  // namespace

Digest frame_key(Shot shot, GeometryStore& geometry, const std::string& renderer_version) {
    // Whatever is not cleared here is in the key, so a new field cannot be forgotten.
    std::vector<Digest> geometry_keys;
    const auto clear_instance = [&](Instance& instance) {
        geometry_keys.push_back(geometry.key(std::exchange(instance.geometry, {})));
        instance.identity = 0;
        instance.name.clear();
        instance.way.clear();
    };
    const auto clear_rig = [](View& camera, std::vector<Shine>& lights) {
        camera.identity = 0;
        camera.shutter = 0;
        for (Shine& light : lights) light.identity = 0;
    };
    shot.time = 0;
    shot.overlays.clear();
    shot.other_cameras.clear();
    for (Glimpse& glimpse : shot.earlier) {
        clear_rig(glimpse.camera, glimpse.lights);
        for (auto& [place, instance] : glimpse.changed) {
            add_steps_between(instance.geometry, shot.instances[place].geometry, geometry, geometry_keys);
            clear_instance(instance);
        }
    }
    clear_rig(shot.camera, shot.lights);
    for (Instance& instance : shot.instances) clear_instance(instance);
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
