#pragma once

// The interface between an actor and its physics BODY.

#include "classes/common/modeler.hpp"
#include "director/references.hpp"

namespace oscar::classes {

class Actor;

/// A modeler, placed in an actor's own coordinates.
struct Part {
    const Modeler* modeler;
    Mat4 placement{1};
    std::optional<Color> color;
};

/// What an actor needs to know of its body. The physics liaison has the rest.
class ActorBody : public Object {
public:
    static constexpr const char* class_name = "BODY";

    /// The body's own collision shapes, as opposed to its actor's modeler.
    virtual std::vector<Part> parts() const = 0;

    /// Whether forces move it.
    virtual bool is_dynamic() const = 0;
    /// The angular velocity, in degrees a second.
    virtual Vec3 spin() const = 0;

    Slot<Ref<Actor>> actor;
};

}  // namespace oscar::classes
