#pragma once

// Compiles the text of a quantity: a field's name, a part of one such as `STRESS.mises`, or a formula of
// those. docs/fields.md has the words. It needs only to know the fields, and neither their values nor a
// director.

#include <map>

#include "stage/data/geometry.hpp"
#include "stage/quantity.hpp"

namespace oscar::classes {

/// Scale factors for fields' values, by the field's name.
using Factors = std::map<std::string, double>;

/// What the names in a quantity can stand for.
struct QuantityScope {
    std::vector<FieldInfo> field_infos;
    Factors factors;
    std::uint64_t noise_seed = 0;
    /// Particles have an `id`, and categories with numbers for names, such as `type`, count as those numbers.
    bool is_of_particles = false;

    bool has_field(const std::string& name) const;
};

struct CompiledQuantity {
    Quantity quantity;
    /// Describes the result. Only a plain field has a name and ranges.
    FieldInfo info;

    /// The names of the fields that it reads.
    std::vector<std::string> field_names() const;
};

/// Thrown for a name that is no field's. The caller knows the file, and so words the error.
struct UnknownField {
    std::string name;
};

/// A field's name wins over any other meaning. With `cell:` or `point:` in front, a name that is on both
/// means that one.
CompiledQuantity compile_quantity(const std::string& text, const QuantityScope& scope);

}  // namespace oscar::classes
