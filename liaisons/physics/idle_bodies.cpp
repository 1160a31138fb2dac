#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "classes/cast/actor.hpp"
#include "director/director.hpp"
#include "director/native/idle_rules.hpp"
#include "liaisons/physics/forces.hpp"

namespace oscar::liaisons {
namespace {

/// The groups that bodies have been in, at any tick so far.
class GroupCensus {
public:
    /// The first group that the body ignores and that has never had a member.
    std::optional<std::string> unknown_ignored_group(const Body& body) {
        const std::uint64_t changes = body.director().execution.changes;
        if (std::exchange(changes_, changes) != changes) count(body.director());
        for (const std::string& name : body.settings().ignored_groups) {
            if (!groups_.contains(name)) return name;
        }
        return std::nullopt;
    }

    Diagnostic diagnostic_for(const Body& body) {
        const std::string name = unknown_ignored_group(body).value_or("");
        return Diagnostic(
                   fmt::format("no body is in the group \"{}\", which {} ignores", name, body.description()))
            .hint(did_you_mean(name, std::vector(std::next(groups_.begin()), groups_.end())));
    }

private:
    void count(const Director& director) {
        for (const classes::Actor* actor : director.kept<classes::Actor>()) {
            const classes::ActorBody* own = actor->body().is_unresolved() ? nullptr : actor->body().get();
            if (own != nullptr) groups_.insert(static_cast<const Body*>(own)->settings().group);
        }
    }

    std::set<std::string> groups_{""};
    std::optional<std::uint64_t> changes_;
};

/// Nothing for a body that is still waiting for an actor.
std::optional<bool> has_mesh(Body& body) {
    const classes::Actor* owner = body.actor().get();
    if (owner == nullptr) return std::nullopt;
    return !owner->is_ground() &&
           std::ranges::any_of(body.definition(pose_and_scale(owner->world_transform()).second).shapes,
                               [](const CollisionShape& shape) { return shape.mesh != nullptr; });
}

}  // namespace

void declare_idle_bodies(Director& director) {
    const auto is_ground = [](Body& body) {
        return body.actor().get() != nullptr && body.actor().get()->is_ground();
    };
    // One that is being carried may yet be dropped.
    const auto can_fall = [=](Body& body) {
        return !body.is_static_() && !body.is_kinematic() && !is_ground(body);
    };
    const auto is_free = [](Body& body) {
        const classes::Actor* owner = body.actor().get();
        return !body.is_kinematic() || owner == nullptr ||
               !(owner->position.is_bound() || owner->rotation.is_bound());
    };
    const auto census = std::make_shared<GroupCensus>();
    IdleRules<Body>(director)
        .used_by_others("no actor has it as its `body=`", "")
        .only_if(
            {"mass"},
            [=](Body& body) {
                return can_fall(body) ||
                       std::ranges::any_of(body.director().kept<Force>(), [&](const Force* force) {
                           return body.actor().get() != nullptr && !force->chosen_from({&body}).empty();
                       });
            },
            "it is static or kinematic, so no force moves it")
        .only_if({"density", "center_of_mass", "inertia", "force", "torque", "damping", "angular_damping",
                  "may_sleep"},
                 can_fall, "it is static or kinematic, so no force moves it")
        .only_if(
            {"velocity", "angular_velocity"},
            [=](Body& body) { return can_fall(body) || body.is_kinematic(); }, "it is static",
            "with `kinematic= true` it keeps going as it is told, and pushes others")
        .only_if({"velocity", "angular_velocity"}, is_free, "it is kinematic, and a binding moves its actor")
        .only_if(
            {"static"}, [](Body& body) { return !body.is_kinematic(); }, "it is kinematic")
        .only_if(
            {"density"}, [](Body& body) { return !body.mass_(); }, "its `mass=` takes the place of that")
        .only_if(
            {"shapes"}, [=](Body& body) { return !is_ground(body); }, "a FLOOR is always a plane")
        .only_if({"stand_in"}, has_mesh, "its shapes collide as they are")
        .only_if(
            {"ignores"}, [=](Body& body) { return !census->unknown_ignored_group(body); },
            [=](Body& body) { return census->diagnostic_for(body); });
}

}  // namespace oscar::liaisons
