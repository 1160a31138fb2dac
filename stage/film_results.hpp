#pragma once

// What a run of a script leaves behind: plain data from which any frame of its film can be drawn, without the
// script's objects.

#include <map>
#include <vector>

#include "base/curves.hpp"
#include "base/source.hpp"
#include "stage/film_file.hpp"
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

/// Scenes and editors add to it as they end, and find it as a service of the director.
struct FilmResults {
    std::vector<Reel> reels;
    std::vector<Edit> edits;

    bool has_film() const { return !reels.empty() || !edits.empty(); }
};

}  // namespace oscar
