#pragma once

// What an editor needs of the engine. Each of its scenes must start from the state at its `start!`, and
// objects cannot be copied back in time. So the last scene is played in the run itself, and each of the
// others in a branch: a second run that replays the script as far as this editor.

#include <optional>
#include <vector>

#include "stage/film_results.hpp"

namespace oscar::classes {

/// Scenes that are played one after another, since each `continues=` the one before.
struct SceneChain {
    std::size_t editor = 0;  ///< How many editors were started before the one that shows them.
    std::vector<std::pair<Identity, Size>> scenes;
};

struct BranchResult {
    std::vector<Reel> reels;
    std::vector<Identity>
        used;  ///< The cues and the like that the scenes have used, and that need no warning.
};

/// The engine implements this, and provides it as a service of the director.
class RunBrancher {
public:
    virtual ~RunBrancher() = default;

    /// Takes the branch that plays `chain` to its next pause, and opens it first if there is none. Gives its
    /// result once it has ended.
    virtual std::optional<BranchResult> advance_branch(const SceneChain& chain) = 0;

    /// Tells that an editor is starting. If this run is a branch that was opened for it, gives what the
    /// branch is to play before it calls `end_branch`. Otherwise null.
    virtual const SceneChain* reach_editor(std::size_t editor) = 0;
    virtual void end_branch(BranchResult result) = 0;
};

}  // namespace oscar::classes
