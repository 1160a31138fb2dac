#include "liaisons/physics/ode/overlap.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "liaisons/physics/ode/ode.hpp"

// ODE finds whether two shapes overlap, and the normal. For a hull, and mostly for a cylinder or a capsule,
// it gives one point, on which a resting body would rock for ever. So their contact patches are computed
// here.

namespace oscar {
namespace {

using Edge = std::pair<Vec3, Vec3>;

Pose pose_of(const Collider& collider) {
    const Pose body = collider.body->pose();
    return {body * collider.form->pose.position, body.rotation * collider.form->pose.rotation};
}

/// A shape's edges. For a round shape: the line along its side that lies furthest `towards`, and a cylinder's
/// rims.
std::vector<Edge> edges_of(const Form& form, const Vec3& towards) {
    std::vector<Edge> edges;
    if (form.kind == Form::Kind::hull) {
        for (const Triangle& triangle : form.mesh->triangles) {
            for (int i = 0; i < 3; ++i) {
                const std::uint32_t from = triangle.at(i);
                const std::uint32_t to = triangle.at((i + 1) % 3);
                if (from < to) edges.emplace_back(form.mesh->points[from], form.mesh->points[to]);
            }
        }
    } else if (form.kind == Form::Kind::box) {
        const std::vector<Vec3> corners = Bounds{form.size / -2.0, form.size / 2.0}.corners();
        for (unsigned corner = 0; corner < 8; ++corner) {
            for (const unsigned axis : {1U, 2U, 4U}) {
                if ((corner & axis) == 0) edges.emplace_back(corners[corner], corners[corner | axis]);
            }
        }
    } else if (form.kind == Form::Kind::capsule) {
        const Vec3 half(0, form.size.y / 2, 0);
        edges.emplace_back(form.size.x * towards - half, form.size.x * towards + half);
    } else {
        constexpr int sides = 12;
        const auto on_rim = [&, first = std::atan2(towards.z, towards.x)](int side, double end) {
            const double angle = first + 2 * std::numbers::pi * side / sides;
            return Vec3(form.size.x * std::cos(angle), end * form.size.y / 2, form.size.x * std::sin(angle));
        };
        edges.emplace_back(on_rim(0, -1), on_rim(0, 1));
        for (int side = 0; side < 2 * sides; ++side) {
            const double end = side < sides ? -1 : 1;
            edges.emplace_back(on_rim(side, end), on_rim(side + 1, end));
        }
    }
    return edges;
}

/// Clips `part`, a range of t on the line `from + t * direction`, to the inside of the shape.
Range part_inside(const Form& form, const Vec3& from, const Vec3& way, Range part) {
    const auto keep_below = [&](const Vec3& normal, double height) {
        const double room = height - glm::dot(normal, from);
        const double rate = glm::dot(normal, way);
        if (rate > 0) part.high = std::min(part.high, room / rate);
        if (rate < 0) part.low = std::max(part.low, room / rate);
        if (rate == 0 && room < 0) part = {};
    };
    if (form.kind == Form::Kind::plane) keep_below({0, 1, 0}, 0);
    for (int side = 0; form.kind == Form::Kind::box && side < 6; ++side)
        keep_below(Mat3(side < 3 ? 1 : -1)[side % 3], form.size[side % 3] / 2);
    if (form.kind == Form::Kind::hull) {
        for (const auto& [a, b, c] : form.mesh->triangles) {
            const std::vector<Vec3>& points = form.mesh->points;
            const Vec3 normal = glm::cross(points[b] - points[a], points[c] - points[a]);
            if (!part.empty())
                keep_below(normal,
                           glm::dot(normal, points[a]) + 1e-12 * form.mesh->reach * glm::length(normal));
        }
    }
    if (form.kind != Form::Kind::cylinder) return part;
    keep_below({0, 1, 0}, form.size.y / 2);
    keep_below({0, -1, 0}, form.size.y / 2);
    const double a = way.x * way.x + way.z * way.z;
    const double b = from.x * way.x + from.z * way.z;
    const double c = from.x * from.x + from.z * from.z - form.size.x * form.size.x;
    if (a < 1e-20 * glm::dot(way, way)) return c <= 0 ? part : Range();
    const double square = b * b - a * c;
    if (square < 0) return {};
    return {std::max(part.low, (-b - std::sqrt(square)) / a),
            std::min(part.high, (-b + std::sqrt(square)) / a)};
}

/// Adds the ends of the parts of `one`'s edges that lie inside `other`, each as deep as it must go along
/// `out` to leave.
void add_buried_edges(const Collider& one, const Collider& other, const Vec3& out, const Vec3& normal,
                      double deepest, std::vector<ContactPoint>& patch) {
    const Pose own = pose_of(one);
    const Pose theirs = pose_of(other);
    const Vec3 way_out = glm::conjugate(theirs.rotation) * out;
    for (const auto& [start, end] : edges_of(*one.form, glm::conjugate(own.rotation) * -out)) {
        const Vec3 from = theirs.undo(own * start);
        const Vec3 way = theirs.undo(own * end) - from;
        const Range part = part_inside(*other.form, from, way, {0, 1});
        if (part.empty()) continue;
        for (const double t : {part.low, part.high}) {
            // A point on the very side of `other` is nudged in, or it would count as having left.
            const Vec3 point = from + way * glm::mix(t, (part.low + part.high) / 2, 1e-6);
            const double depth = part_inside(*other.form, point, way_out, {0, deepest}).high;
            if (depth > 1e-3 * deepest) patch.push_back({theirs * point, normal, depth});
        }
    }
}

/// The deepest point, and those furthest out in six directions.
void add_outline(const std::vector<ContactPoint>& patch, std::vector<ContactPoint>& points) {
    constexpr int directions = 6;
    const Vec3 normal = patch[0].normal;
    const auto first = static_cast<std::ptrdiff_t>(points.size());
    for (int i = 0; i <= directions; ++i) {
        const Vec3 way = rotation_about(normal, 10 + 360.0 * i / directions) * perpendicular(normal);
        const auto score = [&](const ContactPoint& point) {
            return i == directions ? point.depth : glm::dot(point.position, way);
        };
        const ContactPoint& best = *std::max_element(
            patch.begin(), patch.end(), [&](const auto& a, const auto& b) { return score(a) < score(b); });
        const auto is_same = [&](const ContactPoint& point) {
            return glm::distance(point.position, best.position) <= best.depth;
        };
        if (std::none_of(points.begin() + first, points.end(), is_same)) points.push_back(best);
    }
}

/// The outward world normal of a mesh's triangle, or zero if ODE has named no triangle.
Vec3 face_normal(const Collider& mesh, int triangle) {
    const FormMesh& faces = *mesh.form->mesh;
    if (triangle < 0 || triangle >= std::ssize(faces.triangles)) return Vec3(0);
    const auto& [a, b, c] = faces.triangles[triangle];
    return pose_of(mesh).rotation *
           glm::normalize(glm::cross(faces.points[b] - faces.points[a], faces.points[c] - faces.points[a]));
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
std::vector<ContactPoint> corners_through(const Collider& hull, const Collider& mesh, bool mesh_is_first) {
    const Pose own = pose_of(hull);
    const std::unique_ptr<dxGeom, decltype(&dGeomDestroy)> ray(dCreateRay(nullptr, 1), dGeomDestroy);
    dGeomRaySetClosestHit(ray.get(), 1);
    std::vector<ContactPoint> patch;
    for (const Vec3& own_corner : hull.form->mesh->points) {
        const Vec3 way = own.rotation * own_corner;
        dGeomRaySet(ray.get(), own.position.x, own.position.y, own.position.z, way.x, way.y, way.z);
        dGeomRaySetLength(ray.get(), glm::length(way));
        dContactGeom hit{};
        if (dCollide(mesh.geom, ray.get(), 1, &hit, sizeof hit) == 0) continue;
        const Vec3 normal = face_normal(mesh, hit.side1);
        const double depth = glm::dot(from_ode(hit.pos) - (own.position + way), normal);
        if (depth > 0) patch.push_back({own.position + way, mesh_is_first ? -normal : normal, depth});
    }
    return patch;
}

bool needs_patch(Form::Kind a, Form::Kind b) {
    const auto has_faces = [](Form::Kind kind) {
        return kind != Form::Kind::sphere && kind != Form::Kind::capsule && kind != Form::Kind::mesh;
    };
    return has_faces(b) && (a == Form::Kind::hull || (b != Form::Kind::plane && (a == Form::Kind::cylinder ||
                                                                                 a == Form::Kind::capsule)));
}

}  // namespace

void find_overlap(const Collider& first, const Collider& second, std::vector<ContactPoint>& points) {
    constexpr int most_points = 16;
    const Form::Kind a = first.form->kind;
    const Form::Kind b = second.form->kind;
    std::array<dContactGeom, most_points> found;
    const int wanted = a == Form::Kind::mesh || b == Form::Kind::mesh ? most_points : most_points / 2;
    int count = dCollide(first.geom, second.geom, wanted, found.data(), sizeof(dContactGeom));
    const bool is_hull_on_mesh = std::minmax(a, b) == std::minmax(Form::Kind::hull, Form::Kind::mesh);
    const std::vector<ContactPoint> corners =
        is_hull_on_mesh ? corners_through(a == Form::Kind::hull ? first : second,
                                          a == Form::Kind::mesh ? first : second, a == Form::Kind::mesh)
                        : std::vector<ContactPoint>();
    if (corners.size() >= 3) count = 0;  // they carry it, and ODE's points would only tip it
    if (is_hull_on_mesh || std::minmax(a, b) == std::minmax(Form::Kind::box, Form::Kind::mesh))
        count = without_inner_edges(a == Form::Kind::mesh ? first : second, a == Form::Kind::mesh,
                                    found.data(), count);
    const std::size_t before = points.size();
    for (int i = 0; i < count; ++i) {
        const ContactPoint point{from_ode(found.at(i).pos), from_ode(found.at(i).normal), found.at(i).depth};
        // Shapes that share their centre give a normal of no length, on which ODE's solver aborts.
        const bool is_sound = std::abs(glm::length(point.normal) - 1) < 1e-3 &&
                              std::isfinite(point.depth + glm::length(point.position));
        if (is_sound) points.push_back(point);
    }
    if (!corners.empty()) add_outline(corners, points);
    if (points.size() == before || !(needs_patch(a, b) || needs_patch(b, a))) return;

    const ContactPoint deepest =
        *std::max_element(points.begin() + static_cast<std::ptrdiff_t>(before), points.end(),
                          [](const auto& x, const auto& y) { return x.depth < y.depth; });
    const double most_depth =
        a == Form::Kind::plane || b == Form::Kind::plane ? 1e3 * deepest.depth : 1.5 * deepest.depth;
    std::vector<ContactPoint> patch;
    if (a != Form::Kind::plane && b != Form::Kind::capsule)
        add_buried_edges(first, second, deepest.normal, deepest.normal, most_depth, patch);
    if (b != Form::Kind::plane && a != Form::Kind::capsule)
        add_buried_edges(second, first, -deepest.normal, deepest.normal, most_depth, patch);
    if (patch.empty()) return;
    points.resize(before);
    add_outline(patch, points);
}

}  // namespace oscar
