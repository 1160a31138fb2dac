#include "liaisons/physics/standstill.hpp"

#include "classes/scene/scene.hpp"
#include "liaisons/physics/forces.hpp"

namespace oscar::liaisons {
namespace {

Standstill measured(const classes::Scene& scene, const Simulation::Settings& settings, double time) {
    Standstill found;
    Simulation simulation;
    simulation.configure(settings);
    std::map<std::uint64_t, classes::Actor*> actors;
    for (classes::Actor* actor : solid_actors(scene)) {
        const auto* body = static_cast<const Body*>(actor->body().get());
        const auto [pose, scale] = pose_and_scale(actor->world_transform());
        found.definitions.push_back(actor->is_ground() ? Body::ground(scene.up().unit)
                                                       : body->definition(scale));
        RigidBody& rigid = simulation.add_body(actor->serial(), found.definitions.back(), pose);
        actors[rigid.id] = actor;
        if (body != nullptr) rigid.settings = body->settings();
        if (!rigid.definition.is_dynamic) continue;
        rigid.settings.load = rigid.settings.load + body->added_load;
        rigid.set_motion(body->motion());
    }
    const std::vector<Body*> bodies = bodies_in(scene.director(), &scene);
    for (const Force* force : scene.director().kept<Force>()) {
        for (const auto& [body, amount] : force->forces_on(bodies))
            simulation.body(body->actor().get()->serial())->settings.load.force += amount;
    }
    for (Joint* joint : scene.director().kept<Joint>()) {
        const auto ends = joint->ends_in(simulation);
        if (!ends) continue;
        const JointDefinition definition = joint->definition_for(*ends->first, ends->second);
        simulation
            .add_joint(joint->serial(), *ends->first, ends->second, definition, joint->state().positions)
            .set_drives(joint->drives(definition));
        found.joint_loads.emplace_back(joint, Load());
    }
    simulation.measure_forces();
    for (auto& [joint, load] : found.joint_loads)
        load = simulation.joint(joint->serial())->state_after(0).load;
    for (Touch touch : simulation.bearing_at(0)) {
        touch.time = time;
        touch.impulse = 0;
        found.touches.push_back({touch, {actors.at(touch.bodies.first), actors.at(touch.bodies.second)}});
    }
    return found;
}

}  // namespace

Standstill Standstill::of(const classes::Scene& scene, const Simulation::Settings& settings, double time) {
    try {
        return measured(scene, settings, time);
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;
        return {};
    } catch (const SimulationFailure&) {
        return {};
    }
}

}  // namespace oscar::liaisons
