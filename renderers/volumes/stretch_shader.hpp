// Lights a packet's way through one volume. Light costs far more than a step does, and changes more slowly,
// so a few steps are joined into a stretch that is lit once, at its centre of weight.

#if defined(OSCAR_STRETCH_SHADER) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_STRETCH_SHADER
#undef OSCAR_STRETCH_SHADER
#else
#define OSCAR_STRETCH_SHADER
#endif

#include "renderers/volumes/volume_light.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// A step along a ray, and what it adds to the picture before it is lit.
struct VolumeStep {
    Floats from;
    Floats to;
    Medium seen;  ///< Its `extinction` is the share of the picture that the step makes.
    Floats value;
    Floats slope;  ///< How fast the value changes, in table entries for each stride.
};

class StretchShader {
public:
    /// With no `light`, colours stay as they are. No stretch is longer than `max_length`.
    StretchShader(const VolumeLight* light, bool are_labels, const Floats& max_length)
        : light_(light), are_labels_(are_labels), max_length_(max_length) {}

    HWY_INLINE void add(const VolumeStep& step, const Rays& rays, const GridRays& inside) {
        if (light_ == nullptr) {
            color_ = color_ + step.seen.color;
            return;
        }
        // On a ridge the field has no normal. So the step across one joins the stretch that leads up to it,
        // which then ends, and a stretch is lit where it is steep.
        const LaneMask is_on_ridge = abs(step.slope) < 0.35F * abs(slope_) && step.from == to_;
        const LaneMask is_past_ridge = step.slope * slope_ < 0 || was_on_ridge_;
        const LaneMask is_full =
            step.to - from_ > max_length_ || open_.seen.extinction + step.seen.extinction > max_weight;
        const LaneMask are_ending =
            step.seen.extinction > 0 && steps_ > 0 && !is_on_ridge &&
            (is_full || (are_labels_ ? step.value != open_.value : is_past_ridge && steps_ > 1));
        if (any_of(are_ending)) close(are_ending, rays, inside);

        const LaneMask are_seen = step.seen.extinction > 0;
        const Floats emphasis = choose(are_seen, step.seen.extinction * (1 + abs(step.slope)), 0);
        from_ = choose(steps_ > 0, from_, step.from);
        steps_ += choose(are_seen, 1, 0);
        to_ = choose(are_seen, step.to, to_);
        slope_ = choose(are_seen, step.slope, slope_);
        was_on_ridge_ = (are_seen && is_on_ridge) || (!are_seen && was_on_ridge_);
        open_ = {{open_.seen.color + step.seen.color, open_.seen.extinction + step.seen.extinction},
                 choose(are_seen, step.value, open_.value),
                 open_.emphasis + emphasis,
                 open_.moment + choose(are_seen, emphasis * (step.from + step.to) * 0.5F, 0)};
    }

    /// The light of all the steps.
    Vectors finish(const Rays& rays, const GridRays& inside) {
        close(steps_ > 0, rays, inside);
        shade_closed(rays, inside);
        return color_;
    }

private:
    static constexpr float max_weight = 0.15F;

    struct Stretch {
        Medium seen{Vec3f(0), 0};
        Floats value = 0;
        Floats emphasis = 0;
        Floats moment = 0;  ///< The sum of each step's emphasis times its distance.

        HWY_INLINE void clear(const LaneMask& lanes) { take(lanes, {{Vectors::all(0), 0}, 0, 0, 0}); }
        HWY_INLINE void take(const LaneMask& lanes, const Stretch& other) {
            seen = {choose(lanes, other.seen.color, seen.color),
                    choose(lanes, other.seen.extinction, seen.extinction)};
            value = choose(lanes, other.value, value);
            emphasis = choose(lanes, other.emphasis, emphasis);
            moment = choose(lanes, other.moment, moment);
        }
    };

    /// A closed stretch waits until its lane needs the room, so that most lanes have one to shade together.
    void close(const LaneMask& lanes, const Rays& rays, const GridRays& inside) {
        if (any_of(lanes && closed_.emphasis > 0)) shade_closed(rays, inside);
        closed_.take(lanes, open_);
        open_.clear(lanes);
        steps_ = choose(lanes, 0, steps_);
    }

    void shade_closed(const Rays& rays, const GridRays& inside) {
        const LaneMask lanes = closed_.emphasis > 0;
        if (none_of(lanes)) return;
        const Floats middle = choose(lanes, closed_.moment / closed_.emphasis, 0);
        const Vectors lit =
            light_->shade(closed_.seen, rays.origin + rays.direction * middle, inside.at(middle),
                          closed_.value, rays.direction.unit() * Floats(-1));
        color_ = color_ + choose(lanes, lit, Vec3f(0));
        closed_.clear(lanes);
    }

    const VolumeLight* light_;
    bool are_labels_;
    Floats max_length_;
    Vectors color_{Vec3f(0)};
    Stretch closed_;
    Stretch open_;
    // Of the open stretch.
    Floats from_ = 0;
    Floats steps_ = 0;
    Floats to_ = 0;
    Floats slope_ = 0;  ///< That of its last step.
    LaneMask was_on_ridge_{false};
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
