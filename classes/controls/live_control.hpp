#pragma once

// Carries out what the user of a live window has done, at the start of each tick: it hands keys and the
// pointer to the script's KEYMAPs and INPUTs. It is a `Director::class_state`, so it holds no object.

#include "classes/controls/picking.hpp"
#include "classes/controls/user_input.hpp"
#include "director/tick_cycle.hpp"

namespace oscar::classes {

class Dragger;
class Scene;
struct KeymapInput;

class LiveControl {
public:
    /// Provides the scenes' `UserPhases`.
    static void provide_to(Director& director);
    static LiveControl& of(Director& director);

    // For the window, which keeps to itself whatever the script does not take.

    bool takes_key(const std::string& key) const;
    /// Whether the script has taken the drag that began with the last press.
    bool has_drag() const { return press_ && press_->taker != Taker::nobody; }
    /// The KEYMAPs' chosen mode, or nothing.
    const std::string& mode() const { return mode_; }
    /// The object that was last clicked, for the KEYMAPs. May be null.
    Object* selection() const;
    /// Whether the script takes keys or the pointer.
    bool has_listeners() const;

private:
    enum class Taker : std::uint8_t { nobody, input, keymap };
    struct Press {
        Vec2 position;  ///< Where it began, or where the KEYMAPs last saw it.
        Taker taker = Taker::nobody;
        bool has_moved = false;
    };

    void begin(Scene& scene);
    void arrive(Scene& scene);
    UserRole role() const;
    void decide_whether_scene_waits(const Scene& scene);
    void carry_out(const UserAction& action, Scene& scene);
    void press_key(const std::string& key, bool is_repeat);
    void release_key(const std::string& key) const;
    void press_button(const PointerSight& sight);
    void follow_drag(const PointerSight& sight);
    void release_button();
    void click(const PointerSight& sight);
    void show_pointer(const Scene& scene) const;
    /// False if no KEYMAP has acted.
    bool send_to_keymaps(const KeymapInput& input) const;
    Dragger* busy_dragger() const;

    Director* director_ = nullptr;
    std::optional<UserInput::Cursor> cursor_;  ///< Nothing while the scene has no user.
    bool scene_waits_ = false;
    std::optional<PointerSight> sight_;
    std::optional<Press> press_;
    std::string mode_;
    std::uint64_t selected_actor_ = 0;  ///< Its serial.
};

}  // namespace oscar::classes
