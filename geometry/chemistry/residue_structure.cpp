#include "geometry/chemistry/residue_structure.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "geometry/chemistry/neighbours.hpp"

namespace oscar::geometry {
namespace {

/// The first letter of each atom's name, which in an organic molecule is its element.
class AtomInitials {
public:
    explicit AtomInitials(const Field& names) : names_(names) {
        for (const std::string& name : names.info.categories) {
            const std::size_t first = name.find_first_not_of("0123456789");
            initials_.push_back(first < name.size() ? with_case_changed(name, true)[first] : ' ');
        }
    }
    char of(std::uint32_t atom) const { return initials_[static_cast<std::size_t>(names_.scalar_at(atom))]; }

private:
    const Field& names_;
    std::string initials_;
};

/// The heavy atoms of a residue, and the bonds among them.
class Skeleton {
public:
    Skeleton(const ParticleSet& atoms, const Residue& residue, const AtomInitials& initials) {
        constexpr double max_bond = 1.9;
        const PeriodicBoundaries boundaries(atoms.cell);
        std::vector<Vec3> positions;
        residue.for_each_atom([&](std::uint32_t atom) {
            if (initials.of(atom) == 'H') return;
            elements_.push_back(initials.of(atom));
            positions.push_back(atoms.position(atom));
        });
        bonded_.resize(positions.size());
        for (std::size_t a = 0; a < positions.size(); ++a) {
            for (std::size_t b = 0; b < a; ++b) {
                if (!(glm::length(boundaries.minimum_image(positions[a] - positions[b])) < max_bond))
                    continue;
                bonded_[a].push_back(b);
                bonded_[b].push_back(a);
                ++bond_count_;
            }
        }
    }

    std::ptrdiff_t count(char element) const { return std::ranges::count(elements_, element); }

    /// How many unbranched chains of at least seven carbons have a free end.
    int tails() const {
        constexpr int min_length = 7;
        int found = 0;
        for (std::size_t end = 0; end < bonded_.size(); ++end) {
            if (bonded_[end].size() != 1 || elements_[end] != 'C') continue;
            int length = 1;
            std::size_t last = end;
            for (std::size_t at = bonded_[end][0]; elements_[at] == 'C' && bonded_[at].size() == 2; ++length)
                last = std::exchange(at, bonded_[at][bonded_[at][0] == last ? 1 : 0]);
            found += length >= min_length ? 1 : 0;
        }
        return found;
    }

    /// Four rings and a side chain of carbons, with hardly anything else.
    bool is_sterol() const {
        const std::ptrdiff_t size = std::ssize(elements_);
        return count('C') >= 26 && size <= 33 && count('O') > 0 && count('C') + count('O') == size &&
               count('O') <= 2 && bond_count_ - size + 1 == 4;
    }

private:
    std::string elements_;
    std::vector<std::vector<std::size_t>> bonded_;
    std::ptrdiff_t bond_count_ = 0;
};

/// How sure the structure of a residue makes it that this is a lipid.
enum class LipidSign : std::uint8_t {
    none,
    if_many,      ///< It has a tail or is a sterol, as a protein's own ligand may.
    in_membrane,  ///< It has a tail and a phosphate.
    certain
};

LipidSign lipid_sign(const ParticleSet& atoms, const Residue& residue, const AtomInitials& initials) {
    constexpr std::size_t max_atoms = 500;
    if (residue.size() > max_atoms) return LipidSign::none;
    // Martini's beads are too far apart to show bonds, but always have these names.
    const AtomNames names(atoms);
    if ((names.find(residue, {"GL1", "AM1"}) && names.find(residue, {"GL2", "AM2"})) ||
        (names.find(residue, {"ROH"}) && names.find(residue, {"R1"})))
        return LipidSign::certain;
    const Skeleton skeleton(atoms, residue, initials);
    const int tails = skeleton.tails();
    if (tails >= 2 && skeleton.count('O') + skeleton.count('P') >= 2) return LipidSign::certain;
    if (tails > 0 && skeleton.count('P') > 0) return LipidSign::in_membrane;
    const bool has_head = skeleton.count('O') + skeleton.count('N') > 0;
    return (tails > 0 && (has_head || skeleton.count('C') >= 12)) || skeleton.is_sterol() ? LipidSign::if_many
                                                                                          : LipidSign::none;
}

/// AMBER gives a lipid's head and each of its tails a residue of their own.
bool is_amber_lipid_part(const std::string& name) {
    const std::vector<std::string_view> parts =
        split_words("PC PE PS PGR PGS PH- SPM PA OL MY LAL ST SA AR DHA");
    return std::ranges::count(parts, name) > 0;
}

void mark_lipids(const ParticleSet& atoms, std::vector<Residue>& residues, const AtomInitials& initials) {
    constexpr std::size_t many = 8;
    constexpr std::size_t max_examined = 4;  // a crystal's copies are often incomplete
    const Field* names = atoms.find_field("resname");
    if (names == nullptr || names->info.categories.empty()) return;
    struct Species {
        std::size_t copies = 0;
        LipidSign sign = LipidSign::none;
    };
    std::vector<Species> species(names->info.categories.size());
    const auto species_of = [&](const Residue& one) {
        return static_cast<std::size_t>(names->scalar_at(one.begin));
    };
    std::size_t candidates = 0;
    for (const Residue& residue : residues) {
        candidates += residue.kind == ResidueKind::lipid ? 1 : 0;
        if (residue.kind != ResidueKind::other) continue;
        Species& own = species[species_of(residue)];
        if (++own.copies <= max_examined) own.sign = std::max(own.sign, lipid_sign(atoms, residue, initials));
    }
    for (const Species& one : species) candidates += one.sign != LipidSign::none ? one.copies : 0;
    std::vector<bool> are_lipids;
    for (const Species& one : species) {
        const bool belongs_in_membrane =
            one.sign == LipidSign::in_membrane ||
            (one.copies > 0 && is_amber_lipid_part(names->info.categories[are_lipids.size()]));
        are_lipids.push_back(one.sign == LipidSign::certain || (belongs_in_membrane && candidates >= many) ||
                             (one.sign == LipidSign::if_many && one.copies >= many));
    }
    for (Residue& residue : residues) {
        if (residue.kind == ResidueKind::other && are_lipids[species_of(residue)])
            residue.kind = ResidueKind::lipid;
    }
}

/// Follows peptide bonds from the open ends of chains into residues of no known kind.
class ChainExtender {
public:
    ChainExtender(const ParticleSet& atoms, std::vector<Residue>& residues, const AtomInitials& initials)
        : atoms_(atoms), residues_(residues), initials_(initials), names_(atoms) {}

    void extend() {
        std::vector<std::size_t> pending;
        std::vector<std::uint32_t> candidates;
        for (std::size_t r = 0; r < residues_.size(); ++r) {
            if (residues_[r].kind == ResidueKind::protein || is_unknown_amino_acid(residues_[r]))
                pending.push_back(r);
        }
        for (std::size_t r = 0; r < residues_.size() && !pending.empty(); ++r) {
            if (residues_[r].kind != ResidueKind::other) continue;
            residues_[r].for_each_atom([&](std::uint32_t atom) {
                if (initials_.of(atom) != 'N' && initials_.of(atom) != 'C') return;
                candidates.push_back(atom);
                owners_.emplace_back(atom, r);
            });
        }
        if (candidates.empty()) return;
        std::ranges::sort(owners_);
        const Neighbours neighbours(atoms_, candidates, max_bond);
        while (!pending.empty()) {
            const std::size_t residue = pending.back();
            pending.pop_back();
            join(residue, "N", 'C', neighbours, pending);
            join(residue, "C", 'N', neighbours, pending);
        }
    }

private:
    static constexpr double min_bond = 1;
    static constexpr double max_bond = 1.7;

    bool is_unknown_amino_acid(const Residue& residue) const {
        return residue.kind == ResidueKind::other && residue.size() > 3 && names_.find(residue, {"CA"}) &&
               names_.find(residue, {"N"}) && names_.find(residue, {"C"});
    }

    /// Takes in the residues that have an atom of the element `partner` bonded to this one's atom `end`.
    void join(std::size_t residue, std::string_view end, char partner, const Neighbours& neighbours,
              std::vector<std::size_t>& pending) {
        const std::optional<std::uint32_t> atom = names_.find(residues_[residue], {end});
        if (!atom) return;
        neighbours.for_each_near(atoms_.position(*atom), [&](std::uint32_t other, double squared_distance) {
            const std::size_t owner = std::ranges::lower_bound(owners_, other, {}, &Owner::first)->second;
            if (owner == residue || initials_.of(other) != partner || squared_distance < min_bond * min_bond)
                return true;
            residues_[residue].kind = ResidueKind::protein;
            if (std::exchange(residues_[owner].kind, ResidueKind::protein) == ResidueKind::other)
                pending.push_back(owner);
            return true;
        });
    }

    using Owner = std::pair<std::uint32_t, std::size_t>;  ///< An atom, and its residue.

    const ParticleSet& atoms_;
    std::vector<Residue>& residues_;
    const AtomInitials& initials_;
    AtomNames names_;
    std::vector<Owner> owners_;
};

}  // namespace

void classify_by_structure(const ParticleSet& atoms, std::vector<Residue>& residues) {
    const Field* names = atoms.find_field("name");
    if (names == nullptr || names->info.categories.empty() ||
        std::ranges::count(residues, ResidueKind::other, &Residue::kind) == 0)
        return;
    const AtomInitials initials(*names);
    mark_lipids(atoms, residues, initials);
    // A topology has all its atoms at the origin.
    if (atoms.points[0] != atoms.points[atoms.points.size() - 1])
        ChainExtender(atoms, residues, initials).extend();
}

}  // namespace oscar::geometry
