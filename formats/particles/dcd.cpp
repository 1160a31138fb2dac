#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/archive.hpp"
#include "formats/particles/dcd_positions.hpp"
#include "formats/particles/dialects.hpp"

namespace oscar::formats {
namespace {

constexpr std::uint64_t cell_bytes = 48;

/// A DCD file is a sequence of Fortran records, each between two markers that give its length.
struct DcdLayout {
    bool is_big_endian = false;
    std::uint8_t marker_bytes = 4;
    bool has_cell = false;
    bool has_fourth_axis = false;
    bool cell_is_matrix = false;
    std::uint32_t atoms = 0;
    std::uint32_t free_atoms = 0;  ///< The others are fixed, and only the first step has them.
    /// The box's corner, in fractions of its edges. It is set from the first step, so that it holds still.
    Vec3 corner{0};
    bool has_real_cell = true;

    void fields(auto& visit) {
        visit(is_big_endian, marker_bytes, has_cell, has_fourth_axis, cell_is_matrix, atoms, free_atoms,
              corner, has_real_cell);
    }

    std::uint64_t record_bytes(std::uint64_t content) const { return content + 2 * marker_bytes; }
    std::uint64_t step_bytes(std::uint64_t count) const {
        return (has_cell ? record_bytes(cell_bytes) : 0) +
               (has_fourth_axis ? 4 : 3) * record_bytes(4 * count);
    }
    std::uint64_t take_marker(BinaryReader& reader) const {
        return marker_bytes == 4 ? reader.take<std::uint32_t>() : reader.take<std::uint64_t>();
    }
    void expect_marker(BinaryReader& reader, std::uint64_t length) const {
        if (take_marker(reader) != length)
            throw reader.corruption_error(
                fmt::format("a record of {} bytes should begin or end here", length));
    }
};

std::optional<DcdLayout> layout_from_start(const std::string& start) {
    for (const std::uint8_t marker_bytes : {4, 8}) {
        if (start.size() < marker_bytes + 4U || start.substr(marker_bytes, 4) != "CORD") continue;
        if (start[0] == 'T' || start[marker_bytes - 1] == 'T')
            return DcdLayout{start[0] != 'T', marker_bytes};
    }
    return std::nullopt;
}

/// Six numbers: a, gamma, b, beta, alpha and c, with degrees or cosines; or, from CHARMM 26, half a matrix.
std::optional<PeriodicCell> take_cell(BinaryReader& reader, const DcdLayout& layout) {
    std::array<double, 6> n{};
    layout.expect_marker(reader, cell_bytes);
    for (double& number : n) number = reader.take<double>();
    layout.expect_marker(reader, cell_bytes);
    Vec3 angles(n[4], n[3], n[1]);
    if (layout.cell_is_matrix && angles != Vec3(90))
        return PeriodicCell::of_edges(Mat3(n[0], n[1], n[3], n[1], n[2], n[4], n[3], n[4], n[5]));
    if (glm::all(glm::lessThanEqual(glm::abs(angles), Vec3(1))))
        angles = 90.0 - glm::degrees(glm::asin(angles));
    return PeriodicCell::of_lengths({n[0], n[2], n[5]}, angles);
}

struct DcdStep {
    std::optional<PeriodicCell> cell;
    DcdPositions positions;
};

DcdStep take_step(BinaryReader& reader, const DcdLayout& layout, std::uint64_t count) {
    DcdStep step{layout.has_cell ? take_cell(reader, layout) : std::nullopt,
                 {.is_big_endian = layout.is_big_endian}};
    for (std::string_view& axis : step.positions.axes) {
        layout.expect_marker(reader, 4 * count);
        axis = reader.take_bytes(4 * count);
        layout.expect_marker(reader, 4 * count);
    }
    return step;
}

/// A DCD has no origin. Some programs have the box's corner at (0, 0, 0), some its middle, and some neither.
Vec3 corner_in_fractions(const DcdPositions& positions, const PeriodicCell& cell) {
    Mat3 periodic(0);
    for (int axis = 0; axis < 3; ++axis) periodic[axis][axis] = cell.wraps[axis] ? 1 : 0;
    const Bounds occupied = positions.bounds_after(periodic * glm::inverse(cell.edges));
    // The atoms lie within the box or, where molecules stick out, all over it.
    const Vec3 slack = glm::abs(1.0 - (occupied.high - occupied.low)) / 2.0 + 0.01;
    const auto fits = [&](double middle) {
        return glm::lessThanEqual(glm::abs(occupied.centre() - middle), slack);
    };
    const bool is_nearer_to_0 = glm::length(occupied.centre()) < glm::length(occupied.centre() - 0.5);
    const bool is_inside = std::min({occupied.low.x, occupied.low.y, occupied.low.z}) >= 0;
    const std::array preferred = is_nearer_to_0 && !is_inside ? std::array{0.0, 0.5} : std::array{0.5, 0.0};
    Vec3 middle = occupied.centre();
    for (const double choice : {preferred[1], preferred[0]})
        middle = glm::mix(middle, Vec3(choice), fits(choice));
    if (!glm::all(fits(preferred[0])) && glm::all(fits(preferred[1]))) middle = Vec3(preferred[1]);
    return middle - 0.5;
}

class DcdScanner final : public Scanner {
public:
    explicit DcdScanner(const DataFile& file) : file_(file) {
        format = "DCD";
        time_unit = "ps";
        const std::optional<DcdLayout> found = layout_from_start(file.read(0, 12));
        if (!found) throw corruption_error_at(file.path, 0, "this is no DCD file of coordinates");
        layout_ = *found;
        read_header();
    }

    std::optional<Step> next() override {
        if (!file_.has_at_least(offset_ + 1)) return std::nullopt;
        const bool is_partial = index_ > 0 && layout_.free_atoms < layout_.atoms;
        Extent extent{.path = file_.path,
                      .offset = offset_,
                      .length = layout_.step_bytes(is_partial ? layout_.free_atoms : layout_.atoms)};
        if (!file_.has_at_least(offset_ + extent.length)) {
            truncated_at = truncation_location(file_.path, offset_);
            if (index_ == 0)
                truncated_at->excerpt = fmt::format(" (from byte {}, with {} atoms)", offset_, layout_.atoms);
            return std::nullopt;
        }
        if (index_ == 0 && layout_.has_cell) locate_cell_origin(extent);
        if (is_partial) {
            extent.header_offset = free_list_offset_;
            extent.header_length =
                layout_.record_bytes(4ULL * layout_.free_atoms) + layout_.step_bytes(layout_.atoms);
        }
        extent.context = to_bytes(layout_);
        offset_ += extent.length;
        const double number = first_number_ + interval_ * static_cast<double>(index_++);
        return Step{picoseconds_ > 0 ? std::optional(number * picoseconds_) : std::nullopt, number, {extent}};
    }

private:
    void locate_cell_origin(const Extent& first) {
        const Bytes bytes = file_.map(first.offset, first.length);
        BinaryReader reader(bytes.view, layout_.is_big_endian, file_.path, first.offset);
        const auto [cell, positions] = take_step(reader, layout_, layout_.atoms);
        if (!cell) return;
        // VMD writes edges of 1 where there is no box.
        layout_.has_real_cell = cell->edges != Mat3(1) || positions.bounds_after(Mat3(1)).radius() < 2;
        layout_.corner = corner_in_fractions(positions, *cell);
    }

    std::string take_record(std::uint64_t max_length) {
        const std::string mark = file_.read(offset_, layout_.marker_bytes);
        BinaryReader start(mark, layout_.is_big_endian, file_.path, offset_);
        const std::uint64_t length = layout_.take_marker(start);
        if (length > max_length) throw corruption_error_at(file_.path, offset_, "the header is damaged");
        const std::string bytes = file_.read(start.offset(), length + layout_.marker_bytes);
        BinaryReader rest(bytes, layout_.is_big_endian, file_.path, start.offset());
        std::string content(rest.take_bytes(length));
        layout_.expect_marker(rest, length);
        offset_ = rest.offset();
        return content;
    }

    void read_header() {
        const std::string first = take_record(84);
        BinaryReader reader(first, layout_.is_big_endian, file_.path, layout_.marker_bytes);
        reader.take_bytes(4);
        std::array<std::int32_t, 20> control{};
        for (std::int32_t& number : control) number = reader.take<std::int32_t>();
        const int version = control[19];  // 0 for X-PLOR
        layout_.has_cell = version != 0 && control[10] != 0;
        layout_.has_fourth_axis = version != 0 && control[11] != 0;
        layout_.cell_is_matrix = version > 25;
        first_number_ = control[1];
        interval_ = std::max(control[2], 1);

        const std::string title = take_record(1 << 20);
        // The time step is in AKMA units, unless the program that wrote the file did not know it.
        constexpr double picoseconds_per_akma = 0.04888821;
        const auto length = std::bit_cast<float>(control[9]);
        const bool is_known =
            version != 0 && std::isnormal(length) && length != 1 && title.find("LAMMPS") == std::string::npos;
        picoseconds_ = is_known ? std::stod(fmt::format("{:.5g}", length * picoseconds_per_akma)) : 0;

        const std::uint64_t count_offset = offset_ + layout_.marker_bytes;
        const std::string count = take_record(4);
        const auto atoms =
            BinaryReader(count, layout_.is_big_endian, file_.path, count_offset).take<std::int32_t>();
        try {
            layout_.atoms = checked_atom_count(atoms, {});
        } catch (const Error& error) {
            throw corruption_error_at(file_.path, count_offset, error.message);
        }
        if (control[8] < 0 || control[8] > atoms || atoms == 0)
            throw corruption_error_at(file_.path, count_offset, "the number of atoms is damaged");
        layout_.free_atoms = atoms - control[8];
        free_list_offset_ = offset_;
        if (control[8] > 0 && take_record(4ULL * layout_.free_atoms).size() != 4ULL * layout_.free_atoms)
            throw corruption_error_at(file_.path, free_list_offset_, "the list of free atoms is damaged");
    }

    const DataFile& file_;
    DcdLayout layout_;
    std::uint64_t offset_ = 0;
    std::uint64_t free_list_offset_ = 0;
    std::uint64_t index_ = 0;
    double first_number_ = 0;
    double interval_ = 1;
    double picoseconds_ = 0;
};

/// The list of free atoms, and then all atoms' positions in the first step.
std::pair<std::vector<std::uint32_t>, DcdPositions> take_fixed_atoms(BinaryReader header,
                                                                     const DcdLayout& layout) {
    std::vector<std::uint32_t> free_indices(layout.free_atoms);
    layout.take_marker(header);
    for (std::uint32_t& index : free_indices) {
        index = header.take<std::uint32_t>() - 1;
        if (index >= layout.atoms) throw header.corruption_error("the list of free atoms is damaged");
    }
    layout.take_marker(header);
    return {std::move(free_indices), take_step(header, layout, layout.atoms).positions};
}

ParticleSet read_dcd(const Extent& extent, std::string_view bytes, const geometry::WantedFields& /*wanted*/) {
    const auto layout = from_bytes<DcdLayout>(extent.context);
    BinaryReader reader(bytes.substr(extent.header_length), layout.is_big_endian, extent.path, extent.offset);
    const bool is_partial = extent.header_length > 0;
    const auto [free_indices, first] =
        is_partial
            ? take_fixed_atoms({bytes, layout.is_big_endian, extent.path, extent.header_offset}, layout)
            : std::pair<std::vector<std::uint32_t>, DcdPositions>();
    const auto [cell, own] = take_step(reader, layout, is_partial ? layout.free_atoms : layout.atoms);
    ParticleSet atoms = particles_in_rows(
        is_partial ? first.points_with(own, free_indices, extent) : own.points(extent), extent);
    if (cell && layout.has_real_cell)
        atoms.cell = {cell->edges * layout.corner + 0.0, cell->edges, cell->wraps};
    if (layout.has_fourth_axis) atoms.left_out = "the atoms have a fourth coordinate, which is left out";
    return atoms;
}

ScannerPtr scan_dcd(const DataFile& file) {
    return std::make_unique<DcdScanner>(file);
}

}  // namespace

bool is_dcd(const DataFile& file) {
    return layout_from_start(file.read(0, 12)).has_value();
}

const Dialect dcd{'d', scan_dcd, read_dcd};

}  // namespace oscar::formats
