#pragma once

// Tells what kind of values a field holds, from its type in the file, its name and the values themselves.

#include "stage/data/geometry.hpp"

namespace oscar::inline stage {

/// For a reader: marks an array that the file stores as integers, or as text of no stated type. Only such a
/// field is taken for a category or an identifier by its values alone.
inline Field maybe_whole(Field field, bool is_so_stored = true) {
    if (is_so_stored) field.info.kind = FieldKind::identifier;
    return field;
}

/// Settles the kind of each field of a step that has just been read.
void tell_field_kinds(Geometry& step);

/// The same for a column of a log: whether its numbers are states or ids, and not measurements.
bool is_discrete_column(const std::string& name, std::span<const double> numbers);

/// Gives a field the kind that a script has stated. Throws if its values do not allow that.
void set_kind(Field& field, FieldKind kind);

/// The distinct values in ascending order, without NaN. Nothing if there are more than `limit`.
std::optional<std::vector<float>> distinct_values(const Field& field, std::size_t limit);

/// Whether the name is one that categories with no order have, such as `material`, and not one for a count.
bool is_category_name(const std::string& name);
/// Whether the name is one that programs give to the ids of their particles.
bool is_particle_id_name(const std::string& name);

}  // namespace oscar::inline stage
