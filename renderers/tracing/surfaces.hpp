// Joins ray tracing to materials: makes camera rays, evaluates the surfaces that rays hit, and measures
// transmittance along shadow rays.

#if defined(OSCAR_SURFACES) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_SURFACES
#undef OSCAR_SURFACES
#else
#define OSCAR_SURFACES
#endif

#include "renderers/tracing/shading_packet.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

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
    Floats is_veil = 0;
    Floats particle_radius = far_away;  ///< That of a sphere or a stick.
    Floats depth_cue = 0;               ///< The fraction of its colour that the background replaces.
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

    Surfaces(const Scenery& shown, EmbreeWorld& trees);

    /// Builds the world's trees, unless it has. Call it before any ray is traced, and not in a parallel loop.
    void prepare_rays() const;

    /// Rays through positions in pixels from the top left corner. Distance along each ray is depth.
    Rays camera_rays(const Floats& xs, const Floats& ys) const;
    SurfaceHits evaluate_hits(const Rays& rays, const Hits& hits) const;
    /// The fraction of light that gets along each ray. It goes straight through glass, unless `glass_blocks`.
    Vectors transmittance(Rays rays, bool glass_blocks = false) const;
    /// How far from a surface a ray must start, so that rounding does not make it hit that.
    Floats surface_offset(const Vectors& position) const {
        return 1e-4F * max(position.l1_norm(), scenery.is_orthographic ? 1.0F : 0.01F);
    }
    bool has_veils() const { return lets_light_through_; }
    bool are_all_veils_ghosts() const { return are_all_veils_ghosts_; }
    bool has_finishes() const { return has_finishes_; }
    bool is_translucent(std::uint32_t instance_id) const { return bound_[instance_id].is_translucent(); }
    /// Whether it lets light through, as what is translucent and glass do.
    bool is_veil(std::uint32_t instance_id) const { return bound_[instance_id].is_veil; }
    /// In its geometry's space, with the radii of spheres and sticks.
    const Bounds& bounds(std::uint32_t instance_id) const { return bound_[instance_id].bounds; }
    const Instance& instance(std::uint32_t instance_id) const {
        return *scenery.instances[instance_id].instance;
    }

    const Scenery& scenery;
    EmbreeWorld& world;

private:
    struct BoundInstance {
        BoundMaterial material;
        glm::mat3 normal_transform;
        float scale;
        float is_ground;
        Bounds bounds;
        float depth_cue;
        float size;  ///< Of its geometry's unit, which may have been rescaled, in camera space.
        bool is_veil = false;

        bool is_translucent() const { return material.base().opacity < 1 || material.varies_in_opacity(); }
    };

    SurfacePoint surface_point_of(const Rays& rays, const Hits& hits, int lane,
                                  const Vec3f& local_normal) const;
    ShadingPacket shade_with_footprints(const BoundMaterial& material, const Rays& rays, const Hits& hits,
                                        const LaneMask& lanes, const Vectors& local_normals) const;

    std::vector<BoundInstance> bound_;
    bool has_finishes_ = false;
    bool lets_light_through_ = false;
    bool are_all_veils_ghosts_ = true;
    mutable bool has_trees_ = false;
};

/// As `Scenery::perspective_scale`.
inline Floats perspective_scale(const Scenery& scenery, const Floats& z) {
    return scenery.is_orthographic ? 1 : -z;
}

template <class T>
T smoothstep01(const T& fraction) {
    using std::max, std::min;
    const T inside = min(max(fraction, T(0)), T(1));
    return inside * inside * (3 - 2 * inside);
}

/// As `Scenery::ground_fade`.
inline Floats ground_fade(const Floats& distance, const Scenery& scenery) {
    return smoothstep01((distance / static_cast<float>(scenery.ground_radius) - ground_fade_start) /
                        ground_fade_length);
}

/// Continues the rays in `go_on` from behind their hits, and ends the others.
inline void pass_through(Rays& rays, const Hits& hits, const LaneMask& go_on) {
    rays.near = to_lanes(hits.distance.data());
    rays.far = choose(go_on, rays.far, -1);
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
