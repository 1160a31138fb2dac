#include "geometry/cuts/skin.hpp"

#include "base/error.hpp"
#include "geometry/cuts/outer_faces.hpp"
#include "geometry/meshes/cell_loops.hpp"
#include "geometry/meshes/cell_shapes.hpp"
#include "geometry/meshes/corner_scatter.hpp"

namespace oscar::geometry {
namespace {

/// The lengths of a skin's lists, or a place in them.
struct SkinCounts {
    std::size_t triangles = 0;
    std::size_t fans = 0;

    void operator+=(const SkinCounts& more) {
        triangles += more.triangles;
        fans += more.fans;
    }
};

/// Cuts faces into triangles. With no skin to write to, it only counts.
class SkinWriter {
public:
    SkinWriter(const Connectivity& mesh, SkinCounts start, Skin* skin, Triangle* triangles)
        : mesh_(mesh), at_(start), skin_(skin), triangles_(triangles) {}

    const SkinCounts& place() const { return at_; }

    void add(const CellFace& face, CornerList points) {
        const std::uint32_t cell = face.cell;
        const std::uint8_t type = mesh_.type_of(cell);
        if (type == polygon_cell || type == triangle_cell || type == quad_cell) return add_fan(cell, points);
        if (type == polyhedron_cell) return add_fan(cell, polyhedron_face(mesh_, face));
        if (type == strip_cell) {
            for (std::size_t i = 2; i < points.size(); ++i)
                add_triangle(cell, points[i - 2 + i % 2], points[i - 1 - i % 2], points[i], true);
            return;
        }
        const std::vector<MeshIndex>& own = shapes_.of(type, points.size()).faces[face.number].triangles;
        if (own.size() == 6 && own[0] == own[3] && own[2] == own[4])
            return add_fan(cell, std::array{points[own[0]], points[own[1]], points[own[2]], points[own[5]]});
        for (std::size_t i = 0; i < own.size(); i += 3)
            add_triangle(cell, points[own[i]], points[own[i + 1]], points[own[i + 2]], i == 0);
    }

private:
    void add_triangle(std::uint32_t cell, std::uint32_t a, std::uint32_t b, std::uint32_t c,
                      bool starts_face) {
        if (skin_ != nullptr) {
            triangles_[at_.triangles] = {a, b, c};
            skin_->cells[at_.triangles] = cell;
            skin_->starts_face[at_.triangles] = starts_face ? 1 : 0;
        }
        ++at_.triangles;
    }

    void add_fan(std::uint32_t cell, CornerList loop) {
        if (loop.size() > 3 && !mesh_.is_lattice) {
            if (skin_ != nullptr)
                skin_->fans[at_.fans] = {static_cast<std::uint32_t>(at_.triangles),
                                         static_cast<std::uint32_t>(loop.size() - 2)};
            ++at_.fans;
        }
        for (std::size_t i = 2; i < loop.size(); ++i)
            add_triangle(cell, loop[0], loop[i - 1], loop[i], i == 2);
    }

    const Connectivity& mesh_;
    SkinCounts at_;
    Skin* skin_;
    Triangle* triangles_;
    CellShapes shapes_;
};

/// `add_list(list, writer)` adds the faces of one list. Fills all of the skin but its points and triangles.
Buffer<Triangle> triangulate_faces(const Connectivity& mesh, std::size_t list_count, Skin& skin,
                                   const std::function<void(std::size_t, SkinWriter&)>& add_list) {
    std::vector<SkinCounts> starts(list_count);
    for_each_index(list_count, [&](std::size_t list) {
        SkinWriter counter(mesh, {}, nullptr, nullptr);
        add_list(list, counter);
        starts[list] = counter.place();
    });
    const SkinCounts total = sizes_to_starts(starts);
    if (total.triangles > INT32_MAX) throw Error("a mesh's surface may have 2,147 million triangles at most");
    Buffer<Triangle> triangles(total.triangles);
    skin.cells.resize(total.triangles);
    skin.starts_face.resize(total.triangles);
    skin.fans.resize(total.fans);
    for_each_index(list_count, [&](std::size_t list) {
        SkinWriter writer(mesh, starts[list], &skin, triangles.data());
        add_list(list, writer);
    });
    return triangles;
}

bool has_only_triangles(const Connectivity& mesh) {
    return !mesh.is_grid() && mesh.corners.size() == 3 * mesh.types.size() &&
           !any_item(mesh.types.size(),
                     [&](std::size_t cell) { return dimension_of(mesh.types[cell]) != 2; });
}

Skin skin_of_surfaces(const Connectivity& mesh) {
    if (has_only_triangles(mesh)) {
        const std::span corners(reinterpret_cast<const Triangle*>(mesh.corners.data()), mesh.types.size());
        return {.triangles = {corners, mesh.corners.owner()}};
    }
    Skin skin;
    const std::size_t count = mesh.cell_count();
    skin.triangles =
        triangulate_faces(mesh, block_count(count), skin, [&](std::size_t list, SkinWriter& writer) {
            const Block block{list * default_block_size, std::min(count, (list + 1) * default_block_size),
                              list};
            for_each_cell(mesh, block, [&](std::size_t cell, CornerList corners) {
                if (dimension_of(mesh.type_of(cell)) == 2)
                    writer.add({static_cast<std::uint32_t>(cell), 0}, corners);
            });
        });
    return skin;
}

Skin skin_of_solids(const Connectivity& mesh, std::size_t point_count) {
    const std::vector<std::vector<CellFace>> faces = outer_faces_of(mesh, point_count);
    Skin skin;
    Buffer<Triangle> triangles =
        triangulate_faces(mesh, faces.size(), skin, [&](std::size_t list, SkinWriter& writer) {
            std::array<MeshIndex, 8> scratch{};
            for (const CellFace& face : faces[list]) writer.add(face, mesh.corners_of(face.cell, scratch));
        });
    Marks marks(point_count);
    for_each_item(triangles.size(), [&](std::size_t t) {
        for (const std::uint32_t point : triangles[t]) marks.set(point);
    });
    const Subset own(std::move(marks));
    for_each_item(triangles.size(), [&](std::size_t t) {
        for (std::uint32_t& point : triangles[t]) point = own.index_of(point);
    });
    skin.points = own.items();
    skin.triangles = std::move(triangles);
    return skin;
}

/// A triangle's side, seen from its lower end.
struct TriangleSide {
    std::uint32_t higher_end;
    std::uint32_t triangle;
    bool is_rising;

    auto operator<=>(const TriangleSide&) const = default;
};

bool are_of_one_face(const Skin& skin, std::uint32_t first, std::uint32_t last) {
    if (skin.cell_of(first) != skin.cell_of(last)) return false;
    while (last > first && skin.starts_face[last] == 0) --last;
    return last == first;
}

void find_sides_at(std::uint32_t point, std::span<const std::uint32_t> fan, const Skin& skin,
                   std::vector<TriangleSide>& sides) {
    sides.clear();
    for (std::size_t k = 0; k < fan.size(); ++k) {
        if (k > 0 && fan[k] == fan[k - 1]) continue;
        const Triangle& corners = skin.triangles[fan[k]];
        for (std::size_t i = 0; i < 3; ++i) {
            const auto [low, high] = std::minmax(corners[i], corners[(i + 1) % 3]);
            if (low == point && high != point) sides.push_back({high, fan[k], corners[i] == low});
        }
    }
    std::sort(sides.begin(), sides.end());
}

std::vector<SkinEdges::Edge> edges_from(Block points, const CellsAround& around, const Skin& skin) {
    std::vector<SkinEdges::Edge> edges;
    std::vector<TriangleSide> sides;
    for (auto point = static_cast<std::uint32_t>(points.begin); point < points.end; ++point) {
        find_sides_at(point, around[point], skin, sides);
        for (auto side = sides.begin(); side != sides.end();) {
            const auto end = std::find_if(side, sides.end(), [&](const TriangleSide& other) {
                return other.higher_end != side->higher_end;
            });
            const Bond ends{point, side->higher_end};
            if (end - side != 2) {
                for (const TriangleSide& one : std::span(side, end))
                    edges.push_back({ends, {one.triangle, one.triangle}, false});
            } else if (!are_of_one_face(skin, side[0].triangle, side[1].triangle)) {
                edges.push_back(
                    {ends, {side[0].triangle, side[1].triangle}, side[0].is_rising == side[1].is_rising});
            }
            side = end;
        }
    }
    return edges;
}

}  // namespace

std::shared_ptr<const Skin> skin_of(const CellMesh& geometry) {
    const Connectivity& mesh = *geometry.cells;
    return mesh.memo->cache("skin").get({}, [&] {
        return (mesh.dimensions & 8U) != 0 ? skin_of_solids(mesh, geometry.point_count())
                                           : skin_of_surfaces(mesh);
    });
}

std::shared_ptr<const SkinEdges> skin_edges_of(const CellMesh& geometry) {
    const auto skin = skin_of(geometry);
    return geometry.cells->memo->cache("skin's edges").get({}, [&] {
        const std::size_t points = skin->points.empty() ? geometry.point_count() : skin->points.size();
        const CellsAround around = CornerScatter(skin->triangles, points).cells_around();
        return SkinEdges{
            concatenated(map_blocks(points, [&](Block block) { return edges_from(block, around, *skin); }))};
    });
}

}  // namespace oscar::geometry
