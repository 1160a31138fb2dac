#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "base/curves.hpp"
#include "base/source.hpp"
#include "geometry/store/geometry_store.hpp"
#include "stage/film_file.hpp"
#include "stage/film_results.hpp"
#include "stage/soundtrack.hpp"
#include "stage/timeline.hpp"

namespace oscar {

/// Scenes that an editor needs, which start from the state at its `start!`. All but one such errand are done
/// by running the script again as far as that.
struct Errand {
    std::size_t editor = 0;  ///< How many were started before it.
    std::vector<std::pair<Identity, Size>> scenes;

    // Filled in by doing it.
    std::vector<Reel> reels;
    std::vector<Identity> used;  ///< The cues and the like that then need no warning.
    bool is_done = false;
};

/// What the classes share while a script runs.
struct Production : FilmResults {
    /// From the command line. They win over the script.
    struct Overrides {
        std::optional<Size> size;
        std::optional<double> fps;
        std::optional<Quality> quality;
        std::optional<std::string> renderer;
    };
    /// What only the layers above can do.
    struct Services {
        /// An error if it cannot be read.
        std::function<MediaInfo(const std::string& path)> probe;
        /// An error if it is not installed.
        std::function<void(const std::string& family)> check_font;
        std::function<std::vector<std::vector<Vec2>>(const LetterOrder&)> outline_letters;
        std::function<void(Errand&)> run_errand;
    };

    GeometryStore& geometry;
    Overrides overrides;
    Services services;
    bool makes_film = true;
    bool is_checking = false;  ///< Every shot is composed, for its errors and warnings, but none is kept.
    bool has_bodies = false;   ///< Until a script makes one, physics costs nothing.
    std::size_t editors_started = 0;
    Soundtrack* soundtrack = nullptr;  ///< Of the scene or the editor that is running.
    /// If the script is being run again: what for, and what to call on coming to that editor.
    Errand* errand = nullptr;
    std::function<void()> on_errand;

    /// Whether the script has data that is still arriving, so that it may be slow to end.
    bool is_live = false;
    /// Then this gets the shot of each frame as soon as it has been composed.
    std::function<void(Shot)> draw_ahead;
    /// When a tick of a scene or of an editor is over, and time has not yet moved on.
    std::function<void()> between_ticks;

    std::vector<std::string> scenes_started;  ///< Their names, which may be empty.
    /// For the prompt: the scene that would get this place in that list stops the script after its first
    /// tick.
    std::optional<std::size_t> scene_to_hold;

    bool looks_at_shots() const { return makes_film || is_checking; }
};

}  // namespace oscar
