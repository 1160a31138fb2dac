// Counts the layers of see-through actors, by how much of a white background shows through black ones.
#include <fmt/core.h>

#include <cmath>

#include "tests/support/rendering.hpp"

namespace oscar::test {
namespace {

using testing::HasSubstr;

class SeeThrough : public Rendering {
protected:
    Image picture(const std::string& cast, const testing::Matcher<std::string>& messages = "") const {
        return still(
            unlit + cast + "CAMERA new! position= (0.1, 0.13, 12) focal_point= (0.1, 0.13, 0);" + on_white,
            messages);
    }

    /// How many layers of opacity 0.5 lie over the middle of the picture.
    void expect_layers(const std::string& cast, double count) const {
        const Image image = picture(cast);
        double light = 0;
        for (int i = 0; i < 4; ++i) light += light_at(image, 47 + i % 2, 31 + i / 2) / 4;
        EXPECT_NEAR(-std::log2(light), count, 0.15) << cast;
    }

    /// A cube of side 4, with the distance from its centre.
    static void write_distances() {
        std::string text =
            "# vtk DataFile Version 3.0\ncube\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 9 9 9\n"
            "ORIGIN -2 -2 -2\nSPACING 0.5 0.5 0.5\nPOINT_DATA 729\nSCALARS r float\nLOOKUP_TABLE default\n";
        for (int i = 0; i < 729; ++i)
            text += fmt::format("{}\n", glm::length(Vec3(i % 9, i / 9 % 9, i / 81) - 4.0) / 2);
        write("cube.vtk", text);
    }

    const std::string half_ = " color= 'black' opacity= 0.5 ";
    const std::string pair_ =
        "[ASSEMBLY new! of= ([BOX new! size= 2], [PIECE new! modeler= [BOX new! size= 2] position= (0, 0, "
        "-3)])]";
};

TEST_F(SeeThrough, AnActorShowsItsNearestLayerUnlessAskedForAll) {
    for (const Quality quality : {Quality::draft, Quality::standard, Quality::final}) {
        overrides.quality = quality;
        expect_layers("ACTOR new! modeler= " + pair_ + half_ + ";", 1);
        expect_layers("ACTOR new! modeler= [BOX new! size= 2]" + half_ + "all_layers= true;", 2);
        expect_layers("ACTOR new: a modeler= [BOX new! size= 2]" + half_ + "; a new! position.z= -3;", 2);
    }
}

TEST_F(SeeThrough, ChildrenThatInheritAreOneGhostWithTheirParent) {
    const auto family = [&](const std::string& parent, const std::string& child) {
        return "BOX new: box size= 2; ACTOR new: whole color= 'black' " + parent +
               "; ACTOR new: front modeler= box parent= whole inherits= true " + child +
               "; ACTOR new! modeler= box parent= whole inherits= true position.z= -3;";
    };
    expect_layers(family("opacity= 0.5", ""), 1);
    expect_layers(family("opacity= 0.5", "color= 'black'"), 1);
    expect_layers(family("opacity= 0.5 all_layers= true", ""), 4);
    expect_layers(family("opacity= 0.5", "all_layers= true"), 3);
    expect_layers(family("opacity= 0.5", "opacity= 0.5"), -std::log2(0.75 * 0.5));
}

TEST_F(SeeThrough, ARobotIsOneGhost) {
    write("two.urdf", R"(<robot name="two">
        <link name="a"><visual><geometry><box size="2 2 1"/></geometry></visual></link>
        <link name="b"><visual><geometry><box size="2 2 1"/></geometry></visual></link>
        <joint name="j" type="fixed"><parent link="a"/><child link="b"/><origin xyz="0 0 -2"/></joint></robot>)");
    const std::string robot = "ROBOT new: arm file= 'two.urdf'" + half_;
    expect_layers(robot + ";", 1);
    expect_layers(robot + "all_layers= true;", 4);
    expect_layers(robot + "; arm new: twin position.z= -5;", 2);
}

TEST_F(SeeThrough, AFadeStartsWithNoJumpThoughAPartIsAWindow) {
    const std::string pane =
        "[PIECE new! modeler= [BOX new! size= (4, 4, 0.2)] position= (0, 0, 3) material= "
        "[MATERIAL new! color= 'blue' opacity= 0.4]]";
    run("ACTOR new! modeler= [BOX new! size= 3] color= 'red'; ACTOR new! modeler= " + pane +
        "; SCENE new! take= [TAKE new! file= 'a.take'] start!;");
    for (const std::string& cast :
         {"ACTOR new: a modeler= [ASSEMBLY new! of= ([BOX new! size= 3], " + pane + ")];",
          std::string(
              "ACTOR new: a modeler= [BOX new! size= 3]; ACTOR new! modeler= [BOX new! size= (4, 4, 0.2)] "
              "position.z= 3 parent= a inherits= true opacity= 0.4;"),
          std::string("ACTOR new: a modeler= [TAKE new! file= 'a.take'];")}) {
        const auto at = [&](const std::string& opacity) {
            return still(cast + "a opacity= " + opacity +
                         "; CAMERA new! position= (0, 0, 12); SCENE new! background= 'white' renderers= "
                         "[RAYTRACER new! shadows= false outline= 12] start!;");
        };
        EXPECT_LT(mean_difference(at("1"), at("0.999")), 0.5) << cast;
    }
}

TEST_F(SeeThrough, DataShowsThroughData) {
    write_distances();
    const std::string field = "FIELD new: f file= 'cube.vtk'; ACTOR new: a" + half_ + "modeler= ";
    expect_layers(field + "[ISOSURFACE new! of= f field= 'r' value= 1.7];", 1);
    expect_layers(field + "[ISOSURFACE new! of= f field= 'r' values= (0.9, 1.7)];", 4);
    expect_layers(field + "[ASSEMBLY new! of= (f, [SLICE new! of= f normal= 'z'])];", 2);
    expect_layers(field + "f; ACTOR new! modeler= [SLICE new! of= f normal= 'z'] parent= a inherits= true;",
                  2);
}

TEST_F(SeeThrough, TakesKeepTheirGhostsApart) {
    const auto record = [&](const std::string& file, const std::string& look) {
        run("ACTOR new: a modeler= [BOX new! size= 2]" + look +
            "; a new! position.z= -3; SCENE new! take= [TAKE new! file= '" + file + "'] start!;");
        return "ACTOR new! modeler= [TAKE new! file= '" + file + "']";
    };
    const std::string solid = record("solid.take", " color= 'black'");
    expect_layers(solid + " opacity= 0.5;", 1);
    expect_layers(solid + " opacity= 0.5 all_layers= true;", 4);
    const std::string ghosts = record("ghosts.take", half_);
    expect_layers(ghosts + ";", 2);
    expect_layers(ghosts + ";" + ghosts + " position.z= -6;", 4);
    expect_layers(record("layers.take", half_ + "all_layers= true") + ";", 4);
}

TEST_F(SeeThrough, EachCopyOfAStrobeIsAGhostOfItsOwn) {
    const Image image = frame(unlit + "ACTOR new: a color= 'black' modeler= " + pair_ +
                                  " position~ if s.time < 0.9 then (0, 0, -12 * s.time) else (99, 0, 0);"
                                  "STROBE new! of= a interval= 0.5 opacity= 0.5; CAMERA new! position= (0, "
                                  "0, 12) orthographic= true;"
                                  "SCENE new: s background= 'white' fps= 4 duration= 1.25 start!;",
                              4);
    EXPECT_NEAR(light_at(image, 48, 32), 0.25, 0.01);
}

TEST_F(SeeThrough, WhatCannotHideLayersSaysSo) {
    const std::string box = "ACTOR new! modeler= [BOX new!] ";
    picture(box + "all_layers= true;", HasSubstr("no see-through layers"));
    overrides.renderer = "VTK";
    picture(box + "opacity= 0.5;", HasSubstr("inner layers"));
    picture(box + "opacity= 0.5 all_layers= true;", testing::Not(HasSubstr("inner layers")));
}

}  // namespace
}  // namespace oscar::test
