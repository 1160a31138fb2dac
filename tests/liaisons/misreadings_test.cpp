#include <fmt/core.h>

#include "tests/support/workspace.hpp"

// Files that look like something else, and must still give the right numbers.

namespace oscar::test {
namespace {

class Misreadings : public Workspace {
protected:
    /// What the expressions print, of `it`.
    std::string ask(const std::string& kind, const std::string& bytes, const std::string& questions,
                    const std::string& slots = "") const {
        write("data", bytes);
        return printed(fmt::format("{} new: it {} file= 'data'; print({});", kind, slots, questions));
    }

    static std::string square_with(const std::string& arrays) {
        return "# vtk DataFile Version 3.0\n\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 2 2 1\nORIGIN 0 0 "
               "0\n"
               "SPACING 1 1 1\nPOINT_DATA 4\n" +
               arrays;
    }
};

TEST_F(Misreadings, AreAvoidedInTables) {
    EXPECT_EQ(ask("TABLE", "time,pipe 5\" dia,b\n0,1,2\n1,1,2\n2,1,2\n3,1,2\n", "it.times, it.columns[2]"),
              "(0, 1, 2, 3) b");
    EXPECT_EQ(ask("TABLE", "time [fs],v\n1000000000,1\n1000000100,2\n", "it.times, it.time_unit"),
              "(1000000000, 1000000100) fs");
    EXPECT_EQ(ask("TABLE", "time [s],v\n1000000000,1\n1000000100,2\n", "it.times"), "(0, 100)");
    EXPECT_EQ(ask("TABLE", "t,b\n0,5\n1,6\n", "[it new! time_column= 'b'].times, it.times"), "(5, 6) (0, 1)");
    EXPECT_EQ(
        printed("TABLE new: a columns= ('u', 'v') add_row: (1, 5) time_column= 'v'; a new: b add_row: (2, 6);"
                "print(a.times, b.times);"),
        "(5,) (5, 6)");
    write("a.py",
          "import numpy\nnumpy.save('a.npy', numpy.array([(0, 1), (1, 2), (2, 3)], [('time', 'f8'), "
          "('shape', 'f2')]))");
    ASSERT_EQ(shell("/usr/bin/python3 a.py").status, 0);
    EXPECT_EQ(printed("print([TABLE new! file= 'a.npy' values: 'shape']);"), "(1, 2, 3)");
}

TEST_F(Misreadings, AreAvoidedInParticles) {
    const std::string header = "time;id;x;y;z\n";
    EXPECT_EQ(ask("PARTICLES", header + "0;1;1.234;0,5;0\n" + header + "0;2;999;0,5;0\n",
                  "[it point: 1], it.count"),
              "(1234, 0.5, 0) 2");
    write("og.xyz", "2\nwith 2 atom types\nOg 0 0 0\nH 3 0 0\n");
    EXPECT_EQ(shell("oscar still og.xyz --quiet --size 32x32").messages, "");
    ASSERT_EQ(shell("pzstd -q og.xyz -o packed.xyz.zst").status, 0);
    EXPECT_EQ(printed("print([PARTICLES new! file= 'packed.xyz.zst'].count);"), "2");
}

TEST_F(Misreadings, AreAvoidedWhereARecordsNameIsDamaged) {
    const std::string atom =
        "TOM      1  C   LIG A   1       1.000   0.000   0.000  1.00  0.00           C\n";
    write("a.pdb", "A" + atom + "\x01" + atom + "A" + atom);
    write("a.dump",
          "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n1\nITEM: B\x01X BOUNDS pp pp pp\n0 9\n0 9\n0 9\n"
          "ITEM: ATOMS id type x y z\n1 1 1 1 1\n");
    EXPECT_THAT(shell("oscar inspect a.pdb").messages, testing::ContainsRegex("a.pdb:2:.*damaged"));
    EXPECT_THAT(shell("oscar inspect a.dump").messages, testing::ContainsRegex("a.dump:5:.*damaged"));
}

TEST_F(Misreadings, AreAvoidedInBondsBetweenSerialsThatDoNotAscend) {
    const auto film_of = [&](int first, int second, int third) {
        std::string text;
        int x = 0;
        for (const int serial : {first, second, third})
            text +=
                fmt::format("HETATM{:5}  C   LIG A   1    {:8.3f}   0.000   0.000  1.00  0.00           C\n",
                            serial, 4.0 * x++);
        write("a.pdb", text + fmt::format("CONECT{:5}{:5}\n", second, third));
        return shoot("ACTOR new! modeler= [PARTICLES new! file= 'a.pdb' style= 'sticks']; SCENE new! start!;")
            .frames.at(0);
    };
    EXPECT_TRUE(film_of(3, 1, 2) == film_of(1, 2, 3));
}

TEST_F(Misreadings, AreAvoidedInFields) {
    EXPECT_EQ(
        ask("FIELD",
            square_with(
                "FIELD f 2\nU 2 4 float\n1 2 1 2 1 2 1 2\nS 4 4 float\n1 2 3 4 1 2 3 4 1 2 3 4 1 2 3 4\n"),
            "[MIRROR new: both of= it normal= 'x' probe: ('U.x', (-1, 0.5, 0))], [both probe: ('U.y', "
            "(-1, 0.5, 0))],"
            "[both probe: ('S.xy', (-1, 0.5, 0))], [both probe: ('S.xy', (1, 0.5, 0))]"),
        "-1 2 -4 4");
    const std::string flow = square_with("VECTORS U float\n1 0 0 1 0 0 1 0 0 1 0 0\n");
    EXPECT_EQ(
        ask("FIELD", flow,
            "contains([GRADIENT new! of= [GRADIENT new! of= it field= 'U'] field= 'vorticity'].fields, '')"),
        "false");
    EXPECT_EQ(ask("FIELD", flow, "[ARROWS new! of= it count= 1].point_count > 0"), "true");
    for (const int time : {7, 9})
        write(fmt::format("run_{}.vti", 10 * time),
              fmt::format(
                  "<VTKFile type=\"ImageData\" version=\"0.1\"><ImageData WholeExtent=\"0 1 0 1 0 0\" "
                  "Origin=\"0 0 0\" "
                  "Spacing=\"1 1 "
                  "1\"><FieldData>{0}\"TIMESTEP\">0.001</DataArray>{0}\"TIME\">{1}</DataArray></FieldData>"
                  "<Piece Extent=\"0 1 0 1 0 0\"/></ImageData></VTKFile>\n",
                  "<DataArray type=\"Float64\" NumberOfTuples=\"1\" format=\"ascii\" Name=", time));
    EXPECT_EQ(printed("print([FIELD new! file= 'run_*.vti'].times);"), "(7, 9)");
}

TEST_F(Misreadings, AreAvoidedInXdmfsSmallIntegers) {
    write("raw", std::string(8, '\xff'));
    for (const auto& [type, value] : {std::pair("Char'", "-1"),
                                      {"UChar'", "255"},
                                      {"Int' Precision='2'", "-1"},
                                      {"UInt' Precision='2'", "65535"}})
        EXPECT_EQ(ask("FIELD",
                      fmt::format("<Xdmf Version='3.0'><Domain><Grid><Topology TopologyType='Quadrilateral' "
                                  "NumberOfElements='1'>"
                                  "<DataItem Dimensions='4' NumberType='Int'>0 1 2 "
                                  "3</DataItem></Topology><Geometry GeometryType='XY'>"
                                  "<DataItem Dimensions='4 2'>0 0 1 0 1 1 0 "
                                  "1</DataItem></Geometry><Attribute Name='n' Center='Node'>"
                                  "<DataItem Dimensions='4' Format='Binary' "
                                  "NumberType='{}>raw</DataItem></Attribute></Grid></Domain></Xdmf>",
                                  type),
                      "[it maximum: 'n']"),
                  value)
            << type;
}

TEST_F(Misreadings, AreAvoidedInGhostCellsOfAnEnsightBlock) {
    write("geo",
          "a\nb\nnode id off\nelement id off\npart\n1\nblock\nblock uniform with_ghost\n3 2 "
          "2\n0\n0\n0\n1\n1\n1\nghost_flags\n0\n1\n");
    EXPECT_EQ(ask("FIELD", "FORMAT\ntype: ensight gold\nGEOMETRY\nmodel: geo\n", "it.area"), "6");
}

TEST_F(Misreadings, AreAvoidedInPosesAndJoints) {
    const std::string turned = "round(it.quaternion, 3)";
    const std::string about_z = "(0.707, 0, 0, 0.707)";
    EXPECT_EQ(
        ask("POSES", "t,x,y,z,roll [rad],pitch [rad],yaw [rad],temp [degC]\n0,0,0,0,0,0,1.5708,20\n", turned),
        about_z);
    EXPECT_EQ(
        ask("POSES", "t,x,y,z,roll,pitch,yaw\n0,0,0,0,0,0,1.5708\n", turned, "quaternion_order= 'xyzw'"),
        about_z);
    EXPECT_EQ(ask("POSES", "t,x,y,z,quality,qx,qy,qz,qw\n0,0,0,0,9,0,0,0.7071,0.7071\n", turned), about_z);
    write("log.csv", "time,boom_m\n0,1\n");
    EXPECT_EQ(ask("ROBOT",
                  "<robot name='r'><link name='a'><visual><geometry><sphere "
                  "radius='1'/></geometry></visual></link><link name='b'/>"
                  "<joint name='boom' type='prismatic'><parent link='a'/><child link='b'/><limit upper='2' "
                  "effort='1' velocity='1'/></joint></robot>",
                  "[it motion= 'log.csv' joint: 'boom'].value"),
              "1");
}

TEST_F(Misreadings, AreAvoidedInModels) {
    write("a.ply", "ply\ncomment " + std::string(200, 'x') +
                       "\nformat binary_little_endian 1.0\nelement vertex 1\n"
                       "property uchar x\nproperty uchar y\nproperty uchar z\nend_header\n\1\2\3");
    EXPECT_EQ(printed("print([MODEL new! file= 'a.ply'].bounds[2]);"), "2");
    write("a.obj", "v 0 0 \\\n0\nv 1 0 0\nv 0 1 0\nf 1 2 x\n");
    EXPECT_THAT(shell("oscar inspect a.obj").messages, HasSubstr("a.obj:5"));
}

}  // namespace
}  // namespace oscar::test
