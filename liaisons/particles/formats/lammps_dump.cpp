#include <algorithm>

#include "base/text.hpp"
#include "liaisons/particles/chemistry/elements.hpp"
#include "liaisons/particles/formats/columns.hpp"
#include "liaisons/particles/formats/dialects.hpp"
#include "liaisons/particles/formats/lammps_header.hpp"

namespace oscar {
namespace {

/// Finds the positions, and gives the ending of their names.
std::string find_coordinates(ColumnPlan& plan, const Line& line) {
    for (const int axes : {3, 2}) {
        for (std::string style : {"", "s", "u", "su"}) {
            for (int axis = 0; axis < 3; ++axis)
                plan.position[axis] = axis < axes ? plan.find("xyz"[axis] + style) : -1;
            if (std::count(plan.position.begin(), plan.position.begin() + axes, -1) == 0) return style;
        }
    }
    throw line.error("these columns hold no positions")
        .hint("dump `x y z`, `xs ys zs`, `xu yu zu` or `xsu ysu zsu`");
}

/// Where a dump has unwrapped positions beside the wrapped ones, they say as much as image flags.
void add_images_from_unwrapped(Geometry& atoms) {
    std::vector<float> images(atoms.points->size() * 3);
    const Walls walls(atoms.cell);
    const std::array unwrapped{atoms.find_field("xu"), atoms.find_field("yu"), atoms.find_field("zu")};
    if (std::count(unwrapped.begin(), unwrapped.end(), nullptr) > 0) return;
    for (std::size_t i = 0; i < atoms.points->size(); ++i) {
        const Vec3 far(unwrapped[0]->size_at(i), unwrapped[1]->size_at(i), unwrapped[2]->size_at(i));
        const Vec3f crossed = walls.crossed_by(far - atoms.position(i));
        std::copy_n(&crossed.x, 3, &images[3 * i]);
    }
    atoms.fields.push_back(Field::of("image", std::move(images), 3));
}

Geometry read_lammps_dump(const Extent& extent, const std::string& bytes, const WantedFields& wanted) {
    Lines lines(bytes, extent.path, extent.first_line);
    const DumpHeader header = DumpHeader::read(lines);
    ColumnPlan plan{.names = header.columns, .with_kinds = {"element"}};
    plan.id = plan.find("id");
    const std::string style = find_coordinates(plan, lines.line());
    if (style.starts_with('s') && !header.cell)
        throw lines.line().error("scaled coordinates need a box, and this step has none");

    WantedFields needed = wanted;
    const bool derives_images = is_wanted(wanted, "image") && plan.find("ix") < 0 && !style.ends_with('u');
    if (needed && derives_images) needed->insert(needed->end(), {"xu", "yu", "zu"});
    ColumnReader reader(std::move(plan), needed, header.atoms);  // the scan has counted the rows
    reader.add_lines(lines.rest(), extent.path, lines.line().number + 1);
    if (style.starts_with('s')) {
        for (Vec3& position : reader.positions)
            position = header.cell->corner + header.cell->edges * position;
    }
    Geometry atoms = reader.finish(extent);
    atoms.cell = header.cell;
    if (!header.column("id")) atoms.tracking = Tracking::none;
    if (derives_images) add_images_from_unwrapped(atoms);
    if (atoms.cell && style.ends_with('u')) atoms.cell->wraps = {};
    respell_elements(atoms);
    return atoms;
}

}  // namespace

const Dialect lammps_dump{'l', scan_lammps_dump, read_lammps_dump};

}  // namespace oscar
