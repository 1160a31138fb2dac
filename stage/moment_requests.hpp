#pragma once

// The moments between ticks that a film needs of its scenes. They are known only once the script has ended,
// so it is replayed, and each scene adds them to the reel that it left the first time.

#include <map>
#include <optional>

#include "base/diagnostic.hpp"
#include "stage/film_results.hpp"

namespace oscar::inline stage {

struct MomentRequests {
    /// Each time, and whether a frame shows it, rather than only a shutter.
    using Times = std::map<double, bool>;
    struct OfScene {
        Reel* reel = nullptr;
        std::map<std::size_t, Times> after_tick;
    };

    /// Does nothing for the time of a tick.
    void add(Reel& reel, double time, bool is_frame) {
        const std::optional<std::size_t> tick = reel.timeline.tick_before(time);
        if (!tick) return;
        OfScene& own = pending[reel.identity];
        own.reel = &reel;
        own.after_tick[*tick][time] |= is_frame;
    }

    std::map<Identity, OfScene> pending;  ///< A scene leaves once it has been dealt with.
    std::vector<Diagnostic> failures;     ///< Why a scene's moments stay blends.
};

}  // namespace oscar::inline stage
