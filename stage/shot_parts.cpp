#include "stage/shot_parts.hpp"

#include <unordered_map>

#include "base/archive.hpp"

namespace oscar::inline stage {
namespace {

using PartKind = ShotPart::Kind;

/// Calls `visit` with each item of `items` and the one of `others` that has its identity.
void for_each_pair(auto& items, const auto& others, const auto& visit) {
    std::unordered_map<Identity, std::size_t> indices;
    for (std::size_t i = 0; i < others.size(); ++i) indices[others[i].identity] = i;
    for (auto& item : items) {
        if (const auto found = indices.find(item.identity); found != indices.end())
            visit(item, others[found->second]);
    }
}

void for_each_camera_pair(auto& shot, const Shot& other, const auto& visit) {
    if (shot.camera.identity == other.camera.identity) visit(shot.camera, other.camera);
    for_each_pair(shot.other_cameras, other.other_cameras, visit);
}

bool is_close(const Vec3& a, const Vec3& b) {
    return glm::distance(a, b) <= 1e-10 * std::max(glm::length(a), glm::length(b));
}

bool is_close(const Mat4& a, const Mat4& b) {
    return is_close(Vec3(a[0]), Vec3(b[0])) && is_close(Vec3(a[1]), Vec3(b[1])) &&
           is_close(Vec3(a[2]), Vec3(b[2])) && is_close(Vec3(a[3]), Vec3(b[3]));
}

bool is_close(const Camera& a, const Camera& b) {
    return is_close(a.position, b.position) && is_close(a.focal_point, b.focal_point) &&
           is_close(a.up, b.up) && a.view_angle == b.view_angle && a.aperture == b.aperture &&
           a.focus == b.focus;
}

std::string setting_of(const Shot& shot) {
    return to_bytes(shot.background, shot.background_distance, shot.ambient, shot.fog, shot.environment);
}

}  // namespace

ShotParts differing_parts(const Shot& a, const Shot& b) {
    ShotParts parts;
    const auto compare = [&](PartKind kind, Identity identity, const auto& one, const auto& other) {
        if (to_bytes(one) != to_bytes(other)) parts.insert({kind, identity});
    };
    for_each_pair(a.instances, b.instances, [&](const Instance& one, const Instance& other) {
        if (!is_close(one.transform, other.transform)) parts.insert({PartKind::pose, one.identity});
        compare(PartKind::geometry, one.identity, one.geometry, other.geometry);
        compare(PartKind::material, one.identity, one.material, other.material);
    });
    for_each_camera_pair(a, b, [&](const Camera& one, const Camera& other) {
        if (one.identity != 0 && !is_close(one, other)) parts.insert({PartKind::camera, one.identity});
    });
    for_each_pair(a.lights, b.lights, [&](const Light& one, const Light& other) {
        compare(PartKind::light, one.identity, one, other);
    });
    for_each_pair(a.overlays, b.overlays, [&](const Overlay& one, const Overlay& other) {
        compare(PartKind::overlay, one.identity, one, other);
    });
    if (setting_of(a) != setting_of(b)) parts.insert({PartKind::setting, 0});
    return parts;
}

void copy_parts(Shot& shot, const Shot& from, const ShotParts& parts) {
    if (parts.empty()) return;
    const auto copy_as = [&](PartKind kind) {
        return [&parts, kind](auto& own, const auto& other) {
            if (parts.contains({kind, own.identity})) own = other;
        };
    };
    for_each_pair(shot.instances, from.instances, [&](Instance& own, const Instance& other) {
        if (parts.contains({PartKind::pose, own.identity})) own.transform = other.transform;
        if (parts.contains({PartKind::geometry, own.identity})) own.geometry = other.geometry;
        if (parts.contains({PartKind::material, own.identity})) own.material = other.material;
    });
    for_each_camera_pair(shot, from, copy_as(PartKind::camera));
    for_each_pair(shot.lights, from.lights, copy_as(PartKind::light));
    for_each_pair(shot.overlays, from.overlays, copy_as(PartKind::overlay));
    if (!parts.contains({PartKind::setting, 0})) return;
    shot.background = from.background;
    shot.background_distance = from.background_distance;
    shot.ambient = from.ambient;
    shot.fog = from.fog;
    shot.environment = from.environment;
}

void add_motion(Shot& shot, const Shot& before, const Shot& after, double fraction, const ShotParts& parts) {
    if (parts.empty()) return;
    std::unordered_map<Identity, std::pair<Mat4, Mat4>> poses;
    for_each_pair(before.instances, after.instances, [&](const Instance& from, const Instance& to) {
        if (parts.contains({PartKind::pose, from.identity}))
            poses[from.identity] = {from.transform, blend_transforms(from.transform, to.transform, fraction)};
    });
    for (Instance& instance : shot.instances) {
        const auto found = poses.find(instance.identity);
        if (found == poses.end() || glm::determinant(found->second.first) == 0) continue;
        const auto& [from, to] = found->second;
        const glm::dvec4 place = instance.transform[3] + to[3] - from[3];
        instance.transform *= Mat4(glm::inverse(Mat3(from)) * Mat3(to));
        instance.transform[3] = place;
    }
    const auto move = [&](Camera& own, const Camera& other, double share) {
        if (!parts.contains({PartKind::camera, own.identity})) return;
        own.position += other.position * share;
        own.focal_point += other.focal_point * share;
        own.up += other.up * share;
        own.view_angle += other.view_angle * share;
    };
    for_each_camera_pair(shot, after, [&](Camera& own, const Camera& to) { move(own, to, fraction); });
    for_each_camera_pair(shot, before, [&](Camera& own, const Camera& from) {
        move(own, from, -fraction);
        own.up = orthogonal_up(own.up, own.position - own.focal_point);
    });
}

}  // namespace oscar::inline stage
