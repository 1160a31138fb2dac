#include "tests/physics/physics.hpp"

namespace oscar::test {
namespace {

const std::string arm =
    "ACTOR new: a modeler= [BOX new! size= (1, 0.1, 0.1)] position= (0.5, 0, 0) body= [BODY new! mass= 2];";

TEST_F(Physics, AJointReportsTheLoadThatItBears) {
    for (const char* joint :
         {"FIXED new: j between= a", "HINGE new: j between= a anchor= (0, 0, 0) motor_speed= 0"}) {
        const double moment = joint[0] == 'H' ? g : 0;
        EXPECT_THAT(figures(arm + joint +
                            "; SCENE new: s duration= 1 start!; print(a.position.y, j.force, j.torque);"),
                    near({0, 0, 2 * g, 0, 0, 0, moment}, 0.01))
            << joint;
    }
    EXPECT_THAT(figures(arm + "SPRING new: j between= a anchor= (0.5, 1, 0) stiffness= 200 damping= 30;"
                              "SCENE new: s duration= 4 start!; print(j.length, j.force.y, j.energy);"),
                near({1 + 2 * g / 200, 2 * g, 2 * g * 2 * g / 400}, 1e-3));
}

TEST_F(Physics, MotorsTurnAsToldAndAnglesCountWholeTurns) {
    const auto after = [&](const std::string& joint, const std::string& asked) {
        return figures(arm + joint + "; SCENE new: s world.gravity= 0 duration= 2 start!; print(" + asked +
                       ");");
    };
    EXPECT_THAT(after("HINGE new: j between= a anchor= (0, 0, 0) motor_speed= 225",
                      "j.angle, j.rate, a.position * 100"),
                near({450, 225, 0, 50, 0}, 0.2));
    const double inertia = 2 * (1 + 0.01) / 12;
    EXPECT_THAT(after("HINGE new: j between= a motor_speed= 1e5 motor_strength= 0.1", "radians(j.rate)"),
                near({0.2 / inertia}, 1e-3));
    EXPECT_THAT(after("SLIDER new: j between= a axis= 'y' motor_speed= 0.5", "j.position, a.position"),
                near({1, 0.5, 1, 0}, 1e-3));
    EXPECT_THAT(after("UNIVERSAL new: j between= a axis= 'x' second_axis= 'z' motor_speed= (10, -20)",
                      "j.angle, a.orientation.z"),
                near({20, -40, -40}, 0.1));
    EXPECT_THAT(after("BALL new: j between= a axis= 'x' second_axis= 'z' motor_speed= (0, 0, 15)",
                      "j.angle, a.orientation"),
                near({0, 0, 30, 0, 0, 30}, 0.1));
    for (const std::string strength : {"nil", "5"}) {
        EXPECT_THAT(
            after("HINGE new: j between= a motor_speed= 90 limits= (-10, 45) motor_strength= " + strength,
                  "j.angle"),
            near({45}, 0.2));
    }
}

TEST_F(Physics, LimitsStopEveryKindOfJoint) {
    const auto at_rest = [&](const std::string& joint, const std::string& asked) {
        return figures(arm + joint + "; SCENE new: s duration= 3 start!; print(" + asked +
                       ", a.orientation.z);");
    };
    EXPECT_THAT(at_rest("HINGE new: j between= a anchor= (0, 0, 0) limits= (-30, 30)", "j.angle"),
                near({-30, -30}, 0.1));
    EXPECT_THAT(at_rest("SLIDER new: j between= a axis= 'y' limits= (-0.4, 0)", "j.position"),
                near({-0.4, 0}, 1e-3));
    EXPECT_THAT(at_rest("UNIVERSAL new: j between= a anchor= (0, 0, 0) axis= 'y' second_axis= 'z' limits= "
                        "(nil, (-20, 20))",
                        "j.angle"),
                near({0, -20, -20}, 0.1));
    EXPECT_THAT(at_rest("BALL new: j between= a anchor= (0, 0, 0) axis= 'x' second_axis= 'y' limits= ((-5, "
                        "5), (-25, 25), (-25, 25))",
                        "j.angle"),
                near({0, 25, 0, -25}, 0.1));
}

TEST_F(Physics, AJointKeepsItsHoldFromSceneToSceneAndLetsGoWhenDeleted) {
    const std::string hinge = arm + "HINGE new: j between= a anchor= (0, 0, 0);";
    const std::string report = "print(j.angle, a.position, length(a.position));";
    EXPECT_THAT(
        figures(hinge + "SCENE new! duration= 0.25 start!; SCENE new! duration= 0.25 start!;" + report),
        near(figures(hinge + "SCENE new! duration= 0.5 start!;" + report), 1e-3));
    EXPECT_THAT(figures(arm + "FIXED new: j between= a; SCENE new! duration= 2 run= { wait(1); j delete!; } "
                              "start!; print(a.position.y);"),
                near({-g / 2}, 1e-4));
}

TEST_F(Physics, APendulumThatIsPulledAsideStartsFromRest) {
    EXPECT_THAT(
        figures("ACTOR new: a modeler= [SPHERE new! radius= 0.05] position.y= -1 body= [BODY new! mass= 1];"
                "HINGE new: j between= a anchor= (0, 0, 0); SCENE new! run= { wait(1); a position= (0.6, "
                "-0.8, 0); wait(0.04);"
                "print(j.angle / 100); wait(1); print(a.body.energy / 9.81); } start!;"),
        near({0.366, -0.8}, 0.005));
}

TEST_F(Physics, JointedBodiesPassThroughEachOtherAndCarryEachOther) {
    EXPECT_THAT(
        figures(arm + "a new: b position.x= 0.9; a.body velocity= (0, 0, 2) ; FIXED new! between= (a, b);"
                      "SCENE new: s world.gravity= 0 duration= 1 start!; print(distance(a.position, "
                      "b.position), s.world.momentum);"),
        near({0.4, 0, 0, 4}, 1e-3));
    EXPECT_THAT(
        figures(arm + "ACTOR new: hand body= [BODY new! kinematic= true]; FIXED new! between= (a, hand);"
                      "SCENE new! duration= 2 cues= [MOVE new! target= hand slot= 'position.y' to= 3] "
                      "start!; print(a.position);"),
        near({0.5, 3, 0}, 1e-3));
}

}  // namespace
}  // namespace oscar::test
