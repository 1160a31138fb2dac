#pragma once

#include "app/studio/rushes.hpp"

namespace oscar {

/// Runs a script in silence as far as a moment of one of its scenes, and waits there, inside the run, so that
/// its objects can be looked at. Going back takes a new one.
class Rehearsal {
public:
    struct Goal {
        Identity scene = 0;
        std::size_t editor = 0;  ///< In place of a scene, from 1. With neither, the end of the script.
        double time = 0;

        bool operator==(const Goal&) const = default;
    };
    enum class Progress : std::uint8_t { on_the_way, there, past };

    /// `attend` is called after each tick, and then again and again unless the goal lies ahead. It may throw,
    /// and nothing else ends the run.
    [[noreturn]] static void run(Stock& stock, const std::shared_ptr<const Source>& script,
                                 const std::function<Goal()>& goal,
                                 const std::function<void(Progress)>& attend);
};

}  // namespace oscar
