#pragma once

// The planes of a skin's faces, for measuring the angles between them.

#include "geometry/cuts/skin.hpp"

namespace oscar::geometry {

/// A polygon counts as a whole, since the triangles of its fan may be slivers, or face backwards where it is
/// not convex. A face that is too thin for its points to settle its plane has the plane of a neighbour.
class SkinFacets {
public:
    struct Facet {
        Vec3f normal;  ///< By the winding of its corners. 0 if it has no area.
        float area;
        float length;  ///< About the largest distance across it.
    };

    SkinFacets(const Skin& skin, const SkinEdges& edges, const SharedArray<Vec3f>& points);

    const Facet& of(std::uint32_t triangle) const { return facets_[leads_[triangle]]; }
    /// The cosine of the angle by which the skin bends at an edge of two triangles.
    float cosine_at(const SkinEdges::Edge& edge) const;

    /// How far from its true place a point may lie, if a file gave it to six digits.
    static float rounding_at(const Vec3f& point) { return 1e-5F * glm::length(point); }

private:
    void lend_normals(const SkinEdges& edges, const SharedArray<Vec3f>& points,
                      Buffer<std::uint8_t> is_sliver);

    Buffer<std::uint32_t> leads_;  ///< For each triangle, the first of its polygon.
    Buffer<Facet> facets_;         ///< Set only for those.
};

}  // namespace oscar::geometry
