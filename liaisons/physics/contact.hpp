#pragma once

// CONTACT: the event that is signalled when two bodies begin to press on each other, and the touches it
// reports.

#include "classes/cast/actor.hpp"
#include "director/schedule.hpp"
#include "liaisons/physics/ode/touch_log.hpp"

namespace oscar::liaisons {

/// A touch, with the actors of its two bodies.
struct ActorTouch {
    Touch touch;
    std::array<classes::Actor*, 2> actors;

    /// Makes a TOUCH object. With `swapped`, the second actor comes first.
    Object& to_object(bool swapped = false) const;
};

class Contact final : public Awaitable {
public:
    static constexpr const char* class_name = "CONTACT";

    /// Signals the event, and runs its actions, for each new touch of this tick that matches `between`.
    void process_touches(const std::vector<ActorTouch>& touches);
    void warn_if_it_cannot_happen() const;
    void on_made() override;
    void trace(Tracer& tracer) const override;

private:
    friend void declare_contact(Director& director);

    void set_between(const Value& given);
    /// The actors of each side of `between`, sorted by address. Nothing for a side that matches any actor.
    std::array<std::optional<std::vector<classes::Actor*>>, 2> sides() const;
    Value last_touch() const { return touch_(); }
    int count() const { return count_(); }

    Slot<Value> between_;
    Slot<Action> actions_;
    Slot<Value> touch_;
    Slot<int> count_;
    bool has_processed_ = false;
};

}  // namespace oscar::liaisons
