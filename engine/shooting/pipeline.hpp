#pragma once

// Turns frames into images. Reading, drawing, storing and encoding overlap, with at most four frames in
// flight, so memory does not grow with the film. A viewer keeps one pipeline, whose renderers then keep their
// acceleration structures between pictures. One thread at a time may draw with it.

#include <functional>
#include <map>
#include <mutex>

#include "engine/shooting/options.hpp"
#include "engine/shooting/plate_maker.hpp"
#include "frameclerk/frame_clerk.hpp"
#include "recorder/cut.hpp"
#include "recorder/recorder.hpp"
#include "stage/composition.hpp"
#include "stage/renderer.hpp"

namespace oscar::geometry {
class GeometryStore;
}

namespace oscar::engine {

/// Gives the frame that has this number.
using FrameOf = std::function<Composition(std::int64_t)>;
/// Gets finished images in order, though not always on the same thread.
using ImageSink = std::function<void(const Image&)>;

/// The cut must outlive the result.
FrameOf frames_of(const recorder::Cut& cut);
/// The shot of one of a film's pictures, without its overlays.
Shot shot_of(const frameclerk::FilmRecord& film, std::size_t picture, const FrameOf& frame_of);

enum class CacheUse : std::uint8_t { read_and_write, none };

class FramePipeline {
public:
    /// With an empty `cache_folder`, no picture is kept.
    FramePipeline(geometry::GeometryStore& store, Notices& warnings, const std::string& cache_folder)
        : geometry(store), notices(warnings), clerk(cache_folder, warnings), plates_(store, warnings) {}

    Image draw(const Composition& frame, CacheUse cache_use = CacheUse::read_and_write);
    FrameCounts draw_frames(std::int64_t count, const FrameOf& frame_of, const ImageSink& on_image);
    FrameCounts draw_shots(const std::vector<Shot>& shots, const ImageSink& on_image);
    /// Records the frames and finishes the recorder. Given `film`, it copies cached segments, caches the
    /// others, and uses the pictures' keys if they have been planned.
    FrameCounts record(std::int64_t frames, const FrameOf& frame_of, recorder::Recorder& recorder,
                       const frameclerk::FilmRecord* film = nullptr);

    /// Makes the renderer when it is first needed, and lets it warn of what it cannot draw of this shot.
    Renderer& renderer_for(const Shot& shot);

    geometry::GeometryStore& geometry;
    Notices& notices;
    frameclerk::FrameClerk clerk;

    /// Called with the number of frames that the current call has finished.
    std::function<void(std::int64_t)> on_progress;
    /// Tried before the clerk. It returns a picture that another rank or thread has drawn and cached.
    std::function<std::optional<Image>(const Digest& key)> fetch_remote_picture;
    /// The indexes of the pictures that the last call had to draw.
    std::vector<std::size_t> drawn_pictures;

private:
    class Pass;

    std::map<std::string, std::unique_ptr<Renderer>> renderers_;
    /// Ray tracers that are not in use, for the pictures that are drawn side by side.
    std::vector<std::unique_ptr<Renderer>> spare_tracers_;
    std::mutex spare_tracers_mutex_;
    PlateMaker plates_;
};

}  // namespace oscar::engine
