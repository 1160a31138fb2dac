#pragma once

// A silent run of the script that is taken as far as the frame that the studio shows, and left paused there
// so that its objects can be inspected. It only goes forward; an earlier frame takes a new one.

#include <set>

#include "app/studio/run_result.hpp"

namespace oscar::app {

class PreviewRun {
public:
    /// The moment that is to be reached.
    struct Goal {
        Identity scene = 0;
        /// An editor instead of a scene, from 1. With neither, the end of the script.
        std::size_t editor = 0;
        double time = 0;

        bool operator==(const Goal&) const = default;
    };
    enum class Progress : std::uint8_t { approaching, reached, past };

    PreviewRun(const RunResources& resources, const std::shared_ptr<const Source>& script,
               const Goal& first_goal);

    /// Plays one more tick, or the rest of the script if there is none.
    void advance();
    Progress progress(const Goal& goal) const;
    engine::Run& run() { return run_; }

private:
    Notices silent_notices_;
    Output output_;
    engine::Run run_;
    Goal first_goal_;
    std::set<Identity> scenes_seen_;
};

}  // namespace oscar::app
