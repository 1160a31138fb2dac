#include "formats/fields/vtk/grid_pieces.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/archive.hpp"
#include "base/error.hpp"
#include "base/for_each_block.hpp"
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

    CellMesh assemble(const PartMemo& memo) const {
        Digest key;
        for (const MeshPiece& piece : pieces_) {
            const GridExtent::Indices& first = piece.extent->first;
            key = hash_of(key, geometry::hash_of_shape(piece.geometry), first.x, first.y, first.z);
        }
        CellMesh grid = pieces_[0].frame ? shape() : memo.mesh("whole grid", key, [&] { return shape(); });
        grid.left_out = pieces_[0].geometry.left_out;
        for (const MeshPiece& piece : pieces_) {
            for (const Field& field : piece.geometry.fields) {
                if (grid.find_field(field.info.name, field.info.on_cells) == nullptr)
                    grid.fields.push_back(joined(field));
            }
            for (const FieldInfo& unread : piece.geometry.unread_fields)
                geometry::add_unread_field(grid, unread);
        }
        hide_gaps(grid);
        return grid;
    }

private:
    static GridExtent::Indices dimensions_of(const GridExtent& extent, bool of_cells) {
        return of_cells ? glm::max(extent.dimensions - std::int64_t{1}, std::int64_t{1}) : extent.dimensions;
    }

    /// Calls `visit` with the index of each point or cell in the piece, and its index in the whole grid, on
    /// all cores.
    void for_each_in(const MeshPiece& piece, bool of_cells, const auto& visit) const {
        const GridExtent::Indices own = dimensions_of(*piece.extent, of_cells);
        const GridExtent::Indices all = dimensions_of(whole_, of_cells);
        const GridExtent::Indices first = piece.extent->first - whole_.first;
        // A piece that is flat where the whole is not has none of its cells.
        if (of_cells && glm::equal(piece.extent->dimensions, GridExtent::Indices(1)) !=
                            glm::equal(whole_.dimensions, GridExtent::Indices(1)))
            return;
        const auto visit_row = [&](std::size_t row) {
            const auto [z, y] = std::div(static_cast<std::int64_t>(row), own.y);
            const std::int64_t start = ((first.z + z) * all.y + first.y + y) * all.x + first.x;
            for (std::int64_t x = 0; x < own.x; ++x)
                visit(row * own.x + x, static_cast<std::size_t>(start + x));
        };
        for_each_item(own.y * own.z, visit_row, default_block_size / own.x + 1);
    }

    template <class T>
    static Buffer<T> filled(std::size_t count, const T& value) {
        Buffer<T> items(count);
        for_each_item(count, [&](std::size_t i) { items[i] = value; });
        return items;
    }

    CellMesh shape() const {
        const std::optional<ImageFrame>& frame = pieces_[0].frame;
        CellMesh grid{frame ? frame->corners(whole_) : points()};
        geometry::set_shared_cells(grid, whole_.mesh(frame.has_value()));
        return grid;
    }

    PointSet points() const {
        Buffer<Vec3> all = filled(whole_.point_count(), pieces_[0].geometry.position(0));
        for (const MeshPiece& piece : pieces_)
            for_each_in(piece, false, [&](std::size_t local_index, std::size_t global_index) {
                all[global_index] = piece.geometry.position(local_index);
            });
        return geometry::points_in_rows(
            {reinterpret_cast<const char*>(all.data()), all.size() * sizeof(Vec3)}, 3);
    }

    Field joined(const Field& prototype) const {
        bool is_wide = false;
        for (const MeshPiece& piece : pieces_) {
            const Field* field = piece.geometry.find_field(prototype.info.name, prototype.info.on_cells);
            if (field != nullptr && field->width() != prototype.width())
                throw Error(fmt::format("the pieces of this grid differ in how many components `{}` has",
                                        prototype.info.name));
            is_wide = is_wide || (field != nullptr && wide_values(*field) != nullptr);
        }
        Field whole = is_wide ? joined_as<double>(prototype) : joined_as<float>(prototype);
        whole.info.kind = prototype.info.kind;
        return whole;
    }

    /// Assembles one field from all the pieces. An owner's value overrides a ghost's.
    template <class T>
    Field joined_as(const Field& prototype) const {
        const std::size_t width = prototype.width();
        const bool on_cells = prototype.info.on_cells;
        Buffer<char> is_set =
            filled<char>(static_cast<std::size_t>(volume_of(dimensions_of(whole_, on_cells))), 0);
        Buffer<T> values = filled<T>(is_set.size() * width, NAN);
        for (const MeshPiece& piece : pieces_) {
            const Field* field = piece.geometry.find_field(prototype.info.name, on_cells);
            const Field* ghosts = piece.geometry.find_field(geometry::ghost_field, on_cells);
            if (field == nullptr && prototype.info.name != geometry::ghost_field) continue;
            const std::optional<FieldValues> given =
                field != nullptr ? std::optional(FieldValues(*field)) : std::nullopt;
            for_each_in(piece, on_cells, [&](std::size_t local_index, std::size_t global_index) {
                if (is_set[global_index] != 0 &&
                    geometry::has_ghost_mark(ghosts, local_index, geometry::duplicate_item))
                    return;
                is_set[global_index] = 1;
                for (std::size_t c = 0; c < width; ++c)
                    values[global_index * width + c] =
                        given ? static_cast<T>((*given)[local_index * width + c]) : 0;
            });
        }
        return field_from(prototype.info.name, std::move(values), width, on_cells);
    }

    void hide_gaps(CellMesh& grid) const {
        Buffer<char> is_gap = filled<char>(whole_.point_count(), 1);
        for (const MeshPiece& piece : pieces_)
            for_each_in(piece, false,
                        [&](std::size_t, std::size_t global_index) { is_gap[global_index] = 0; });
        if (!any_item(is_gap.size(), [&](std::size_t i) { return is_gap[i] != 0; })) return;
        const Field* ghosts = grid.find_field(geometry::ghost_field, false);
        Buffer<float> marks(is_gap.size());
        for_each_item(marks.size(), [&](std::size_t i) {
            const bool is_hidden =
                is_gap[i] != 0 || geometry::has_ghost_mark(ghosts, i, geometry::hidden_point);
            marks[i] = is_hidden ? geometry::hidden_point : 0;
        });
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

geometry::SharedCells GridExtent::mesh(bool is_lattice) const {
    const glm::ivec3 narrow(dimensions);
    return {.grid = {narrow.x, narrow.y, narrow.z}, .is_lattice = is_lattice};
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

PointSet ImageFrame::corners(const GridExtent& extent) const {
    PointSet all;
    all.set_points(
        geometry::lattice_corners(extent.mesh(true).grid, origin + steps * Vec3(extent.first), steps));
    return all;
}

PointSet rectilinear_points(const GridExtent& extent, const std::array<std::vector<double>, 3>& axes) {
    for (int axis = 0; axis < 3; ++axis) {
        if (std::ssize(axes[axis]) == extent.dimensions[axis]) continue;
        throw Error(
            fmt::format("this grid is cut short or damaged: it has {} points along {}, and {} coordinates",
                        extent.dimensions[axis], "xyz"[axis], axes[axis].size()));
    }
    return geometry::rectilinear_grid_points(axes);
}

CellMesh assemble_pieces(std::vector<MeshPiece> pieces, const PartMemo& memo) {
    CellMesh empty;
    for (const MeshPiece& piece : pieces) geometry::add_left_out(empty, piece.geometry.left_out);
    std::erase_if(pieces, [](const MeshPiece& piece) { return piece.geometry.points.empty(); });
    if (pieces.empty()) {
        geometry::set_cells(empty, {});
        return empty;
    }
    geometry::add_left_out(pieces[0].geometry, empty.left_out);
    if (pieces.size() == 1) return prepare_for_display(std::move(pieces[0].geometry), memo);
    if (const std::optional<GridExtent> whole = extent_of_all(pieces))
        return prepare_for_display(GridAssembler(pieces, *whole).assemble(memo), memo);
    std::vector<CellMesh> shown(pieces.size());
    for_each_index(pieces.size(), [&](std::size_t i) {
        shown[i] = prepare_for_display(std::move(pieces[i].geometry), memo.of_piece(i));
    });
    return memo.joined(shown);
}

}  // namespace oscar::formats
