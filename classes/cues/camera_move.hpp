#pragma once

// CAMERA_MOVE, the base of FOLLOW, FLY and FRAMING, and the spring that smooths their motion.

#include "classes/cues/core/cue.hpp"
#include "classes/scene/scene_camera.hpp"

namespace oscar::classes {

class CameraMove : public Cue {
public:
    static constexpr const char* class_name = "CAMERA_MOVE";

    Slot<Ref<SceneCamera>> camera;
    Slot<Value> target;

protected:
    SceneCamera& moved_camera();
    /// The target's world position. Nothing if there is no target, or it has been deleted.
    std::optional<Vec3> target_position() const;

    void on_progress() override = 0;
};

/// The camera that a cue has been given, or else the running scene's.
SceneCamera& camera_to_move(const Cue& cue, const Slot<Ref<SceneCamera>>& camera);

/// A critically damped spring, solved exactly for each tick.
template <class T>
struct Spring {
    T step(const T& from, const T& goal, double seconds, double lag) {
        if (lag == 0) return goal;
        const double stiffness = 2 / lag;
        const T offset = from - goal;
        const T pull = (velocity + stiffness * offset) * seconds;
        const double decay = std::exp(-stiffness * seconds);
        velocity = (velocity - stiffness * pull) * decay;
        return goal + (offset + pull) * decay;
    }

    T velocity{0};
};

}  // namespace oscar::classes
