#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "app/studio/rushes.hpp"

namespace oscar {

/// Draws what the studio is to show, on a thread of its own: a small draft at once, and the film's own
/// picture once nothing newer has come for a moment.
class Painter {
public:
    struct Order {
        std::shared_ptr<const Rushes> rushes;
        Composition picture;
        std::int64_t frame = 0;
        std::size_t pane = 0;  ///< The one that is being worked in.
        bool is_playing = false;
        /// It is a frame of the film, which the clerk may have and should keep.
        bool is_of_film = false;
    };

    /// `show` gets a line of JSON, followed by a JPEG or a PNG.
    Painter(std::function<void(std::string)> show, std::function<void(const Error&)> complain);
    Painter(const Painter&) = delete;
    Painter& operator=(const Painter&) = delete;
    ~Painter();

    /// In place of any that it has not begun.
    void paint(Order order);

private:
    void work();

    std::function<void(std::string)> show_;
    std::function<void(const Error&)> complain_;
    std::mutex mutex_;
    std::condition_variable news_;
    std::optional<Order> waiting_;
    bool is_stopping_ = false;
    std::thread thread_;
};

/// Those that show a scene, from the top layer that is no inset.
std::vector<Pane*> scene_panes(Composition& picture);
/// One of those, or else the first. Null if there is none.
Pane* scene_pane(Composition& picture, std::size_t place);

}  // namespace oscar
