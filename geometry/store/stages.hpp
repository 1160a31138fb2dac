#pragma once

// Caches what a run's recipes make on the way: prepared steps, and results at cache points. Each *stage* of a
// recipe has a cache of its own, so that the large meshes of one cannot push out what another needs for the
// same frame. Any thread may call it.

#include <atomic>

#include "geometry/store/memory_shares.hpp"
#include "stage/data/geometry.hpp"
#include "stage/recipe.hpp"

namespace oscar::geometry {

/// Names the stage that these operations make of a run. Their values do not count, so that a cut which moves
/// stays one stage.
Digest stage_of(const RunSource& run, std::span<const Operation> operations);

class Stages {
public:
    /// The newest `needed` results of the stage stay, however large they are.
    template <class Make>
    GeometryPtr get(const Digest& stage, std::size_t needed, const Digest& key, const Make& make) {
        return find(stage, needed)->results.get(key, make);
    }
    /// From now on, at least so many of the stage's results stay.
    void keep(const Digest& stage, std::size_t needed) { find(stage, needed); }

private:
    struct Stage {
        mutable Cache results{limits_for(1)};
        mutable std::atomic<std::size_t> needed = 1;

        /// Its results count for themselves.
        static std::size_t bytes() { return 0; }
    };

    static constexpr std::size_t max_stages = 24;

    std::shared_ptr<const Stage> find(const Digest& stage, std::size_t needed);

    Cache stages_{{.always_held = max_stages, .max_held = max_stages}};
};

}  // namespace oscar::geometry
