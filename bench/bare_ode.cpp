// bench/scripts/boxes.osc with nothing but ODE, and the settings that OSCAR uses by default.

#include <ode/ode.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>

namespace {

struct Stage {
    dWorldID world = dWorldCreate();
    dSpaceID space = dSweepAndPruneSpaceCreate(nullptr, dSAP_AXES_XZY);
    dJointGroupID contacts = dJointGroupCreate(0);
};

void meet(void* data, dGeomID first, dGeomID second) {
    const Stage& stage = *static_cast<Stage*>(data);
    const auto is_awake = [](dBodyID body) { return body != nullptr && dBodyIsEnabled(body) != 0; };
    if (!is_awake(dGeomGetBody(first)) && !is_awake(dGeomGetBody(second))) return;
    std::array<dContact, 8> found;
    const int count = dCollide(first, second, found.size(), &found[0].geom, sizeof(dContact));
    for (int i = 0; i < count; ++i) {
        found.at(i).surface = {.mode = dContactApprox1, .mu = 0.6};
        dJointAttach(dJointCreateContact(stage.world, stage.contacts, &found.at(i)), dGeomGetBody(first),
                     dGeomGetBody(second));
    }
}

dBodyID add_box(const Stage& stage, int i) {
    dBodyID body = dBodyCreate(stage.world);
    dMass mass;
    dMassSetBoxTotal(&mass, 1, 1, 1, 1);
    dBodySetMass(body, &mass);
    dBodySetFiniteRotationMode(body, 1);
    dGeomSetBody(dCreateBox(stage.space, 1, 1, 1), body);
    const double shift = 0.2 * std::sin(i);
    dBodySetPosition(body, 1.5 * (i % 10) + shift, 1 + 1.5 * std::floor(i / 100.0) + shift,
                     1.5 * (i / 10 % 10) + shift);
    std::array<dReal, 4> turn{};
    dQFromAxisAndAngle(turn.data(), 1, 0, 0, 37 * i % 90 * std::numbers::pi / 180);
    dBodySetQuaternion(body, turn.data());
    return body;
}

}  // namespace

int main() {
    constexpr int count = 1000;
    dInitODE();
    Stage stage;
    dWorldSetGravity(stage.world, 0, -9.81, 0);
    dWorldSetQuickStepNumIterations(stage.world, 50);
    dWorldSetQuickStepW(stage.world, 1.1);
    dWorldSetContactMaxCorrectingVel(stage.world, 0.02 * 9.81);
    dWorldSetContactSurfaceLayer(stage.world, 0.0005);
    dWorldSetAutoDisableFlag(stage.world, 1);
    dWorldSetAutoDisableLinearThreshold(stage.world, 0.01);
    dWorldSetAutoDisableAngularThreshold(stage.world, 0.02);
    dWorldSetAutoDisableAverageSamplesCount(stage.world, 60);
    dWorldSetAutoDisableTime(stage.world, 0.25);
    dCreatePlane(stage.space, 0, 1, 0, 0);
    std::vector<dBodyID> boxes(count);
    for (int i = 0; i < count; ++i) boxes[i] = add_box(stage, i);
    for (int step = 0; step < 4 * 240; ++step) {
        dSpaceCollide(stage.space, &stage, meet);
        dWorldQuickStep(stage.world, 1.0 / 240);
        dJointGroupEmpty(stage.contacts);
    }
    double heights = 0;
    for (dBodyID box : boxes) heights += dBodyGetPosition(box)[1];
    std::printf("%.1f\n", heights / count);
}
