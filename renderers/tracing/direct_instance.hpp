// An instance that a packet of rays tests by itself, before any goes into its geometry's tree. That is
// quicker than Embree's top-level tree for a few instances. It also uses the instance's own box, where
// Embree's lies along the camera's axes, so that all rays above a slanting floor would enter it.

#if defined(OSCAR_DIRECT_INSTANCE) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_DIRECT_INSTANCE
#undef OSCAR_DIRECT_INSTANCE
#else
#define OSCAR_DIRECT_INSTANCE
#endif

#include "renderers/tracing/embree_versions.hpp"
#include "renderers/tracing/embree_world.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

class DirectInstance {
public:
    DirectInstance(std::uint32_t instance_id, RTCScene own_tree, const Bounds& bounds, const Mat4& transform)
        : id(instance_id),
          tree(own_tree),
          to_local_(glm::inverse(transform)),
          low_(bounds.low),
          high_(bounds.high) {
        if (bounds.empty()) return;
        const Vec3 middle = transform_point(transform, bounds.centre());
        const Mat3 axes(transform);
        const Vec3 half = (bounds.high - bounds.low) / 2.0;
        double reach = 0;
        for (const Vec3& signs : {Vec3(1, 1, 1), Vec3(-1, 1, 1), Vec3(1, -1, 1), Vec3(1, 1, -1)})
            reach = std::max(reach, glm::length(axes * (half * signs)));
        middle_ = middle;
        // A little more, so that rounding loses no hit.
        radius_ =
            static_cast<float>(std::min(1.001 * reach + 1e-5 * (1 + glm::length(middle)), double{far_away}));
    }

    float radius() const { return radius_; }
    /// No coordinate of a direction grows by more than this in the instance's space.
    double max_stretch() const {
        return glm::length(Vec3(to_local_[0])) + glm::length(Vec3(to_local_[1])) +
               glm::length(Vec3(to_local_[2]));
    }

    /// Whether any live ray meets the instance's bounding sphere.
    HWY_INLINE bool is_near(const Rays& rays, const Floats& inverse_squared_length) const {
        const Vectors to_middle = Vectors(middle_) - rays.origin;
        const Floats along = to_middle.dot(rays.direction) * inverse_squared_length;
        const Vectors miss = to_middle - rays.direction * min(max(along, rays.near), rays.far);
        return any_of(rays.live() && miss.dot(miss) <= radius_ * radius_);
    }

    /// The rays in the instance's space. Only those that enter its box are live.
    HWY_INLINE Rays rays_within(const Rays& rays) const {
        const glm::mat3 axes(to_local_);
        Rays own{axes * rays.origin + Vec3f(to_local_[3]), axes * rays.direction, rays.near, rays.far};
        Floats entry = rays.near;
        Floats exit = rays.far;
        const auto clip = [&](const Floats& origin, const Floats& direction, float low, float high) {
            const Floats inverse_direction = 1 / choose(abs(direction) > 1e-18F, direction, 1e-18F);
            const Floats at_low = (low - origin) * inverse_direction;
            const Floats at_high = (high - origin) * inverse_direction;
            entry = max(entry, min(at_low, at_high));
            exit = min(exit, max(at_low, at_high));
        };
        clip(own.origin.x, own.direction.x, low_.x, high_.x);
        clip(own.origin.y, own.direction.y, low_.y, high_.y);
        clip(own.origin.z, own.direction.z, low_.z, high_.z);
        own.far = choose(entry <= exit * 1.00001F && own.origin.l1_norm() < max_ray_component, rays.far, -1);
        return own;
    }

    std::uint32_t id;
    RTCScene tree;

private:
    glm::mat4x3 to_local_;
    Vec3f low_;
    Vec3f high_;
    Vec3f middle_{0};
    float radius_ = 0;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
