#pragma once

// A window on the user's display that shows pictures and reports input, with the window system hidden.

#include <memory>
#include <optional>
#include <string>

#include "base/math.hpp"
#include "stage/image.hpp"

namespace oscar::app {

struct WindowEvent {
    enum class Kind : std::uint8_t { closed, resized, key, dragged, wheel, released };

    Kind kind;
    std::string key;            ///< As X names it: "c", "space", "Left".
    Vec2 motion{0};             ///< In pixels; of the wheel, y is 1 or -1 for each notch.
    bool is_secondary = false;  ///< Dragged with another button than the left, or with Shift.
};

class DisplayWindow {
public:
    virtual ~DisplayWindow() = default;

    virtual Size size() const = 0;
    /// Shows an image, centred.
    virtual void show(const Image& image) = 0;
    virtual void set_title(const std::string& title) = 0;
    /// Waits up to `seconds` for an event.
    virtual std::optional<WindowEvent> next_event(double seconds) = 0;
};

/// Defined in the late-loaded library `window`. Throws if there is no display.
std::unique_ptr<DisplayWindow> open_display_window(Size size);

}  // namespace oscar::app
