#pragma once

// Collects the per-atom labels of the molecular formats (name, residue, chain, element and so on) into
// fields.

#include <cmath>

#include "formats/particles/columns.hpp"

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

/// Builds the fields of one step. An optional field that no atom has a value for is omitted.
class AtomLabelFields {
public:
    void add(const AtomLabel& label);
    void add_to(ParticleSet& atoms);

private:
    CategoryFieldBuilder names_, residue_names_, insertions_, chains_, segments_, alternatives_, elements_;
    std::vector<float> residue_numbers_;
    std::vector<float> masses_, occupancies_, b_factors_, charges_, radii_;
};

}  // namespace oscar::formats
