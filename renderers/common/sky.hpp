#pragma once

#include "renderers/common/scenery.hpp"

namespace oscar {

/// What a ray finds when it leaves the scenery, apart from lamps. Directions have a length of 1, and places
/// are in pixels. All light is linear.
class Sky {
public:
    explicit Sky(const Scenery& scenery);

    bool is_clear() const { return scenery_.shot.background.empty(); }
    /// Whether the background is the same along each row.
    bool has_even_rows() const { return !picture_ && !(is_backdrop_ && panorama_); }
    const Vec3f& row(int y) const { return rows_[y]; }
    /// The background; black if it is clear. `lean` is as in Scenery.
    Vec3f behind(const Vec2f& place, const Vec2f& lean) const;
    /// For a ray from that place that glass has bent.
    Vec3f through_glass(const Vec2f& place, const Vec3f& direction) const;
    /// What metal shows, blurred over some radians. Even light would make it look like paint, so where there
    /// is no environment it shows a studio.
    Vec3f mirrored(const Vec3f& direction, float blur) const;
    Vec3f light(const Vec3f& direction) const;
    /// The colour of a white surface that faces this way.
    Vec3f light_on(const Vec3f& normal) const;

    /// Whether its light is so uneven that it must be sought with the two below; see Panorama.
    bool is_uneven() const { return panorama_ != nullptr; }
    Vec3f pick(const Vec2f& chance) const;
    float density(const Vec3f& direction) const;

private:
    float even_light(const Vec3f& direction, float contrast) const;

    const Scenery& scenery_;
    std::vector<Vec3f> rows_;
    std::shared_ptr<const Texture> picture_;
    std::shared_ptr<const Panorama> panorama_;
    Vec3f tint_{0};  ///< Of the environment.
    bool is_backdrop_ = false;
    std::optional<Vec3f> floor_;
};

}  // namespace oscar
