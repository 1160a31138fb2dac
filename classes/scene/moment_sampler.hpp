#pragma once

// In a replay, evaluates a scene for the moments between its ticks that the film has asked for. Clocks, cues,
// data, physics and bindings all go to such a moment, in a `Trial`. No script or action runs.

#include "classes/scene/scene_physics.hpp"
#include "stage/moment_requests.hpp"

namespace oscar::classes {

class Liaison;
class Scene;
class ShotComposer;

/// In a trial, takes the running scene's clocks and cues to a fraction of the coming tick.
void go_to_moment(Scene& scene, double fraction);

class MomentSampler {
public:
    /// `requests` must have moments of this scene.
    MomentSampler(Scene& scene, ShotComposer& composer, MomentRequests& requests);

    /// Takes the place of the physics' own `advance`, from this tick to the next.
    void advance(ScenePhysics& physics, double seconds);

private:
    /// The present point of each curve of each live plot.
    using PlotPoints = std::map<Identity, std::vector<Vec2>>;
    struct Look {
        Shot shot;
        PlotPoints points;
    };

    void sample_tick(ScenePhysics& physics, double seconds);
    /// Evaluates the scene for a fraction of the coming tick. Nothing once that has failed.
    std::optional<Look> look_at(double fraction);
    Look look();
    void move_ticked_data(double time) const;
    void add_plot_samples(const std::vector<Look>& frames, const PlotPoints& before, const PlotPoints& after);
    void fail(Diagnostic reason);
    void finish();

    Scene& scene_;
    ShotComposer& composer_;
    MomentRequests& requests_;
    Reel& reel_;
    std::map<std::size_t, MomentRequests::Times> after_tick_;
    std::map<Identity, std::vector<std::vector<Chart::Sample>>> plot_samples_;
    bool is_done_ = false;
};

}  // namespace oscar::classes
