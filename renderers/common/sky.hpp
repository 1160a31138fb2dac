#pragma once

// The background and the environment light: what a ray sees when it leaves the scenery, apart from lamps.
// Directions are unit vectors, positions are in pixels, and all colours are linear.

#include "renderers/common/scenery.hpp"

namespace oscar::renderers {

class Sky {
public:
    explicit Sky(const Scenery& scenery);

    bool is_transparent() const { return scenery_.shot.background.empty(); }
    /// Whether the background is the same along each row.
    bool has_uniform_rows() const { return plate() == nullptr && !(is_backdrop_ && panorama_); }
    /// The backdrop's pixels, or null.
    const Image* plate() const { return scenery_.shot.plate.get(); }
    std::span<const Vec3f> rows() const { return rows_; }
    /// Black if the background is transparent. `lens_shear` is as in Scenery.
    Vec3f background_at(const Vec2f& pixel, const Vec2f& lens_shear) const;
    /// The radiance along a camera ray through `pixel` after glass has refracted it.
    Vec3f refracted_radiance(const Vec2f& pixel, const Vec3f& direction) const;
    /// What metal reflects, blurred over `blur` radians. Uniform light would make metal look like paint, so
    /// with no environment it reflects a synthetic studio.
    Vec3f reflected_radiance(const Vec3f& direction, float blur) const;
    Vec3f radiance(const Vec3f& direction) const;
    /// The colour of a white surface that faces this way.
    Vec3f irradiance(const Vec3f& normal) const;

    /// Whether the light is a panorama's, to be importance-sampled with `sample` and `pdf`.
    bool needs_sampling() const { return panorama_ != nullptr; }
    Vec3f sample(const Vec2f& random) const;
    float pdf(const Vec3f& direction) const;

private:
    float ambient_light(const Vec3f& direction, float contrast) const;

    const Scenery& scenery_;
    std::vector<Vec3f> rows_;
    std::shared_ptr<const Panorama> panorama_;
    Vec3f tint_{0};  ///< The environment's colour times its intensity and the exposure.
    bool is_backdrop_ = false;
    std::optional<Vec3f> floor_;
};

}  // namespace oscar::renderers
