#include "geometry/chemistry/placement.hpp"

#include <algorithm>
#include <complex>
#include <map>
#include <numbers>
#include <numeric>
#include <utility>

#include "base/error.hpp"
#include "geometry/chemistry/residues.hpp"
#include "geometry/chemistry/superposition.hpp"

namespace oscar::geometry {
namespace {

std::vector<Vec3> positions_of(const ParticleSet& atoms) {
    std::vector<Vec3> positions(atoms.points.size());
    for (std::size_t i = 0; i < positions.size(); ++i) positions[i] = atoms.position(i);
    return positions;
}

/// Pairs that belong together without a known bond: each atom and the one before it.
std::vector<Bond> implicit_bonds(const ParticleSet& atoms) {
    std::vector<Bond> ties;
    const AtomNames names(atoms);
    const PeriodicBoundaries boundaries(atoms.cell);
    std::optional<std::uint32_t> last_guide;
    for (const Residue& residue : residues_of(atoms)) {
        constexpr double max_guide_distance = 8;  // some programs write a whole liquid as one residue
        for (std::uint32_t i = residue.begin + 1; i < residue.end; ++i) {
            if (residue.kind != ResidueKind::other || residue.end - residue.begin < 200)
                ties.push_back({i - 1, i});
        }
        for (const std::uint32_t stray : residue.extra_atoms) ties.push_back({residue.begin, stray});
        const bool is_polymer = residue.kind == ResidueKind::protein || residue.kind == ResidueKind::nucleic;
        const auto guide = is_polymer ? names.find(residue, {"CA", "BB", "P", "BB1"}) : std::nullopt;
        if (guide && last_guide &&
            glm::length(boundaries.minimum_image(atoms.position(*guide) - atoms.position(*last_guide))) <
                max_guide_distance)
            ties.push_back({*last_guide, *guide});
        last_guide = guide;
    }
    const Field* molecules = atoms.find_field("mol");
    std::map<float, std::uint32_t> last_of;
    for (std::uint32_t i = 0; molecules != nullptr && i < atoms.points.size(); ++i) {
        if (!(molecules->scalar_at(i) > 0)) continue;
        const auto [last, is_first] = last_of.try_emplace(molecules->scalar_at(i), i);
        if (!is_first) ties.push_back({std::exchange(last->second, i), i});
    }
    return ties;
}

/// A union-find structure that joins atoms into molecules. Each atom stores how many boxes it must move,
/// relative to its parent.
class MoleculeUnionFind {
public:
    explicit MoleculeUnionFind(std::size_t count) : parents_(count), offsets_(count, Vec3f(0)) {
        std::iota(parents_.begin(), parents_.end(), 0);
    }

    /// The first atom of its molecule. After this, the atom's offset is relative to that one.
    std::uint32_t root(std::uint32_t atom) {
        path_.clear();
        for (; parents_[atom] != atom; atom = parents_[atom]) path_.push_back(atom);
        for (auto below = path_.rbegin(); below != path_.rend(); ++below) {
            offsets_[*below] += offsets_[parents_[*below]];
            parents_[*below] = atom;
        }
        return atom;
    }
    const Vec3f& offset(std::uint32_t atom) const { return offsets_[atom]; }

    /// `crossings` counts the periodic boundaries between `a` and `b` along each axis.
    void join(std::uint32_t a, std::uint32_t b, const Vec3f& crossings) {
        const std::uint32_t first = root(a);
        const std::uint32_t second = root(b);
        if (first == second) return;
        const Vec3f between = offsets_[a] - crossings - offsets_[b];
        parents_[std::max(first, second)] = std::min(first, second);
        offsets_[std::max(first, second)] = first < second ? between : -between;
    }

private:
    std::vector<std::uint32_t> parents_;
    std::vector<Vec3f> offsets_;
    std::vector<std::uint32_t> path_;
};

/// Moves each molecule by whole boxes, so that its middle is as near as can be to `target`.
void wrap_around(const ParticleSet& atoms, std::vector<Vec3>& positions, const Vec3& target) {
    const PeriodicBoundaries boundaries(atoms.cell);
    const auto first_of = [&](std::size_t i) { return !atoms.molecules.empty() ? atoms.molecules[i] : i; };
    std::vector<glm::dvec4> sums(positions.size(), glm::dvec4(0));
    for (std::size_t i = 0; i < positions.size(); ++i)
        sums[first_of(i)] += glm::dvec4(positions[i] - target, 1);
    for (std::size_t i = 0; i < positions.size(); ++i) {
        const glm::dvec4& sum = sums[first_of(i)];
        positions[i] -= atoms.cell->edges * boundaries.crossings_of(Vec3(sum) / sum.w);
    }
}

/// The group's circular mean along each periodic axis. Along an axis that the group fills, the box's middle.
Vec3 circular_mean(const ParticleSet& atoms, const AtomIndices& indices, std::array<bool, 3>& is_compact) {
    const PeriodicCell& cell = *atoms.cell;
    const Mat3 inverse = glm::inverse(cell.edges);
    std::array<std::complex<double>, 3> sums{};
    for (const std::uint32_t index : indices) {
        const Vec3 inside = inverse * (atoms.position(index) - cell.corner);
        for (int axis = 0; axis < 3; ++axis)
            sums[axis] += std::polar(1.0, 2 * std::numbers::pi * inside[axis]);
    }
    Vec3 inside(0.5);
    for (int axis = 0; axis < 3; ++axis) {
        is_compact[axis] =
            cell.wraps[axis] && std::abs(sums[axis]) > 0.4 * static_cast<double>(indices.size());
        const double turns = std::arg(sums[axis]) / (2 * std::numbers::pi);
        if (is_compact[axis]) inside[axis] = turns - std::floor(turns);
    }
    return cell.corner + cell.edges * inside;
}

}  // namespace

ParticleSet unwrapped(ParticleSet atoms) {
    if (!PeriodicBoundaries(atoms.cell).is_periodic()) return atoms;
    const Field* images = atoms.find_field("image");
    if (images == nullptr)
        throw Error("this step has no image flags to unwrap by").hint("dump `ix iy iz` or `xu yu zu` too");
    std::vector<Vec3> positions = positions_of(atoms);
    for (int axis = 0; axis < std::min(static_cast<int>(images->width()), 3); ++axis) {
        if (!std::exchange(atoms.cell->wraps[axis], false)) continue;  // the file has unwrapped this one
        for (std::size_t i = 0; i < positions.size(); ++i)
            positions[i] +=
                atoms.cell->edges[axis] * static_cast<double>(images->values[i * images->width() + axis]);
    }
    atoms.set_points(positions);
    return atoms;
}

ParticleSet with_whole_molecules(ParticleSet atoms) {
    const PeriodicBoundaries boundaries(atoms.cell);
    if (!boundaries.is_periodic()) return atoms;
    std::vector<Vec3> positions = positions_of(atoms);
    MoleculeUnionFind forest(positions.size());
    // Bonds inside the box come first. In a box that is too small, those across its boundary are mere
    // collisions.
    std::vector<Bond> bonds = atoms.bonds ? atoms.bonds->to_vector() : std::vector<Bond>();
    std::stable_partition(bonds.begin(), bonds.end(), [&](const Bond& bond) {
        return boundaries.crossings_of(positions[bond[1]] - positions[bond[0]]) == Vec3(0);
    });
    for (const std::vector<Bond>& ties : {bonds, implicit_bonds(atoms)}) {
        for (const auto& [a, b] : ties)
            forest.join(a, b, boundaries.crossings_of(positions[b] - positions[a]));
    }
    std::vector<std::uint32_t> molecules(positions.size());
    for (std::uint32_t i = 0; i < positions.size(); ++i) molecules[i] = forest.root(i);
    // A crystal or a gel is bonded to itself across the boundaries, and cannot be made whole.
    std::vector<bool> is_percolating(positions.size());
    for (std::size_t i = 0; i < bonds.size(); ++i) {
        const auto [a, b] = bonds[i];
        const bool joins_images = a == b || (i > 0 && bonds[i - 1] == bonds[i]);
        if (joins_images || forest.offset(a) - forest.offset(b) !=
                                Vec3f(boundaries.crossings_of(positions[b] - positions[a])))
            is_percolating[molecules[a]] = true;
    }
    for (const Residue& residue : residues_of(atoms)) {
        if (residue.kind == ResidueKind::protein) is_percolating[molecules[residue.begin]] = false;
    }
    for (std::uint32_t i = 0; i < positions.size(); ++i) {
        if (is_percolating[molecules[i]]) {
            molecules[i] = i;
        } else {
            positions[i] += atoms.cell->edges * Vec3(forest.offset(i));
        }
    }
    atoms.molecules = std::move(molecules);
    wrap_around(atoms, positions, atoms.cell->centre());
    atoms.set_points(positions);
    return atoms;
}

Vec3 centre_of(const ParticleSet& atoms, const AtomIndices& indices, const std::vector<float>& weights) {
    std::optional<PeriodicCell> around = atoms.cell;
    const Vec3 rough = PeriodicBoundaries(around).is_periodic() ? circular_mean(atoms, indices, around->wraps)
                                                                : atoms.position(indices.at(0));
    const PeriodicBoundaries boundaries(around);
    // Whole molecules move as one, by where their middles in the group are.
    std::map<std::uint32_t, glm::dvec4> molecules;
    Vec3 sum(0);
    double total = 0;
    for (const std::uint32_t index : indices) {
        const double weight = weights.empty() ? 1 : weights[index];
        const Vec3 offset = atoms.position(index) - rough;
        total += weight;
        if (!atoms.molecules.empty() && boundaries.is_periodic()) {
            molecules.try_emplace(atoms.molecules[index], 0).first->second +=
                glm::dvec4(offset * weight, weight);
        } else {
            sum += boundaries.minimum_image(offset) * weight;
        }
    }
    for (const auto& [first, own] : molecules)
        sum += own.w > 0 ? boundaries.minimum_image(Vec3(own) / own.w) * own.w : Vec3(0);
    // One atom, or one molecule, is where it is drawn, even outside the box.
    const bool is_one = indices.size() == 1 || molecules.size() == 1;
    const Vec3 centre = rough + sum / total;
    if (!is_one || !boundaries.is_periodic()) return centre;
    const Vec3 drawn =
        indices.size() == 1 ? atoms.position(indices[0]) : rough + Vec3(molecules.begin()->second) / total;
    return drawn;
}

ParticleSet gathered_around(ParticleSet atoms, const AtomIndices& group) {
    if (!PeriodicBoundaries(atoms.cell).is_periodic()) return atoms;
    const Vec3 centre = centre_of(atoms, group);
    std::vector<Vec3> positions = positions_of(atoms);
    wrap_around(atoms, positions, centre);
    atoms.cell->corner += centre - atoms.cell->centre();
    atoms.set_points(positions);
    return atoms;
}

/// Only full tensors are turned, since programs disagree on the order of a symmetric one's components.
Field turned_tensors(const Field& field, const Mat3& rotation) {
    std::vector<float> values = field.values.to_vector();
    for (std::size_t at = 0; at < values.size(); at += 9) {
        Mat3 tensor(0);
        for (int i = 0; i < 9; ++i) tensor[i % 3][i / 3] = values[at + i];
        tensor = rotation * tensor * glm::transpose(rotation);
        for (int i = 0; i < 9; ++i) values[at + i] = static_cast<float>(tensor[i % 3][i / 3]);
    }
    return Field::of(field.info.name, std::move(values), 9);
}

ParticleSet moved(ParticleSet atoms, const Mat3& rotation, const Vec3& shift) {
    std::vector<Vec3> positions = positions_of(atoms);
    for (Vec3& position : positions) position = rotation * position + shift;
    atoms.set_points(positions);
    if (atoms.cell)
        atoms.cell = {rotation * atoms.cell->corner + shift, rotation * atoms.cell->edges, atoms.cell->wraps};
    for (Field& field : atoms.fields) {
        if (field.width() == 9 && rotation != Mat3(1)) field = turned_tensors(field, rotation);
        if (field.width() != 3 || rotation == Mat3(1) || field.info.is_discrete()) continue;
        std::vector<float> values = field.values.to_vector();
        for (std::size_t i = 0; i < values.size(); i += 3) {
            const Vec3f turned = rotation * Vec3(values[i], values[i + 1], values[i + 2]);
            std::copy_n(&turned.x, 3, &values[i]);
        }
        const FieldKind kind = field.info.kind;
        field = Field::of(field.info.name, std::move(values), 3);
        field.info.kind = kind;
    }
    return atoms;
}

ParticleSet superposed(ParticleSet atoms, const AtomIndices& group, const std::vector<Vec3>& targets) {
    const auto count = static_cast<double>(group.size());
    const Vec3 target = std::accumulate(targets.begin(), targets.end(), Vec3(0)) / count;
    Vec3 middle(0);
    for (const std::uint32_t index : group) middle += atoms.position(index) / count;
    Mat3 covariance(0);
    for (std::size_t i = 0; i < group.size(); ++i)
        covariance += glm::outerProduct(targets[i] - target, atoms.position(group[i]) - middle);
    const Mat3 rotation = kabsch_rotation(covariance);
    return moved(std::move(atoms), rotation, target - rotation * middle);
}

}  // namespace oscar::geometry
