#pragma once

#include "stage/color/color.hpp"
#include "stage/recipe.hpp"
#include "stage/data/wide_values.hpp"

// Renderers work in floats. Where those cannot resolve a colour range, the operation `color` is given the
// range, and turns values into fractions of it. The material's map then goes from 0 to 1.

namespace oscar {

/// The operation that shows `field` through `map`, which it changes to suit.
inline Operation color_operation(const std::string& field, ColorMap& map) {
    if (suits_floats(map.range)) return {"color", {}, {field}};
    Operation operation{"color", {map.range.low, map.range.high, map.is_logarithmic ? 1.0 : 0.0}, {field}};
    map.range = {0, 1};
    map.is_logarithmic = false;
    return operation;
}

/// The map as it was before that.
inline ColorMap with_true_range(ColorMap map, const Operation& color) {
    if (color.numbers.empty()) return map;
    map.range = {color.numbers.at(0), color.numbers.at(1)};
    map.is_logarithmic = color.numbers.at(2) != 0;
    return map;
}

}  // namespace oscar
