#include "classes/cues/camera_move.hpp"
#include "classes/cues/core/cue.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/scene_camera.hpp"
#include "director/native/class_builder.hpp"

namespace oscar::classes {
namespace {

class Orbit final : public Cue {
public:
    static constexpr const char* class_name = "ORBIT";

    void prepare() override {
        Cue::prepare();
        if (!camera().is_unresolved()) moved_camera().will_orbit = true;
    }
    bool lasts_as_long_as_scene() const override { return !duration(); }

    Slot<Ref<SceneCamera>> camera;
    Slot<double> angle{360};
    Slot<double> elevation;
    Slot<std::optional<Direction>> axis;

private:
    static constexpr double default_length = 8;

    SceneCamera& moved_camera() const { return camera_to_move(*this, camera); }

    double natural_length() const override {
        const double rest = Scene::running(director()) != nullptr && !is_in_sequence()
                                ? Scene::running(director())->planned_end() * rate() - start()
                                : 0;
        return rest > time_tolerance ? rest : default_length;
    }

    void on_begin() override { last_fraction_ = 0; }

    bool enter_trial(bool /*begins*/) override {
        Trial::keep(last_fraction_);
        return true;
    }

    // Only the change since the last tick is applied, so other cues can move the same camera.
    void on_progress() override {
        const double reached = std::isfinite(length()) ? fraction() : elapsed() / default_length;
        const double change = reached - std::exchange(last_fraction_, reached);
        if (change == 0) return;
        SceneCamera& moved = moved_camera();
        if (const auto about = axis()) {
            moved.rotate_about(about->unit, angle() * change);
        } else if (angle() != 0) {
            moved.azimuth(angle() * change);
        }
        if (elevation() != 0) moved.elevation(elevation() * change);
    }

    double last_fraction_ = 0;
};

}  // namespace

void declare_orbit(Director& director) {
    ClassBuilder<Orbit>(
        director, "CUE",
        "Takes a camera round its focal point. With no duration it lasts as long as the rest "
        "of the scene, or 8 s. In a scene that ends with a stream, it goes `angle` in each 8 s.")
        .slot("camera", &Orbit::camera, "Unless set, the scene's camera, or a new one that frames the cast.")
        .slot("angle", &Orbit::angle, "How far it goes round, to the right.", {"degrees"})
        .slot("elevation", &Orbit::elevation, "How far it climbs on the way.", {"degrees"})
        .slot("axis", &Orbit::axis, "What it goes round. With nil, the camera's `view_up`.");
}

}  // namespace oscar::classes
