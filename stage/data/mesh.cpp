#include "stage/data/mesh.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "base/archive.hpp"
#include "base/error.hpp"
#include "base/hash.hpp"
#include "stage/data/geometry.hpp"
#include "stage/data/ghost_marks.hpp"
#include "stage/data/left_out.hpp"
#include "geometry/meshes/point_index.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar {
namespace {

using Index = Mesh::Index;

struct Shape {
    std::int8_t dimension = -1;
    std::uint8_t corners = 0;
};

constexpr std::array<Shape, 256> shapes = [] {
    std::array<Shape, 256> all{};
    const std::initializer_list<std::array<int, 3>> known{
        {1, 0, 1},   {2, 0, 0},  {3, 1, 2},   {4, 1, 0},   {5, 2, 3},   {6, 2, 0},   {7, 2, 0},   {8, 2, 4},
        {9, 2, 4},   {10, 3, 4}, {11, 3, 8},  {12, 3, 8},  {13, 3, 6},  {14, 3, 5},  {15, 3, 10}, {16, 3, 12},
        {21, 1, 3},  {22, 2, 6}, {23, 2, 8},  {24, 3, 10}, {25, 3, 20}, {26, 3, 15}, {27, 3, 13}, {28, 2, 9},
        {29, 3, 27}, {30, 2, 6}, {31, 3, 12}, {32, 3, 18}, {33, 3, 24}, {34, 2, 7},  {35, 1, 4},  {42, 3, 0},
        {68, 1, 0},  {69, 2, 0}, {70, 2, 0},  {71, 3, 0},  {72, 3, 0},  {73, 3, 0}};
    for (const auto& [type, dimension, corners] : known)
        all[type] = {static_cast<std::int8_t>(dimension), static_cast<std::uint8_t>(corners)};
    return all;
}();

template <class T>
Digest hash_items(const std::vector<T>& items) {
    return hash_bytes({reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)});
}

const char* undrawn_name(std::uint8_t type) {
    if (type >= 75 && type <= 81) return "Bézier cells";
    if (type == 36) return "quadratic polygons";
    if (type == 37) return "pyramids of 19 points";
    return type == 41 ? "convex point sets" : "some cells";
}

void check_polyhedron(const Mesh& mesh, std::size_t cell, std::size_t points) {
    const auto take =
        [&, at = mesh.face_offsets.empty() ? -1 : mesh.face_offsets[cell]](std::size_t limit) mutable {
            if (at < 0 || at >= std::ssize(mesh.faces) || static_cast<std::size_t>(mesh.faces[at]) >= limit)
                throw Error(fmt::format("this mesh is damaged: the faces of cell {} make no sense", cell));
            return mesh.faces[at++];
        };
    auto next = take;
    for (Index faces = next(mesh.faces.size()); faces > 0; --faces) {
        for (Index corners = next(mesh.faces.size()); corners > 0; --corners) next(points);
    }
}

/// Filters trust these numbers.
void check_cells(Mesh& mesh, Geometry& geometry) {
    const std::size_t points = geometry.points->size();
    if (mesh.offsets.size() != mesh.types.size() + 1 || mesh.offsets[0] != 0 ||
        mesh.offsets.back() != std::ssize(mesh.corners) ||
        !std::is_sorted(mesh.offsets.begin(), mesh.offsets.end()))
        throw Error("this mesh is damaged: its lists of cells do not fit each other");
    if (std::any_of(mesh.corners.begin(), mesh.corners.end(),
                    [&](Index point) { return static_cast<std::size_t>(point) >= points; }))
        throw Error("this file is damaged: a cell names a point that does not exist");
    std::array<bool, shapes.size()> is_named{};
    for (std::size_t cell = 0; cell < mesh.types.size(); ++cell) {
        const Shape shape = shapes[mesh.types[cell]];
        const Index count = mesh.offsets[cell + 1] - mesh.offsets[cell];
        if (shape.corners != 0 && count != shape.corners)
            throw Error(fmt::format("this mesh is damaged: cell {} has {} points, and its type {}", cell,
                                    count, shape.corners));
        if (mesh.types[cell] == polyhedron_cell) check_polyhedron(mesh, cell, points);
        if (shape.dimension < 0 && mesh.types[cell] != 0 && !std::exchange(is_named[mesh.types[cell]], true))
            add_left_out(geometry, fmt::format("{} (VTK's type {}) cannot be drawn, so they are left out",
                                               undrawn_name(mesh.types[cell]), mesh.types[cell]));
        if (shape.dimension < 0 || count <= shape.dimension) mesh.types[cell] = 0;
        if (mesh.types[cell] != 0) mesh.dimensions |= 1U << static_cast<unsigned>(shape.dimension);
    }
}

/// A solver's boundary patches lie on the faces of its solids, with points of their own.
std::vector<Index> find_twins(const Mesh& mesh, const std::vector<Vec3f>& points) {
    std::vector<std::uint8_t> uses(points.size());
    for (std::size_t cell = 0; cell < mesh.types.size(); ++cell) {
        for (Index at = mesh.offsets[cell]; at < mesh.offsets[cell + 1]; ++at)
            uses[mesh.corners[at]] |= dimension_of(mesh.types[cell]) == 3 ? 2 : 1;
    }
    PointIndex of_surfaces;
    for (Index i = 0; i < std::ssize(points); ++i) {
        if (uses[i] == 1) of_surfaces[points[i]] = -1;
    }
    for (Index i = 0; i < std::ssize(points) && !of_surfaces.empty(); ++i) {
        if (const auto found = uses[i] >= 2 ? of_surfaces.find(points[i]) : of_surfaces.end();
            found != of_surfaces.end())
            found->second = i;
    }
    std::vector<Index> twins(points.size());
    for (Index i = 0; i < std::ssize(points); ++i)
        twins[i] = uses[i] == 1 && of_surfaces[points[i]] >= 0 ? of_surfaces[points[i]] : i;
    return twins;
}

std::shared_ptr<const Mesh> interned(Mesh mesh, std::size_t points) {
    static std::mutex mutex;
    static std::map<Digest, std::weak_ptr<const Mesh>> living;
    const Digest key = hash_of(mesh.grid[0], mesh.grid[1], mesh.grid[2], mesh.is_lattice, points,
                               hash_items(mesh.types), hash_items(mesh.offsets), hash_items(mesh.corners),
                               hash_items(mesh.faces), hash_items(mesh.twins));
    const std::scoped_lock lock(mutex);
    std::erase_if(living, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<const Mesh> found = living[key].lock();
    if (!found) living[key] = found = std::make_shared<const Mesh>(std::move(mesh));
    return found;
}

}  // namespace

int dimension_of(std::uint8_t type) {
    return shapes[type].dimension;
}

std::size_t corner_count_of(std::uint8_t type) {
    return shapes[type].corners;
}

std::size_t Mesh::cell_count() const {
    if (!is_grid()) return types.size();
    return static_cast<std::size_t>(std::max(grid[0] - 1, 1)) * std::max(grid[1] - 1, 1) *
           std::max(grid[2] - 1, 1);
}

std::uint8_t Mesh::type_of(std::size_t cell) const {
    constexpr std::array by_axes{vertex_cell, line_cell, quad_cell, hexahedron_cell};
    return is_grid() ? std::uint8_t{by_axes[3 - std::count(grid.begin(), grid.end(), 1)]} : types[cell];
}

std::span<const Index> Mesh::corners_of(std::size_t cell, std::array<Index, 8>& room) const {
    if (!is_grid()) return std::span(corners).subspan(offsets[cell], offsets[cell + 1] - offsets[cell]);
    std::array<Index, 3> steps{};
    std::size_t axes = 0;
    Index first = 0;
    Index stride = 1;
    for (const Index side : grid) {
        const auto cells = static_cast<std::size_t>(std::max(side - 1, 1));
        first += static_cast<Index>(cell % cells) * stride;
        cell /= cells;
        if (side > 1) steps[axes++] = stride;
        stride *= side;
    }
    const auto [a, b, c] = steps;
    room = {first,     first + a,     first + a + b,     first + b,
            first + c, first + a + c, first + a + b + c, first + b + c};
    return std::span(room).first(std::size_t{1} << axes);
}

void Mesh::add_cell(std::uint8_t type, std::span<const Index> points) {
    types.push_back(type);
    corners.insert(corners.end(), points.begin(), points.end());
    offsets.push_back(static_cast<Index>(corners.size()));
    if (!face_offsets.empty()) face_offsets.push_back(-1);
}

void Mesh::add_polyhedron(std::span<const Index> stream) {
    std::vector<Index> points;
    for (std::size_t at = 1; at < stream.size(); at += 1 + stream[at]) {
        if (stream[at] < 0 || at + stream[at] >= stream.size())
            throw Error("this mesh is damaged: the faces of a polyhedron make no sense");
        points.insert(points.end(), stream.begin() + static_cast<Index>(at) + 1,
                      stream.begin() + static_cast<Index>(at) + 1 + stream[at]);
    }
    std::sort(points.begin(), points.end());
    points.erase(std::unique(points.begin(), points.end()), points.end());
    add_cell(polyhedron_cell, points);
    face_offsets.resize(types.size(), -1);
    face_offsets.back() = static_cast<Index>(faces.size());
    faces.insert(faces.end(), stream.begin(), stream.end());
}

void Mesh::add_cell_of(const Mesh& other, std::size_t cell, const std::vector<Index>& places) {
    if (other.type_of(cell) == polyhedron_cell) {
        std::vector<Index> stream{0};
        other.for_each_face_of_polyhedron(cell, [&](std::span<const Index> face) {
            ++stream[0];
            stream.push_back(static_cast<Index>(face.size()));
            for (const Index point : face) stream.push_back(places[point]);
        });
        return add_polyhedron(stream);
    }
    std::array<Index, 8> room{};
    add_cell(other.type_of(cell), other.corners_of(cell, room));
    for (auto corner = corners.begin() + offsets[types.size() - 1]; corner != corners.end(); ++corner)
        *corner = places[*corner];
}

std::size_t Mesh::bytes() const {
    return types.size() + sizeof(Index) * (offsets.size() + corners.size() + face_offsets.size() +
                                           faces.size() + twins.size());
}

void set_mesh(Geometry& geometry, Mesh mesh) {
    constexpr double most_points = 2e9;
    mesh.dimensions = 0;
    if (mesh.is_grid()) {
        const bool fits = mesh.grid[1] > 0 && mesh.grid[2] > 0 &&
                          1.0 * mesh.grid[0] * mesh.grid[1] * mesh.grid[2] < most_points;
        if (!fits || geometry.points->size() != (mesh.is_lattice ? 8 : mesh.grid_points()))
            throw Error("this grid is damaged: its size does not fit its points");
        mesh.dimensions = 1U << static_cast<unsigned>(dimension_of(mesh.type_of(0)));
    } else {
        check_cells(mesh, geometry);
    }
    if ((mesh.dimensions & 0b1100U) == 0b1100U) mesh.twins = find_twins(mesh, *geometry.points);
    geometry.mesh = interned(std::move(mesh), geometry.points->size());
    for (const Field& field : geometry.fields) {
        const std::size_t wanted = field.info.on_cells ? geometry.mesh->cell_count() : geometry.point_count();
        if (field.values->size() == wanted * field.width()) continue;
        throw Error(fmt::format("this file is damaged: `{}` has {} values for {} {}", field.info.name,
                                field.values->size() / field.width(), wanted,
                                field.info.on_cells ? "cells" : "points"));
    }
}

Geometry only_cells(const Geometry& geometry, const std::vector<char>& is_kept) {
    if (std::find(is_kept.begin(), is_kept.end(), 0) == is_kept.end()) return geometry;
    std::vector<Index> places(geometry.point_count(), -1);
    std::vector<std::uint32_t> points;
    std::vector<std::uint32_t> cells;
    Mesh mesh;
    std::array<Index, 8> room{};
    for (std::uint32_t cell = 0; cell < is_kept.size(); ++cell) {
        if (is_kept[cell] == 0) continue;
        for (const Index point : geometry.mesh->corners_of(cell, room)) {
            if (places[point] >= 0) continue;
            places[point] = static_cast<Index>(points.size());
            points.push_back(point);
        }
        cells.push_back(cell);
        mesh.add_cell_of(*geometry.mesh, cell, places);
    }
    Geometry kept{
        .origin = geometry.origin, .points = geometry.points_at(points), .left_out = geometry.left_out};
    if (geometry.ids) {
        std::vector<std::int64_t> ids(points.size());
        std::transform(points.begin(), points.end(), ids.begin(),
                       [&](std::uint32_t point) { return (*geometry.ids)[point]; });
        kept.ids = share(std::move(ids));
    }
    kept.part = geometry.part;
    for (const Field& field : geometry.fields)
        kept.fields.push_back(field.gathered(field.info.on_cells ? cells : points));
    set_mesh(kept, std::move(mesh));
    return kept;
}

Geometry without_ghosts(Geometry geometry) {
    constexpr unsigned duplicate_or_hidden = 1 | 8 | 32;
    const Field* of_cells = geometry.find_field(ghost_field, true);
    const Field* of_points = geometry.find_field(ghost_field, false);
    if (of_cells == nullptr && of_points == nullptr) return geometry;
    const auto is_hidden = [&](Index point) { return has_ghost_mark(of_points, point, hidden_point); };
    std::vector<char> is_kept(geometry.mesh->cell_count());
    std::array<Index, 8> room{};
    for (std::size_t cell = 0; cell < is_kept.size(); ++cell) {
        const bool is_gone =
            has_ghost_mark(of_cells, cell, duplicate_or_hidden) ||
            (of_points != nullptr && std::ranges::any_of(geometry.mesh->corners_of(cell, room), is_hidden));
        is_kept[cell] = is_gone ? 0 : 1;
    }
    std::erase_if(geometry.fields, [](const Field& field) { return field.info.name == ghost_field; });
    return only_cells(geometry, is_kept);
}

Mesh mesh_of_vertices(std::size_t count) {
    Mesh mesh;
    for (Index i = 0; i < static_cast<Index>(count); ++i) mesh.add_cell(vertex_cell, {&i, 1});
    return mesh;
}

std::vector<Vec3> lattice_corners(const std::array<Index, 3>& grid, const Vec3& first, const Mat3& steps) {
    std::vector<Vec3> corners(8);
    for (unsigned i = 0; i < corners.size(); ++i)
        corners[i] =
            first + steps * (Vec3(i & 1U, i >> 1U & 1U, i >> 2U) * (Vec3(grid[0], grid[1], grid[2]) - 1.0));
    return corners;
}

std::vector<Vec3> grid_positions(const std::array<std::vector<double>, 3>& axes) {
    constexpr double most = 5e8;
    if (static_cast<double>(axes[0].size() * axes[1].size()) * static_cast<double>(axes[2].size()) > most)
        throw Error("an uneven grid may have 500 million points at most");
    std::vector<Vec3> positions;
    positions.reserve(axes[0].size() * axes[1].size() * axes[2].size());
    for (const double z : axes[2]) {
        for (const double y : axes[1]) {
            for (const double x : axes[0]) positions.emplace_back(x, y, z);
        }
    }
    return positions;
}

std::vector<Vec3> positions_from(const std::vector<double>& numbers, std::size_t width) {
    std::vector<Vec3> positions(numbers.size() / width);
    for (std::size_t i = 0; i < positions.size(); ++i)
        positions[i] = {numbers[i * width], numbers[i * width + 1], width > 2 ? numbers[i * width + 2] : 0};
    return positions;
}

Field on_points(const Geometry& geometry, const Field& field) {
    if (!field.info.on_cells) return field;
    const std::size_t width = field.width();
    return with_values(field, [&]<class T>(const std::vector<T>& values) {
        std::vector<T> sums(geometry.point_count() * width);
        std::vector<float> counts(geometry.point_count());
        std::array<Index, 8> room{};
        for (std::size_t cell = 0; cell < values.size() / width; ++cell) {
            const T* value = &values[cell * width];
            if (std::isnan(*value)) continue;
            for (const Index point : geometry.mesh->corners_of(cell, room)) {
                ++counts[point];
                for (std::size_t c = 0; c < width; ++c) sums[point * width + c] += value[c];
            }
        }
        for (std::size_t i = 0; i < sums.size(); ++i)
            sums[i] = counts[i / width] > 0 ? sums[i] / counts[i / width] : NAN;
        return field_from(field.info.name, std::move(sums), width);
    });
}

}  // namespace oscar
