#include "geometry/particles/particle_operations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "geometry/chemistry/bonds.hpp"
#include "geometry/chemistry/elements.hpp"
#include "geometry/chemistry/key_groups.hpp"
#include "geometry/chemistry/periodic_images.hpp"
#include "geometry/chemistry/placement.hpp"
#include "geometry/chemistry/secondary_structure.hpp"
#include "geometry/particles/cartoon.hpp"
#include "geometry/particles/particles.hpp"
#include "geometry/particles/surface.hpp"
#include "geometry/recipes/registration.hpp"
#include "geometry/recipes/shown_field.hpp"
#include "geometry/selection/selection.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

/// `verb` says what the group is for, in the error if it is empty.
AtomIndices group_of(const std::string& selection, const char* verb, const ParticleSet& atoms) {
    AtomIndices group = Selection::parse(selection).indices_in(atoms);
    if (group.empty())
        throw Error(fmt::format("\"{}\" selects no atom of this step to {} by", selection, verb));
    return group;
}

/// Gives each particle the radius `radius_of(index)`.
ParticleSet with_radii(ParticleSet atoms, const auto& radius_of) {
    Buffer<float> radii(atoms.points.size());
    const auto fill_block = [&](Block block) {
        float largest = 0;
        for (std::size_t i = block.begin; i < block.end; ++i)
            largest = std::max(largest, radii[i] = radius_of(i));
        return largest;
    };
    atoms.radius = 0;
    for (const float largest : map_blocks(radii.size(), fill_block))
        atoms.radius = std::max(atoms.radius, largest);
    atoms.radii = std::move(radii);
    return atoms;
}

/// A particle whose radius makes no sense is not drawn.
float drawable_radius(double wanted) {
    return wanted > 0 && wanted < max_geometry_size ? static_cast<float>(wanted) : 0;
}

/// Half of a bond through a periodic wall.
struct Stub {
    std::size_t stick;
    std::uint32_t atom;
    Vec3f tip;
};

/// The sticks of some bonds. That of a stub has yet to be given its tip's index.
struct CutBonds {
    std::vector<Bond> sticks;
    std::vector<Stub> stubs;
};

/// A pair that is listed several times belongs to the block that it starts in.
CutBonds cut_at_walls(const ParticleSet& atoms, const PeriodicImages& images, Block block) {
    const SharedArray<Bond>& bonds = *atoms.bonds;
    CutBonds cut;
    cut.sticks.reserve(block.size());
    const auto add_stub = [&](std::uint32_t end, const Vec3& step) {
        cut.stubs.push_back({cut.sticks.size(), end, Vec3(atoms.points[end]) + step / 2.0});
        cut.sticks.push_back({end, end});
    };
    std::vector<Vec3> steps;
    for (std::size_t i = block.begin; i < block.end; ++i) {
        const Bond bond = bonds[i];
        if (i > 0 && bonds[i - 1] == bond) continue;
        std::size_t copies = 1;
        while (i + copies < bonds.size() && bonds[i + copies] == bond) ++copies;
        const Vec3 direct = atoms.points[bond[1]] - atoms.points[bond[0]];
        images.find_nearest(direct, copies, bond[0] == bond[1], steps);
        for (const Vec3& step : steps) {
            if (step == direct) {
                cut.sticks.push_back(bond);
                continue;
            }
            add_stub(bond[0], step);
            add_stub(bond[1], -step);
        }
    }
    return cut;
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
    return with_radii(std::move(atoms), [&](std::size_t i) {
        return van_der_waals_radius(elements[i]) * static_cast<float>(scale);
    });
}

ParticleSet FieldRadiiOp::apply(ParticleSet atoms) const {
    const Field sizes = scalars_of(field_in(atoms, field));
    return with_radii(std::move(atoms),
                      [&](std::size_t i) { return drawable_radius(sizes.values[i] * scale); });
}

ParticleSet MappedRadiiOp::apply(ParticleSet atoms) const {
    const Field sizes = scalars_of(field_in(atoms, field));
    return with_radii(std::move(atoms), [&](std::size_t i) {
        const double fraction =
            values.high <= values.low
                ? 1
                : std::clamp((sizes.values[i] - values.low) / (values.high - values.low), 0.0, 1.0);
        return drawable_radius(std::lerp(radii.low, radii.high, std::isnan(fraction) ? 0 : fraction));
    });
}

ParticleSet SticksOp::apply(ParticleSet atoms) const {
    atoms.stick_radius = static_cast<float>(radius);
    if (!PeriodicBoundaries(atoms.cell).is_periodic() || !atoms.bonds) return atoms;
    const std::size_t count = atoms.points.size();
    const PeriodicImages images(atoms.cell);
    std::vector<CutBonds> parts =
        map_blocks(atoms.bonds->size(), [&](Block block) { return cut_at_walls(atoms, images, block); });
    std::vector<std::vector<Bond>> sticks;
    std::vector<Stub> stubs;
    for (CutBonds& part : parts) {
        for (const Stub& stub : part.stubs) {
            part.sticks[stub.stick][1] = static_cast<std::uint32_t>(count + stubs.size());
            stubs.push_back(stub);
        }
        sticks.push_back(std::move(part.sticks));
    }
    if (stubs.empty()) return atoms;
    Buffer<Vec3f> points(count + stubs.size());
    AtomIndices sources(atoms.fields.empty() ? 0 : points.size());
    for_each_item(points.size(), [&](std::size_t i) {
        points[i] = i < count ? atoms.points[i] : stubs[i - count].tip;
        if (!sources.empty()) sources[i] = i < count ? static_cast<std::uint32_t>(i) : stubs[i - count].atom;
    });
    ParticleSet drawn = ParticleSet::of_sticks(
        {atoms.origin, std::move(points)}, joined_lists<Buffer<Bond>>(std::move(sticks)), atoms.stick_radius);
    if (!atoms.fields.empty()) drawn.fields = {atoms.fields[0].gathered_scalars(sources, false)};
    return with_radii(std::move(drawn),
                      [&](std::size_t i) { return i < count ? atoms.radius_at(i) : atoms.stick_radius; });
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
