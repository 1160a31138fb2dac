#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "stage/data/periodic_cell.hpp"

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
using Bond = std::array<std::uint32_t, 2>;
/// sRGB, and how far it takes the place of the material's colour.
using Rgba = glm::vec<4, std::uint8_t>;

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
    Shared<float> values;

    /// Measures the ranges.
    static Field of(std::string name, std::vector<float> values, std::size_t components = 1,
                    bool on_cells = false);
    std::size_t width() const { return info.components.size(); }
    /// A scalar's value, or a vector's magnitude.
    float size_at(std::size_t index) const;
    /// One for each item: its size or, of a kind, the number that names it.
    std::vector<float> numbers() const;
    /// For each item of a field of kinds, what `value_of` gives for its kind. NaN if it has no kinds.
    std::vector<float> by_kind(const std::function<float(const std::string&)>& value_of) const;
    const std::string& kind_at(std::size_t index) const {
        return info.kinds[static_cast<std::size_t>((*values)[index])];
    }
    /// Of a field with one component: the items at `places`, for the points or triangles of another geometry.
    Field picked(const std::vector<std::uint32_t>& places, bool on_cells) const;
    /// The items at `places`, whole, with their ranges measured anew.
    Field gathered(const std::vector<std::uint32_t>& places) const;
};

/// `velocity.y` gives ("velocity", 1) and `y` gives ("", 1). Any other name gives -1.
std::pair<std::string, int> component_named(const std::string& name);

/// How a particle is found again in another step.
enum class Tracking : std::uint8_t { none, by_row, by_id };

struct Mesh;
class Texture;

/// Triangles or, if it has none, a sphere at each point and perhaps a stick along each bond. With a `mesh` it
/// is cells, which an operation must first turn into one of those.
struct Geometry {
    Vec3 origin{0};  ///< Points are relative to this, so that they keep their precision far from (0, 0, 0).
    Shared<Vec3f> points = share<Vec3f>({});
    Shared<Triangle> triangles;
    Shared<Vec3f> normals;  ///< One for each point and more for creases, or none for flat faces.
    Shared<Triangle>
        normal_corners;   ///< Like `triangles`, but into `normals`. Creases leave the mesh as it is.
    Shared<Vec2f> uvs;    ///< Three for each triangle.
    Shared<Rgba> colors;  ///< Three for each triangle or, with none, one for each point.
    std::shared_ptr<const Texture> texture;  ///< It multiplies the colour.
    bool is_cut_from_solids = false;         ///< Then it is closed, although its edges do not pair off.
    float radius = 0;
    Shared<float> radii;  ///< If they differ. Then `radius` is the largest.
    Shared<Bond> bonds;
    float stick_radius = 0;      ///< Each half of a stick has the colour of its end.
    bool has_all_bonds = false;  ///< Or more are still to be found by distance.
    /// Once molecules have been made whole: for each particle, the place of the first one of its molecule.
    Shared<std::uint32_t> molecules;
    std::shared_ptr<const Mesh> mesh;
    std::string part;  ///< The name of a mesh that is one of several.

    Shared<std::int64_t> ids;  ///< Those of particles ascend.
    Tracking tracking = Tracking::none;
    std::optional<PeriodicCell> cell;
    std::vector<Field> fields;  ///< A colour map shows the first.

    /// As the file has them, where a reader has merged or dropped some.
    struct Counts {
        std::uint64_t points;
        std::uint64_t cells;

        void fields(auto& visit) { visit(points, cells); }
    };
    std::optional<Counts> in_file;
    std::string left_out;  ///< What the reader could not show, for the user. Mostly empty.

    /// Chooses the origin, and sets the points.
    void set_points(const std::vector<Vec3>& positions);
    /// Of the points, without any radius.
    Bounds bounds() const;
    Vec3 position(std::size_t index) const { return origin + Vec3((*points)[index]); }
    /// These three know that a lattice has more points than it holds.
    std::size_t point_count() const;
    Vec3f point_at(std::size_t index) const;
    Shared<Vec3f> points_at(const std::vector<std::uint32_t>& places) const;
    Counts counts() const;
    float radius_at(std::size_t index) const { return radii ? (*radii)[index] : radius; }
    std::size_t stick_count() const { return bonds && stick_radius > 0 ? bonds->size() : 0; }
    const Field* find_field(const std::string& name, std::optional<bool> on_cells = {}) const;
    /// One of its own, a component of one, or a coordinate.
    std::optional<Field> field_named(const std::string& name) const;
    /// Replaces any of the same name.
    void set_field(Field field);
    std::size_t bytes() const;
};

using GeometryPtr = std::shared_ptr<const Geometry>;

}  // namespace oscar
