#pragma once

// What the scenes and the editors of a script leave behind. It is plain data, and enough to shoot the film
// once the script's objects are gone.

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/curves.hpp"
#include "base/source.hpp"
#include "stage/film_file.hpp"
#include "stage/record_file.hpp"
#include "stage/soundtrack.hpp"
#include "stage/timeline.hpp"

namespace oscar {

inline constexpr std::int64_t most_frames = 1'000'000;
inline constexpr double most_fps = 240;

/// What one run of a scene leaves behind.
struct Reel {
    Timeline timeline;
    double fps = 24;
    std::int64_t frames = 0;
    Place scene;
    Identity identity = 0;  ///< The scene's.
    Size size;
    bool is_transparent = false;
    Soundtrack soundtrack;
    std::vector<Identity> cameras;                 ///< That its shots hold.
    std::map<Identity, std::vector<Knot>> clocks;  ///< The time of each liaison, where it changes.

    std::vector<std::string> files;  ///< That it is written to, for other renderers.

    double duration() const { return static_cast<double>(frames) / fps; }
};

/// What one run of an editor leaves behind.
struct Edit {
    RecordFile frames;  ///< Each a Composition.
    std::int64_t frame_count = 0;
    Size size;
    double fps = 24;
    bool is_transparent = false;
    Soundtrack soundtrack;
    std::vector<std::shared_ptr<const Chart>> charts;
    std::vector<FilmFile> files;
};

}  // namespace oscar
