#include "geometry/blending/molecule_motion.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "geometry/chemistry/bonds.hpp"
#include "geometry/chemistry/superposition.hpp"

namespace oscar::geometry {
namespace {

constexpr Quat no_turn(1, 0, 0, 0);

/// The shortest turn that takes `u` to the direction of `to_u`, and the plane of `u` and `v` along with it.
Quat turn_of_pair(const Vec3& u, const Vec3& v, const Vec3& to_u, const Vec3& to_v) {
    constexpr double min_sine = 0.15;
    const Vec3 first = unit_or_zero(u);
    const Vec3 to_first = unit_or_zero(to_u);
    const Vec3 normal = glm::cross(first, unit_or_zero(v));
    const Vec3 to_normal = glm::cross(to_first, unit_or_zero(to_v));
    if (std::min(glm::length(normal), glm::length(to_normal)) < min_sine)
        return rotation_between(first, to_first);
    const auto axes = [](const Vec3& x, const Vec3& z) { return Mat3(x, glm::cross(z, x), z); };
    const Quat turn = glm::quat_cast(axes(to_first, glm::normalize(to_normal)) *
                                     glm::transpose(axes(first, glm::normalize(normal))));
    return turn.w < 0 ? -turn : turn;
}

/// The weighted mean of rotations that come in order of time. It follows the way that they have turned,
/// even if that is the long way round.
class MeanRotation {
public:
    void add(const Quat& rotation, double weight) {
        total_ += weight;
        const bool is_opposite = glm::dot(mean_, rotation) < -0.99;
        if (total_ > 0)
            mean_ = glm::normalize(glm::mix(mean_, is_opposite ? -rotation : rotation, weight / total_));
    }
    const Quat& mean() const { return mean_; }

private:
    Quat mean_ = no_turn;
    double total_ = 0;
};

/// One molecule in all steps. Its atoms are numbered breadth first from a root.
class Molecule {
public:
    /// A bond. The first of them, one for each atom but the root, make the tree.
    struct Link {
        std::uint32_t from;
        std::uint32_t to;
        double length = 0;
    };

    explicit Molecule(std::span<const Conformation> steps) : steps_(steps), shapes_(steps.size()) {}

    /// `bond_in(step, link)` gives a link's vector. Returns false if the bonds cannot be kept.
    bool blend(const auto& bond_in) {
        const std::size_t count = atoms.size();
        for (std::size_t k = 0; k < steps_.size(); ++k) {
            shapes_[k].assign(count, Vec3(0));
            for (std::size_t i = 0; i < links.size(); ++i) {
                const Vec3 bond = bond_in(k, links[i]);
                links[i].length += steps_[k].weight * glm::length(bond);
                if (i + 1 < count) shapes_[k][links[i].to] = shapes_[k][links[i].from] + bond;
            }
        }
        // A ring that closes through a periodic wall is a crystal's, and is left open.
        const auto is_open = [&](const Link& link) {
            return glm::distance(shapes_[0][link.to] - shapes_[0][link.from], bond_in(0, link)) > link.length;
        };
        links.erase(
            std::remove_if(links.begin() + static_cast<std::ptrdiff_t>(count) - 1, links.end(), is_open),
            links.end());
        return blend_shapes();
    }

    /// Where an atom is from the place that the root has on its straight path.
    Vec3 offset_of(std::size_t atom) const { return middle_ + turn_ * places_[atom]; }

    std::vector<std::uint32_t> atoms;
    std::vector<Link> links;

private:
    bool blend_shapes() {
        constexpr double max_shrinkage = 0.015;
        turn_whole();
        if (worst_error() < max_shrinkage) return true;
        // In a network nothing turns freely, and a tree would only tear it.
        const bool is_network = atoms.size() > 30 && 4 * links.size() > 5 * atoms.size();
        if (!is_network) build_along_tree();
        close_rings();
        const Vec3 drift =
            std::reduce(places_.begin(), places_.end(), Vec3(0)) / static_cast<double>(atoms.size());
        for (Vec3& place : places_) place -= drift;
        return is_network || worst_error() < 0.05;
    }

    /// Takes each step's position and rotation out of its shape, and averages what is left.
    void turn_whole() {
        middle_ = Vec3(0);
        places_.assign(atoms.size(), Vec3(0));
        MeanRotation mean;
        for (std::size_t k = 0; k < steps_.size(); ++k) {
            std::vector<Vec3>& shape = shapes_[k];
            const Vec3 centre =
                std::reduce(shape.begin(), shape.end(), Vec3(0)) / static_cast<double>(shape.size());
            middle_ += steps_[k].weight * centre;
            for (Vec3& place : shape) place -= centre;
            if (k == 0) turn_ = no_turn;
            const auto undo = [&](const Quat& turn) {
                for (Vec3& place : shape) place = glm::conjugate(turn) * place;
            };
            if (k > 1) undo(turn_);
            if (k > 0) {
                const Quat further = best_turn(shapes_[k - 1], shape);
                undo(further);
                turn_ *= further;
            }
            mean.add(turn_, steps_[k].weight);
            for (std::size_t i = 0; i < shape.size(); ++i) places_[i] += steps_[k].weight * shape[i];
        }
        turn_ = mean.mean();
    }

    static Quat best_turn(const std::vector<Vec3>& from, const std::vector<Vec3>& to) {
        if (from.size() <= 3)
            return turn_of_pair(from[1] - from[0], from.back() - from[0], to[1] - to[0], to.back() - to[0]);
        Mat3 covariance(0);
        for (std::size_t i = 0; i < from.size(); ++i) covariance += glm::outerProduct(to[i], from[i]);
        const Quat turn = glm::quat_cast(kabsch_rotation(covariance));
        return turn.w < 0 ? -turn : turn;
    }

    Vec3 bond(std::size_t step, const Link& link) const {
        return shapes_[step][link.to] - shapes_[step][link.from];
    }

    /// Places each atom's children, whose links follow one another.
    void build_along_tree() {
        const std::vector<Vec3> guide = places_;
        const std::span tree = std::span(links).first(atoms.size() - 1);
        turns_.assign(atoms.size() * steps_.size(), no_turn);
        for (std::size_t first = 0, end = 0; first < tree.size(); first = end) {
            while (end < tree.size() && tree[end].from == tree[first].from) ++end;
            place_children(tree.subspan(first, end - first), guide);
        }
    }

    void place_children(std::span<const Link> children, const std::vector<Vec3>& guide) {
        const std::uint32_t atom = children[0].from;
        const Link& inward = atom > 0 ? links[atom - 1] : children.back();
        frames_.assign(steps_.size(), no_turn);
        MeanRotation mean;
        for (std::size_t k = 0; k < steps_.size(); ++k) {
            if (k > 0) frames_[k] = turn_at(atom, k, inward, children[0]) * frames_[k - 1];
            mean.add(frames_[k], steps_[k].weight);
        }
        Quat frame = mean.mean();
        // The bond to the parent is already placed, and the atom's angles are kept to that.
        if (atom > 0)
            frame = rotation_between(unit_or_zero(frame * bond(0, inward)),
                                     unit_or_zero(places_[atom] - places_[inward.from])) *
                    frame;
        const Vec3 astray = places_[atom] - guide[atom];
        for (const Link& child : children) {
            Vec3 own(0);
            for (std::size_t k = 0; k < steps_.size(); ++k)
                own += steps_[k].weight * (glm::conjugate(frames_[k]) * bond(k, child));
            // Bending each bond by up to 3 degrees keeps a long chain from wandering off its path.
            const double straightness = glm::distance(guide[child.to], guide[atom]) / child.length;
            const double limit = 0.05 * child.length * std::clamp(5 * straightness - 3.75, 0.0, 1.0);
            const Vec3 pull = unit_or_zero(astray) * std::min(glm::length(astray), limit);
            places_[child.to] =
                places_[atom] + child.length * unit_or_zero(child.length * unit_or_zero(frame * own) - pull);
        }
    }

    /// How an atom's bonds turn on the way to a step. The atoms of a ring that flips must agree on the way
    /// round.
    Quat turn_at(std::uint32_t atom, std::size_t step, const Link& inward, const Link& outward) {
        Quat turn = turn_of_pair(bond(step - 1, inward), bond(step - 1, outward), bond(step, inward),
                                 bond(step, outward));
        if (atom > 0 && turn.w < 0.5 && glm::dot(turn, turns_[inward.from * steps_.size() + step]) < -0.7)
            turn = -turn;
        return turns_[atom * steps_.size() + step] = turn;
    }

    void close_rings() {
        constexpr int max_sweeps = 60;
        constexpr double tolerance = 0.02;
        for (int sweep = 0; sweep < max_sweeps && worst_error() > tolerance; ++sweep) {
            for (const Link& link : links) {
                const Vec3 along = places_[link.to] - places_[link.from];
                const Vec3 excess = along - unit_or_zero(along) * link.length;
                places_[link.from] += excess / 2.0;
                places_[link.to] -= excess / 2.0;
            }
        }
    }

    double worst_error() const {
        double worst = 0;
        for (const Link& link : links)
            worst = std::max(worst,
                             std::abs(glm::distance(places_[link.from], places_[link.to]) / link.length - 1));
        return worst;
    }

    std::span<const Conformation> steps_;
    std::vector<std::vector<Vec3>> shapes_;  ///< For each step.
    std::vector<Vec3> places_;               ///< The result, before `turn_`.
    Vec3 middle_{0};
    Quat turn_ = no_turn;
    std::vector<Quat> turns_;  ///< For each atom and step.
    std::vector<Quat> frames_;
};

/// Finds the molecules that the lasting bonds make, and blends each.
class MoleculeWalk {
public:
    explicit MoleculeWalk(const MoleculeBlend& blend)
        : blend_(blend),
          base_(*blend.steps[blend.base].atoms),
          turns_far_(base_.points.size()),
          numbers_(base_.points.size(), unmatched),
          molecule_(blend.steps) {
        for (const Conformation& step : blend.steps) walls_.emplace_back(step.atoms->cell);
    }

    void run(std::span<Vec3f> points, std::vector<float>& held) {
        constexpr std::size_t max_small = 9;
        if (!list_lasting_bonds() && !blend_.holds_small_molecules) return;
        for (std::uint32_t root = 0; root < points.size(); ++root) {
            if (numbers_[root] != unmatched) continue;
            gather(root);
            const std::vector<std::uint32_t>& atoms = molecule_.atoms;
            const bool is_small = blend_.holds_small_molecules && atoms.size() <= max_small;
            if (!is_small &&
                std::ranges::none_of(atoms, [&](std::uint32_t atom) { return turns_far_[atom] != 0; }))
                continue;
            if (!is_small && place(points)) continue;
            held.resize(points.size());
            for (const std::uint32_t atom : atoms) {
                points[atom] = base_.points[atom];
                held[atom] = 1;
            }
        }
    }

private:
    Vec3 bond_in(std::size_t step, std::uint32_t from, std::uint32_t to) const {
        const Conformation& one = blend_.steps[step];
        return walls_[step].minimum_image(one.atoms->points[one.matches->point(to)] -
                                          one.atoms->points[one.matches->point(from)]);
    }

    /// Returns whether any of them turns so far that a straight path would shorten it by over 1.5%.
    bool list_lasting_bonds() {
        constexpr double max_stretch = 1.3;
        const double min_cosine = std::cos(glm::radians(blend_.steps.size() > 2 ? 10.0 : 20.0));
        std::vector<Bond> lasting;
        starts_.assign(base_.points.size() + 2, 0);
        for (const Bond& bond : blend_.bonds) {
            const std::uint32_t a = bond[0];
            const std::uint32_t b = bond[1];
            const auto lacks = [&](const Conformation& one) {
                return one.matches->point(a) == unmatched || one.matches->point(b) == unmatched;
            };
            if (a == b || std::ranges::any_of(blend_.steps, lacks)) continue;
            const Vec3 first = bond_in(0, a, b);
            const double length = glm::length(first);
            bool lasts = length > 0;
            bool turns = false;
            for (std::size_t k = 1; k < blend_.steps.size(); ++k) {
                const Vec3 later = bond_in(k, a, b);
                const double later_length = glm::length(later);
                lasts = lasts && later_length < max_stretch * length && length < max_stretch * later_length;
                turns = turns || glm::dot(first, later) < min_cosine * length * later_length;
            }
            if (!lasts) continue;
            lasting.push_back({a, b});
            ++starts_[a + 2];
            ++starts_[b + 2];
            if (turns) turns_far_[a] = 1;
        }
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        neighbours_.resize(2 * lasting.size());
        for (const auto& [a, b] : lasting) {
            neighbours_[starts_[a + 1]++] = b;
            neighbours_[starts_[b + 1]++] = a;
        }
        return std::ranges::count(turns_far_, 1) > 0;
    }

    void gather(std::uint32_t root) {
        std::vector<std::uint32_t>& atoms = molecule_.atoms;
        atoms.assign(1, root);
        molecule_.links.clear();
        rings_.clear();
        numbers_[root] = 0;
        for (std::uint32_t n = 0; n < atoms.size(); ++n) {
            for (std::uint32_t at = starts_[atoms[n]]; at < starts_[atoms[n] + 1]; ++at) {
                std::uint32_t& number = numbers_[neighbours_[at]];
                if (number == unmatched) {
                    number = static_cast<std::uint32_t>(atoms.size());
                    atoms.push_back(neighbours_[at]);
                    molecule_.links.push_back({n, number});
                } else if (number > n) {
                    rings_.push_back({n, number});
                }
            }
        }
        molecule_.links.insert(molecule_.links.end(), rings_.begin(), rings_.end());
    }

    bool place(std::span<Vec3f> points) {
        const std::vector<std::uint32_t>& atoms = molecule_.atoms;
        const auto bond_of = [&](std::size_t step, const Molecule::Link& link) {
            return bond_in(step, atoms[link.from], atoms[link.to]);
        };
        if (!molecule_.blend(bond_of)) return false;
        // Each atom stays on the side of a periodic wall on which the base step has it.
        const Vec3 root_move = points[atoms[0]] - base_.points[atoms[0]];
        in_base_.assign(atoms.size(), Vec3(0));
        for (std::size_t n = 0; n < atoms.size(); ++n) {
            if (n > 0)
                in_base_[n] =
                    in_base_[molecule_.links[n - 1].from] + bond_of(blend_.base, molecule_.links[n - 1]);
            points[atoms[n]] =
                Vec3(base_.points[atoms[n]]) + root_move + molecule_.offset_of(n) - in_base_[n];
        }
        return true;
    }

    const MoleculeBlend& blend_;
    const ParticleSet& base_;
    std::vector<PeriodicBoundaries> walls_;
    std::vector<std::uint32_t> starts_;  ///< Where each atom's `neighbours_` begin.
    std::vector<std::uint32_t> neighbours_;
    std::vector<char> turns_far_;
    std::vector<std::uint32_t> numbers_;  ///< Each atom's number in its molecule.
    Molecule molecule_;
    std::vector<Molecule::Link> rings_;
    std::vector<Vec3> in_base_;
};

/// Ties each bead to the nearest of the few that its molecule lists before it.
std::vector<Bond> bonds_among_beads(const ParticleSet& beads, const Field& molecules) {
    constexpr std::uint32_t reach = 12;
    const PeriodicBoundaries walls(beads.cell);
    std::vector<Bond> bonds;
    std::vector<double> lengths;
    for (std::uint32_t i = 0; i < beads.points.size(); ++i) {
        std::pair<double, std::uint32_t> nearest(infinity, i);
        for (std::uint32_t j = i - std::min(i, reach); j < i; ++j) {
            if (molecules.values[j] == molecules.values[i])
                nearest = std::min(nearest,
                                   {glm::length(walls.minimum_image(beads.points[j] - beads.points[i])), j});
        }
        if (nearest.second == i || !(molecules.values[i] > 0)) continue;
        bonds.push_back({nearest.second, i});
        lengths.push_back(nearest.first);
    }
    // A whole fluid may have one number, and then these pairs are of all lengths.
    if (lengths.size() < 20) return bonds;
    std::ranges::sort(lengths);
    return lengths[lengths.size() * 3 / 4] < 1.5 * lengths[lengths.size() / 4] ? bonds : std::vector<Bond>();
}

}  // namespace

void turn_molecules(const MoleculeBlend& blend, std::span<Vec3f> points, std::vector<float>& held) {
    if (!blend.bonds.empty() || blend.holds_small_molecules) MoleculeWalk(blend).run(points, held);
}

std::vector<Bond> bonds_to_keep(const ParticleSet& atoms, bool has_elements, double bond_length) {
    if (has_elements || bond_length > 0 || atoms.has_all_bonds) {
        try {
            return find_bonds(atoms, bond_length);
        } catch (const Error& error) {
            // Atoms that are too close for bonds are not in angstroms, and no script has asked for any.
            if (error.kind != Error::Kind::plain) throw;
            return {};
        }
    }
    const Field* molecules =
        atoms.find_field("mol") != nullptr ? atoms.find_field("mol") : atoms.find_field("resid");
    return molecules != nullptr ? bonds_among_beads(atoms, *molecules) : std::vector<Bond>();
}

}  // namespace oscar::geometry
