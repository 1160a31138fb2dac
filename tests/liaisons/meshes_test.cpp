#include "base/archive.hpp"
#include "tests/support/sample_files.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

using Model = Workspace;

TEST_F(Model, IsWholeOrAnErrorAtAnyCut) {
    const std::string ascii =
        "solid t\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 2 "
        "0\nendloop\nendfacet\nendsolid";
    const std::string binary =
        "solid" + std::string(75, ' ') +
        to_bytes(std::uint32_t{1}, Vec3f(0), Vec3f(0), Vec3f(1, 0, 0), Vec3f(0, 2, 0), std::uint16_t{0});
    const std::string script = "MODEL new: m file= part.stl; print(m.bounds);";
    for (const std::string& whole : {ascii, binary}) {
        write("part.stl", whole);
        EXPECT_EQ(printed(script), "(0, 1, 0, 2, 0, 0)");
        for (std::size_t length = 0; length < whole.size(); length += 4) {
            write("part.stl", whole.substr(0, length));
            const Outcome outcome = run(script);
            EXPECT_EQ(outcome.status, 1) << length;
            EXPECT_THAT(outcome.messages, testing::StartsWith("part.stl"));
        }
    }
}

TEST_F(Model, RealFilesHaveTheirKnownBounds) {
    NEED_SHARED();
    const std::vector<std::pair<std::string, std::vector<double>>> known{
        {"sphereWithHole.stl", {0, 3, 0, 3, 0, 3}},
        {"triangle_with_two_solids.stl", {-1, 3, -1, 3, 0, 0}},
        {"angle_block.STL", {-0.66929138, 0.66929138, 0, 1, -1.3519835, 0}},
        {"3DSMaxExport.STL", {-27.370041, 29.664497, -2.4281218, 45.913139, 9.6985703, 62.342556}}};
    for (const auto& [file, bounds] : known) {
        EXPECT_THAT(numbers_in(printed("print([MODEL new! file= '" + shared_path("data/models/stl/" + file) +
                                       "' bounds?]);")),
                    Pointwise(DoubleNear(1e-5), bounds));
    }
}

class Fields : public Workspace {
protected:
    void SetUp() override {
        Workspace::SetUp();
        write("a.vtp", square_vtp("0 0 0 0", 0));
        write("b.vtp", square_vtp("0 10 10 0", 2));
        write("run.pvd", collection({R"(timestep="4" file="b.vtp")", R"(timestep="0" file="a.vtp")"}));
    }

    Image face_on(const std::string& messages) const {
        const Outcome outcome = shoot("FIELD new: f file= 'run.pvd' " + messages +
                                      "; ACTOR new: a modeler= f; CAMERA new: c position= (0, 0, 100) "
                                      "view_angle= 0.7639; SCENE new: s start!;");
        EXPECT_EQ(outcome.messages, "");
        return outcome.frames.at(0);
    }
};

TEST_F(Fields, WarpAndRangeCoverTheWholeRun) {
    EXPECT_EQ(printed("FIELD new: f file= 'run.pvd' color_by= 'heat' warp_by= 'shift' warp_scale= 3 time= 1; "
                      "print(f.times, f.color_range, f.bounds);"),
              "(0, 4) (0, 10) (-1, 1, -1, 1, 1.5, 1.5)");
}

TEST_F(Fields, ValuesAreInterpolatedAndShowTheColoursOfTheMap) {
    const std::string colors = "color_by= 'heat' color_map= ('blue', 'lime', 'red') ";
    EXPECT_LE(difference(rgb_at(face_on(colors + "step= 0"), 48, 32), {0, 0, 255}), 3);
    // Half-way between a blue corner and a red one is the map's green, not purple.
    EXPECT_LE(difference(rgb_at(face_on(colors + "step= 1"), 48, 32), {3, 252, 0}), 3);
    EXPECT_LE(difference(rgb_at(face_on(colors + "time= 2"), 48, 32), {0, 129, 126}), 3);
    const Image halves = face_on("color_by= 'half' color_map= ('blue', 'red')");
    EXPECT_LE(difference(rgb_at(halves, 60, 55), {0, 0, 255}), 3);
    EXPECT_LE(difference(rgb_at(halves, 30, 10), {255, 0, 0}), 3);
}

TEST_F(Fields, MeshesThatDifferSwitchAndAreNeverBlended) {
    write("b.vtp", square_vtp("0 0 0 0", 2, "0 1 3 1 2 3"));
    EXPECT_EQ(printed("FIELD new: f file= 'run.pvd' warp_by= 'shift'; for t in (1, 3) { f time= t; "
                      "print(f.bounds[4]); }"),
              "0\n2");
}

TEST_F(Fields, DamageAndWrongNamesAreErrorsWithTheirPlace) {
    const std::string script = "FIELD new: f file= 'run.pvd' color_by= 'heat'; print(f.color_range);";
    EXPECT_THAT(
        run("FIELD new: f file= 'run.pvd' color_by= 'haet'; print(f.color_range);").messages,
        testing::AllOf(HasSubstr("test.osc:1:40: error"), HasSubstr("its fields are heat, shift, half")));
    const std::string whole = read_file("a.vtp");
    for (const std::string& damaged :
         {whole.substr(0, whole.size() / 2), square_vtp("1 2"), square_vtp("1 2 3 4", 0, "0 1 2 0 2 99")}) {
        write("a.vtp", damaged);
        EXPECT_THAT(run(script).messages, testing::StartsWith("a.vtp: error: this file is"));
    }
    write("run.pvd", collection({R"(timestep="0" file="gone.vtp")"}));
    EXPECT_THAT(run(script).messages, testing::StartsWith("run.pvd:4:2: error: cannot open `gone.vtp`"));
}

TEST_F(Fields, ALastFileThatIsCutShortIsLeftOutUntilItIsWhole) {
    const std::string script = "print([FIELD new! file= 'run.pvd' times?]);";
    const std::string whole = read_file("b.vtp");
    write("b.vtp", whole.substr(0, 100));
    const Outcome cut = run(script);
    EXPECT_EQ(cut.printed, "(0,)\n");
    EXPECT_EQ(cut.messages,
              "b.vtp: warning: the last step is left out: this file is cut short: it ends at byte 100, "
              "before `</VTKFile>`\n");
    write("b.vtp", whole);
    EXPECT_EQ(printed(script), "(0, 4)");
}

TEST_F(Fields, RealSeriesGiveTheirKnownFacts) {
    NEED_SHARED();
    const auto check = [&](const std::string& file, const std::string& question,
                           const std::vector<double>& answer) {
        EXPECT_THAT(numbers_in(printed("FIELD new: f file= '" + shared_path("data/fields/pvd/" + file) +
                                       "' step= -1;" + question)),
                    Pointwise(DoubleNear(1e-5), answer))
            << file;
    };
    check("spheres/dualSphereAnimation.pvd", "print(f.steps, f.bounds);",
          {11, -0.091577806, 0.89148122, -0.39612517, 0.58696508, -0.5, 0.5});
    check("wavy/wavy.pvd", "print(f.steps, f.bounds);", {15, -10, 9.75, -10, 9.75, -0.99999856, 0.99999348});
    check("ogs_square/square_1e2_pcs_0.pvd", "f color_by= 'pressure'; print(f.color_range);", {-1, 1});
}

}  // namespace
}  // namespace oscar::test
