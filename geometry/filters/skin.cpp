#include "geometry/filters/skin.hpp"

#include <algorithm>
#include <numeric>

#include "geometry/filters/cell_shapes.hpp"

namespace oscar::geometry {
namespace {

using Index = MeshIndex;

class SkinMaker {
public:
    SkinMaker(const Connectivity& mesh, std::size_t points, Skin& skin)
        : mesh_(mesh), points_(points), skin_(skin) {}

    void make() {
        const bool has_solids = (mesh_.dimensions & 8U) != 0;
        if (!has_solids) {
            add_surfaces();
        } else if (mesh_.is_grid()) {
            add_sides_of_grid();
        } else {
            add_unshared_faces();
        }
        if (has_solids) keep_only_own_points();
        skin_.triangles = std::move(triangles_);
    }

private:
    void add_triangle(std::size_t cell, Index a, Index b, Index c, bool starts_face) {
        triangles_.push_back(
            {static_cast<std::uint32_t>(a), static_cast<std::uint32_t>(b), static_cast<std::uint32_t>(c)});
        skin_.cells.push_back(static_cast<std::uint32_t>(cell));
        skin_.starts_face.push_back(starts_face);
    }

    void add_fan(std::size_t cell, std::span<const Index> loop) {
        if (loop.size() > 3 && !mesh_.is_lattice)
            skin_.fans.push_back(
                {static_cast<std::uint32_t>(triangles_.size()), static_cast<std::uint32_t>(loop.size() - 2)});
        for (std::size_t i = 2; i < loop.size(); ++i)
            add_triangle(cell, loop[0], loop[i - 1], loop[i], i == 2);
    }

    void add_face(std::size_t cell, std::size_t face) {
        std::array<Index, 8> scratch{};
        const std::uint8_t type = mesh_.type_of(cell);
        const std::span<const Index> points = mesh_.corners_of(cell, scratch);
        if (type == polygon_cell || type == triangle_cell) return add_fan(cell, points);
        if (type == strip_cell) {
            for (std::size_t i = 2; i < points.size(); ++i)
                add_triangle(cell, points[i - 2 + i % 2], points[i - 1 - i % 2], points[i], true);
        } else if (type == polyhedron_cell) {
            mesh_.for_each_face_of_polyhedron(cell, [&](std::span<const Index> loop) {
                if (face-- == 0) add_fan(cell, loop);
            });
        } else {
            const std::vector<Index>& own = shapes_.of(type, points.size()).faces[face].triangles;
            if (own.size() == 6 && own[0] == own[3] && own[2] == own[4])
                return add_fan(cell,
                               std::array{points[own[0]], points[own[1]], points[own[2]], points[own[5]]});
            for (std::size_t i = 0; i < own.size(); i += 3)
                add_triangle(cell, points[own[i]], points[own[i + 1]], points[own[i + 2]], i == 0);
        }
    }

    void add_surfaces() {
        triangles_.reserve(mesh_.cell_count());
        skin_.cells.reserve(mesh_.cell_count());
        for (std::size_t cell = 0; cell < mesh_.cell_count(); ++cell) {
            if (dimension_of(mesh_.type_of(cell)) == 2) add_face(cell, 0);
        }
    }

    /// A hexahedron's faces go -x, +x, -y, +y, -z, +z.
    void add_sides_of_grid() {
        const std::array<std::size_t, 3> cells{mesh_.grid[0] - 1UL, mesh_.grid[1] - 1UL, mesh_.grid[2] - 1UL};
        const std::array<std::size_t, 3> strides{1, cells[0], cells[0] * cells[1]};
        for (std::size_t face = 0; face < 6; ++face) {
            const std::size_t axis = face / 2;
            const std::size_t u = (axis + 1) % 3;
            const std::size_t v = (axis + 2) % 3;
            for (std::size_t i = 0; i < cells[u] * cells[v]; ++i)
                add_face(face % 2 * (cells[axis] - 1) * strides[axis] + i % cells[u] * strides[u] +
                             i / cells[u] * strides[v],
                         face);
        }
    }

    /// Calls `visit` with each face's cell, its number there, and its key.
    void for_each_face(const auto& visit) {
        std::array<Index, 8> scratch{};
        for (std::size_t cell = 0; cell < mesh_.cell_count(); ++cell) {
            std::uint32_t face = 0;
            const auto take = [&](std::span<const Index> loop) {
                if (const FaceKey key = FaceKey::of(loop, mesh_); !loop.empty())
                    visit(cell, face, key.lowest, key.hash);
                ++face;
            };
            const int dimension = dimension_of(mesh_.types[cell]);
            if (dimension == 2) take(shapes_.outline(mesh_.types[cell], mesh_.corners_of(cell, scratch)));
            if (dimension == 3) shapes_.for_each_side(mesh_, cell, take);
        }
    }

    void add_unshared_faces() {
        // Faces are sorted by their lowest corner, so that each is compared with only a few.
        std::vector<std::size_t> ends(points_ + 1);
        for_each_face([&](std::size_t, std::uint32_t, Index lowest, std::uint64_t) { ++ends[lowest + 1]; });
        std::partial_sum(ends.begin(), ends.end(), ends.begin());
        std::vector<std::uint64_t> hashes(ends.back());
        std::vector<std::size_t> next = ends;
        for_each_face([&](std::size_t, std::uint32_t, Index lowest, std::uint64_t hash) {
            hashes[next[lowest]++] = hash;
        });
        for_each_face([&](std::size_t cell, std::uint32_t face, Index lowest, std::uint64_t hash) {
            const auto own = std::span(hashes).subspan(ends[lowest], ends[lowest + 1] - ends[lowest]);
            if (dimension_of(mesh_.types[cell]) == 2 || std::count(own.begin(), own.end(), hash) == 1)
                add_face(cell, face);
        });
    }

    void keep_only_own_points() {
        for (const Triangle& triangle : triangles_)
            skin_.points.insert(skin_.points.end(), triangle.begin(), triangle.end());
        std::sort(skin_.points.begin(), skin_.points.end());
        skin_.points.erase(std::unique(skin_.points.begin(), skin_.points.end()), skin_.points.end());
        skin_.points.shrink_to_fit();
        for (Triangle& triangle : triangles_) {
            for (std::uint32_t& point : triangle)
                point = static_cast<std::uint32_t>(
                    std::lower_bound(skin_.points.begin(), skin_.points.end(), point) - skin_.points.begin());
        }
    }

    const Connectivity& mesh_;
    std::size_t points_;
    Skin& skin_;
    std::vector<Triangle> triangles_;
    CellShapes shapes_;
};

}  // namespace

const std::vector<Skin::Edge>& Skin::edges() const {
    std::call_once(*found_edges_, [&] {
        struct Side {
            Bond ends;
            std::uint32_t face;
            std::uint32_t triangle;
            bool is_rising;
            auto operator<=>(const Side&) const = default;
        };
        std::vector<Side> sides;
        std::uint32_t face = 0;
        for (std::uint32_t t = 0; t < triangles.size(); ++t) {
            face += starts_face[t] ? 1 : 0;
            for (std::size_t i = 0; i < 3; ++i) {
                const std::uint32_t a = triangles[t][i];
                const std::uint32_t b = triangles[t][(i + 1) % 3];
                if (a != b) sides.push_back({{std::min(a, b), std::max(a, b)}, face, t, a < b});
            }
        }
        std::sort(sides.begin(), sides.end());
        for (auto side = sides.begin(); side != sides.end();) {
            const auto end =
                std::find_if(side, sides.end(), [&](const Side& other) { return other.ends != side->ends; });
            const Side& other = side[end - side == 2 ? 1 : 0];
            if (end - side != 2 || other.face != side->face)
                edges_.push_back(
                    {side->ends, {side->triangle, other.triangle}, side->is_rising == other.is_rising});
            side = end;
        }
    });
    return edges_;
}

std::shared_ptr<const Skin> skin_of(const CellMesh& geometry) {
    return geometry.cells->memo->cache("skin").get({}, [&] {
        Skin skin;
        SkinMaker(*geometry.cells, geometry.point_count(), skin).make();
        return skin;
    });
}

}  // namespace oscar::geometry
