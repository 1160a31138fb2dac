#pragma once

// A shot in camera space, with its lights resolved. Every renderer draws from this, which is why they agree.
// The camera is at the origin and looks along -z, with y up, and its focal point is 1 away. The transforms
// are worked out in doubles, so floats lose nothing however large, small or far off the scene is.

#include <span>

#include "geometry/store/file_shapes.hpp"
#include "stage/shot.hpp"

namespace oscar::renderers {

inline constexpr float far_away = 1e30F;
/// Where the ground starts to fade into the background, and over what length, as fractions of its radius.
inline constexpr float ground_fade_start = 0.03F;
inline constexpr float ground_fade_length = 0.12F;

/// One sample of the lens and the pixel. A blurred picture averages many.
struct LensSample {
    Vec2 lens{0};   ///< The position on the lens, within the unit disc.
    Vec2 shift{0};  ///< The sub-pixel jitter, in pixels.
};

struct Lamp {
    Vec3f towards;  ///< The opposite of the direction in which the lamp shines.
    /// The linear colour of a white surface that faces the lamp, 1 away unless the lamp is distant.
    Vec3f color;
    /// A fill casts shadows only at final quality, and gives plain surfaces no highlight.
    bool is_fill = false;
    float radius = 0;  ///< For a distant lamp, the sine of its angular radius.
    LightKind kind = LightKind::distant;
    Vec3f position{0};
    std::array<Vec3f, 2> half_edges{};  ///< Half of each edge of an area light.
    Vec2f cone{1, -1};                  ///< The cosines of a spotlight's inner and outer angles.
};

struct Scenery {
    struct SceneInstance {
        Identity identity;
        GeometryPtr geometry;
        Mat4 transform;
        const Instance* instance;
        Mat4 to_local;  ///< From camera space to the instance's local space, ignoring the ground's extension.
        /// Instances that share a number show only their nearest layer. 0 if it is solid or shows them all.
        std::uint32_t ghost = 0;
    };

    /// The shot must outlive the scenery. An off-centre lens sample shears the scene, and the camera stays
    /// put.
    Scenery(const Shot& shown, std::span<const GeometryPtr> geometry, geometry::FileShapes* pictures,
            const LensSample& lens_sample = {});

    const Shot& shot;
    geometry::FileShapes* files;
    std::vector<SceneInstance> instances;  ///< Excludes volumes, and instances with nothing to draw.
    std::vector<SceneInstance> volumes;
    std::vector<SceneInstance> lines;  ///< Lines and dots, once `set_lines_aside` has been called.
    std::vector<Lamp> lamps;
    Vec3f up;
    float gain;          ///< The exposure factor, already applied to lamps and ambient light.
    float sky_light;     ///< Ambient light on surfaces that face up.
    float ground_light;  ///< Ambient light on surfaces that face down.
    glm::mat3 to_panorama{1};
    double half_height;  ///< Half the picture's height at a depth of 1.
    Vec2f centre;        ///< The picture's centre, in pixels.
    float pixel_size;    ///< The width of a pixel at a depth of 1.
    Range depths;        ///< The clipping range.
    float lens_radius;
    float focus;
    Vec2f lens_shear{0};  ///< The sideways shift per unit of depth that the lens sample causes.
    double ground_radius = 0;
    bool is_orthographic;
    /// An orthographic camera sees this far behind itself, so that zooming in cuts nothing off.
    static constexpr float ortho_origin_offset = 6;
    /// How far behind the camera its rays start.
    float origin_offset() const { return is_orthographic ? ortho_origin_offset : 0; }

    /// The width that a pixel covers at this z, relative to its width at the focal point.
    template <std::floating_point T>
    T perspective_scale(T z) const {
        return is_orthographic ? 1 : -z;
    }
    /// The point at a depth of 1 that a pixel position sees.
    Vec3f unproject(const Vec2f& pixel) const {
        return {(pixel.x - centre.x) * pixel_size, (centre.y - pixel.y) * pixel_size, -1};
    }
    Vec2f project(const Vec3f& point) const {
        return centre + Vec2f(point.x, -point.y) / (perspective_scale(point.z) * pixel_size);
    }
    /// How far the ground has faded into the background at a distance, so that there is no horizon.
    float ground_fade(float distance) const {
        return glm::smoothstep(ground_fade_start, ground_fade_start + ground_fade_length,
                               distance / static_cast<float>(ground_radius));
    }
    /// Moves what has a width in pixels from `instances` to `lines`, for a renderer that calls `draw_lines`.
    void set_lines_aside();
    /// Rescales geometry whose local units are tiny or huge, so that ray tracing in floats does not overflow.
    void rescale_for_floats();
    /// The ambient light plus the environment's, averaged over directions.
    Vec3f ambient() const;

private:
    void add_instances(std::span<const GeometryPtr> geometry, const Mat4& shear);
    void add_lamps(const Mat4& shear);
};

/// Whether the geometry has any triangles or spheres to draw.
bool has_surface(const Geometry& geometry);

}  // namespace oscar::renderers
