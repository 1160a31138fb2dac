#pragma once

#include <optional>
#include <vector>

#include "stage/geometry/geometry_store.hpp"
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

    double duration() const { return static_cast<double>(frames) / fps; }
};

/// What the classes share while a script runs.
struct Production {
    /// From the command line. They win over the script.
    struct Overrides {
        std::optional<Size> size;
        std::optional<double> fps;
        std::optional<Quality> quality;
        std::optional<std::string> renderer;
    };

    GeometryStore& geometry;
    Overrides overrides;
    bool makes_film = true;
    bool is_checking = false;  ///< Every shot is composed, for its errors and warnings, but none is kept.
    bool has_bodies = false;   ///< Until a script makes one, physics costs nothing.
    std::vector<Reel> reels;

    /// Whether the script has data that is still arriving, so that it may be slow to end.
    bool is_live = false;
    /// Then this gets the shot of each frame as soon as it has been composed.
    std::function<void(Shot)> draw_ahead;

    std::vector<std::string> scenes_started;  ///< Their names, which may be empty.
    /// For the prompt: the scene that would get this place in that list stops the script after its first
    /// tick.
    std::optional<std::size_t> scene_to_hold;

    bool looks_at_shots() const { return makes_film || is_checking; }
};

}  // namespace oscar
