#pragma once

// A shape source makes a geometry from nothing, or from a file that has no steps. Each is a struct of plain
// data:
//
//     struct BoxSource {
//         Vec3 size{1};
//
//         static const ShapeType type;
//         Geometry build() const;
//         void fields(auto& visit) { visit(size); }
//     };
//
// Its source file defines `build`, and `type` by `OSCAR_SHAPE(BoxSource)` from registration.hpp. `build` is
// called from any thread, and may take the `GeometryStore&`. A struct may also have:
//
//     static constexpr bool is_curved = true;
//     Digest key(GeometryStore& store) const;     if it reads files, whose content must be in its key
//     Roundness roundness() const;                with a member `int segments`, for levels of detail
//
// stage/boxed_methods.hpp says how it blends between two shots.

#include <algorithm>
#include <cmath>

#include "base/hash.hpp"
#include "stage/data/geometry.hpp"
#include "stage/recipe.hpp"

namespace oscar::geometry {

class GeometryStore;

/// The size of a shape that is made of circles, which says how finely they must be tessellated.
struct Roundness {
    double radius = 0;  ///< The radius of the widest circle.
    Bounds bounds;

    void add_circle(const Vec3& centre, double circle_radius) {
        radius = std::max(radius, std::abs(circle_radius));
        bounds.add(Bounds{centre, centre}.grown(std::abs(circle_radius)));
    }
};

struct ShapeType : BoxedType {
    /// Its triangles are too many to see, so its wireframe shows isolines of u and v.
    bool is_curved;
    Geometry (*build)(const void* shape, GeometryStore& store);
    Digest (*key)(const void* shape, GeometryStore& store);  ///< Null unless it reads files.
    // These two are null unless it has levels of detail.
    Roundness (*roundness)(const void* shape);
    ShapeSource (*with_segments)(const void* shape, int segments);
};

}  // namespace oscar::geometry
