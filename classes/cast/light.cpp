#include "classes/cast/light.hpp"

#include "classes/conversions.hpp"
#include "director/objects/class_builder.hpp"

namespace oscar {

DistantLight Light::shine() const {
    if (position() == focal_point()) {
        throw Error(description() + " has no direction: its `position` is its `focal_point`").at(made_at());
    }
    return {serial(), glm::normalize(position() - focal_point()), color(), intensity()};
}

void declare_light(Director& director) {
    ClassBuilder<Light>(director, "CAST_MEMBER",
                        "A distant light, like the sun. A scene with none gets a studio rig.")
        .slot("position", &Light::position, "A point that it shines from; only the direction counts.")
        .slot("focal_point", &Light::focal_point, "A point that it shines at.")
        .slot("color", &Light::color, "Its colour.", {.blend = Blend::color})
        .slot("intensity", &Light::intensity, "At 1, a surface that faces it shows its own colour.",
              {.limits = not_negative});
}

}  // namespace oscar
