#include <fmt/core.h>

#include <numeric>

#include "base/numbers.hpp"
#include "director/native/class_builder.hpp"
#include "formats/particles/particle_files.hpp"
#include "geometry/chemistry/elements.hpp"
#include "geometry/chemistry/neighbours.hpp"
#include "geometry/chemistry/placement.hpp"
#include "geometry/selection/selection.hpp"
#include "geometry/store/geometry_store.hpp"
#include "liaisons/particles/particles.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::liaisons {
namespace {

/// Some of the atoms of one moment.
struct AtomGroup {
    std::shared_ptr<const ParticleSet> atoms;
    geometry::AtomIndices indexes;
};

AtomGroup select_group(const Particles& particles, const std::optional<SelectionText>& selection,
                       const std::vector<LocatedText>& fields = {}) {
    std::shared_ptr<const ParticleSet> atoms =
        particles.atoms(selection ? std::vector{*selection} : std::vector<SelectionText>(), fields);
    geometry::AtomIndices indexes = selection
                                        ? geometry::Selection::parse(selection->word.text).indices_in(*atoms)
                                        : geometry::all_indices(*atoms);
    return {std::move(atoms), std::move(indexes)};
}

AtomGroup own_group(const Particles& particles, const std::vector<LocatedText>& fields = {}) {
    return select_group(particles, particles.selection(), fields);
}

AtomGroup with_id(const Particles& particles, double id, const std::vector<LocatedText>& fields = {}) {
    std::shared_ptr<const ParticleSet> atoms = particles.atoms({}, fields);
    const auto found = std::lower_bound(atoms->ids.begin(), atoms->ids.end(), id);
    if (found == atoms->ids.end() || static_cast<double>(*found) != id)
        throw Error(fmt::format("{} has no atom with the id {} at time {}", particles.description(),
                                format_number(id), format_number(particles.shown_time())));
    const auto index = static_cast<std::uint32_t>(found - atoms->ids.begin());
    return {std::move(atoms), {index}};
}

/// The atoms that an id or a selection names.
AtomGroup group_named(const Particles& particles, const Value& name) {
    if (const auto id = Convert<double>::from(name)) return with_id(particles, *id);
    const auto selection = Convert<SelectionText>::from(name);
    if (!selection) throw wrong_type("this", "an atom's id or a selection", name);
    return select_group(particles, selection);
}

Vec3 centroid_of(const Particles& particles, const AtomGroup& group, const std::vector<float>& weights = {}) {
    if (group.indexes.empty())
        throw Error(fmt::format("no atom of {} is selected at time {}", particles.description(),
                                format_number(particles.shown_time())));
    return geometry::centre_of(*group.atoms, group.indexes, weights);
}

Value value_at(const Particles& particles, const Field& field, std::size_t index) {
    Heap& heap = particles.director().heap;
    if (!field.info.categories.empty()) {
        const std::optional<double> number =
            field.info.name == "type" ? parse_number(field.category_at(index)) : std::nullopt;
        return number ? Value(*number) : Value(heap.text(field.category_at(index)));
    }
    const FieldValues values(field);
    std::vector<Value> numbers;
    for (std::size_t at = index * field.width(); at < (index + 1) * field.width(); ++at)
        numbers.emplace_back(values.is_wide() ? values[at] : shortest_decimal(field.values[at]));
    return numbers.size() == 1 ? numbers[0] : Value(heap.list(std::move(numbers)));
}

Vec3 position_at(const ParticleSet& atoms, std::size_t index) {
    const Vec3f& point = atoms.points[index];
    return atoms.origin +
           Vec3(shortest_decimal(point.x), shortest_decimal(point.y), shortest_decimal(point.z));
}

int count(const Particles& particles) {
    return static_cast<int>(own_group(particles).indexes.size());
}

int count_of(const Particles& particles, const SelectionText& selection) {
    return static_cast<int>(select_group(particles, selection).indexes.size());
}

Vec3 point(const Particles& particles, double id) {
    const AtomGroup one = with_id(particles, id);
    return position_at(*one.atoms, one.indexes[0]);
}

std::vector<Vec3> points(const Particles& particles) {
    const AtomGroup group = own_group(particles);
    std::vector<Vec3> all(group.indexes.size());
    std::transform(group.indexes.begin(), group.indexes.end(), all.begin(),
                   [&](std::uint32_t index) { return position_at(*group.atoms, index); });
    return all;
}

std::vector<double> ids(const Particles& particles) {
    const AtomGroup group = own_group(particles);
    std::vector<double> all(group.indexes.size());
    std::transform(group.indexes.begin(), group.indexes.end(), all.begin(),
                   [&](std::uint32_t index) { return group.atoms->ids[index]; });
    return all;
}

Value value(const Particles& particles, const LocatedText& field, double id) {
    const AtomGroup one = with_id(particles, id, {field});
    return value_at(particles, geometry::field_in(*one.atoms, field.text), one.indexes[0]);
}

std::vector<Value> values(const Particles& particles, const LocatedText& name) {
    const AtomGroup group = own_group(particles, {name});
    std::vector<Value> all(group.indexes.size());
    if (all.empty()) return all;
    const Field field = geometry::field_in(*group.atoms, name.text);
    std::transform(group.indexes.begin(), group.indexes.end(), all.begin(),
                   [&](std::uint32_t index) { return value_at(particles, field, index); });
    return all;
}

Vec3 centre(const Particles& particles) {
    return centroid_of(particles, own_group(particles));
}

Vec3 centre_of_group(const Particles& particles, const Value& name) {
    return centroid_of(particles, group_named(particles, name));
}

Vec3 centre_of_mass(const Particles& particles) {
    const std::vector<std::string> names = particles.field_names();
    const bool has_masses = std::find(names.begin(), names.end(), "mass") != names.end();
    if (!has_masses && std::find(names.begin(), names.end(), "element") == names.end())
        throw Error(particles.description() + " has neither masses nor elements")
            .hint("`center?` weighs all alike");
    const AtomGroup group = own_group(particles, {{has_masses ? "mass" : "element"}});
    if (group.indexes.empty()) return centroid_of(particles, group);
    const auto weigh = [](const std::string& symbol) {
        return static_cast<float>(geometry::mass_of(geometry::element_named(symbol)));
    };
    return centroid_of(particles, group,
                       has_masses ? geometry::field_in(*group.atoms, "mass").numbers()
                                  : geometry::field_in(*group.atoms, "element").map_categories(weigh));
}

double distance(const Particles& particles, const Value& from, const Value& to) {
    const AtomGroup first = group_named(particles, from);
    const Vec3 step = centroid_of(particles, group_named(particles, to)) - centroid_of(particles, first);
    // Inside a whole molecule, the minimum image would lead to another copy of the molecule.
    const SharedArray<std::uint32_t>& molecules = first.atoms->molecules;
    const bool is_one_molecule =
        !molecules.empty() && molecules[first.indexes[0]] == molecules[group_named(particles, to).indexes[0]];
    return glm::length(is_one_molecule ? step : PeriodicBoundaries(first.atoms->cell).minimum_image(step));
}

std::optional<std::vector<double>> cell(const Particles& particles) {
    const std::optional<PeriodicCell> box = particles.atoms({})->cell;
    if (!box) return std::nullopt;
    const Vec3 lengths = box->lengths();
    const Vec3 angles = box->angles();
    return std::vector{lengths.x, lengths.y, lengths.z, angles.x, angles.y, angles.z};
}

std::optional<Vec3> cell_origin(const Particles& particles) {
    const std::optional<PeriodicCell> box = particles.atoms({})->cell;
    return box ? std::optional(box->corner) : std::nullopt;
}

}  // namespace

void declare_particles(Director& director) {
    using P = Particles;
    const SlotOptions length{.limits = Limits{0, max_geometry_size}};
    const SlotOptions pixels{"pixels", Limits{0.1, 100}};
    ClassBuilder<P>(director, "DATA_MODELER",
                    "Atoms or other particles, from a LAMMPS dump, XYZ, PDB, mmCIF, GRO, DCD, XTC or a "
                    "table. Unless told "
                    "otherwise, coloured by element or type.")
        .slot("topology", &P::topology, &P::topology, &P::set_topology,
              "A PDB, mmCIF, GRO, PSF or XYZ file that names a trajectory's atoms.")
        .slot("elements", &P::elements, &P::elements, &P::set_elements,
              "The symbols of the types 1, 2 and so on.")

        .slot("select", &P::select,
              "Which it draws and tells of, as in \"protein and not hydrogen\". Unless set, those of its "
              "`of=`.")
        .slot("unwrap", &P::unwrap, "Whether image flags are applied, so that atoms wander out of the box.")
        .slot("whole", &P::whole, "Whether molecules that periodic walls cut are put together.")
        .slot("center_on", &P::center_on,
              "Makes molecules whole, and keeps these atoms in the middle of the box, or at the origin.")
        .slot("fit", &P::fit, "Turns and shifts each step so that these atoms best match the `reference`.")
        .slot("reference", &P::reference, "What `fit` matches.")
        .slot("smooth", &P::smooth, "Each step is averaged with so many on either side.",
              {"steps", Limits{0, 40}})
        .slot("bond_length", &P::bond_length,
              "Atoms this near are bonded. With nil, as the file or their elements say.",
              {.limits = Limits{0, max_geometry_size, true}})
        .slot("bonds_from", &P::bonds_from,
              "Where bonds are found by distance. With nil, the first step if there are residues.")
        .slot("style", &P::style, &P::drawn_style, &P::set_style,
              "How they are drawn. Unless set, as spheres, or as dots if there are 10,000 with no sizes, "
              "types or elements.")
        .slot("dot_size", &P::dot_size,
              "The width of dots in a picture 720 high. With nil, to suit their number.", pixels)
        .slot("radius", &P::radius, &P::drawn_radius, &P::set_radius,
              "Unless set, by a field `radius` or `diameter`, by element, or a little under half their "
              "spacing.",
              length)
        .slot("radius_scale", &P::radius_scale,
              "Makes spheres, dots, sticks and cartoons thicker or thinner.", {.limits = Limits{0, 1000}})
        .slot("size_by", &P::size_by, "The field that gives each its radius.")
        .slot("size_range", &P::size_range,
              "Its values at the ends of `radius_range`. With nil, those of the whole run.")
        .slot("radius_range", &P::radius_range,
              "The least and greatest radius. With nil, from a quarter of `radius` to all of it.", length)
        .slot("stick_radius", &P::stick_radius, "With nil, to suit the style.", length)
        .slot("probe_radius", &P::probe_radius,
              "Of the ball that rolls over a surface. With nil, water's 1.4 for molecules.",
              {.limits = Limits{0, 20}})
        .slot("arrows", &P::arrows, "A vector field to draw as arrows.")
        .slot("arrow_scale", &P::arrow_scale,
              "An arrow's length for each unit of it. With nil, the run's longest spans about two particles.")
        .slot("arrow_radius", &P::arrow_radius, "With nil, to suit their spacing.", length)
        .slot("arrow_color", &P::arrow_color, "With nil, each has its particle's.", {.blend = Blend::color})
        .slot("box", &P::box, "Whether the simulation's box is outlined.")
        .slot("box_color", &P::box_color, "That outline's colour.", {.blend = Blend::color})
        .slot("box_width", &P::box_width, "Its width in a picture 720 high.", pixels)
        .method("count?", &count, "How many it selects at `time`.")
        .method("count_of: selection", &count_of, "How many of all the atoms fit a selection.")
        .method("point: id", &point, "Where one is at `time`. Without ids in the file, they count from 1.")
        .method("points?", &points, "Where those are that it selects, in the order of their ids.")
        .method("ids?", &ids, "Their ids.")
        .method("values: field", &values, "Their values of a field.")
        .method("value_of: (field, id)", &value, "One atom's.")
        .method("center?", &centre, "The mean position of those that it selects, across periodic walls.")
        .method("center_of_mass?", &centre_of_mass, "The same, weighted by the field `mass` or by element.")
        .method("center_of: selection", &centre_of_group,
                "The mean position of a selection, across periodic walls.")
        .method("distance: (a, b)", &distance,
                "Between two atoms' ids or selections' centres, the short way through periodic walls.")
        .method("cell?", &cell, "The box as (a, b, c, alpha, beta, gamma), or nil.")
        .method("cell_origin?", &cell_origin, "The box's corner, or nil.");
}

}  // namespace oscar::liaisons
