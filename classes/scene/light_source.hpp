#pragma once

// LIGHT_SOURCE, the base of the lights that scripts make. Each adds itself to a shot.

#include "classes/common/cast_member.hpp"
#include "stage/shot.hpp"

namespace oscar::classes {

class LightSource : public CastMember {
public:
    static constexpr const char* class_name = "LIGHT_SOURCE";

    virtual void add_to(Shot& shot) const = 0;

    Slot<Color> color{Color{Vec3(1)}};
    Slot<double> intensity{1};
};

}  // namespace oscar::classes
