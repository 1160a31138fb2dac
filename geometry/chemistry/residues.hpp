#pragma once

// Groups atoms into residues, classifies those by name or else by structure, and finds atoms within them.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

enum class ResidueKind : std::uint8_t { other, protein, nucleic, water, ion, lipid };

/// Atoms with the same `resid`, `insertion`, `resname`, `chain` and `segment`.
struct Residue {
    std::uint32_t begin;
    std::uint32_t end;
    ResidueKind kind;
    /// Atoms outside the range, which the file lists later, as programs that add hydrogens do.
    std::vector<std::uint32_t> extra_atoms;

    std::size_t size() const { return end - begin + extra_atoms.size(); }
    void for_each_atom(const auto& visit) const {
        for (std::uint32_t atom = begin; atom < end; ++atom) visit(atom);
        for (const std::uint32_t atom : extra_atoms) visit(atom);
    }
};

/// Returns no residues if the atoms have no `resid`.
std::vector<Residue> residues_of(const ParticleSet& atoms);

/// Finds the atoms of residues by their names.
class AtomNames {
public:
    explicit AtomNames(const ParticleSet& atoms) : names_(atoms.find_field("name")) {}

    /// Tries `names` in order, and returns the first atom that matches. A `*` in the file counts as `'`.
    std::optional<std::uint32_t> find(const Residue& residue,
                                      std::initializer_list<std::string_view> names) const;

private:
    const Field* names_;
};

/// The fields that `residues_of` and AtomNames look at.
inline const std::vector<std::string> residue_fields{"name",    "resid",     "resname", "chain",
                                                     "segment", "insertion", "altloc"};

}  // namespace oscar::geometry
