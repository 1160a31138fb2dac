#include "liaisons/physics/forces.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/scoped_value.hpp"
#include "classes/scene/scene.hpp"
#include "director/interpreter.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"

namespace oscar::liaisons {
namespace {

std::vector<MassPoint> points_of(const std::vector<Body*>& bodies) {
    std::vector<MassPoint> points;
    points.reserve(bodies.size());
    for (const Body* body : bodies) {
        const auto [mass, centre] = body->point_mass();
        points.push_back({body->actor().get(), mass, centre, body->motion().velocity});
    }
    return points;
}

class Gravitation final : public Force {
public:
    static constexpr const char* class_name = "GRAVITATION";

    std::vector<Vec3> forces_at(std::span<const MassPoint> points, double /*time*/) const override {
        std::vector<Vec3> forces(points.size(), Vec3(0));
        for_each_pair(points,
                      [&](std::size_t i, std::size_t j, const Vec3& offset, double inverse, double energy) {
                          const Vec3 pull = energy * inverse * inverse * offset;
                          forces[i] += pull;
                          forces[j] -= pull;
                      });
        return forces;
    }
    double energy_at(std::span<const MassPoint> points, double /*time*/) const override {
        double sum = 0;
        for_each_pair(points,
                      [&](std::size_t, std::size_t, const Vec3&, double, double energy) { sum -= energy; });
        return sum;
    }

    Slot<double> constant{6.6743e-11};
    Slot<double> softening;

private:
    bool takes_part(const Body& body) const override { return body.is_dynamic() || body.has_given_mass(); }
    bool is_mutual() const override { return true; }

    /// `visit` also gets the way from the first to the second, the inverse distance, and the binding energy.
    void for_each_pair(std::span<const MassPoint> points, const auto& visit) const {
        const double soft = softening() * softening();
        for (std::size_t i = 0; i < points.size(); ++i) {
            const double strength = constant() * points[i].mass;
            for (std::size_t j = 0; j < i; ++j) {
                const Vec3 offset = points[j].position - points[i].position;
                const double square = glm::dot(offset, offset) + soft;
                const double inverse = square > 0 ? 1 / std::sqrt(square) : 0;
                visit(i, j, offset, inverse, strength * points[j].mass * inverse);
            }
        }
    }
};

class Drag final : public Force {
public:
    static constexpr const char* class_name = "DRAG";

    std::vector<Vec3> forces_at(std::span<const MassPoint> points, double /*time*/) const override {
        std::vector<Vec3> forces(points.size());
        std::ranges::transform(
            points, forces.begin(), [b = linear(), c = quadratic(), air = wind()](const auto& point) {
                return (b + c * glm::distance(air, point.velocity)) * (air - point.velocity);
            });
        return forces;
    }
    bool disturbs_rest() const override { return wind() != Vec3(0) || wind.is_bound(); }

    Slot<double> linear;
    Slot<double> quadratic;
    Slot<Vec3> wind{Vec3(0)};
};

class ForceField final : public Force {
public:
    static constexpr const char* class_name = "FORCE_FIELD";

    std::vector<Vec3> forces_at(std::span<const MassPoint> points, double time) const override {
        std::vector<Vec3> forces(points.size(), Vec3(0));
        for (std::size_t i = 0; i < points.size(); ++i) {
            if (!force().is_nil()) forces[i] += given_force(points[i], time);
            if (!potential().is_nil()) forces[i] -= potential_gradient(points[i], time);
            if (per_mass()) forces[i] *= points[i].mass;
        }
        return forces;
    }
    double energy_at(std::span<const MassPoint> points, double time) const override {
        const std::optional<Vec3> uniform = Convert<Vec3>::from(force());
        double sum = 0;
        for (const MassPoint& point : points) {
            const double energy = (potential().is_nil() ? 0 : potential_at(point, point.position, time)) -
                                  glm::dot(uniform.value_or(Vec3(0)), point.position);
            sum += energy * (per_mass() ? point.mass : 1);
        }
        return sum;
    }

    void set_force(const Value& given) {
        if (!given.is_nil() && !Convert<Vec3>::from(given) && !is_block_of(given, 4))
            throw wrong_type("`force=`", "a vector, or a block of position, velocity, time and actor", given);
        force.set(given);
    }
    void set_potential(const Value& given) {
        if (!given.is_nil() && !is_block_of(given, 3))
            throw wrong_type("`potential=`", "a block of position, time and actor", given);
        potential.set(given);
    }

    Slot<Value> force;
    Slot<Value> potential;
    Slot<bool> per_mass;

private:
    static bool is_block_of(const Value& given, std::uint32_t most) {
        const auto* block = given.as<Block>();
        return block != nullptr && block->code != nullptr && block->code->parameters <= most;
    }

    /// Gives the block as many of the arguments as it takes. It runs as a binding does, so it can change
    /// nothing, and no garbage is collected.
    template <class T>
    T result_of(const Value& function, Arguments arguments, const char* slot) const {
        std::vector<DependencyNode*> unused;
        std::vector<DependencyNode*>*& reads = director().execution.binding_reads;
        const ScopedValue reading(reads, reads != nullptr ? reads : &unused);
        Block& block = *function.as<Block>();
        const Value result =
            director().interpreter().call(block, block.self, arguments.first(block.code->parameters));
        const std::optional<T> converted = Convert<T>::from(result);
        if (converted && std::isfinite(glm::length(*converted))) return *converted;
        throw wrong_type(fmt::format("{}, from its `{}=`,", description(), slot),
                         Convert<T>::type() + " of finite size", result)
            .at(made_at());
    }

    Vec3 given_force(const MassPoint& point, double time) const {
        if (!force().is(Type::block)) return from_value<Vec3>(force(), "`force=`");
        Heap& heap = director().heap;
        const std::array<Value, 4> arguments{to_value(heap, point.position), to_value(heap, point.velocity),
                                             time, point.actor};
        return result_of<Vec3>(force(), arguments, "force");
    }
    double potential_at(const MassPoint& point, const Vec3& position, double time) const {
        const std::array<Value, 3> arguments{to_value(director().heap, position), time, point.actor};
        return result_of<double>(potential(), arguments, "potential");
    }
    /// By central differences.
    Vec3 potential_gradient(const MassPoint& point, double time) const {
        const double step = 1e-5 * (glm::length(point.position) + 0.01);
        Vec3 gradient;
        for (int axis = 0; axis < 3; ++axis) {
            const Vec3 offset = Mat3(step)[axis];
            gradient[axis] = (potential_at(point, point.position + offset, time) -
                              potential_at(point, point.position - offset, time)) /
                             (2 * step);
        }
        return gradient;
    }
};

}  // namespace

std::vector<Body*> Force::chosen_from(const std::vector<Body*>& bodies) const {
    const bool takes_all = actors_() == Refs<classes::Actor>();
    std::vector<classes::Actor*> listed = actors_().get();
    std::ranges::sort(listed);
    std::vector<Body*> chosen;
    std::ranges::copy_if(bodies, std::back_inserter(chosen), [&](const Body* body) {
        return takes_part(*body) && (takes_all || std::ranges::binary_search(listed, body->actor().get()));
    });
    return chosen;
}

double Force::energy_of(const std::vector<Body*>& bodies) const {
    return energy_at(points_of(chosen_from(bodies)), director().class_state<WorldClock>().time());
}

std::vector<std::pair<Body*, Vec3>> Force::forces_on(const std::vector<Body*>& bodies) const {
    const std::vector<Body*> chosen = chosen_from(bodies);
    std::vector<std::pair<Body*, Vec3>> found;
    for (const Vec3& force : forces_at(points_of(chosen), director().class_state<WorldClock>().time()))
        found.emplace_back(chosen[found.size()], force);
    return found;
}

Vec3 Force::force_on(classes::Actor* actor) const {
    std::vector<Body*> bodies = bodies_in(director(), classes::Scene::running(director()));
    const auto is_own = [&](const Body* body) { return body->actor().get() == actor; };
    if (!is_mutual()) std::erase_if(bodies, std::not_fn(is_own));
    for (const auto& [body, force] : forces_on(bodies)) {
        if (is_own(body)) return force;
    }
    return Vec3(0);
}

double Force::energy() const {
    return energy_of(bodies_in(director(), classes::Scene::running(director())));
}

void declare_forces(Director& director) {
    ClassBuilder<Force>(
        director, "OBJECT",
        "What forces share. One acts on centres of mass, in every scene, until it is deleted.")
        .kept()
        .slot("actors", &Force::actors_, "Those that it acts on. Unless set, all that have a body.")
        .method("force_on: actor", &Force::force_on, "Its present force on one of them, in N.")
        .method("energy?", &Force::energy, "Its potential energy, if it has one.");
    ClassBuilder<Gravitation>(
        director, "FORCE",
        "Bodies attract each other by Newton's law. A static or kinematic one attracts if it "
        "has a `mass=`.")
        .slot("constant", &Gravitation::constant, "G. Below 0, they repel.", {"N m²/kg²"})
        .slot("softening", &Gravitation::softening, "Plummer's length, within which the pull stops growing.",
              {"m", not_negative});
    ClassBuilder<Drag>(director, "FORCE",
                       "The resistance of air or water, against a body's velocity through it.")
        .slot("linear", &Drag::linear, "Its force for each metre a second.", {"N s/m", not_negative})
        .slot("quadratic", &Drag::quadratic,
              "Its force over the speed squared: half of the density times the drag coefficient times the "
              "area.",
              {"kg/m", not_negative})
        .slot("wind", &Drag::wind, "The velocity of the air.", {"m/s"});
    ClassBuilder<ForceField>(director, "FORCE",
                             "A force that follows from where a body is, and how it moves.")
        .slot("force", &ForceField::force, &ForceField::force, &ForceField::set_force,
              "A vector, or a block `|position, velocity, time, actor|` that gives one. It may leave out the "
              "last parameters.",
              {"N"})
        .slot("potential", &ForceField::potential, &ForceField::potential, &ForceField::set_potential,
              "A block `|position, time, actor|` that gives an energy. Its slope adds to the force.", {"J"})
        .slot("per_mass", &ForceField::per_mass,
              "Whether both are for each kilogram, as those of gravity are.");
    IdleRules<Force>(director).used_if(
        [](Force& force) { return !force.chosen_from(bodies_in(force.director(), nullptr)).empty(); },
        "none of its actors has a body that it can move");
    IdleRules<Drag>(director).only_with({"wind"}, {"linear", "quadratic"});
    IdleRules<ForceField>(director).only_with({"per_mass"}, {"force", "potential"});
}

}  // namespace oscar::liaisons
