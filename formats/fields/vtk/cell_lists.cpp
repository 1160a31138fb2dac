#include "formats/fields/vtk/cell_lists.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "geometry/meshes/connectivity_builder.hpp"

namespace oscar::formats {
namespace {

Error invalid_faces_error() {
    return Error("this mesh is damaged: the faces of its polyhedra make no sense");
}

void check_face_stream(std::span<const MeshIndex> stream) {
    std::size_t at = 1;
    MeshIndex faces = 0;
    for (; at < stream.size() && stream[at] >= 0; at += 1 + static_cast<std::size_t>(stream[at])) ++faces;
    if (at != stream.size() || faces != stream[0]) throw invalid_faces_error();
}

}  // namespace

IndexLists::IndexLists(std::vector<Index> offsets, std::vector<Index> items)
    : offsets_(std::move(offsets)), items_(std::move(items)) {
    if (offsets_.empty()) offsets_ = {0};
    if (offsets_[0] != 0 || !std::ranges::is_sorted(offsets_) || offsets_.back() != std::ssize(items_))
        throw Error("this mesh is damaged: its offsets do not fit its lists of cells");
}

std::span<const MeshIndex> IndexLists::at(std::int64_t list) const {
    if (static_cast<std::size_t>(list) >= size()) throw invalid_faces_error();
    return std::span(items_).subspan(offsets_[list], offsets_[list + 1] - offsets_[list]);
}

IndexLists face_streams(const IndexLists& faces_of_cells, const IndexLists& points_of_faces) {
    // A face is between two cells at most, and this leaves room to spare.
    const std::size_t max_size =
        faces_of_cells.size() + faces_of_cells.item_count() + 4 * points_of_faces.item_count();
    std::vector<MeshIndex> offsets{0};
    std::vector<MeshIndex> streams;
    for (std::int64_t cell = 0; cell < std::ssize(faces_of_cells); ++cell) {
        streams.push_back(static_cast<MeshIndex>(faces_of_cells.at(cell).size()));
        for (const MeshIndex face : faces_of_cells.at(cell)) {
            const std::span<const MeshIndex> points = points_of_faces.at(face);
            streams.push_back(static_cast<MeshIndex>(points.size()));
            streams.insert(streams.end(), points.begin(), points.end());
            if (streams.size() > max_size) throw invalid_faces_error();
        }
        offsets.push_back(static_cast<MeshIndex>(streams.size()));
    }
    return {std::move(offsets), std::move(streams)};
}

void add_listed_cells(geometry::ConnectivityBuilder& mesh, const std::vector<MeshIndex>& types,
                      const IndexLists& points, const IndexLists& streams) {
    if (types.size() != points.size())
        throw Error(fmt::format("this mesh is cut short or damaged: it has {} cells, and the types of {}",
                                points.size(), types.size()));
    mesh.corners.reserve(points.item_count());
    for (std::int64_t cell = 0; cell < std::ssize(types); ++cell) {
        if (types[cell] < 0 || types[cell] > UINT8_MAX)
            throw Error(fmt::format("this mesh is damaged: cell {} has the type {}", cell, types[cell]));
        if (types[cell] != polyhedron_cell) {
            mesh.add_cell(static_cast<std::uint8_t>(types[cell]), points.at(cell));
            continue;
        }
        check_face_stream(streams.at(cell));
        mesh.add_polyhedron(streams.at(cell));
    }
}

void renumber_old_hexahedra(geometry::ConnectivityBuilder& mesh) {
    constexpr std::uint8_t lagrange_hexahedron = 72;
    for (std::size_t cell = 0; cell < mesh.types.size(); ++cell) {
        if (mesh.types[cell] != lagrange_hexahedron) continue;
        const std::int64_t count = mesh.offsets[cell + 1] - mesh.offsets[cell];
        const std::int64_t side = std::lround(std::cbrt(count));
        if (side < 2 || side * side * side != count) continue;
        const std::int64_t on_edge = side - 2;
        const auto first = mesh.corners.begin() + mesh.offsets[cell] + 8 + 10 * on_edge;
        std::swap_ranges(first, first + on_edge, first + on_edge);
    }
}

void add_poly_data_cells(geometry::ConnectivityBuilder& mesh, CellType type, const IndexLists& points) {
    for (std::int64_t cell = 0; cell < std::ssize(points); ++cell) {
        const std::size_t sides = type == polygon_cell ? points.at(cell).size() : 0;
        mesh.add_cell(sides == 3 ? triangle_cell : (sides == 4 ? quad_cell : type), points.at(cell));
    }
}

}  // namespace oscar::formats
