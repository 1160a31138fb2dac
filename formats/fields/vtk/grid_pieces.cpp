#include "formats/fields/vtk/grid_pieces.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "formats/fields/vtk/file_arrays.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/ghost_marks.hpp"
#include "geometry/meshes/grid_points.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "geometry/meshes/left_out.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

constexpr double max_grid_points = 2e9;

double volume_of(const Vec3& dimensions) {
    return dimensions.x * dimensions.y * dimensions.z;
}

/// The combined extent, or nullopt unless the pieces belong to one grid and fill over an eighth of it.
std::optional<GridExtent> extent_of_all(const std::vector<MeshPiece>& pieces) {
    GridExtent::Indices low(INT64_MAX);
    GridExtent::Indices end(INT64_MIN);
    double points = 0;
    for (const MeshPiece& piece : pieces) {
        if (!piece.extent || piece.frame != pieces[0].frame) return std::nullopt;
        low = glm::min(low, piece.extent->first);
        end = glm::max(end, piece.extent->first + piece.extent->dimensions);
        points += volume_of(piece.extent->dimensions);
    }
    return volume_of(end - low) < std::min(8 * points, max_grid_points)
               ? std::optional(GridExtent{low, end - low})
               : std::nullopt;
}

class GridAssembler {
public:
    GridAssembler(const std::vector<MeshPiece>& pieces, const GridExtent& whole)
        : pieces_(pieces), whole_(whole) {}

    CellMesh assemble() const {
        const std::optional<ImageFrame>& frame = pieces_[0].frame;
        CellMesh grid{{.left_out = pieces_[0].geometry.left_out}};
        grid.set_points(frame ? frame->corners(whole_) : positions());
        for (const MeshPiece& piece : pieces_) {
            for (const Field& field : piece.geometry.fields) {
                if (grid.find_field(field.info.name, field.info.on_cells) == nullptr)
                    grid.fields.push_back(joined(field));
            }
        }
        hide_gaps(grid);
        geometry::set_cells(grid, whole_.mesh(frame.has_value()));
        return grid;
    }

private:
    static GridExtent::Indices dimensions_of(const GridExtent& extent, bool of_cells) {
        return of_cells ? glm::max(extent.dimensions - std::int64_t{1}, std::int64_t{1}) : extent.dimensions;
    }

    /// Calls `visit` with the index of each point or cell in the piece, and its index in the whole grid.
    void for_each_item(const MeshPiece& piece, bool of_cells, const auto& visit) const {
        const GridExtent::Indices own = dimensions_of(*piece.extent, of_cells);
        const GridExtent::Indices all = dimensions_of(whole_, of_cells);
        const GridExtent::Indices first = piece.extent->first - whole_.first;
        // A piece that is flat where the whole is not has none of its cells.
        if (of_cells && glm::equal(piece.extent->dimensions, GridExtent::Indices(1)) !=
                            glm::equal(whole_.dimensions, GridExtent::Indices(1)))
            return;
        std::size_t item = 0;
        for (std::int64_t z = first.z; z < first.z + own.z; ++z) {
            for (std::int64_t y = first.y; y < first.y + own.y; ++y) {
                for (std::int64_t x = first.x; x < first.x + own.x; ++x)
                    visit(item++, static_cast<std::size_t>((z * all.y + y) * all.x + x));
            }
        }
    }

    std::vector<Vec3> positions() const {
        std::vector<Vec3> all(whole_.point_count(), pieces_[0].geometry.position(0));
        for (const MeshPiece& piece : pieces_)
            for_each_item(piece, false, [&](std::size_t local_index, std::size_t global_index) {
                all[global_index] = piece.geometry.position(local_index);
            });
        return all;
    }

    /// Assembles one field from all the pieces. An owner's value overrides a ghost's.
    Field joined(const Field& prototype) const {
        const std::size_t width = prototype.width();
        const bool on_cells = prototype.info.on_cells;
        std::vector<bool> is_set(static_cast<std::size_t>(volume_of(dimensions_of(whole_, on_cells))));
        std::vector<double> values(is_set.size() * width, NAN);
        bool is_wide = false;
        for (const MeshPiece& piece : pieces_) {
            const Field* field = piece.geometry.find_field(prototype.info.name, on_cells);
            const Field* ghosts = piece.geometry.find_field(geometry::ghost_field, on_cells);
            if (field != nullptr && field->width() != width)
                throw Error(fmt::format("the pieces of this grid differ in how many components `{}` has",
                                        prototype.info.name));
            if (field == nullptr && prototype.info.name != geometry::ghost_field) continue;
            const std::optional<FieldValues> given =
                field != nullptr ? std::optional(FieldValues(*field)) : std::nullopt;
            is_wide = is_wide || (given && given->is_wide());
            for_each_item(piece, on_cells, [&](std::size_t local_index, std::size_t global_index) {
                if (is_set[global_index] &&
                    geometry::has_ghost_mark(ghosts, local_index, geometry::duplicate_item))
                    return;
                is_set[global_index] = true;
                for (std::size_t c = 0; c < width; ++c)
                    values[global_index * width + c] = given ? (*given)[local_index * width + c] : 0;
            });
        }
        Field whole = is_wide ? field_from(prototype.info.name, std::move(values), width, on_cells)
                              : field_from_rounded(prototype.info.name, std::move(values), width, on_cells);
        whole.info.kind = prototype.info.kind;
        return whole;
    }

    void hide_gaps(CellMesh& grid) const {
        std::vector<bool> is_covered(whole_.point_count());
        for (const MeshPiece& piece : pieces_)
            for_each_item(piece, false,
                          [&](std::size_t, std::size_t global_index) { is_covered[global_index] = true; });
        if (std::find(is_covered.begin(), is_covered.end(), false) == is_covered.end()) return;
        const Field* ghosts = grid.find_field(geometry::ghost_field, false);
        std::vector<float> marks(is_covered.size());
        for (std::size_t i = 0; i < marks.size(); ++i)
            marks[i] = !is_covered[i] || geometry::has_ghost_mark(ghosts, i, geometry::hidden_point)
                           ? geometry::hidden_point
                           : 0;
        grid.fields.insert(grid.fields.begin(), Field::of(geometry::ghost_field, std::move(marks)));
    }

    const std::vector<MeshPiece>& pieces_;
    GridExtent whole_;
};

}  // namespace

GridExtent GridExtent::of(const std::vector<double>& numbers) {
    const auto is_index = [](double number) {
        return std::abs(number) < 0x1p31 && number == std::floor(number);
    };
    if (numbers.size() != 6 || !std::ranges::all_of(numbers, is_index))
        throw Error("this grid is damaged: its extent is missing, or is not in whole numbers");
    const Vec3 first(numbers[0], numbers[2], numbers[4]);
    const Vec3 dimensions = glm::max(Vec3(numbers[1], numbers[3], numbers[5]) - first + 1.0, 0.0);
    if (volume_of(dimensions) >= max_grid_points) throw Error("a grid may have two billion points at most");
    return volume_of(dimensions) > 0 ? GridExtent{first, dimensions} : GridExtent();
}

geometry::ConnectivityBuilder GridExtent::mesh(bool is_lattice) const {
    const glm::ivec3 narrow(dimensions);
    return {{.grid = {narrow.x, narrow.y, narrow.z}, .is_lattice = is_lattice}};
}

ImageFrame ImageFrame::of(const std::vector<double>& origin, const std::vector<double>& spacing,
                          const std::vector<double>& direction) {
    if (origin.size() > 3 || spacing.size() > 3 || (!direction.empty() && direction.size() != 9))
        throw Error(
            "this image is damaged: its origin and spacing want three numbers, and its direction nine");
    ImageFrame frame;
    for (int axis = 0; axis < 3; ++axis) {
        if (axis < std::ssize(origin)) frame.origin[axis] = origin[axis];
        if (!direction.empty())
            frame.steps[axis] = {direction[axis], direction[3 + axis], direction[6 + axis]};
        if (axis < std::ssize(spacing)) frame.steps[axis] *= spacing[axis];
    }
    return frame;
}

std::vector<Vec3> ImageFrame::corners(const GridExtent& extent) const {
    return geometry::lattice_corners(extent.mesh(true).grid, origin + steps * Vec3(extent.first), steps);
}

std::vector<Vec3> rectilinear_positions(const GridExtent& extent,
                                        const std::array<std::vector<double>, 3>& axes) {
    for (int axis = 0; axis < 3; ++axis) {
        if (std::ssize(axes[axis]) == extent.dimensions[axis]) continue;
        throw Error(
            fmt::format("this grid is cut short or damaged: it has {} points along {}, and {} coordinates",
                        extent.dimensions[axis], "xyz"[axis], axes[axis].size()));
    }
    return geometry::grid_positions(axes);
}

CellMesh assemble_pieces(std::vector<MeshPiece> pieces) {
    CellMesh empty;
    for (const MeshPiece& piece : pieces) geometry::add_left_out(empty, piece.geometry.left_out);
    std::erase_if(pieces, [](const MeshPiece& piece) { return piece.geometry.points.empty(); });
    if (pieces.empty()) {
        geometry::set_cells(empty, {});
        return empty;
    }
    geometry::add_left_out(pieces[0].geometry, empty.left_out);
    if (pieces.size() == 1) return prepare_for_display(std::move(pieces[0].geometry));
    if (const std::optional<GridExtent> whole = extent_of_all(pieces))
        return prepare_for_display(GridAssembler(pieces, *whole).assemble());
    std::vector<CellMesh> shown;
    shown.reserve(pieces.size());
    for (MeshPiece& piece : pieces) shown.push_back(prepare_for_display(std::move(piece.geometry)));
    return geometry::join_meshes(shown);
}

}  // namespace oscar::formats
