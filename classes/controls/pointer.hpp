#pragma once

// POINTER, which tells a script where the pointer of a live window is, what is under it, and of its button.

#include "classes/controls/input.hpp"
#include "classes/controls/picking.hpp"

namespace oscar::classes {

class Pointer final : public Input {
public:
    static constexpr const char* class_name = "POINTER";

    void on_made() override;
    void trace(Tracer& tracer) const override;

    /// `place` is in fractions of the picture, from the top left.
    void show(const std::optional<Vec2>& place, const std::optional<Hit>& hit);
    void report_press() const { pressed_->signal(); }
    void report_release(bool is_click) const;

    Slot<bool> captures;

private:
    friend void declare_pointer(Director& director);

    Object* pressed() const { return pressed_; }
    Object* released() const { return released_; }
    Object* clicked() const { return clicked_; }
    Object* moved() const { return moved_; }
    bool is_down() const { return active() && user().is_button_down(); }
    std::optional<Vec2> place() const { return place_(); }
    std::optional<Vec3> point() const { return point_(); }
    Object* actor() const { return actor_().get(); }

    Slot<std::optional<Vec2>> place_;
    Slot<std::optional<Vec3>> point_;
    Slot<Ref<Object>> actor_;
    Awaitable* pressed_ = nullptr;
    Awaitable* released_ = nullptr;
    Awaitable* clicked_ = nullptr;
    Awaitable* moved_ = nullptr;
};

}  // namespace oscar::classes
