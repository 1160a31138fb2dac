#include "geometry/particles/particle_operations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "geometry/chemistry/bonds.hpp"
#include "geometry/chemistry/elements.hpp"
#include "geometry/chemistry/neighbours.hpp"
#include "geometry/chemistry/placement.hpp"
#include "geometry/chemistry/secondary_structure.hpp"
#include "geometry/particles/cartoon.hpp"
#include "geometry/particles/particles.hpp"
#include "geometry/particles/surface.hpp"
#include "geometry/recipes/registration.hpp"
#include "geometry/selection/selection.hpp"
#include "geometry/recipes/shown_field.hpp"

namespace oscar {
namespace {

/// `verb` says what the group is for, in the error if it is empty.
Places group_of(const std::string& selection, const char* verb, const ParticleSet& atoms) {
    Places group = Selection::parse(selection).places_in(atoms);
    if (group.empty())
        throw Error(fmt::format("\"{}\" selects no atom of this step to {} by", selection, verb));
    return group;
}

ParticleSet with_radii(ParticleSet atoms, std::vector<float> radii) {
    atoms.radius = *std::max_element(radii.begin(), radii.end());
    atoms.radii = std::move(radii);
    return atoms;
}

/// A particle whose radius makes no sense is not drawn.
float drawable_radius(double wanted) {
    return wanted > 0 && wanted < largest_size ? static_cast<float>(wanted) : 0;
}

}  // namespace

ParticleSet NameElementsOp::apply(ParticleSet atoms) const {
    std::vector<std::uint8_t> by_type(symbols.size());
    std::transform(symbols.begin(), symbols.end(), by_type.begin(), element_named);
    std::vector<std::uint8_t> elements;
    for (const float number : field_in(atoms, "type").numbers()) {
        if (!(number >= 1 && number <= static_cast<float>(by_type.size())))
            throw Error(fmt::format("`elements=` names {}, but this step has the type {}",
                                    counted(by_type.size(), "type"), format_number(number)));
        elements.push_back(by_type[static_cast<std::size_t>(number) - 1]);
    }
    atoms.set_field(element_field(elements));
    return atoms;
}

ParticleSet FindBondsOp::apply(ParticleSet atoms, const OperationContext& context) const {
    const GeometryPtr first = from_first_step ? context.first_step() : nullptr;
    if (first && same_items(first->as<ParticleSet>().ids, atoms.ids)) {
        atoms.bonds = first->as<ParticleSet>().bonds;
    } else {
        atoms.bonds = find_bonds(atoms, longest);
    }
    return atoms;
}

ParticleSet CentreOp::apply(ParticleSet atoms) const {
    const Places group = group_of(selection, "centre", atoms);
    const Vec3 target = atoms.cell ? atoms.cell->centre() : Vec3(0);
    atoms = gathered_around(std::move(atoms), group);
    if (!moves_atoms) return atoms;
    // Gathering has moved a periodic box to the group.
    const Vec3 shift = target - (Walls(atoms.cell).any() ? atoms.cell->centre() : centre_of(atoms, group));
    return moved(std::move(atoms), Mat3(1), shift);
}

ParticleSet FitOp::apply(ParticleSet atoms, const OperationContext& context) const {
    const auto reference = shared_as<ParticleSet>(context.reference_step());
    if (!reference) return atoms;
    const Places model = group_of(selection, "fit", *reference);
    Places group = group_of(selection, "fit", atoms);
    // A selection by position or value may find others here; then the reference's atoms are looked up.
    if (group.size() != model.size() && same_items(atoms.ids, reference->ids)) group = model;
    if (group.size() != model.size()) {
        throw Error(fmt::format("\"{}\" selects {} of this step, but {} of the reference", selection,
                                counted(group.size(), "atom"), model.size()));
    }
    std::vector<Vec3> targets(model.size());
    std::transform(model.begin(), model.end(), targets.begin(),
                   [&](std::uint32_t place) { return reference->position(place); });
    return fitted(std::move(atoms), group, targets);
}

ParticleSet SelectOp::apply(ParticleSet atoms) const {
    const Places places = Selection::parse(selection).places_in(atoms);
    return only_particles(std::move(atoms), places);
}

ParticleSet ColorByElementOp::apply(ParticleSet atoms) const {
    const std::vector<std::uint8_t> elements = atomic_numbers(atoms);
    show_values(atoms, {elements.begin(), elements.end()}, false, true);
    return atoms;
}

ParticleSet ElementRadiiOp::apply(ParticleSet atoms) const {
    const std::vector<std::uint8_t> elements = atomic_numbers(atoms);
    std::vector<float> radii(elements.size());
    for (std::size_t i = 0; i < radii.size(); ++i)
        radii[i] = van_der_waals_radius(elements[i]) * static_cast<float>(scale);
    return with_radii(std::move(atoms), std::move(radii));
}

ParticleSet FieldRadiiOp::apply(ParticleSet atoms) const {
    std::vector<float> sizes = field_in(atoms, field).numbers();
    for (float& size : sizes) size = drawable_radius(size * scale);
    return with_radii(std::move(atoms), std::move(sizes));
}

ParticleSet MappedRadiiOp::apply(ParticleSet atoms) const {
    std::vector<float> sizes = field_in(atoms, field).numbers();
    for (float& size : sizes) {
        const double fraction = values.high <= values.low
                                    ? 1
                                    : std::clamp((size - values.low) / (values.high - values.low), 0.0, 1.0);
        size = drawable_radius(std::lerp(radii.low, radii.high, std::isnan(fraction) ? 0 : fraction));
    }
    return with_radii(std::move(atoms), std::move(sizes));
}

ParticleSet SticksOp::apply(ParticleSet atoms) const {
    atoms.stick_radius = static_cast<float>(radius);
    const Walls walls(atoms.cell);
    if (!walls.any() || !atoms.bonds) return atoms;
    std::vector<Bond> inside;
    Places sources = all_places(atoms);
    std::vector<Vec3f> points = atoms.points.to_vector();
    for (const auto& [a, b] : *atoms.bonds) {
        const Vec3 step = points[b] - points[a];
        if (walls.crossed_by(step) == Vec3(0)) {
            inside.push_back({a, b});
            continue;
        }
        for (const std::uint32_t end : {a, b}) {
            inside.push_back({end, static_cast<std::uint32_t>(points.size())});
            points.emplace_back(Vec3(points[end]) + walls.shortest(step) * (end == a ? 0.5 : -0.5));
            sources.push_back(end);
        }
    }
    if (sources.size() == atoms.points.size()) return atoms;
    std::vector<float> radii(points.size(), atoms.stick_radius);
    for (std::size_t i = 0; i < atoms.points.size(); ++i) radii[i] = atoms.radius_at(i);
    ParticleSet drawn =
        ParticleSet::of_sticks({atoms.origin, std::move(points)}, std::move(inside), atoms.stick_radius);
    if (!atoms.fields.empty()) drawn.fields = {atoms.fields[0].picked(sources, false)};
    return with_radii(std::move(drawn), std::move(radii));
}

ParticleSet UnwrapOp::apply(ParticleSet atoms) const {
    return unwrapped(std::move(atoms));
}

ParticleSet WholeMoleculesOp::apply(ParticleSet atoms) const {
    return with_whole_molecules(std::move(atoms));
}

ParticleSet SecondaryStructureOp::apply(ParticleSet atoms) const {
    return with_secondary_structure(std::move(atoms));
}

TriangleMesh CartoonOp::apply(const ParticleSet& atoms) const {
    return cartoon_of(atoms, scale);
}

TriangleMesh MolecularSurfaceOp::apply(const ParticleSet& atoms) const {
    return molecular_surface(atoms, static_cast<float>(probe_radius), static_cast<float>(spacing));
}

OSCAR_OPERATION(NameElementsOp);
OSCAR_OPERATION(UnwrapOp);
OSCAR_OPERATION(FindBondsOp);
OSCAR_OPERATION(WholeMoleculesOp);
OSCAR_OPERATION(CentreOp);
OSCAR_OPERATION(FitOp);
OSCAR_OPERATION(SecondaryStructureOp);
OSCAR_OPERATION(SelectOp);
OSCAR_OPERATION(ColorByElementOp);
OSCAR_OPERATION(ElementRadiiOp);
OSCAR_OPERATION(FieldRadiiOp);
OSCAR_OPERATION(MappedRadiiOp);
OSCAR_OPERATION(SticksOp);
OSCAR_OPERATION(CartoonOp);
OSCAR_OPERATION(MolecularSurfaceOp);

}  // namespace oscar
