#include "geometry/meshes/normals.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/meshes/corner_scatter.hpp"

namespace oscar::geometry {
namespace {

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

    /// Averages the faces round each point, and gives the points where that would hide a crease.
    Subset smooth() {
        face_normals_ = array_of(triangles_.size(), [&](std::size_t face) {
            const Triangle& t = triangles_[face];
            return face_normal(points_[t[0]], points_[t[1]], points_[t[2]]);
        });
        normals = array_filled(points_.size(), Vec3f(0));
        CornerScatter(triangles_, points_.size()).run([&](std::span<const CellCorner> corners) {
            for (const auto [point, face] : corners) normals[point] += face_normals_[face];
        });
        for_each_item(normals.size(),
                      [&](std::size_t i) { normals[i] = unit_of(normals[i].x, normals[i].y, normals[i].z); });
        Marks sharp(points_.size());
        for_each_item(triangles_.size(), [&](std::size_t face) {
            const Vec3f own = face_normals_[face];
            for (const std::uint32_t point : triangles_[face]) {
                if (!(glm::dot(normals[point], own) >= min_half_cosine_) && own != Vec3f(0)) sharp.set(point);
            }
        });
        return Subset(std::move(sharp));
    }

    /// Gives each corner at a sharp point the average of the faces there that are nearly parallel to its own.
    Buffer<Triangle> split(const Subset& sharp) {
        constexpr std::size_t points_in_block = 2048;
        const CellsAround fans = CornerScatter(triangles_, points_.size(), &sharp).cells_around();
        const auto split_block = [&](Block block) {
            Creases creases;
            for (std::size_t i = block.begin; i < block.end; ++i)
                split_fan(sharp.items()[i], fans[i], creases);
            return creases;
        };
        const std::vector<Creases> all = map_blocks(sharp.size(), split_block, points_in_block);
        std::vector<std::size_t> starts{normals.size()};
        for (const Creases& creases : all) starts.push_back(creases.normals.size());
        normals = array_of(sizes_to_starts(starts),
                           [&](std::size_t i) { return i < normals.size() ? normals[i] : Vec3f(0); });
        Buffer<Triangle> changed =
            array_of(triangles_.size(), [&](std::size_t face) { return triangles_[face]; });
        for_each_index(all.size(), [&](std::size_t block) {
            std::ranges::copy(all[block].normals, normals.data() + starts[block + 1]);
            for (const auto& [point, face, copy] : all[block].corners) {
                for (std::size_t i = 0; i < 3; ++i) {
                    if (triangles_[face][i] == point)
                        changed[face][i] = static_cast<std::uint32_t>(starts[block + 1] + copy);
                }
            }
        });
        return changed;
    }

    Buffer<Vec3f> normals;

private:
    /// In a larger fan, each face keeps its own normal.
    static constexpr std::size_t max_fan_size = 1000;
    using Fan = std::span<const std::uint32_t>;

    /// The further normals of some points.
    struct Creases {
        std::vector<Vec3f> normals;
        std::vector<std::array<std::uint32_t, 3>> corners;  ///< A point, a face and its index in `normals`.
        std::vector<Vec3> weighted;                         ///< The normals of the present fan.
    };

    void split_fan(std::uint32_t point, Fan fan, Creases& creases) {
        const bool is_large = fan.size() > max_fan_size;
        // Each face counts by its angle at the point, so that how a quad was cut in two makes no difference.
        creases.weighted.clear();
        for (const std::uint32_t face : fan)
            creases.weighted.push_back(Vec3(face_normals_[face]) * angle_at(point, face));
        std::vector<Vec3f>& copies = creases.normals;
        const std::ptrdiff_t first_copy = std::ssize(copies);
        for (std::size_t i = 0; i < fan.size(); ++i) {
            const Vec3f& own = face_normals_[fan[i]];
            const Vec3f normal = is_large ? own : side_normal(own, fan, creases.weighted);
            if (i == 0) normals[point] = normal;
            if (normal == normals[point]) continue;
            const auto copy = static_cast<std::uint32_t>(
                std::find(is_large ? copies.end() : copies.begin() + first_copy, copies.end(), normal) -
                copies.begin());
            if (copy == copies.size()) copies.push_back(normal);
            creases.corners.push_back({point, fan[i], copy});
        }
    }

    Vec3f side_normal(const Vec3f& face, Fan fan, std::span<const Vec3> weighted) const {
        Vec3 sum(0);
        for (std::size_t i = 0; i < fan.size(); ++i) {
            if (glm::dot(face, face_normals_[fan[i]]) >= min_cosine_) sum += weighted[i];
        }
        return unit_or_zero(sum);
    }

    double angle_at(std::uint32_t point, std::uint32_t face) const {
        const Triangle& t = triangles_[face];
        const auto at = static_cast<std::size_t>(std::find(t.begin(), t.end(), point) - t.begin());
        const Vec3 a = points_[t[(at + 1) % 3]] - points_[point];
        const Vec3 b = points_[t[(at + 2) % 3]] - points_[point];
        return std::atan2(glm::length(glm::cross(a, b)), glm::dot(a, b));
    }

    std::span<const Vec3f> points_;
    std::span<const Triangle> triangles_;
    float min_cosine_;
    float min_half_cosine_;
    Buffer<Vec3f> face_normals_;
};

}  // namespace

TriangleMesh with_normals(TriangleMesh mesh, double crease_degrees) {
    NormalMaker maker(mesh, crease_degrees);
    const Subset sharp = maker.smooth();
    mesh.normal_corners = sharp.size() == 0 ? mesh.triangles : SharedArray<Triangle>(maker.split(sharp));
    mesh.normals = std::move(maker.normals);
    return mesh;
}

}  // namespace oscar::geometry
