#include "geometry/store/blend.hpp"

#include <algorithm>
#include <numeric>

#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

constexpr std::uint32_t unmatched = ~0U;
using Correspondence = std::vector<std::uint32_t>;

Correspondence matches_in_order(const Geometry& base) {
    Correspondence matches(base.common().points.size());
    std::iota(matches.begin(), matches.end(), 0);
    return matches;
}

Correspondence matches_by_id(const SharedArray<std::int64_t>& base, const SharedArray<std::int64_t>& other) {
    Correspondence matches(base.size(), unmatched);
    std::uint32_t at = 0;
    for (std::size_t i = 0; i < matches.size(); ++i) {
        while (at < other.size() && other[at] < base[i]) ++at;
        if (at < other.size() && other[at] == base[i]) matches[i] = at;
    }
    return matches;
}

/// For each point of `base`, its index in `other`. Nothing if the two cannot be blended.
std::optional<Correspondence> matches_in(const Geometry& base, const Geometry& other) {
    const Tracking tracking = shared_tracking(base, other);
    if (tracking == Tracking::by_id)
        return matches_by_id(base.as<ParticleSet>().ids, other.as<ParticleSet>().ids);
    const bool is_same_mesh = base.is<CellMesh>() && other.is<CellMesh>() &&
                              base.as<CellMesh>().cells == other.as<CellMesh>().cells;
    if (base.common().points.size() != other.common().points.size() ||
        !(is_same_mesh || tracking == Tracking::by_row))
        return std::nullopt;
    return matches_in_order(base);
}

/// Undoes a flip of a continuously sheared box to an equivalent cell of the same lattice, which is no real
/// motion.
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
        : source_(base),
          base_(base.common()),
          result_(base),
          points_(base_.points.to_vector()),
          values_(base_.fields.size()) {}

    /// `other` must be the same kind of geometry as the base.
    void add(const Geometry& other, const Correspondence& matches, double weight) {
        if (const auto* particles = source_.get_if<ParticleSet>()) {
            move_particles(*particles, other.as<ParticleSet>(), matches, weight);
        } else {
            move_points(other.common(), weight);
        }
        for (std::size_t i = 0; i < base_.fields.size(); ++i)
            blend_values(i, other.common(), matches, static_cast<float>(weight));
    }

    Geometry finish() {
        if (!crossed_.empty()) wrap_into_box();
        result_.common().points = std::move(points_);
        for (std::size_t i = 0; i < values_.size(); ++i) {
            if (!values_[i].empty()) result_.common().fields[i].values = std::move(values_[i]);
        }
        return std::move(result_);
    }

private:
    void move_points(const PointSet& other, double weight) {
        for (std::size_t i = 0; i < points_.size(); ++i)
            points_[i] = Vec3(points_[i]) + (other.position(i) - base_.position(i)) * weight;
    }

    /// Boundary crossings are counted in each box's fractional coordinates, so boxes may tilt, resize and
    /// turn.
    void move_particles(const ParticleSet& base, const ParticleSet& other, const Correspondence& matches,
                        double weight) {
        Vec3 wraps(0);
        const PeriodicCell from = base.cell.value_or(PeriodicCell());
        const PeriodicCell to = without_flip(other.cell.value_or(PeriodicCell()), from);
        if (base.cell && other.cell) {
            for (int axis = 0; axis < 3; ++axis) wraps[axis] = from.wraps[axis] && to.wraps[axis] ? 1 : 0;
            result_.as<ParticleSet>().cell->corner += (to.corner - from.corner) * weight;
            result_.as<ParticleSet>().cell->edges += (to.edges - from.edges) * weight;
        }
        const Mat3 from_inverse = glm::inverse(from.edges);
        const Mat3 to_inverse = glm::inverse(to.edges);
        const auto start_of = [&](std::size_t i) { return base_.origin + Vec3(base_.points[i]); };
        const auto end_of = [&](std::size_t i) { return other.origin + Vec3(other.points[matches[i]]); };
        for (std::size_t i = 0; i < points_.size(); ++i) {
            if (matches[i] == unmatched) continue;
            Vec3 step = end_of(i) - start_of(i);
            if (wraps != Vec3(0)) {
                const bool is_led = !base.molecules.empty() && !other.molecules.empty() &&
                                    matches[base.molecules[i]] != unmatched &&
                                    other.molecules[matches[i]] == matches[base.molecules[i]];
                const std::size_t lead = is_led ? base.molecules[i] : i;
                const Vec3 crossings = wraps * glm::round(to_inverse * (end_of(lead) - to.corner) -
                                                          from_inverse * (start_of(lead) - from.corner));
                step -= to.edges * crossings;
                if (crossings != Vec3(0) && !base.bonds && base.molecules.empty())
                    crossed_.emplace_back(i, crossings);
            }
            points_[i] = Vec3(points_[i]) + step * weight;
        }
    }

    /// Wraps lone particles that have left the box. That would tear molecules, so they cross as a whole when
    /// the next step becomes the base.
    void wrap_into_box() {
        const PeriodicCell& cell = *result_.as<ParticleSet>().cell;
        const Mat3 inverse = glm::inverse(cell.edges);
        for (const auto& [i, crossings] : crossed_) {
            const Vec3 inside = inverse * (base_.origin + Vec3(points_[i]) - cell.corner);
            for (int axis = 0; axis < 3; ++axis) {
                if ((inside[axis] < 0 && crossings[axis] > 0) || (inside[axis] > 1 && crossings[axis] < 0))
                    points_[i] = Vec3(points_[i]) + cell.edges[axis] * glm::sign(crossings[axis]);
            }
        }
    }

    /// A mesh keeps its order. It has values on cells, or at the inner points of a lattice, that have no
    /// partner.
    std::size_t partner_of(std::size_t item, const Correspondence& matches) const {
        return source_.is<ParticleSet>() ? matches[item] : item;
    }

    void blend_wide_values(Field& field, const Field& base_field, const Field& other_field,
                           const Correspondence& matches, double weight) const {
        const FieldValues so_far(field);
        const FieldValues from(base_field);
        const FieldValues to(other_field);
        std::vector<double> values(base_field.values.size());
        const std::size_t width = base_field.width();
        for (std::size_t i = 0; i < values.size(); ++i) {
            const std::size_t match = partner_of(i / width, matches);
            values[i] =
                so_far[i] + (match != unmatched ? (to[match * width + i % width] - from[i]) * weight : 0);
        }
        field.values = field_from("", std::move(values), base_field.width()).values;
    }

    void blend_values(std::size_t index, const PointSet& other, const Correspondence& matches, float weight) {
        const Field& base_field = base_.fields[index];
        const Field* other_field = other.find_field(base_field.info.name, base_field.info.on_cells);
        if (other_field == nullptr || other_field->values.is_same_array(base_field.values) ||
            !base_field.info.categories.empty() || !other_field->info.categories.empty() ||
            other_field->width() != base_field.width())
            return;
        if (wide_values(base_field) != nullptr || wide_values(*other_field) != nullptr)
            return blend_wide_values(result_.common().fields[index], base_field, *other_field, matches,
                                     weight);
        std::vector<float>& values = values_[index];
        if (values.empty()) values = base_field.values.to_vector();
        const std::size_t width = base_field.width();
        for (std::size_t item = 0; item < values.size() / width; ++item) {
            const std::size_t match = partner_of(item, matches);
            for (std::size_t c = 0; c < width && match != unmatched; ++c)
                values[item * width + c] +=
                    (other_field->values[match * width + c] - base_field.values[item * width + c]) * weight;
        }
    }

    const Geometry& source_;
    const PointSet& base_;  ///< The common part of `source_`.
    Geometry result_;
    std::vector<Vec3f> points_;
    std::vector<std::vector<float>> values_;  ///< Empty for a field that stays as it is.
    std::vector<std::pair<std::size_t, Vec3>> crossed_;
};

}  // namespace

Geometry blend_steps(std::span<const WeightedStep> steps) {
    if (steps.size() == 1) return *steps[0].geometry;
    Blend blend(*steps[0].geometry);
    for (const WeightedStep& step : steps.subspan(1)) {
        if (const std::optional<Correspondence> matches = matches_in(*steps[0].geometry, *step.geometry))
            blend.add(*step.geometry, *matches, step.weight);
    }
    return blend.finish();
}

Geometry blend_in_order(const Geometry& base, const Geometry& other, double weight_of_other) {
    Blend blend(base);
    blend.add(other, matches_in_order(base), weight_of_other);
    return blend.finish();
}

Tracking shared_tracking(const Geometry& a, const Geometry& b) {
    if (!a.is<ParticleSet>() || !b.is<ParticleSet>()) return Tracking::none;
    const Tracking tracking = a.as<ParticleSet>().tracking;
    return tracking == b.as<ParticleSet>().tracking ? tracking : Tracking::none;
}

}  // namespace oscar::geometry
