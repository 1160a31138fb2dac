// CUTAWAY and the camera's near plane, as scripts use them: what they measure, and what pictures show.

#include <fmt/core.h>

#include <numbers>

#include "tests/support/rendering.hpp"

namespace oscar::test {
namespace {

using std::numbers::pi;

class CapPictures : public Rendering {
protected:
    void SetUp() override {
        Rendering::SetUp();
        uses_cache = false;
        // A cube whose sides and ends are open meshes of two materials.
        write("cube.mtl", "newmtl a\nKd 1 0 0\nnewmtl b\nKd 0 0 1\n");
        write("cube.obj",
              "mtllib cube.mtl\nv -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv "
              "-1 1 1\n"
              "usemtl a\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\nusemtl b\nf 4 3 2 1\nf 5 6 7 8\n");
        write("cube.vtk",
              "# vtk DataFile Version 3.0\n\nASCII\nDATASET POLYDATA\nPOINTS 8 float\n0 0 0 1 0 0 1 2 0 0 2 "
              "0 0 0 3 1 0 3 "
              "1 2 3 0 2 3\nPOLYGONS 6 30\n4 0 1 5 4 4 1 2 6 5 4 2 3 7 6 4 3 0 4 7 4 3 2 1 0 4 4 5 6 7\n"
              "POINT_DATA 8\nSCALARS T float\nLOOKUP_TABLE default\n0 1 3 2 3 4 6 5\n");
        write("atoms.xyz", "3\n\nC -1 0 0.6\nC 1 0 -0.6\nC 0 0 3\n");
    }

    /// From the front, at 16 pixels to a unit.
    static std::string front_view(const std::string& more = "") {
        return fmt::format(
                   "CAMERA new! position= (0, 0, 10) focal_point= (0, 0, 0) orthographic= true "
                   "view_angle= {} {};",
                   glm::degrees(2 * std::atan(0.2)), more) +
               on_white;
    }
    /// The area that has a colour as it looks when it faces the camera, fully lit.
    static double lit_area(const Image& image, const Rgb& color) {
        return Patch(image, color, 45).count / 256.0;
    }
};

TEST_F(CapPictures, SurfacesOfFieldsAndShapesHaveTheAreasOfTheory) {
    const std::vector<double> found = numbers_in(printed(R"(
        CUTAWAY new: c of= f normal= 'z' offset= -0.5;
        FIELD new: f file= 'cube.vtk';
        print(c.area, [c maximum: 'T'], [CUTAWAY new! of= c normal= 'y' area?], [CUTAWAY new! of= f normal= 'z' caps= false area?]);
        CUTAWAY new: half of= [SPHERE new! radius= 1] normal= (1, 2, 3);
        CUTAWAY new: end of= [PIECE new! modeler= [BOX new!] position= (5, 0, 0)] offset= 0.25;
        print(half.area, [CUTAWAY new! of= half normal= (2, -1, 0) area?], [ASSEMBLY new! of= end volume?]);
    )"));
    EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(0.01),
                                          std::vector<double>{10, 4, 6, 11, 3 * pi, 2 * pi, 0.75}));
}

TEST_F(CapPictures, EveryWayOfCuttingShowsEachPartLitInItsOwnColour) {
    const std::string parts = R"(
        ASSEMBLY new: parts of= ([PIECE new! modeler= [BOX new! size= (1, 1, 5)] color= 'blue'],
            [PIECE new! modeler= [BOX new! size= (4, 3, 4)] color= 'red'],
            [PIECE new! modeler= [SPHERE new! radius= 1] position= (0, 0, 4) color= 'lime']);)";
    const std::string cut = "CUTAWAY new! normal= 'z' origin= (0, 0, 0) of= ";
    for (const std::string& way :
         {"ACTOR new! modeler= [" + cut + "parts];" + front_view(),
          "ACTOR new: top; ACTOR new! modeler= parts parent= top;" + cut + "top;" + front_view(),
          "ACTOR new! modeler= parts;" + front_view("clipping_range= (10, 30)")}) {
        for (const Quality quality : {Quality::draft, Quality::standard, Quality::final}) {
            overrides.quality = quality;
            const Image image = still(parts + way);
            EXPECT_NEAR(lit_area(image, blue), 1, 0.15) << way;
            EXPECT_NEAR(lit_area(image, red), 11, 0.5) << way;
        }
    }
}

TEST_F(CapPictures, TheVtkRendererDrawsThem) {
    overrides.renderer = "VTK";
    const Image image = still("ACTOR new! modeler= [TORUS new! radius= 1.5 tube_radius= 0.75] color= 'red';" +
                                  front_view("clipping_range= (10, 10.1)"),
                              vtk_note);
    EXPECT_NEAR(lit_area(image, red), 2 * pi * 0.75 * 0.75, 0.4);
}

TEST_F(CapPictures, MeshesOfSeveralMaterialsShareACap) {
    const std::string model = "MODEL new: cube file= 'cube.obj';";
    const std::string cut = model + "ACTOR new! modeler= [CUTAWAY new! of= cube normal= 'z' caps= ";
    EXPECT_NEAR(lit_area(still(cut + "true];" + front_view()), red), 4, 0.3);
    EXPECT_NEAR(
        lit_area(still(model + "ACTOR new! modeler= cube;" + front_view("clipping_range= (10, 30)")), red), 4,
        0.3);
    const Rgb inside = middle_of(still(cut + "false];" + front_view()));
    EXPECT_GT(inside[2], inside[0] + 50);
}

TEST_F(CapPictures, AtomsGetDiscs) {
    const std::string atoms = "PARTICLES new: p file= 'atoms.xyz' radius= 1;";
    for (const std::string& way :
         {"ACTOR new! color= 'red' modeler= [CUTAWAY new! of= p normal= 'z' origin= (0, 0, 0)];" +
              front_view(),
          "ACTOR new! color= 'red' modeler= p;" + front_view("clipping_range= (10, 30)")}) {
        const Image image = still(atoms + way);
        EXPECT_EQ(rgb_at(image, 17, 32), white) << "the first has lost its widest part";
        EXPECT_EQ(rgb_at(image, 48, 18), white) << "the third has gone";
        for (const int x : {32, 64}) {
            EXPECT_LT(difference(rgb_at(image, x, 32), red), 45);
            EXPECT_LT(difference(rgb_at(image, x - 7, 39), rgb_at(image, x + 7, 25)), 12) << "it is flat";
        }
    }
}

TEST_F(CapPictures, ACameraInARoomIsNotWalledIn) {
    for (const std::string room : {"[BOX new! size= (9, 9, 30)]", "[SPHERE new! radius= 15]",
                                   "[MODEL new! file= 'cube.obj'] scale= 14"}) {
        const std::string scene = "ACTOR new! modeler= " + room +
                                  "; ACTOR new! modeler= [BOX new!] color= 'lime';"
                                  "CAMERA new! position= (1, 1, 6) focal_point= (0, 0, 0) ";
        const Image plain = still(scene + ";" + on_white);
        for (const std::string range : {"clipping_range= (0.1, 99);", "clipping_range= (3, 99);"})
            EXPECT_LT(mean_difference(still(scene + range + on_white), plain), 0.05) << room << range;
    }
}

TEST_F(CapPictures, MisuseIsExplained) {
    EXPECT_THAT(run("CUTAWAY new! of= 3;").messages, HasSubstr("a modeler, an actor or a ROBOT"));
    EXPECT_THAT(run("CUTAWAY new: a of= [BOX new!]; CUTAWAY new: b of= a; a of= b; print(a.area);").messages,
                HasSubstr("is `of=` itself"));
    EXPECT_THAT(run("CUTAWAY new: a of= [BOX new!]; print(a.cell_count);").messages,
                HasSubstr("is not `of=` a FIELD"));
    EXPECT_THAT(shoot("ACTOR new! modeler= [CUTAWAY new! of= [BOX new!] edges= 'all'];" + on_white).messages,
                HasSubstr("is not `of=` a FIELD"));
}

}  // namespace
}  // namespace oscar::test
