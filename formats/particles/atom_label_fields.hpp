#pragma once

// Collects the per-atom labels of the molecular formats (name, residue, chain, element and so on) into
// fields.

#include <cmath>

#include "formats/particles/label_builders.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::formats {

/// The labels of one atom.
struct AtomLabel {
    std::string_view name;
    std::string_view residue_name;
    double residue_number = 0;
    char insertion = ' ';
    std::string_view chain;
    std::string_view segment;
    char alternative = ' ';
    std::string_view element;  ///< If empty, it is inferred from the mass or the names.
    double mass = 0;
    double occupancy = NAN;
    double b_factor = NAN;
    double charge = 0;
    double radius = NAN;
};

/// The labels of one step, or of one block of it.
class AtomLabelFields {
public:
    void add(const AtomLabel& label);
    /// Gives the atoms the fields of all parts, but no optional field that no atom has a value for. Any
    /// `residue_numbers` take the place of those in the labels.
    static void add_to(ParticleSet& atoms, std::span<const AtomLabelFields> parts,
                       SharedArray<float> residue_numbers = {});

private:
    CategoryFieldBuilder names_, residue_names_, insertions_, chains_, segments_, alternatives_, elements_;
    LabelValues residue_numbers_, masses_, occupancies_, b_factors_, charges_, radii_;
};

}  // namespace oscar::formats
