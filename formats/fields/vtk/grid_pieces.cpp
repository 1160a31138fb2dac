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

namespace oscar {
namespace {

constexpr double most_grid_points = 2e9;

double volume_of(const Vec3& sides) {
    return sides.x * sides.y * sides.z;
}

/// The combined extent, or nullopt unless the pieces belong to one grid and fill over an eighth of it.
std::optional<GridExtent> extent_of_all(const std::vector<MeshPiece>& pieces) {
    GridExtent::Indices low(INT64_MAX);
    GridExtent::Indices end(INT64_MIN);
    double points = 0;
    for (const MeshPiece& piece : pieces) {
        if (!piece.extent || piece.frame != pieces[0].frame) return std::nullopt;
        low = glm::min(low, piece.extent->first);
        end = glm::max(end, piece.extent->first + piece.extent->sides);
        points += volume_of(piece.extent->sides);
    }
    return volume_of(end - low) < std::min(8 * points, most_grid_points)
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
        set_cells(grid, whole_.mesh(frame.has_value()));
        return grid;
    }

private:
    static GridExtent::Indices sides_of(const GridExtent& extent, bool of_cells) {
        return of_cells ? glm::max(extent.sides - std::int64_t{1}, std::int64_t{1}) : extent.sides;
    }

    /// Calls `visit` with the index of each point or cell in the piece, and its index in the whole grid.
    void for_each_item(const MeshPiece& piece, bool of_cells, const auto& visit) const {
        const GridExtent::Indices own = sides_of(*piece.extent, of_cells);
        const GridExtent::Indices all = sides_of(whole_, of_cells);
        const GridExtent::Indices first = piece.extent->first - whole_.first;
        // A piece that is flat where the whole is not has none of its cells.
        if (of_cells && glm::equal(piece.extent->sides, GridExtent::Indices(1)) !=
                            glm::equal(whole_.sides, GridExtent::Indices(1)))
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
            for_each_item(piece, false, [&](std::size_t own, std::size_t place) {
                all[place] = piece.geometry.position(own);
            });
        return all;
    }

    /// Assembles one field from all the pieces. An owner's value overrides a ghost's.
    Field joined(const Field& model) const {
        const std::size_t width = model.width();
        const bool on_cells = model.info.on_cells;
        std::vector<bool> is_set(static_cast<std::size_t>(volume_of(sides_of(whole_, on_cells))));
        std::vector<double> values(is_set.size() * width, NAN);
        bool is_wide = false;
        for (const MeshPiece& piece : pieces_) {
            const Field* field = piece.geometry.find_field(model.info.name, on_cells);
            const Field* ghosts = piece.geometry.find_field(ghost_field, on_cells);
            if (field != nullptr && field->width() != width)
                throw Error(fmt::format("the pieces of this grid differ in how many components `{}` has",
                                        model.info.name));
            if (field == nullptr && model.info.name != ghost_field) continue;
            const std::optional<FieldValues> given =
                field != nullptr ? std::optional(FieldValues(*field)) : std::nullopt;
            is_wide = is_wide || (given && given->is_wide());
            for_each_item(piece, on_cells, [&](std::size_t own, std::size_t place) {
                if (is_set[place] && has_ghost_mark(ghosts, own, duplicate_item)) return;
                is_set[place] = true;
                for (std::size_t c = 0; c < width; ++c)
                    values[place * width + c] = given ? (*given)[own * width + c] : 0;
            });
        }
        return is_wide ? field_from(model.info.name, std::move(values), width, on_cells)
                       : field_from_rounded(model.info.name, std::move(values), width, on_cells);
    }

    void hide_gaps(CellMesh& grid) const {
        std::vector<bool> is_there(whole_.point_count());
        for (const MeshPiece& piece : pieces_)
            for_each_item(piece, false, [&](std::size_t, std::size_t place) { is_there[place] = true; });
        if (std::find(is_there.begin(), is_there.end(), false) == is_there.end()) return;
        const Field* ghosts = grid.find_field(ghost_field, false);
        std::vector<float> marks(is_there.size());
        for (std::size_t i = 0; i < marks.size(); ++i)
            marks[i] = !is_there[i] || has_ghost_mark(ghosts, i, hidden_point) ? hidden_point : 0;
        grid.fields.insert(grid.fields.begin(), Field::of(ghost_field, std::move(marks)));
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
    const Vec3 sides = glm::max(Vec3(numbers[1], numbers[3], numbers[5]) - first + 1.0, 0.0);
    if (volume_of(sides) >= most_grid_points) throw Error("a grid may have two billion points at most");
    return volume_of(sides) > 0 ? GridExtent{first, sides} : GridExtent();
}

ConnectivityBuilder GridExtent::mesh(bool is_lattice) const {
    const glm::ivec3 narrow(sides);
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
    return lattice_corners(extent.mesh(true).grid, origin + steps * Vec3(extent.first), steps);
}

std::vector<Vec3> rectilinear_positions(const GridExtent& extent,
                                        const std::array<std::vector<double>, 3>& axes) {
    for (int axis = 0; axis < 3; ++axis) {
        if (std::ssize(axes[axis]) == extent.sides[axis]) continue;
        throw Error(
            fmt::format("this grid is cut short or damaged: it has {} points along {}, and {} coordinates",
                        extent.sides[axis], "xyz"[axis], axes[axis].size()));
    }
    return grid_positions(axes);
}

CellMesh assembled(std::vector<MeshPiece> pieces) {
    CellMesh empty;
    for (const MeshPiece& piece : pieces) add_left_out(empty, piece.geometry.left_out);
    std::erase_if(pieces, [](const MeshPiece& piece) { return piece.geometry.points.empty(); });
    if (pieces.empty()) {
        set_cells(empty, {});
        return empty;
    }
    add_left_out(pieces[0].geometry, empty.left_out);
    if (pieces.size() == 1) return as_shown(std::move(pieces[0].geometry));
    if (const std::optional<GridExtent> whole = extent_of_all(pieces))
        return as_shown(GridAssembler(pieces, *whole).assemble());
    std::vector<CellMesh> shown;
    shown.reserve(pieces.size());
    for (MeshPiece& piece : pieces) shown.push_back(as_shown(std::move(piece.geometry)));
    return join_meshes(shown);
}

}  // namespace oscar
