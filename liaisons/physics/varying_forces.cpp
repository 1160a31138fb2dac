#include "liaisons/physics/varying_forces.hpp"

#include <algorithm>

#include "base/scoped_value.hpp"
#include "director/director.hpp"

namespace oscar::liaisons {

bool VaryingForces::note_inputs(const std::vector<DependencyNode*>& reads) {
    if (reads_state_ && (reads_scene_time_ || !display_.scene_time->is_watched())) return false;
    std::unordered_set<const DependencyNode*> seen;
    std::vector<const DependencyNode*> inputs;
    const auto add = [&](const std::vector<DependencyNode*>& nodes) {
        std::ranges::copy_if(nodes, std::back_inserter(inputs),
                             [&](auto* node) { return seen.insert(node).second; });
    };
    add(reads);
    for (std::size_t next = 0; next < inputs.size();) {
        for (const auto& binding : inputs[next++]->bindings) add(binding->inputs);
    }
    if (std::exchange(last_inputs_, inputs) == inputs) return false;
    const auto is_read = [&](const SlotBase* slot) { return seen.contains(slot->dependency_node()); };
    const std::pair before(reads_state_, reads_scene_time_);
    reads_state_ = reads_state_ || std::ranges::any_of(display_.state_slots(), is_read);
    reads_scene_time_ = reads_scene_time_ || is_read(display_.scene_time);
    return before != std::pair(reads_state_, reads_scene_time_);
}

void VaryingForces::survey(const std::vector<Body*>& bodies) {
    bound_.clear();
    fields_.clear();
    disturbed_.clear();
    last_inputs_.clear();
    reads_state_ = reads_scene_time_ = false;
    std::ranges::copy_if(bodies, std::back_inserter(bound_),
                         [](const Body* body) { return body->has_bound_load() && body->is_dynamic(); });
    std::vector<DependencyNode*> reads;
    for (const Body* body : bound_) {
        const ScopedValue reading(director_.execution.binding_reads, &reads);
        body->load();
    }
    // A binding that reads nothing that moves cannot change before the next tick.
    if (!bound_.empty() && !note_inputs(reads)) bound_.clear();
    disturbed_.insert(bound_.begin(), bound_.end());
    for (const Force* force : director_.kept<Force>()) {
        const Field& field = fields_.emplace_back(Field{force, force->chosen_from(bodies)});
        if (force->disturbs_rest()) disturbed_.insert(field.bodies.begin(), field.bodies.end());
    }
}

bool VaryingForces::disturbs(const Body& body) const {
    return disturbed_.contains(&body);
}

VaryingLoads VaryingForces::loads_in(const Simulation& simulation) {
    VaryingLoads loads{.evaluate = [this, &simulation](double time, std::span<Load> found) {
        evaluate(simulation, time, found);
    }};
    std::unordered_map<const RigidBody*, std::size_t> indices;
    const auto rigid_of = [&](const Body* body) { return simulation.body(body->actor().get()->serial()); };
    const auto index_of = [&](RigidBody* rigid) {
        const auto [entry, is_new] = indices.emplace(rigid, loads.bodies.size());
        if (is_new) loads.bodies.push_back(rigid);
        return entry->second;
    };
    for (const Body* body : bound_) index_of(rigid_of(body));
    for (Field& field : fields_) {
        for (const Body* body : field.bodies) {
            RigidBody* rigid = rigid_of(body);
            const bool is_dynamic = rigid->definition.is_dynamic;
            field.rigids.push_back(rigid);
            field.loads.push_back(is_dynamic ? std::optional(index_of(rigid)) : std::nullopt);
            field.points.push_back(
                {body->actor().get(), is_dynamic ? rigid->definition.mass.mass : body->point_mass().first});
        }
    }
    return loads;
}

void VaryingForces::add_field(Field& field, const Simulation& simulation, double time,
                              std::span<Load> loads) {
    for (std::size_t i = 0; i < field.points.size(); ++i) {
        const BodyState state = simulation.state_of(*field.rigids[i], time);
        field.points[i].position = state.centre;
        field.points[i].velocity = state.motion.velocity;
    }
    const std::vector<Vec3> forces = field.force->forces_at(field.points, time);
    for (std::size_t i = 0; i < forces.size(); ++i) {
        if (field.loads[i]) loads[*field.loads[i]].force += forces[i];
    }
}

void VaryingForces::evaluate(const Simulation& simulation, double time, std::span<Load> loads) {
    director_.collect_garbage_if_due();
    std::vector<DependencyNode*> reads;
    // A branch that is taken for the first time may read something new.
    do {
        if (reads_scene_time_) display_.show_scene_time(time);
        if (reads_state_) display_.show_state(time);
        reads.clear();
        const ScopedValue reading(director_.execution.binding_reads, &reads);
        for (std::size_t i = 0; i < loads.size(); ++i)
            loads[i] = i < bound_.size() ? bound_[i]->load() : Load();
        for (Field& field : fields_) add_field(field, simulation, time, loads);
    } while (note_inputs(reads));
}

}  // namespace oscar::liaisons
