// Categories, identifiers, directions and colours: how they are told, blended, cut and explained.

#include <fmt/core.h>

#include <set>

#include "geometry/store/geometry_store.hpp"
#include "tests/support/shot_run.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using testing::ElementsAre;

class Kinds : public Workspace {
protected:
    /// Three atoms, with these further columns in each step.
    static void write_dump(const std::string& columns, const std::vector<std::array<const char*, 3>>& steps) {
        std::string text;
        for (std::size_t k = 0; k < steps.size(); ++k) {
            text += fmt::format(
                "ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n3\nITEM: BOX BOUNDS pp pp pp\n0 9\n0 9\n0 9\n"
                "ITEM: ATOMS id type x y z {}\n",
                100 * k, columns);
            for (int i = 0; i < 3; ++i)
                text += fmt::format("{0} {0} {1} 4 4 {2}\n", i + 1, 2 * i + 1.5, steps[k][i]);
        }
        write("a.dump", text);
    }

    /// Two cubes in a row, with values at their 12 points.
    static void write_cubes(const std::string& name, const std::string& arrays) {
        write(name,
              "# vtk DataFile Version 3.0\n\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 3 2 2\nORIGIN 0 0 "
              "0\nSPACING 1 1 1\n" +
                  arrays);
    }

    static overlay::Legend legend_of(const std::string& objects, const std::string& scene = "") {
        const ShotRun film(objects + "ACTOR new: body modeler= m; SCENE new: film " + scene + " start!;");
        return overlay_in<overlay::Legend>(film.shot(0));
    }
};

TEST_F(Kinds, AreToldByNameAndByValuesOverTheRun) {
    write_dump("c_cna c_coord mol vx c_a c_grain_size mux muy muz c_n[1] c_n[2] c_n[3]",
               {{"1 12 7 0 0 3 1 0 0 1 0 0", "1 12 7 0 0 3 0 1 0 0 1 0", "1 12 8 0 0 4 0 0 1 0 0 1"},
                {"5 9 9 4 0.5 5 0 1 0 0 1 0", "1 8 7 2 2 3 0 1 0 0 -1 0", "5 12 8 0 0 4 0 0 1 0 0.6 0.8"}});
    EXPECT_EQ(printed(R"(PARTICLES new: m file= "a.dump" time= 25;
        let names = ("c_cna", "c_coord", "mol", "vx", "c_a", "c_grain_size", "dipole", "c_n", "type");
        print(map(names, |name| [m kind_of: name]));
        print(map(slice(names, 0, 6), |name| [m value_of: (name, 1)]));
        print(round(map([m values: "c_n"], |n| length(n)), 4), [m value_of: ("c_n", 1)].y > 0, [m value_of: ("c_n", 2)]);
        print([m time= 75 value_of: ("c_cna", 1)]);)"),
              "(category, category, identifier, continuous, continuous, continuous, continuous, direction, "
              "category)\n"
              "(1, 12, 7, 1, 0.125, 3.5)\n(1, 1, 1) true (0, 1, 0)\n5");
}

TEST_F(Kinds, AScriptCanSayOtherwise) {
    write_dump("c_cna c_b", {{"1 0.5", "1 0.5", "1 0.5"}, {"5 2.5", "1 0.5", "5 0.5"}});
    const std::string stated =
        R"(PARTICLES new: m file= "a.dump" kind: ("c_cna", "continuous") kind: ("c_b", "category"))";
    EXPECT_EQ(printed(stated + R"(time= 25; print([m value_of: ("c_cna", 1)], [m value_of: ("c_b", 1)]);)"),
              "2 0.5");
    EXPECT_THAT(
        legend_of(stated + R"(color_by= "c_b"; LEGEND new!;)", "cues= [PLAY new! liaison= m]").categories,
        ElementsAre("0.5", "2.5"));
    EXPECT_THAT(run(stated + R"(kind: ("c_b", "direction");)").messages,
                HasSubstr("it holds single numbers"));
    EXPECT_THAT(run(stated + R"(kind: ("c_c", "category");)").messages, HasSubstr("has no field \"c_c\""));
}

TEST_F(Kinds, AStateInALogHoldsUntilTheNextRow) {
    std::string log = "time,gear,leg,speed,n\n";
    for (int row = 0; row < 20; ++row) log += fmt::format("{0},{1},{1},{1},{0}\n", row, row < 10 ? 1 : 5);
    write("a.csv", log);
    EXPECT_EQ(printed(R"(TABLE new: log file= "a.csv" time= 9.75;
        print(map(log.columns, |name| [log column: name]), [log kind: ("gear", "continuous") column: "gear"]);)"),
              "(9.75, 1, 1, 4, 9.75) 4");
}

TEST_F(Kinds, TheFilesTypeDecidesWhereTheNameDoesNot) {
    for (const int k : {0, 1})
        write_cubes(fmt::format("s{}.vtk", k),
                    fmt::format("CELL_DATA 2\nSCALARS ab int\nLOOKUP_TABLE default\n{0} 2\n"
                                "SCALARS cd float\nLOOKUP_TABLE default\n{0} 2\nSCALARS MaterialId "
                                "float\nLOOKUP_TABLE default\n{0} 2\n",
                                1 + 8 * k));
    EXPECT_EQ(printed(R"(FIELD new: m file= "s*.vtk" time= 0.25;
        print(map(("ab", "cd", "MaterialId"), |name| [m probe: (name, (0.5, 0.5, 0.5))]));)"),
              "(1, 3, 1)");
}

TEST_F(Kinds, CategoriesOnPointsAreNeverInterpolatedInSpace) {
    write_cubes("a.vtk", "POINT_DATA 12\nSCALARS phase int\nLOOKUP_TABLE default\n1 5 5 1 5 3 1 5 5 1 1 5\n");
    const std::string mesh = R"(FIELD new: f file= "a.vtk" color_by= "phase" color_range= (1, 5);)";
    EXPECT_EQ(
        printed(
            R"(FIELD new: f file= "a.vtk"; print(map((0.4, 0.6), |x| [f probe: ("phase", (x, 0.1, 0.1))]));)"),
        "(1, 5)");
    for (const char* shown : {"f", "[SLICE new! of= f normal= (1, 0.2, 0.1) origin= (0.5, 0.5, 0.5)]",
                              "[CUTAWAY new! of= f normal= (1, 0.2, 0) origin= (0.6, 0.5, 0.5)]"}) {
        const ShotRun film(mesh + "ACTOR new: body modeler= " + shown + "; SCENE new: film start!;");
        const GeometryPtr drawn = film.store().build(film.shot(0).instances.at(0).geometry);
        const Field& values = drawn->common().fields.at(0);
        EXPECT_TRUE(values.info.on_cells) << shown;
        EXPECT_THAT(std::set(values.values.begin(), values.values.end()), testing::IsSubsetOf({1, 3, 5}));
    }
}

TEST_F(Kinds, ACutKeepsALayerThatIsOnePointThick) {
    write_cubes("a.vtk",
                "POINT_DATA 12\nSCALARS material int\nLOOKUP_TABLE default\n1 1 7 1 1 7 1 1 7 1 1 7\n"
                "SCALARS y float\nLOOKUP_TABLE default\n0 0 0 1 1 1 0 0 0 1 1 1\n");
    for (const std::string cut :
         {"SLICE new: v of= m normal= (0, 1, 0)", "CUTAWAY new: v of= m normal= (0, 1, 0)",
          R"(ISOSURFACE new: v of= m field= "y" value= 0.5)"}) {
        EXPECT_EQ(printed(R"(FIELD new: m file= "a.vtk";)" + cut + R"(;
            print([v minimum: "material"], [v maximum: "material"]);)"),
                  "1 7")
            << cut;
    }
}

TEST_F(Kinds, AVolumeShowsNothingBetweenTwoLabels) {
    const auto blue_of = [&](const std::string& arrays, const std::string& settings) {
        write_cubes("a.vtk", arrays);
        const Outcome made = shoot(R"(ACTOR new: body modeler= [VOLUME new! file= "a.vtk" color_by= "material"
            color_map= ("red", "blue", "red") color_range= (1, 5) opacity_map= (0.9, 0.9) lighting= "none" )" +
                                   settings + R"(];
            CAMERA new! position= (1, 0.5, 4) focal_point= (1, 0.5, 0); SCENE new: film start!;)");
        EXPECT_EQ(made.messages, "");
        int most = -255;
        for (int x = 30; x < 66; ++x) {
            const Rgb color = rgb_at(made.frames.at(0), x, 32);
            most = std::max<int>(most, color[2] - color[0]);
        }
        return most;
    };
    const std::string header = "\nSCALARS material int\nLOOKUP_TABLE default\n";
    for (const std::string& arrays :
         {"POINT_DATA 12" + header + "1 1 5 1 1 5 1 1 5 1 1 5\n", "CELL_DATA 2" + header + "1 5\n"}) {
        EXPECT_LT(blue_of(arrays, ""), -150) << arrays;
        EXPECT_GT(blue_of(arrays, R"(kind: ("material", "continuous"))"), 50) << arrays;
    }
}

TEST_F(Kinds, WholeNumbersThatMeasureSomethingBlend) {
    std::string points;
    std::string greys;
    std::string strip;
    for (int i = 0; i < 20; ++i) {
        points += fmt::format("{} {} 0\n", i / 2, i % 2);
        greys += fmt::format("{} ", 3 * i);
        strip += fmt::format(" {}", i);
    }
    write("a.vtk", "# vtk DataFile Version 3.0\n\nASCII\nDATASET POLYDATA\nPOINTS 20 float\n" + points +
                       "TRIANGLE_STRIPS 1 21\n20" + strip + "\nPOINT_DATA 20\nFIELD f 3\nscan 1 20 short\n" +
                       greys + "\nrefractive_index 1 20 float\n" + greys + "\nnode_index 1 20 float\n" +
                       greys + "\n");
    EXPECT_EQ(printed(R"(FIELD new: m file= "a.vtk";
        print(map(("scan", "refractive_index", "node_index"), |name| [m kind_of: name]));)"),
              "(continuous, continuous, identifier)");
}

TEST_F(Kinds, AFieldOfColoursShowsThem) {
    write_cubes("a.vtk", "CELL_DATA 2\nCOLOR_SCALARS paint 3\n1 0 0 0 0 1\n");
    const Outcome made = shoot(R"(ACTOR new: body modeler= [FIELD new! file= "a.vtk" color_by= "paint"];
        CAMERA new! position= (1, 0.5, 4) focal_point= (1, 0.5, 0); SCENE new: film start!;)");
    ASSERT_EQ(made.messages, "");
    const Rgb left = rgb_at(made.frames.at(0), 30, 32);
    const Rgb right = rgb_at(made.frames.at(0), 66, 32);
    EXPECT_GT(left[0], left[2] + 120);
    EXPECT_GT(right[2], right[0] + 120);
}

TEST_F(Kinds, ALegendNamesWhatIsDrawn) {
    write_dump("c_cna", {{"1", "1", "1"}, {"5", "1", "3"}});
    const std::string atoms = R"(PARTICLES new: m file= "a.dump" color_by= "c_cna" )";
    const std::string played = "cues= [PLAY new! liaison= m]";
    const std::string listed = R"(; LEGEND new! names= ("fcc", "hcp", "bcc", "ico", "other");)";
    EXPECT_THAT(legend_of(atoms + listed, played).categories, ElementsAre("fcc", "bcc", "other"));
    EXPECT_THAT(legend_of(atoms + "select= \"type 1 2\"" + listed, played).categories,
                ElementsAre("fcc", "other"));
    EXPECT_THAT(legend_of(atoms + "step= 0" + listed).categories, ElementsAre("fcc"));
    const overlay::Legend own =
        legend_of(atoms + R"(category_name: ("c_cna", 1, "fcc") category_name: ("c_cna", 3, "")
        category_color: ("c_cna", 5, "red"); LEGEND new!;)",
                  played);
    EXPECT_THAT(own.categories, ElementsAre("fcc", "5"));
    EXPECT_EQ(own.map.stops.at(1), Color::parse("red"));
}

TEST_F(Kinds, ALegendKeepsNoNamesFromAnotherField) {
    write_dump("c_cna", {{"1", "2", "3"}});
    const ShotRun film(R"(PARTICLES new: m file= "a.dump" color_by= "c_cna"; ACTOR new! modeler= m;
        LEGEND new! names= ("fcc", "hcp", "bcc");
        SCENE new: film duration= 1 run= { wait(0.5); m color_by= "type"; } start!;)");
    EXPECT_THAT(overlay_in<overlay::Legend>(film.shot(0)).categories, ElementsAre("fcc", "hcp", "bcc"));
    EXPECT_THAT(overlay_in<overlay::Legend>(film.shot(20)).categories, ElementsAre("1", "2", "3"));
    EXPECT_THAT(film.messages, HasSubstr("are for \"c_cna\", so they are not used for \"type\""));
}

}  // namespace
}  // namespace oscar::test
