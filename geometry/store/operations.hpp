#pragma once

// The operations that any recipe may use, whatever its source: colours, textures, normals, wireframes and
// arrows.

#include "geometry/recipes/operation.hpp"
#include "geometry/recipes/shown_field.hpp"
#include "stage/color/color.hpp"

namespace oscar::geometry {

/// Changes nothing, but has the store keep what has been made so far.
struct CachePointOp {
    static const OperationType type;
    static constexpr OperationTraits traits{.is_cache_point = true};
    static bool is_linear() { return true; }
    Geometry apply(Geometry geometry) const;
};

/// The range of a colour map, and how values are spread over it.
struct ColorScaleRange {
    Range range;
    bool is_logarithmic = false;

    void fields(auto& visit) { visit(range, is_logarithmic); }
};

/// Puts a field first, as one number for each point or triangle, for the material's colour map to show.
struct ColorOp {
    std::string field;
    /// Renderers work in floats. Where those cannot resolve the map's range, it is kept here, values become
    /// fractions of it, and the material's map goes from 0 to 1.
    std::optional<ColorScaleRange> true_scale;

    static const OperationType type;
    Geometry apply(Geometry geometry) const;
    /// Makes the operation that shows a field through `map`, and normalises `map` if floats cannot resolve
    /// it.
    static ColorOp through(const std::string& field_name, ColorMap& map);
    /// Restores the range that `through` replaced in the material's map.
    ColorMap true_map(ColorMap map) const;
    void fields(auto& visit) { visit(field, true_scale); }
};

/// Draws all points as spheres of one size.
struct SpheresOp {
    double radius = 0;

    static const OperationType type;
    static constexpr OperationTraits traits{.draws_particles = true};
    ParticleSet apply(ParticleSet geometry) const;
    void fields(auto& visit) { visit(radius); }
};

/// Adds normals. Faces that meet at less than the angle are shaded as one surface.
struct SmoothOp {
    double crease_degrees = 0;

    static const OperationType type;
    Geometry apply(Geometry geometry) const;
    void fields(auto& visit) { visit(crease_degrees); }
};

/// Drops a model's own colours and texture.
struct UncolorOp {
    static const OperationType type;
    Geometry apply(Geometry geometry) const;
};

/// Makes sure that triangles have texture coordinates.
struct UvsOp {
    static const OperationType type;
    static constexpr OperationTraits traits{.allows_less_detail = true, .is_from_material = true};
    Geometry apply(Geometry geometry) const;
};

/// Lays a picture over the surface. `FileShapes` must have opened it.
struct TextureOp {
    std::string path;
    Vec2 repeats{1};

    static const OperationType type;
    static constexpr OperationTraits traits{.allows_less_detail = true, .is_from_material = true};
    Geometry apply(Geometry geometry, const OperationContext& context) const;
    Digest key(FileShapes& files) const;
    void fields(auto& visit) { visit(path, repeats); }
};

struct WireframeOp {
    double radius = 0;    ///< 0 chooses a radius automatically.
    bool is_net = false;  ///< Whether it draws isolines of u and v instead of all edges.

    static const OperationType type;
    static constexpr OperationTraits traits{.is_from_material = true};
    Geometry apply(const Geometry& geometry) const;
    void fields(auto& visit) { visit(radius, is_net); }
};

/// Gives an arrow at each point. See `arrows_of`.
struct ArrowsOp {
    std::string field;
    double scale = 1;
    double radius = 0;

    static const OperationType type;
    Geometry apply(const Geometry& geometry) const;
    void fields(auto& visit) { visit(field, scale, radius); }
};

/// Gives the edges of the simulation's box.
struct CellOutlineOp {
    double radius = 0;

    static const OperationType type;
    static constexpr OperationTraits traits{.takes_empty_geometry = true};
    ParticleSet apply(const ParticleSet& geometry) const;
    void fields(auto& visit) { visit(radius); }
};

}  // namespace oscar::geometry
