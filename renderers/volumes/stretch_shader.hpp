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
    Floats rise;  ///< The change of the value, in table entries.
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
        // At a ridge the field has no normal. So a stretch ends there, and is lit where it is steep.
        const LaneMask is_past_ridge = step.rise * rise_ < 0 && steps_ > 1;
        const LaneMask are_ending =
            step.seen.extinction > 0 && steps_ > 0 &&
            (step.to - from_ > max_length_ || open_.seen.extinction + step.seen.extinction > max_weight ||
             (are_labels_ ? step.value != open_.value : is_past_ridge));
        if (any_of(are_ending)) close(are_ending, rays, inside);

        const LaneMask are_seen = step.seen.extinction > 0;
        const Floats emphasis = choose(are_seen, step.seen.extinction * (1 + abs(step.rise)), 0);
        from_ = choose(steps_ > 0, from_, step.from);
        steps_ += choose(are_seen, 1, 0);
        rise_ = choose(are_seen, step.rise, rise_);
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

        void take(const LaneMask& lanes, const Stretch& other) {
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
        open_.take(lanes, Stretch());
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
        closed_ = Stretch();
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
    Floats rise_ = 0;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
