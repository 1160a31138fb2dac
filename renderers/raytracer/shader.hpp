#pragma once

#include "renderers/raytracer/embree_world.hpp"

namespace oscar {

class Occlusion;

/// What a packet of camera rays sees.
struct Samples {
    Vectors color;                  ///< Linear, and multiplied by `cover`.
    Floats cover;                   ///< Less than 1 only with a clear background.
    Packet<std::uint32_t> surface;  ///< Differs across an outline; 0 for the background.
};

/// Follows camera rays through a scenery and lights what they meet. Places are in pixels from the top left
/// corner. Safe for many threads.
class Shader {
public:
    /// Where rays met surfaces. In a lane that met none, the opacity is 0.
    struct Points {
        Vectors position;  ///< Lifted a little off the surface.
        Vectors normal;
        Vectors to_eye;
        Vectors color;
        Floats opacity;
        Floats is_ground;
    };

    Shader(const Shot& shot, const Scenery& scenery, const EmbreeWorld& world);

    /// Without occlusion, every point is open to the sky.
    Samples shade(const Floats& xs, const Floats& ys, const Occlusion* occlusion) const;
    Points first_points(const Floats& xs, const Floats& ys) const;
    /// How much light gets along each ray.
    Floats transmittance(Rays rays, bool coherent) const;
    const Vec3f& background(int row) const { return backgrounds_[row]; }
    /// Whether there is no background.
    bool is_clear() const { return is_clear_; }
    /// At a depth of 1.
    float pixel_size() const { return pixel_size_; }

private:
    /// A thing, made ready for shading.
    struct Look {
        const Triangle* triangles;
        const Vec3f* normals;
        const Triangle* normal_corners;
        glm::mat3 normal_transform;
        Vec3f color;
        float opacity;
        float is_ground;
        const Bond* sticks;
        std::uint32_t first_stick;          ///< Among its primitives.
        const Geometry* painted = nullptr;  ///< If it has colours or a texture of its own.
        float scale = 1;
        const float* values = nullptr;
        bool values_on_corners = false;
        const ColorMap* map = nullptr;
        /// Its colour map at even steps, and then the colours for below, above and NaN.
        std::vector<Vec3f> palette;
    };

    static Look look_of(const Scenery::Thing& thing);
    /// The triangle or the particle that was hit. Each half of a stick counts as the particle at its end.
    static std::uint32_t item_of(const Look& look, const Hits& hits, int lane) {
        const std::uint32_t hit = hits.primitive[lane];
        return hit < look.first_stick ? hit : look.sticks[hit - look.first_stick][hits.u[lane] > 0 ? 1 : 0];
    }
    static const Vec3f& color_of(const Look& look, const Hits& hits, int lane);
    /// `width` is that of a pixel there.
    static Vec3f paint_of(const Look& look, const Hits& hits, int lane, float width);
    Rays camera_rays(const Floats& xs, const Floats& ys) const;
    Points points_of(const Rays& rays, const Hits& hits) const;
    /// Without `openness` (as x and y; see Occlusion), all shadows are hard.
    Vectors light(const Points& points, const std::optional<Vectors>& openness) const;

    const Scenery& scenery_;
    const EmbreeWorld& world_;
    std::vector<Look> looks_;
    std::vector<Vec3f> backgrounds_;  ///< One for each row.
    glm::vec2 centre_;
    float pixel_size_;
    bool has_shadows_;
    bool is_clear_;
    bool has_glass_ = false;
};

}  // namespace oscar
