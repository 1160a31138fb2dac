#include "formats/fields/hdf/vtkhdf_step.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "base/archive.hpp"
#include "base/text.hpp"
#include "formats/fields/common/cell_lists.hpp"
#include "formats/fields/common/stored_numbers.hpp"
#include "formats/fields/vtk/file_arrays.hpp"
#include "formats/fields/vtk/grid_pieces.hpp"
#include "geometry/meshes/cell_runs.hpp"
#include "geometry/meshes/grid_points.hpp"
#include "stage/data/connectivity.hpp"
#include "stage/data/field_kinds.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

class StepReader {
public:
    StepReader(const Hdf5File& file, std::string group, std::uint64_t step, const FieldRequest& request,
               PartMemo memo)
        : file_(file), root_(std::move(group)), step_(step), request_(request), memo_(std::move(memo)) {}

    CellMesh read(const Digest& file_hash) {
        std::string type = file_.text(root_, "Type");
        if (type.empty()) type = file_.has(root_ + "Types") ? "UnstructuredGrid" : "ImageData";
        if (type == "ImageData") return read_image();
        if (type != "UnstructuredGrid" && type != "PolyData")
            throw file_.parse_error("a VTKHDF file of the type " + type + " is not read");
        const std::vector<Cursor> cursors = cursors_for(type);
        const auto shapes = memo_.get("shapes", hash_of(file_hash, root_, place_of_mesh(cursors)),
                                      [&] { return read_shapes(cursors); });
        std::vector<MeshPiece> pieces;
        std::array<std::uint64_t, 2> done{};  // points and cells
        for (const CellMesh& shape : shapes->pieces) {
            CellMesh& piece = pieces.emplace_back(MeshPiece{shape}).geometry;
            add_fields(piece, false, done[0], piece.points.size());
            add_fields(piece, true, done[1], piece.cells->cell_count());
            done = {done[0] + piece.points.size(), done[1] + piece.cells->cell_count()};
            geometry::check_field_lengths(piece);
        }
        return assemble_pieces(std::move(pieces), memo_);
    }

private:
    struct Shapes {
        std::vector<CellMesh> pieces;

        std::size_t bytes() const {
            std::size_t all = 0;
            for (const CellMesh& piece : pieces) all += Geometry(piece).bytes();
            return all;
        }
    };

    /// How far lists of one kind have been read: those of cells, or of the faces of polyhedra.
    struct Cursor {
        std::string offsets;
        std::string items;
        std::string list_counts;  ///< The dataset with each part's count of lists.
        std::string item_counts;
        std::string steps;       ///< The dataset that says where each step's lists start.
        std::size_t column = 0;  ///< The column to read in `steps`.
        std::uint64_t list = 0;
        std::uint64_t item = 0;
        std::optional<CellType> type;  ///< Set only for PolyData.
    };

    std::vector<Cursor> cursors_for(const std::string& type) const {
        constexpr std::array of_poly_data{"Vertices/", "Lines/", "Polygons/", "Strips/"};
        const auto cursor_in = [&](const std::string& group, std::size_t column) {
            return Cursor{group + "Offsets",
                          group + "Connectivity",
                          group + "NumberOfCells",
                          group + "NumberOfConnectivityIds",
                          "CellOffsets",
                          column,
                          offset("CellOffsets", column),
                          offset("ConnectivityIdOffsets", column)};
        };
        if (type != "PolyData") return {cursor_in("", 0)};
        std::vector<Cursor> cursors;
        for (std::size_t kind = 0; kind < of_poly_data.size(); ++kind) {
            if (!file_.has(root_ + of_poly_data.at(kind) + "NumberOfCells")) continue;
            cursors.push_back(cursor_in(of_poly_data.at(kind), kind));
            cursors.back().type = poly_data_types.at(kind);
        }
        return cursors;
    }

    /// Where the step's points and cells are stored, and how many each part has.
    std::vector<std::uint64_t> place_of_mesh(const std::vector<Cursor>& cursors) const {
        std::vector<std::uint64_t> place{offset("PointOffsets"), offset("PolyhedronToFaceIdOffsets"),
                                         offset("FaceOffsetsOffsets"), offset("FaceConnectivityOffsets")};
        for (const Cursor& cursor : cursors) place.insert(place.end(), {cursor.list, cursor.item});
        const std::uint64_t first = offset("PartOffsets");
        for (std::uint64_t part = first, end = first + part_count(step_); part < end; ++part) {
            place.push_back(read_count(root_ + "NumberOfPoints", part));
            for (const Cursor& cursor : cursors)
                place.insert(place.end(), {read_count(root_ + cursor.list_counts, part),
                                           read_count(root_ + cursor.item_counts, part)});
        }
        return place;
    }

    Shapes read_shapes(std::vector<Cursor> cursors) {
        Shapes shapes;
        std::uint64_t first_point = offset("PointOffsets");
        const std::uint64_t first = offset("PartOffsets");
        for (std::uint64_t part = first, end = first + part_count(step_); part < end; ++part) {
            CellMesh piece{read_points(first_point, read_count(root_ + "NumberOfPoints", part))};
            first_point += piece.points.size();
            geometry::CellRuns runs;
            for (Cursor& cursor : cursors) runs.add(take_cells(cursor, part));
            geometry::set_shared_cells(piece, runs.finish());
            shapes.pieces.push_back(std::move(piece));
        }
        return shapes;
    }

    PointSet read_points(std::uint64_t first, std::uint64_t count) const {
        const StoredArray numbers = StoredArray::of(file_.read<double>(root_ + "Points", first, count));
        if (numbers.count != 3 * count) throw file_.parse_error("its points have not three coordinates each");
        return geometry::points_in_rows(numbers.bytes.view, 3);
    }

    std::uint64_t read_count(const std::string& dataset, std::uint64_t row, std::size_t column = 0) const {
        const Buffer<double> numbers = file_.read<double>(dataset, row, 1);
        if (column >= numbers.size() || !(numbers[column] >= 0 && numbers[column] < 1e15))
            throw file_.parse_error("the array `" + dataset + "` is damaged");
        return static_cast<std::uint64_t>(numbers[column]);
    }

    std::uint64_t offset(const std::string& name, std::size_t column = 0) const {
        return file_.has(root_ + "Steps/" + name) ? read_count(root_ + "Steps/" + name, step_, column) : 0;
    }

    std::uint64_t steps_with_meshes() const {
        if (!file_.has(root_ + "Steps/PartOffsets")) return 1;
        Buffer<double> firsts = file_.read<double>(root_ + "Steps/PartOffsets");
        return std::max<std::ptrdiff_t>(std::unique(firsts.begin(), firsts.end()) - firsts.begin(), 1);
    }

    std::uint64_t part_count(std::uint64_t step) const {
        const std::string counts = root_ + "Steps/NumberOfParts";
        return file_.has(counts) ? read_count(counts, step)
                                 : file_.shape(root_ + "NumberOfPoints")[0] / steps_with_meshes();
    }

    /// How many parts have their lists stored before this step's, if steps share their lists.
    std::uint64_t parts_stored_before(const Cursor& cursor) const {
        const std::string starts = root_ + "Steps/" + cursor.steps;
        if (!file_.has(starts)) return 0;
        const Buffer<double> rows = file_.read<double>(starts, 0, step_ + 1);
        const std::size_t width = rows.size() / (step_ + 1);
        std::set<double> seen{rows.at(step_ * width + cursor.column)};
        std::uint64_t parts = 0;
        for (std::uint64_t step = 0; step < step_; ++step) {
            const double start = rows[step * width + cursor.column];
            if (start < *seen.rbegin() && seen.insert(start).second) parts += part_count(step);
        }
        return parts;
    }

    IndexLists take_lists(Cursor& cursor, std::uint64_t part) const {
        const std::uint64_t lists = read_count(root_ + cursor.list_counts, part);
        const std::uint64_t items = read_count(root_ + cursor.item_counts, part);
        if (lists == 0 && items == 0) return {};
        // Each part that is stored before has one offset more than it has lists.
        const auto offsets_after = [&](std::uint64_t parts) {
            const bool is_there = cursor.list + parts + lists < file_.shape(root_ + cursor.offsets)[0];
            auto found = is_there
                             ? file_.read<MeshOffset>(root_ + cursor.offsets, cursor.list + parts, lists + 1)
                             : Buffer<MeshOffset>();
            if (!found.empty() && (found[0] != 0 || std::cmp_not_equal(found.back(), items))) found.clear();
            return found;
        };
        Buffer<MeshOffset> offsets = offsets_after(part);
        if (offsets.empty())
            offsets = offsets_after(parts_stored_before(cursor) + part - offset("PartOffsets"));
        if (offsets.empty()) throw file_.parse_error("its `" + cursor.offsets + "` are damaged");
        IndexLists found(std::move(offsets), file_.read<MeshIndex>(root_ + cursor.items, cursor.item, items));
        cursor.list += lists;
        cursor.item += items;
        return found;
    }

    /// Empty in a file with no polyhedra.
    IndexLists take_face_streams(std::uint64_t part) {
        if (!file_.has(root_ + "PolyhedronOffsets") || !file_.has(root_ + "NumberOfFaces")) return {};
        if (face_cursors_.empty())
            face_cursors_ = {
                {"PolyhedronOffsets", "PolyhedronToFaces", "NumberOfCells", "NumberOfPolyhedronToFaceIds",
                 "CellOffsets", 0, offset("CellOffsets"), offset("PolyhedronToFaceIdOffsets")},
                {"FaceOffsets", "FaceConnectivity", "NumberOfFaces", "NumberOfFaceConnectivityIds",
                 "FaceOffsetsOffsets", 0, offset("FaceOffsetsOffsets"), offset("FaceConnectivityOffsets")}};
        if (read_count(root_ + "NumberOfFaces", part) == 0) {
            face_cursors_[0].list += read_count(root_ + "NumberOfCells", part);
            return {};
        }
        return face_streams(take_lists(face_cursors_[0], part), take_lists(face_cursors_[1], part));
    }

    geometry::SharedCells take_cells(Cursor& cursor, std::uint64_t part) {
        const std::uint64_t first = cursor.list;
        const IndexLists points = take_lists(cursor, part);
        if (cursor.type) return poly_data_cells(*cursor.type, points);
        if (points.size() == 0) return {};
        return listed_cells(file_.read<MeshIndex>(root_ + "Types", first, points.size()), points,
                            take_face_streams(part));
    }

    /// Where this step's values start: their row or, for an image, the index among the stored steps.
    std::uint64_t first_row(const std::string& group, const std::string& name, bool is_image) const {
        if (const std::string own = group + "Offsets/" + name; file_.has(root_ + "Steps/" + own))
            return offset(own);
        if (is_image) return step_;
        if (group == "PointData") return offset("PointOffsets");
        const std::size_t kinds = file_.text(root_, "Type") == "PolyData" ? poly_data_types.size() : 1;
        std::uint64_t row = 0;
        for (std::size_t kind = 0; kind < kinds; ++kind) row += offset("CellOffsets", kind);
        return row;
    }

    /// The components of a field of `count` items in these rows, or 0 if its shape makes no sense.
    std::size_t width_of(const std::string& dataset, std::optional<std::uint64_t> rows,
                         std::uint64_t count) const {
        std::vector<std::uint64_t> shape = file_.shape(dataset);
        shape[0] = rows.value_or(shape[0]);
        const double width = std::reduce(shape.begin(), shape.end(), 1.0, std::multiplies<double>()) /
                             static_cast<double>(count);
        return width <= max_listed_width && width == std::floor(width) ? static_cast<std::size_t>(width) : 0;
    }

    /// `done` counts the rows of earlier parts. It is unset for an image, whose array has one row per step.
    void add_fields(CellMesh& piece, bool on_cells, std::optional<std::uint64_t> done,
                    std::uint64_t count) const {
        const std::string group = on_cells ? "CellData" : "PointData";
        const bool has_steps = file_.has(root_ + "Steps");
        for (const std::string& stored_name : file_.members(root_ + group)) {
            const std::string name = as_utf8(stored_name);
            if (!request_.covers(name) || count == 0) continue;
            const std::string dataset = root_ + group + '/' + stored_name;
            const Hdf5File::Content content = file_.content(dataset);
            if (content == Hdf5File::Content::no_numbers) {
                leave_out_text_array(piece, name);
                continue;
            }
            const std::uint64_t first = first_row(group, stored_name, !done) + done.value_or(0);
            const auto rows =
                done ? std::optional(count) : (has_steps ? std::optional<std::uint64_t>(1) : std::nullopt);
            if (const std::size_t width = width_of(dataset, rows, count);
                !request_.reads(name) && width > 0) {
                list_array(piece, name, width, on_cells);
                continue;
            }
            const auto add = [&](auto values) {
                const std::size_t width = std::max<std::size_t>(values.size() / count, 1);
                add_array(piece, maybe_whole(field_from(name, std::move(values), width, on_cells),
                                             content == Hdf5File::Content::integers));
            };
            if (content == Hdf5File::Content::floats) {
                add(file_.read<float>(dataset, first, rows));
            } else {
                add(file_.read<double>(dataset, first, rows));
            }
        }
    }

    CellMesh read_image() const {
        const std::vector<double> bounds = file_.numbers(root_, "WholeExtent");
        const std::vector<double> origin = file_.numbers(root_, "Origin");
        const std::vector<double> spacing = file_.numbers(root_, "Spacing");
        if (bounds.size() != 6 || origin.size() != 3 || spacing.size() != 3)
            throw file_.parse_error(
                "this is no VTKHDF file, or it lacks `WholeExtent`, `Origin` or `Spacing`");
        const GridExtent extent = GridExtent::of(bounds);
        if (extent.point_count() == 0) return assemble_pieces({}, memo_);
        const geometry::SharedCells mesh = extent.mesh(true);
        CellMesh image{ImageFrame::of(origin, spacing, file_.numbers(root_, "Direction")).corners(extent)};
        add_fields(image, false, std::nullopt, mesh.grid_points());
        add_fields(image, true, std::nullopt, mesh.cell_count());
        geometry::set_shared_cells(image, mesh);
        return prepare_for_display(std::move(image), memo_);
    }

    const Hdf5File& file_;
    std::string root_;
    std::uint64_t step_;
    const FieldRequest& request_;
    PartMemo memo_;
    std::vector<Cursor> face_cursors_;
};

}  // namespace

CellMesh read_vtkhdf_step(const Hdf5File& file, const Digest& file_hash, const std::string& group,
                          std::uint64_t step, const FieldRequest& request, const PartMemo& memo) {
    return StepReader(file, group, step, request, memo).read(file_hash);
}

}  // namespace oscar::formats
