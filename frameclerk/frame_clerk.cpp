#include "frameclerk/frame_clerk.hpp"

#include <zstd.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/archive.hpp"
#include "base/build_identity.hpp"

namespace oscar {

namespace {

/// Those of the steps that lie between two recipes' times, which only motion blur draws.
void add_steps_between(const Recipe& earlier, const Recipe& later, GeometryStore& geometry,
                       std::vector<Digest>& keys) {
    if (earlier.run() == nullptr || later.run() == nullptr) return;
    const RunSource& from = *earlier.run();
    const RunSource& to = *later.run();
    if (from.data != to.data) return;
    const StepSource& data = geometry.steps_of(from);
    const std::size_t last = data.moment(std::max(from.time, to.time)).step;
    for (std::size_t step = data.moment(std::min(from.time, to.time)).step + 1; step <= last; ++step)
        keys.push_back(
            hash_of(data.step_key(step), (data.times()[step] - from.time) / (to.time - from.time)));
}

/// Of a shot whose identities are cleared. `shapes` and `actors` go with its instances.
Traits traits_of(const Shot& shot, std::span<const Digest> shapes, const std::vector<std::string>& actors,
                 std::vector<std::string>& names) {
    Traits traits;
    const auto add = [&](Traits::Side side, const auto&... facts) {
        const std::uint64_t hash = hash_of(facts...).low;
        traits.sides.at(side) = traits.sides.at(side) * 31 + static_cast<std::uint32_t>(hash);
        return hash;
    };
    add(Traits::settings, shot.settings);
    add(Traits::camera, shot.camera);
    add(Traits::lights, shot.studio_lights, shot.ambient, shot.lights, shot.environment, shot.up);
    add(Traits::background, shot.background, shot.background_picture, shot.fog);
    add(Traits::cast, shot.instances.size());
    add(Traits::blur, shot.earlier.size());
    for (std::size_t i = 0; i < shot.instances.size(); ++i) {
        const Instance& instance = shot.instances[i];
        const std::uint64_t all = add(Traits::poses, instance.transform) + add(Traits::shapes, shapes[i]) +
                                  add(Traits::looks, instance.material, instance.shows_only_shadows);
        const auto place = static_cast<std::size_t>(std::ranges::find(names, actors[i]) - names.begin());
        if (actors[i].empty() || place == Traits::most_named) continue;
        if (place == names.size()) names.push_back(actors[i]);
        traits.actors.at(place) += static_cast<std::uint16_t>(all | 1U);
    }
    return traits;
}

}  // namespace

Digest frame_key(Shot shot, GeometryStore& geometry, const std::string& renderer_version, Traits* traits,
                 std::vector<std::string>* names) {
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
    std::vector<std::string> actors;
    for (Instance& instance : shot.instances) {
        if (traits != nullptr) actors.push_back(std::move(instance.name));
        clear_instance(instance);
    }
    if (traits != nullptr && names != nullptr) {
        *traits = traits_of(shot, std::span(geometry_keys).last(actors.size()), actors, *names);
        traits->sides[Traits::program] =
            static_cast<std::uint32_t>(hash_of(build_identity(), renderer_version).low);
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

FrameClerk::FrameClerk(const std::string& cache, Notices& notices)
    : shelves_(cache, notices), notices_(notices) {
    for (const CacheEntry& entry :
         cache.empty() ? std::vector<CacheEntry>() : entries_on(cache, shelf::archives))
        look_also_in(archive_of(cache, entry.key));
}

void FrameClerk::look_also_in(const std::string& archive) {
    Shelves& shelves = archives_.try_emplace(archive, archive, notices_).first->second;
    shelves.frames.stop_writing();
    shelves.stretches.stop_writing();
}

std::optional<std::string> FrameClerk::find_on(KeyedStore Shelves::* shelf, const Digest& key) const {
    std::optional<std::string> entry = (shelves_.*shelf).find(key);
    for (const auto& [folder, archive] : archives_) {
        if (!entry) entry = (archive.*shelf).find(key);
    }
    return entry;
}

bool FrameClerk::has_on(KeyedStore Shelves::* shelf, const Digest& key) const {
    return (shelves_.*shelf).has(key) || std::ranges::any_of(archives_, [&](const auto& archive) {
               return (archive.second.*shelf).has(key);
           });
}

std::optional<Image> FrameClerk::find(const Digest& key) const {
    const std::optional<std::string> entry = find_on(&Shelves::frames, key);
    return entry ? unpacked_image(*entry) : std::nullopt;
}

bool FrameClerk::has(const Digest& key) const {
    return has_on(&Shelves::frames, key);
}

void FrameClerk::keep(const Digest& key, const Image& image) {
    if (shelves_.frames.is_writable()) keep_packed(key, packed_image(image));
}

std::optional<std::string> FrameClerk::find_stretch(const Digest& key) const {
    return find_on(&Shelves::stretches, key);
}

std::vector<std::size_t> FrameClerk::missing_from(const FilmRecord& film) const {
    std::vector<std::size_t> missing;
    std::set<Digest> seen;
    std::size_t place = 0;
    for (const FilmRecord::Stretch& stretch : film.stretches) {
        const bool is_encoded = stretch.key && has_on(&Shelves::stretches, *stretch.key);
        for (; place < film.pictures.size() && film.pictures[place].frame < stretch.first + stretch.count;
             ++place) {
            const Digest key = film.pictures[place].key;
            if (!has(key) && !is_encoded && seen.insert(key).second) missing.push_back(place);
        }
    }
    return missing;
}

}  // namespace oscar
