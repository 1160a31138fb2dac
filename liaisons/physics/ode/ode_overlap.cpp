#include "liaisons/physics/ode/ode_overlap.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "liaisons/physics/ode/ode.hpp"

// ODE finds whether two shapes overlap, and the normal. For a hull, and mostly for a cylinder or a capsule,
// it gives one point, on which a resting body would rock for ever. So their contact patches are computed
// here.

namespace oscar::liaisons {
namespace {

using Edge = std::pair<Vec3, Vec3>;

/// A shape's edges. For a round shape: the line along its side that lies furthest `towards`, and a cylinder's
/// rims.
std::vector<Edge> edges_of(const CollisionShape& shape, const Vec3& towards) {
    std::vector<Edge> edges;
    if (shape.kind == CollisionShape::Kind::hull) {
        for (const Triangle& triangle : shape.mesh->triangles) {
            for (int i = 0; i < 3; ++i) {
                const std::uint32_t from = triangle.at(i);
                const std::uint32_t to = triangle.at((i + 1) % 3);
                if (from < to) edges.emplace_back(shape.mesh->points[from], shape.mesh->points[to]);
            }
        }
    } else if (shape.kind == CollisionShape::Kind::box) {
        const std::vector<Vec3> corners = Bounds{shape.size / -2.0, shape.size / 2.0}.corners();
        for (unsigned corner = 0; corner < 8; ++corner) {
            for (const unsigned axis : {1U, 2U, 4U}) {
                if ((corner & axis) == 0) edges.emplace_back(corners[corner], corners[corner | axis]);
            }
        }
    } else if (shape.kind == CollisionShape::Kind::capsule) {
        const Vec3 half(0, shape.size.y / 2, 0);
        edges.emplace_back(shape.size.x * towards - half, shape.size.x * towards + half);
    } else {
        constexpr int sides = 12;
        const auto on_rim = [&, first = std::atan2(towards.z, towards.x)](int side, double end) {
            const double angle = first + 2 * std::numbers::pi * side / sides;
            return Vec3(shape.size.x * std::cos(angle), end * shape.size.y / 2,
                        shape.size.x * std::sin(angle));
        };
        edges.emplace_back(on_rim(0, -1), on_rim(0, 1));
        for (int side = 0; side < 2 * sides; ++side) {
            const double end = side < sides ? -1 : 1;
            edges.emplace_back(on_rim(side, end), on_rim(side + 1, end));
        }
    }
    return edges;
}

/// Adds the ends of the parts of `one`'s edges that lie inside `other`, each as deep as it must go along
/// `out` to leave.
void add_penetrating_edges(const Collider& one, const Collider& other, const Vec3& out, const Vec3& normal,
                           double max_depth, std::vector<ContactPoint>& patch) {
    const Pose own_pose = one.pose();
    const Pose other_pose = other.pose();
    const Vec3 exit_direction = glm::conjugate(other_pose.rotation) * out;
    for (const auto& [start, end] : edges_of(one.shape, glm::conjugate(own_pose.rotation) * -out)) {
        const Vec3 from = other_pose.apply_inverse(own_pose * start);
        const Vec3 direction = other_pose.apply_inverse(own_pose * end) - from;
        const Range part = clip_line(other.shape, from, direction, {0, 1});
        if (part.empty()) continue;
        for (const double t : {part.low, part.high}) {
            // A point on the very side of `other` is nudged in, or it would count as having left.
            const Vec3 point = from + direction * glm::mix(t, (part.low + part.high) / 2, 1e-6);
            const double depth = clip_line(other.shape, point, exit_direction, {0, max_depth}).high;
            if (depth > 1e-3 * max_depth) patch.push_back({other_pose * point, normal, depth});
        }
    }
}

/// The outward world normal of a mesh's triangle, or zero if ODE has named no triangle.
Vec3 face_normal(const Collider& mesh, int triangle) {
    const CollisionMesh& faces = *mesh.shape.mesh;
    if (triangle < 0 || triangle >= std::ssize(faces.triangles)) return Vec3(0);
    return mesh.pose().rotation * glm::normalize(face_vector(faces, faces.triangles[triangle]));
}

/// A corner that slides over a mesh catches on the edges between its triangles. Where faces carry the body,
/// those edges are left out.
int without_inner_edges(const Collider& mesh, bool mesh_is_first, dContactGeom* found, int count) {
    const auto is_on_edge = [&](const dContactGeom& point) {
        const Vec3 face = face_normal(mesh, mesh_is_first ? point.side1 : point.side2);
        return face != Vec3(0) && std::abs(glm::dot(face, from_ode(point.normal))) < 0.9999;
    };
    if (std::all_of(found, found + count, is_on_edge)) return count;
    return static_cast<int>(std::remove_if(found, found + count, is_on_edge) - found);
}

/// ODE gives at most one point for each triangle that a hull meets, and misses some, so a flat landing would
/// be askew. These are the corners that a ray from the hull's middle finds beyond the mesh.
std::vector<ContactPoint> penetrating_corners(const Collider& hull, const Collider& mesh,
                                              bool mesh_is_first) {
    const Pose own_pose = hull.pose();
    const std::unique_ptr<dxGeom, decltype(&dGeomDestroy)> ray(dCreateRay(nullptr, 1), dGeomDestroy);
    dGeomRaySetClosestHit(ray.get(), 1);
    std::vector<ContactPoint> patch;
    for (const Vec3& own_corner : hull.shape.mesh->points) {
        const Vec3 direction = own_pose.rotation * own_corner;
        dGeomRaySet(ray.get(), own_pose.position.x, own_pose.position.y, own_pose.position.z, direction.x,
                    direction.y, direction.z);
        dGeomRaySetLength(ray.get(), glm::length(direction));
        dContactGeom hit{};
        if (dCollide(mesh.geom, ray.get(), 1, &hit, sizeof hit) == 0) continue;
        const Vec3 normal = face_normal(mesh, hit.side1);
        const double depth = glm::dot(from_ode(hit.pos) - (own_pose.position + direction), normal);
        if (depth > 0)
            patch.push_back({own_pose.position + direction, mesh_is_first ? -normal : normal, depth});
    }
    return patch;
}

/// For boxes that barely touch, finds the points anew as if they were deeper by the margin. Gives their
/// count.
int with_whole_face(const Collider& first, const Collider& second, std::span<dContactGeom> found, int count) {
    if (count == 0 || count >= 4) return count;
    const double margin = touch_margin(first, second);
    const auto is_shallow = [&](const dContactGeom& point) { return point.depth < margin; };
    if (!std::ranges::all_of(found.first(count), is_shallow)) return count;
    const Vec3 normal = from_ode(found[0].normal);
    dVector3 deeper{};
    dVector3 first_size{};
    dVector3 second_size{};
    dVector3 inwards{};
    to_ode(first.pose().position - margin * normal, deeper);
    to_ode(first.shape.size, first_size);
    to_ode(second.shape.size, second_size);
    std::array<dContactGeom, 8> whole{};
    dReal depth = 0;
    int kind_of_axis = 0;
    const int whole_count =
        dBoxBox(deeper, dGeomGetRotation(first.geom), first_size, dGeomGetPosition(second.geom),
                dGeomGetRotation(second.geom), second_size, inwards, &depth, &kind_of_axis, whole.size(),
                whole.data(), sizeof(dContactGeom));
    if (whole_count <= count || glm::dot(from_ode(inwards), normal) > -0.999) return count;
    for (int i = 0; i < whole_count; ++i) {
        found[i] = whole.at(i);
        found[i].depth = std::max(found[i].depth - margin, 0.0);
        to_ode(normal, found[i].normal);
    }
    return whole_count;
}

bool needs_patch(CollisionShape::Kind a, CollisionShape::Kind b) {
    const auto has_faces = [](CollisionShape::Kind kind) {
        return kind != CollisionShape::Kind::sphere && kind != CollisionShape::Kind::capsule &&
               kind != CollisionShape::Kind::mesh;
    };
    return has_faces(b) && (a == CollisionShape::Kind::hull ||
                            (b != CollisionShape::Kind::plane &&
                             (a == CollisionShape::Kind::cylinder || a == CollisionShape::Kind::capsule)));
}

}  // namespace

Range clip_line(const CollisionShape& shape, const Vec3& from, const Vec3& direction, Range part) {
    const auto clip_to_plane = [&](const Vec3& normal, double height) {
        const double clearance = height - glm::dot(normal, from);
        const double rate = glm::dot(normal, direction);
        if (rate > 0) part.high = std::min(part.high, clearance / rate);
        if (rate < 0) part.low = std::max(part.low, clearance / rate);
        if (rate == 0 && clearance < 0) part = {};
    };
    if (shape.kind == CollisionShape::Kind::plane) clip_to_plane({0, 1, 0}, 0);
    for (int side = 0; shape.kind == CollisionShape::Kind::box && side < 6; ++side)
        clip_to_plane(Mat3(side < 3 ? 1 : -1)[side % 3], shape.size[side % 3] / 2);
    if (shape.kind == CollisionShape::Kind::hull) {
        for (const Triangle& triangle : shape.mesh->triangles) {
            const Vec3 normal = face_vector(*shape.mesh, triangle);
            if (!part.empty())
                clip_to_plane(normal, glm::dot(normal, shape.mesh->points[triangle[0]]) +
                                          1e-12 * shape.mesh->bounding_radius * glm::length(normal));
        }
    }
    if (shape.kind != CollisionShape::Kind::cylinder) return part;
    clip_to_plane({0, 1, 0}, shape.size.y / 2);
    clip_to_plane({0, -1, 0}, shape.size.y / 2);
    const double a = direction.x * direction.x + direction.z * direction.z;
    const double b = from.x * direction.x + from.z * direction.z;
    const double c = from.x * from.x + from.z * from.z - shape.size.x * shape.size.x;
    if (a < 1e-20 * glm::dot(direction, direction)) return c <= 0 ? part : Range();
    const double discriminant = b * b - a * c;
    if (discriminant < 0) return {};
    return {std::max(part.low, (-b - std::sqrt(discriminant)) / a),
            std::min(part.high, (-b + std::sqrt(discriminant)) / a)};
}

void add_extreme_points(const std::vector<ContactPoint>& patch, std::vector<ContactPoint>& points) {
    constexpr int directions = 6;
    const Vec3 normal = patch[0].normal;
    const auto first = static_cast<std::ptrdiff_t>(points.size());
    for (int i = 0; i <= directions; ++i) {
        const Vec3 direction = rotation_about(normal, 10 + 360.0 * i / directions) * perpendicular(normal);
        const auto score = [&](const ContactPoint& point) {
            return i == directions ? point.depth : glm::dot(point.position, direction);
        };
        const ContactPoint& best = *std::max_element(
            patch.begin(), patch.end(), [&](const auto& a, const auto& b) { return score(a) < score(b); });
        const auto is_same = [&](const ContactPoint& point) {
            return glm::distance(point.position, best.position) <= best.depth;
        };
        if (std::none_of(points.begin() + first, points.end(), is_same)) points.push_back(best);
    }
}

void find_ode_overlap(const Collider& first, const Collider& second, std::vector<ContactPoint>& points,
                      bool wants_patch) {
    constexpr int max_points = 16;
    const CollisionShape::Kind a = first.shape.kind;
    const CollisionShape::Kind b = second.shape.kind;
    std::array<dContactGeom, max_points> found;
    const int wanted =
        a == CollisionShape::Kind::mesh || b == CollisionShape::Kind::mesh ? max_points : max_points / 2;
    // ODE's test of a hull against a mesh reads their bounds, which only a space keeps up to date.
    if (a == CollisionShape::Kind::mesh || b == CollisionShape::Kind::mesh) {
        for (dGeomID geom : {first.geom, second.geom}) dGeomGetAABB(geom, std::array<dReal, 6>().data());
    }
    int count = dCollide(first.geom, second.geom, wanted, found.data(), sizeof(dContactGeom));
    if (a == CollisionShape::Kind::box && b == a) count = with_whole_face(first, second, found, count);
    const bool is_hull_on_mesh =
        std::minmax(a, b) == std::minmax(CollisionShape::Kind::hull, CollisionShape::Kind::mesh);
    const std::vector<ContactPoint> corners =
        is_hull_on_mesh ? penetrating_corners(a == CollisionShape::Kind::hull ? first : second,
                                              a == CollisionShape::Kind::mesh ? first : second,
                                              a == CollisionShape::Kind::mesh)
                        : std::vector<ContactPoint>();
    if (corners.size() >= 3) count = 0;  // they carry it, and ODE's points would only tip it
    if (is_hull_on_mesh ||
        std::minmax(a, b) == std::minmax(CollisionShape::Kind::box, CollisionShape::Kind::mesh))
        count = without_inner_edges(a == CollisionShape::Kind::mesh ? first : second,
                                    a == CollisionShape::Kind::mesh, found.data(), count);
    const std::size_t before = points.size();
    for (int i = 0; i < count; ++i) {
        const ContactPoint point{from_ode(found.at(i).pos), from_ode(found.at(i).normal), found.at(i).depth};
        // Shapes that share their centre give a normal of no length, on which ODE's solver aborts.
        const bool is_valid = std::abs(glm::length(point.normal) - 1) < 1e-3 &&
                              std::isfinite(point.depth + glm::length(point.position));
        if (is_valid) points.push_back(point);
    }
    if (!corners.empty()) add_extreme_points(corners, points);
    if (points.size() == before || !wants_patch || !(needs_patch(a, b) || needs_patch(b, a))) return;

    const ContactPoint deepest =
        *std::max_element(points.begin() + static_cast<std::ptrdiff_t>(before), points.end(),
                          [](const auto& x, const auto& y) { return x.depth < y.depth; });
    const double max_depth = a == CollisionShape::Kind::plane || b == CollisionShape::Kind::plane
                                 ? 1e3 * deepest.depth
                                 : 1.5 * deepest.depth;
    std::vector<ContactPoint> patch;
    if (a != CollisionShape::Kind::plane && b != CollisionShape::Kind::capsule)
        add_penetrating_edges(first, second, deepest.normal, deepest.normal, max_depth, patch);
    if (b != CollisionShape::Kind::plane && a != CollisionShape::Kind::capsule)
        add_penetrating_edges(second, first, -deepest.normal, deepest.normal, max_depth, patch);
    if (patch.empty()) return;
    points.resize(before);
    add_extreme_points(patch, points);
}

}  // namespace oscar::liaisons
