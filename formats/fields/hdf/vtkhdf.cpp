#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "base/late_library.hpp"
#include "base/text.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/hdf/hdf5_file.hpp"
#include "formats/fields/vtk/cell_lists.hpp"
#include "formats/fields/vtk/file_arrays.hpp"
#include "formats/fields/vtk/grid_pieces.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/grid_points.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "stage/data/connectivity.hpp"
#include "stage/data/field_kinds.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

const std::string vtkhdf_root = "/VTKHDF/";

/// The groups that hold meshes, each with its name: the top one, or those of a file of several blocks.
std::vector<std::pair<std::string, std::string>> blocks_of(const Hdf5File& file) {
    if (!file.has(vtkhdf_root + "Assembly")) return {{vtkhdf_root, ""}};
    std::vector<std::pair<std::string, std::string>> blocks;
    const bool is_collection = file.text(vtkhdf_root, "Type") != "MultiBlockDataSet";
    const std::string listing = is_collection ? vtkhdf_root : vtkhdf_root + "Assembly/";
    std::vector<std::string> groups{listing};
    constexpr std::size_t max_groups = 10'000;  // links may go in a circle
    for (std::size_t i = 0; i < std::min(groups.size(), max_groups); ++i) {
        for (const std::string& name : file.members(groups[i])) {
            const std::string group = groups[i] + name + '/';
            if (!file.text(group, "Type").empty())
                blocks.emplace_back(group, name);
            else if (!is_collection)
                groups.push_back(group);
        }
    }
    if (blocks.empty()) throw file.parse_error("this file has no blocks");
    return blocks;
}

class StepReader {
public:
    StepReader(const Hdf5File& file, std::string group, std::uint64_t step,
               const geometry::WantedFields& wanted)
        : file_(file), root_(std::move(group)), step_(step), wanted_(wanted) {}

    CellMesh read() {
        std::string type = file_.text(root_, "Type");
        if (type.empty()) type = file_.has(root_ + "Types") ? "UnstructuredGrid" : "ImageData";
        if (type == "ImageData") return read_image();
        if (type != "UnstructuredGrid" && type != "PolyData")
            throw file_.parse_error("a VTKHDF file of the type " + type + " is not read");
        const std::uint64_t first_part = offset("PartOffsets");
        const std::uint64_t parts = part_count(step_);
        std::vector<Cursor> cursors = cursors_for(type);
        std::vector<MeshPiece> pieces;
        std::array<std::uint64_t, 2> done{};  // points and cells
        for (std::uint64_t part = first_part; part < first_part + parts; ++part) {
            CellMesh& piece = pieces.emplace_back().geometry;
            const std::uint64_t points = read_count(root_ + "NumberOfPoints", part);
            const std::vector<double> numbers =
                file_.read<double>(root_ + "Points", offset("PointOffsets") + done[0], points);
            if (numbers.size() != 3 * points)
                throw file_.parse_error("its points have not three coordinates each");
            piece.set_points(geometry::positions_from(numbers, 3));
            geometry::ConnectivityBuilder mesh;
            for (Cursor& cursor : cursors) add_cells(mesh, cursor, part);
            add_fields(piece, false, done[0], points);
            add_fields(piece, true, done[1], mesh.types.size());
            done = {done[0] + points, done[1] + mesh.types.size()};
            geometry::set_cells(piece, std::move(mesh));
        }
        return assemble_pieces(std::move(pieces));
    }

private:
    using Index = MeshIndex;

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

    std::uint64_t read_count(const std::string& dataset, std::uint64_t row, std::size_t column = 0) const {
        const std::vector<double> numbers = file_.read<double>(dataset, row, 1);
        if (column >= numbers.size() || !(numbers[column] >= 0 && numbers[column] < 1e15))
            throw file_.parse_error("the array `" + dataset + "` is damaged");
        return static_cast<std::uint64_t>(numbers[column]);
    }

    std::uint64_t offset(const std::string& name, std::size_t column = 0) const {
        return file_.has(root_ + "Steps/" + name) ? read_count(root_ + "Steps/" + name, step_, column) : 0;
    }

    std::uint64_t steps_with_meshes() const {
        if (!file_.has(root_ + "Steps/PartOffsets")) return 1;
        std::vector<double> firsts = file_.read<double>(root_ + "Steps/PartOffsets");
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
        const std::vector<double> rows = file_.read<double>(starts, 0, step_ + 1);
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
            auto found = is_there ? file_.read<Index>(root_ + cursor.offsets, cursor.list + parts, lists + 1)
                                  : std::vector<Index>();
            return !found.empty() && found[0] == 0 && std::cmp_equal(found.back(), items)
                       ? found
                       : std::vector<Index>();
        };
        std::vector<Index> offsets = offsets_after(part);
        if (offsets.empty())
            offsets = offsets_after(parts_stored_before(cursor) + part - offset("PartOffsets"));
        if (offsets.empty()) throw file_.parse_error("its `" + cursor.offsets + "` are damaged");
        IndexLists found(std::move(offsets), file_.read<Index>(root_ + cursor.items, cursor.item, items));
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

    void add_cells(geometry::ConnectivityBuilder& mesh, Cursor& cursor, std::uint64_t part) {
        const std::uint64_t first = cursor.list;
        const IndexLists points = take_lists(cursor, part);
        if (cursor.type) return add_poly_data_cells(mesh, *cursor.type, points);
        if (points.size() > 0)
            add_listed_cells(mesh, file_.read<Index>(root_ + "Types", first, points.size()), points,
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

    /// `done` counts the rows of earlier parts. It is unset for an image, whose array has one row per step.
    void add_fields(CellMesh& piece, bool on_cells, std::optional<std::uint64_t> done,
                    std::uint64_t count) const {
        const std::string group = on_cells ? "CellData" : "PointData";
        const bool has_steps = file_.has(root_ + "Steps");
        for (const std::string& stored_name : file_.members(root_ + group)) {
            const std::string name = as_utf8(stored_name);
            if (!is_array_wanted(wanted_, name) || count == 0) continue;
            const std::string dataset = root_ + group + '/' + stored_name;
            const Hdf5File::Content content = file_.content(dataset);
            if (content == Hdf5File::Content::no_numbers) {
                leave_out_text_array(piece, name);
                continue;
            }
            const std::uint64_t first = first_row(group, stored_name, !done) + done.value_or(0);
            const auto rows =
                done ? std::optional(count) : (has_steps ? std::optional<std::uint64_t>(1) : std::nullopt);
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
        if (extent.point_count() == 0) return assemble_pieces({});
        geometry::ConnectivityBuilder mesh = extent.mesh(true);
        CellMesh image;
        image.set_points(ImageFrame::of(origin, spacing, file_.numbers(root_, "Direction")).corners(extent));
        add_fields(image, false, std::nullopt, mesh.grid_points());
        add_fields(image, true, std::nullopt, mesh.cell_count());
        geometry::set_cells(image, std::move(mesh));
        return prepare_for_display(std::move(image));
    }

    const Hdf5File& file_;
    std::string root_;
    std::uint64_t step_;
    const geometry::WantedFields& wanted_;
    std::vector<Cursor> face_cursors_;
};

}  // namespace

std::vector<double> times_in_vtkhdf(const std::string& path) {
    const Hdf5File file(path);
    if (!file.has(vtkhdf_root))
        throw file.parse_error("this HDF5 file has no group /VTKHDF")
            .hint("if an .xdmf file lies beside it, open that");
    for (const auto& [group, name] : blocks_of(file)) {
        if (!file.has(group + "Steps/Values")) continue;
        // A solver may have made room for steps that it has not written yet.
        std::vector<double> times = file.read<double>(group + "Steps/Values");
        const std::vector<double> count = file.numbers(group + "Steps", "NSteps");
        if (count.size() == 1 && count[0] >= 1 && count[0] < static_cast<double>(times.size()))
            times.resize(static_cast<std::size_t>(count[0]));
        if (!std::ranges::all_of(times, [](double time) { return std::isfinite(time); }))
            throw file.parse_error("the time of a step is not a finite number");
        return times;
    }
    return {};
}
OSCAR_LATE_EXPORT(times_in_vtkhdf);

CellMesh read_vtkhdf(const Extent& extent, std::string_view /*bytes*/, const geometry::WantedFields& wanted) {
    const Hdf5File file(extent.path);
    std::vector<CellMesh> parts;
    const std::size_t space =
        extent.context.find(' ');  // after the step, the name that a collection gives it
    const std::string default_name = space != std::string::npos ? extent.context.substr(space + 1) : "";
    for (const auto& [group, name] : blocks_of(file)) {
        const std::uint64_t step = file.has(group + "Steps") ? std::stoull(extent.context) : 0;
        CellMesh& part = parts.emplace_back(StepReader(file, group, step, wanted).read());
        part.part = name.empty() ? default_name : as_utf8(name);
        for (const std::string& array : file.members(group + "FieldData"))
            leave_out_field_data(part, as_utf8(array));
    }
    return parts.size() == 1 ? parts[0] : geometry::join_meshes(parts);
}
OSCAR_LATE_EXPORT(read_vtkhdf);

}  // namespace oscar::formats
