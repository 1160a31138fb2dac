#pragma once

#include <map>
#include <optional>

#include "base/error.hpp"
#include "stage/shot.hpp"

namespace oscar {

class Actor;
class Camera;
class Scene;

/// Watches a scene's shots for a film that would come out empty.
class SightCheck {
public:
    /// `lens` is null where the actors are framed automatically.
    void look(const Shot& shot, const Camera* lens, const std::vector<Actor*>& actors);
    /// Once the scene has ended.
    void warn(const Scene& scene) const;

private:
    /// By a camera's serial: what kept it from seeing, or nothing once it has seen an actor.
    std::map<std::uint64_t, std::optional<Diagnostic>> blindness_;
    bool has_shown_anything_ = false;
    std::string actor_without_shape_;
};

}  // namespace oscar
