#pragma once

// CAMERA, as scripts see it. Moves made before a scene starts are recorded, and replayed once the scene's up
// and the bounds of its data are known.

#include <functional>

#include "classes/cast/actor.hpp"

namespace oscar::classes {

enum class ViewSide : std::uint8_t { front, back, left, right, top, bottom, corner };
inline std::vector<std::string> names_of(ViewSide /*tag*/) {
    return {"front", "back", "left", "right", "top", "bottom", "corner"};
}

class SceneCamera final : public CastMember {
public:
    static constexpr const char* class_name = "CAMERA";

    void on_made() override;
    void turn_on() override;
    void trace(Tracer& tracer) const override;
    void record_call(SentMessage sent) override;
    void on_save(SaveInstructions& instructions) const override;

    Camera view() const { return view_in(scene_up_()); }
    /// The view in a scene with this up vector, which the camera need not have been prepared for.
    Camera view_in(const Vec3& scene_up) const;
    /// Of two cameras, the one turned on later has the larger number.
    std::uint64_t turned_on_at() const { return turned_on_at_; }

    /// Recomputes a `frame:` and the moves so far, now that the scene and its data are known. A camera that
    /// was never placed frames the cast. It acts once in each scene.
    void prepare();

    Direction view_up() const;
    void set_view_up(const Direction& up);
    void set_focus(const Value& target);
    Vec3 direction() const { return -view().axes()[2]; }

    void frame(const Refs<Actor>& subject);
    void look_from(ViewSide side);
    /// Whether the slots give its final position, with no framing still to be computed.
    bool is_settled() const;
    void azimuth(double degrees);
    void elevation(double degrees);
    void roll(double degrees);
    void dolly(double factor);
    void pan(const Value& amount);
    /// Rotates the position and the up vector about an axis through the focal point.
    void rotate_about(const Vec3& axis, double degrees);

    Slot<Vec3> position{Vec3(0, 0, 10)};
    Slot<Vec3> focal_point{Vec3(0)};
    Slot<std::optional<Vec3>> chosen_up;
    Slot<double> view_angle{30};
    Slot<std::optional<Range>> clipping_range;
    Slot<bool> caps{true};
    Slot<bool> orthographic;
    Slot<double> shutter;
    Slot<double> aperture;
    Slot<Value> focus;

    /// Whether a cue of the scene will take it round its subject, so that framing must leave room.
    bool will_orbit = false;

private:
    using Move = std::function<void(SceneCamera&)>;
    using Placement = std::pair<Vec3, Vec3>;

    /// What moves change, besides the placement.
    struct Attitude {
        std::optional<Vec3> chosen_up;
        bool is_upside_down = false;
        Vec3 last_right{1, 0, 0};
    };

    Placement placement() const { return {position(), focal_point()}; }
    /// Applies a move. Before a scene, also records it for `prepare` to replay.
    void apply_move(const Move& move);
    void clear_moves();
    void clear_moves_if_placed();
    /// Goes back to the attitude before the recorded moves, but for an up that the script has set since.
    void restore_attitude();
    void fit(const Bounds& subject);
    std::optional<double> focus_depth() const;

    Slot<Vec3> scene_up_{Vec3(0, 1, 0)};
    Slot<bool> upside_down_;    ///< Whether it has gone over a pole.
    Vec3 last_right_{1, 0, 0};  ///< Keeps the picture steady right at a pole.
    std::uint64_t turned_on_at_ = 0;
    std::uint64_t prepared_in_run_ = 0;  ///< The schedule's run number.

    std::optional<Placement> explicit_placement_;  ///< Set by the script, before the recorded moves.
    Placement placement_after_moves_{Vec3(0, 0, 10), Vec3(0)};
    std::optional<Refs<Actor>> subject_;
    Bounds last_fitted_;
    std::vector<Move> moves_before_frame_;
    std::vector<Move> moves_;
    Attitude before_moves_;
    std::optional<Vec3> up_after_moves_;
};

}  // namespace oscar::classes
