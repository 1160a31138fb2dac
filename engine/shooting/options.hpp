#pragma once

// A front end's options for shooting, and the observer that receives progress. The engine prints nothing: the
// front end turns these events into messages.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/hash.hpp"

namespace oscar::engine {

/// One of several processes that each draw a part of a film's pictures into a cache that they share.
struct Shard {
    std::size_t index = 0;
    std::size_t count = 1;
};

struct ShootingOptions {
    /// Where pictures and encoded segments are kept between runs. Empty for no cache.
    std::string cache_folder;
    /// The script, or else the first data file. It gives the film its title and its name in the cache.
    std::string source_path;
    /// Identifies the version of the script that made the film. See `script_hash_of`.
    Digest script_hash;
    int encoder_threads = 1;
    /// With a shard, pictures go into the cache and no file is written. It needs a cache.
    std::optional<Shard> shard;
    /// Whether the observer is told why pictures had to be drawn. It needs a cache.
    bool explains = false;
    /// Whether to ignore the file names that the script's recorders give.
    bool is_safe = false;
};

/// Where a film or a picture goes.
struct Destination {
    std::string path;
    /// A chosen path is the only file that is written. A default one yields to the files that the script's
    /// recorders name, and gets a number where it would replace a file of the user's.
    bool is_chosen = true;
};

struct FrameCounts {
    // The first two count 3D pictures, of which a frame may have any number.
    std::int64_t rendered = 0;
    std::int64_t reused = 0;
    std::int64_t frames = 0;

    void operator+=(const FrameCounts& more) {
        *this = {rendered + more.rendered, reused + more.reused, frames + more.frames};
    }
};

/// A film or a picture that is finished, or a shard's part of one.
struct FinishedFilm {
    std::vector<std::string> paths;
    FrameCounts counts;
    double seconds = 0;
    std::optional<Shard> shard;  ///< If set, the files have not been written.
};

/// Calls come one at a time, but from any thread. The default implementations do nothing.
class ShootingObserver {
public:
    virtual ~ShootingObserver() = default;

    /// Drawing begins. `total` is 0 while data is still arriving.
    virtual void on_start(std::int64_t /*total*/) {}
    /// Called after each frame of a film, but not for a still.
    virtual void on_progress(std::int64_t /*done*/) {}
    /// Receives complete lines that say why pictures were drawn rather than reused.
    virtual void on_explanation(const std::string& /*reasons*/) {}
    virtual void on_film_finished(const FinishedFilm& /*film*/) {}
    /// A file for another renderer has been written, for which nothing was drawn.
    virtual void on_scene_exported(const std::string& /*path*/, std::int64_t /*frames*/) {}
};

}  // namespace oscar::engine
