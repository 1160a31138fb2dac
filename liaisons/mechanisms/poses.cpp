#include "base/notices.hpp"
#include "classes/data/liaison.hpp"
#include "director/objects/class_builder.hpp"
#include "liaisons/mechanisms/pose_log.hpp"
#include "stage/data/step_times.hpp"

namespace oscar {
namespace {

class Poses final : public Liaison {
public:
    static constexpr const char* class_name = "POSES";

    std::span<const double> times() const override { return log().times; }
    bool has_data() const override { return !file().path.empty(); }
    bool is_seen_among(const std::vector<Actor*>& actors) const override {
        const Actor* driven = actor().get();
        return driven != nullptr && driven->is_shown() &&
               std::find(actors.begin(), actors.end(), driven) != actors.end();
    }

    void prepare() override {
        if (!has_data()) return;
        if (std::exchange(waits_for_actor_, false)) apply();
        if (Actor* driven = actor().get();
            driven != nullptr && (is_played() || leader.is_set() || time.is_bound())) {
            const auto [first, last] = played_steps();
            for (std::size_t row = first; row <= last; ++row) driven->travel.add(log().positions[row]);
        }
    }

    void open(const FileName& name) {
        log_ = std::make_shared<const PoseLog>(PoseLog::read(name.path));
        for (const Error& warning : log_->warnings) director().notices.warn(warning);
        file.set(name);
        start_over();
    }
    void set_actor(const Ref<Actor>& driven) {
        actor.set(driven);
        if (has_data()) apply();
    }
    void set_order(std::optional<QuaternionOrder> chosen) {
        order.set(chosen);
        if (has_data()) apply();
    }

    Vec3 position() const {
        const auto [row, fraction] = moment_at(times(), shown_time());
        return fraction > 0 ? glm::mix(log().positions[row], log().positions[row + 1], fraction)
                            : log().positions[row];
    }
    Quat quaternion() const {
        if (log().quaternions.empty()) return {1, 0, 0, 0};
        const auto [row, fraction] = moment_at(times(), shown_time());
        const Quat from = log().rotation(row, order());
        return fraction > 0 ? slerp(from, log().rotation(row + 1, order()), fraction) : from;
    }

    Slot<FileName> file;
    Slot<Ref<Actor>> actor;
    Slot<std::optional<QuaternionOrder>> order;

private:
    const PoseLog& log() const {
        if (!has_data()) throw needs_file();
        return *log_;
    }

    void apply() override {
        waits_for_actor_ = actor().is_unmade();
        Actor* driven = waits_for_actor_ ? nullptr : actor().get();
        if (driven == nullptr) return;
        driven->position.set(position());
        if (!log().quaternions.empty()) driven->set_quaternion(quaternion());
    }

    std::shared_ptr<const PoseLog> log_;
    bool waits_for_actor_ = false;
};

}  // namespace

void declare_poses(Director& director) {
    ClassBuilder<Poses>(
        director, "LIAISON",
        "Moves an actor by a log of rows `t x y z qx qy qz qw`, or of columns that a header names.")
        .slot("file", &Poses::file, &Poses::file, &Poses::open,
              "The log. Clock stamps become seconds from the first.")
        .slot("actor", &Poses::actor, &Poses::actor, &Poses::set_actor, "What it moves.")
        .slot("quaternion_order", &Poses::order, &Poses::order, &Poses::set_order,
              "With nil, as the header says, or else w last.")
        .method("position?", &Poses::position, "The logged position at `time`.")
        .method("quaternion?", &Poses::quaternion, "The logged rotation at `time`, as (w, x, y, z).");
}

}  // namespace oscar
