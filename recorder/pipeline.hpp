#pragma once

#include <functional>
#include <map>

#include "frameclerk/frame_clerk.hpp"
#include "recorder/recorder.hpp"
#include "stage/renderer.hpp"

namespace oscar {

struct FrameCounts {
    std::int64_t rendered = 0;
    std::int64_t reused = 0;
};

/// Turns shots into a film. Reading, drawing, storing and encoding overlap, with only a few frames under way
/// at any time, so memory does not grow with the film.
struct Pipeline {
    GeometryStore& geometry;
    FrameClerk& clerk;
    std::function<std::unique_ptr<Renderer>(const std::string& name)> make_renderer;
    /// After each frame has been recorded.
    std::function<void(const FrameCounts&)> on_progress;

    /// Made when they are first needed, and kept from one run to the next.
    std::map<std::string, std::unique_ptr<Renderer>> renderers;

    FrameCounts run(std::int64_t frames, const std::function<Shot(std::int64_t)>& shot_of,
                    Recorder& recorder);
};

}  // namespace oscar
