#include "renderers/blur/motion_vectors.hpp"

#include "renderers/common/plate.hpp"
#include "stage/shutter.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

Vectors transformed(const glm::mat4x3& matrix, const Vectors& points) {
    return glm::mat3(matrix) * points + matrix[3];
}

/// From camera space to pixels right and down from the centre, which are still to be divided by z.
Mat4 pixel_projection(const Scenery& scenery, bool is_orthographic) {
    Mat4 projection =
        scaling(Vec3(1 / scenery.pixel_size, -1 / scenery.pixel_size, is_orthographic ? 0 : -1));
    projection[3].z = is_orthographic ? 1 : 0;
    return projection;
}

std::size_t index_in_shot(const Scenery& scenery, const Scenery::SceneInstance& object) {
    return object.instance - scenery.shot.instances.data();
}

/// How far the points that were hit move from one geometry to the other, which has the same topology.
/// `places` are those points, relative to the origin of `from`.
Vectors deformation_at(const Geometry& from, const Geometry& to, const LaneIndices& primitives,
                       const Vectors& places) {
    const std::span<const Vec3f> points = from.common().points;
    const auto shift_of = [&](const LaneIndices& indices) {
        return indices.gather(to.common().points) - indices.gather(points) +
               Vec3f(to.common().origin - from.common().origin);
    };
    if (const auto* mesh = from.get_if<TriangleMesh>()) {
        // Hits have barycentrics only where shading needs them.
        const auto [a, b, c] = primitives.corners(mesh->triangles);
        const Vectors corner = a.gather(points);
        Vectors along = b.gather(points) - corner;
        Vectors across = c.gather(points) - corner;
        const Floats scale = 1 / (along.l1_norm() + across.l1_norm() + 1e-30F);
        along = along * scale;
        across = across * scale;
        const Vectors normal = along.cross(across);
        const Vectors inwards = ((places - corner) * (scale / (normal.dot(normal) + 1e-30F))).cross(normal);
        const Vectors first = shift_of(a);
        return first + (shift_of(b) - first) * clamped(-inwards.dot(across), 0, 1) +
               (shift_of(c) - first) * clamped(inwards.dot(along), 0, 1);
    }
    const auto& particles = from.as<ParticleSet>();
    const Ints numbers([&](int lane) { return static_cast<int>(primitives[lane]); });
    const auto spheres = static_cast<int>(points.size());
    Vectors shift = shift_of(LaneIndices(min(numbers, Ints(spheres - 1))));
    if (any_of(numbers >= spheres)) {
        const LaneIndices sticks(max(numbers - spheres, Ints(0)));
        const LaneIndices first = sticks.end(*particles.bonds, 0);
        const LaneIndices last = sticks.end(*particles.bonds, 1);
        const Vectors axis = last.gather(points) - first.gather(points);
        const Floats along = clamped((places - first.gather(points)).dot(axis) / axis.dot(axis), 0, 1);
        shift = choose(numbers >= spheres, shift_of(first).mixed(shift_of(last), along), shift);
    }
    if (!particles.cell) return shift;
    // A particle that comes back in at the far side of its cell has not crossed it.
    const Mat3 to_cells = glm::inverse(particles.cell->edges);
    const Vectors cells = glm::mat3(to_cells) * shift;
    return choose(max(abs(cells.x), max(abs(cells.y), abs(cells.z))) > 0.5F, Vec3f(0), shift);
}

/// Whether each point of one is the same point in the other.
bool can_follow(const Geometry& from, const Geometry& to) {
    return have_same_topology(from, to) &&
           (!from.is<ParticleSet>() ||
            std::ranges::equal(from.as<ParticleSet>().ids, to.as<ParticleSet>().ids));
}

}  // namespace

MotionVectors::MotionVectors(const Exposure& exposure, const Exposure::Moment& moment, const Scenery& scenery,
                             const ExposureShare& share, const LensSample& lens_sample)
    : scenery_(scenery),
      instances_(scenery.instances.size()),
      far_parallax_(scenery.lens_radius / scenery.focus / scenery.pixel_size) {
    if (exposure.motion_in_pixels() >= min_motion) follow_instances(exposure, moment, share, lens_sample);
    for (const Scenery::SceneInstance& volume : scenery.volumes) {
        const Bounds box = volume.geometry->common().bounds();
        volumes_.emplace_back(scaling(1.0 / (box.high - box.low)) * translation(-box.low) * volume.to_local);
    }
}

void MotionVectors::follow_instances(const Exposure& exposure, const Exposure::Moment& moment,
                                     const ExposureShare& share, const LensSample& lens_sample) {
    const Vec2 ends(share.times.low, share.times.high);
    elapsed_ = static_cast<float>((share.picture.time - ends[0]) / (ends[1] - ends[0]));
    // Geometry is built at only one end. That at the ends of the whole shutter is at hand.
    const double other_time = ends[share.picture.time < 0.5 ? 0 : 1];
    deformed_ = (ends - share.picture.time) / (other_time - share.picture.time);
    const Exposure::Moment other = exposure.moment_at(other_time);

    const Mat4 projection = pixel_projection(scenery_, scenery_.is_orthographic);
    std::vector<std::array<Mat4, 2>> projections(instances_.size(), {projection, projection});
    panorama_.emplace();
    for (int end = 0; end < 2; ++end) {
        const Shot shot = shot_within_shutter(exposure.shot(), ends[end]);
        const Scenery then(shot, moment.geometry, scenery_.files, lens_sample);
        (*panorama_)[end] =
            glm::mat4x3(pixel_projection(then, false) *
                        Mat4(glm::transpose(shot.camera.axes()) * scenery_.shot.camera.axes()));
        std::vector<const Mat4*> to_local(shot.instances.size());
        for (const Scenery::SceneInstance& object : then.instances)
            to_local[index_in_shot(then, object)] = &object.to_local;
        for (std::size_t i = 0; i < instances_.size(); ++i) {
            const Scenery::SceneInstance& object = scenery_.instances[i];
            const Mat4* found = to_local[index_in_shot(scenery_, object)];
            if (found == nullptr) continue;
            projections[i][end] = pixel_projection(then, then.is_orthographic);
            if (*found != object.to_local) projections[i][end] *= glm::inverse(*found) * object.to_local;
        }
    }
    for (std::size_t i = 0; i < instances_.size(); ++i) {
        const Scenery::SceneInstance& object = scenery_.instances[i];
        const GeometryPtr& now = moment.geometry[index_in_shot(scenery_, object)];
        const GeometryPtr& then = other.geometry[index_in_shot(scenery_, object)];
        if (now != then && can_follow(*now, *then))
            instances_[i] = {{},
                             now,
                             then,
                             glm::mat3(glm::inverse(object.to_local)),
                             glm::mat4x3(translation(-now->common().origin) * object.to_local)};
        if (instances_[i].now || projections[i][0] != projection || projections[i][1] != projection)
            instances_[i].projections = {glm::mat4x3(projections[i][0]), glm::mat4x3(projections[i][1])};
    }
}

float MotionVectors::background_softness(const Sky& sky) const {
    if (sky.plate() != nullptr) return static_cast<float>(backdrop_confusion_diameter(scenery_.shot) / 2);
    return sky.has_uniform_rows() ? far_away : far_parallax_;
}

void MotionVectors::add_motion(SampleMotion& motion, const LaneMask& lanes, const Projections& projections,
                               const Vectors& points, const Vectors& deformation,
                               const Vectors& pixels) const {
    const auto at_end = [&](int end) {
        const Vectors projected =
            transformed(projections[end], points + deformation * Floats(deformed_[end]));
        // A point may pass behind the camera.
        return projected * (1 / max(projected.z, 0.05F * pixels.z));
    };
    const Vectors start = at_end(0);
    const Vectors path = at_end(1) - start;
    const Vectors aside = start + path * Floats(elapsed_) - pixels * (1 / pixels.z);
    motion.right = choose(lanes, path.x, motion.right);
    motion.down = choose(lanes, path.y, motion.down);
    motion.bend = choose(lanes, max(abs(aside.x), abs(aside.y)), motion.bend);
}

void MotionVectors::add_surfaces(SampleMotion& motion, const Rays& rays, const Hits& hits,
                                 LaneMask& are_open) const {
    const Floats distances = to_lanes(hits.distance.data());
    const Vectors points = rays.origin + rays.direction * distances;
    const Vectors pixels(points.x * (1 / scenery_.pixel_size), points.y * (-1 / scenery_.pixel_size),
                         perspective_scale(scenery_, points.z));
    LaneMask are_taken(false);
    hits.for_each_instance([&](std::uint32_t instance_id, const LaneMask& hit,
                               const LaneIndices& primitives) {
        // Such a floor shows mostly the backdrop, which stays put.
        if (scenery_.shot.plate && scenery_.instances[instance_id].instance->shows_only_shadows) return;
        are_taken = are_taken || (hit && are_open);
        const InstanceMotion& own = instances_[instance_id];
        if (!own.projections) return;
        const Vectors deformation = own.now
                                        ? own.to_camera * deformation_at(*own.now, *own.then, primitives,
                                                                         transformed(own.to_points, points))
                                        : Vec3f(0);
        add_motion(motion, hit && are_open, *own.projections, points, deformation, pixels);
    });
    are_open = are_open && !are_taken;
    motion.distance = choose(are_taken, distances, motion.distance);
    if (scenery_.lens_radius > 0)
        motion.parallax =
            choose(are_taken, far_parallax_ * (-points.z - scenery_.focus) / pixels.z, motion.parallax);
}

void MotionVectors::add_panorama(SampleMotion& motion, const Rays& rays, const LaneMask& lanes) const {
    motion.parallax = choose(lanes, far_parallax_, motion.parallax);
    if (!panorama_) return;
    const Vectors ahead(rays.origin.x + rays.direction.x, rays.origin.y + rays.direction.y, -1);
    add_motion(motion, lanes, *panorama_, ahead, Vec3f(0),
               {ahead.x / scenery_.pixel_size, ahead.y / -scenery_.pixel_size, 1});
}

void MotionVectors::hold_volumes_still(SampleMotion& motion, const Rays& rays) const {
    for (const glm::mat4x3& to_cube : volumes_) {
        const Vectors origin = transformed(to_cube, rays.origin);
        const Vectors direction = glm::mat3(to_cube) * rays.direction;
        Floats entry = rays.near;
        Floats exit = motion.distance;
        for (int axis = 0; axis < 3; ++axis) {
            const Floats inverse = 1 / choose(direction[axis] == 0, 1e-20F, direction[axis]);
            const Floats low = -origin[axis] * inverse;
            entry = max(entry, min(low, low + inverse));
            exit = min(exit, max(low, low + inverse));
        }
        for (Floats* part : {&motion.right, &motion.down, &motion.parallax, &motion.softness})
            *part = choose(entry < exit, 0, *part);
    }
}

SampleMotion MotionVectors::of(const Shader& shader, const Rays& rays, std::span<const Hits> layers) const {
    SampleMotion motion;
    LaneMask are_open(true);
    for (const Hits& hits : layers) add_surfaces(motion, rays, hits, are_open);
    if (layers.empty()) {
        Hits traced;
        shader.surfaces().world.find_next_hits(rays, traced);
        add_surfaces(motion, rays, traced, are_open);
    }
    motion.softness = abs(motion.parallax);
    if (any_of(are_open)) {
        motion.softness = choose(are_open, background_softness(shader.sky), motion.softness);
        if (!shader.sky.has_uniform_rows() && shader.sky.plate() == nullptr)
            add_panorama(motion, rays, are_open);
    }
    // A volume has no one depth, so only more pictures can blur it.
    hold_volumes_still(motion, rays);
    return motion;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
