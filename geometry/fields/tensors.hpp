#pragma once

// Recognises vectors and tensors by the names of their components, and puts those in the standard order.

#include <string>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Puts a symmetric tensor's components in the order xx yy zz xy yz xz, given names for them that end in such
/// letters or in digits, as S13 does. Any other field stays as it is.
Field in_standard_order(Field field, const std::vector<std::string>& names);
/// Like `in_standard_order`, and keeps any doubles that the field has.
Field with_named_components(Field field, const std::vector<std::string>& names);

/// A field, and where its components are in a file that holds only scalars.
struct CompositeField {
    static constexpr int zero = -1;
    static constexpr int unknown = -2;

    std::string name;
    std::vector<int> sources;          ///< Each component's index among the scalars, or `zero` or `unknown`.
    std::vector<std::string> missing;  ///< The names of the unknown components.
};

/// Groups names such as `stress_zx`, `DISPLX` and `T` into tensors, vectors and remaining scalars, in the
/// order of the names. With `is_plane`, missing out-of-plane components are 0, except zz, which plane strain
/// has.
std::vector<CompositeField> composites_of(const std::vector<std::string>& names, bool is_plane);

}  // namespace oscar::geometry
