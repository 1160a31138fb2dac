#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/math.hpp"

namespace oscar {

/// Large arrays never change, so steps, operations and renderers share them.
template <class T>
using Shared = std::shared_ptr<const std::vector<T>>;

template <class T>
Shared<T> share(std::vector<T> items) {
    return std::make_shared<const std::vector<T>>(std::move(items));
}

template <class T>
bool same_items(const Shared<T>& a, const Shared<T>& b) {
    return a == b || (a && b && *a == *b);
}

/// Beyond it, a ray in a geometry's own space would overflow.
inline constexpr double largest_size = 1e13;

using Triangle = std::array<std::uint32_t, 3>;

/// What can be known of a field without its values.
struct FieldInfo {
    std::string name;
    bool on_cells = false;
    Range range;                     ///< Of a vector, that of its magnitude.
    std::vector<Range> components;   ///< One for each.
    std::vector<std::string> kinds;  ///< If it sorts things into kinds: their names. Values index this list.

    void fields(auto& visit) { visit(name, on_cells, range, components, kinds); }
};

/// Values on points, or on triangles.
struct Field {
    FieldInfo info;
    Shared<float> values;

    /// Measures the ranges.
    static Field of(std::string name, std::vector<float> values, std::size_t components = 1,
                    bool on_cells = false);
    std::size_t width() const { return info.components.size(); }
    /// A scalar's value, or a vector's magnitude.
    float size_at(std::size_t index) const;
};

/// A simulation's box.
struct PeriodicCell {
    Vec3 corner{0};
    Mat3 edges{1};
    std::array<bool, 3> wraps{};
};

/// Triangles or, if it has none, a sphere at each point.
struct Geometry {
    Vec3 origin{0};  ///< Points are relative to this, so that they keep their precision far from (0, 0, 0).
    Shared<Vec3f> points = share<Vec3f>({});
    Shared<Triangle> triangles;
    Shared<Vec3f> normals;  ///< One for each point and more for creases, or none for flat faces.
    Shared<Triangle>
        normal_corners;  ///< Like `triangles`, but into `normals`. Creases leave the mesh as it is.
    float radius = 0;

    Shared<std::int64_t> ids;  ///< Of particles, ascending.
    std::optional<PeriodicCell> cell;
    std::vector<Field> fields;  ///< A colour map shows the first.

    std::string left_out;  ///< What the reader could not show, for the user. Mostly empty.

    /// Chooses the origin, and sets the points.
    void set_points(const std::vector<Vec3>& positions);
    /// Of the points, without any radius.
    Bounds bounds() const;
    const Field* find_field(const std::string& name) const;
    std::size_t bytes() const;
};

using GeometryPtr = std::shared_ptr<const Geometry>;

}  // namespace oscar
