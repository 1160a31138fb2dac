#include "renderers/lines/outline_crossings.hpp"

#include "base/for_each_block.hpp"
#include "base/interrupt.hpp"

// Every test gives a fraction and not a verdict, so that a line fades as a shape turns or shrinks.

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

// The cosines of the bends at which a crease starts to show, 28 degrees, and is whole, 38 degrees.
constexpr float faint_crease = 0.883F;
constexpr float whole_crease = 0.788F;
/// The radii, in widths of a line, between which the outline of a sphere or a stick fades in. Among other
/// spheres one needs to be larger, or a crowd of them would be all ink.
constexpr Vec2f lone_radii(0.7F, 1.7F);
constexpr Vec2f crowded_radii(2, 5);

float fade_in(const Vec2f& range, float value) {
    return std::clamp((value - range.x) / (range.y - range.x), 0.0F, 1.0F);
}

Vec3f normal_of(const OutlineSample& sample) {
    return Vec3f(sample.normal(0), sample.normal(1), sample.normal(2)) / 127.0F;
}

/// From their distance, which rounding changes less than their product.
float bend_cosine(const OutlineSample& a, const OutlineSample& b) {
    const Vec3f change = normal_of(a) - normal_of(b);
    return 1 - glm::dot(change, change) / 2;
}

class CrossingFinder {
public:
    CrossingFinder(const Surfaces& surfaces, const OutlineScale& scale, const OutlineSamples& samples,
                   OutlineLayer layer)
        : surfaces_(surfaces),
          scenery_(surfaces.scenery),
          samples_(samples),
          layer_(layer),
          scale_(scale),
          steps_(scale.spacing + Vec2f(0.25F, 1.25F) * scale.detail),
          cliff_(12 * scale.detail + 8 * scale.width) {}

    void find_in_row(int row, std::vector<Crossing>& found) const {
        const std::ptrdiff_t first = std::ssize(found);
        for (glm::ivec2 block(0, row); block.x < samples_.blocks.x; ++block.x) {
            if (!samples_.is_filled(layer_, block) && !samples_.is_filled(layer_, block + glm::ivec2(1, 0)) &&
                !samples_.is_filled(layer_, block + glm::ivec2(0, 1)))
                continue;
            const std::array<OutlineBlock, 3> near = samples_.block_at(layer_, block);
            for (int axis = 0; axis < 2; ++axis) {
                for (unsigned rest = bits_of(may_cross(near[0], near[1 + axis])); rest != 0;
                     rest &= rest - 1) {
                    const int lane = std::countr_zero(rest);
                    const glm::ivec2 own(lane % SampleGrid::block.x, lane / SampleGrid::block.x);
                    add_crossing(block * SampleGrid::block + own, axis, found);
                }
            }
        }
        std::sort(found.begin() + first, found.end(), [](const Crossing& a, const Crossing& b) {
            return std::tie(a.sample.y, a.sample.x, a.axis) < std::tie(b.sample.y, b.sample.x, b.axis);
        });
    }

private:
    /// A sample, and the way from it that leads off the crossing.
    struct Side {
        OutlineSample sample;
        glm::ivec2 place;
        glm::ivec2 away;
    };

    /// Rules out nearly all pairs, a packet at a time.
    HWY_INLINE LaneMask may_cross(const OutlineBlock& a, const OutlineBlock& b) const {
        const Floats jump = abs(a.depth - b.depth);
        const Floats pixel = scenery_.pixel_size * perspective_scale(scenery_, -min(a.depth, b.depth));
        const Floats lift = jump * to_floats(choose(a.depth > b.depth, a.facing(), b.facing()));
        Floats change = 0;
        for (int axis = 0; axis < 3; ++axis) {
            const Floats along = to_floats(a.normal(axis) - b.normal(axis));
            change += along * along;
        }
        constexpr auto crowded = static_cast<int>(
            std::lerp(crowded_radii.x, crowded_radii.y, least_evidence) * OutlineSample::radius_steps);
        const LaneMask are_crowded = a.is_ball() && b.is_ball() && max(a.radius(), b.radius()) < crowded;
        return (a.instance() != b.instance() || lift > pixel * (127 * steps_.x) ||
                change > 2 * (1 - faint_crease) * 127 * 127) &&
               (!are_crowded || jump > pixel * cliff_);
    }

    void add_crossing(glm::ivec2 place, int axis, std::vector<Crossing>& found) const {
        const glm::ivec2 step(1 - axis, axis);
        if (place.x + step.x >= samples_.extent.x || place.y + step.y >= samples_.extent.y) return;
        Side near{samples_.at(layer_, place), place, -step};
        Side far{samples_.at(layer_, place + step), place + step, step};
        if (far.sample.depth < near.sample.depth) std::swap(near, far);
        const float opacity = opacity_of(near, far);
        if (opacity <= 0) return;
        const float parted = step_between(near.sample, far.sample);
        // Where two things only touch, the smaller decides.
        const float room =
            std::min(room_on(near.sample, far.sample), std::max(room_on(far.sample, near.sample), parted));
        float evidence = near.sample.is_ball() && room < 1 ? rim_of_crowd(near, far) : 0;
        if (room <= least_evidence && evidence <= 0) return;
        const bool is_one = near.sample.instance() == far.sample.instance();
        const float line = is_one && parted < 1 ? std::max(parted, crease_between(near, far)) : 1;
        evidence = std::max(evidence, room * line);
        if (evidence > 0)
            found.push_back(
                {place, axis, evidence, opacity, is_one ? boldness_of(near.sample, far.sample, parted) : 1});
    }

    /// A shallow crease or a low step must be longer to show, or a rough surface would be full of scratches.
    float boldness_of(const OutlineSample& near, const OutlineSample& far, float parted) const {
        const float bold = parted >= 1 ? fade_in(Vec2f(2, 8) * scale_.detail, lift_of(near, far))
                                       : fade_in({0.7F, 0.1F}, bend_cosine(near, far));
        return std::lerp(0.25F, 1.0F, bold);
    }

    OutlineSample beyond(const Side& side, int count) const {
        return samples_.at(layer_, side.place + side.away * count);
    }
    float pixel_at(const OutlineSample& sample) const {
        return scenery_.pixel_size * scenery_.perspective_scale(-sample.depth);
    }
    Vec3f position_of(const OutlineSample& sample, glm::ivec2 place) const {
        const Vec2f across = scenery_.unproject((Vec2f(place) + 0.5F) * scale_.spacing);
        return {across * scenery_.perspective_scale(-sample.depth), -sample.depth};
    }

    /// The lines of a see-through thing are as faint as it is, and it dims those behind it.
    float opacity_of(const Side& near, const Side& far) const {
        if (!surfaces_.has_veils()) return 1;
        if (layer_ == OutlineLayer::solid)
            return 1 - veil_opacity_of(surfaces_, samples_.at(OutlineLayer::front, near.place));
        const float nearer = veil_opacity_of(surfaces_, near.sample);
        return nearer > 0 ? nearer : veil_opacity_of(surfaces_, far.sample);
    }

    /// How many pixels the nearer sample stands off the plane of the farther. On one plane, however slanting,
    /// it seems to do so by at most the samples' spacing, and on a convex surface by less.
    float lift_of(const OutlineSample& near, const OutlineSample& far) const {
        return (far.depth - near.depth) * static_cast<float>(far.facing()) / (127 * pixel_at(near));
    }

    float step_between(const OutlineSample& a, const OutlineSample& b) const {
        if (a.instance() == 0 || b.instance() == 0) return 1;
        return fade_in(steps_, a.depth < b.depth ? lift_of(a, b) : lift_of(b, a));
    }

    /// Whether a sphere or a stick is large enough to have an outline beside another sample.
    static float room_on(const OutlineSample& own, const OutlineSample& other) {
        return fade_in(own.is_ball() && other.is_ball() ? crowded_radii : lone_radii,
                       static_cast<float>(own.radius()) / OutlineSample::radius_steps);
    }

    /// Spheres that are too small for outlines have one together, where a mass of them stands out from afar.
    float rim_of_crowd(const Side& near, const Side& far) const {
        constexpr int probes = 4;
        const auto is_far = [&](const OutlineSample& sample) {
            return sample.depth - near.sample.depth > cliff_ * pixel_at(near.sample);
        };
        if (!is_far(far.sample)) return 0;
        const int stride = static_cast<int>(std::ceil(std::max(scale_.width, 1.0F) / scale_.spacing));
        int filled = 0;
        int clear = 0;
        for (int i = 1; i <= probes; ++i) {
            filled += is_far(beyond(near, i * stride)) ? 0 : 1;
            clear += is_far(beyond(far, i * stride)) ? 1 : 0;
        }
        return fade_in({1, probes}, static_cast<float>(filled)) *
               fade_in({0, probes - 1}, static_cast<float>(clear));
    }

    /// A crease is a bend in the shading that is much sharper than those beside it, so facets and tight
    /// curves make none.
    float crease_between(const Side& a, const Side& b) const {
        const float cosine = bend_cosine(a.sample, b.sample);
        if (cosine >= faint_crease) return 0;
        const float beside =
            std::max({bend_cosine(a.sample, beyond(a, 1)), bend_cosine(b.sample, beyond(b, 1)), -1.0F});
        const float sharp =
            fade_in({faint_crease, whole_crease},
                    std::cos(std::max(std::acos(std::max(cosine, -1.0F)) - 2 * std::acos(beside), 0.0F)));
        return sharp > 0 ? sharp * std::min(breadth_of(a, b), breadth_of(b, a)) : 0;
    }

    /// Whether the face on one side of a crease is wide enough to matter. Samples hit a narrow one only here
    /// and there, so it must not decide.
    float breadth_of(const Side& side, const Side& other) const {
        const float least = std::max(0.6F * scale_.width / scale_.spacing, 1.0F);
        const Vec2f wanted(least, least + 1.5F);
        OutlineSample last = side.sample;
        for (int count = 1; static_cast<float>(count) < wanted.y; ++count) {
            const OutlineSample next = beyond(side, count);
            const float breadth = fade_in(wanted, static_cast<float>(count));
            // A silhouette's line is there already.
            if (next.instance() != last.instance() || step_between(last, next) >= 1) return breadth;
            // It is the riser of a stair, whose height is the same whether or not a sample falls on it.
            if (bend_cosine(next, other.sample) > faint_crease) {
                const Vec3f rise = position_of(next, side.place + side.away * count) -
                                   position_of(other.sample, other.place);
                return std::max(breadth,
                                fade_in(steps_, std::abs(glm::dot(rise, normal_of(next))) / pixel_at(next)));
            }
            last = next;
        }
        return 1;
    }

    const Surfaces& surfaces_;
    const Scenery& scenery_;
    const OutlineSamples& samples_;
    OutlineLayer layer_;
    OutlineScale scale_;
    Vec2f steps_;  ///< The heights, in pixels, at which a step starts to show and is whole.
    float cliff_;  ///< The jump in depth, in pixels, that bounds a crowd of spheres.
};

}  // namespace

std::vector<Crossing> find_crossings(const Surfaces& surfaces, const OutlineScale& scale,
                                     const OutlineSamples& samples, OutlineLayer layer) {
    const CrossingFinder finder(surfaces, scale, samples, layer);
    const auto find_in = [&](Block rows) {
        check_interrupt();
        std::vector<Crossing> found;
        for (std::size_t row = rows.begin; row < rows.end; ++row)
            finder.find_in_row(static_cast<int>(row), found);
        return found;
    };
    std::vector<Crossing> all;
    for (const std::vector<Crossing>& some : map_blocks(samples.blocks.y, find_in, 8))
        all.insert(all.end(), some.begin(), some.end());
    return all;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
