#include "geometry/meshes/connectivity_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/archive.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "geometry/meshes/left_out.hpp"
#include "geometry/meshes/point_index.hpp"

namespace oscar::geometry {

namespace {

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

/// Validates all offsets and indices, since filters use them unchecked.
void check_cells(Connectivity& mesh, CellMesh& geometry) {
    const std::size_t points = geometry.points.size();
    if (mesh.offsets.size() != mesh.types.size() + 1 || mesh.offsets[0] != 0 ||
        mesh.offsets.back() != std::ssize(mesh.corners) ||
        !std::is_sorted(mesh.offsets.begin(), mesh.offsets.end()))
        throw Error("this mesh is damaged: its lists of cells do not fit each other");
    if (std::any_of(mesh.corners.begin(), mesh.corners.end(),
                    [&](MeshIndex point) { return static_cast<std::size_t>(point) >= points; }))
        throw Error("this file is damaged: a cell names a point that does not exist");
    std::array<bool, 256> is_named{};
    std::vector<std::uint8_t> drawn_types;  // a copy, which is made when the first cell has to be left out
    for (std::size_t cell = 0; cell < mesh.types.size(); ++cell) {
        const std::uint8_t type = mesh.types[cell];
        const int dimension = dimension_of(type);
        const std::size_t corners = node_count_of(type);
        const MeshOffset count = mesh.offsets[cell + 1] - mesh.offsets[cell];
        if (corners != 0 && static_cast<std::size_t>(count) != corners)
            throw Error(fmt::format("this mesh is damaged: cell {} has {} points, and its type {}", cell,
                                    count, corners));
        if (type == polyhedron_cell) check_polyhedron(mesh, cell, points);
        if (dimension < 0 && type != 0 && !std::exchange(is_named[type], true))
            add_left_out(geometry, fmt::format("{} (VTK's type {}) cannot be drawn, so they are left out",
                                               undrawn_name(type), type));
        if (dimension >= 0 && count > dimension) {
            mesh.dimensions |= 1U << static_cast<unsigned>(dimension);
        } else if (type != 0) {
            if (drawn_types.empty()) drawn_types = mesh.types.to_vector();
            drawn_types[cell] = 0;
        }
    }
    if (!drawn_types.empty()) mesh.types = std::move(drawn_types);
}

/// A solver's boundary patches lie on the faces of its solids, with points of their own.
std::vector<MeshIndex> find_coincident_points(const Connectivity& mesh, const SharedArray<Vec3f>& points) {
    std::vector<std::uint8_t> uses(points.size());
    for (std::size_t cell = 0; cell < mesh.types.size(); ++cell) {
        for (MeshOffset at = mesh.offsets[cell]; at < mesh.offsets[cell + 1]; ++at)
            uses[mesh.corners[at]] |= dimension_of(mesh.types[cell]) == 3 ? 2 : 1;
    }
    PointIndex of_surfaces;
    for (MeshIndex i = 0; i < std::ssize(points); ++i) {
        if (uses[i] == 1) of_surfaces[points[i]] = -1;
    }
    for (MeshIndex i = 0; i < std::ssize(points) && !of_surfaces.empty(); ++i) {
        if (const auto found = uses[i] >= 2 ? of_surfaces.find(points[i]) : of_surfaces.end();
            found != of_surfaces.end())
            found->second = i;
    }
    std::vector<MeshIndex> coincident(points.size());
    for (MeshIndex i = 0; i < std::ssize(points); ++i)
        coincident[i] = uses[i] == 1 && of_surfaces[points[i]] >= 0 ? of_surfaces[points[i]] : i;
    return coincident;
}

std::shared_ptr<const Connectivity> interned(Connectivity mesh, std::size_t points) {
    static std::mutex mutex;
    static std::map<Digest, std::weak_ptr<const Connectivity>> living;
    const Digest key = hash_of(mesh.grid[0], mesh.grid[1], mesh.grid[2], mesh.is_lattice, points,
                               hash_items(mesh.types), hash_items(mesh.offsets), hash_items(mesh.corners),
                               hash_items(mesh.faces), hash_items(mesh.coincident_points));
    const std::scoped_lock lock(mutex);
    std::erase_if(living, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<const Connectivity> found = living[key].lock();
    if (!found) living[key] = found = std::make_shared<const Connectivity>(std::move(mesh));
    return found;
}

}  // namespace

void ConnectivityBuilder::add_cell(std::uint8_t type, std::span<const MeshIndex> points) {
    types.push_back(type);
    corners.insert(corners.end(), points.begin(), points.end());
    offsets.push_back(std::ssize(corners));
    if (!face_offsets.empty()) face_offsets.push_back(-1);
}

void ConnectivityBuilder::add_polyhedron(std::span<const MeshIndex> stream) {
    std::vector<MeshIndex> points;
    for (std::size_t at = 1; at < stream.size(); at += 1 + stream[at]) {
        if (stream[at] < 0 || at + stream[at] >= stream.size())
            throw Error("this mesh is damaged: the faces of a polyhedron make no sense");
        points.insert(points.end(), stream.begin() + static_cast<MeshIndex>(at) + 1,
                      stream.begin() + static_cast<MeshIndex>(at) + 1 + stream[at]);
    }
    std::sort(points.begin(), points.end());
    points.erase(std::unique(points.begin(), points.end()), points.end());
    add_cell(polyhedron_cell, points);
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
    for (MeshIndex i = 0; i < static_cast<MeshIndex>(count); ++i) mesh.add_cell(vertex_cell, {&i, 1});
    return mesh;
}

void set_shared_cells(CellMesh& mesh, CellLists<SharedArray> cells) {
    constexpr double max_points = 2e9;
    Connectivity checked{std::move(cells)};
    if (checked.is_grid()) {
        const bool fits = checked.grid[1] > 0 && checked.grid[2] > 0 &&
                          1.0 * checked.grid[0] * checked.grid[1] * checked.grid[2] < max_points;
        if (!fits || mesh.points.size() != (checked.is_lattice ? 8 : checked.grid_points()))
            throw Error("this grid is damaged: its size does not fit its points");
        checked.dimensions = 1U << static_cast<unsigned>(dimension_of(checked.type_of(0)));
    } else {
        check_cells(checked, mesh);
    }
    if ((checked.dimensions & 0b1100U) == 0b1100U)
        checked.coincident_points = find_coincident_points(checked, mesh.points);
    mesh.cells = interned(std::move(checked), mesh.points.size());
    for (const Field& field : mesh.fields) {
        const std::size_t wanted = field.info.on_cells ? mesh.cells->cell_count() : mesh.point_count();
        if (field.values.size() == wanted * field.width()) continue;
        throw Error(fmt::format("this file is damaged: `{}` has {} values for {} {}", field.info.name,
                                field.values.size() / field.width(), wanted,
                                field.info.on_cells ? "cells" : "points"));
    }
}

void set_cells(CellMesh& mesh, ConnectivityBuilder cells) {
    set_shared_cells(mesh, {cells.grid, cells.is_lattice, std::move(cells.types), std::move(cells.offsets),
                            std::move(cells.corners), std::move(cells.face_offsets), std::move(cells.faces)});
}

}  // namespace oscar::geometry
