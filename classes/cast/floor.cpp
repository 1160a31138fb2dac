#include "classes/cast/actor.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "geometry/shapes/shapes.hpp"

namespace oscar::classes {
namespace {

class Floor final : public Actor {
public:
    static constexpr const char* class_name = "FLOOR";

    Floor() : Actor(Color{Vec3(0.875, 0.885, 0.905)}) {}

    bool is_ground() const override { return true; }
    void add_instances(const DrawContext& draw_context, std::vector<Instance>& instances) const override {
        instances.push_back(
            {.identity = serial(),
             .transform = transform_to_draw() * glm::mat4_cast(rotation_between({0, 1, 0}, draw_context.up)),
             .geometry = {.source = geometry::DiscSource()},
             .material = plain_material(),
             .is_ground = true,
             .shows_only_shadows = shadows_only()});
    }

    Slot<bool> shadows_only;
};

}  // namespace

void declare_floor(Director& director) {
    ClassBuilder<Floor>(
        director, "ACTOR",
        "The ground through the origin, out to the horizon. It is solid for physics, and framing ignores it.")
        .slot("shadows_only", &Floor::shadows_only,
              "Whether it is unseen but for the shadows on it, also on a transparent background.");
    IdleRules<Floor>(director)
        .never({"modeler", "draft_modeler"}, "it is always a plane")
        .only_if(
            {"color", "material"}, [](Floor& floor) { return !floor.shadows_only(); },
            "it has `shadows_only= true`");
}

}  // namespace oscar::classes
