#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "base/math.hpp"

namespace oscar {

/// VTK's numbers, and its order of corners.
enum CellType : std::uint8_t {
    vertex_cell = 1,
    vertices_cell,
    line_cell,
    lines_cell,
    triangle_cell,
    strip_cell,
    polygon_cell,
    pixel_cell,
    quad_cell,
    tetra_cell,
    voxel_cell,
    hexahedron_cell,
    wedge_cell,
    pyramid_cell,
    line3_cell = 21,
    triangle6_cell,
    quad8_cell,
    tetra10_cell,
    hexahedron20_cell,
    wedge15_cell,
    pyramid13_cell,
    quad9_cell,
    hexahedron27_cell,
    wedge18_cell = 32,
    polyhedron_cell = 42,
};

/// From 0 to 3, or -1 for a type that cannot be drawn.
int dimension_of(std::uint8_t type);
/// 0 where that varies.
std::size_t corner_count_of(std::uint8_t type);

/// How a geometry's points make cells.
struct Mesh {
    using Index = std::int32_t;

    /// The numbers of points of a structured grid, in place of the lists below.
    std::array<Index, 3> grid{};
    /// The grid is even, and its geometry holds only its eight corners.
    bool is_lattice = false;

    std::vector<std::uint8_t> types;
    std::vector<Index> offsets{0};
    std::vector<Index> corners;
    /// Where each polyhedron starts in `faces`, with -1 for other cells. Empty if there is none.
    std::vector<Index> face_offsets;
    /// For each: the number of faces, and for each of those its number of points and the points.
    std::vector<Index> faces;

    /// A bit for each dimension that its cells have.
    std::uint8_t dimensions = 0;
    /// Where it has both surfaces and solids: for each point, a solid's point at the same place, or itself.
    std::vector<Index> twins;

    /// What has been worked out from it alone, for as long as any step has this mesh.
    struct Memo {
        std::mutex mutex;
        std::shared_ptr<const void> skin;
    };
    std::shared_ptr<Memo> memo = std::make_shared<Memo>();

    bool is_grid() const { return grid[0] > 0; }
    std::size_t grid_points() const { return static_cast<std::size_t>(grid[0]) * grid[1] * grid[2]; }
    std::size_t cell_count() const;
    std::uint8_t type_of(std::size_t cell) const;
    /// Those of a grid's cell are put in `room`.
    std::span<const Index> corners_of(std::size_t cell, std::array<Index, 8>& room) const;
    /// Calls `visit` with the points of each face.
    void for_each_face_of_polyhedron(std::size_t cell, const auto& visit) const {
        auto at = static_cast<std::size_t>(face_offsets[cell]);
        for (Index left = faces[at++]; left > 0; --left, at += 1 + faces[at])
            visit(std::span(faces).subspan(at + 1, faces[at]));
    }

    void add_cell(std::uint8_t type, std::span<const Index> points);
    /// `stream` is as in `faces`.
    void add_polyhedron(std::span<const Index> stream);
    /// `places` gives each of the other's points its number here.
    void add_cell_of(const Mesh& other, std::size_t cell, const std::vector<Index>& places);
    std::size_t bytes() const;
};

struct Field;
struct Geometry;

// For readers.
Mesh mesh_of_vertices(std::size_t count);
/// `steps` are from one point to the next along each axis.
std::vector<Vec3> lattice_corners(const std::array<Mesh::Index, 3>& grid, const Vec3& first,
                                  const Mat3& steps);
/// Of a grid with these coordinates along each axis.
std::vector<Vec3> grid_positions(const std::array<std::vector<double>, 3>& axes);
/// From rows of two or three numbers.
std::vector<Vec3> positions_from(const std::vector<double>& numbers, std::size_t width);

/// Gives it to geometry that has its points. Equal meshes become one object, so steps can be compared by
/// address. An error if a cell is damaged; cells of unknown types are named in `left_out`.
void set_mesh(Geometry& geometry, Mesh mesh);
/// The cells for which `is_kept` is not 0, with their points and values.
Geometry only_cells(const Geometry& geometry, const std::vector<char>& is_kept);
/// Drops the cells that VTK's `ghost_field` marks as another piece's, or as hidden.
Geometry without_ghosts(Geometry geometry);
inline constexpr const char* ghost_field = "vtkGhostType";
/// Each point gets the mean of the cells around it that have a value.
Field on_points(const Geometry& geometry, const Field& field);

}  // namespace oscar
