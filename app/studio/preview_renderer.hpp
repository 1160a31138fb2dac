#pragma once

// Draws the studio's picture on a thread of its own: a small draft at once, and a full picture when no newer
// job has come for a moment.

#include <condition_variable>
#include <mutex>
#include <thread>

#include "app/studio/run_result.hpp"

namespace oscar::app {

class PreviewRenderer {
public:
    struct RenderJob {
        std::shared_ptr<const RunResult> run_result;
        Composition picture;
        std::int64_t frame = 0;
        std::size_t pane = 0;  ///< The index of the active pane.
        bool is_playing = false;
        /// The picture is an unaltered frame of the film, so the frame cache is used.
        bool is_of_film = false;
    };

    /// `show` gets a line of JSON, followed by a JPEG or a PNG.
    PreviewRenderer(std::function<void(std::string)> on_image, std::function<void(const Error&)> on_error);
    PreviewRenderer(const PreviewRenderer&) = delete;
    PreviewRenderer& operator=(const PreviewRenderer&) = delete;
    ~PreviewRenderer();

    /// Queues a job, replacing any that has not begun.
    void submit(RenderJob job);

private:
    void render_loop();

    std::function<void(std::string)> on_image_;
    std::function<void(const Error&)> on_error_;
    std::mutex mutex_;
    std::condition_variable job_arrived_;
    std::optional<RenderJob> waiting_;
    bool is_stopping_ = false;
    std::thread thread_;
};

/// The panes that show a scene, in the topmost such layer that is no inset and in the layers above it.
std::vector<Pane*> scene_panes(Composition& picture);
/// The scene pane at an index, or the first if that is out of range. Null if there is none.
Pane* scene_pane(Composition& picture, std::size_t index);

}  // namespace oscar::app
