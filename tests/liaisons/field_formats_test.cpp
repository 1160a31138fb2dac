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
        const std::string right = printed(script) + '\n';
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
         {"image.vtkhdf", "steps.vtkhdf", "steps.xdmf", "pieces.pvtu", "blocks.vtkhdf"}) {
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

TEST_F(FieldFormats, T4_OwnSamplesCutAnywhereAreWholeOrAnError) {
    copy_here(source_path("tests/samples/fields"));
    for (const char* file :
         {"image.vtkhdf", "steps.vtkhdf", "steps.xdmf", "pieces.pvtu", "polyhedra.vtu", "polyhedra.vtk"})
        cut_everywhere(file, file, "T");
    cut_everywhere("steps.xdmf", "steps.h5", "T");
    cut_everywhere("pieces.pvtu", "pieces_1.vtu", "T");
    cut_everywhere("decomposed", "decomposed/processor1/1/p", "p");
}

TEST_F(FieldFormats, T4_RealFilesCutAnywhereAreWholeOrAnError) {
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
