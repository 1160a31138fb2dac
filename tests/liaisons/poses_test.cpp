#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class Poses : public Workspace {
protected:
    std::string pose(const std::string& log, const std::string& messages = "") const {
        write("log.txt", log);
        return printed("ACTOR new: a; POSES new: p file= 'log.txt' actor= a " + messages +
                       "; print(a.position, round(a.orientation, 3));");
    }
};

TEST_F(Poses, QuaternionOrderComesFromTheFormatTheNamesOrTheScript) {
    const std::string row = "0 1 2 3 0.8660254 0 0 0.5\n";
    EXPECT_EQ(pose("0 1 2 3 0 0 0.5 0.8660254\n"), "(1, 2, 3) (0, 0, 60)");
    EXPECT_EQ(pose("# t x y z qw qx qy qz\n" + row), "(1, 2, 3) (0, 0, 60)");
    EXPECT_EQ(pose("QZ,Qw,qy,qx,Z,Y,X,Time\n0.5,0.8660254,0,0,3,2,1,0\n"), "(1, 2, 3) (0, 0, 60)");
    EXPECT_EQ(pose(row, "quaternion_order= 'wxyz'"), "(1, 2, 3) (0, 0, 60)");

    write("log.txt", "t x y z q1 q2 q3 q4\n" + row);
    EXPECT_THAT(run("POSES new: p file= 'log.txt' actor= [ACTOR new!];").messages,
                HasSubstr("which of the quaternion's columns is w"));
}

TEST_F(Poses, AQuaternionFollowedByItsNegativeDoesNotSpin) {
    const std::string log = "0 0 0 0 0 0 0.5 0.8660254\n1 4 0 0 0 0 -0.5 -0.8660254\n2 4 0 0 0 0 0 1\n";
    EXPECT_EQ(pose(log, "time= 0.25"), "(1, 0, 0) (0, 0, 60)");
    EXPECT_EQ(pose(log, "time= 1.25"), "(4, 0, 0) (0, 0, 45)");
}

TEST_F(Poses, LogsOfEveryKindHoldTheirRowsWhenAsked) {
    EXPECT_EQ(pose("0 0 0 0 0 0 0 1\n1 4 0 0 0 0 0.5 0.8660254\n", "time= 0.75 interpolate= false"),
              "(0, 0, 0) (0, 0, 0)");
    write(
        "arm.urdf",
        "<robot name='r'><link name='a'/><link name='b'/><joint name='j' type='prismatic'><parent link='a'/>"
        "<child link='b'/><limit lower='0' upper='9'/></joint></robot>");
    write("arm.csv", "time,j\n0,0\n1,4\n");
    const auto blended_and_held = [&](const std::string& made, const std::string& moved) {
        const std::string report = "; print(" + moved + ".position.x);";
        return printed("ACTOR new: a; " + made + " time= 0.25" + report + " d interpolate= false" + report);
    };
    EXPECT_EQ(blended_and_held("ROBOT new: d file= 'arm.urdf' motion= 'arm.csv'", "[d link: 'b']"), "1\n0");
    EXPECT_EQ(blended_and_held("MOCAP new: d file= '" + source_path("tests/samples/limb.bvh") + "'",
                               "[d link: 'hip']"),
              "0.5\n0");
    EXPECT_EQ(
        blended_and_held(
            "ROBOT new: d transfile= '" + source_path("tests/samples/joints.dat") + "' joint_1= a", "a"),
        "0.25\n0");
}

TEST_F(Poses, ADropoutIsNotBlendedInSilence) {
    write("log.txt", "t x y z\n0 0 0 0\n1 1 0 0\n2 2 0 0\n40 3 0 0\n");
    for (const std::string data : {"POSES new: p file= 'log.txt' actor= a", "TABLE new: p file= 'log.txt'"}) {
        const auto messages = [&](const std::string& more) {
            return run("ACTOR new: a; " + data + more +
                       "; SCENE new! cues= [PLAY new! liaison= p duration= 1] start!;")
                .messages;
        };
        EXPECT_THAT(messages(""), HasSubstr("no step between 2 and 40, so 95% of"));
        EXPECT_EQ(messages(" interpolate= false"), "");
    }
}

TEST_F(Poses, SpreadsheetsReadLikeTheCleanFile) {
    for (const char* log : {"\uFEFFRun 7\r\nt;x;y;z\r\ns;m;m;m\r\n0;1,5;2;3\r\n;;;\r\n",
                            "\"time\",\"x\",\"y\",\"z\"\n\"0\",\"1,5\",2,3,\n",
                            "Time (s)\tpos x\tpos y\tpos z\n0\t1,5\t2\t3\n", "% note\n\n 0  1.5D0  2  3"}) {
        EXPECT_EQ(pose(log), "(1.5, 2, 3) (0, 0, 0)") << log;
    }
}

TEST_F(Poses, EpochNanosecondsAndMapCoordinatesKeepTheirPrecision) {
    write("log.txt", "1700000000000000001 500000.001 0 0\n1700000000000000101 500000.003 0 0\n");
    EXPECT_EQ(printed("POSES new: p file= 'log.txt' time= 5e-8; print(p.times, p.position.x);"),
              "(0, 1e-07) 500000.002");
}

TEST_F(Poses, DamageNamesItsPlace) {
    write("log.txt", "0 0 0 0\n1 0 **** 0\n2 0 0 0\n");
    EXPECT_THAT(run("POSES new: p file= 'log.txt';").messages,
                testing::StartsWith("log.txt:2:5: error: `****` is not a number"));
    write("log.txt", "0 0 0 0 0 0 0 1\n1 0 0 0 0");
    EXPECT_THAT(run("POSES new: p file= 'log.txt';").messages,
                testing::StartsWith("log.txt:2: warning: the last row is cut short"));
}

TEST_F(Poses, RealLogsGiveTheirKnownPoses) {
    NEED_SHARED();
    const auto ask = [&](const std::string& file, const std::string& question) {
        return printed("POSES new: p file= '" + shared_path("data/mechanisms/" + file) + "';" + question);
    };
    EXPECT_EQ(ask("tum/freiburg1_xyz-groundtruth.txt",
                  "p step= 1500; print(p.steps, round(p.duration, 6), p.position);"),
              "3000 30.0896 (1.2737, 0.5893, 1.601)");
    EXPECT_EQ(ask("euroc/data.csv", "print(p.times[1], round(p.quaternion, 6));"), "0.1 (1, 0, 0, 0)");
}

}  // namespace
}  // namespace oscar::test
