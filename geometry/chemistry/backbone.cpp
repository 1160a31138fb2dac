#include "geometry/chemistry/backbone.hpp"

namespace oscar {

std::vector<Strand> strands_of(const ParticleSet& atoms) {
    const AtomNames names(atoms);
    const Field* chains = atoms.find_field("chain");
    const Field* numbers = atoms.find_field("resid");
    std::vector<Strand> strands;
    for (Residue residue : residues_of(atoms)) {
        // An amino acid that no table knows still has a backbone.
        if (residue.kind == ResidueKind::other && names.find(residue, {"CA"}) && names.find(residue, {"N"}) &&
            names.find(residue, {"C"}))
            residue.kind = ResidueKind::protein;
        const bool is_protein = residue.kind == ResidueKind::protein;
        if (!is_protein && residue.kind != ResidueKind::nucleic) continue;
        const auto guide =
            is_protein ? names.find(residue, {"CA", "BB"}) : names.find(residue, {"C3'", "C4'", "P", "BB1"});
        if (!guide) continue;
        const auto goes_on = [&](const Link& last) {
            // Neighbours are 3.8 angstroms apart in a protein, but up to twice that between two steps of a
            // run.
            const bool is_next = numbers->size_at(*guide) == numbers->size_at(last.guide) + 1;
            const double longest = (is_protein ? 4.6 : 8.5) * (is_next ? 1.5 : 1);
            return last.residue.kind == residue.kind &&
                   (chains == nullptr || chains->size_at(last.guide) == chains->size_at(*guide)) &&
                   glm::distance(atoms.position(last.guide), atoms.position(*guide)) < longest;
        };
        if (strands.empty() || !goes_on(strands.back().back())) strands.emplace_back();
        strands.back().push_back({residue, *guide});
    }
    return strands;
}

}  // namespace oscar
