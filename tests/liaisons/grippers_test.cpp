#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using Grippers = Workspace;

TEST_F(Grippers, CarryAndLeaveTheirLoadWhereItIs) {
    EXPECT_EQ(printed("ROBOT new: arm file= '" + source_path("scripts/data/arm/arm.urdf") + R"(';
        ACTOR new: nut position= (1, 2, 3);
        SENSOR new: eyes actor= nut of= ROBOT radius= 9;
        print(eyes.nearest);
        let tool = [arm link: "tool"];
        tool pick_up: nut;
        print(tool.contents, nut.container == tool);
        tool add_mount: ("grip", (0, 0, 0));
        [tool mount: "grip"] pick_up: nut drop! pick_up: nut;
        arm delete!;
        ACTOR new! position= (5, 0, 0) pick_up: nut delete!;
        print(round(nut.world_position, 9));)"),
              "arm\n(nut,) true\n(1, 2, 3)");
}

}  // namespace
}  // namespace oscar::test
