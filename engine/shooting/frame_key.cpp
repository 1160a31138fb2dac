#include "engine/shooting/frame_key.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "base/archive.hpp"
#include "base/build_identity.hpp"
#include "geometry/store/geometry_store.hpp"

namespace oscar::engine {

namespace {

/// Adds the keys of the steps that lie between two recipes' times, which only motion blur draws.
void add_steps_between(const Recipe& earlier, const Recipe& later, geometry::GeometryStore& geometry,
                       std::vector<Digest>& keys) {
    if (earlier.run() == nullptr || later.run() == nullptr) return;
    const RunSource& from = *earlier.run();
    const RunSource& to = *later.run();
    if (from.data != to.data) return;
    const geometry::StepSource& data = geometry.steps_of(from);
    const std::size_t last = data.moment(std::max(from.time, to.time)).step;
    for (std::size_t step = data.moment(std::min(from.time, to.time)).step + 1; step <= last; ++step)
        keys.push_back(hash_of(data.step_key(step, from.preparation.wanted_fields),
                               (data.times()[step] - from.time) / (to.time - from.time)));
}

/// The shot's identities must have been cleared. `shapes` and `actors` are parallel to its instances.
frameclerk::ShotFingerprint fingerprint_of(const Shot& shot, std::span<const Digest> shapes,
                                           const std::vector<std::string>& actors,
                                           std::vector<std::string>& names) {
    frameclerk::ShotFingerprint fingerprint;
    const auto add = [&](frameclerk::ShotFingerprint::Aspect aspect, const auto&... values) {
        const std::uint64_t hash = hash_of(values...).low;
        fingerprint.aspects.at(aspect) =
            fingerprint.aspects.at(aspect) * 31 + static_cast<std::uint32_t>(hash);
        return hash;
    };
    add(frameclerk::ShotFingerprint::settings, shot.settings);
    add(frameclerk::ShotFingerprint::camera, shot.camera);
    add(frameclerk::ShotFingerprint::lights, shot.studio_lights, shot.ambient, shot.lights, shot.environment,
        shot.up);
    add(frameclerk::ShotFingerprint::background, shot.background, shot.background_picture,
        shot.background_video, shot.background_distance, shot.fog);
    add(frameclerk::ShotFingerprint::cast, shot.instances.size());
    add(frameclerk::ShotFingerprint::blur, shot.shutter_samples.size());
    for (std::size_t i = 0; i < shot.instances.size(); ++i) {
        const Instance& instance = shot.instances[i];
        const std::uint64_t instance_hash =
            add(frameclerk::ShotFingerprint::poses, instance.transform) +
            add(frameclerk::ShotFingerprint::shapes, shapes[i]) +
            add(frameclerk::ShotFingerprint::materials, instance.material, instance.shows_only_shadows);
        const auto index = static_cast<std::size_t>(std::ranges::find(names, actors[i]) - names.begin());
        if (actors[i].empty() || index == frameclerk::ShotFingerprint::max_named_actors) continue;
        if (index == names.size()) names.push_back(actors[i]);
        fingerprint.actors.at(index) += static_cast<std::uint16_t>(instance_hash | 1U);
    }
    return fingerprint;
}

}  // namespace

Digest frame_key(Shot shot, geometry::GeometryStore& geometry, const std::string& renderer_version,
                 frameclerk::ShotFingerprint* fingerprint, std::vector<std::string>* names) {
    // Whatever is not cleared here is in the key, so a new field cannot be forgotten.
    std::vector<Digest> geometry_keys;
    std::map<Identity, Identity> ghosts{{0, 0}};
    const auto clear_instance = [&](Instance& instance) {
        instance.material.ghost = ghosts.try_emplace(instance.material.ghost, ghosts.size()).first->second;
        geometry_keys.push_back(geometry.key(std::exchange(instance.geometry, {})));
        instance.identity = 0;
        instance.name.clear();
        instance.motion_path.clear();
    };
    const auto clear_camera_and_lights = [](Camera& camera, std::vector<Light>& lights) {
        camera.identity = 0;
        camera.shutter = 0;
        for (Light& light : lights) light.identity = 0;
    };
    shot.time = 0;
    shot.overlays.clear();
    shot.other_cameras.clear();
    if (shot.background_video) shot.background_video->file.path.clear();
    for (ShutterSample& sample : shot.shutter_samples) {
        clear_camera_and_lights(sample.camera, sample.lights);
        for (auto& [index, instance] : sample.changed) {
            add_steps_between(instance.geometry, shot.instances[index].geometry, geometry, geometry_keys);
            clear_instance(instance);
        }
    }
    clear_camera_and_lights(shot.camera, shot.lights);
    std::vector<std::string> actors;
    for (Instance& instance : shot.instances) {
        if (fingerprint != nullptr) actors.push_back(std::move(instance.name));
        clear_instance(instance);
    }
    if (fingerprint != nullptr && names != nullptr) {
        *fingerprint = fingerprint_of(shot, std::span(geometry_keys).last(actors.size()), actors, *names);
        fingerprint->aspects[frameclerk::ShotFingerprint::program] =
            static_cast<std::uint32_t>(hash_of(build_identity(), renderer_version).low);
    }
    return hash_of(build_identity(), renderer_version, Shot::version, shot, geometry_keys);
}

}  // namespace oscar::engine
