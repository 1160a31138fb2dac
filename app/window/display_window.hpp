#pragma once

// A window on the user's display that shows pictures and reports input, with the window system hidden.

#include <memory>
#include <optional>
#include <string>

#include "base/math.hpp"
#include "stage/image.hpp"

namespace oscar::app {

struct WindowEvent {
    enum class Kind : std::uint8_t {
        closed,
        resized,
        key_down,
        key_repeat,
        key_up,
        pressed,
        released,
        moved,  ///< With no button down.
        dragged,
        left,  ///< The pointer has gone out of the window.
        wheel,
    };

    Kind kind;
    std::string key;            ///< As the browser names it: "c", " ", "ArrowLeft".
    Vec2 position{0};           ///< Of the pointer, in pixels from the window's centre.
    Vec2 motion{0};             ///< In pixels; of the wheel, y is 1 or -1 for each notch.
    bool is_secondary = false;  ///< It is of another button than the left, or of the left with Shift.
    bool has_control = false;   ///< Ctrl is held.
};

class DisplayWindow {
public:
    virtual ~DisplayWindow() = default;

    /// Makes it appear, smaller than `size` if the screen is. Call this before all else.
    virtual void open(Size size) = 0;
    virtual Size size() const = 0;
    /// Shows an image, centred.
    virtual void show(const Image& image) = 0;
    virtual void set_title(const std::string& title) = 0;
    /// Waits up to `seconds` for an event.
    virtual std::optional<WindowEvent> next_event(double seconds) = 0;
};

/// Defined in the late-loaded library `window`. Throws if there is no display.
std::unique_ptr<DisplayWindow> make_display_window();

}  // namespace oscar::app
