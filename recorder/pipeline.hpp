#pragma once

#include <functional>
#include <map>

#include "frameclerk/frame_clerk.hpp"
#include "recorder/recorder.hpp"
#include "stage/composition.hpp"
#include "stage/renderer.hpp"

namespace oscar {

struct FrameCounts {
    // Of 3D pictures, of which a frame may have any number.
    std::int64_t rendered = 0;
    std::int64_t reused = 0;
    std::int64_t frames = 0;

    void operator+=(const FrameCounts& more) {
        *this = {rendered + more.rendered, reused + more.reused, frames + more.frames};
    }
};

/// Turns shots into a film. Reading, drawing, storing and encoding overlap, with only a few frames under way
/// at any time, so memory does not grow with the film.
struct Pipeline {
    GeometryStore& geometry;
    FrameClerk& clerk;
    Notices& notices;
    std::function<std::unique_ptr<Renderer>(const std::string& name, GeometryStore& store)> make_renderer;
    /// After each frame has been recorded.
    std::function<void(const FrameCounts&)> on_progress;

    /// Made when they are first needed, and kept from one run to the next.
    std::map<std::string, std::unique_ptr<Renderer>> renderers;

    FrameCounts run(std::int64_t frames, const std::function<Composition(std::int64_t)>& frame_of,
                    Recorder& recorder);
};

}  // namespace oscar
