#include "formats/particles/atom_label_fields.hpp"

#include "base/text.hpp"
#include "geometry/chemistry/elements.hpp"

namespace oscar::formats {

void AtomLabelFields::add(const AtomLabel& label) {
    names_.add(trimmed(label.name));
    residue_names_.add(trimmed(label.residue_name));
    residue_numbers_.push_back(static_cast<float>(label.residue_number));
    insertions_.add(trimmed({&label.insertion, 1}));
    chains_.add(trimmed(trimmed(label.chain).empty() ? label.segment : label.chain));
    segments_.add(trimmed(label.segment));
    alternatives_.add(trimmed({&label.alternative, 1}));
    elements_.add(trimmed(label.element));
    masses_.push_back(static_cast<float>(label.mass));
    occupancies_.push_back(static_cast<float>(label.occupancy));
    b_factors_.push_back(static_cast<float>(label.b_factor));
    charges_.push_back(static_cast<float>(label.charge));
    radii_.push_back(static_cast<float>(label.radius));
}

void AtomLabelFields::add_to(ParticleSet& atoms) {
    if (masses_.empty()) return;
    atoms.set_field(names_.finish("name"));
    atoms.set_field(residue_names_.finish("resname"));
    atoms.set_field(Field::of("resid", std::move(residue_numbers_)));
    for (const Field& field : {chains_.finish("chain"), segments_.finish("segment"),
                               insertions_.finish("insertion"), alternatives_.finish("altloc")}) {
        if (field.info.categories != std::vector<std::string>{""}) atoms.set_field(field);
    }
    if (Field masses = Field::of("mass", std::move(masses_)); masses.info.range.high > 0)
        atoms.set_field(std::move(masses));
    geometry::add_elements_from_names(atoms, elements_.finish("element"));
    for (const Field& field :
         {Field::of("occupancy", std::move(occupancies_)), Field::of("b_factor", std::move(b_factors_)),
          Field::of("radius", std::move(radii_))}) {
        if (!field.info.range.empty()) atoms.set_field(field);
    }
    if (Field charges = Field::of("charge", std::move(charges_));
        charges.info.range.low < 0 || charges.info.range.high > 0)
        atoms.set_field(std::move(charges));
}

}  // namespace oscar::formats
