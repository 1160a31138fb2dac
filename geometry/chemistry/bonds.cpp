#include "geometry/chemistry/bonds.hpp"

#include <algorithm>
#include <atomic>

#include "base/error.hpp"
#include "geometry/chemistry/elements.hpp"
#include "geometry/chemistry/key_groups.hpp"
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
        : elements(atomic_numbers(atoms)), alternatives_(atoms.find_field("altloc")) {
        const std::vector<Residue> residues = residues_of(atoms);
        has_residues_ = residues.size() > 1;
        residues_.resize(has_residues_ ? atoms.points.size() : 0);
        for_each_item(has_residues_ ? residues.size() : 0, [&](std::size_t r) {
            const bool is_solvent =
                residues[r].kind == ResidueKind::water || residues[r].kind == ResidueKind::ion;
            residues[r].for_each_atom(
                [&](std::uint32_t atom) { residues_[atom] = {static_cast<std::uint32_t>(r), is_solvent}; });
        });
        for (int element = 1; element < std::ssize(radii_); ++element) {
            // The ions of the first two groups touch their neighbours without being bonded to them.
            constexpr std::array ionic{3, 11, 12, 19, 20, 37, 38, 55, 56};
            radii_[element] =
                std::find(ionic.begin(), ionic.end(), element) != ionic.end() ? 0 : covalent_radius(element);
        }
    }

    double radius(std::uint32_t atom) const { return radii_[elements[atom]]; }

    /// No bond is longer.
    double cutoff() const {
        const auto largest_in = [&](Block block) {
            double largest = 0;
            for (std::size_t atom = block.begin; atom < block.end; ++atom)
                largest = std::max(largest, radius(atom));
            return largest;
        };
        return 2 * std::ranges::max(map_blocks(elements.size(), largest_in)) + tolerance;
    }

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
        std::uint32_t residue;
        bool is_solvent;
    };

    bool are_alternatives(std::uint32_t a, std::uint32_t b) const {
        if (alternatives_ == nullptr || alternatives_->info.categories.empty()) return false;
        const std::string& first = alternatives_->category_at(a);
        const std::string& second = alternatives_->category_at(b);
        return !first.empty() && !second.empty() && first != second;
    }

    Buffer<Membership> residues_;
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

/// Finds the bonds by distance, in the order of the bins.
class BondSearch {
public:
    /// Without `rules`, all atoms within the cutoff are bonded.
    BondSearch(const ParticleSet& atoms, std::span<const std::uint32_t> indices, double cutoff,
               const BondRules* rules)
        : atoms_(atoms),
          cutoff_(cutoff),
          rules_(rules),
          images_(bonding_cell(atoms)),
          neighbours_(atoms, indices, cutoff) {}

    Buffer<Bond> find() const {
        constexpr std::size_t max_per_atom = 16;
        constexpr double max_images = 1000;
        const auto too_many = [&] { return too_many_bonds(rules_ != nullptr ? 0 : cutoff_); };
        if (images_.count_within(cutoff_) > max_images) throw too_many();
        const std::size_t limit = max_per_atom * atoms_.points.size();
        std::atomic<std::size_t> total = atoms_.bonds ? atoms_.bonds->size() : 0;
        const auto search_block = [&](Block block) {
            std::vector<Bond> found;
            for (const Neighbours::Entry& atom : neighbours_.entries().subspan(block.begin, block.size())) {
                add_bonds_of(atom, found);
                if (total + found.size() > limit) throw too_many();
            }
            total += found.size();
            if (total > limit) throw too_many();
            return found;
        };
        return joined_lists<Buffer<Bond>>(map_blocks(neighbours_.entries().size(), search_block, 4096));
    }

private:
    void add_bonds_of(const Neighbours::Entry& atom, std::vector<Bond>& found) const {
        neighbours_.for_each_candidate(atom.bin, [&](const Neighbours::Entry& other) {
            if (other.index < atom.index) return;
            const auto try_bond = [&](const Vec3& step) {
                if (rules_ == nullptr || rules_->are_bonded(atom.index, other.index, glm::dot(step, step)))
                    found.push_back({atom.index, other.index});
            };
            images_.for_each_within(Vec3(other.point) - Vec3(atom.point), cutoff_, atom.index == other.index,
                                    try_bond);
        });
    }

    const ParticleSet& atoms_;
    double cutoff_;
    const BondRules* rules_;
    PeriodicImages images_;
    Neighbours neighbours_;
};

std::vector<Bond> sorted_bonds(std::span<const Bond> bonds, std::size_t atom_count) {
    const KeyGroups by_atom =
        grouped_by_key(bonds.size(), atom_count, [&](std::size_t i) { return bonds[i][0]; });
    std::vector<Bond> sorted(bonds.size());
    for_each_item(sorted.size(), [&](std::size_t i) { sorted[i] = bonds[by_atom.items[i]]; });
    for_each_item(atom_count, [&](std::size_t atom) {
        std::sort(sorted.begin() + by_atom.starts[atom], sorted.begin() + by_atom.starts[atom + 1]);
    });
    return sorted;
}

}  // namespace

std::vector<Bond> find_bonds(const ParticleSet& atoms, double max_length) {
    const std::size_t count = atoms.points.size();
    const SharedArray<Bond> given = atoms.bonds.value_or(SharedArray<Bond>());
    if (atoms.has_all_bonds && max_length == 0) return given.to_vector();
    const std::optional<BondRules> rules =
        max_length == 0 ? std::make_optional<BondRules>(atoms) : std::nullopt;
    const auto indices = indices_passing<Buffer<std::uint32_t>>(
        count, [&](std::size_t atom) { return !rules || rules->radius(atom) > 0; });
    if (indices.empty()) return given.to_vector();
    const Buffer<Bond> unsorted =
        BondSearch(atoms, indices, rules ? rules->cutoff() : max_length, rules ? &*rules : nullptr).find();
    std::vector<Bond> found = sorted_bonds(unsorted, count);
    if (given.empty()) return found;
    std::vector<Bond> known = sorted_bonds(given, count);
    known.erase(std::unique(known.begin(), known.end()), known.end());
    std::vector<Bond> all;
    std::ranges::set_union(known, found, std::back_inserter(all));
    return all;
}

}  // namespace oscar::geometry
