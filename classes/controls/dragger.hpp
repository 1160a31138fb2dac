#pragma once

// DRAGGER, which lets the user of a live window move actors with the pointer. It sets an actor's position as
// a script would, so bindings and constraints answer. A dynamic body is left to physics (see held_body.hpp).

#include "classes/cast/actor.hpp"
#include "classes/controls/input.hpp"
#include "classes/controls/picking.hpp"

namespace oscar::classes {

class Dragger final : public Input {
public:
    static constexpr const char* class_name = "DRAGGER";

    void on_made() override;
    void trace(Tracer& tracer) const override;

    /// Takes hold of the actor that was hit, or of the nearest above it that it may move. False if there is
    /// none.
    bool grab(const Hit& hit, const Camera& view);
    /// Moves what it holds to the pointer, or drops what it may hold no longer. It may run script code.
    void follow(const SightLine& line);
    void drop();
    /// Null while it holds nothing.
    Actor* held() const { return is_holding_() ? actor_().get() : nullptr; }
    bool is_holding() const { return is_holding_(); }

private:
    friend void declare_dragger(Director& director);

    void set_of(const Value& given);
    void set_move(const Value& block);
    bool may_move(Actor& actor) const;
    void pull_body(const Actor& actor, const Vec3& before) const;

    Object* grabbed() const { return grabbed_; }
    Object* dropped() const { return dropped_; }
    Object* last_actor() const;
    std::optional<Vec3> from() const { return from_(); }
    std::optional<Vec3> to() const { return to_(); }

    Slot<Value> of_;
    Slot<std::optional<Direction>> plane_;
    Slot<Value> move_;
    Slot<std::optional<double>> strength_;

    Slot<Ref<Actor>> actor_;
    Slot<bool> is_holding_;
    /// These two are values of the actor's `position`.
    Slot<std::optional<Vec3>> from_;
    Slot<std::optional<Vec3>> to_;
    // In the world.
    Vec3 grip_{0};  ///< Where the pointer is, on the plane of the drag.
    Vec3 normal_{0};
    Vec3 grip_to_position_{0};
    Vec3 first_grip_{0};
    Mat4 first_transform_{1};
    Awaitable* grabbed_ = nullptr;
    Awaitable* dropped_ = nullptr;
};

}  // namespace oscar::classes
