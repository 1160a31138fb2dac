#pragma once

#include "renderers/raytracer/embree_world.hpp"

namespace oscar {

/// What one camera ray sees.
struct Sample {
    Vec3f color{0};             ///< Linear.
    std::uint32_t surface = 0;  ///< Differs across an outline; 0 for the background.
};

/// Follows camera rays through a scenery and lights what they meet. Safe for many threads.
class Shader {
public:
    Shader(const Shot& shot, const Scenery& scenery, const EmbreeWorld& world);

    /// `places` are in pixels from the top left corner; only the first `count` are traced.
    Packet<Sample> shade(const Packet<glm::vec2>& places, int count) const;

private:
    /// A thing, made ready for shading.
    struct Look {
        const Geometry* geometry;
        glm::mat3 normal_transform;
        Vec3f color;
        float opacity;
        bool is_ground;
        const Field* field = nullptr;
        std::vector<Vec3f> palette;  ///< Its colour map at even steps, and last the colour of NaN.
        float first_value = 0;
        float steps_per_value = 0;
    };

    struct Point {
        Vec3f position;  ///< Lifted a little off the surface.
        Vec3f normal;
        Vec3f to_eye;
        Vec3f color;
        float opacity;
        float gloss;
        float haze;  ///< How far the ground has faded into the background.
    };

    static Look look_of(const Scenery::Thing& thing);
    static Vec3f color_of(const Look& look, const Hit& hit);
    Point point_of(const Ray& ray, const Hit& hit) const;
    Packet<Vec3f> light(const Packet<Point>& points, const Packet<Hit>& hits) const;
    /// How much of a lamp's light gets along each ray.
    Packet<float> transmittance(Packet<Ray> rays) const;

    const Scenery& scenery_;
    const EmbreeWorld& world_;
    std::vector<Look> looks_;
    std::vector<Vec3f> backgrounds_;  ///< One for each row.
    glm::vec2 centre_;
    float pixel_size_;
    bool has_shadows_;
    bool has_glass_ = false;
};

}  // namespace oscar
