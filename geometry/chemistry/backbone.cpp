#include "geometry/chemistry/backbone.hpp"

namespace oscar::geometry {

std::vector<BackboneSegment> backbone_segments_of(const ParticleSet& atoms) {
    const AtomNames names(atoms);
    const Field* chains = atoms.find_field("chain");
    const Field* numbers = atoms.find_field("resid");
    std::vector<BackboneSegment> segments;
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
        const auto continues = [&](const BackboneResidue& last) {
            // Neighbours are 3.8 angstroms apart in a protein, but up to twice that between two steps of a
            // run.
            const bool is_next = numbers->scalar_at(*guide) == numbers->scalar_at(last.guide) + 1;
            const double max_distance = (is_protein ? 4.6 : 8.5) * (is_next ? 1.5 : 1);
            return last.residue.kind == residue.kind &&
                   (chains == nullptr || chains->scalar_at(last.guide) == chains->scalar_at(*guide)) &&
                   glm::distance(atoms.position(last.guide), atoms.position(*guide)) < max_distance;
        };
        if (segments.empty() || !continues(segments.back().back())) segments.emplace_back();
        segments.back().push_back({residue, *guide});
    }
    return segments;
}

}  // namespace oscar::geometry
