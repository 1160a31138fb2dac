#include "renderers/volumes/volume_marcher.hpp"

#include "renderers/volumes/stretch_shader.hpp"

// A ray samples each volume about once a voxel, at distances that skipping does not change, so bricks leave
// no trace in the picture. Labels are crossed cell by cell instead. A step that hides much is taken again in
// quarters, which finds the place of an opaque surface.

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

/// A ray ends once less than this of what lies behind would show.
constexpr float min_transmittance = 0.002F;
/// The most that a step may hide before it is cut up: in general, and at the edge of missing values.
constexpr float max_step_weight = 0.2F;
constexpr float max_ragged_weight = 0.004F;
/// A coarse grid is still crossed in so many steps, since the light changes within its cells.
constexpr float min_steps_across = 64;
/// Light is worked out at least so often.
constexpr float max_stretch_bricks = 1.5F;
constexpr float prefetch_voxels = 4;
/// Looking for empty bricks costs about as much as a step, so it is done at every so many empty ones.
constexpr int steps_between_skips = 3;

Floats length_of(const Vectors& vectors) {
    return sqrt(vectors.dot(vectors));
}

/// The distance between samples.
Floats stride_of(const PlacedVolume& volume, const GridRays& rays) {
    const Vectors across = rays.direction * (min_steps_across / Vec3f(volume.grid->layout.voxels.cells()));
    // Even the smallest step must tell in a float.
    return max(1 / max(length_of(rays.direction) * volume.fineness, length_of(across)),
               1e-5F * max(abs(rays.box_enter), abs(rays.exit)));
}

/// A packet's way through one volume, which at least one of its rays must meet.
class Crossing {
public:
    Crossing(const PlacedVolume& volume, const VolumeLight* light, const GridRays& rays, const Floats& length)
        : grid_(volume.grid.get()),
          rays_(rays),
          units_(length * volume.units),
          stride_(stride_of(volume, rays)),
          per_stride_(1 / stride_),
          shader_(light, grid_->layout.voxels.are_labels,
                  max(2.5F * stride_, max_stretch_bricks / volume.fineness /
                                          length_of(rays.direction * grid_->bricks.per_cell))) {
        const Floats speed = length_of(rays.direction);
        const auto inverse = [&](const Floats& part) {
            return choose(abs(part) > 1e-6F * speed, 1 / part, 0);
        };
        const int lead = std::countr_zero(bits_of(rays.enter < rays.exit));
        const glm::i64vec3 ahead(glm::round(glm::normalize(rays.direction.lane(lead)) * prefetch_voxels));
        const glm::i64vec3 counts(grid_->layout.voxels.counts);
        ahead_ = ahead.x + (ahead.y + ahead.z * counts.y) * counts.x;
        inverse_ = {inverse(rays.direction.x), inverse(rays.direction.y), inverse(rays.direction.z)};
    }

    /// The last sample's place before anything shows, from `at` on. It is far away if nothing does.
    HWY_INLINE Floats skip_empty_bricks(const Floats& at, const LaneMask& lanes) const {
        const Bricks& bricks = grid_->bricks;
        const Floats from = max(at, rays_.enter);
        Floats reached = from;
        for (LaneMask are_moving = lanes && from < rays_.exit; any_of(are_moving);) {
            const Floats probe = reached + stride_ * least_step;
            const Vectors brick = floor(rays_.at(probe) * bricks.per_cell);
            const Floats clearance = to_floats(to_bits(bricks.clearances.word_at(brick)) & 255);
            are_moving = are_moving && clearance > 0;
            reached =
                choose(are_moving, max(leave(brick, clearance, 1.0F / bricks.per_cell), probe), reached);
            are_moving = are_moving && reached < rays_.exit;
        }
        return choose(reached < rays_.exit, max(from, sample_place(reached, 0)), far_away);
    }
    HWY_INLINE void start_at(const Floats& at) {
        if (grid_->layout.voxels.are_labels) return;
        front_value_ = grid_->layout.voxels.interpolated(rays_.at(max(at, rays_.enter)));
        front_ = grid_->table.sample(grid_->table.place_of(front_value_));
    }

    /// Where the step from `at` must end.
    HWY_INLINE Floats next_stop(const Floats& at) const {
        const Floats least = at + stride_ * least_step;
        const Floats next = grid_->layout.voxels.are_labels ? leave(floor(rays_.at(least)), 1, Vec3f(1))
                                                            : sample_place(least, 1);
        return choose(at < rays_.enter, rays_.enter,
                      choose(at < rays_.exit, min(max(next, least), rays_.exit), far_away));
    }

    /// Tries a step, and returns its optical depth.
    HWY_INLINE Floats measure(const Floats& at, const Floats& next, const LaneMask& lanes) {
        are_inside_ = lanes && at >= rays_.enter && at < rays_.exit;
        are_ragged = LaneMask(false);
        can_be_cut = are_inside_ && next - at > stride_ * (4 * least_step);
        depth_ = 0;
        if (none_of(are_inside_)) return 0;
        const Voxels& voxels = grid_->layout.voxels;
        back_value_ = voxels.are_labels ? voxels.word_at(rays_.at((at + next) * 0.5F))
                                        : voxels.interpolated(rays_.at(next), ahead_);
        back_ = grid_->table.sample(grid_->table.place_of(back_value_));
        if (voxels.are_labels) {
            medium_ = back_.medium();
        } else {
            medium_ = TransferTable::between(front_, back_);
            are_ragged = are_inside_ && (front_.is_missing() || back_.is_missing());
        }
        length_ = (next - at) * units_;
        depth_ = choose(are_inside_, medium_.extinction * length_, 0);
        return depth_;
    }

    /// Adds the step that was tried to the picture. `share` is how much of the picture a unit of its optical
    /// depth makes.
    HWY_INLINE void show(const Rays& rays, const Floats& at, const Floats& next, const LaneMask& lanes,
                         const Floats& share) {
        const bool are_labels = grid_->layout.voxels.are_labels;
        if (const LaneMask are_seen = lanes && depth_ > 0; any_of(are_seen)) {
            const Floats factor = choose(are_seen, length_ * share, 0);
            const bool has_ridges = !are_labels && grid_->lighting == VolumeLighting::surfaces;
            shader_.add({at,
                         next,
                         {medium_.color * factor, medium_.extinction * factor},
                         are_labels ? back_value_ : choose(back_.is_missing(), front_value_, back_value_),
                         has_ridges ? choose(are_seen && !are_ragged,
                                             (back_.place - front_.place) * stride_ / (next - at), 0)
                                    : 0},
                        rays, rays_);
        }
    }

    /// Takes the step that was tried.
    HWY_INLINE void advance(const LaneMask& lanes) {
        const LaneMask moved = lanes && are_inside_;
        if (none_of(moved) || grid_->layout.voxels.are_labels) return;
        front_value_ = choose(moved, back_value_, front_value_);
        front_.place = choose(moved, back_.place, front_.place);
        front_.entry = choose(moved, back_.entry, front_.entry);
        for (int i = 0; i < 4; ++i) {
            front_.own[i] = choose(moved, back_.own[i], front_.own[i]);
            front_.integral[i] = choose(moved, back_.integral[i], front_.integral[i]);
        }
    }

    Vectors finish(const Rays& rays) { return shader_.finish(rays, rays_); }

    LaneMask are_ragged;  ///< Whether a value is missing at an end of the step that was tried.
    LaneMask can_be_cut;

private:
    static constexpr float least_step = 1.0F / 32;  ///< As a fraction of the stride.

    /// The place of the last sample up to a distance, or of one so many later.
    HWY_INLINE Floats sample_place(const Floats& distance, float later) const {
        return rays_.box_enter + (floor((distance - rays_.box_enter) * per_stride_) + later) * stride_;
    }
    /// Where rays leave the blocks that lie less than `reach` from one. A block is `size` voxels large.
    HWY_INLINE Floats leave(const Vectors& block, const Floats& reach, const Vec3f& size) const {
        Floats nearest = far_away;
        for (int axis = 0; axis < 3; ++axis) {
            const Floats wall = (block[axis] + choose(inverse_[axis] > 0, reach, 1 - reach)) * size[axis];
            nearest = min(
                nearest, choose(inverse_[axis] == 0, far_away, (wall - rays_.origin[axis]) * inverse_[axis]));
        }
        return nearest;
    }

    const VolumeGrid* grid_;
    GridRays rays_;
    Vectors inverse_;  ///< 1 over the direction, or 0 along an axis that it does not move on.
    Floats units_;     ///< The geometry's units in a unit of distance.
    Floats stride_;
    Floats per_stride_;
    StretchShader shader_;
    std::ptrdiff_t ahead_;  ///< From a voxel to about the one that the rays will read a few steps later.
    // The step that was tried, from its front to its back.
    Floats front_value_;
    Floats back_value_;
    TransferTable::Sample front_;
    TransferTable::Sample back_;
    LaneMask are_inside_;
    Medium medium_;
    Floats length_;
    Floats depth_;
};

/// Moves rays on to where a volume may show. Those that meet no more go far away.
HWY_INLINE Floats skip_gap(std::span<Crossing> crossings, const Floats& at, const LaneMask& lanes,
                           bool is_first) {
    Floats next = far_away;
    for (const Crossing& one : crossings) next = min(next, one.skip_empty_bricks(at, lanes));
    if (any_of(lanes && next < far_away && (next > at || LaneMask(is_first)))) {
        for (Crossing& one : crossings) one.start_at(next);
    }
    return next;
}

VolumeSamples composite(std::span<Crossing> crossings, const Rays& rays) {
    VolumeSamples seen;
    Floats shown = 1;
    Floats at = skip_gap(crossings, rays.near, rays.live(), true);
    Floats cut_until = -far_away;
    Floats cut_step = 0;
    int empty_steps = 0;
    for (LaneMask are_live = at < far_away; any_of(are_live);
         are_live = are_live && at < far_away && shown > min_transmittance) {
        Floats next = choose(at + 0.5F * cut_step < cut_until, at + cut_step, far_away);
        for (const Crossing& one : crossings) next = min(next, one.next_stop(at));
        Floats depth = 0;
        for (Crossing& one : crossings) depth += one.measure(at, next, are_live);
        if (none_of(depth > 0)) {
            for (Crossing& one : crossings) one.advance(are_live);
            at = ++empty_steps % steps_between_skips == 0 ? skip_gap(crossings, next, are_live, false) : next;
            continue;
        }
        empty_steps = 0;
        const Floats weight = shown * (1 - transmittance_of(depth));
        LaneMask are_cut(false);
        for (const Crossing& one : crossings)
            are_cut = are_cut ||
                      (one.can_be_cut && weight > choose(one.are_ragged, max_ragged_weight, max_step_weight));
        const LaneMask are_taken = are_live && !are_cut;
        const Floats share = weight / max(depth, 1e-20F);
        for (Crossing& one : crossings) {
            one.show(rays, at, next, are_taken, share);
            one.advance(are_taken);
        }
        shown -= choose(are_taken, weight, 0);
        seen.first = choose(are_taken && depth > 0, min(seen.first, at), seen.first);
        seen.last = choose(are_taken && depth > 0, next, seen.last);
        // As a branch, this lets the processor start the next step before it knows what this one met.
        if (any_of(are_cut)) {
            cut_step = choose(are_cut, (next - at) * 0.25F, cut_step);
            cut_until = choose(are_cut, next, cut_until);
            next = choose(are_cut, at, next);
        }
        at = next;
    }
    // What has all but ended counts as opaque, or a bright background would show through.
    const LaneMask are_opaque = shown <= min_transmittance;
    for (Crossing& one : crossings) seen.color = seen.color + one.finish(rays);
    seen.color = seen.color * choose(are_opaque, 1 / (1 - shown), 1);
    seen.opacity = choose(are_opaque, 1, 1 - shown);
    return seen;
}

}  // namespace

VolumeMarcher::VolumeMarcher(const Scenery& scenery, Volumes marched, const Surfaces* casters)
    : volumes(std::move(marched)) {
    const bool are_shaded = casters != nullptr && volumes.cast_shadows() &&
                            std::ranges::any_of(scenery.instances, [](const auto& object) {
                                return !object.instance->is_ground;
                            });
    if (are_shaded) casters->prepare_rays();
    for (const PlacedVolume& volume : volumes.all())
        lights_.push_back(
            volume.grid->lighting == VolumeLighting::none
                ? nullptr
                : std::make_shared<VolumeLight>(scenery, volumes, volume, are_shaded ? casters : nullptr));
}

VolumeSamples VolumeMarcher::march(const Rays& rays) const {
    std::vector<Crossing> crossings;
    for (std::size_t i = 0; i < lights_.size(); ++i) {
        const PlacedVolume& volume = volumes.all()[i];
        const GridRays inside(volume, rays);
        if (any_of(inside.enter < inside.exit))
            crossings.emplace_back(volume, lights_[i].get(), inside, length_of(rays.direction));
    }
    return crossings.empty() ? VolumeSamples() : composite(crossings, rays);
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
