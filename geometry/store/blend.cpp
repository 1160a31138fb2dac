#include "geometry/store/blend.hpp"

#include <algorithm>
#include <numeric>

#include "stage/data/wide_values.hpp"

namespace oscar {
namespace {

constexpr std::uint32_t unmatched = ~0U;
using Partners = std::vector<std::uint32_t>;

/// For each point of `base`, its place in `other`. Nothing if the two cannot be blended.
std::optional<Partners> partners_in(const Geometry& base, const Geometry& other) {
    Partners partners(base.points->size(), unmatched);
    if (base.tracking == Tracking::by_id && other.tracking == Tracking::by_id) {
        const std::vector<std::int64_t>& ids = *other.ids;
        std::uint32_t at = 0;
        for (std::size_t i = 0; i < partners.size(); ++i) {
            while (at < ids.size() && ids[at] < (*base.ids)[i]) ++at;
            if (at < ids.size() && ids[at] == (*base.ids)[i]) partners[i] = at;
        }
        return partners;
    }
    const bool is_same_mesh = base.mesh && base.mesh == other.mesh;
    const bool has_rows = base.tracking == Tracking::by_row && other.tracking == Tracking::by_row;
    if (partners.size() != other.points->size() || !(is_same_mesh || has_rows)) return std::nullopt;
    std::iota(partners.begin(), partners.end(), 0);
    return partners;
}

/// A box that is sheared on and on flips now and then to another cell of the same lattice. That is no motion.
PeriodicCell without_flip(PeriodicCell cell, const PeriodicCell& earlier) {
    const Mat3 change = glm::inverse(earlier.edges) * cell.edges;
    Mat3 flip(1);
    for (int edge = 0; edge < 3; ++edge) {
        for (int along = 0; along < edge; ++along)
            flip[edge][along] = cell.wraps[edge] && cell.wraps[along] ? std::round(change[edge][along]) : 0;
        if (!(glm::distance(flip[edge], change[edge]) < 0.4)) return cell;
    }
    cell.edges *= glm::inverse(flip);
    return cell;
}

/// Each step adds its weight times its difference from the base.
class Blend {
public:
    explicit Blend(const Geometry& base)
        : base_(base), result_(base), points_(*base.points), values_(base.fields.size()) {}

    void add(const Geometry& other, double weight) {
        const std::optional<Partners> partners = partners_in(base_, other);
        if (!partners) return;
        move_points(other, *partners, weight);
        for (std::size_t i = 0; i < base_.fields.size(); ++i)
            change_values(i, other, *partners, static_cast<float>(weight));
    }

    Geometry finish() {
        if (!crossed_.empty()) come_back_in();
        result_.points = share(std::move(points_));
        for (std::size_t i = 0; i < values_.size(); ++i) {
            if (!values_[i].empty()) result_.fields[i].values = share(std::move(values_[i]));
        }
        return std::move(result_);
    }

private:
    /// Walls are counted in each box's own coordinates, which suits tilted, changing and turned ones.
    void move_points(const Geometry& other, const Partners& partners, double weight) {
        Vec3 wraps(0);
        const PeriodicCell from = base_.cell.value_or(PeriodicCell());
        const PeriodicCell to = without_flip(other.cell.value_or(PeriodicCell()), from);
        if (base_.cell && other.cell) {
            for (int axis = 0; axis < 3; ++axis) wraps[axis] = from.wraps[axis] && to.wraps[axis] ? 1 : 0;
            result_.cell->corner += (to.corner - from.corner) * weight;
            result_.cell->edges += (to.edges - from.edges) * weight;
        }
        const Mat3 from_inverse = glm::inverse(from.edges);
        const Mat3 to_inverse = glm::inverse(to.edges);
        const auto start_of = [&](std::size_t i) { return base_.origin + Vec3((*base_.points)[i]); };
        const auto end_of = [&](std::size_t i) { return other.origin + Vec3((*other.points)[partners[i]]); };
        for (std::size_t i = 0; i < points_.size(); ++i) {
            if (partners[i] == unmatched) continue;
            Vec3 step = end_of(i) - start_of(i);
            if (wraps != Vec3(0)) {
                const bool is_led = base_.molecules && other.molecules &&
                                    partners[(*base_.molecules)[i]] != unmatched &&
                                    (*other.molecules)[partners[i]] == partners[(*base_.molecules)[i]];
                const std::size_t lead = is_led ? (*base_.molecules)[i] : i;
                const Vec3 walls = wraps * glm::round(to_inverse * (end_of(lead) - to.corner) -
                                                      from_inverse * (start_of(lead) - from.corner));
                step -= to.edges * walls;
                if (walls != Vec3(0) && !base_.bonds && !base_.molecules) crossed_.emplace_back(i, walls);
            }
            points_[i] = Vec3(points_[i]) + step * weight;
        }
    }

    /// A lone particle that has gone out through a wall appears at the opposite one. Molecules would be torn
    /// by that, so they cross as a whole when the next step becomes the base.
    void come_back_in() {
        const PeriodicCell& cell = *result_.cell;
        const Mat3 inverse = glm::inverse(cell.edges);
        for (const auto& [i, walls] : crossed_) {
            const Vec3 inside = inverse * (base_.origin + Vec3(points_[i]) - cell.corner);
            for (int axis = 0; axis < 3; ++axis) {
                if ((inside[axis] < 0 && walls[axis] > 0) || (inside[axis] > 1 && walls[axis] < 0))
                    points_[i] = Vec3(points_[i]) + cell.edges[axis] * glm::sign(walls[axis]);
            }
        }
    }

    void change_wide_values(Field& field, const Field& near, const Field& far, const Partners& partners,
                            double weight) const {
        const FieldValues so_far(field);
        const FieldValues from(near);
        const FieldValues to(far);
        std::vector<double> values(near.values->size());
        const std::size_t width = near.width();
        for (std::size_t i = 0; i < values.size(); ++i) {
            const std::size_t partner = base_.mesh ? i / width : partners[i / width];
            values[i] =
                so_far[i] + (partner != unmatched ? (to[partner * width + i % width] - from[i]) * weight : 0);
        }
        field.values = field_from("", std::move(values), near.width()).values;
    }

    void change_values(std::size_t index, const Geometry& other, const Partners& partners, float weight) {
        const Field& near = base_.fields[index];
        const Field* far = other.find_field(near.info.name, near.info.on_cells);
        if (far == nullptr || far->values == near.values || !near.info.kinds.empty() ||
            !far->info.kinds.empty() || far->width() != near.width())
            return;
        if (wide_values(near) != nullptr || wide_values(*far) != nullptr)
            return change_wide_values(result_.fields[index], near, *far, partners, weight);
        std::vector<float>& values = values_[index];
        if (values.empty()) values = *near.values;
        const std::size_t width = near.width();
        for (std::size_t item = 0; item < values.size() / width; ++item) {
            const std::size_t partner = base_.mesh ? item : partners[item];
            for (std::size_t c = 0; c < width && partner != unmatched; ++c)
                values[item * width + c] +=
                    ((*far->values)[partner * width + c] - (*near.values)[item * width + c]) * weight;
        }
    }

    const Geometry& base_;
    Geometry result_;
    std::vector<Vec3f> points_;
    std::vector<std::vector<float>> values_;  ///< Empty for a field that stays as it is.
    std::vector<std::pair<std::size_t, Vec3>> crossed_;
};

}  // namespace

Geometry blend_steps(std::span<const WeightedStep> steps) {
    if (steps.size() == 1) return *steps[0].geometry;
    Blend blend(*steps[0].geometry);
    for (const WeightedStep& step : steps.subspan(1)) blend.add(*step.geometry, step.weight);
    return blend.finish();
}

}  // namespace oscar
