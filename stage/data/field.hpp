#pragma once

// Fields: the named values, such as a temperature or a velocity, that a geometry has on its points or cells.

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/math.hpp"
#include "stage/data/shared_array.hpp"

namespace oscar::inline stage {

/// What a field's values mean, which decides how they are blended, averaged and drawn.
enum class FieldKind : std::uint8_t { continuous, category, identifier, direction, color };
inline std::vector<std::string> names_of(FieldKind /*tag*/) {
    return {"continuous", "category", "identifier", "direction", "color"};
}

/// A field's metadata: everything but its values.
struct FieldInfo {
    std::string name;
    bool on_cells = false;
    Range range;                          ///< For a vector, the range of its magnitude.
    std::vector<Range> components;        ///< The range of each component.
    std::vector<std::string> categories;  ///< The names that a categorical field's values index; else empty.
    FieldKind kind = FieldKind::continuous;  ///< See field_kinds.hpp.
    std::vector<float> levels;  ///< For categories that are numbers: those that occur, ascending.

    /// Whether nothing lies between two of its values, so that they are never blended or averaged.
    bool is_discrete() const {
        return !categories.empty() || (kind != FieldKind::continuous && kind != FieldKind::direction);
    }
    /// Widens its ranges by those of more items of the same field.
    void add_ranges_of(const FieldInfo& more);
    /// For a field that holds values which were taken from `source`.
    void take_meaning_of(const FieldInfo& source) {
        categories = source.categories;
        kind = source.kind;
        levels = source.levels;
    }
    void fields(auto& visit) { visit(name, on_cells, range, components, categories, kind, levels); }
};

/// Values on points, or on cells or triangles.
struct Field {
    FieldInfo info;
    SharedArray<float> values;

    /// Makes a field and measures its ranges.
    static Field of(std::string name, SharedArray<float> values, std::size_t components = 1,
                    bool on_cells = false);
    std::size_t width() const { return info.components.size(); }
    std::size_t item_count() const { return values.size() / width(); }
    /// A scalar's value, or a vector's magnitude.
    float scalar_at(std::size_t index) const;
    /// One number for each item: `scalar_at` or, for a category, its name parsed as a number.
    std::vector<float> numbers() const;
    /// Maps each item's category through `value_of`. All are NaN if the field is not categorical.
    std::vector<float> map_categories(const std::function<float(const std::string&)>& value_of) const;
    const std::string& category_at(std::size_t index) const {
        return info.categories[static_cast<std::size_t>(values[index])];
    }
    /// Gathers `scalar_at` for each of `indices`, as a field for the points or triangles of another geometry.
    Field gathered_scalars(const std::vector<std::uint32_t>& indices, bool on_cells) const;
    /// Gathers the items at `indices` with all their components, and measures their ranges again.
    Field gathered(std::span<const std::uint32_t> indices) const;
};

/// `velocity.y` gives ("velocity", 1) and `y` gives ("", 1). Any other name gives -1.
std::pair<std::string, int> component_named(const std::string& name);

}  // namespace oscar::inline stage
