#pragma once

// A collision shape as ODE's geoms, which move with a body.

#include "liaisons/physics/ode/collision_shape.hpp"

struct dxGeom;
struct dxSpace;

namespace oscar::liaisons {

class RigidBody;

class Collider {
public:
    /// With no space, it is tested only on request.
    Collider(RigidBody& owner, CollisionShape own_shape, dxSpace* space);
    Collider(const Collider&) = delete;
    Collider& operator=(const Collider&) = delete;
    ~Collider();

    /// In the world.
    Pose pose() const;
    Bounds bounds() const;
    /// For a hull with hollows: its convex pieces, and its true triangles. Each is made when first needed.
    const std::vector<std::unique_ptr<Collider>>& pieces() const;
    const Collider& surface() const;

    RigidBody* const body;
    const CollisionShape shape;
    dxGeom* geom = nullptr;

private:
    void attach(dxGeom* part, const Pose& placement) const;

    dxGeom* box_ = nullptr;  ///< Stands in the space for a round solid, which bulges out of its hull.
    mutable std::vector<std::unique_ptr<Collider>> pieces_;
    mutable std::unique_ptr<Collider> surface_;
};

}  // namespace oscar::liaisons
