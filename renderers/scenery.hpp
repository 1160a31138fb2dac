#pragma once

#include <span>

#include "stage/geometry/geometry.hpp"
#include "stage/shot.hpp"

namespace oscar {

/// A shot as every renderer draws it, which is why they agree. The camera is at the origin and looks along
/// -z, with y up, and its focal point is 1 away. All of that is worked out in doubles, so floats lose nothing
/// however large, small or far off the scene is.
struct Scenery {
    struct Thing {
        Identity identity;
        GeometryPtr geometry;
        Mat4 transform;
        const Material* material;
        bool is_ground;
    };
    struct Lamp {
        Vec3f towards;
        Vec3f color;  ///< Linear, with its intensity.
        bool casts_shadows;
        float spread = 0;  ///< The sine of its apparent radius. Only the first lamp may have any.
    };

    /// It refers to the shot's materials.
    Scenery(const Shot& shot, std::span<const GeometryPtr> geometry);

    std::vector<Thing> things;  ///< Only those that can be seen.
    std::vector<Lamp> lamps;
    Vec3f up;
    float sky_light;     ///< Even light on what faces up,
    float ground_light;  ///< and on what faces down.
    double half_height;  ///< Of the picture, at a depth of 1.
    Range depths;        ///< That the camera shows.
    double ground_radius = 0;
    bool is_orthographic;
    /// An orthographic camera sees so far behind itself, so that zooming in cuts nothing off.
    static constexpr float reach_behind = 6;

    /// How wide things look at a point, as against the focal point.
    template <class T>
    T spread_at(T z) const {
        return is_orthographic ? 1 : -z;
    }
};

/// The background behind a row of pixels; black if it is clear.
Color background_at(const Shot& shot, int row);

}  // namespace oscar
