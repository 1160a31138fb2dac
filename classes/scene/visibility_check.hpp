#pragma once

// Watches a scene's shots, to warn of a film that would come out empty.

#include <map>
#include <optional>

#include "base/error.hpp"
#include "stage/shot.hpp"

namespace oscar::classes {

class Actor;
class SceneCamera;
class Scene;

class VisibilityCheck {
public:
    /// `scene_camera` is null where the actors are framed automatically.
    void check_shot(const Shot& shot, const SceneCamera* scene_camera, const std::vector<Actor*>& actors);
    /// Gives the warnings, once the scene has ended.
    void warn(const Scene& scene) const;

private:
    /// By a camera's serial: why it sees nothing, or no warning once it has seen an actor.
    std::map<std::uint64_t, std::optional<Diagnostic>> warnings_;
    bool has_shown_anything_ = false;
    std::string actor_without_shape_;
};

}  // namespace oscar::classes
