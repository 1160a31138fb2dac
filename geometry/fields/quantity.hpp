#pragma once

#include <map>

#include "stage/data/geometry.hpp"

namespace oscar {

/// What the numbers of some fields are multiplied by.
using Factors = std::map<std::string, double>;

/// Thrown for a name that is no field's.
struct UnknownField {
    std::string name;
};

/// Works out a field's name, a part of one such as `STRESS.mises`, or a formula of those. docs/fields.md has
/// the words. With `cell:` or `point:` in front, a name that is on both means that one. The names of the
/// fields that it reads are added to `used`. Geometry with no points will do, to learn what the result would
/// be.
Field quantity_of(const CellMesh& geometry, const std::string& text, const Factors& factors,
                  std::vector<std::string>& used);

}  // namespace oscar
