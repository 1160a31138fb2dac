#include "geometry/meshes/normals.hpp"

#include <algorithm>
#include <cmath>

namespace oscar::geometry {
namespace {

/// One corner of one triangle.
struct Corner {
    std::uint32_t point;
    std::uint32_t triangle;
    auto operator<=>(const Corner&) const = default;
};

/// Normalises in doubles, which hold the area of any triangle. Spelt out, it is twice as fast as with GLM.
Vec3f unit_of(double x, double y, double z) {
    const double square = x * x + y * y + z * z;
    const double scale = square > 0 ? 1 / std::sqrt(square) : 0;
    return square > 0 ? Vec3f(x * scale, y * scale, z * scale) : Vec3f(0);
}

Vec3f face_normal(const Vec3f& a, const Vec3f& b, const Vec3f& c) {
    const std::array<double, 3> u{b.x - a.x, b.y - a.y, b.z - a.z};
    const std::array<double, 3> v{c.x - a.x, c.y - a.y, c.z - a.z};
    return unit_of(u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]);
}

class NormalMaker {
public:
    NormalMaker(const TriangleMesh& mesh, double crease_degrees)
        : points_(mesh.points),
          triangles_(mesh.triangles),
          min_cosine_(static_cast<float>(std::cos(glm::radians(crease_degrees)))),
          min_half_cosine_(static_cast<float>(std::cos(glm::radians(crease_degrees / 2)))) {}

    /// Averages the faces round each point, and gives the corners at points where that would hide a crease.
    std::vector<Corner> smooth() {
        // Face normals have a loop of their own, so that no iteration depends on the one before.
        face_normals_.resize(triangles_.size());
        std::ranges::transform(triangles_, face_normals_.begin(), [&](const Triangle& t) {
            return face_normal(points_[t[0]], points_[t[1]], points_[t[2]]);
        });
        normals.assign(points_.size(), Vec3f(0));
        for (std::size_t face = 0; face < face_normals_.size(); ++face) {
            const Vec3f own = face_normals_[face];
            for (const std::uint32_t point : triangles_[face]) normals[point] += own;
        }
        for (Vec3f& normal : normals) normal = unit_of(normal.x, normal.y, normal.z);

        std::vector<bool> sharp(points_.size());
        bool any_sharp = false;
        for (std::size_t face = 0; face < face_normals_.size(); ++face) {
            for (const std::uint32_t point : triangles_[face]) {
                if (glm::dot(normals[point], face_normals_[face]) >= min_half_cosine_ ||
                    face_normals_[face] == Vec3f(0))
                    continue;
                sharp[point] = any_sharp = true;
            }
        }
        std::vector<Corner> corners;
        for (std::uint32_t face = 0; any_sharp && face < face_normals_.size(); ++face) {
            for (const std::uint32_t point : triangles_[face]) {
                if (sharp[point]) corners.push_back({point, face});
            }
        }
        std::sort(corners.begin(), corners.end());
        return corners;
    }

    /// Gives each corner the average of the faces at its point that are nearly parallel to its own.
    std::vector<Triangle> split(const std::vector<Corner>& corners) {
        std::vector<Triangle> changed(triangles_.begin(), triangles_.end());
        for (auto fan = corners.begin(); fan != corners.end();) {
            const auto end =
                std::find_if(fan, corners.end(), [&](const Corner& c) { return c.point != fan->point; });
            std::size_t first_copy = normals.size();
            for (auto corner = fan; corner != end; ++corner) {
                const Vec3f normal = side_normal(face_normals_[corner->triangle], fan, end);
                if (corner == fan) normals[fan->point] = normal;
                if (normal == normals[fan->point]) continue;
                if (end - fan > max_fan_size) first_copy = normals.size();
                const auto copy = static_cast<std::uint32_t>(
                    std::find(normals.begin() + static_cast<std::ptrdiff_t>(first_copy), normals.end(),
                              normal) -
                    normals.begin());
                if (copy == normals.size()) normals.push_back(normal);
                std::replace(changed[corner->triangle].begin(), changed[corner->triangle].end(), fan->point,
                             copy);
            }
            fan = end;
        }
        return changed;
    }

    std::vector<Vec3f> normals;

private:
    /// In a larger fan, each face keeps its own normal.
    static constexpr std::ptrdiff_t max_fan_size = 1000;
    using Fan = std::vector<Corner>::const_iterator;

    /// Each face counts by its angle at the point, so that how a quad was cut in two makes no difference.
    Vec3f side_normal(const Vec3f& face, Fan begin, Fan end) const {
        if (end - begin > max_fan_size) return face;
        Vec3 sum(0);
        for (auto other = begin; other != end; ++other) {
            const Vec3f& neighbour = face_normals_[other->triangle];
            if (glm::dot(face, neighbour) >= min_cosine_) sum += Vec3(neighbour) * angle_at(*other);
        }
        return unit_or_zero(sum);
    }

    double angle_at(const Corner& corner) const {
        const Triangle& t = triangles_[corner.triangle];
        const auto at = static_cast<std::size_t>(std::find(t.begin(), t.end(), corner.point) - t.begin());
        const Vec3 a = points_[t[(at + 1) % 3]] - points_[corner.point];
        const Vec3 b = points_[t[(at + 2) % 3]] - points_[corner.point];
        return std::atan2(glm::length(glm::cross(a, b)), glm::dot(a, b));
    }

    std::span<const Vec3f> points_;
    std::span<const Triangle> triangles_;
    float min_cosine_;
    float min_half_cosine_;
    std::vector<Vec3f> face_normals_;
};

}  // namespace

TriangleMesh with_normals(TriangleMesh mesh, double crease_degrees) {
    NormalMaker maker(mesh, crease_degrees);
    const std::vector<Corner> creased = maker.smooth();
    mesh.normal_corners = creased.empty() ? mesh.triangles : SharedArray<Triangle>(maker.split(creased));
    mesh.normals = std::move(maker.normals);
    return mesh;
}

}  // namespace oscar::geometry
