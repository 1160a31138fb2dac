#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formats/particles/columns.hpp"
#include "formats/particles/dialects.hpp"
#include "formats/particles/lammps_header.hpp"
#include "geometry/chemistry/elements.hpp"

namespace oscar::formats {
namespace {

/// The column that gives the positions along one axis. A 2-D run has no column for z.
struct Coordinate {
    int column = -1;
    bool is_scaled = false;
    bool is_unwrapped = false;
};
using Coordinates = std::array<Coordinate, 3>;

std::string axis_name(int axis) {
    return {"xyz"[axis]};
}

Coordinate find_coordinate(const ColumnLayout& layout, int axis, const std::vector<std::string>& styles) {
    for (const std::string& style : styles) {
        const int column = layout.find(axis_name(axis) + style);
        if (column >= 0) return {column, style.starts_with('s'), style.ends_with('u')};
    }
    return {};
}

/// LAMMPS lets each axis have a style of its own. Columns that are most alike are taken first.
Coordinates find_coordinates(const ColumnLayout& layout, const Line& line) {
    static const std::vector<std::vector<std::string>> choices{
        {""}, {"s"}, {"u"}, {"su"}, {"", "s"}, {"u", "su"}, {"", "s", "u", "su"}};
    for (const int axes : {3, 2}) {
        for (const std::vector<std::string>& styles : choices) {
            Coordinates found;
            for (int axis = 0; axis < axes; ++axis) found[axis] = find_coordinate(layout, axis, styles);
            if (std::ranges::count(found, -1, &Coordinate::column) == 3 - axes) return found;
        }
    }
    throw line.error("these columns hold no positions")
        .hint("dump `x y z`, `xs ys zs`, `xu yu zu` or `xsu ysu zsu`");
}

/// In a tilted box, a step through the wall of one `edge` moves an atom along another `axis` too. Where only
/// one of the two is unwrapped, the image flags must take that shift out, or put it in.
struct TiltShift {
    int axis;
    int edge;
    double per_image;
};

std::vector<TiltShift> tilt_shifts(const Coordinates& coordinates, const std::optional<PeriodicCell>& cell) {
    std::vector<TiltShift> shifts;
    for (int axis = 0; cell && axis < 3; ++axis) {
        for (int edge = 0; edge < 3; ++edge) {
            const double tilt = cell->edges[edge][axis];
            if (!coordinates[axis].is_scaled &&
                coordinates[axis].is_unwrapped != coordinates[edge].is_unwrapped &&
                coordinates[edge].column >= 0 && cell->wraps[edge] && tilt != 0)
                shifts.push_back({axis, edge, coordinates[axis].is_unwrapped ? -tilt : tilt});
        }
    }
    return shifts;
}

/// A scaled column is a fraction of an edge, and a plain one is a sum over all three edges.
void unscale(std::vector<Vec3>& positions, const Coordinates& coordinates, const PeriodicCell& cell) {
    Mat3 to_columns = cell.edges;
    Vec3 start = cell.corner;
    for (int axis = 0; axis < 3; ++axis) {
        if (!coordinates[axis].is_scaled) continue;
        for (int edge = 0; edge < 3; ++edge) to_columns[edge][axis] = edge == axis ? 1 : 0;
        start[axis] = 0;
    }
    const Mat3 to_box = cell.edges * glm::inverse(to_columns);
    for (Vec3& position : positions) position = cell.corner + to_box * (position - start);
}

/// The fields that tell how often atoms have crossed the walls of one axis.
struct ImageSource {
    const Field* flags = nullptr;
    const Field* scaled = nullptr;
    const Field* plain = nullptr;

    bool is_known() const { return flags != nullptr || scaled != nullptr || plain != nullptr; }
};

/// Where a dump has unwrapped positions beside the wrapped ones, they say as much as image flags.
void derive_images(ParticleSet& atoms, const PeriodicCell& cell) {
    std::array<ImageSource, 3> sources;
    Mat3 to_columns(1);
    for (int axis = 0; axis < 3; ++axis) {
        if (!cell.wraps[axis]) continue;
        const std::string name = axis_name(axis);
        ImageSource& source = sources[axis];
        source.flags = atoms.find_field("i" + name);
        if (!source.is_known()) source.scaled = atoms.find_field(name + "su");
        if (!source.is_known()) source.plain = atoms.find_field(name + "u");
        if (!source.is_known() && axis < 2) return;
        for (int edge = 0; edge < 3 && source.plain != nullptr; ++edge)
            to_columns[edge][axis] = cell.edges[edge][axis];
    }
    if (std::ranges::none_of(sources, &ImageSource::is_known)) return;
    const std::size_t width = sources[2].is_known() ? 3 : 2;
    const Mat3 to_images = glm::inverse(to_columns);
    const Mat3 to_fractions = glm::inverse(cell.edges);
    Buffer<float> images(atoms.points.size() * width);
    for_each_item(atoms.points.size(), [&](std::size_t i) {
        const Vec3 position = atoms.position(i);
        const Vec3 fraction = to_fractions * (position - cell.corner);
        Vec3 offset(0);
        for (int axis = 0; axis < 3; ++axis) {
            const auto& [flags, scaled, plain] = sources[axis];
            if (flags != nullptr) offset[axis] = flags->scalar_at(i);
            if (scaled != nullptr) offset[axis] = scaled->scalar_at(i) - fraction[axis];
            if (plain != nullptr) offset[axis] = plain->scalar_at(i) - position[axis];
        }
        const Vec3f crossings = glm::round(to_images * offset) + 0.0;  // and no -0
        std::copy_n(&crossings.x, width, &images[width * i]);
    });
    atoms.set_field(Field::of("image", std::move(images), width));
}

/// Walls wrap only along the axes whose positions are wrapped.
PeriodicCell cell_around(const ParticleSet& atoms, const Coordinates& coordinates, PeriodicCell cell) {
    for (int axis = 0; axis < 3; ++axis)
        cell.wraps[axis] = cell.wraps[axis] && !coordinates[axis].is_unwrapped;
    if (coordinates[0].is_unwrapped && coordinates[1].is_unwrapped && cell.wraps[2]) {
        const Bounds bounds = atoms.bounds();
        cell.wraps[2] = bounds.low.z != 0 || bounds.high.z != 0;  // or the run is 2-D
    }
    return cell;
}

ParticleSet read_lammps_dump(const Extent& extent, std::string_view bytes,
                             const geometry::WantedFields& wanted) {
    Lines lines(bytes, extent.path, extent.first_line);
    const DumpHeader header = DumpHeader::read(lines);
    ColumnLayout layout{.names = header.columns, .categorical = {"element"}};
    layout.id = layout.find("id");
    const Coordinates coordinates = find_coordinates(layout, lines.line());
    std::ranges::transform(coordinates, layout.position.begin(), &Coordinate::column);
    const bool is_scaled = std::ranges::any_of(coordinates, &Coordinate::is_scaled);
    if (is_scaled && !header.cell)
        throw lines.line().error("scaled coordinates need a box, and this step has none");

    geometry::WantedFields needed = wanted;
    const bool is_mixed = std::ranges::count(coordinates, true, &Coordinate::is_unwrapped) % 3 != 0;
    const bool derives_images =
        is_wanted(wanted, "image") && std::min({layout.find("ix"), layout.find("iy"), layout.find("iz")}) < 0;
    if (needed && (derives_images || is_mixed)) needed->insert(needed->end(), {"ix", "iy", "iz"});
    if (needed && derives_images) needed->insert(needed->end(), {"xu", "yu", "zu", "xsu", "ysu", "zsu"});
    const std::vector<TiltShift> shifts = tilt_shifts(coordinates, header.cell);
    const auto parse = [&](RowParser& rows, std::string_view text, std::uint64_t first_line) {
        rows.add_lines(text, extent.path, first_line);
        for (const TiltShift& shift : shifts) {
            const int flags = layout.find("i" + axis_name(shift.edge));
            for (std::size_t i = 0; flags >= 0 && i < rows.columns[flags].numbers.size(); ++i)
                rows.positions[i][shift.axis] += shift.per_image * rows.columns[flags].numbers[i];
        }
        if (is_scaled) unscale(rows.positions, coordinates, *header.cell);
    };
    TextBlocks blocks(split_at_line_ends(lines.rest()), lines.line().number + 1, layout.names.size());
    ParticleSet atoms = ColumnReader(layout, needed).read(std::move(blocks), extent, parse);
    if (header.cell) atoms.cell = cell_around(atoms, coordinates, *header.cell);
    if (!header.column("id")) atoms.tracking = Tracking::none;
    if (atoms.cell && derives_images) derive_images(atoms, *atoms.cell);
    geometry::respell_elements(atoms);
    return atoms;
}

}  // namespace

std::optional<std::string> tilt_warning(const DumpHeader& header, const Line& line) {
    for (const TiltShift& shift :
         tilt_shifts(find_coordinates({.names = header.columns}, line), header.cell)) {
        if (header.column("i" + axis_name(shift.edge))) continue;
        return fmt::format(
            "the box is tilted, and only one of the columns for {0} and {1} is unwrapped. Without `i{1}`, "
            "atoms that have crossed a wall in {1} are misplaced along {0}",
            axis_name(shift.axis), axis_name(shift.edge));
    }
    return std::nullopt;
}

const Dialect lammps_dump{'l', scan_lammps_dump, read_lammps_dump, any_field};

}  // namespace oscar::formats
