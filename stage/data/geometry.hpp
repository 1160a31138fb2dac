#pragma once

// What a reader or a recipe gives, and what a renderer draws. There are three kinds: a `TriangleMesh`, a
// `ParticleSet` and a `CellMesh`. Code that works on one kind takes that kind, and a `Geometry` holds any of
// them.
//
// Copies share their arrays, so they are cheap. An array that a geometry can do without is empty when it is
// absent. invariants.hpp checks the rules that are stated here.

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "stage/data/connectivity.hpp"
#include "stage/data/field.hpp"
#include "stage/data/periodic_cell.hpp"

namespace oscar::inline stage {

/// The limit on coordinates and sizes. Beyond it, a ray in a geometry's own space would overflow.
inline constexpr double max_geometry_size = 1e13;

using Triangle = std::array<std::uint32_t, 3>;
using Bond = std::array<std::uint32_t, 2>;
/// An sRGB colour. Alpha is not opacity, but how far this colour replaces the material's.
using Rgba = glm::vec<4, std::uint8_t>;

class Texture;

/// What all kinds of geometry have.
struct PointSet {
    Vec3 origin{0};  ///< Points are relative to this, so that they keep their precision far from (0, 0, 0).
    SharedArray<Vec3f> points;
    std::vector<Field> fields;  ///< A colour map shows the first.
    std::string left_out;       ///< Tells the user what the reader could not show. Usually empty.

    /// Chooses the origin, and sets the points.
    void set_points(const std::vector<Vec3>& positions);
    /// The same for three doubles each as a binary file has them, at any address.
    void set_packed_points(std::string_view positions);
    Vec3 position(std::size_t index) const { return origin + Vec3(points[index]); }
    /// The box round the points, without the radius of any sphere.
    Bounds bounds() const;
    const Field* find_field(const std::string& name, std::optional<bool> on_cells = {}) const;
    /// Finds one of its fields, a component of one, or a coordinate.
    std::optional<Field> field_named(const std::string& name) const;
    /// Replaces any field of the same name.
    void set_field(Field field);
};

/// A surface. A field that is `on_cells` has a value for each triangle.
struct TriangleMesh : PointSet {
    SharedArray<Triangle> triangles;
    SharedArray<Vec3f> normals;  ///< One for each point and more for creases, or none for flat faces.
    /// Like `triangles`, but it indexes `normals`, so that a crease need not split the mesh.
    SharedArray<Triangle> normal_corners;
    SharedArray<Vec2f> uvs;                  ///< Three for each triangle, or none.
    SharedArray<Rgba> colors;                ///< Three for each triangle, or none.
    std::shared_ptr<const Texture> texture;  ///< Multiplies the surface's colour.
    /// The result of a CSG operation is closed, although its edges do not pair up.
    bool is_cut_from_solids = false;
};

/// How a particle is found again in another step.
enum class Tracking : std::uint8_t { none, by_row, by_id };

/// A sphere at each point, and perhaps a stick along each bond. Wires and lines are drawn as these too.
struct ParticleSet : PointSet {
    float radius = 0;
    SharedArray<float> radii;  ///< One for each particle, if they differ. Then `radius` is the largest.
    SharedArray<Rgba> colors;  ///< One for each particle, or none.
    /// Absent until bonds have been read or looked for. Then particles count as molecules, even if none was
    /// found.
    std::optional<SharedArray<Bond>> bonds;
    float stick_radius = 0;      ///< Each half of a stick has the colour of its end.
    bool has_all_bonds = false;  ///< Otherwise more are still to be found by distance.
    /// Once molecules have been made whole: for each particle, the index of the first one of its molecule.
    SharedArray<std::uint32_t> molecules;
    SharedArray<std::int64_t> ids;  ///< One for each particle, in ascending order, or none.
    Tracking tracking = Tracking::none;
    std::optional<PeriodicCell> cell;

    /// Makes capsules: sticks with round ends between pairs of points.
    static ParticleSet of_sticks(PointSet ends, SharedArray<Bond> sticks, float radius_of_sticks);
    float radius_at(std::size_t index) const { return radii.empty() ? radius : radii[index]; }
    std::size_t stick_count() const { return bonds && stick_radius > 0 ? bonds->size() : 0; }
};

/// How many points and cells a geometry has.
struct ElementCounts {
    std::uint64_t points;
    std::uint64_t cells;

    void fields(auto& visit) { visit(points, cells); }
};

/// A solver's mesh. A lattice can be drawn as a volume; any other must first be turned into one of the kinds
/// above.
struct CellMesh : PointSet {
    /// Never null. `set_cells` sets it, after checking it against the points.
    std::shared_ptr<const Connectivity> cells = Connectivity::none();
    SharedArray<std::int64_t> ids;  ///< The solver's number for each point, or none.
    std::string part;               ///< The name of a mesh that is one of several.
    std::optional<ElementCounts>
        in_file;  ///< The file's own counts, where a reader has merged or dropped some.
    /// Fields that the file has but that were not read, where a reader was asked to list them. Each has its
    /// name, its place and its number of components, but no ranges.
    std::vector<FieldInfo> unread_fields;

    // A lattice holds only its eight corners in `points`. These three functions compute the others.
    std::size_t point_count() const { return cells->is_lattice ? cells->grid_points() : points.size(); }
    Vec3f point_at(std::size_t index) const {
        return cells->is_lattice ? lattice_point(index) : points[index];
    }
    Vec3f lattice_point(std::size_t index) const;
    SharedArray<Vec3f> points_at(const std::vector<std::uint32_t>& indices) const;
    ElementCounts counts() const {
        return in_file.value_or(ElementCounts{point_count(), cells->cell_count()});
    }
};

/// Geometry of any kind. By default it is a set of no particles.
class Geometry {
public:
    Geometry();
    Geometry(TriangleMesh mesh);
    Geometry(ParticleSet particles);
    Geometry(CellMesh mesh);
    // These are out of line so that the variant's special members are compiled once, and not in every file.
    Geometry(const Geometry& other);
    Geometry(Geometry&& other) noexcept;
    Geometry& operator=(const Geometry& other);
    Geometry& operator=(Geometry&& other) noexcept;
    ~Geometry();

    template <class Kind>
    bool is() const {
        return std::holds_alternative<Kind>(kind_);
    }
    /// Returns null if the geometry is of another kind.
    template <class Kind>
    const Kind* get_if() const {
        return std::get_if<Kind>(&kind_);
    }
    template <class Kind>
    Kind* get_if() {
        return std::get_if<Kind>(&kind_);
    }
    /// For a caller that knows the kind. Any other throws `std::bad_variant_access`.
    template <class Kind>
    const Kind& as() const& {
        return std::get<Kind>(kind_);
    }
    template <class Kind>
    Kind& as() & {
        return std::get<Kind>(kind_);
    }
    template <class Kind>
    Kind as() && {
        return std::get<Kind>(std::move(kind_));
    }

    const PointSet& common() const {
        if (const auto* mesh = get_if<TriangleMesh>()) return *mesh;
        if (const auto* mesh = get_if<CellMesh>()) return *mesh;
        return as<ParticleSet>();
    }
    PointSet& common() { return const_cast<PointSet&>(std::as_const(*this).common()); }

    /// The radius of the largest particle, or 0 for a mesh.
    float sphere_radius() const;
    /// Whether it has colours of its own at its corners or particles.
    bool has_colors() const;
    bool has_texture() const;
    /// About how much memory it keeps alive.
    std::size_t bytes() const;

private:
    std::variant<ParticleSet, TriangleMesh, CellMesh> kind_;
};

using GeometryPtr = std::shared_ptr<const Geometry>;

/// Points to the kind inside a geometry, and keeps that geometry alive. Null stays null.
template <class Kind>
std::shared_ptr<const Kind> shared_as(const GeometryPtr& geometry) {
    return {geometry, geometry ? &geometry->as<Kind>() : nullptr};
}

/// Whether the two are of one kind, with as many points joined in the same way, so that they can be
/// interpolated.
bool have_same_topology(const Geometry& a, const Geometry& b);

}  // namespace oscar::inline stage
