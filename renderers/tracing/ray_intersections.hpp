// Intersects packets of rays with spheres and sticks, for both Embree's callbacks and the rasteriser.

#if defined(OSCAR_RAY_INTERSECTIONS) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_RAY_INTERSECTIONS
#undef OSCAR_RAY_INTERSECTIONS
#else
#define OSCAR_RAY_INTERSECTIONS
#endif

#include "renderers/tracing/embree_world.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// The distances at which rays enter and leave a sphere or a stick; NaN or far behind for a miss. They are
/// solved from the point nearest its centre, which stays accurate for a small shape far away.
struct Intersections {
    Floats entry;
    Floats exit;
    LaneMask may_hit;  ///< False in the lanes that certainly miss.
};

struct Stick {
    /// A geometry's sticks are numbered after its spheres.
    Stick(const ParticleSet& geometry, std::uint32_t primitive) {
        const auto [from, to] = (*geometry.bonds)[primitive - geometry.points.size()];
        const Vec3f half = (geometry.points[to] - geometry.points[from]) * 0.5F;
        middle = geometry.points[from] + half;
        half_length = glm::length(half);
        axis = half / half_length;
    }

    Vec3f middle;
    Vec3f axis;
    float half_length;
};

HWY_INLINE Intersections sphere_intersections(const Vectors& origin, const Vectors& direction,
                                              const Vec3f& centre, float radius) {
    const Vectors to_centre = Vectors(centre) - origin;
    const Floats inverse_length_squared = 1 / direction.dot(direction);
    const Floats nearest = to_centre.dot(direction) * inverse_length_squared;
    const Vectors miss = to_centre - direction * nearest;
    const Floats inside = radius * radius - miss.dot(miss);
    const Floats half = sqrt(inside * inverse_length_squared);
    return {nearest - half, nearest + half, inside > 0};
}

/// A stick's ends are open, since spheres cover them.
HWY_INLINE Intersections stick_intersections(const Vectors& origin, const Vectors& direction,
                                             const Stick& stick, float radius) {
    const Vectors axis(stick.axis);
    const Vectors to_middle = Vectors(stick.middle) - origin;
    const Floats start = to_middle.dot(direction) / direction.dot(direction);
    const Vectors offset = direction * start - to_middle;
    const Floats axial_speed = direction.dot(axis);
    const Floats height = offset.dot(axis);
    const Vectors across = direction - axis * axial_speed;
    const Vectors aside = offset - axis * height;
    const Floats inverse_length_squared = 1 / across.dot(across);
    const Floats nearest = -aside.dot(across) * inverse_length_squared;
    const Vectors miss = aside + across * nearest;
    const Floats inside = radius * radius - miss.dot(miss);
    const Floats half = sqrt(inside * inverse_length_squared);
    const auto if_between_ends = [&](const Floats& along) {
        return choose(abs(height + axial_speed * along) <= stick.half_length, start + along, -far_away);
    };
    return {if_between_ends(nearest - half), if_between_ends(nearest + half), inside >= 0};
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
