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

using FrameOf = std::function<Composition(std::int64_t)>;

/// That of one of a film's pictures, without its overlays.
Shot shot_of(const FilmRecord& film, std::size_t picture, const FrameOf& frame_of);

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

    /// Asked before the clerk, for a picture that somebody else draws and keeps.
    std::function<std::optional<Image>(const Digest& key)> drawn_elsewhere;
    /// The numbers of the pictures that the last run has drawn.
    std::vector<std::size_t> drawn;

    /// With `film`, it records that one's stretches, or copies them; and takes the keys of its pictures, if
    /// it has any.
    FrameCounts run(std::int64_t frames, const FrameOf& frame_of, Recorder& recorder,
                    const FilmRecord* film = nullptr);
    /// 3D pictures alone, which `take` gets in order.
    FrameCounts draw_each(std::int64_t count, const std::function<Shot(std::int64_t)>& shot_at,
                          const std::function<void(const Image&)>& take);
    FrameCounts draw_each(const std::vector<Shot>& shots, const std::function<void(const Image&)>& take) {
        return draw_each(std::ssize(shots), [&](std::int64_t i) { return shots[i]; }, take);
    }
    /// It has been told of the shot, and has warned of what it cannot draw.
    Renderer& renderer_for(const Shot& shot);
};

}  // namespace oscar
