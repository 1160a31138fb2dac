#include "classes/controls/live_control.hpp"

#include <algorithm>

#include "base/notices.hpp"
#include "classes/controls/dragger.hpp"
#include "classes/controls/held_body.hpp"
#include "classes/controls/keyboard.hpp"
#include "classes/controls/keymap.hpp"
#include "classes/controls/pointer.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/user_phases.hpp"

namespace oscar::classes {
namespace {

/// In picture heights. A press that strays less is a click.
constexpr double max_click_motion = 0.01;

bool is_user_missed(Director& director) {
    const std::vector<Input*> inputs = director.kept<Input>();
    return !inputs.empty() && !inputs[0]->is_live();
}

}  // namespace

void LiveControl::provide_to(Director& director) {
    static UserPhases phases{[](Scene& scene) { of(scene.director()).begin(scene); },
                             [](Scene& scene) { of(scene.director()).arrive(scene); },
                             [](Scene& scene) { return of(scene.director()).role(); },
                             [](Director& own) { return of(own).has_listeners(); },
                             [](Director& own) { return own.service<UserInput>().had_user(); }};
    director.provide(phases);
    of(director).director_ = &director;
}

LiveControl& LiveControl::of(Director& director) {
    return director.class_state<LiveControl>();
}

bool LiveControl::takes_key(const std::string& key) const {
    return Keymap::maps(*director_, mode_, {.key = key}) || Keymap::mode_of_shortcut(*director_, key) ||
           std::ranges::any_of(director_->kept<Keyboard>(),
                               [&](const Keyboard* one) { return one->takes(key); });
}

Object* LiveControl::selection() const {
    if (selected_actor_ == 0) return nullptr;
    const std::vector<Actor*> actors = director_->kept<Actor>();
    const auto found = std::ranges::find(actors, selected_actor_, &Actor::serial);
    return found != actors.end() ? (*found)->script_object() : nullptr;
}

bool LiveControl::has_listeners() const {
    return !director_->kept<Input>().empty() || !director_->kept<Keymap>().empty();
}

Dragger* LiveControl::busy_dragger() const {
    const std::vector<Dragger*> draggers = director_->kept<Dragger>();
    const auto found = std::ranges::find_if(draggers, &Dragger::is_holding);
    return found != draggers.end() ? *found : nullptr;
}

UserRole LiveControl::role() const {
    if (cursor_) return scene_waits_ ? UserRole::in_charge : UserRole::present;
    return has_listeners() ? UserRole::missed : UserRole::none;
}

void LiveControl::begin(Scene& scene) {
    auto& input = director_->service<UserInput>();
    if (!input.had_user()) return;
    // A scene that cannot pause never gives the window a turn.
    cursor_ = director_->interpreter().can_pause() ? input.begin_scene(scene.serial()) : std::nullopt;
    director_->class_state<UserState>().is_away.set(!cursor_);
    director_->class_state<HeldBody>() = {};
    if (Dragger* dragger = busy_dragger()) dragger->drop();
    scene_waits_ = false;
}

/// A scene with nothing to give it a length would be one frame, which leaves the user no time to act.
void LiveControl::decide_whether_scene_waits(const Scene& scene) {
    if (scene.duration() || scene.planned_end() > 0 || director_->schedule().oldest_script()) return;
    scene_waits_ = cursor_ && has_listeners();
    if (!is_user_missed(*director_) || !scene.script().is_empty()) return;
    director_->notices.note(
        Diagnostic(scene.description() +
                   " has nothing to do but wait for the user, and there is no live window")
            .at(scene.made_at())
            .hint(how_to_go_live));
}

void LiveControl::arrive(Scene& scene) {
    const std::int64_t tick = director_->schedule().tick();
    if (tick == 1) decide_whether_scene_waits(scene);
    if (!cursor_) return;
    const UserAction action =
        director_->service<UserInput>().action_at(*cursor_, tick).value_or(UserAction{.pointer = sight_});
    sight_ = action.pointer;
    director_->class_state<HeldBody>() = {};
    if (press_ && sight_) follow_drag(*sight_);
    carry_out(action, scene);
    show_pointer(scene);
}

void LiveControl::carry_out(const UserAction& action, Scene& scene) {
    using enum UserAction::Kind;
    if (action.kind == key_down || action.kind == key_repeat)
        press_key(action.key, action.kind == key_repeat);
    if (action.kind == key_up) release_key(action.key);
    if (action.kind == press && action.pointer) press_button(*action.pointer);
    if (action.kind == release) release_button();
    if (action.kind != quit) return;
    auto& user = director_->class_state<UserState>();
    user.is_away.set(true);
    user.held_keys.set({});
    user.is_button_down.set(false);
    scene.exit();
}

bool LiveControl::send_to_keymaps(const KeymapInput& input) const {
    const Keymap::Outcome outcome = Keymap::send(*director_, mode_, selection(), input);
    if (outcome == Keymap::Outcome::no_receiver && !input.click)
        director_->notices.note(Diagnostic("a KEYMAP has no object to send its messages to")
                                    .hint("click on an actor to select it, or give the KEYMAP a `focus=`"));
    return outcome == Keymap::Outcome::sent;
}

void LiveControl::press_key(const std::string& key, bool is_repeat) {
    if (!is_repeat) {
        director_->class_state<UserState>().held_keys.modify([&](std::vector<std::string>& held) {
            if (std::ranges::count(held, key) == 0) held.push_back(key);
        });
        for (Keyboard* keyboard : director_->kept<Keyboard>()) keyboard->report(key, true);
    }
    if (Keymap::maps(*director_, mode_, {.key = key})) {
        send_to_keymaps({.key = key});
    } else if (const auto chosen = Keymap::mode_of_shortcut(*director_, key); chosen && !is_repeat) {
        mode_ = *chosen == mode_ ? "" : *chosen;
    }
}

void LiveControl::release_key(const std::string& key) const {
    Slot<std::vector<std::string>>& held = director_->class_state<UserState>().held_keys;
    if (std::ranges::count(held(), key) == 0) return;
    held.modify([&](std::vector<std::string>& keys) { std::erase(keys, key); });
    for (Keyboard* keyboard : director_->kept<Keyboard>()) keyboard->report(key, false);
}

void LiveControl::press_button(const PointerSight& sight) {
    Press& press = press_.emplace(Press{sight.position});
    director_->class_state<UserState>().is_button_down.set(true);
    if (Keymap::maps(*director_, mode_, {.drag = Vec2(0)})) press.taker = Taker::keymap;
    for (const Pointer* pointer : director_->kept<Pointer>()) {
        if (!pointer->active()) continue;
        pointer->report_press();
        if (pointer->captures() && press.taker == Taker::nobody) press.taker = Taker::input;
    }
    const std::vector<Dragger*> draggers = director_->kept<Dragger>();
    const std::optional<Hit> hit = draggers.empty() ? std::nullopt : pick(sight.view, sight.position);
    if (!hit || std::ranges::none_of(draggers, [&](Dragger* one) { return one->grab(*hit, sight.view); }))
        return;
    press.taker = Taker::input;
    follow_drag(sight);
}

void LiveControl::follow_drag(const PointerSight& sight) {
    Press& press = press_.value();
    const Vec2 motion = sight.position - press.position;
    press.has_moved = press.has_moved || glm::length(motion) > max_click_motion;
    if (Dragger* dragger = busy_dragger()) dragger->follow(SightLine::through(sight.view, sight.position));
    if (press.taker != Taker::keymap || !press.has_moved || motion == Vec2(0)) return;
    press.position = sight.position;
    send_to_keymaps({.drag = motion});
}

void LiveControl::release_button() {
    const std::optional<Press> press = std::exchange(press_, std::nullopt);
    if (!press) return;
    director_->class_state<UserState>().is_button_down.set(false);
    director_->class_state<HeldBody>() = {};
    if (Dragger* dragger = busy_dragger()) dragger->drop();
    for (const Pointer* pointer : director_->kept<Pointer>()) {
        if (pointer->active()) pointer->report_release(!press->has_moved);
    }
    if (!press->has_moved && sight_) click(*sight_);
}

/// As in the studio, a click that no KEYMAP takes selects. But not where the script has a use of its own for
/// the pointer, or a game's keys would go astray.
void LiveControl::click(const PointerSight& sight) {
    if (director_->kept<Keymap>().empty()) return;
    const std::optional<Hit> hit = pick(sight.view, sight.position);
    const std::uint64_t actor = hit && !hit->actor->is_ground() ? hit->actor->serial() : 0;
    if (hit && send_to_keymaps({.click = hit->point})) return;
    if (director_->kept<Pointer>().empty() && director_->kept<Dragger>().empty()) selected_actor_ = actor;
}

void LiveControl::show_pointer(const Scene& scene) const {
    const std::vector<Pointer*> pointers = director_->kept<Pointer>();
    std::optional<Vec2> place;
    std::optional<Hit> hit;
    if (sight_ && std::ranges::any_of(pointers, [](const Pointer* one) { return one->active(); })) {
        const Dragger* dragger = busy_dragger();
        place = sight_->position / Vec2(scene.picture_size().aspect(), 1) + 0.5;
        hit = pick(sight_->view, sight_->position, dragger != nullptr ? dragger->held() : nullptr);
    }
    for (Pointer* pointer : pointers) {
        if (pointer->active()) {
            pointer->show(place, hit);
        } else {
            pointer->show(std::nullopt, std::nullopt);
        }
    }
}

}  // namespace oscar::classes
