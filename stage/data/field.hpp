#pragma once

// Fields: the named values, such as a temperature or a velocity, that a geometry has on its points or cells.

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/math.hpp"
#include "stage/data/shared_array.hpp"

namespace oscar {

/// What can be known of a field without its values.
struct FieldInfo {
    std::string name;
    bool on_cells = false;
    Range range;                     ///< Of a vector, that of its magnitude.
    std::vector<Range> components;   ///< One for each.
    std::vector<std::string> kinds;  ///< If it sorts things into kinds: their names. Values index this list.

    void fields(auto& visit) { visit(name, on_cells, range, components, kinds); }
};

/// Values on points, or on cells or triangles.
struct Field {
    FieldInfo info;
    SharedArray<float> values;

    /// Measures the ranges.
    static Field of(std::string name, SharedArray<float> values, std::size_t components = 1,
                    bool on_cells = false);
    std::size_t width() const { return info.components.size(); }
    std::size_t item_count() const { return values.size() / width(); }
    /// A scalar's value, or a vector's magnitude.
    float size_at(std::size_t index) const;
    /// One for each item: its size or, of a kind, the number that names it.
    std::vector<float> numbers() const;
    /// For each item of a field of kinds, what `value_of` gives for its kind. NaN if it has no kinds.
    std::vector<float> by_kind(const std::function<float(const std::string&)>& value_of) const;
    const std::string& kind_at(std::size_t index) const {
        return info.kinds[static_cast<std::size_t>(values[index])];
    }
    /// Of a field with one component: the items at `indices`, for the points or triangles of another
    /// geometry.
    Field picked(const std::vector<std::uint32_t>& indices, bool on_cells) const;
    /// The items at `indices`, whole, with their ranges measured anew.
    Field gathered(const std::vector<std::uint32_t>& indices) const;
};

/// `velocity.y` gives ("velocity", 1) and `y` gives ("", 1). Any other name gives -1.
std::pair<std::string, int> component_named(const std::string& name);

}  // namespace oscar
