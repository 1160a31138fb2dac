#include <fmt/core.h>

#include "classes/data/liaison.hpp"
#include "classes/scene/scene_camera.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "formats/mechanisms/pose_log.hpp"
#include "liaisons/common/file_liaison.hpp"

namespace oscar::liaisons {
namespace {

/// Which of a logged body's axes looks forward, and which is up.
enum class CameraAxes : std::uint8_t { optical, opengl, robot };
std::vector<std::string> names_of(CameraAxes /*tag*/) {
    return {"optical", "opengl", "robot"};
}

class Poses final : public FileLiaison {
public:
    static constexpr const char* class_name = "POSES";

    std::span<const double> known_times() const override { return log().times; }
    bool is_open() const override { return has_data() && reader_->is_open(); }
    std::string time_unit() const override {
        return has_data() && !waits_for_stream() && log().counts_frames ? "frame" : "s";
    }
    bool pull() const override { return reader_->pull(); }
    std::optional<classes::LogClock> log_clock() const override {
        if (log().counts_frames) return std::nullopt;
        return classes::LogClock{log().clock_origin, data_name().stream != 0};
    }
    bool is_seen_among(const std::vector<classes::Actor*>& actors) const override {
        if (camera() != nullptr) return true;
        const classes::Actor* driven = driven_actor();
        return driven != nullptr && driven->is_shown() &&
               std::find(actors.begin(), actors.end(), driven) != actors.end();
    }

    void prepare() override {
        if (!has_data()) return;
        if (std::exchange(waits_for_actor_, false) || waits_for_stream()) move_actor();
        if (classes::Actor* driven = driven_actor();
            driven != nullptr && (is_played() || leader.is_set() || time.is_bound())) {
            const auto [first, last] = played_steps();
            for (std::size_t row = first; row <= last; ++row) driven->travel_bounds.add(log().positions[row]);
        }
    }

    formats::Inspection inspect() const override {
        formats::Inspection found =
            inspect_times("poses", log().is_kitti ? "KITTI" : "pose log", time_unit());
        found.points = 1;
        found.bounds.add(log().positions[found.step]);
        return found;
    }
    Starter starter() const override {
        Bounds path;
        for (const Vec3& position : log().positions) path.add(position);
        const double size = path.radius() > 0 ? path.radius() / 6 : 1;
        Starter script{.name = "log", .settings = "actor= body", .up = log().is_kitti ? "-y" : "z"};
        script.lines = {
            "-- A stand-in for what moved, longest along its own x. A MODEL can take the BOX's place.",
            fmt::format(
                "ACTOR new: body modeler= [BOX new! size= ({:.2g}, {:.2g}, {:.2g})] color= \"tomato\";", size,
                size / 2, size / 5)};
        script.lines.emplace_back("TRAIL new: path of= body;");
        script.play(*this, time_unit());
        return script;
    }

    void set_actor(const Ref<classes::CastMember>& driven) {
        if (!driven.is_unresolved() && driven.get() != nullptr &&
            dynamic_cast<classes::Actor*>(driven.get()) == nullptr &&
            dynamic_cast<classes::SceneCamera*>(driven.get()) == nullptr)
            throw wrong_type("`actor=`", "an ACTOR or a CAMERA", driven.value());
        actor.set(driven);
        if (has_data()) apply();
    }
    void set_axes(CameraAxes chosen) {
        axes.set(chosen);
        if (has_data()) apply();
    }
    void set_order(std::optional<formats::QuaternionOrder> chosen) {
        order.set(chosen);
        if (has_data()) apply();
    }

    Vec3 position() const {
        const auto [row, fraction] = shown_moment();
        return fraction > 0 ? glm::mix(log().positions[row], log().positions[row + 1], fraction)
                            : log().positions[row];
    }
    Quat quaternion() const {
        if (log().quaternions.empty()) return {1, 0, 0, 0};
        const auto [row, fraction] = shown_moment();
        const Quat from = log().rotation(row, order());
        return fraction > 0 ? slerp(from, log().rotation(row + 1, order()), fraction) : from;
    }

    Slot<Ref<classes::CastMember>> actor;
    Slot<CameraAxes> axes;
    Slot<std::optional<formats::QuaternionOrder>> order;

private:
    const formats::PoseLog& log() const {
        data_name();  // for its error
        return reader_->log();
    }

    DataName open(const DataName& data) override {
        auto opened = formats::read_poses(files_of(data), data.stream != 0, director().notices);
        if (data.stream == 0) opened->log();
        reader_ = std::move(opened);
        return data;
    }

    void apply() override {
        if (!waits_for_stream()) move_actor();
    }

    classes::Actor* driven_actor() const { return dynamic_cast<classes::Actor*>(actor().get()); }
    classes::SceneCamera* camera() const { return dynamic_cast<classes::SceneCamera*>(actor().get()); }

    void move_camera(classes::SceneCamera& driven_camera) const {
        const std::array forward_and_up{std::pair(Vec3(0, 0, 1), Vec3(0, -1, 0)),
                                        std::pair(Vec3(0, 0, -1), Vec3(0, 1, 0)),
                                        std::pair(Vec3(1, 0, 0), Vec3(0, 0, 1))};
        const auto& [forward, up] = forward_and_up.at(static_cast<std::size_t>(axes()));
        const double distance = glm::distance(driven_camera.position(), driven_camera.focal_point());
        driven_camera.position.set(position());
        if (log().quaternions.empty()) return;
        driven_camera.focal_point.set(position() + quaternion() * forward * (distance > 0 ? distance : 1));
        driven_camera.set_view_up({quaternion() * up});
    }

    void move_actor() {
        waits_for_actor_ = actor().is_unresolved();
        if (waits_for_actor_) return;
        if (classes::SceneCamera* driven_camera = camera()) return move_camera(*driven_camera);
        classes::Actor* driven = driven_actor();
        if (driven == nullptr) return;
        if (at_end() == classes::EndRule::hide) driven->visible.set(!is_hidden());
        driven->position.set(position());
        if (!log().quaternions.empty()) driven->set_quaternion(quaternion());
    }

    std::shared_ptr<formats::PoseSource> reader_;
    bool waits_for_actor_ = false;
};

}  // namespace

void declare_poses(Director& director) {
    ClassBuilder<Poses>(
        director, "FILE_LIAISON",
        "Moves an actor or a camera by a log: TUM, KITTI, EuRoC, or columns that a header names.")
        .slot("actor", &Poses::actor, &Poses::actor, &Poses::set_actor,
              "The actor or the camera that it moves.")
        .slot("camera", &Poses::actor, &Poses::actor, &Poses::set_actor, "The same as `actor`.")
        .slot("camera_axes", &Poses::axes, &Poses::axes, &Poses::set_axes,
              "Whether a camera looks along the logged z with y down, along -z with y up, or along x with z "
              "up.")
        .slot("quaternion_order", &Poses::order, &Poses::order, &Poses::set_order,
              "With nil, as the header says, or else w last.")
        .method("position?", &Poses::position, "The logged position at `time`.")
        .method("quaternion?", &Poses::quaternion, "The logged rotation at `time`, as (w, x, y, z).");
    IdleRules<Poses>(director).only_if(
        {"camera_axes"},
        [](Poses& one) { return dynamic_cast<classes::SceneCamera*>(one.actor().get()) != nullptr; },
        "it moves no camera");
}

}  // namespace oscar::liaisons
