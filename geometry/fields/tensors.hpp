#pragma once

#include <string>

#include "stage/data/geometry.hpp"

namespace oscar {

/// Puts a symmetric tensor's components in the order xx yy zz xy yz xz, given names for them that end in such
/// letters or in digits, as S13 does. Any other field stays as it is.
Field in_usual_order(Field field, const std::vector<std::string>& names);
/// The same, keeping any doubles that the field has.
Field with_named_components(Field field, const std::vector<std::string>& names);

/// A field, and where its components are in a file that holds only scalars.
struct Composite {
    static constexpr int zero = -1;
    static constexpr int unknown = -2;

    std::string name;
    std::vector<int> sources;  ///< For each component, a place among the scalars, or one of those two.
    std::vector<std::string> lacking;  ///< The unknown ones.
};

/// The tensors, vectors and remaining scalars among names such as `stress_zx`, `DISPLX` and `T`, in the order
/// of the names. In a plane, what would lead out of it is 0 unless it is given; zz never is, since plane
/// strain has one.
std::vector<Composite> composites_of(const std::vector<std::string>& names, bool is_plane);

}  // namespace oscar
