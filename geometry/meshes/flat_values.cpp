#include "geometry/meshes/flat_values.hpp"

#include <cmath>

namespace oscar::geometry {
namespace {

class TriangleCutter {
public:
    explicit TriangleCutter(const TriangleMesh& mesh)
        : mesh_(mesh), points_(mesh.points.to_vector()), normals_(mesh.normals.to_vector()) {}

    void add(std::size_t triangle) {
        const Triangle& points = mesh_.triangles[triangle];
        const Triangle& normals = mesh_.normal_corners.empty() ? points : mesh_.normal_corners[triangle];
        const auto corner = [&](int i) { return Corner{points[i % 3], normals[i % 3]}; };
        const auto is_alike = [&](int a, int b) {
            const float one = value_at(corner(a));
            const float other = value_at(corner(b));
            return one == other || (std::isnan(one) && std::isnan(other));
        };
        if (is_alike(0, 1) && is_alike(1, 2)) return emit(corner(0), corner(1), corner(2));
        // Only edges whose ends differ are cut, as the triangle across them cuts them too.
        for (int odd = 0; odd < 3; ++odd) {
            if (!is_alike(odd + 1, odd + 2)) continue;
            const Corner after = between(corner(odd), corner(odd + 1), 0.5F);
            const Corner before = between(corner(odd), corner(odd + 2), 0.5F);
            emit(corner(odd), after, before);
            emit(corner(odd + 1), corner(odd + 2), before);
            return emit(corner(odd + 1), before, after);
        }
        const std::array halves{between(corner(0), corner(1), 0.5F), between(corner(1), corner(2), 0.5F),
                                between(corner(2), corner(0), 0.5F)};
        const Corner middle = between(halves[0], corner(2), 1.0F / 3);
        for (int i = 0; i < 3; ++i) {
            emit(corner(i), halves[i], middle);
            emit(corner(i), middle, halves[(i + 2) % 3]);
        }
    }

    TriangleMesh finish() {
        TriangleMesh flat{{mesh_.origin, std::move(points_)}, std::move(triangles_), std::move(normals_)};
        if (!flat.normals.empty()) flat.normal_corners = std::move(normal_corners_);
        flat.fields = {mesh_.fields[0].gathered(sources_)};
        flat.fields[0].info.on_cells = true;
        return flat;
    }

private:
    struct Corner {
        std::uint32_t point;
        std::uint32_t normal;
    };

    float value_at(const Corner& corner) const { return mesh_.fields[0].values[corner.point]; }

    Corner between(const Corner& a, const Corner& b, float share) {
        const Corner made{static_cast<std::uint32_t>(points_.size()),
                          static_cast<std::uint32_t>(normals_.size())};
        points_.push_back(points_[a.point] * (1 - share) + points_[b.point] * share);
        if (!normals_.empty())
            normals_.emplace_back(
                unit_or_zero(normals_[a.normal] * (1 - share) + normals_[b.normal] * share));
        return made;
    }

    /// The triangle takes the value of its first corner.
    void emit(const Corner& a, const Corner& b, const Corner& c) {
        triangles_.push_back({a.point, b.point, c.point});
        normal_corners_.push_back({a.normal, b.normal, c.normal});
        sources_.push_back(a.point);
    }

    const TriangleMesh& mesh_;
    std::vector<Vec3f> points_;
    std::vector<Vec3f> normals_;
    std::vector<Triangle> triangles_;
    std::vector<Triangle> normal_corners_;
    std::vector<std::uint32_t> sources_;
};

}  // namespace

TriangleMesh with_flat_values(TriangleMesh mesh) {
    if (mesh.fields.empty() || mesh.fields[0].info.on_cells) return mesh;
    TriangleCutter cutter(mesh);
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) cutter.add(triangle);
    return cutter.finish();
}

}  // namespace oscar::geometry
