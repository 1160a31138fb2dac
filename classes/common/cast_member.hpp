#pragma once

#include "director/object.hpp"

namespace oscar {

/// What takes part in a picture, and can be turned on and off.
class CastMember : public Object {
public:
    static constexpr const char* class_name = "CAST_MEMBER";

    virtual void turn_on() { visible.set(true); }
    void turn_off() { visible.set(false); }

    Slot<bool> visible{true};

protected:
    CastMember() = default;
};

}  // namespace oscar
