#include "geometry/particles/particle_operations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "geometry/chemistry/bonds.hpp"
#include "geometry/chemistry/elements.hpp"
#include "geometry/chemistry/neighbours.hpp"
#include "geometry/chemistry/periodic_images.hpp"
#include "geometry/chemistry/placement.hpp"
#include "geometry/chemistry/secondary_structure.hpp"
#include "geometry/particles/cartoon.hpp"
#include "geometry/particles/particles.hpp"
#include "geometry/particles/surface.hpp"
#include "geometry/recipes/registration.hpp"
#include "geometry/recipes/shown_field.hpp"
#include "geometry/selection/selection.hpp"

namespace oscar::geometry {
namespace {

/// `verb` says what the group is for, in the error if it is empty.
AtomIndices group_of(const std::string& selection, const char* verb, const ParticleSet& atoms) {
    AtomIndices group = Selection::parse(selection).indices_in(atoms);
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
    return wanted > 0 && wanted < max_geometry_size ? static_cast<float>(wanted) : 0;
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
        atoms.bonds = find_bonds(atoms, max_length);
    }
    return atoms;
}

ParticleSet CentreOp::apply(ParticleSet atoms) const {
    const AtomIndices group = group_of(selection, "centre", atoms);
    const Vec3 target = atoms.cell ? atoms.cell->centre() : Vec3(0);
    atoms = gathered_around(std::move(atoms), group);
    if (!moves_atoms) return atoms;
    // Gathering has moved a periodic box to the group.
    const Vec3 shift = target - (PeriodicBoundaries(atoms.cell).is_periodic() ? atoms.cell->centre()
                                                                              : centre_of(atoms, group));
    return moved(std::move(atoms), Mat3(1), shift);
}

ParticleSet FitOp::apply(ParticleSet atoms, const OperationContext& context) const {
    const auto reference = shared_as<ParticleSet>(context.reference_step());
    if (!reference) return atoms;
    const AtomIndices reference_group = group_of(selection, "fit", *reference);
    AtomIndices group = group_of(selection, "fit", atoms);
    // A selection by position or value may find others here; then the reference's atoms are looked up.
    if (group.size() != reference_group.size() && same_items(atoms.ids, reference->ids))
        group = reference_group;
    if (group.size() != reference_group.size()) {
        throw Error(fmt::format("\"{}\" selects {} of this step, but {} of the reference", selection,
                                counted(group.size(), "atom"), reference_group.size()));
    }
    std::vector<Vec3> targets(reference_group.size());
    std::transform(reference_group.begin(), reference_group.end(), targets.begin(),
                   [&](std::uint32_t index) { return reference->position(index); });
    return superposed(std::move(atoms), group, targets);
}

ParticleSet SelectOp::apply(ParticleSet atoms) const {
    const AtomIndices indices = Selection::parse(selection).indices_in(atoms);
    return only_particles(std::move(atoms), indices);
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
    if (!PeriodicBoundaries(atoms.cell).is_periodic() || !atoms.bonds) return atoms;
    const PeriodicImages images(atoms.cell);
    std::vector<Bond> inside;
    AtomIndices sources = all_indices(atoms);
    std::vector<Vec3f> points = atoms.points.to_vector();
    const auto add_stub = [&](std::uint32_t end, const Vec3& step) {
        inside.push_back({end, static_cast<std::uint32_t>(points.size())});
        points.emplace_back(Vec3(points[end]) + step / 2.0);
        sources.push_back(end);
    };
    std::vector<Vec3> steps;
    for (std::size_t i = 0; i < atoms.bonds->size();) {
        const Bond bond = (*atoms.bonds)[i];
        const std::size_t first = i;
        while (i < atoms.bonds->size() && (*atoms.bonds)[i] == bond) ++i;
        const Vec3 direct = points[bond[1]] - points[bond[0]];
        images.find_nearest(direct, i - first, bond[0] == bond[1], steps);
        for (const Vec3& step : steps) {
            if (step == direct) {
                inside.push_back(bond);
                continue;
            }
            add_stub(bond[0], step);
            add_stub(bond[1], -step);
        }
    }
    if (sources.size() == atoms.points.size()) return atoms;
    std::vector<float> radii(points.size(), atoms.stick_radius);
    for (std::size_t i = 0; i < atoms.points.size(); ++i) radii[i] = atoms.radius_at(i);
    ParticleSet drawn =
        ParticleSet::of_sticks({atoms.origin, std::move(points)}, std::move(inside), atoms.stick_radius);
    if (!atoms.fields.empty()) drawn.fields = {atoms.fields[0].gathered_scalars(sources, false)};
    return with_radii(std::move(drawn), std::move(radii));
}

ParticleSet UnwrapOp::apply(ParticleSet atoms) const {
    return unwrapped(std::move(atoms));
}

ParticleSet WholeMoleculesOp::apply(ParticleSet atoms) const {
    return with_whole_molecules(std::move(atoms));
}

ParticleSet StructureEvidenceOp::apply(ParticleSet atoms) const {
    return with_structure_evidence(std::move(atoms));
}

ParticleSet SecondaryStructureOp::apply(ParticleSet atoms, const OperationContext& context) const {
    return with_secondary_structure(std::move(atoms), context.nearby_steps());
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
OSCAR_OPERATION(StructureEvidenceOp);
OSCAR_OPERATION(SecondaryStructureOp);
OSCAR_OPERATION(SelectOp);
OSCAR_OPERATION(ColorByElementOp);
OSCAR_OPERATION(ElementRadiiOp);
OSCAR_OPERATION(FieldRadiiOp);
OSCAR_OPERATION(MappedRadiiOp);
OSCAR_OPERATION(SticksOp);
OSCAR_OPERATION(CartoonOp);
OSCAR_OPERATION(MolecularSurfaceOp);

}  // namespace oscar::geometry
