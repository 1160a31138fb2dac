#include "tests/physics/physics.hpp"

// Bodies whose inertia is given as a whole tensor.

namespace oscar::test {
namespace {

const std::string lopsided = "((4, -0.7, 0.5), (-0.7, 3, -0.9), (0.5, -0.9, 2.5))";

TEST_F(Physics, ATensorTumblesAsEulersEquationsSayAndKeepsItsMomentum) {
    const Mat3 tensor(4, -0.7, 0.5, -0.7, 3, -0.9, 0.5, -0.9, 2.5);
    const Vec3 start = glm::radians(Vec3(100, -160, 70));
    const auto rate = [&](const Vec3& spin) {
        return glm::inverse(tensor) * glm::cross(tensor * spin, spin);
    };
    Vec3 spin = start;
    for (int step = 0; step < 30'000; ++step) spin += 1e-4 * rate(spin + 0.5e-4 * rate(spin));
    ASSERT_GT(glm::distance(spin, start), 0.5);
    const Vec3 momentum = tensor * start;
    for (const std::string& fps : frame_rates) {
        EXPECT_THAT(
            figures(R"(
            ACTOR new: a body= [BODY new! mass= 5 inertia= $0 angular_velocity= (100, -160, 70)];
            SCENE new: s fps= $1 world.gravity= 0 duration= 3 start!;
            print([[MATRIX new! value= a.world_matrix transpose!] transform: radians(a.body.angular_velocity)],
                  a.body.angular_momentum, a.body.kinetic_energy);)",
                    {lopsided, fps}),
            near({spin.x, spin.y, spin.z, momentum.x, momentum.y, momentum.z, glm::dot(start, momentum) / 2},
                 1e-3));
    }
}

TEST_F(Physics, ATensorTumblesAsTheBodyThatIsTurnedToItsPrincipalAxes) {
    const Mat3 to_principal = glm::mat3_cast(rotation_from_angles({25, -40, 65}));
    const Mat3 tensor = to_principal * Mat3(scaling({2, 3, 4.5})) * glm::transpose(to_principal);
    std::string rows;
    for (int i = 0; i < 3; ++i)
        rows += fmt::format("({}, {}, {}),", tensor[0][i], tensor[1][i], tensor[2][i]);
    const std::string script = R"(
        ACTOR new: a $0 body= [BODY new! mass= 5 inertia= $1 angular_velocity= (30, 200, -20) torque= (1, 0, 2)];
        ACTOR new: marked parent= a $2;
        SCENE new: s world.gravity= 0 duration= 4 start!;
        print(marked.world_matrix, a.body.angular_velocity);)";
    const std::string turned = "orientation= (25, -40, 65)";
    EXPECT_THAT(figures(script, {"", "(" + rows + ")", turned}),
                near(figures(script, {turned, "(2, 3, 4.5)", ""}), 1e-4));
}

TEST_F(Physics, ATensorReadsBackAndThatOfTheShapesHasItsProducts) {
    EXPECT_EQ(printed("BODY new: b inertia= " + lopsided +
                      "; print(b.inertia); b inertia= 2; print(b.inertia, b.inertia_tensor);"),
              lopsided + "\n(2, 2, 2) ((2, 0, 0), (0, 2, 0), (0, 0, 2))");
    EXPECT_THAT(figures(R"(SPHERE new: weight radius= 0.5;
        ACTOR new: a body= [BODY new! mass= 2 shapes= (
            [PIECE new! modeler= weight position= (1, 2, 0)], [PIECE new! modeler= weight position= (-1, -2, 0)])];
        a.body inertia= a.body.inertia_tensor;
        print(a.body.inertia);)"),
                near({8.2, -4, 0, -4, 2.2, 0, 0, 0, 10.2}, 1e-9));
}

TEST_F(Physics, ATensorThatNoBodyCanHaveIsAnError) {
    for (const auto& [tensor, message] : std::vector<std::pair<std::string, std::string>>{
             {"((2, 0.5, 0), (0.4, 2, 0), (0, 0, 2))", "its xy is 0.5 and its yx is 0.4"},
             {"((1, 2, 0), (2, 1, 0), (0, 0, 1))", "are 3, 1 and -1, but each must be above 0"},
             {"((2, 1.5, 0), (1.5, 2, 0), (0, 0, 2))", "more than the other two together"},
             {"((1, 0, 0), (0, -1, 0), (0, 0, 1))", "diagonal"},
             {"(1, 0, 1)", "must be above 0"},
             {"((1, 0), (0, 1))", "three rows of three"}})
        EXPECT_THAT(run("BODY new: b inertia= " + tensor + ";").messages,
                    testing::AllOf(testing::StartsWith("test.osc:1:"), HasSubstr(message)));
    EXPECT_EQ(
        printed(
            "BODY new: plate inertia= ((0.3333, 0, 0), (0, 0.3333, 0), (0, 0, 0.6667)); print(plate.mass);"),
        "nil");
}

}  // namespace
}  // namespace oscar::test
