#pragma once

// Joins ray tracing to materials: makes camera rays, evaluates the surfaces that rays hit, and measures
// transmittance along shadow rays.

#include "renderers/tracing/shading_packet.hpp"

namespace oscar::renderers {

/// The surfaces that a packet of rays hit. In a lane that missed, the opacity is 0.
struct SurfaceHits {
    Vectors position;                    ///< Lifted a little off the surface.
    Vectors geometric_normal{Vec3f(0)};  ///< Both normals face the side that the ray came from.
    Vectors normal{Vec3f(0)};
    Vectors view_direction;
    Vectors color{Vec3f(0)};
    Floats opacity = 0;
    Floats surface_offset;
    Floats is_ground = 0;
    // A plain surface has no gloss.
    Floats is_plain = 1;
    Floats metal = 0;
    Floats roughness = 1;
    Floats gloss = 0;
    Floats glass = 0;
    Floats ior = 1;
    Floats emission = 0;

    Vectors beneath() const { return position - geometric_normal * (2 * surface_offset); }
};

/// A scenery's instances with their materials bound. Safe for many threads.
class Surfaces {
public:
    static constexpr int max_layers = 64;
    static constexpr float min_weight = 1.0F / 1024;

    /// Before any ray is traced, the world must be updated for that scenery.
    Surfaces(const Scenery& shown, const EmbreeWorld& trees);

    /// Rays through positions in pixels from the top left corner. Distance along each ray is depth.
    Rays camera_rays(const Floats& xs, const Floats& ys) const;
    SurfaceHits evaluate_hits(const Rays& rays, const Hits& hits) const;
    /// The fraction of light that gets along each ray. It goes straight through glass, unless `glass_blocks`.
    Vectors transmittance(Rays rays, bool coherent, bool glass_blocks = false) const;
    bool has_finishes() const { return has_finishes_; }
    bool is_translucent(std::uint32_t instance_id) const { return bound_[instance_id].is_translucent(); }
    const Instance& instance(std::uint32_t instance_id) const {
        return *scenery.instances[instance_id].instance;
    }

    const Scenery& scenery;
    const EmbreeWorld& world;

private:
    struct BoundInstance {
        BoundMaterial material;
        glm::mat3 normal_transform;
        float scale;
        float is_ground;

        bool is_translucent() const { return material.base().opacity < 1 || material.varies_in_opacity(); }
    };

    SurfacePoint surface_point_of(const Rays& rays, const Hits& hits, int lane,
                                  const Vec3f& local_normal) const;
    ShadingPacket shade_with_footprints(const BoundMaterial& material, const Rays& rays, const Hits& hits,
                                        const LaneMask& lanes, const Vectors& local_normals) const;

    std::vector<BoundInstance> bound_;
    bool has_finishes_ = false;
    bool lets_light_through_ = false;
};

/// Continues the rays in `go_on` from behind their hits, and ends the others.
inline void pass_through(Rays& rays, const Hits& hits, const LaneMask& go_on) {
    rays.near = to_lanes(hits.distance.data());
    rays.far = choose(go_on, rays.far, -1);
}

}  // namespace oscar::renderers
