#pragma once

// The periodic table, and rules for guessing elements from atom names and masses. An element is its atomic
// number; 0 is unknown, and is spelt X.

#include "stage/color/color.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Looks up a symbol in any letter case. Returns 0 if it is unknown.
int element_named(std::string_view symbol);
std::string symbol_of(int element);
// Radii are in angstroms.
float covalent_radius(int element);
float van_der_waals_radius(int element);
double mass_of(int element);
/// The customary colours of the elements, by atomic number.
const std::vector<Color>& element_colors();

/// Each atom's element, from the field `element`. All are 0 if there is no such field.
std::vector<std::uint8_t> atomic_numbers(const ParticleSet& atoms);
/// Whether a field `element` names elements, and not categories of the user's own.
bool names_elements(const FieldInfo& field);
Field element_field(const std::vector<std::uint8_t>& elements);

// Readers call these. Each sets the field `element`, if it can identify any element.

/// Turns `FE` into `Fe`.
void respell_elements(ParticleSet& atoms);
/// Guesses from `name`, which may be a symbol with a suffix, or from `Z`. Names that are numbers become
/// `type`, unless they have gaps, as atomic numbers do.
void add_elements_from_symbols(ParticleSet& atoms, bool may_be_atomic_numbers);
/// Takes elements from `given` where it has them, else from `mass`, else from `name` and `resname`.
void add_elements_from_names(ParticleSet& atoms, const Field& given);

/// Whether the symbol is that of an element which makes molecules, as metals and noble gases do not.
bool is_nonmetal(const std::string& symbol);

}  // namespace oscar::geometry
