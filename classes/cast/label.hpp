#pragma once

#include "classes/cast/cast_member.hpp"
#include "stage/shot.hpp"

namespace oscar {

class Label final : public CastMember {
public:
    static constexpr const char* class_name = "LABEL";

    Caption caption(const std::vector<Color>& background) const;

    Slot<Value> text;
    Slot<Corner> corner;
    Slot<double> height{0.045};
    Slot<std::optional<Color>> color;
};

}  // namespace oscar
