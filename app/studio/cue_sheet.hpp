#pragma once

// The lanes of the studio's timeline, found by watching which cues are active as the script runs.

#include <map>

#include "recorder/cut.hpp"

namespace oscar::classes {
class Cue;
}

namespace oscar::inline director {
class Director;
}

namespace oscar::app {

/// A row of the timeline. Its numbers are frames of the film.
struct Lane {
    std::string id;
    std::string label;
    std::vector<std::pair<std::int64_t, std::int64_t>> bars;  ///< The first and last frame of each bar.
    std::vector<std::int64_t> keys;
};

/// Notes when each cue is active, since a script may start and end them at any time.
class CueSheet {
public:
    /// Call after each tick.
    void record(Director& director);
    std::vector<Lane> lanes(const recorder::Cut& cut, const std::vector<Reel>& reels) const;

private:
    struct Entry {
        Lane lane;
        std::vector<Range> times;
        std::vector<double> keys;
        std::int64_t last_tick = 0;
    };

    void record(classes::Cue& cue, Director& director, int depth);

    /// Keyed by scene (0 for an editor) and cue (0 for the scene itself).
    std::map<std::pair<Identity, Identity>, Entry> entries_;
};

}  // namespace oscar::app
