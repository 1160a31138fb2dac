#include <fmt/core.h>

#include "stage/data/wide_values.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class VtkValues : public Workspace {
protected:
    static std::string array(const std::string& name, const std::string& values, int width = 1,
                             const char* type = "Float64") {
        return fmt::format(
            "<DataArray type='{}' Name='{}' NumberOfComponents='{}' format='ascii'>{}</DataArray>", type,
            name, width, values);
    }

    static std::string image(const std::string& extent, const std::string& on_points,
                             const std::string& on_cells = "") {
        return fmt::format(
            "<VTKFile type='ImageData'><ImageData WholeExtent='0 4 0 1 0 0' Origin='0 0 0' Spacing='1 1 "
            "1'><Piece Extent='{}'>"
            "<PointData>{}</PointData><CellData>{}</CellData></Piece></ImageData></VTKFile>",
            extent, on_points, on_cells);
    }

    /// Three squares in a row along x.
    static void write_row(const std::string& on_points, const std::string& on_cells = "",
                          const std::string& name = "a.vti") {
        write(name, image("0 3 0 1 0 0", on_points, on_cells));
    }

    static std::string one_cell(int type, int count, const std::string& points,
                                const std::string& on_points = "") {
        std::string corners;
        for (int i = 0; i < count; ++i) corners += fmt::format("{} ", i);
        return fmt::format(
            "<Piece NumberOfPoints='{}' "
            "NumberOfCells='1'><PointData>{}</PointData><Points>{}</Points><Cells>{}{}{}</Cells></Piece>",
            count, on_points, array("", points, 3), array("connectivity", corners),
            array("offsets", std::to_string(count)), array("types", std::to_string(type)));
    }

    static void write_pieces(const std::string& pieces) {
        write("a.vtu", "<VTKFile type='UnstructuredGrid'><UnstructuredGrid>" + pieces +
                           "</UnstructuredGrid></VTKFile>");
    }

    static std::string xdmf(const std::string& grids) {
        return "<Xdmf xmlns:xi='http://www.w3.org/2001/XInclude'><Domain>" + grids + "</Domain></Xdmf>";
    }

    static std::string on_nodes(const std::string& name, const std::string& values,
                                const char* type = "Scalar") {
        return fmt::format("<Attribute Name='{}' AttributeType='{}'><DataItem>{}</DataItem></Attribute>",
                           name, type, values);
    }

    std::string of_file(const std::string& file, const std::string& questions) const {
        return printed(fmt::format("FIELD new: f file= '{}'; print({});", file, questions));
    }

    const std::string corner_points =
        "<Geometry><DataItem Dimensions='4 3'>0 0 0 1 0 0 0 1 0 0 0 1</DataItem></Geometry>";
    const std::string tetrahedron =
        "<Topology TopologyType='Tetrahedron'><DataItem>0 1 2 3</DataItem></Topology>" + corner_points;
};

TEST_F(VtkValues, OnlyFieldsThatNeedDoublesKeepThem) {
    const auto is_wide = [](std::vector<double> values) {
        return wide_values(field_from("", std::move(values))) != nullptr;
    };
    EXPECT_FALSE(is_wide({0.1, 293.15, NAN, -1e20, infinity}));
    EXPECT_FALSE(is_wide({101325, 101326}));
    EXPECT_TRUE(is_wide({101325.001, 101325.002}));
    EXPECT_TRUE(is_wide({1, 1e39}));
    EXPECT_TRUE(is_wide({1, 1e-50}));
    EXPECT_TRUE(is_wide({1, 16'777'217}));
}

TEST_F(VtkValues, ANarrowRangeSurvivesEveryOperation) {
    const std::string along_x = "101325.000 101325.001 101325.002 101325.003 ";
    write_row(array("p", along_x + along_x), array("c", "101325.001 101325.002 101325.004"));
    EXPECT_EQ(of_file("a.vti",
                      "[f maximum: 'p'], [f peak: 'c'], [f value_of: ('c', 2)], [f probe: ('p', (1.5, 0.5, "
                      "0))], round([f maximum: 'p - 101325.001'], 8)"),
              "101325.003 101325.004 101325.003 101325.0015 0.002");
    EXPECT_EQ(of_file("a.vti",
                      "[THRESHOLD new! of= f field= 'c' above= 101325.0015].cell_count, [THRESHOLD new! of= "
                      "f field= 'p < 101325.0015'].cell_count,"
                      "round([ISOSURFACE new! of= f field= 'p' value= 101325.0025].bounds[0], 4), "
                      "round([[CUTAWAY new! of= f] maximum: 'p'], 4),"
                      "[[MIRROR new! of= f] maximum: 'c'], round([[GRADIENT new! of= f field= 'p'] maximum: "
                      "'gradient.x'], 8)"),
              "2 1 2.5 101325.0015 101325.004 0.001");
    write_row("", array("c", "101325.003 101325.004 101325.008"), "run2.vti");
    write_row("", array("c", "101325.001 101325.002 101325.004"), "run1.vti");
    EXPECT_EQ(of_file("run*.vti", "[f time= 1.25 maximum: 'c']"), "101325.005");
}

TEST_F(VtkValues, ValuesBeyondFloatsAndLargeIdsAreKept) {
    write_row("", array("n", "1e39 2e39 4e39") + array("e", "1e-50 3e-50 2e-50") +
                      array("v", "3e39 4e39 0 0 0 0 0 0 1e39", 3) +
                      array("id", "4000000001 4000000002 7", 1, "Int64") +
                      array("big", "1e20 2e20 3e20", 1, "Float32"));
    EXPECT_EQ(of_file("a.vti",
                      "[f maximum: 'n'], [f lowest: 'e'], [f maximum: 'v'], [f maximum: 'id'], round([f "
                      "maximum: 'big * big'] / 1e40, 4),"
                      "[THRESHOLD new! of= f field= 'n' above= 1.5e39].cell_count, [THRESHOLD new! of= f "
                      "field= 'id == 4000000001'].cell_count"),
              "4e+39 1e-50 5e+39 4000000002 9 2 1");
}

TEST_F(VtkValues, ColoursResolveWhatFloatsCannot) {
    const auto picture = [&](const std::string& values, const std::string& more = "") {
        write_row("", array("c", values));
        return shoot("FIELD new: f file= 'a.vti' color_by= 'c' " + more +
                     "; ACTOR new! modeler= f; SCENE new! duration= 0.04 start!;")
            .frames.at(0);
    };
    const auto most_apart = [](const Image& a, const Image& b) {
        int most = 0;
        for (int i = 0; i < 96 * 64; ++i)
            most = std::max(most, difference(rgb_at(a, i % 96, i / 96), rgb_at(b, i % 96, i / 96)));
        return most;
    };
    uses_cache = false;
    const Image plain = picture("1 2 4");
    EXPECT_GT(most_apart(plain, picture("1 3 4")), 30);
    for (const char* values : {"101325.001 101325.002 101325.004", "1e39 2e39 4e39", "1e-50 2e-50 4e-50"})
        EXPECT_LE(most_apart(plain, picture(values)), 2) << values;
    EXPECT_LE(most_apart(plain, picture("1e-60 1e-20 1e60", "color_scale= 'log'")), 2);
}

TEST_F(VtkValues, NumbersAreReadAsFortranAndWindowsPrintThem) {
    const std::string numbers = "0.25-104 nan -inf 1.5D+01 -1.#IND 1.0E+00-2.0E+00 Infinity\n";
    write_row(array("c", numbers));
    write("a.vtk",
          "# vtk DataFile Version 3.0\n\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 4 2 1\nORIGIN 0 0 "
          "0\nSPACING 1 1 1\nPOINT_DATA 8\nSCALARS c float\nLOOKUP_TABLE default\n" +
              numbers);
    for (const char* file : {"a.vti", "a.vtk"})
        EXPECT_EQ(of_file(file, "map(range(8), |i| [f value_of: ('c', i)])"),
                  "(2.5e-105, nan, -inf, 15, nan, 1, -2, inf)");
    for (const char* values : {"1 2", "1 2 3 4"}) {
        write_row("", array("c", values));
        EXPECT_THAT(run("FIELD new! file= 'a.vti';").messages,
                    testing::ContainsRegex("a.vti: error: .*`c` at line 1: .* call for 3"));
    }
}

TEST_F(VtkValues, PiecesOverlapLeaveGapsAndHidePoints) {
    const auto list = [](const std::string& first, const std::string& second) {
        write("a.pvti", fmt::format("<VTKFile type='PImageData'><PImageData WholeExtent='0 4 0 1 0 0'><Piece "
                                    "Extent='{}' Source='a.vti'/>"
                                    "<Piece Extent='{}' Source='b.vti'/></PImageData></VTKFile>",
                                    first, second));
    };
    const std::string questions = "f.cell_count, f.area, [f minimum: 'c'], [f maximum: 'c']";
    write_row("", array("c", "1 2 3"));
    EXPECT_EQ(of_file("a.vti", questions), "3 3 1 3");
    write("b.vti", image("2 4 0 1 0 0", "", array("c", "-99 4") + array("vtkGhostType", "1 0")));
    list("0 3 0 1 0 0", "2 4 0 1 0 0");
    EXPECT_EQ(of_file("a.pvti", questions), "4 4 1 4");
    write("b.vti", image("0 1 0 1 0 0", "", array("c", "7")));
    list("0 3 0 1 0 0", "6 7 0 1 0 0");
    EXPECT_EQ(of_file("a.pvti", questions + ", f.bounds[1]"), "4 4 1 7 7");
    write_row(array("vtkGhostType", "0 0 0 2 0 1 0 0"), array("c", "1 2 -99"));
    EXPECT_EQ(of_file("a.vti", questions), "2 2 1 2");
    write_row("", array("c", "1 2 -99") + array("vtkGhostLevels", "0 0 2"));
    EXPECT_EQ(of_file("a.vti", questions), "2 2 1 2");
}

TEST_F(VtkValues, HarmlessMistakesOfWritersAreAccepted) {
    // The header counts itself, the base64 is in lines, and the third axis has no coordinate.
    write("a.vtr",
          "<VTKFile type='RectilinearGrid'><RectilinearGrid><Piece Extent='0 1 0 1 0 0'><CellData>"
          "<DataArray type='Int32' Name='n' "
          "format='binary'>CAAAAAcA\nAAA=</DataArray></CellData><Coordinates>" +
              array("x", "0 2") + array("y", "1 4") + array("z", "") +
              "</Coordinates></Piece></RectilinearGrid></VTKFile>");
    EXPECT_EQ(of_file("a.vtr", "f.area, [f maximum: 'n']"), "6 7");
}

TEST_F(VtkValues, PiecesFarFromTheOriginMeet) {
    const std::string face = "1000.1 0.3 0.1 1000.1 1.2 0.1 1000.1 0.3 1.7 ";
    write_pieces(one_cell(10, 4, face + "1000.93 0.3 0.1") + one_cell(10, 4, face + "999.41 0.3 0.1"));
    EXPECT_EQ(of_file("a.vtu", "f.cell_count, f.point_count"), "2 5");
}

TEST_F(VtkValues, AConcaveQuadKeepsItsNotchWhicheverCornerIsFirst) {
    std::vector<std::string> dart{"0 0 0", "1.5 1 0", "3 0 0", "1.5 3 0"};
    for (int turn = 0; turn < 4; ++turn, std::rotate(dart.begin(), dart.begin() + 1, dart.end())) {
        for (const int type : {7, 9}) {
            write_pieces(one_cell(type, 4, fmt::format("{} {} {} {}", dart[0], dart[1], dart[2], dart[3])));
            EXPECT_EQ(of_file("a.vtu", "f.area"), "3") << turn;
        }
    }
}

TEST_F(VtkValues, LagrangeHexahedraAreNumberedAsTheVersionSays) {
    const auto cube = [](const std::string& last_edges) {
        return "0 0 0 2 0 0 2 2 0 0 2 0 0 0 2 2 0 2 2 2 2 0 2 2 1 0 0 2 1 0 1 2 0 0 1 0 1 0 2 2 1 2 1 2 2 0 "
               "1 2 0 0 1 2 0 1 " +
               last_edges + " 0 1 1 2 1 1 1 0 1 1 2 1 1 1 0 1 1 2 1 1 1";
    };
    for (const auto& [version, edges] : {std::pair("0.1", "0 2 1 2 2 1"), {"2.2", "2 2 1 0 2 1"}}) {
        write("a.vtu", fmt::format("<VTKFile type='UnstructuredGrid' "
                                   "version='{}'><UnstructuredGrid>{}</UnstructuredGrid></VTKFile>",
                                   version, one_cell(72, 27, cube(edges))));
        EXPECT_EQ(of_file("a.vtu", "f.area"), "24") << version;
    }
}

TEST_F(VtkValues, WhatALaterStepLeavesOutIsNamed) {
    for (const int type : {5, 76})
        write(fmt::format("run{}.vtu", type),
              "<VTKFile type='UnstructuredGrid'><UnstructuredGrid>" +
                  one_cell(type, 3, "0 0 0 1 0 0 0 1 0", array("T", "1 2 3")) +
                  "</UnstructuredGrid></VTKFile>");
    EXPECT_THAT(run("print([FIELD new! file= 'run*.vtu' color_by= 'T'].color_range);").messages,
                HasSubstr("type 76"));
}

TEST_F(VtkValues, XdmfTimesMayBeInAnotherFile) {
    write("times.bin", "\3\7");
    write("a.xdmf", xdmf(fmt::format(
                        "<Grid GridType='Collection' CollectionType='Temporal'><Time "
                        "TimeType='List'><DataItem Format='Binary' NumberType='Char' "
                        "Dimensions='2'>times.bin</DataItem></Time><Grid>{0}</Grid><Grid>{0}</Grid></Grid>",
                        tetrahedron)));
    EXPECT_EQ(of_file("a.xdmf", "f.times"), "(3, 7)");
}

TEST_F(VtkValues, AWarpUsesTheComponentsThatAreNumbers) {
    write_pieces(one_cell(3, 2, "0 0 0 1 1 0", array("d", "0 0 nan 0.25 0.5 nan", 3)));
    EXPECT_EQ(of_file("a.vtu", "[f warp_by= 'd'].bounds"), "(0, 1.25, 0, 1.5, 0, 0)");
}

TEST_F(VtkValues, AMirrorKnowsWhatEachFieldIs) {
    // U is (-4y, 0, 0).
    write("a.vti", image("0 1 0 1 0 0", array("U", "0 0 0 0 0 0 -4 0 0 -4 0 0", 3),
                         array("V", "1 2 3", 3) + array("Vorticity", "1 2 3", 3) + array("RGB", "1 2 3", 3) +
                             array("S", "1 2 3 4 5 6", 6) + array("w_x", "1") + array("w_y", "2") +
                             array("density", "3")));
    const auto in_image = [&](const std::string& source, const std::string& quantities) {
        return of_file(
            "a.vti",
            fmt::format("map(({}), |q| [[MIRROR new! of= {} normal= 'y'] probe: (q, (0.5, -0.5, 0))])",
                        quantities, source));
    };
    EXPECT_EQ(in_image("f", "'V', 'Vorticity', 'RGB', 'S', 'w_x', 'w_y', 'density'"),
              "((1, -2, 3), (-1, 2, -3), (1, 2, 3), (1, 2, 3, -4, -5, 6), 1, -2, 3)");
    EXPECT_EQ(in_image("[GRADIENT new! of= f]", "'vorticity.z', 'gradient.xy'"), "(-4, 4)");
    // In the whole model this is y times a positive number, so it rises through the mirror.
    EXPECT_EQ(in_image("[GRADIENT new! of= f field= 'y * density']", "'gradient.y', 'density'"), "(3, 3)");
}

TEST_F(VtkValues, AllThatIsLeftOutIsNamedOnce) {
    write_pieces("<FieldData>" + array("gravity", "9.8") + "</FieldData>" +
                 one_cell(76, 3, "0 0 0 1 0 0 0 1 0",
                          "<Array type='String' Name='label' format='ascii'>97 0 98 0 99 0</Array>") +
                 one_cell(41, 1, "5 5 5"));
    const std::string messages = run("FIELD new! file= 'a.vtu';").messages;
    for (const char* what : {"`gravity`", "`label`", "type 76", "type 41"})
        EXPECT_THAT(messages, HasSubstr(what));
    EXPECT_EQ(messages.find("`gravity`"), messages.rfind("`gravity`"));
    write("a.vtk",
          "# vtk DataFile Version 3.0\n\nASCII\nDATASET POLYDATA\nPOINTS 1 float\n0 0 0\nPOINT_DATA 1\nFIELD "
          "f 2\nlabel 1 1 string\na%20b\n\nT 1 1 int\n7\n");
    const Outcome legacy = run("print([[FIELD new! file= 'a.vtk'] maximum: 'T']);");
    EXPECT_EQ(legacy.printed, "7\n");
    EXPECT_THAT(legacy.messages, HasSubstr("`label` holds no numbers"));
}

TEST_F(VtkValues, XdmfPointsInOrderTensorsSlabsAndJoins) {
    write("a.xdmf",
          xdmf("<Grid><Topology TopologyType='Polyvertex' NumberOfElements='4'/>" + corner_points +
               on_nodes("S", "11 12 13 22 23 33 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0", "Tensor6") +
               "<Attribute Name='h'><DataItem ItemType='HyperSlab'><DataItem>0 1 1 2 4 1</DataItem><DataItem "
               "Dimensions='4 2'>1 2 3 4 5 6 7 8</DataItem></DataItem></Attribute>"
               "<Attribute Name='j'><DataItem ItemType='Function' Function='JOIN($1, $0)'><DataItem>1 2 3 "
               "4</DataItem><DataItem>5 6 7 8</DataItem></DataItem></Attribute></Grid>"));
    EXPECT_EQ(of_file("a.xdmf",
                      "f.cell_count, [f value_of: ('S', 0)], [f value_of: ('h', 2)], [f value_of: ('j', 1)]"),
              "4 (11, 22, 33, 12, 23, 13) 6 (6, 2)");
}

TEST_F(VtkValues, XdmfGridsGoFromZToX) {
    write("a.xdmf", xdmf("<Grid><Topology TopologyType='3DCoRectMesh' Dimensions='1 2 3'/><Geometry "
                         "GeometryType='ORIGIN_DXDYDZ'><DataItem>7 20 10</DataItem><DataItem>1 2 "
                         "0.5</DataItem></Geometry>" +
                         on_nodes("T", "1 2 9 4 5 6") + "</Grid>"));
    EXPECT_EQ(of_file("a.xdmf", "f.bounds, [f place_of_maximum: 'T']"), "(10, 11, 20, 22, 7, 7) (11, 20, 7)");
}

TEST_F(VtkValues, XdmfCopiesOfAMeshAreOneMesh) {
    std::string respelt = tetrahedron;
    respelt.replace(respelt.find("0 1 2 3"), 1, "0 ");
    write("a.xdmf", xdmf("<Grid>" + tetrahedron + on_nodes("p", "1 2 3 4") + "</Grid><Grid>" + respelt +
                         on_nodes("T", "5 6 7 8") + "</Grid>"));
    EXPECT_EQ(of_file("a.xdmf", "f.cell_count, round(f.area, 2), [f maximum: 'p + T']"), "1 2.37 12");
}

TEST_F(VtkValues, XdmfIncludesStepsAndFindsFilesThatWereMoved) {
    write("T.bin", "\1\2\3\4");
    write("one.xmf", xdmf("<Grid><Time Value='0.5'/>" + tetrahedron + on_nodes("T", "5 6 7 8") + "</Grid>"));
    write(
        "two.xmf",
        "<Grid><Time Value='2'/>" + tetrahedron +
            R"(<Attribute Name='T'><DataItem Format='Binary' NumberType='Char' Dimensions='4'>E:\runs\T.bin</DataItem></Attribute></Grid>)");
    write("a.xdmf", xdmf("<Grid GridType='Collection' CollectionType='Temporal'><xi:include href='one.xmf' "
                         "xpointer='xpointer(//Xdmf/Domain/Grid)'/><xi:include href='two.xmf'/></Grid>"));
    EXPECT_EQ(of_file("a.xdmf", "f.times, [f peak: 'T'], [f lowest: 'T']"), "(0.5, 2) 8 1");
}

TEST_F(VtkValues, HdfStepsShareTheirCellsAndPolyhedraAreRead) {
    const std::string folder = source_path("tests/real/vtkhdf/");
    EXPECT_EQ(of_file(folder + "static.vtkhdf", "[f step= -1].area, f.bounds[4], [f maximum: 'c']"),
              "2.5 1 4");
    EXPECT_EQ(of_file(folder + "polyhedron.vtkhdf", "round(f.area, 3)"), "2.366");
}

}  // namespace
}  // namespace oscar::test
