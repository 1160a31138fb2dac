#pragma once

// Joins ray tracing to materials: makes camera rays, evaluates the surfaces that rays hit, and measures
// transmittance along shadow rays.

#include "renderers/tracing/spots.hpp"

namespace oscar {

/// The surfaces that a packet of rays hit. In a lane that missed, the opacity is 0.
struct Points {
    Vectors position;        ///< Lifted a little off the surface.
    Vectors face{Vec3f(0)};  ///< Both normals face the side that the ray came from.
    Vectors normal{Vec3f(0)};
    Vectors to_eye;
    Vectors color{Vec3f(0)};
    Floats opacity = 0;
    Floats lift;
    Floats is_ground = 0;
    // A plain surface has no gloss.
    Floats is_plain = 1;
    Floats metal = 0;
    Floats roughness = 1;
    Floats gloss = 0;
    Floats glass = 0;
    Floats ior = 1;
    Floats emission = 0;

    Vectors beneath() const { return position - face * (2 * lift); }
};

/// A scenery's instances with their materials bound. Safe for many threads.
class Surfaces {
public:
    static constexpr int most_layers = 64;
    static constexpr float least_weight = 1.0F / 1024;

    /// Before any ray is traced, the world must be updated for that scenery.
    Surfaces(const Scenery& shown, const EmbreeWorld& trees);

    /// Rays through positions in pixels from the top left corner. Distance along each ray is depth.
    Rays camera_rays(const Floats& xs, const Floats& ys) const;
    Points points_of(const Rays& rays, const Hits& hits) const;
    /// The fraction of light that gets along each ray. It goes straight through glass, unless `glass_blocks`.
    Vectors transmittance(Rays rays, bool coherent, bool glass_blocks = false) const;
    bool has_finishes() const { return has_finishes_; }
    bool is_translucent(std::uint32_t thing) const { return placed_[thing].is_translucent(); }
    const Instance& instance(std::uint32_t thing) const { return *scenery.things[thing].instance; }

    const Scenery& scenery;
    const EmbreeWorld& world;

private:
    struct Placed {
        Look look;
        glm::mat3 normal_transform;
        float scale;
        float is_ground;

        bool is_translucent() const { return look.even().opacity < 1 || look.varies_in_opacity(); }
    };

    SurfacePoint point_of(const Rays& rays, const Hits& hits, int lane, const Vec3f& own_face) const;
    Spots detailed_spots(const Look& look, const Rays& rays, const Hits& hits, const LaneMask& lanes,
                         const Vectors& own_faces) const;

    std::vector<Placed> placed_;
    bool has_finishes_ = false;
    bool lets_light_through_ = false;
};

/// Continues the rays in `go_on` from behind their hits, and ends the others.
inline void pass_through(Rays& rays, const Hits& hits, const LaneMask& go_on) {
    rays.near = to_lanes(hits.distance.data());
    rays.far = choose(go_on, rays.far, -1);
}

}  // namespace oscar
