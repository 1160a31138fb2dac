#pragma once

// How a window shows a shot, whether of a film or of a live scene: through which camera, how large and how
// well.

#include "app/window/display_window.hpp"
#include "stage/shot.hpp"

namespace oscar::app {

/// The script's camera, until the user moves it.
class Viewpoint {
public:
    /// Notes the shot's own camera, and puts the user's in its place.
    void apply_to(Shot& shot);
    Camera camera() const;
    const Camera& script_camera() const { return script_camera_; }
    bool is_moved() const { return moved_.has_value(); }

    /// Takes a drag, or a turn of the wheel.
    void steer(const WindowEvent& event, Size window);
    /// `r` goes back to the script's camera, and `c` prints the present one. Other keys do nothing.
    void press(const std::string& key);

private:
    Camera script_camera_;
    Vec3 up_{0, 1, 0};
    std::optional<Camera> moved_;
};

bool is_quit_key(const std::string& key);
/// The largest size of the picture's shape that the window holds.
Size fitted(Size picture, Size window);
/// Leaves out what takes long to draw. A moving picture loses its blur too.
void simplify(Shot& shot, Quality best, bool is_moving);

}  // namespace oscar::app
