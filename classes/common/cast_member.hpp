#pragma once

// CAST_MEMBER, the base of actors, cameras, lights and overlays: objects that can be turned on and off.

#include "director/object.hpp"

namespace oscar::classes {

class CastMember : public Object {
public:
    static constexpr const char* class_name = "CAST_MEMBER";

    virtual void turn_on() { visible.set(true); }
    void turn_off() { visible.set(false); }

    Slot<bool> visible{true};

protected:
    CastMember() = default;
};

}  // namespace oscar::classes
