#include "geometry/meshes/arrows.hpp"

#include <cmath>
#include <numbers>

#include "geometry/recipes/shown_field.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

constexpr float head_width = 2.3F;  // in radii of the shaft
constexpr float head_length = 5.5F;

class ArrowMesh {
public:
    explicit ArrowMesh(std::uint32_t sides) : sides_(sides) {}

    void add(const Vec3f& start, const Vec3f& vector, float radius) {
        const float length = glm::length(vector);
        const Vec3f along = vector / length;
        const Vec3f across = perpendicular(along);
        radius = std::min(radius, length / (1.6F * head_length));
        const Vec3f neck = start + along * (length - head_length * radius);
        const auto first = static_cast<std::uint32_t>(points.size());
        const auto first_normal = static_cast<std::uint32_t>(normals.size());
        points.insert(points.end(), {start, start + vector});
        normals.push_back(-along);
        for (std::uint32_t side = 0; side < sides_; ++side) {
            const float angle =
                2 * std::numbers::pi_v<float> * static_cast<float>(side) / static_cast<float>(sides_);
            const Vec3f out = across * std::cos(angle) + glm::cross(along, across) * std::sin(angle);
            points.insert(points.end(),
                          {start + out * radius, neck + out * radius, neck + out * (radius * head_width)});
            const Vec3f slope = glm::normalize(out * head_length + along * head_width);
            // Each point of a face has a normal of its own, which is how the OpenGL renderer wants them.
            normals.insert(normals.end(), {out, out, slope, slope, -along, -along, -along});
            const std::uint32_t next = (side + 1) % sides_;
            const std::uint32_t p = first + 2 + 3 * side;
            const std::uint32_t q = first + 2 + 3 * next;
            const std::uint32_t m = first_normal + 1 + 7 * side;
            const std::uint32_t n = first_normal + 1 + 7 * next;
            triangles.insert(triangles.end(), {{p, q, q + 1},
                                               {p, q + 1, p + 1},
                                               {p + 2, q + 2, first + 1},
                                               {first, q, p},
                                               {p + 1, q + 1, q + 2},
                                               {p + 1, q + 2, p + 2}});
            corners.insert(corners.end(), {{m, n, n + 1},
                                           {m, n + 1, m + 1},
                                           {m + 2, n + 2, m + 3},
                                           {first_normal, n + 4, m + 4},
                                           {m + 5, n + 5, n + 6},
                                           {m + 5, n + 6, m + 6}});
        }
    }

    std::vector<Vec3f> points;
    std::vector<Vec3f> normals;
    std::vector<Triangle> triangles;
    std::vector<Triangle> corners;

private:
    std::uint32_t sides_;
};

}  // namespace

TriangleMesh arrows_of(const PointSet& geometry, const Field& vectors, double scale, float radius) {
    const std::size_t count = geometry.points.size();
    ArrowMesh mesh(count < 2'000 ? 14 : (count < 30'000 ? 7 : 3));
    const FieldValues values(vectors);
    std::vector<std::uint32_t> sources;
    for (std::uint32_t i = 0; i < count; ++i) {
        Vec3f vector(0);
        for (int c = 0; c < std::min(static_cast<int>(vectors.width()), 3); ++c)
            vector[c] = static_cast<float>(values[i * vectors.width() + c] * scale);
        if (const float length = glm::length(vector);
            !(length > 1e-3F * radius && length < max_geometry_size))
            continue;
        mesh.add(geometry.points[i], vector, radius);
        sources.resize(mesh.points.size(), i);
    }
    TriangleMesh arrows{{geometry.origin, std::move(mesh.points)},
                        std::move(mesh.triangles),
                        std::move(mesh.normals),
                        std::move(mesh.corners)};
    // The vectors may have been put in front of the field that is shown.
    const Field* shown = geometry.find_field(shown_values) != nullptr ? geometry.find_field(shown_values)
                                                                      : geometry.find_field(shown_categories);
    if (shown != nullptr) arrows.fields = {shown->gathered_scalars(sources, false)};
    return arrows;
}

}  // namespace oscar::geometry
