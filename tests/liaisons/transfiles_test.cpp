// Telling a transfile by its content, and the script that is written for one.

#include <fmt/core.h>

#include "base/file.hpp"
#include "formats/detection/file_kind.hpp"
#include "tests/support/shot_run.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class Transfiles : public Workspace {
protected:
    void SetUp() override {
        Workspace::SetUp();
        write("parts.byu", read_file(source_path("tests/samples/pair.byu")));
        write("joints.dat", "0 1 0 0 0 0 0 0\n0 2 0 0 1 0 0 0\n2 1 4 0 0 0 0 90\n2 2 0 3 1 0 45 0\n");
    }

    /// Twenty times, for each of the ids.
    static std::string rows_of(int ids, const std::string& last_three, int first_id = 1) {
        std::string text;
        for (int step = 0; step < 20; ++step) {
            for (int id = first_id; id < first_id + ids; ++id)
                text +=
                    fmt::format("{} {} {} 2.5 {} {}\n", step * 0.5, id, step * 0.37, id * 1.1, last_three);
        }
        return text;
    }

    static std::string_view reader_of(const std::string& text, const std::string& name = "some.dat") {
        write(name, text);
        return formats::FileKind::at(name).reader;
    }
};

TEST_F(Transfiles, AreToldFromParticlesPosesAndTables) {
    for (const std::string& text :
         {rows_of(3, "10 0 45"), rows_of(1, "0 0 30"), rows_of(4, "0 0 0", 0),
          "ARM TEST 4\n" + rows_of(2, "0 90 0"), "time joint x y z rx ry rz\n" + rows_of(2, "0 0 0.1"),
          "# t link tx ty tz roll pitch yaw\n" + rows_of(1, "0 0 1"),
          "! a title that has exactly eight words here\n" + rows_of(2, "0 0 20") + "10 1 0"})
        EXPECT_EQ(reader_of(text), "ROBOT") << text;
    EXPECT_EQ(reader_of("Time [s],Joint,X,Y,Z,RX,RY,RZ\n0,1,0,0,0,0,0,0\n1,1,2,0,0,0,0,5\n", "a.csv"),
              "ROBOT");

    EXPECT_EQ(reader_of("time id x y z vx vy vz\n" + rows_of(3, "10 0 45")), "PARTICLES");
    EXPECT_EQ(reader_of("# time id x y z vx vy vz\n" + rows_of(3, "10 0 45")), "PARTICLES");
    EXPECT_EQ(reader_of("time particle x y z rx ry rz\n" + rows_of(3, "10 0 45")), "PARTICLES");
    EXPECT_EQ(reader_of("0 1 0 0 0 0 0 1\n1 1 2 0 0 0.6 0 0.8\n2 1 4 0 0 1 0 0\n"), "POSES");
    for (const std::string& text :
         {rows_of(150, "10 0 45"), rows_of(3, "0.3 -1.2 0.5"), rows_of(3, "0 101325 20"),
          rows_of(1, "0 0 30", 7), "time joint pos vel effort p i d\n" + rows_of(2, "10 20 30"),
          std::string("0 1 0 0 0 10 0 40\n0 2 1 0 0 0 -20 0\n1 1 10 0 35 10 0 30\n1 2 1 -20 0 0 -20 0\n"),
          std::string("0 0 1 2 3 40 50 60\n1 10 1 2 3 40 50 60\n2 20 1 2 3 40 50 60\n")})
        EXPECT_NE(reader_of(text), "ROBOT") << text.substr(0, 80);
}

TEST_F(Transfiles, AHeaderGivesTheOrderOfColumnsAndTheUnitOfAngles) {
    for (const char* text :
         {"time joint rx ry rz x y z\n0 1 10 20 30 1 2 3\n",
          "# t link X Y Z yaw pitch roll\n0 1 1 2 3 30 20 10\n",
          "t,joint,pos_x,pos_y,pos_z,rot_x (deg),rot_y_rad,rot_z [rad]\n0,1,1,2,3,10,0.3490659,0.5235988\n",
          "time joint x y z rx ry rz [rad]\n0 1 1 2 3 10 20 0.5235988\n",
          "z y x rz ry rx joint time\n3 2 1 30 20 10 1 0\n", "frame id rx ry rz x y z\n0 1 10 20 30 1 2 3\n",
          "time joint rx ry rz ax ay az\n0 1 1 2 3 10 20 30\n",
          "the arm was turned by hand in rad\n0 1 1 2 3 10 20 30\n"}) {
        write("a.dat", text);
        EXPECT_EQ(printed("ACTOR new: a; ROBOT new! transfile= 'a.dat' joint_1= a time= 0;"
                          "print(a.position, round(a.orientation, 3));"),
                  "(1, 2, 3) (10, 20, 30)")
            << text;
    }
}

TEST_F(Transfiles, WithTheirModelInEitherOrderGiveTheRobotScript) {
    const Outcome made = shell("oscar new joints.dat parts.byu");
    EXPECT_EQ(made.messages, "");
    EXPECT_THAT(made.printed,
                HasSubstr("ROBOT new: robot transfile= \"joints.dat\" joint_1= link_1 joint_2= link_2;"));
    EXPECT_EQ(shell("oscar new parts.byu joints.dat").printed, made.printed);

    // The far corner of the second part, (3, -1, 0), is turned about the model's origin.
    const ShotRun film(made.printed);
    EXPECT_EQ(film.messages, "");
    const Shot last = film.shot(film.frames() - 1);
    EXPECT_EQ(last.instances.size(), 2U);
    const Vec3 corner = transform_point(instance_named(last, "link_2").transform, {3, -1, 0});
    EXPECT_LT(glm::distance(corner, Vec3(3 / std::sqrt(2), 2, 1 - 3 / std::sqrt(2))), 1e-9);
    const Vec2 seen = last.camera.project(corner).value();
    EXPECT_LT(std::max(std::abs(seen.x), std::abs(seen.y)), 1);
    EXPECT_EQ(shell("oscar still parts.byu joints.dat --size 64x48 --quiet -o a.png").status, 0);
}

TEST_F(Transfiles, JointsArePairedWithPartsOrFilesAndTheRestGetStandIns) {
    EXPECT_THAT(shell("oscar new joints.dat").printed, HasSubstr("link_2 modeler= [BOX"));
    // Angles this small would pass for velocities, were there no model.
    write("slight.dat", rows_of(2, "0 0 1.5", 0));
    EXPECT_THAT(shell("oscar new slight.dat parts.byu").printed,
                HasSubstr("link_0 modeler= [MODEL new! file= \"parts.byu\" object= \"1\"]"));
    write("second.dat", rows_of(1, "0 0 15", 2) + rows_of(2, "0 0 15", 5));
    EXPECT_THAT(shell("oscar new second.dat parts.byu").printed,
                testing::AllOf(HasSubstr("fixed_1 modeler= [MODEL"), HasSubstr("link_2 modeler= [MODEL"),
                               HasSubstr("link_6 modeler= [BOX")));
    write("a.stl", read_file(source_path("tests/samples/triangle.stl")));
    EXPECT_THAT(shell("oscar new parts.byu joints.dat a.stl").printed,
                HasSubstr("link_2 modeler= [MODEL new! file= \"a.stl\"]"));
}

TEST_F(Transfiles, AreInspectedAndMistakesAreNamed) {
    EXPECT_THAT(shell("oscar inspect joints.dat parts.byu --step -1").printed,
                testing::AllOf(HasSubstr("robot (transfile)"), HasSubstr("x           0 to 4"),
                               HasSubstr("joint_2     2 rows, which move \"2\"")));
    EXPECT_THAT(shell("oscar inspect joints.dat --step 2").messages, HasSubstr("there is no step 2"));
    write("table.csv", "t,a\n0,1\n1,2\n");
    EXPECT_THAT(shell("oscar new joints.dat table.csv").messages,
                HasSubstr("table.csv: error: this is no model"));
    write("bad.dat", rows_of(2, "0 0 15") + "9 1 oops 0 0 0 0 0\n10 1 0 0 0 0 0 0\n");
    EXPECT_THAT(shell("oscar new bad.dat parts.byu").messages, HasSubstr("bad.dat:41:"));
    EXPECT_THAT(run("ROBOT new: r file= 'joints.dat';").messages, HasSubstr("NAME transfile= "));
}

}  // namespace
}  // namespace oscar::test
