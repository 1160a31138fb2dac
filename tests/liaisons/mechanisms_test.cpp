#include <fmt/core.h>

#include <filesystem>

#include "base/file.hpp"
#include "tests/support/pictures.hpp"

namespace oscar::test {
namespace {

using testing::AllOf;

std::string joint(const std::string& name, const char* type, const std::string& parent,
                  const char* more = "") {
    return fmt::format(
        R"(<link name="{0}_end"/><joint name="{0}" type="{1}"><parent link="{2}"/><child link="{0}_end"/>{3}</joint>)",
        name, type, parent, more);
}

std::string link_with(const std::string& geometry) {
    return "<robot name='r'>\n<link name='hull'><visual>\n<geometry>" + geometry +
           "</geometry></visual></link></robot>";
}

class Robots : public Workspace {
protected:
    void SetUp() override {
        Workspace::SetUp();
        write("r.urdf",
              "<robot name='r'><link name='root'/>" +
                  joint("wheel", "continuous", "root", "<axis xyz='0 0 2'/>") +
                  joint("lift", "prismatic", "wheel_end",
                        "<origin xyz='1 0 0'/><axis xyz='0 0 1'/><limit lower='0' upper='2'/>") +
                  joint("twin", "prismatic", "root", "<mimic joint='lift' multiplier='-2' offset='0.5'/>") +
                  joint("sled", "planar", "root", "<axis xyz='0 0 1'/>") +
                  joint("drone", "floating", "root") +
                  joint("mast", "fixed", "drone_end", "<origin xyz='0 0 1'/>") + "</robot>");
    }

    std::string place(const std::string& link, const std::string& settings) const {
        return printed("ROBOT new: r file= 'r.urdf' " + settings + "; print(round([r link: '" + link +
                       "'].world_position, 3));");
    }
    std::string logged(const std::string& table, const std::string& link = "lift_end") const {
        write("log.csv", table);
        return place(link, "motion= log.csv time= 0.5");
    }
    static std::string arm() {
        return "ROBOT new: arm file= '" + source_path("scripts/data/arm/arm.urdf") + "'";
    }
};

TEST_F(Robots, EveryTypeOfJointMoves) {
    stresses_collector = true;
    EXPECT_EQ(place("lift_end", "joint: ('wheel', pi / 2) joint: ('lift', 1.5)"), "(0, 1, 1.5)");
    EXPECT_EQ(place("twin_end", "joint: ('lift', 1.5)"), "(-2.5, 0, 0)");
    EXPECT_EQ(place("sled_end", "joint: ('sled', (2, 3, 1))"), "(2, 3, 0)");
    EXPECT_EQ(place("mast_end", "joint: ('drone', (1, 2, 3, pi / 2, 0, pi / 2))"), "(2, 2, 3)");
    EXPECT_EQ(place("lift_end", "position= (0, 0, 5) rotate_z: 180 scale= 2 pose= (0, 1)"), "(-2, 0, 7)");
    EXPECT_THAT(run("ROBOT new: r file= 'r.urdf' joint: ('twin', 1);").messages,
                HasSubstr("mimics \"lift\""));
    EXPECT_THAT(run("ROBOT new: r file= 'r.urdf' joint: ('lif', 1);").messages,
                HasSubstr("did you mean `lift`?"));
    EXPECT_THAT(run("ROBOT new: r file= 'r.urdf' joint: ('lift', 30);").messages,
                HasSubstr("beyond its limits of 0 to 2"));
}

TEST_F(Robots, LogsAreMatchedByNameAndWheelsTurnTheShortWay) {
    const std::string half_way = "(-1, 0, 1)";
    EXPECT_EQ(logged("t,lift,wheel\n0,0,3\n1,2,-3\n"), half_way);
    EXPECT_EQ(logged("Time;Wheel [deg];lift [mm];wheel_velocity\n0;170;0;9\n1;-170;2000;9\n"), half_way);
    EXPECT_EQ(logged("time,/joint_states/wheel/position,/joint_states/lift/position\n0,3,0\n0.4,,\n1,-3,2\n"),
              half_way);
    EXPECT_EQ(logged("%time,field.name0,field.name1,field.position0,field.position1\n1700000000000000000,"
                     "lift,wheel,0,3\n1700000001000000000,lift,wheel,2,-3\n"),
              half_way);
    EXPECT_EQ(logged(",time,wheel_rad,lift_mm\n0,0,3,0\n1,1,-3,2000\n"), half_way);
    EXPECT_EQ(logged("time,joint,position\n0,wheel,3\n0,lift,0\n1,lift,2\n1,wheel,-3\n"), half_way);
    EXPECT_EQ(logged("time,name0,position0\n0,wheel,3\n0.25,lift,0\n0.75,lift,2\n1,wheel,-3\n"), half_way);
    EXPECT_EQ(
        logged("sec,nanosec,wheel,lift\n1700000000,0,3,0\n1700000000,500000000,3.1416,1\n1700000001,0,0,0\n"),
        half_way);
    EXPECT_EQ(logged("Lift_pos,Wheel_pos\n0,3\n2,-3\n"), half_way);
    write("log.csv", "t,a,b\n0,0,3\n1,2,-3\n");
    EXPECT_EQ(place("lift_end", "columns= ('b', 'a') motion= [TABLE new! file= log.csv] time= 0.5"),
              half_way);
}

TEST_F(Robots, AFloatingBaseKeepsItsPrecisionAndDoesNotSpin) {
    EXPECT_EQ(logged("stamp,base_qz,base_qw,base_qx,base_qy,base_x,base_y,base_z,wheel,lift\n"
                     "1700000000000000001,0.70710678,0.70710678,0,0,500000.001,5400000.002,0,0,0\n"
                     "1700000001000000001,-0.70710678,-0.70710678,0,0,500000.003,5400000.002,0,0,0\n"),
              "(500000.002, 5400001.002, 0)");
    EXPECT_EQ(logged("t,wheel,lift,drone_x,drone_roll\n0,0,0,0,0\n1,0,0,2,3.14159\n", "mast_end"),
              "(1, -1, 0)");
}

TEST_F(Robots, LogsAt100HzAnd7HzKeepTheirSeparation) {
    for (const int rate : {100, 7}) {
        std::string log = "t,wheel,lift,x\n";
        for (int row = 0; row <= rate; ++row)
            log += fmt::format("{0},0,{0},{1}\n", 1.0 * row / rate, 3.0 * row / rate + (rate == 7 ? 1 : 0));
        write(fmt::format("{}.csv", rate), log);
    }
    EXPECT_EQ(
        printed(
            "ROBOT new: a file= 'r.urdf' motion= '100.csv'; ROBOT new: b file= 'r.urdf' motion= '7.csv'; let "
            "gaps = ();"
            "SCENE new: s cues= [PLAY new! liaison= (a, b) speed= 1] tick_actions= { gaps = concat(gaps, "
            "(length([a link: 'lift_end'].world_position - [b link: 'lift_end'].world_position),)); } start!;"
            "print(count(gaps) > 20, round(min(gaps), 9), round(max(gaps), 9));"),
        "true 1 1");
}

TEST_F(Robots, AColumnThatMatchesNothingIsReported) {
    write("log.csv", "t,wheel,lfit\n0,0,0\n");
    const Outcome stray = run("ROBOT new: r file= 'r.urdf' motion= log.csv;");
    EXPECT_EQ(stray.status, 0);
    EXPECT_THAT(stray.messages, AllOf(HasSubstr("log.csv: warning: the column lfit matches no joint"),
                                      HasSubstr("no column moves lift")));
    write("log.csv", "t,q1,q2\n0,0,0\n");
    EXPECT_THAT(run("ROBOT new: r file= 'r.urdf' motion= log.csv;").messages,
                HasSubstr("log.csv: error: no column"));
}

TEST_F(Robots, ScalesUnitsAndNodeTransformsGiveTheRightSizes) {
    write("a.dae", read_file(source_path("tests/samples/inches.dae")));
    for (const auto& [geometry, bounds] : std::vector<std::pair<std::string, std::string>>{
             {"<mesh filename='a.dae'/>", "(0, 0.254, 2.54, 2.54, 0, 2.54)"},
             {"<mesh filename='a.dae' scale='2 -1 0.1'/>", "(0, 0.508, -2.54, -2.54, 0, 0.254)"},
             {"<cylinder radius='1' length='5'/>", "(-1, 1, -1, 1, -2.5, 2.5)"},
             {"<capsule radius='1' length='2'/>", "(-1, 1, -1, 1, -2, 2)"},
             {"<sphere radius='2'/>", "(-2, 2, -2, 2, -2, 2)"},
             {"<box size='2 4 6'/>", "(-1, 1, -2, 2, -3, 3)"}}) {
        write("r.urdf", link_with(geometry));
        EXPECT_EQ(printed("ROBOT new: r file= 'r.urdf'; print(round(r.bounds, 5));"), bounds);
    }
}

TEST_F(Robots, PackagesAreFoundAndAMissingMeshNamesItsLinkAndThePlaces) {
    std::filesystem::create_directories("ws/src/bot/urdf");
    std::filesystem::create_directories("ws/src/parts/meshes");
    write("ws/src/bot/urdf/r.urdf", link_with("<mesh filename='package://parts/meshes/a.ply'/>"));
    write("r.urdf", read_file("ws/src/bot/urdf/r.urdf"));
    write("ws/src/parts/meshes/a.ply", read_file(source_path("tests/samples/square.ply")));
    EXPECT_EQ(shell("oscar inspect ws/src/bot/urdf/r.urdf").status, 0);
    EXPECT_EQ(shell("ROS_PACKAGE_PATH=/nowhere:$PWD/ws oscar inspect r.urdf").status, 0);
    EXPECT_THAT(shell("AMENT_PREFIX_PATH=/nowhere oscar inspect r.urdf").messages,
                AllOf(HasSubstr("r.urdf:3:12: error: the mesh of the link \"hull\" is missing"),
                      HasSubstr("/nowhere/share/parts/meshes/a.ply")));
}

TEST_F(Robots, XacroAndDamageAreExplained) {
    for (const auto& [urdf, message] : std::vector<std::pair<std::string, std::string>>{
             {"<robot xmlns:xacro='x'>\n<xacro:include filename='a'/></robot>", "xacro r.urdf > robot.urdf"},
             {link_with("<box size='1 2'/>"), "r.urdf:2:2: error: this URDF file cannot be read"},
             {link_with("<box size='1 2 3'/>").substr(0, 60), "this XML is damaged"},
             {"<robot name='r'><link name='a'/>" + joint("j", "fixed", "a") + joint("k", "fixed", "k_end") +
                  "</robot>",
              "closes a loop"}}) {
        write("r.urdf", urdf);
        EXPECT_THAT(run("ROBOT new: r file= 'r.urdf';").messages, HasSubstr(message));
    }
}

TEST_F(Robots, CuesAndBindingsDriveJointsAndACopyMovesByItself) {
    stresses_collector = true;
    EXPECT_EQ(
        printed(
            "ROBOT new: r file= 'r.urdf' joint: ('lift', 1); r new: twin; [r joint: 'lift'] value~ [r joint: "
            "'wheel'] / 2;"
            "SCENE new: s fps= 2 cues= ([MOVE new! target= [r joint: 'wheel'] to= pi duration= 1],"
            "[MOVE new! target= twin slot= 'position.y' to= 4 duration= 1]) start!;"
            "print(round([r link: 'lift_end'].world_position, 3), [twin link: 'lift_end'].world_position);"),
        "(-1, 0, 1.571) (1, 4, 1)");
}

TEST_F(Robots, InverseKinematicsReachesWithinTheLimitsOrSaysSo) {
    EXPECT_EQ(
        printed(arm() +
                " position= (1, 0, 0) rotate_z: 40; let tool = [arm link: 'tool']; let worst = 0;"
                "for i in range(40) { let goal = (1 + 0.5 * cos(i), 0.5 * sin(i), 0.3 + 0.2 * sin(5 * i));"
                "arm reach: ('tool', goal, (0, 1, 0, 0)); assert(abs(arm.pose[2]) <= 2.6);"
                "worst = max(worst, length(tool.world_position - goal), 1 - abs(tool.world_quaternion[1])); }"
                "print(worst < 1e-6);"),
        "true");
    const Outcome far = run(arm() + " goal= (3, 0, 0.2175); print(round(arm.miss, 3));");
    EXPECT_THAT(far.messages, HasSubstr("cannot reach its goal"));
    EXPECT_THAT(numbers_in(far.printed), testing::ElementsAre(testing::DoubleNear(3 - 0.958, 0.002)));
}

TEST_F(Robots, TheWholeIsTintedOrAGhostAndStaysInTheGeneratedPicture) {
    const std::string scene = "; CAMERA new: c frame: arm; SCENE new: s up= 'z' background= 'black' start!;";
    const auto reds = [&](const std::string& settings, const Rgb& color) {
        return Patch(shoot(arm() + settings + scene).frames.at(0), color, 70).count;
    };
    EXPECT_GT(reds(" color= 'red'", red), 2 * reds("", red) + 50);
    EXPECT_EQ(reds(" color= 'red' opacity= 0.05", red), 0);

    const std::string data = source_path("scripts/data/arm/");
    const Outcome written = shell("oscar new " + data + "joints.csv " + data + "arm.urdf");
    EXPECT_THAT(written.printed,
                AllOf(HasSubstr("up= \"z\""), HasSubstr("FLOOR"), HasSubstr("CAMERA"), HasSubstr("PLAY")));
    EXPECT_EQ(printed(fmt::format("print([GENERATOR new! files= ('{0}joints.csv', '{0}arm.urdf')].script);",
                                  data)) +
                  "\n",
              written.printed);
    overrides.fps = 3;
    const Outcome film = shoot(fmt::format(
        "GENERATOR new! files= ('{0}arm.urdf', '{0}joints.csv') build!; robot color= 'red'; film start!;",
        data));
    ASSERT_EQ(film.frames.size(), 18U) << film.messages;
    for (const Image& frame : film.frames) {
        const Patch robot(frame, red, 90);
        EXPECT_TRUE(robot.count > 30 && robot.x.low > 0 && robot.x.high < 96 && robot.y.low > 0 &&
                    robot.y.high < 64);
    }
}

TEST_F(Robots, ATransfileMovesTheListedActorsBetweenItsRows) {
    write("run2.dat", read_file(source_path("tests/samples/joints.dat")));
    EXPECT_EQ(
        printed(
            "ROBOT new: r transfile= run2.dat joint_1= (a, b) joint_2= c; ACTOR new: a; ACTOR new: b; ACTOR "
            "new: c;"
            "SCENE new: s fps= 2 duration= 1.5 cues= [CUE new! duration= 1.5 tick_action= 'r tick!'] start!;"
            "print(r.times, b.position, b.orientation, c.position);"),
        "(0, 1, 2) (1, 0, 0) (0, 0, 360) (0, 4, 0)");
    EXPECT_THAT(run("ROBOT new: r transfile= run2.dat joint_1= [ACTOR new!]; SCENE new: s start!;").messages,
                HasSubstr("has no `joint_2=`"));
}

TEST_F(Robots, KittiMatricesAndAnglesDriveActorsAndCameras) {
    write("00.txt", "1 0 0 0 0 1 0 0 0 0 1 0\n0 0 1 2 0 1 0 0 -1 0 0 4\n");
    EXPECT_EQ(printed("CAMERA new: c; POSES new: p file= '00.txt' actor= c step= 1; print(p.time_unit, "
                      "c.position, round(c.direction, 9), c.view_up);"
                      "p camera_axes= 'opengl'; print(round(c.direction, 9));"),
              "frame (2, 0, 4) (1, 0, 0) (0, -1, 0)\n(-1, 0, 0)");
    write("a.csv", "t,x,y,z,roll [deg],pitch [deg],yaw [deg]\n0,0,0,0,90,0,90\n");
    EXPECT_EQ(printed("print([POSES new! file= a.csv].quaternion);"), "(0.5, 0.5, 0.5, 0.5)");
    write("a.csv", "time,x,y,theta\n0,1,2,3.14159265358979\n");
    EXPECT_EQ(printed("POSES new: p file= a.csv; print(p.position, round(p.quaternion, 6));"),
              "(1, 2, 0) (0, 0, 0, 1)");
}

TEST_F(Robots, MotionCaptureKeepsTheOrderOfTurnsAndPlaysWholeFrames) {
    stresses_collector = true;
    const std::string whole = read_file(source_path("tests/samples/limb.bvh"));
    const std::string script =
        "MOCAP new: m file= a.bvh; for t in (0.5, 1, 0.75) { m time= t; print(round([m link: 'Left "
        "knee'].world_position, 3)); }";
    write("a.bvh", whole);
    EXPECT_EQ(printed(script), "(1, 3, -2)\n(4, 3, 0)\n(2.914, 3, -1.414)");
    write("a.bvh", whole.substr(0, whole.size() - 5));
    EXPECT_THAT(run(script).messages, HasSubstr("a.bvh: warning: this file announces 3 frames but holds 2"));
    write("a.bvh", whole.substr(0, 200));
    EXPECT_THAT(run(script).messages, AllOf(testing::StartsWith("a.bvh:"), HasSubstr("error")));
}

}  // namespace
}  // namespace oscar::test
