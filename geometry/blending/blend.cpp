#include "geometry/blending/blend.hpp"

#include <algorithm>

#include "base/for_each_block.hpp"
#include "geometry/blending/molecule_motion.hpp"
#include "geometry/blending/rigid_motion.hpp"
#include "geometry/blending/value_blend.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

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

/// The bonds of one step, between the same atoms as `base` numbers them.
std::vector<Bond> bonds_for(const Geometry& base, const Geometry& bonded) {
    const std::optional<SharedArray<Bond>>& bonds = bonded.as<ParticleSet>().bonds;
    const std::optional<Correspondence> matches = matches_in(bonded, base);
    std::vector<Bond> found;
    if (!bonds || !matches) return found;
    found.reserve(bonds->size());
    for (const auto& [a, b] : *bonds) {
        if (matches->point(a) != unmatched && matches->point(b) != unmatched)
            found.push_back({matches->point(a), matches->point(b)});
    }
    return found;
}

/// First every point goes straight, and then those of molecules and rigid parts are put on their arcs.
class Blend {
public:
    Blend(const Geometry& base, std::size_t number, std::vector<MatchedStep> others, const BlendHints& hints)
        : source_(base),
          base_(base.common()),
          number_(number),
          others_(std::move(others)),
          hints_(hints),
          result_(base) {}

    Blended run() {
        const auto is_still = [&](const MatchedStep& step) {
            const PointSet& other = step.geometry->common();
            return !source_.is<ParticleSet>() && step.matches.points.empty() &&
                   other.origin == base_.origin && same_items(other.points, base_.points);
        };
        if (!std::ranges::all_of(others_, is_still) && !move_points()) return hold_all();
        for (Field& field : result_.common().fields) blend_values(field, others_);
        if (!turn_displacement()) return hold_all();
        if (source_.is<ParticleSet>()) mend_coordinate_columns();
        return {std::move(result_), std::move(held_)};
    }

private:
    using Crossings = std::vector<std::pair<std::size_t, Vec3>>;

    Blended hold_all() const { return {source_, std::vector<float>(base_.points.size(), 1)}; }

    /// Returns false if the steps are too far apart for any point.
    bool move_points() {
        points_ = base_.points.to_vector();
        const auto* particles = source_.get_if<ParticleSet>();
        for (const auto& [other, matches, weight, number] : others_) {
            if (particles != nullptr) {
                move_particles(*particles, other->as<ParticleSet>(), matches, weight);
            } else {
                move_straight(other->common(), matches, weight);
            }
        }
        const MatchedStep& nearest = *std::ranges::max_element(others_, {}, &MatchedStep::weight);
        const bool are_lone = particles != nullptr || is_point_cloud(source_);
        const bool is_scrambled =
            are_lone && are_scrambled(source_, *nearest.geometry, nearest.matches, hints_.are_atoms);
        const GeometryPtr bonded =
            particles != nullptr && hints_.bonded_step ? hints_.bonded_step() : nullptr;
        const std::vector<Bond> bonds = bonded ? bonds_for(source_, *bonded) : std::vector<Bond>();
        if (!bonds.empty()) {
            turn_bonded(bonds, is_scrambled);
        } else if (is_scrambled || !turn_parts(are_lone)) {
            return false;
        }
        if (!crossed_.empty()) wrap_into_box();
        result_.common().points = std::move(points_);
        return true;
    }

    void move_straight(const PointSet& other, const Correspondence& matches, double weight) {
        for_each_item(points_.size(), [&](std::size_t i) {
            if (matches.point(i) != unmatched)
                points_[i] =
                    Vec3(points_[i]) + (other.position(matches.point(i)) - base_.position(i)) * weight;
        });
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
        const auto end_of = [&](std::size_t i) {
            return other.origin + Vec3(other.points[matches.point(i)]);
        };
        const auto move = [&](std::size_t i, Crossings& crossed) {
            if (matches.point(i) == unmatched) return;
            Vec3 step = end_of(i) - start_of(i);
            if (wraps != Vec3(0)) {
                const bool is_led = !base.molecules.empty() && !other.molecules.empty() &&
                                    matches.point(base.molecules[i]) != unmatched &&
                                    other.molecules[matches.point(i)] == matches.point(base.molecules[i]);
                const std::size_t lead = is_led ? base.molecules[i] : i;
                const Vec3 crossings = wraps * glm::round(to_inverse * (end_of(lead) - to.corner) -
                                                          from_inverse * (start_of(lead) - from.corner));
                step -= to.edges * crossings;
                if (crossings != Vec3(0) && !base.bonds && base.molecules.empty())
                    crossed.emplace_back(i, crossings);
            }
            points_[i] = Vec3(points_[i]) + step * weight;
        };
        const auto move_block = [&](Block block) {
            Crossings crossed;
            for (std::size_t i = block.begin; i < block.end; ++i) move(i, crossed);
            return crossed;
        };
        for (const Crossings& crossed : map_blocks(points_.size(), move_block))
            crossed_.insert(crossed_.end(), crossed.begin(), crossed.end());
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

    void turn_bonded(const std::vector<Bond>& bonds, bool is_scrambled) {
        const Correspondence same;
        std::vector<Conformation> steps;
        double own_weight = 1;
        std::ranges::sort(others_, {}, &MatchedStep::number);
        for (const MatchedStep& step : others_) {
            steps.push_back({&step.geometry->as<ParticleSet>(), &step.matches, step.weight});
            own_weight -= step.weight;
        }
        const auto place =
            std::ranges::lower_bound(others_, number_, {}, &MatchedStep::number) - others_.begin();
        steps.insert(steps.begin() + place, {&source_.as<ParticleSet>(), &same, own_weight});
        turn_molecules({steps, static_cast<std::size_t>(place), bonds, is_scrambled}, points_, held_);
    }

    /// Where the base's points are in a step, with the displacement if that is given.
    PointAt points_in(const Geometry& step, const Correspondence& matches,
                      const std::string& displacement) const {
        const auto* particles = source_.get_if<ParticleSet>();
        const PeriodicBoundaries walls(particles != nullptr ? particles->cell : std::nullopt);
        const Field* shifts = displacement.empty() ? nullptr : step.common().find_field(displacement, false);
        return [this, &points = step.common(), &matches, walls, shifts](std::size_t i) {
            const std::uint32_t own = matches.point(i);
            if (own == unmatched) return base_.position(i);
            Vec3 place = base_.position(i) + walls.minimum_image(points.position(own) - base_.position(i));
            for (std::size_t c = 0; shifts != nullptr && c < std::min<std::size_t>(shifts->width(), 3); ++c)
                place[static_cast<int>(c)] += shifts->values[own * shifts->width() + c];
            return place;
        };
    }

    RigidCorrection rigid_correction(bool are_lone, const std::string& displacement) const {
        const auto* mesh = source_.get_if<CellMesh>();
        if (others_.size() != 1 || !(are_lone || (mesh != nullptr && !mesh->cells->is_lattice))) return {};
        const Correspondence same;
        GeometryPtr third;
        std::optional<Correspondence> third_matches;
        const auto read_third = [&] {
            third = hints_.third_step ? hints_.third_step() : nullptr;
            if (third) third_matches = matches_in(source_, *third);
            return third_matches ? points_in(*third, *third_matches, displacement) : PointAt();
        };
        return turn_rigid_parts({base_.points.size(), are_lone ? nullptr : mesh->cells.get(),
                                 points_in(source_, same, displacement),
                                 points_in(*others_[0].geometry, others_[0].matches, displacement),
                                 others_[0].weight, read_third});
    }

    bool turn_parts(bool are_lone) {
        const RigidCorrection correction = rigid_correction(are_lone, "");
        for (std::size_t i = 0; i < correction.shifts.size(); ++i) points_[i] += correction.shifts[i];
        has_turned_ = !correction.shifts.empty();
        return !correction.is_ambiguous;
    }

    /// Solvers of solids leave the points at rest, and give a rotor's turning as its displacement.
    bool turn_displacement() {
        const auto is_it = [&](const Field& field) {
            return field.info.name == hints_.displacement && !field.info.on_cells && field.width() > 1;
        };
        const auto found = std::ranges::find_if(result_.common().fields, is_it);
        if (has_turned_ || found == result_.common().fields.end()) return true;
        const RigidCorrection correction = rigid_correction(is_point_cloud(source_), hints_.displacement);
        if (correction.shifts.empty()) return true;
        std::vector<float> values = found->values.to_vector();
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (const std::size_t c = i % found->width(); c < 3)
                values[i] += correction.shifts[i / found->width()][static_cast<int>(c)];
        }
        found->values = std::move(values);
        return !correction.is_ambiguous;
    }

    /// A dump's own columns of coordinates go where the atoms go, and not straight across the box. If the
    /// atoms are drawn elsewhere, as when they are centred, the columns keep the nearer step's values.
    void mend_coordinate_columns() {
        const ParticleSet& blended = result_.as<ParticleSet>();
        const PeriodicCell cell = source_.as<ParticleSet>().cell.value_or(PeriodicCell());
        for (std::size_t f = 0; f < base_.fields.size() && !base_.points.empty(); ++f) {
            const Field& own = base_.fields[f];
            const std::string& name = own.info.name;
            const bool is_scaled = name.size() == 2 && name[1] == 's';
            if ((name.size() != 1 && !is_scaled) || name[0] < 'x' || name[0] > 'z' || own.width() != 1)
                continue;
            const int axis = name[0] - 'x';
            const Mat3 to_units = is_scaled ? glm::inverse(cell.edges) : Mat3(1);
            const auto in_units = [&](const Vec3& vector) { return (to_units * vector)[axis]; };
            std::vector<double> values = doubles_of(own);
            const double first = in_units(base_.position(0) - (is_scaled ? cell.corner : Vec3(0)));
            const bool is_as_drawn = std::abs(values[0] - first) <=
                                     1e-5 * (std::abs(first) + own.info.range.high - own.info.range.low);
            for (std::size_t i = 0; is_as_drawn && i < values.size(); ++i)
                values[i] += in_units(blended.position(i) - base_.position(i));
            result_.common().fields[f].values = field_from("", std::move(values)).values;
        }
    }

    const Geometry& source_;
    const PointSet& base_;  ///< The common part of `source_`.
    std::size_t number_;
    std::vector<MatchedStep> others_;
    const BlendHints& hints_;
    Geometry result_;
    std::vector<Vec3f> points_;
    Crossings crossed_;
    std::vector<float> held_;
    bool has_turned_ = false;
};

}  // namespace

Blended blend_steps(std::span<const WeightedStep> steps, const BlendHints& hints) {
    const Geometry& base = *steps[0].geometry;
    std::vector<MatchedStep> others;
    for (const WeightedStep& step : steps.subspan(1)) {
        if (std::optional<Correspondence> matches = matches_in(base, *step.geometry))
            others.push_back({step.geometry.get(), std::move(*matches), step.weight, step.number});
    }
    if (others.empty()) return {base, {}};
    return Blend(base, steps[0].number, std::move(others), hints).run();
}

bool blend_linearly(const Geometry& a, const Geometry& b) {
    const auto* first = a.get_if<CellMesh>();
    const auto* second = b.get_if<CellMesh>();
    const auto turns = [](const Field& field) { return field.info.kind == FieldKind::direction; };
    return first != nullptr && second != nullptr && first->cells == second->cells && !is_point_cloud(a) &&
           first->origin == second->origin && same_items(first->points, second->points) &&
           std::ranges::none_of(first->fields, turns);
}

Geometry blend_in_order(const Geometry& base, const Geometry& other, double weight_of_other) {
    const BlendHints none;
    return Blend(base, 0, {{&other, {}, weight_of_other, 1}}, none).run().geometry;
}

}  // namespace oscar::geometry
