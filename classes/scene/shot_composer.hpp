#pragma once

// Turns the objects of a running scene into shots, and collects them in a reel.

#include <set>

#include "classes/scene/motion_path_tracker.hpp"
#include "classes/scene/text_writer.hpp"
#include "classes/scene/visibility_check.hpp"
#include "stage/film_results.hpp"
#include "stage/film_settings.hpp"

namespace oscar::classes {

class Actor;
class SceneCamera;
class Scene;
class SceneRenderer;
class Take;

class ShotComposer {
public:
    /// The first renderer chooses what goes into the shots, and others may add layers. The shots also go to
    /// `take`, unless that is null.
    ShotComposer(const Scene& scene, const std::vector<SceneRenderer*>& renderers, double fps, Take* take);

    /// The current camera, or null where the actors are framed automatically.
    SceneCamera* camera() const { return camera_of(renderer_); }
    /// That of any renderer, which is the first one's unless it has `cameras=`.
    SceneCamera* camera_of(const SceneRenderer& renderer) const;
    /// All that the renderers now look through.
    std::vector<SceneCamera*> cameras() const;
    /// Adds the present moment to the timeline, once.
    void shoot();
    /// See Scene::take_frame_shot.
    std::optional<Shot> take_frame_shot();
    /// A shot of the present moment. With no camera, it frames what has been seen so far.
    Shot snapshot();
    /// The same, but a shot with no camera gets none, and its plots get no charts.
    Shot compose();
    /// Sends the present frame's actors to the script's own renderers.
    void feed_writers();
    void finish_writers();
    /// Throws unless it is one of those.
    TextWriter& writer_of(const SceneRenderer& renderer);
    /// Gives the reel to the run's results, once the scene has come to its end.
    void submit_reel();

private:
    Camera automatic_camera() const;
    /// Returns the actor whose take gives the shot its setting, if there is one.
    const Actor* add_actors(const SceneRenderer& renderer, std::uint32_t layer, Shot& shot);
    void add_lights(const SceneRenderer& renderer, Shot& shot) const;
    void add_layers(Shot& shot);
    void add_surroundings(Shot& shot) const;
    void inherit_from_take(Shot& shot, const Take& take, const Mat4& placement);
    void record_clocks();
    void add_other_cameras(Shot& shot);
    std::vector<Actor*> actors_of(const SceneRenderer& renderer) const;

    const Scene& scene_;
    const SceneRenderer& renderer_;
    std::vector<const SceneRenderer*> layer_renderers_;
    std::vector<TextWriter> writers_;
    const FilmSettings& settings_;
    Take* take_;
    Reel reel_;
    std::optional<Shot> last_shot_;
    std::map<Identity, std::shared_ptr<const Chart>> replayed_charts_;
    std::int64_t last_tick_ = -1;
    double last_time_ = 0;
    std::set<Identity> overlays_shown_;
    Bounds auto_frame_bounds_;
    VisibilityCheck visibility_check_;
    MotionPathTracker motion_paths_;
    bool is_submitted_ = false;
};

}  // namespace oscar::classes
