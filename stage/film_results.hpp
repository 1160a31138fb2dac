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

namespace oscar::inline stage {

inline constexpr std::int64_t max_frames = 1'000'000;
inline constexpr double max_fps = 240;

/// A file that a scene is exported to, for another renderer.
struct SceneExport {
    std::string path;
    std::uint32_t layer = 0;  ///< As in `Instance`.
};

/// What a script's own renderer has written.
struct TextExport {
    std::string pattern;  ///< A `NamePattern`.
    RecordFile records;   ///< One for each file if the name is numbered, and otherwise parts of the one file.
    /// What `begin!` and `end!` wrote. Of scenes that share a file, the first has its opening and the last
    /// its closing.
    std::string opening;
    std::string closing;
};

/// What one run of a scene leaves behind.
struct Reel {
    Timeline timeline;
    double fps = 24;
    std::int64_t frames = 0;
    SourceSpan scene_span;
    Identity identity = 0;  ///< The scene's identity.
    Size size;
    bool is_transparent = false;
    bool has_shutter = false;  ///< Whether any of its cameras ever has one.
    Soundtrack soundtrack;
    std::vector<Identity> cameras;                 ///< The cameras that its shots hold.
    std::map<Identity, std::vector<Knot>> clocks;  ///< The time of each liaison, where it changes.

    std::vector<SceneExport> scene_exports;
    std::vector<TextExport> text_exports;

    double duration() const { return static_cast<double>(frames) / fps; }
};

/// What one run of an editor leaves behind.
struct Edit {
    RecordFile frames;  ///< One archived `Composition` for each frame.
    std::int64_t frame_count = 0;
    Size size;
    double fps = 24;
    bool is_transparent = false;
    Soundtrack soundtrack;
    std::vector<std::shared_ptr<const Chart>> charts;
    std::vector<FilmFile> files;
};

/// All the reels and edits of a run. This is a service of the director, which scenes and editors add to as
/// they end.
struct FilmResults {
    std::vector<Reel> reels;
    std::vector<Edit> edits;

    bool has_film() const { return !reels.empty() || !edits.empty(); }
};

}  // namespace oscar::inline stage
