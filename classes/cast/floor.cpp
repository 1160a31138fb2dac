#include "classes/cast/actor.hpp"
#include "director/objects/class_builder.hpp"

namespace oscar {
namespace {

class Floor final : public Actor {
public:
    static constexpr const char* class_name = "FLOOR";

    Floor() : Actor(Color{Vec3(0.93, 0.94, 0.96)}) {}

    std::optional<Instance> instance(const Vec3& up) const override {
        return Instance{.identity = serial(),
                        .transform = world_transform() * glm::mat4_cast(rotation_between({0, 1, 0}, up)),
                        .geometry = {.source = {"disc", {1}}},
                        .material = {color(), opacity()},
                        .is_ground = true};
    }
};

}  // namespace

void declare_floor(Director& director) {
    const ClassBuilder<Floor> floor(director, "ACTOR",
                                    "The ground through the origin, out to the horizon. Framing ignores it.");
}

}  // namespace oscar
