#pragma once

// A solid of revolution about y, which collides by its profile and so rolls without bumps.

#include <optional>

#include "stage/recipe.hpp"

namespace oscar::liaisons {

struct ContactPoint {
    Vec3 position;
    Vec3 normal;  ///< Moving the first collider along it separates the two.
    double depth;
};

/// Points and directions are in its own coordinates.
class RoundSolid {
public:
    /// Nothing unless the recipe is a whole turn of a profile. `origin` is in the modeler's scaled
    /// coordinates.
    static std::optional<RoundSolid> of(const Recipe& recipe, const Vec3& scale, const Vec3& origin);

    /// The points on which it could rest against a plane that lies in this direction, the furthest first.
    std::vector<Vec3> points_towards(const Vec3& direction) const;
    /// Whether `add_sphere_contacts` may be used: its sections are circles, and it has an inside.
    bool can_meet_spheres() const { return squash_ == 1 && !section_.empty(); }
    /// The normals push the sphere out.
    void add_sphere_contacts(const Vec3& centre, double radius, std::vector<ContactPoint>& points) const;

private:
    void wrap(std::vector<Vec2> profile);

    // These are of (radius, y).
    std::vector<Vec2> section_;  ///< A closed loop. Empty for a sheet.
    std::vector<Vec2> outline_;  ///< The profile's convex side, from bottom to top.
    std::vector<Vec2> rims_;     ///< The ends of the outline's straight stretches.
    double radius_ = 0;
    double squash_ = 1;  ///< Its size along z, relative to that along x.
    Vec3 origin_{0};
};

}  // namespace oscar::liaisons
