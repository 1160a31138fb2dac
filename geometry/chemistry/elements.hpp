#pragma once

#include "stage/color/color.hpp"
#include "stage/data/geometry.hpp"

// An element is its atomic number; 0 is unknown, and is spelt X.

namespace oscar {

/// In any letter case.
int element_named(std::string_view symbol);
std::string symbol_of(int element);
// In angstroms.
float covalent_radius(int element);
float van_der_waals_radius(int element);
double mass_of(int element);
/// The customary ones, by atomic number.
const std::vector<Color>& element_colors();

/// From the field `element`; all 0 without it.
std::vector<std::uint8_t> atomic_numbers(const ParticleSet& atoms);
/// Whether a field `element` names elements, and not kinds of the user's own.
bool names_elements(const FieldInfo& field);
Field element_field(const std::vector<std::uint8_t>& elements);

// For readers. Each leaves a field `element`, if it can tell any.

/// Turns `FE` into `Fe`.
void respell_elements(ParticleSet& atoms);
/// From `name`, which may be a symbol with a suffix, or from `Z`. Names that are numbers become `type`,
/// unless they have gaps, as atomic numbers do.
void add_elements_from_symbols(ParticleSet& atoms, bool may_be_atomic_numbers);
/// From `given` where it says, else from `mass`, else from `name` and `resname`.
void add_elements_from_names(ParticleSet& atoms, const Field& given);

}  // namespace oscar
