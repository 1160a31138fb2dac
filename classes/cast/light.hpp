#pragma once

#include "classes/cast/cast_member.hpp"
#include "stage/shot.hpp"

namespace oscar {

class Light final : public CastMember {
public:
    static constexpr const char* class_name = "LIGHT";

    DistantLight shine() const;

    Slot<Vec3> position{Vec3(1, 2, 2)};
    Slot<Vec3> focal_point{Vec3(0)};
    Slot<Color> color{Color{Vec3(1)}};
    Slot<double> intensity{1};
};

}  // namespace oscar
