#pragma once

// SEGMENT, the base of an editor's cues that show something. It counts in whole frames from its own first
// one, so that its pictures are the same wherever it stands in the film.

#include "classes/common/conversions.hpp"
#include "classes/cues/core/cue.hpp"
#include "classes/scene/overlay_member.hpp"
#include "stage/composition.hpp"
#include "stage/soundtrack.hpp"

namespace oscar::classes {

class SceneCamera;
class Scene;

/// A scene that an edit shows.
struct SceneUse {
    Scene* scene;
    SceneCamera* camera;  ///< Null for the scene's own.
    Vec2 size_fraction;   ///< Fractions of the picture's width and height.
};

/// When what lies under a segment shows through it.
enum class Transparency : std::uint8_t {
    never,
    as_layer,  ///< By itself it is backed with a colour, as a logo is with black.
    always,
};

class Segment : public Cue {
public:
    static constexpr const char* class_name = "SEGMENT";

    /// This segment, and any that it contains.
    virtual std::vector<Segment*> with_descendants() { return {this}; }
    /// Appends the scenes that it shows. `size_fraction` is the part of the picture's sides that it is given.
    virtual void list_scenes(const Vec2& /*share*/, std::vector<SceneUse>& /*uses*/) const {}
    /// Called once its scenes have run. `outer_rate` is the rate of the panels around it.
    virtual void plan(double film_fps, Size film_size, double outer_rate);
    std::int64_t frames() const;
    /// Sets the clocks of scenes and liaisons to the moment that a frame shows.
    virtual void set_clocks(std::int64_t /*frame*/) const {}
    /// Appends the panes of a frame, with their overlays, inside `outer_area`. Unless it `is_over` something,
    /// its background fills all of that.
    void add_panes(std::int64_t frame, const Area& outer_area, bool is_over, std::vector<Pane>& panes) const;
    virtual void add_sounds(double /*start*/, Soundtrack& /*soundtrack*/) const {}
    /// The layer for a frame, with transitions, when the segment is given `count` frames in all.
    Layer layer(std::int64_t frame, std::int64_t count, bool is_over) const;
    /// Known once it has been planned.
    virtual Transparency transparency() const = 0;
    /// Whether it now leaves nothing of the lower layers to be seen, apart from its transitions.
    bool covers_frame() const;
    /// What scripts read as its `area`, so that a cue can start from one that was never set.
    std::vector<double> area_sides() const;
    void set_area(const std::optional<std::vector<double>>& sides) { area.set(sides); }
    /// Whether any of its area lies in the picture.
    bool is_in_view() const;
    /// Whether something else decides what it shows, so that it has no length of its own.
    virtual bool follows_another() const { return false; }
    /// The segment's area, relative to the area that it is given.
    Area own_area() const;
    /// How many frames overlap the previous cue.
    std::int64_t overlap_frames() const { return frames_in(std::max(dissolve(), wipe())); }

    void prepare() override;

    Slot<double> dissolve;
    Slot<double> wipe;
    Slot<Side> wipe_from;
    Slot<double> fade_in;
    Slot<double> fade_out;
    Slot<std::optional<std::vector<double>>> area;
    Slot<double> opacity{1};
    Slot<std::optional<Anchor>> inset;
    Slot<double> inset_size{0.3};
    Slot<Refs<OverlayMember>> cast;
    Slot<Value> label;

    bool is_listed = false;  ///< Among an editor's own cues.
    bool is_in_panels = false;

protected:
    /// The panes of a frame. The first covers `outer_area`, and the segment's overlays go on the last. With
    /// `is_over`, what is transparent gets no backing.
    virtual std::vector<Pane> own_panes(std::int64_t frame, const Area& outer_area, bool is_over) const = 0;
    /// The content's aspect ratio, or nothing if it can take any shape.
    virtual std::optional<double> own_aspect() const { return std::nullopt; }
    /// Frames for each second of its own clock, which all its times are on.
    double fps() const { return fps_; }
    /// Seconds of the segment's clock for each second of the film.
    double total_rate() const { return total_rate_; }
    double film_aspect() const { return film_size_.aspect(); }
    std::int64_t frames_in(double seconds) const { return std::llround(seconds * fps_); }

private:
    /// Its `area` or its inset's, as the slots have it.
    Area stated_area() const;

    double fps_ = default_fps;
    double total_rate_ = 1;
    Size film_size_;
    Vec2 planned_corner_{0};
};

}  // namespace oscar::classes
