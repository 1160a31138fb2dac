#pragma once

// The geometric tests of CSG: splits faces along the surface of a solid, and classifies the pieces against
// it.

#include "geometry/modelling/box_tree.hpp"
#include "geometry/modelling/facets.hpp"

namespace oscar::geometry {

/// A convex polygon that is a part of one triangle.
using Fragment = std::vector<Vec3>;

Bounds box_around(std::span<const Vec3> points);
BoxTree tree_of_triangles(const Facets& facets);

/// Halves a fragment if more than `max_boxes` of the boxes in it are much shorter than it along some axis.
/// Cutting a large face by many small ones in turn would take quadratic time, and leave as many slivers.
std::optional<std::array<Fragment, 2>> halves_if_crowded(const Fragment& fragment,
                                                         std::span<const Bounds> boxes, std::size_t max_boxes,
                                                         double tolerance);

enum class Containment : std::uint8_t { outside, inside, coplanar_same, coplanar_opposite };

/// A solid that another solid's triangles are tested against. The facets and their tree must outlive it.
class SolidSurface {
public:
    SolidSurface(const Facets& facets, const BoxTree& tree, double tolerance)
        : facets_(facets), tree_(tree), tolerance_(tolerance) {}

    /// Cuts a fragment into pieces, none of which crosses this surface.
    std::vector<Fragment> cut(const Fragment& whole, const Vec3& normal) const;
    Containment classify(const Fragment& fragment, const Vec3& normal) const;
    bool contains(const Vec3& position) const;
    /// The same, for a surface whose triangles face either way.
    bool encloses(const Vec3& position) const;
    /// Whether one of the solid's own triangles faces into it, whatever the winding of the others.
    bool faces_inwards(std::size_t triangle) const;

private:
    void cut(const Fragment& whole, const Vec3& normal, std::size_t max_cutters,
             std::vector<Fragment>& pieces) const;
    /// How many triangles a ray meets, and how many more of them from behind than from the front.
    std::pair<int, int> crossings(const Vec3& start, const Vec3& direction) const;

    const Facets& facets_;
    const BoxTree& tree_;
    double tolerance_;
};

}  // namespace oscar::geometry
