#pragma once

// SCENE, a stretch of film. `start!` plays it tick by tick, and leaves a Reel among the run's FilmResults.

#include <memory>
#include <set>

#include "classes/scene/scene_camera.hpp"
#include "classes/scene/scene_physics.hpp"
#include "director/director.hpp"
#include "director/parts.hpp"
#include "director/schedule.hpp"
#include "director/tick_cycle.hpp"
#include "stage/film_results.hpp"
#include "stage/shot.hpp"

namespace oscar::classes {

class OverlayMember;
class SceneRenderer;
class ShotComposer;
class Take;

class Scene final : public Awaitable {
public:
    static constexpr const char* class_name = "SCENE";

    /// The scene that is playing, or null between scenes.
    static Scene* running(const Director& director = Director::current());

    /// Plays its first tick, and gives a task that plays the others and pauses between them.
    Value start();
    /// Ends it before its next frame.
    void exit();
    /// The picture of the present moment.
    Shot snapshot();
    void add_time_to(Error& error) const { cycle_->add_time_to(error, director().schedule()); }
    /// The shot that the last tick has added to the film, ready to draw. Nothing between frames.
    std::optional<Shot> take_frame_shot();
    void set_fps(double rate);
    void set_background_image(const std::optional<FileName>& name);
    void set_ticks_per_frame(int ticks);
    void set_world(const Ref<ScenePhysics>& chosen);
    void set_duration(std::optional<double> seconds);
    bool is_over() const override { return has_run_ && running(director()) != this; }
    void on_made() override;
    void on_save(SaveInstructions& instructions) const override;
    void trace(Tracer& tracer) const override;

    // For cues, cameras and renderers, while it runs.

    double frames_per_second() const;
    Size picture_size() const;
    DrawContext draw_context() const;
    /// The picture's aspect ratio, less the width that a legend takes.
    double aspect_to_frame() const;
    /// The overlays in its cast, except those that belong to an editor.
    std::vector<OverlayMember*> overlays() const;
    /// For a scene that an editor has played in a branch (see run_brancher.hpp).
    void mark_as_run() { has_run_ = true; }
    /// The time of the last frame, or nothing if the scene has no duration.
    std::optional<double> last_frame_time() const;
    double seconds_to_next_frame() const;
    /// Its duration, or else the end of the last cue whose length is its own; 0 if there is neither, and
    /// infinite if it ends with a stream.
    double planned_end() const { return planned_end_; }
    /// The members of its cast that are a `T`.
    template <class T>
    std::vector<T*> cast_of() const {
        std::vector<T*> members = director().kept<T>();
        if (cast.is_set()) keep_only(members, cast().get(), first_new_serial_);
        return members;
    }
    /// Its current camera. If it has none, one that frames the cast is made, for this scene alone.
    SceneCamera& movable_camera();
    /// The camera that it looks through. Null if there is none, or the scene made that camera itself.
    SceneCamera* scripted_camera() const;
    void render(const SceneRenderer& renderer);
    void complete(const SceneRenderer& renderer);
    ShotComposer& composer() const { return *composer_; }

    /// Keeps the members that are listed, descend from a listed actor, or are as new as `first_new_serial`.
    template <class T, class Listed>
    static void keep_only(std::vector<T*>& members, const std::vector<Listed*>& listed,
                          std::uint64_t first_new_serial) {
        const auto is_among = make_descent_test({listed.begin(), listed.end()});
        std::erase_if(members, [&](const T* member) {
            // A part that is built anew is no newcomer, but goes with its builder.
            const Object* builder = rebuilder_of(*member);
            return (builder != nullptr ? builder->serial() : member->serial()) < first_new_serial &&
                   !is_among(*member);
        });
    }

    Slot<Refs<Object>> cues;
    Slot<Refs<CastMember>> cast;
    Slot<Ref<SceneCamera>> camera;
    Slot<Refs<SceneRenderer>> renderers;
    Slot<std::optional<double>> duration;
    Slot<double> fps{24};
    Slot<int> ticks_per_frame{1};
    Slot<Gradient> background{Gradient{{Color{Vec3(0.98, 0.985, 0.995)}, Color{Vec3(0.86, 0.88, 0.92)}}}};
    Slot<std::optional<FileName>> background_image;
    Slot<std::optional<double>> background_time;
    Slot<std::optional<double>> background_distance;
    Slot<std::optional<double>> ambient;
    Slot<std::optional<double>> fog;
    Slot<double> fog_start;
    Slot<std::optional<Color>> fog_color;
    Slot<Direction> up;
    Slot<Ref<ScenePhysics>> world;
    Slot<Ref<Scene>> continues;
    Slot<Ref<Take>> take;
    Slot<Action> script;
    Slot<Action> start_actions;
    Slot<Action> tick_actions;
    Slot<Action> end_actions;
    Slot<double> time;
    Slot<int> frame;
    /// The serials of the cameras that an editor will look through.
    std::set<std::uint64_t> extra_cameras;
    /// Set by the editor that starts it.
    std::optional<Size> pane_size;

private:
    static std::function<bool(const CastMember&)> make_descent_test(std::vector<const CastMember*> listed);

    void begin();
    /// Plays the next tick. False if the scene has ended instead.
    bool step();
    std::optional<std::int64_t> planned_frames() const;
    std::vector<Object*> checked_cues() const;
    void prepare();
    void end_tick();
    void advance_physics();
    void take_shot();
    void warn_of_static_data() const;

    bool has_run_ = false;
    std::uint64_t first_new_serial_ = 0;
    double planned_end_ = 0;
    std::vector<SceneRenderer*> renderers_;
    SceneCamera* own_camera_ = nullptr;
    ScenePhysics* physics_ = nullptr;
    Take* take_ = nullptr;
    std::shared_ptr<ShotComposer> composer_;
    std::shared_ptr<class MomentSampler> sampler_;  ///< Null unless this is a replay that has asked for one.
    std::shared_ptr<const TickCycle> cycle_;
};

}  // namespace oscar::classes
