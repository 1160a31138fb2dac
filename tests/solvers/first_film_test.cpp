#include "tests/solvers/solver_files.hpp"

namespace oscar::test {
namespace {

class FirstWarp : public SolverFiles {
protected:
    /// Three triangles round a middle point, which alone is displaced, and perhaps moved too.
    static void write_fan(const std::string& path, double displacement, bool is_moved,
                          const std::string& other) {
        write(path,
              fmt::format("# vtk DataFile Version 3.0\nt\nASCII\nDATASET POLYDATA\nPOINTS 4 float\n"
                          "0 0 0 4 0 0 0 4 0 {} 1 0\nPOLYGONS 3 12\n3 0 1 3 3 1 2 3 3 2 0 3\nPOINT_DATA 4\n"
                          "FIELD f 2\nDISPL 3 4 float\n0 0 0 0 0 0 0 0 0 {} 0 0\n{} 1 4 float\n1 2 3 4\n",
                          is_moved ? 1 + displacement : 1, displacement, other));
    }

    static bool warps(const std::string& data) {
        const Outcome outcome = shell("oscar new " + data);
        EXPECT_EQ(outcome.status, 0) << outcome.messages;
        const bool does = outcome.printed.find("warp_scale=") != std::string::npos;
        EXPECT_NE(does, outcome.printed.find("not added twice") != std::string::npos);
        return does;
    }
};

TEST_F(FirstWarp, IsLeftOutWhereThePointsHaveMovedInsideTheirBounds) {
    for (const bool is_moved : {false, true}) {
        write_fan("a1.vtk", 0, is_moved, "T");
        write_fan("a2.vtk", 0.5, is_moved, "T");
        EXPECT_EQ(warps("a1.vtk a2.vtk"), !is_moved);
    }
}

TEST_F(FirstWarp, IsLeftOutWhereVtksReaderOfExodusHasLeftItsMarks) {
    write_fan("a.vtk", 0.5, false, "T");
    EXPECT_TRUE(warps("a.vtk"));
    write_fan("b.vtk", 0.5, true, "PedigreeNodeId");
    EXPECT_FALSE(warps("b.vtk"));
}

TEST_F(FirstWarp, IsNotStoppedByTheKeysOfThatReader) {
    write(
        "a.vtp",
        "<VTKFile type='PolyData'><PolyData><Piece NumberOfPoints='1'><Points><DataArray type='Float32' "
        "NumberOfComponents='3' format='ascii'>1 2 3<InformationKey name='GLOBAL_VARIABLE' "
        "location='vtkExodusIIReader'>1</InformationKey></DataArray></Points></Piece></PolyData></VTKFile>");
    EXPECT_EQ(printed("print([FIELD new! file= 'a.vtp'].point_count);"), "1");
}

}  // namespace
}  // namespace oscar::test
