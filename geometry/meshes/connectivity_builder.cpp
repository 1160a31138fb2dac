#include "geometry/meshes/connectivity_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>
#include <utility>

#include "base/archive.hpp"
#include "base/error.hpp"
#include "base/for_each_block.hpp"
#include "base/hash.hpp"
#include "geometry/meshes/index_table.hpp"
#include "geometry/meshes/left_out.hpp"
#include "geometry/meshes/point_index.hpp"

namespace oscar::geometry {

namespace {

constexpr std::size_t max_mesh_items = 2'000'000'000;

const char* undrawn_name(std::uint8_t type) {
    if (type >= 75 && type <= 81) return "Bézier cells";
    if (type == 36) return "quadratic polygons";
    if (type == 37) return "pyramids of 19 points";
    return type == 41 ? "convex point sets" : "some cells";
}

void check_polyhedron(const Connectivity& mesh, std::size_t cell, std::size_t points) {
    const auto take =
        [&, at = mesh.face_offsets.empty() ? -1 : mesh.face_offsets[cell]](std::size_t limit) mutable {
            if (at < 0 || at >= std::ssize(mesh.faces) || static_cast<std::size_t>(mesh.faces[at]) >= limit)
                throw Error(fmt::format("this mesh is damaged: the faces of cell {} make no sense", cell));
            return mesh.faces[at++];
        };
    auto next = take;
    for (MeshIndex faces = next(mesh.faces.size()); faces > 0; --faces) {
        for (MeshIndex corners = next(mesh.faces.size()); corners > 0; --corners) next(points);
    }
}

bool can_be_drawn(const Connectivity& mesh, std::size_t cell) {
    const int dimension = dimension_of(mesh.types[cell]);
    return dimension >= 0 && mesh.offsets[cell + 1] - mesh.offsets[cell] > dimension;
}

struct CellCensus {
    unsigned dimensions = 0;
    std::vector<std::uint8_t> undrawn_types;  ///< In the order in which they occur.
};

CellCensus check_block_of_cells(const Connectivity& mesh, Block block, std::size_t points) {
    unsigned dimensions = 0;
    std::vector<std::uint8_t> undrawn;
    for (std::size_t cell = block.begin; cell < block.end; ++cell) {
        const std::uint8_t type = mesh.types[cell];
        const std::size_t corners = node_count_of(type);
        const MeshOffset count = mesh.offsets[cell + 1] - mesh.offsets[cell];
        if (corners != 0 && static_cast<std::size_t>(count) != corners)
            throw Error(fmt::format("this mesh is damaged: cell {} has {} points, and its type {}", cell,
                                    count, corners));
        if (type == polyhedron_cell) check_polyhedron(mesh, cell, points);
        if (can_be_drawn(mesh, cell)) {
            dimensions |= 1U << static_cast<unsigned>(dimension_of(type));
        } else if (type != 0 && std::ranges::count(undrawn, type) == 0) {
            undrawn.push_back(type);
        }
    }
    return {dimensions, std::move(undrawn)};
}

/// Validates all offsets and indices, since filters use them unchecked.
void check_cells(Connectivity& mesh, CellMesh& geometry) {
    const std::size_t points = geometry.points.size();
    const std::size_t cells = mesh.types.size();
    if (mesh.offsets.size() != cells + 1 || mesh.offsets[0] != 0 ||
        mesh.offsets.back() != std::ssize(mesh.corners) ||
        any_item(cells, [&](std::size_t cell) { return mesh.offsets[cell] > mesh.offsets[cell + 1]; }))
        throw Error("this mesh is damaged: its lists of cells do not fit each other");
    if (any_item(mesh.corners.size(),
                 [&](std::size_t at) { return static_cast<std::size_t>(mesh.corners[at]) >= points; }))
        throw Error("this file is damaged: a cell names a point that does not exist");
    bool has_undrawn = false;
    for (const CellCensus& census :
         map_blocks(cells, [&](Block block) { return check_block_of_cells(mesh, block, points); })) {
        mesh.dimensions |= census.dimensions;
        for (const std::uint8_t type : census.undrawn_types) {
            has_undrawn = true;
            if (dimension_of(type) >= 0) continue;
            add_left_out(geometry, fmt::format("{} (VTK's type {}) cannot be drawn, so they are left out",
                                               undrawn_name(type), type));
        }
    }
    if (!has_undrawn) return;
    Buffer<std::uint8_t> types(cells);
    for_each_item(cells,
                  [&](std::size_t cell) { types[cell] = can_be_drawn(mesh, cell) ? mesh.types[cell] : 0; });
    mesh.types = std::move(types);
}

enum PointUse : std::uint8_t { by_surface = 1, by_solid = 2 };

std::vector<std::uint8_t> uses_of_points(const Connectivity& mesh, std::size_t count) {
    std::vector<std::uint8_t> uses(count);
    // Threads store equal values within one pass, which needs no locked instruction.
    for (const PointUse use : {by_surface, by_solid}) {
        for_each_item(mesh.types.size(), [&](std::size_t cell) {
            if ((dimension_of(mesh.types[cell]) == 3) != (use == by_solid)) return;
            for (MeshOffset at = mesh.offsets[cell]; at < mesh.offsets[cell + 1]; ++at) {
                const std::atomic_ref mark(uses[mesh.corners[at]]);
                if (mark.load(std::memory_order_relaxed) != use) mark.store(use, std::memory_order_relaxed);
            }
        });
    }
    return uses;
}

/// A solver's boundary patches lie on the faces of its solids, with points of their own.
std::vector<MeshIndex> find_coincident_points(const Connectivity& mesh, const SharedArray<Vec3f>& points) {
    const std::vector<std::uint8_t> uses = uses_of_points(mesh, points.size());
    const auto is_at = [&](std::size_t i) {
        return [&points, i](MeshIndex other) { return points[other] == points[i]; };
    };
    const std::vector<std::ptrdiff_t> counts = map_blocks(uses.size(), [&](Block block) {
        return std::ranges::count(std::span(uses).subspan(block.begin, block.size()), by_surface);
    });
    IndexTable of_surfaces(std::reduce(counts.begin(), counts.end()));
    // A point that is not a number coincides with none.
    const auto is_on_surface = [&](std::size_t i) {
        return uses[i] == by_surface && !glm::any(glm::isnan(points[i]));
    };
    std::vector<MeshIndex> coincident(points.size());
    for_each_item(points.size(), [&](std::size_t i) {
        coincident[i] = is_on_surface(i) ? -1 : static_cast<MeshIndex>(i);
        if (is_on_surface(i)) of_surfaces.add(PointHash()(points[i]), static_cast<MeshIndex>(i), is_at(i));
    });
    // The first surface point at each position learns of the last solid's point there.
    for_each_item(points.size(), [&](std::size_t i) {
        const MeshIndex first = uses[i] == by_solid ? of_surfaces.find(PointHash()(points[i]), is_at(i)) : -1;
        if (first < 0) return;
        const std::atomic_ref last(coincident[first]);
        for (MeshIndex seen = last;
             std::cmp_less(seen, i) && !last.compare_exchange_weak(seen, static_cast<MeshIndex>(i));) {
        }
    });
    for_each_item(points.size(), [&](std::size_t i) {
        if (!is_on_surface(i)) return;
        const MeshIndex first = of_surfaces.find(PointHash()(points[i]), is_at(i));
        if (std::cmp_not_equal(first, i)) coincident[i] = coincident[first];
    });
    for_each_item(points.size(), [&](std::size_t i) {
        if (coincident[i] < 0) coincident[i] = static_cast<MeshIndex>(i);
    });
    return coincident;
}

Digest hash_of_lists(const Connectivity& mesh) {
    return hash_of(mesh.grid[0], mesh.grid[1], mesh.grid[2], mesh.is_lattice, hash_items(mesh.types),
                   hash_items(mesh.offsets), hash_items(mesh.corners), hash_items(mesh.face_offsets),
                   hash_items(mesh.faces), hash_items(mesh.coincident_points));
}

std::shared_ptr<const Connectivity> interned(Connectivity mesh, std::size_t points) {
    static std::mutex mutex;
    static std::map<Digest, std::weak_ptr<const Connectivity>> living;
    static std::size_t next_sweep = 0;
    const Digest key = hash_of(hash_of_lists(mesh), points);
    const std::scoped_lock lock(mutex);
    if (living.size() > next_sweep) {
        std::erase_if(living, [](const auto& entry) { return entry.second.expired(); });
        next_sweep = 2 * living.size() + 16;
    }
    std::shared_ptr<const Connectivity> found = living[key].lock();
    if (!found) living[key] = found = std::make_shared<const Connectivity>(std::move(mesh));
    return found;
}

}  // namespace

void append_corners_of_polyhedron(std::span<const MeshIndex> stream, std::vector<MeshIndex>& corners) {
    const std::ptrdiff_t first = std::ssize(corners);
    for (std::size_t at = 1; at < stream.size(); at += 1 + stream[at]) {
        if (stream[at] < 0 || at + stream[at] >= stream.size())
            throw Error("this mesh is damaged: the faces of a polyhedron make no sense");
        const std::span face = stream.subspan(at + 1, stream[at]);
        corners.insert(corners.end(), face.begin(), face.end());
    }
    std::sort(corners.begin() + first, corners.end());
    corners.erase(std::unique(corners.begin() + first, corners.end()), corners.end());
}

SharedCells ConnectivityBuilder::shared() && {
    return {grid,
            is_lattice,
            std::move(types),
            std::move(offsets),
            std::move(corners),
            std::move(face_offsets),
            std::move(faces)};
}

void ConnectivityBuilder::add_cell(std::uint8_t type, std::span<const MeshIndex> points) {
    types.push_back(type);
    corners.insert(corners.end(), points.begin(), points.end());
    offsets.push_back(std::ssize(corners));
    if (!face_offsets.empty()) face_offsets.push_back(-1);
}

void ConnectivityBuilder::add_polyhedron(std::span<const MeshIndex> stream) {
    append_corners_of_polyhedron(stream, corners);
    add_cell(polyhedron_cell, {});
    face_offsets.resize(types.size(), -1);
    face_offsets.back() = std::ssize(faces);
    faces.insert(faces.end(), stream.begin(), stream.end());
}

template <template <class...> class List>
void ConnectivityBuilder::add_cell_of(const CellLists<List>& other, std::size_t cell,
                                      const std::vector<MeshIndex>& new_indices) {
    if (other.type_of(cell) == polyhedron_cell) {
        std::vector<MeshIndex> stream{0};
        other.for_each_face_of_polyhedron(cell, [&](std::span<const MeshIndex> face) {
            ++stream[0];
            stream.push_back(static_cast<MeshIndex>(face.size()));
            for (const MeshIndex point : face) stream.push_back(new_indices[point]);
        });
        return add_polyhedron(stream);
    }
    std::array<MeshIndex, 8> scratch{};
    add_cell(other.type_of(cell), other.corners_of(cell, scratch));
    for (auto corner = corners.begin() + offsets[types.size() - 1]; corner != corners.end(); ++corner)
        *corner = new_indices[*corner];
}

template void ConnectivityBuilder::add_cell_of(const CellLists<std::vector>&, std::size_t,
                                               const std::vector<MeshIndex>&);
template void ConnectivityBuilder::add_cell_of(const CellLists<SharedArray>&, std::size_t,
                                               const std::vector<MeshIndex>&);

ConnectivityBuilder vertex_cells(std::size_t count) {
    ConnectivityBuilder mesh;
    mesh.types.assign(count, vertex_cell);
    mesh.offsets.resize(count + 1);
    mesh.corners.resize(count);
    std::iota(mesh.offsets.begin(), mesh.offsets.end(), 0);
    std::iota(mesh.corners.begin(), mesh.corners.end(), 0);
    return mesh;
}

void set_shared_cells(CellMesh& mesh, CellLists<SharedArray> cells, std::vector<MeshIndex> coincident) {
    Connectivity checked{std::move(cells)};
    if (checked.is_grid()) {
        const bool fits = checked.grid[1] > 0 && checked.grid[2] > 0 &&
                          1.0 * checked.grid[0] * checked.grid[1] * checked.grid[2] < max_mesh_items;
        if (!fits || mesh.points.size() != (checked.is_lattice ? 8 : checked.grid_points()))
            throw Error("this grid is damaged: its size does not fit its points");
        checked.dimensions = 1U << static_cast<unsigned>(dimension_of(checked.type_of(0)));
    } else {
        require_indexable(std::max(mesh.points.size(), checked.types.size()));
        check_cells(checked, mesh);
    }
    if ((checked.dimensions & 0b1100U) == 0b1100U)
        checked.coincident_points =
            coincident.empty() ? find_coincident_points(checked, mesh.points) : std::move(coincident);
    mesh.cells = interned(std::move(checked), mesh.points.size());
    check_field_lengths(mesh);
}

void require_indexable(std::size_t count) {
    if (count > max_mesh_items) throw Error("a mesh may have two billion points, and as many cells, at most");
}

void check_field_lengths(const CellMesh& mesh) {
    for (const Field& field : mesh.fields) {
        const std::size_t wanted = field.info.on_cells ? mesh.cells->cell_count() : mesh.point_count();
        if (field.values.size() == wanted * field.width()) continue;
        throw Error(fmt::format("this file is damaged: `{}` has {} values for {} {}", field.info.name,
                                field.values.size() / field.width(), wanted,
                                field.info.on_cells ? "cells" : "points"));
    }
}

void set_cells(CellMesh& mesh, ConnectivityBuilder cells) {
    set_shared_cells(mesh, std::move(cells).shared());
}

Digest hash_of_shape(const CellMesh& mesh) {
    struct KeptHash {
        Digest hash;
        static std::size_t bytes() { return sizeof(Digest); }
    };
    const auto of_cells = mesh.cells->memo->cache("hash of lists").get({}, [&] {
        return KeptHash{hash_of_lists(*mesh.cells)};
    });
    return hash_of(of_cells->hash, mesh.origin.x, mesh.origin.y, mesh.origin.z, hash_items(mesh.points),
                   hash_items(mesh.ids));
}

}  // namespace oscar::geometry
