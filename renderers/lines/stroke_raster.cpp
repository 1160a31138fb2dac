#include "renderers/lines/stroke_raster.hpp"

#include "renderers/raster/sample_grid.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// As `InkTile`, for a block of pixels.
struct Ink {
    static Ink none() { return {0, -far_away, 0, 0, Vec3f(0)}; }

    Floats alpha;
    Floats nearness;
    Floats veiled;
    Floats relief;
    Vectors color;
};

/// The integral of a step that is smoothed over half a pixel.
HWY_INLINE Floats soft_ramp(const Floats& x) {
    const Floats inside = min(max(x + 0.25F, Floats(0)), Floats(0.5F));
    return inside * inside + max(x - 0.25F, Floats(0));
}

/// How much of a pixel a band covers. `pitch` is how far apart, across the band, the pixels of a column or
/// a row lie. Filtering by a box of just that width gives every column the same ink, at any angle.
HWY_INLINE Floats band_coverage(const Floats& distance, float half_width, float pitch) {
    const Floats inside = half_width - distance;
    return (soft_ramp(inside + pitch / 2) - soft_ramp(inside - pitch / 2) -
            soft_ramp(inside + (pitch / 2 - 2 * half_width))) *
           (1 / pitch);
}

/// Depth shading goes less far where colours are the legend's, or the file's own.
float relief_of(const Scenery::SceneInstance& object) {
    if (object.instance->material.color_map) return 0.4F;
    return object.geometry->has_colors() ? 0.55F : 0.8F;
}

class StrokeRaster {
public:
    StrokeRaster(const Scenery& scenery, const SeenSurfaces& seen, glm::ivec2 corner)
        : scenery_(scenery),
          seen_(seen),
          corner_(corner),
          first_pixel_(glm::max(corner, 0)),
          last_pixel_(glm::min(Vec2f(corner + InkTile::side), 2.0F * scenery.centre) - 1.0F) {
        groups_.fill(untouched);
    }

    void draw(const Stroke& stroke) {
        const Vec2f low = glm::max(glm::ceil(stroke.low() - 0.5F), first_pixel_);
        const Vec2f high = glm::min(glm::floor(stroke.high() - 0.5F), last_pixel_);
        if (low.x > high.x || low.y > high.y) return;
        const glm::ivec2 first = (glm::ivec2(low) - corner_) / block;
        const glm::ivec2 last = (glm::ivec2(high) - corner_) / block;
        for (int y = first.y; y <= last.y; ++y) {
            for (int x = first.x; x <= last.x; ++x) {
                if (stroke.is_dot()) {
                    draw_dot(stroke, {x, y});
                } else {
                    draw_line(stroke, {x, y});
                }
            }
        }
    }

    void finish(InkTile& tile) const {
        tile.alpha.fill(0);
        for (int index = 0; index < blocks.x * blocks.y; ++index) {
            if (groups_[index] == untouched) continue;
            const Ink ink = merged(earlier_[index], current_[index]);
            const int first = index / blocks.x * block.y * InkTile::side + index % blocks.x * block.x;
            const auto store = [&](const Floats& lanes, InkTile::Channel& channel) {
                const Packet<float> values = from_lanes(lanes);
                for (int y = 0; y < block.y; ++y)
                    std::copy_n(&values[y * block.x], block.x, &channel[first + y * InkTile::side]);
            };
            store(ink.alpha, tile.alpha);
            store(ink.nearness, tile.nearness);
            store(ink.veiled, tile.veiled);
            store(ink.relief, tile.relief);
            for (int i = 0; i < 3; ++i) store(ink.color[i], tile.color[i]);
        }
    }

private:
    static constexpr glm::ivec2 block = SampleGrid::block;
    static constexpr glm::ivec2 blocks{InkTile::side / block.x, InkTile::side / block.y};
    static constexpr std::size_t block_count = static_cast<std::size_t>(blocks.x) * blocks.y;
    static constexpr std::uint32_t untouched = ~0U;

    /// From each pixel of a block to the nearest point of a stroke's axis.
    struct Offsets {
        Floats x;
        Floats y;
        Floats distance;
    };

    HWY_INLINE void draw_line(const Stroke& stroke, glm::ivec2 at) {
        const Vec3f run = stroke.to - stroke.from;
        const float squared = run.x * run.x + run.y * run.y + 1e-12F;
        const Vec2f start = Vec2f(stroke.from) - Vec2f(corner_ + at * block);
        const Floats along =
            clamped((xs_ - start.x) * (run.x / squared) + (ys_ - start.y) * (run.y / squared), 0, 1);
        Offsets offsets{start.x - xs_ + along * run.x, start.y - ys_ + along * run.y, 0};
        offsets.distance = sqrt(offsets.x * offsets.x + offsets.y * offsets.y);
        const float pitch = std::max(std::sqrt(std::max(run.x * run.x, run.y * run.y) / squared), 0.7F);
        Ink ink{band_coverage(offsets.distance, stroke.half_width, pitch) * stroke.opacity,
                stroke.from.z + along * run.z, 0, 0, stroke.color};
        if (!hide(ink, offsets, at)) return;
        // The lines of one group cover their union, so that joints do not show as beads.
        Ink& all = ink_of(stroke.group, at);
        const Floats alpha = max(all.alpha, ink.alpha);
        all = merged(all, ink);
        all.alpha = alpha;
    }

    /// Dots come from near to far.
    HWY_INLINE void draw_dot(const Stroke& stroke, glm::ivec2 at) {
        const int index = at.y * blocks.x + at.x;
        if (groups_[index] == stroke.group && all_of(current_[index].alpha > 0.998F)) return;
        const Vec2f centre = Vec2f(stroke.from) - Vec2f(corner_ + at * block);
        Offsets offsets{centre.x - xs_, centre.y - ys_, 0};
        offsets.distance = sqrt(offsets.x * offsets.x + offsets.y * offsets.y);
        const float radius = stroke.half_width;
        const float relief = relief_of(scenery_.lines[stroke.group / 2]);
        // A large dot has a darker rim, which sets it off from those at the same depth and from a pale sky.
        const Floats rim = clamped(offsets.distance - (0.7F * radius - 0.5F), 0, 1) *
                           (0.4F * relief * std::clamp(radius / 1.5F - 1, 0.0F, 1.0F));
        Ink ink{
            clamped(radius + 0.5F - offsets.distance, 0, 1) * (stroke.opacity * std::min(2 * radius, 1.0F)),
            stroke.from.z, 0, relief * stroke.opacity, Vectors(stroke.color) * (1 - rim)};
        if (!hide(ink, offsets, at)) return;
        Ink& all = ink_of(stroke.group, at);
        // Solid dots that share a pixel mostly lie side by side, so their areas add up and leave no pinholes.
        if (stroke.opacity >= 1) ink.alpha = min(ink.alpha / max(1 - all.alpha, Floats(1e-3F)), Floats(1));
        all = merged(all, ink);
    }

    /// Each pixel's plane is followed to the stroke's axis and compared there, so a line that lies on a
    /// surface shows in its whole width at any slope. The tolerance is along the normal, and is for curves.
    HWY_INLINE LaneMask are_behind(const DepthPlanes& planes, std::size_t index, const Floats& nearness,
                                   const Offsets& offsets) const {
        constexpr float rounding = 4e-6F;
        const Floats across = to_lanes(&planes.across[index]);
        const Floats down = to_lanes(&planes.down[index]);
        const Floats unit = nearness_of_pixels(scenery_, nearness);
        const Floats tolerance =
            (0.1F + 0.2F * offsets.distance) * sqrt(unit * unit + across * across + down * down) +
            unit * (rounding / scenery_.pixel_size);
        return nearness + tolerance <
               to_lanes(&planes.nearness[index]) + across * offsets.x + down * offsets.y;
    }

    /// Clears what solid surfaces hide, and marks what veils do. False if nothing is left.
    HWY_INLINE bool hide(Ink& ink, const Offsets& offsets, glm::ivec2 at) const {
        LaneMask shows = ink.alpha > 1e-4F;
        if (none_of(shows)) return false;
        const std::size_t index = seen_.index_of(corner_ + at * block);
        if (seen_.solid.has(index)) shows = shows && !are_behind(seen_.solid, index, ink.nearness, offsets);
        if (seen_.veil.has(index))
            ink.veiled = choose(are_behind(seen_.veil, index, ink.nearness, offsets), 1, 0);
        ink.alpha = choose(shows, ink.alpha, 0);
        return any_of(shows);
    }

    /// The nearer is laid over the farther. At about the same depth the first wins, so they do not z-fight.
    HWY_INLINE Ink merged(const Ink& first, const Ink& second) const {
        const LaneMask is_nearer =
            second.nearness - 0.25F * nearness_of_pixels(scenery_, second.nearness) > first.nearness;
        const Floats alpha = first.alpha + second.alpha * (1 - first.alpha);
        const Floats share = choose(is_nearer, second.alpha, alpha - first.alpha) / max(alpha, Floats(1e-9F));
        const auto mixed = [&](const Floats& from, const Floats& to) { return from + (to - from) * share; };
        return {alpha, choose(share > 0.5F, second.nearness, first.nearness),
                mixed(first.veiled, second.veiled), mixed(first.relief, second.relief),
                first.color.mixed(second.color, share)};
    }

    HWY_INLINE Ink& ink_of(std::uint32_t group, glm::ivec2 at) {
        const int index = at.y * blocks.x + at.x;
        if (groups_[index] != group) {
            earlier_[index] =
                groups_[index] == untouched ? Ink::none() : merged(earlier_[index], current_[index]);
            current_[index] = Ink::none();
            groups_[index] = group;
        }
        return current_[index];
    }

    const Scenery& scenery_;
    const SeenSurfaces& seen_;
    glm::ivec2 corner_;
    Vec2f first_pixel_;
    Vec2f last_pixel_;
    Floats xs_ = to_floats(lane_numbers() & 3) + 0.5F;  ///< The centres of a block's pixels.
    Floats ys_ = to_floats(lane_numbers() >> 2) + 0.5F;
    /// For each block: the last group that touched it, that group's ink, and the ink of all before.
    std::array<std::uint32_t, block_count> groups_;
    std::array<Ink, block_count> current_;
    std::array<Ink, block_count> earlier_;
};

void sort_from_near_to_far(std::span<StrokeRef> dots) {
    std::vector<std::uint64_t> keys(dots.size());
    for (std::uint32_t i = 0; i < keys.size(); ++i) keys[i] = nearness_key(-dots[i].stroke->from.z, i);
    std::ranges::sort(keys);
    const std::vector<StrokeRef> given(dots.begin(), dots.end());
    for (std::size_t i = 0; i < keys.size(); ++i) dots[i] = given[static_cast<std::uint32_t>(keys[i])];
}

}  // namespace

void draw_strokes(const Scenery& scenery, const SeenSurfaces& seen, std::span<StrokeRef> strokes,
                  glm::ivec2 corner, InkTile& tile) {
    StrokeRaster raster(scenery, seen, corner);
    while (!strokes.empty()) {
        const std::uint32_t group = strokes[0].stroke->group;
        const std::span<StrokeRef> own(
            strokes.begin(),
            std::ranges::partition_point(strokes, [&](StrokeRef one) { return one.stroke->group == group; }));
        if (own[0].stroke->is_dot()) sort_from_near_to_far(own);
        for (const StrokeRef one : own) raster.draw(*one.stroke);
        strokes = strokes.subspan(own.size());
    }
    raster.finish(tile);
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
