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
#include "geometry/particles/surface.hpp"
#include "geometry/selection/selection.hpp"
#include "geometry/particles/particles.hpp"

namespace oscar {
namespace {

Places group_of(const Operation& operation, const Geometry& atoms) {
    Places group = Selection::parse(operation.words.at(0)).places_in(atoms);
    if (group.empty())
        throw Error(
            fmt::format("\"{}\" selects no atom of this step to {} by", operation.words[0], operation.name));
    return group;
}

Geometry name_elements(const Operation& operation, Geometry atoms, const Precedents& /*precedents*/) {
    std::vector<std::uint8_t> by_type(operation.words.size());
    std::transform(operation.words.begin(), operation.words.end(), by_type.begin(), element_named);
    std::vector<std::uint8_t> elements;
    for (const float type : field_in(atoms, "type").numbers()) {
        if (!(type >= 1 && type <= static_cast<float>(by_type.size())))
            throw Error(fmt::format("`elements=` names {}, but this step has the type {}",
                                    counted(by_type.size(), "type"), format_number(type)));
        elements.push_back(by_type[static_cast<std::size_t>(type) - 1]);
    }
    atoms.set_field(element_field(elements));
    return atoms;
}

Geometry bonds(const Operation& operation, Geometry atoms, const Precedents& precedents) {
    const GeometryPtr first = operation.numbers.at(1) != 0 ? precedents.first() : nullptr;
    atoms.bonds = first && same_items(first->ids, atoms.ids)
                      ? first->bonds
                      : share(find_bonds(atoms, operation.numbers.at(0)));
    return atoms;
}

Geometry centred(const Operation& operation, Geometry atoms, const Precedents& /*precedents*/) {
    const Places group = group_of(operation, atoms);
    const Vec3 target = atoms.cell ? atoms.cell->centre() : Vec3(0);
    atoms = gathered_around(std::move(atoms), group);
    if (operation.numbers.at(0) == 0) return atoms;
    // Gathering has moved a periodic box to the group.
    const Vec3 shift = target - (Walls(atoms.cell).any() ? atoms.cell->centre() : centre_of(atoms, group));
    return moved(std::move(atoms), Mat3(1), shift);
}

Geometry fit(const Operation& operation, Geometry atoms, const Precedents& precedents) {
    const GeometryPtr reference = precedents.reference();
    if (!reference) return atoms;
    const Places model = group_of(operation, *reference);
    Places group = group_of(operation, atoms);
    // A selection by place or value may find others here; then the reference's atoms are looked up.
    if (group.size() != model.size() && same_items(atoms.ids, reference->ids)) group = model;
    if (group.size() != model.size()) {
        throw Error(fmt::format("\"{}\" selects {} of this step, but {} of the reference", operation.words[0],
                                counted(group.size(), "atom"), model.size()));
    }
    std::vector<Vec3> targets(model.size());
    std::transform(model.begin(), model.end(), targets.begin(),
                   [&](std::uint32_t place) { return reference->position(place); });
    return fitted(std::move(atoms), group, targets);
}

Geometry select(const Operation& operation, Geometry atoms, const Precedents& /*precedents*/) {
    const Places places = Selection::parse(operation.words.at(0)).places_in(atoms);
    return only_particles(std::move(atoms), places);
}

Geometry color_by_element(const Operation& /*operation*/, Geometry atoms, const Precedents& /*precedents*/) {
    const std::vector<std::uint8_t> elements = atomic_numbers(atoms);
    return showing(std::move(atoms), {elements.begin(), elements.end()}, false, true);
}

Geometry with_radii(Geometry atoms, std::vector<float> radii) {
    atoms.radius = *std::max_element(radii.begin(), radii.end());
    atoms.radii = share(std::move(radii));
    return atoms;
}

Geometry element_radii(const Operation& operation, Geometry atoms, const Precedents& /*precedents*/) {
    const std::vector<std::uint8_t> elements = atomic_numbers(atoms);
    std::vector<float> radii(elements.size());
    for (std::size_t i = 0; i < radii.size(); ++i)
        radii[i] = van_der_waals_radius(elements[i]) * static_cast<float>(operation.numbers.at(0));
    return with_radii(std::move(atoms), std::move(radii));
}

Geometry size(const Operation& operation, Geometry atoms, const Precedents& /*precedents*/) {
    const std::vector<double>& n = operation.numbers;
    const bool is_true_size = n.size() == 1;
    std::vector<float> radii = field_in(atoms, operation.words.at(0)).numbers();
    for (float& radius : radii) {
        const double share =
            is_true_size || n[1] <= n[0] ? 1 : std::clamp((radius - n[0]) / (n[1] - n[0]), 0.0, 1.0);
        const double wanted =
            is_true_size ? radius * n[0] : std::lerp(n[2], n[3], std::isnan(share) ? 0 : share);
        radius = wanted > 0 && wanted < largest_size ? static_cast<float>(wanted) : 0;
    }
    return with_radii(std::move(atoms), std::move(radii));
}

/// A bond that leads through a wall becomes a stub at each end, so that no stick spans the box.
Geometry sticks(const Operation& operation, Geometry atoms, const Precedents& /*precedents*/) {
    atoms.stick_radius = static_cast<float>(operation.numbers.at(0));
    const Walls walls(atoms.cell);
    if (!walls.any() || !atoms.bonds) return atoms;
    std::vector<Bond> inside;
    Places sources = all_places(atoms);
    std::vector<Vec3f> points = *atoms.points;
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
    if (sources.size() == atoms.points->size()) return atoms;
    std::vector<float> radii(points.size(), atoms.stick_radius);
    for (std::size_t i = 0; i < atoms.points->size(); ++i) radii[i] = atoms.radius_at(i);
    Geometry drawn{.origin = atoms.origin,
                   .points = share(std::move(points)),
                   .bonds = share(std::move(inside)),
                   .stick_radius = atoms.stick_radius};
    if (!atoms.fields.empty()) drawn.fields = {atoms.fields[0].picked(sources, false)};
    return with_radii(std::move(drawn), std::move(radii));
}

}  // namespace

OperationTable particle_operations() {
    // NOLINTBEGIN(performance-unnecessary-value-param): the table's signature
    return {{"name elements", name_elements},
            {"unwrap",
             [](const Operation&, Geometry atoms, const Precedents&) { return unwrapped(std::move(atoms)); }},
            {"bonds", bonds},
            {"whole", [](const Operation&, Geometry atoms,
                         const Precedents&) { return with_whole_molecules(std::move(atoms)); }},
            {"centre", centred},
            {"fit", fit},
            {"structure", [](const Operation&, Geometry atoms,
                             const Precedents&) { return with_secondary_structure(std::move(atoms)); }},
            {"select", select},
            {"color by element", color_by_element},
            {"element radii", element_radii},
            {"size", size},
            {"sticks", sticks},
            {"cartoon", [](const Operation& operation, Geometry atoms,
                           const Precedents&) { return cartoon_of(atoms, operation.numbers.at(0)); }},
            {"surface", [](const Operation& operation, Geometry atoms, const Precedents&) {
                 return molecular_surface(atoms, static_cast<float>(operation.numbers.at(0)),
                                          static_cast<float>(operation.numbers.at(1)));
             }}};
    // NOLINTEND(performance-unnecessary-value-param)
}

}  // namespace oscar
