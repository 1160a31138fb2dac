#include "engine/shooting/frame_key.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/archive.hpp"
#include "base/build_identity.hpp"
#include "geometry/store/geometry_store.hpp"

namespace oscar {

namespace {

/// Adds the keys of the steps that lie between two recipes' times, which only motion blur draws.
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

/// The shot's identities must have been cleared. `shapes` and `actors` are parallel to its instances.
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
        const auto index = static_cast<std::size_t>(std::ranges::find(names, actors[i]) - names.begin());
        if (actors[i].empty() || index == Traits::most_named) continue;
        if (index == names.size()) names.push_back(actors[i]);
        traits.actors.at(index) += static_cast<std::uint16_t>(all | 1U);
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
        for (auto& [index, instance] : glimpse.changed) {
            add_steps_between(instance.geometry, shot.instances[index].geometry, geometry, geometry_keys);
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

}  // namespace oscar
