#include <fmt/core.h>

#include <filesystem>

#include "tests/support/workspace.hpp"

// Showing two things side by side: what they must share for the picture not to mislead.

namespace oscar::test {
namespace {

class Comparison : public Workspace {
protected:
    void SetUp() override {
        Workspace::SetUp();
        for (const auto& [name, low, high] : {std::tuple("a", 0, 5), {"b", 2, 9}, {"c", -1, 3}})
            write(fmt::format("{}.vtk", name),
                  fmt::format(
                      "# vtk DataFile Version 3.0\n\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 2 2 "
                      "1\nORIGIN 0 0 0\n"
                      "SPACING 1 1 1\nPOINT_DATA 4\nSCALARS T float\nLOOKUP_TABLE default\n{0} {0} {1} {1}\n",
                      low, high));
        std::filesystem::create_directory_symlink(source_path("scripts/data/arm"), "arm");
    }

    const std::string fields =
        "FIELD new: a file= 'a.vtk' color_by= 'T'; a new: b file= 'b.vtk'; a new: c file= 'c.vtk';";
};

TEST_F(Comparison, ColorWithGivesAllOneRangeThatCoversThem) {
    EXPECT_EQ(printed(fields +
                      "b color_with= a; print(a.color_range, b.color_range, c.color_range);"
                      "c color_with= a; print(a.color_range, b.color_range, c.color_range);"
                      "print([MIRROR new! of= a].color_range, [MIRROR new! of= a color_by= 'x'].color_range);"
                      "b color_range= (1, 2); print(a.color_range, c.color_range);"
                      "b delete!; print(a.color_range);"),
              "(0, 9) (0, 9) (-1, 3)\n(-1, 9) (-1, 9) (-1, 9)\n(-1, 9) (-1, 1)\n(1, 2) (1, 2)\n(-1, 5)");
}

TEST_F(Comparison, AnOnlyLegendWarnsOfAnotherRange) {
    const std::string cast =
        fields + "c delete!; ACTOR new! modeler= a; ACTOR new: other modeler= b; LEGEND new: key;";
    EXPECT_THAT(run(cast + "SCENE new! start!;").messages,
                testing::ContainsRegex("key` does not hold for [^\n]*other.*color_with="));
    for (const char* remedy :
         {"b color_with= a;", "LEGEND new! of= other;", "b color_by= 'x';", "other off!;"})
        EXPECT_EQ(run(cast + remedy + "SCENE new! start!;").messages, "") << remedy;
}

TEST_F(Comparison, ARobotAndItsTableKeepOneTime) {
    for (const char* played : {"liaison= arm", "liaison= log", "target= log; arm follows= log"}) {
        EXPECT_EQ(printed(fmt::format(
                      "TABLE new: log file= 'arm/measured.csv';"
                      "ROBOT new: arm file= 'arm/arm.urdf' motion= log;"
                      "PLAY new: run to= 2 duration= 1 {}; SCENE new! cues= run start!;"
                      "print(log.time, arm.time, [arm joint: 'elbow'].value == [log column: 'elbow']);",
                      played)),
                  "2 2 true")
            << played;
    }
}

}  // namespace
}  // namespace oscar::test
