#pragma once

#include <span>

#include "geometry/store/file_shapes.hpp"
#include "stage/shot.hpp"

namespace oscar {

/// One of the many looks through a lens that make a blurred picture.
struct Glance {
    Vec2 lens{0};   ///< Where on the lens, whose radius is 1.
    Vec2 shift{0};  ///< In pixels.
};

struct Lamp {
    Vec3f towards;         ///< Against the way that it points.
    Vec3f color;           ///< Linear: what it makes of a white surface, 1 away unless it is distant.
    bool is_fill = false;  ///< It casts shadows only at final quality, and gives plain surfaces no glint.
    float radius = 0;      ///< Of a distant one, the sine of its apparent radius.
    LightKind kind = LightKind::distant;
    Vec3f position{0};
    std::array<Vec3f, 2> half_sides{};  ///< Of an area.
    Vec2f cone{1, -1};                  ///< The cosines at which a spot starts to fade, and ends.
};

/// A shot as every renderer draws it, which is why they agree. The camera is at the origin and looks along
/// -z, with y up, and its focal point is 1 away. All of that is worked out in doubles, so floats lose nothing
/// however large, small or far off the scene is.
struct Scenery {
    struct Thing {
        Identity identity;
        GeometryPtr geometry;
        Mat4 transform;
        const Instance* instance;
        Mat4 to_own;  ///< To the instance's own coordinates, which for the ground are not stretched.
    };

    /// It refers to the shot. A glance from off the lens's middle shears everything, and leaves the camera
    /// be.
    Scenery(const Shot& shown, std::span<const GeometryPtr> geometry, FileShapes* pictures,
            const Glance& glance = {});

    const Shot& shot;
    FileShapes* files;
    std::vector<Thing> things;  ///< Only those that can be seen.
    std::vector<Thing> volumes;
    std::vector<Lamp> lamps;
    Vec3f up;
    float gain;          ///< Of the exposure. The lamps and the even light have it already.
    float sky_light;     ///< Even light on what faces up,
    float ground_light;  ///< and on what faces down.
    glm::mat3 to_panorama{1};
    double half_height;  ///< Of the picture, at a depth of 1.
    Vec2f centre;        ///< Of the picture, in pixels.
    float pixel_size;    ///< At a depth of 1.
    Range depths;        ///< That the camera shows.
    float lens_radius;
    float focus;
    Vec2f lean{0};  ///< How far the glance shifts what is far away, for each unit of depth.
    double ground_radius = 0;
    bool is_orthographic;
    /// An orthographic camera sees so far behind itself, so that zooming in cuts nothing off.
    static constexpr float reach_behind = 6;
    /// How far behind the camera its rays start.
    float behind() const { return is_orthographic ? reach_behind : 0; }

    /// How wide things look at a point, as against the focal point.
    template <class T>
    T spread_at(const T& z) const {
        return is_orthographic ? 1 : -z;
    }
    /// What is seen at a place in the picture, at a depth of 1.
    Vec3f point_at(const Vec2f& place) const {
        return {(place.x - centre.x) * pixel_size, (centre.y - place.y) * pixel_size, -1};
    }
    Vec2f place_of(const Vec3f& point) const {
        return centre + Vec2f(point.x, -point.y) / (spread_at(point.z) * pixel_size);
    }
    /// For tracing rays: what is tiny or huge in its own units gets others, whose products floats can hold.
    void rescale_for_floats();
    /// The mean of the even light and the environment's.
    Vec3f ambient() const;

private:
    void add_things(std::span<const GeometryPtr> geometry, const Mat4& shear);
    void add_lamps(const Mat4& shear);
};

/// Whether it has anything to draw.
bool has_surface(const Geometry& geometry);

}  // namespace oscar
