#pragma once

// A service of the director that lets scenes skip the physics engine altogether until a script makes a body.

namespace oscar::liaisons {

struct PhysicsUse {
    bool has_bodies = false;
};

}  // namespace oscar::liaisons
