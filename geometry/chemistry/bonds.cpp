#include "geometry/chemistry/bonds.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "geometry/chemistry/elements.hpp"
#include "geometry/chemistry/neighbours.hpp"
#include "geometry/chemistry/periodic_images.hpp"
#include "geometry/chemistry/residues.hpp"

namespace oscar::geometry {
namespace {

constexpr double tolerance = 0.4;
constexpr double min_bond_length = 0.4;

/// Whether two atoms that are near enough are bonded, by their elements and residues.
class BondRules {
public:
    explicit BondRules(const ParticleSet& atoms)
        : elements(atomic_numbers(atoms)),
          residues_(atoms.points.size()),
          alternatives_(atoms.find_field("altloc")) {
        const std::vector<Residue> residues = residues_of(atoms);
        has_residues_ = residues.size() > 1;
        for (std::uint32_t r = 0; r < residues.size(); ++r) {
            const bool is_solvent =
                residues[r].kind == ResidueKind::water || residues[r].kind == ResidueKind::ion;
            residues[r].for_each_atom([&](std::uint32_t atom) { residues_[atom] = {r, is_solvent}; });
        }
        for (int element = 1; element < std::ssize(radii_); ++element) {
            // The ions of the first two groups touch their neighbours without being bonded to them.
            constexpr std::array ionic{3, 11, 12, 19, 20, 37, 38, 55, 56};
            radii_[element] =
                std::find(ionic.begin(), ionic.end(), element) != ionic.end() ? 0 : covalent_radius(element);
        }
    }

    double radius(std::uint32_t atom) const { return radii_[elements[atom]]; }

    bool are_bonded(std::uint32_t a, std::uint32_t b, double squared_distance) const {
        const double max_length = radius(a) + radius(b) + tolerance;
        if (squared_distance > max_length * max_length ||
            squared_distance < min_bond_length * min_bond_length || are_alternatives(a, b))
            return false;
        if (!has_residues_ || residues_[a].residue == residues_[b].residue)
            return !(has_residues_ && elements[a] == 1 && elements[b] == 1 && squared_distance > 0.8);
        return !residues_[a].is_solvent && !residues_[b].is_solvent && elements[a] != 1 && elements[b] != 1;
    }

    const std::vector<std::uint8_t> elements;

private:
    struct Membership {
        std::uint32_t residue = 0;
        bool is_solvent = false;
    };

    bool are_alternatives(std::uint32_t a, std::uint32_t b) const {
        if (alternatives_ == nullptr || alternatives_->info.categories.empty()) return false;
        const std::string& first = alternatives_->category_at(a);
        const std::string& second = alternatives_->category_at(b);
        return !first.empty() && !second.empty() && first != second;
    }

    std::vector<Membership> residues_;
    const Field* alternatives_;
    std::array<double, 119> radii_{};
    bool has_residues_ = false;
};

/// A 2-D run has a thin periodic cell about z = 0, whose images above and below are no neighbours.
std::optional<PeriodicCell> bonding_cell(const ParticleSet& atoms) {
    std::optional<PeriodicCell> cell = atoms.cell;
    const auto is_level = [&](const Vec3f& point) { return atoms.origin.z + point.z == 0; };
    if (cell && cell->corner.z < 0 && std::ranges::all_of(atoms.points, is_level)) cell->wraps[2] = false;
    return cell;
}

Error too_many_bonds(double max_length) {
    return Error("these atoms are so close that each would have more than 30 bonds")
        .hint(max_length > 0 ? "make `bond_length=` shorter"
                             : "if they are not in angstroms, give a `bond_length=`");
}

}  // namespace

std::vector<Bond> find_bonds(const ParticleSet& atoms, double max_length) {
    constexpr std::size_t max_per_atom = 16;
    constexpr double max_images = 1000;
    std::vector<Bond> bonds = atoms.bonds ? atoms.bonds->to_vector() : std::vector<Bond>();
    if (atoms.has_all_bonds && max_length == 0) return bonds;
    const BondRules rules(atoms);
    std::vector<std::uint32_t> indices = all_indices(atoms);
    if (max_length == 0) std::erase_if(indices, [&](std::uint32_t atom) { return rules.radius(atom) == 0; });
    double cutoff = max_length;
    for (std::size_t i = 0; max_length == 0 && i < indices.size(); ++i)
        cutoff = std::max(cutoff, 2 * rules.radius(indices[i]) + tolerance);
    if (indices.empty()) return bonds;

    const PeriodicImages images(bonding_cell(atoms));
    if (images.count_within(cutoff) > max_images) throw too_many_bonds(max_length);
    const Neighbours neighbours(atoms, indices, cutoff);
    std::vector<Bond> found;
    for (const std::uint32_t a : indices) {
        const auto try_bond = [&](std::uint32_t b, double squared_distance) {
            if (max_length > 0 || rules.are_bonded(a, b, squared_distance)) found.push_back({a, b});
        };
        const Vec3 position = atoms.position(a);
        neighbours.for_each_candidate(position, [&](std::uint32_t b) {
            if (b < a) return true;
            images.for_each_within(atoms.position(b) - position, cutoff, a == b,
                                   [&](const Vec3& step) { try_bond(b, glm::dot(step, step)); });
            return true;
        });
        if (bonds.size() + found.size() > max_per_atom * atoms.points.size())
            throw too_many_bonds(max_length);
    }
    std::ranges::sort(bonds);
    bonds.erase(std::unique(bonds.begin(), bonds.end()), bonds.end());
    std::ranges::sort(found);
    std::vector<Bond> all;
    std::ranges::set_union(bonds, found, std::back_inserter(all));
    return all;
}

}  // namespace oscar::geometry
