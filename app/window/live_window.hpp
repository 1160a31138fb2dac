#pragma once

// `--window --realtime`: shows each scene as it runs, and hands it what the user does. Whatever the script
// does not take moves the camera, pauses or quits. It acts while the run is paused between two ticks:
//
//     if (window.is_showing()) {
//         while (the next tick is not due || window.holds_clock()) window.serve(a moment);
//         window.hand_over();
//     }

#include <deque>

#include "app/common/front_end_options.hpp"
#include "app/common/terminal.hpp"
#include "app/window/live_painter.hpp"
#include "app/window/viewpoint.hpp"

namespace oscar::app {

class LiveWindow {
public:
    using Clock = Console::Clock;

    /// Make it before the script runs. Throws if there is no display.
    LiveWindow(engine::Run& run, const FrontEndOptions& options, Console& console);

    /// False once it has been closed, outside scenes, and in one that is only being replayed.
    bool is_showing() const;
    /// Whether the scene must wait: it is paused, or its first picture is not there yet.
    bool holds_clock() const { return is_paused_ || !has_picture_; }
    /// Whether the user has closed it, which the scene has yet to be told.
    bool is_closing() const { return is_closing_; }
    /// Keeps the picture up to date, and waits for events for at most `time_left`, which is below zero if the
    /// next tick is late.
    void serve(Clock::duration time_left);
    /// Gives the scene what is for its next tick.
    void hand_over();

private:
    void open();
    void refresh_picture(bool is_late);
    void update_title();
    Size picture_size() const;
    void handle_events();
    void handle_key(const WindowEvent& event);
    void handle_pointer(const WindowEvent& event);
    /// Whether an event must stay in the queue until the scene has had the action before it.
    bool must_wait() const { return !actions_.empty() && !is_paused_; }

    engine::Run& run_;
    const FrontEndOptions& options_;
    Console& console_;
    std::unique_ptr<DisplayWindow> window_;
    LivePainter painter_;
    Viewpoint viewpoint_;
    std::deque<WindowEvent> events_;
    std::deque<classes::UserAction> actions_;  ///< One for each coming tick. Only a pause leaves several.
    std::optional<Vec2> pointer_;              ///< In pixels from the centre.
    std::uint64_t shown_scene_ = 0;            ///< Its serial; 0 until the window has opened.
    std::int64_t shown_frame_ = 0;
    Clock::time_point shown_at_;
    std::string title_;
    bool is_button_down_ = false;  ///< As far as the script has been told.
    bool has_picture_ = false;
    bool is_paused_ = false;
    bool is_closing_ = false;
};

}  // namespace oscar::app
