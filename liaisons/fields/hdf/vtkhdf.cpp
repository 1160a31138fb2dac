#include <algorithm>
#include <numeric>

#include "base/late_library.hpp"
#include "liaisons/fields/formats/mesh_dialects.hpp"
#include "liaisons/fields/hdf/hdf5_file.hpp"
#include "stage/geometry/join_meshes.hpp"
#include "stage/geometry/mesh.hpp"

namespace oscar {
namespace {

const std::string top = "/VTKHDF/";

/// The groups that hold meshes, each with its name: the top one, or those of a file of several blocks.
std::vector<std::pair<std::string, std::string>> blocks_of(const Hdf5File& file) {
    if (!file.has(top + "Assembly")) return {{top, ""}};
    std::vector<std::pair<std::string, std::string>> blocks;
    const bool is_collection = file.text(top, "Type") != "MultiBlockDataSet";
    const std::string listing = is_collection ? top : top + "Assembly/";
    std::vector<std::string> groups{listing};
    constexpr std::size_t most_groups = 10'000;  // links may go in a circle
    for (std::size_t i = 0; i < std::min(groups.size(), most_groups); ++i) {
        for (const std::string& name : file.members(groups[i])) {
            const std::string group = groups[i] + name + '/';
            if (!file.text(group, "Type").empty())
                blocks.emplace_back(group, name);
            else if (!is_collection)
                groups.push_back(group);
        }
    }
    if (blocks.empty()) throw file.damage("this file has no blocks");
    return blocks;
}

class StepReader {
public:
    StepReader(const Hdf5File& file, std::string group, std::uint64_t step, const WantedFields& wanted)
        : file_(file), root_(std::move(group)), step_(step), wanted_(wanted) {}

    Geometry read() {
        std::string type = file_.text(root_, "Type");
        if (type.empty()) type = file_.has(root_ + "Types") ? "UnstructuredGrid" : "ImageData";
        if (type == "ImageData") return read_image();
        if (type != "UnstructuredGrid" && type != "PolyData")
            throw file_.damage("a VTKHDF file of the type " + type + " is not read");
        const std::vector<std::string> groups =
            type == "PolyData" ? std::vector<std::string>{"Vertices/", "Lines/", "Polygons/", "Strips/"}
                               : std::vector<std::string>{""};

        const std::uint64_t first_part = offset("PartOffsets");
        const std::uint64_t parts = file_.has(root_ + "Steps/NumberOfParts")
                                        ? offset("NumberOfParts")
                                        : file_.shape(root_ + "NumberOfPoints")[0] / steps_with_meshes();
        std::vector<Cursor> cursors;
        cursors.reserve(groups.size());
        for (std::size_t g = 0; g < groups.size(); ++g)
            cursors.push_back({groups[g], offset("CellOffsets", g), offset("ConnectivityIdOffsets", g)});
        std::vector<Geometry> pieces;
        std::array<std::uint64_t, 2> done{};  // points and cells
        for (std::uint64_t part = first_part; part < first_part + parts; ++part) {
            Geometry& piece = pieces.emplace_back();
            const std::uint64_t points = whole_number(root_ + "NumberOfPoints", part);
            const std::vector<double> numbers =
                file_.read<double>(root_ + "Points", offset("PointOffsets") + done[0], points);
            if (numbers.size() != 3 * points)
                throw file_.damage("its points have not three coordinates each");
            piece.set_points(positions_from(numbers, 3));
            Mesh mesh;
            for (Cursor& cursor : cursors) add_cells(mesh, cursor, part);
            add_fields(piece, false, done[0], points);
            add_fields(piece, true, done[1], mesh.types.size());
            done = {done[0] + points, done[1] + mesh.types.size()};
            set_mesh(piece, std::move(mesh));
            piece = without_ghosts(std::move(piece));
        }
        if (pieces.empty()) throw file_.damage("this step has no mesh");
        return pieces.size() == 1 ? pieces[0] : join_meshes(pieces);
    }

private:
    /// How far one kind of cells has been read.
    struct Cursor {
        std::string group;
        std::uint64_t cells;
        std::uint64_t corners;
    };

    std::uint64_t whole_number(const std::string& dataset, std::uint64_t row, std::size_t column = 0) const {
        const std::vector<double> numbers = file_.read<double>(dataset, row, 1);
        if (column >= numbers.size() || !(numbers[column] >= 0 && numbers[column] < 1e15))
            throw file_.damage("the array `" + dataset + "` is damaged");
        return static_cast<std::uint64_t>(numbers[column]);
    }

    std::uint64_t offset(const std::string& name, std::size_t column = 0) const {
        return file_.has(root_ + "Steps/" + name) ? whole_number(root_ + "Steps/" + name, step_, column) : 0;
    }

    std::uint64_t steps_with_meshes() const {
        if (!file_.has(root_ + "Steps/PartOffsets")) return 1;
        std::vector<double> firsts = file_.read<double>(root_ + "Steps/PartOffsets");
        return std::max<std::ptrdiff_t>(std::unique(firsts.begin(), firsts.end()) - firsts.begin(), 1);
    }

    void add_cells(Mesh& mesh, Cursor& cursor, std::uint64_t part) const {
        const std::string group = root_ + cursor.group;
        if (!file_.has(group + "NumberOfCells") && !cursor.group.empty()) return;
        const std::uint64_t cells = whole_number(group + "NumberOfCells", part);
        const std::uint64_t count = whole_number(group + "NumberOfConnectivityIds", part);
        if (cells == 0) return;
        const auto corners = file_.read<Mesh::Index>(group + "Connectivity", cursor.corners, count);
        const auto ends = file_.read<Mesh::Index>(group + "Offsets", cursor.cells + part, cells + 1);
        const CellType usual =
            cursor.group == "Vertices/"
                ? vertices_cell
                : (cursor.group == "Lines/" ? lines_cell
                                            : (cursor.group == "Strips/" ? strip_cell : polygon_cell));
        const auto types = cursor.group.empty()
                               ? file_.read<Mesh::Index>(group + "Types", cursor.cells, cells)
                               : std::vector<Mesh::Index>(cells, usual);
        if (ends[0] < 0 || !std::is_sorted(ends.begin(), ends.end()) || ends.back() > std::ssize(corners))
            throw file_.damage("its `Offsets` are damaged");
        if (std::count(types.begin(), types.end(), polyhedron_cell) > 0)
            throw file_.damage("polyhedra are not read from VTKHDF");
        for (std::size_t cell = 0; cell < cells; ++cell)
            mesh.add_cell(static_cast<std::uint8_t>(types[cell]),
                          std::span(corners).subspan(ends[cell], ends[cell + 1] - ends[cell]));
        cursor.cells += cells;
        cursor.corners += count;
    }

    /// With no `done`, they are an image's: the whole array, or one row of it for each step.
    void add_fields(Geometry& piece, bool on_cells, std::optional<std::uint64_t> done,
                    std::uint64_t count) const {
        const std::string group = on_cells ? "CellData" : "PointData";
        for (const std::string& name : file_.members(root_ + group)) {
            if ((!is_wanted(wanted_, name) && name != ghost_field) || count == 0) continue;
            const std::string dataset = root_ + group + '/' + name;
            const std::string offsets = group + "Offsets/" + name;
            const bool has_steps = file_.has(root_ + "Steps");
            const std::uint64_t first =
                file_.has(root_ + "Steps/" + offsets) && done
                    ? offset(offsets)
                    : (done ? offset(on_cells ? "CellOffsets" : "PointOffsets") : step_);
            std::vector<float> values =
                done ? file_.read<float>(dataset, first + *done, count)
                     : (has_steps ? file_.read<float>(dataset, first, 1) : file_.read<float>(dataset));
            const std::size_t width = std::max<std::size_t>(values.size() / count, 1);
            piece.fields.push_back(Field::of(name, std::move(values), width, on_cells));
        }
    }

    Geometry read_image() const {
        const std::vector<double> extent = file_.numbers(root_, "WholeExtent");
        const std::vector<double> origin = file_.numbers(root_, "Origin");
        const std::vector<double> spacing = file_.numbers(root_, "Spacing");
        const std::vector<double> turn = file_.numbers(root_, "Direction");
        if (extent.size() != 6 || origin.size() != 3 || spacing.size() != 3)
            throw file_.damage("this is no VTKHDF file, or it lacks `WholeExtent`, `Origin` or `Spacing`");
        Mesh mesh{.is_lattice = true};
        Mat3 steps(1);
        Vec3 corner(origin[0], origin[1], origin[2]);
        for (int axis = 0; axis < 3; ++axis) {
            const std::size_t a = axis;
            mesh.grid[a] =
                static_cast<Mesh::Index>(std::clamp(extent[2 * a + 1] - extent[2 * a] + 1, 1.0, 2e9));
            if (turn.size() == 9) steps[axis] = {turn[a], turn[3 + a], turn[6 + a]};
            steps[axis] *= spacing[a];
            corner += steps[axis] * extent[2 * a];
        }
        Geometry image;
        image.set_points(lattice_corners(mesh.grid, corner, steps));
        add_fields(image, false, std::nullopt, mesh.grid_points());
        add_fields(image, true, std::nullopt, mesh.cell_count());
        set_mesh(image, std::move(mesh));
        return without_ghosts(std::move(image));
    }

    const Hdf5File& file_;
    std::string root_;
    std::uint64_t step_;
    const WantedFields& wanted_;
};

}  // namespace

std::vector<double> times_in_vtkhdf(const std::string& path) {
    const Hdf5File file(path);
    if (!file.has(top))
        throw file.damage("this HDF5 file has no group /VTKHDF")
            .hint("if an .xdmf file lies beside it, open that");
    const std::string values = blocks_of(file)[0].first + "Steps/Values";
    return file.has(values) ? file.read<double>(values) : std::vector<double>();
}
OSCAR_LATE_EXPORT(times_in_vtkhdf);

Geometry read_vtkhdf(const Extent& extent, const std::string& /*bytes*/, const WantedFields& wanted) {
    const Hdf5File file(extent.path);
    std::vector<Geometry> parts;
    for (const auto& [group, name] : blocks_of(file))
        parts.emplace_back(StepReader(file, group, std::stoull(extent.context), wanted).read()).part = name;
    return parts.size() == 1 ? parts[0] : join_meshes(parts);
}
OSCAR_LATE_EXPORT(read_vtkhdf);

}  // namespace oscar
