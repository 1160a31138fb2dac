#include <fmt/core.h>

#include <filesystem>

#include "base/file.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

namespace fs = std::filesystem;

class FieldFormats : public Workspace {
protected:
    static void copy_here(const std::string& folder) {
        fs::remove_all("case");
        for (const auto& entry : fs::recursive_directory_iterator(folder)) {
            if (!entry.is_regular_file()) continue;
            const fs::path copy = "case" / entry.path().lexically_relative(folder);
            fs::create_directories(copy.parent_path());
            write(copy, read_file(entry.path()));
        }
    }

    /// Each cut must give an error, or the first steps exactly as they were, with a warning if any is
    /// missing.
    void cut_everywhere(const std::string& opened, const std::string& victim, const std::string& quantity) {
        constexpr std::size_t cuts = 20;
        uses_cache = false;
        const std::string script = fmt::format(
            "FIELD new: f file= 'case/{0}'; for i in range(f.steps) {{ f step= i; print(f.cell_count, "
            "f.area, f.bounds, [f minimum: '{1}'], [f maximum: '{1}']); }}",
            opened, quantity);
        const std::string whole = read_file("case/" + victim);
        const Outcome intact = run(script);
        ASSERT_THAT(intact.messages, Not(testing::ContainsRegex("warning|error")));
        const std::string& right = intact.printed;
        for (std::size_t cut = 0; cut < cuts; ++cut) {
            const std::size_t length = whole.size() * (2 * cut + 1) / (2 * cuts);
            write("case/" + victim, whole.substr(0, length));
            const Outcome outcome = run(script);
            SCOPED_TRACE(fmt::format("{} at {}: {}", victim, length, outcome.messages));
            ASSERT_THAT(right, testing::StartsWith(outcome.printed));
            if (outcome.status != 0 || outcome.printed != right) {
                EXPECT_THAT(outcome.messages,
                            testing::AllOf(HasSubstr("case/"),
                                           HasSubstr(outcome.status != 0 ? "error: " : "warning: ")));
            }
        }
        write("case/" + victim, whole);
    }
};

TEST_F(FieldFormats, OneCubeReadsAlikeFromEachFormat) {
    for (const std::string file :
         {"image.vtkhdf", "steps.vtkhdf", "steps.xdmf", "pieces.pvtu", "lz4.vtu", "blocks.vtkhdf"}) {
        EXPECT_EQ(
            printed("FIELD new: f file= '" + source_path("tests/samples/fields/") + file + "' step= -1;" +
                    "PARTS new: p of= f " + (file == "blocks.vtkhdf" ? "names= 'cube';" : ";") +
                    "print(p.point_count, p.area, [p maximum: 'T'], [p place_of_maximum: 'T'], [p probe: "
                    "('T', (0.5, 1, 1.5))]);"),
            "27 24 14 (2, 2, 2) 8.5")
            << file;
    }
    for (const char* file : {"steps.vtkhdf", "steps.xdmf"})
        EXPECT_EQ(printed("FIELD new: f file= '" + source_path("tests/samples/fields/") + file +
                          "' time= 0.25; print(f.times, [f maximum: 'T']);"),
                  "(0, 0.5, 1) 3.5");
}

TEST_F(FieldFormats, ADecomposedCaseIsTheWholeCase) {
    copy_here(source_path("tests/samples/fields"));
    EXPECT_EQ(printed("FIELD new: f file= 'case/decomposed' step= -1; print(f.times, f.cell_count, f.area, "
                      "[f maximum: 'cell:p'], [f place_of_maximum: 'cell:p'],"
                      "[PARTS new! of= f names= 'li*' area?]);"),
              "(0, 1) 4 16 4 (1.5, 1.5, 0.5) 2");
}

TEST_F(FieldFormats, AProcessorThatIsBehindOrMissingIsNoticed) {
    copy_here(source_path("tests/samples/fields"));
    const std::string script = "print([FIELD new! file= 'case/decomposed' steps?]);";
    fs::remove_all("case/decomposed/processor1/1");
    const Outcome behind = run(script);
    EXPECT_EQ(behind.printed, "1\n");
    EXPECT_THAT(behind.messages, HasSubstr("warning: `processor1/` lacks 1 step"));
    fs::remove_all("case/decomposed/processor1");
    EXPECT_THAT(run(script).messages,
                HasSubstr("error: this case is decomposed, and its `processor1` is missing"));
}

TEST_F(FieldFormats, TensorsKeepTheirComponentsWhateverTheOrderInTheFile) {
    copy_here(source_path("tests/samples/fields"));
    for (const char* piece : {"0", "1"})
        write(fmt::format("case/decomposed/processor{}/1/S", piece),
              "FoamFile { version 2.0; format ascii; class volSymmTensorField; object S; }\ndimensions [0 0 "
              "0 0 0 0 0];\n"
              "internalField uniform (11 12 13 22 23 33);\nboundaryField { lid { type zeroGradient; } walls "
              "{ type zeroGradient; }\n"
              "procBoundary0to1 { type processor; } procBoundary1to0 { type processor; } }\n");
    write("named.vtp",
          "<VTKFile type='PolyData'><PolyData><Piece NumberOfPoints='1'><PointData><DataArray type='Float32' "
          "Name='S' NumberOfComponents='6' "
          "ComponentName0='S11' ComponentName1='S22' ComponentName2='S33' ComponentName3='S12' "
          "ComponentName4='S13' ComponentName5='S23' format='ascii'>"
          "11 22 33 12 13 23</DataArray></PointData><Points><DataArray type='Float32' NumberOfComponents='3' "
          "format='ascii'>0 0 0</DataArray></Points></Piece></PolyData></VTKFile>");
    for (const char* file : {"case/decomposed", "named.vtp"})
        EXPECT_EQ(printed(fmt::format("FIELD new: f file= '{}' step= -1; print(map(('xx', 'yy', 'zz', 'xy', "
                                      "'yz', 'xz'), |c| [f maximum: 'cell:S.' + c]));",
                                      file)),
                  "(11, 22, 33, 12, 23, 13)");
}

TEST_F(FieldFormats, AFrdKeepsModesOfOneFrequencyAndDropsRemovedElements) {
    const auto results = [](double time, int type, int nodes) {
        std::string text = fmt::format(
            "  100CL  101{:12.5E}{:12}{:22}{:5}{:12}\n -4  DISP        3    1\n -5  D1\n -5  D2\n -5  D3\n",
            time, nodes, type, 1, 1);
        for (int node = 1; node <= nodes; ++node)
            text += fmt::format(" -1{:10} 0.00000E+00 0.00000E+00{:12.5E}\n", node, 1.0 * node);
        return text + " -3\n";
    };
    std::string mesh = fmt::format("    1C\n    2C{:30}{:38}\n", 3, 1);
    for (int node = 1; node <= 3; ++node)
        mesh += fmt::format(" -1{:10}{:12.5E} 0.00000E+00 0.00000E+00\n", node, 1.0 * node);
    mesh += fmt::format(" -3\n    3C{:30}{:38}\n", 2, 1);
    for (int node = 1; node <= 2; ++node)
        mesh += fmt::format(" -1{0:10}   11    0    1\n -2{0:10}{1:10}\n", node, node + 1);
    const auto ask = [&](const std::string& steps) {
        write("a.frd", mesh + " -3\n" + steps + " 9999\n");
        return run("FIELD new: f file= 'a.frd' step= -1; print(round(f.times, 3), f.cell_count);");
    };
    const Outcome modes = ask(results(1, 0, 3) + results(50, 2, 3) + results(50, 2, 3) + results(80, 2, 3));
    EXPECT_EQ(modes.printed, "(50, 50, 80) 2\n");
    EXPECT_THAT(modes.messages, HasSubstr("its modes are shown, and 1 other step left out"));
    EXPECT_EQ(ask(results(50, 2, 3) + results(0.1, 1, 3) + results(0.2, 1, 2)).printed, "(0.1, 0.2) 1\n");
}

TEST_F(FieldFormats, OwnSamplesCutAnywhereAreWholeOrAnError) {
    copy_here(source_path("tests/samples/fields"));
    for (const char* file :
         {"image.vtkhdf", "steps.vtkhdf", "steps.xdmf", "pieces.pvtu", "polyhedra.vtu", "polyhedra.vtk"})
        cut_everywhere(file, file, "T");
    cut_everywhere("steps.xdmf", "steps.h5", "T");
    cut_everywhere("pieces.pvtu", "pieces_1.vtu", "T");
    cut_everywhere("decomposed", "decomposed/processor1/1/p", "p");
}

TEST_F(FieldFormats, RealFilesCutAnywhereAreWholeOrAnError) {
    NEED_SHARED();
    struct Case {
        std::string folder;
        std::string opened;
        std::string quantity;
        std::vector<std::string> victims;
    };
    const std::vector<Case> cases{
        {"pvd/ogs_square",
         "square_1e2_pcs_0.pvd",
         "pressure",
         {"square_1e2_pcs_0.pvd", "square_1e2_pcs_0_ts_1_t_1.000000.vtu"}},
        {"vtk/cavity",
         "cavity_fixed.vtk.series",
         "U",
         {"cavity_fixed.vtk.series", "cavity_20.vtk", "cavity_50.vtk"}},
        {"vtm/cavity", "cavity.vtm.series", "U", {"cavity_50.vtm", "cavity_50/boundary/lid.vtp"}},
        {"exodus", "noh.exo", "DENSITY", {"noh.exo"}},
        {"exodus", "coarseGrid.e", "u", {"coarseGrid.e"}},
        {"ensight/cavity", "cavity.case", "U", {"cavity.case", "geometry", "data/00000005/U"}},
        {"ensight/lshape", "LShape.case", "displacement", {"LShape_geometry.geo", "LShape_displacement.var"}},
        {"openfoam/cavity",
         "cavity.foam",
         "U",
         {"0.25/U", "0.1/U", "constant/polyMesh/points", "constant/polyMesh/faces", "constant/polyMesh/owner",
          "constant/polyMesh/neighbour", "constant/polyMesh/boundary"}},
        {"frd", "cantilever_static.frd", "STRESS.mises", {"cantilever_static.frd"}}};
    for (const Case& one : cases) {
        copy_here(shared_path("data/fields/" + one.folder));
        for (const std::string& victim : one.victims) cut_everywhere(one.opened, victim, one.quantity);
    }
}

TEST_F(FieldFormats, EachOwnSampleMakesAFilmWithNoScript) {
    for (const char* file :
         {"tests/samples/fields/steps.xdmf", "scripts/data/wake", "scripts/data/cantilever/modes.frd.gz",
          "scripts/data/cantilever/bending.frd.gz"}) {
        const Outcome outcome =
            shell("oscar " + source_path(file) + " --size 64x48 --fps 3 --quiet -o a.mp4");
        EXPECT_EQ(outcome.messages, "") << file;
        const std::vector<Image> frames = decode("a.mp4");
        EXPECT_NE(frames.at(0).pixels, frames.at(frames.size() - 1).pixels) << file;
    }
    EXPECT_THAT(shell("oscar new " + source_path("scripts/data/cantilever/bending.frd.gz")).printed,
                HasSubstr("color_by= \"STRESS.mises\""));
}

}  // namespace
}  // namespace oscar::test
