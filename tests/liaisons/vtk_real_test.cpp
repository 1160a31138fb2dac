#include <fmt/core.h>

#include <filesystem>
#include <regex>
#include <sstream>

#include "base/file.hpp"
#include "formats/fields/field_files.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/store/join.hpp"
#include "stage/data/connectivity.hpp"
#include "stage/data/wide_values.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

/// Its time is -1 if it states none.
std::pair<CellMesh, double> step_of_mesh_file(const std::string& path, int index) {
    const formats::DataFile file(path, true);
    const formats::ScannerPtr scanner = formats::field_format.scan(file);
    std::optional<formats::Step> step = scanner->next();
    for (; step && index > 0; --index) step = scanner->next();
    if (!step) throw Error("there is no such step");
    std::vector<Geometry> parts;
    for (const formats::Extent& part : step->parts)
        parts.push_back(formats::field_format.read(
            part, formats::read_extent(part, formats::DataFile(part.path, true)).view, std::nullopt));
    return {geometry::join_parts(parts).as<CellMesh>(), step->time.value_or(-1)};
}

/// As `facts` in tests/real/vtk_meshes.py has it.
double sum_by_place(const CellMesh& mesh, const Field& field, double least) {
    const FieldValues values(field);
    double sum = 0;
    std::array<MeshIndex, 8> room{};
    for (std::size_t cell = 0; cell < mesh.cells->cell_count(); ++cell) {
        for (const std::size_t point : mesh.cells->corners_of(cell, room)) {
            const double weight =
                2 + std::sin(glm::dot(mesh.origin + Vec3(mesh.point_at(point)), {1.3, 2.1, 0.7}));
            for (std::size_t c = 0; c < field.width(); ++c)
                sum += weight * static_cast<double>(c + 1) *
                       (values[(field.info.on_cells ? cell : point) * field.width() + c] - least);
        }
    }
    return sum;
}

void expect_facts_of_meshes(const std::string& format, int line_count) {
    const std::string folder = source_path("tests/real/" + format + "/");
    std::istringstream lines(read_file(folder + "expected.txt"));
    std::string file;
    std::string name;
    int step = 0;
    double time = 0;
    std::size_t cells = 0;
    bool on_cells = false;
    Range range;
    for (double sum = 0;
         lines >> file >> step >> time >> cells >> name >> on_cells >> range.low >> range.high >> sum;
         --line_count) {
        SCOPED_TRACE(fmt::format("{} in {}", name, file));
        const auto [mesh, stated_time] = step_of_mesh_file(folder + file, step);
        EXPECT_EQ(stated_time, time);
        EXPECT_EQ(mesh.left_out, "");
        EXPECT_EQ(mesh.cells->cell_count(), cells);
        const Field* field = mesh.find_field(name, on_cells);
        ASSERT_NE(field, nullptr);
        Range found;
        for (const Range& component : field->info.components) found.add(component);
        EXPECT_NEAR(found.low, range.low, 1e-6 * (range.high - range.low));
        EXPECT_NEAR(found.high, range.high, 1e-6 * (range.high - range.low));
        EXPECT_NEAR(sum_by_place(mesh, *field, range.low), sum, 1e-5 * sum);
    }
    EXPECT_EQ(line_count, 0);
}

class RealVtk : public Workspace {};

TEST_F(RealVtk, XmlIsAsVtkReadsIt) {
    expect_facts_of_meshes("vtk_xml", 59);
}

TEST_F(RealVtk, LegacyIsAsVtkReadsIt) {
    expect_facts_of_meshes("vtk_legacy", 39);
}

TEST_F(RealVtk, HdfIsAsVtkReadsIt) {
    expect_facts_of_meshes("vtkhdf", 7);
}

TEST_F(RealVtk, XdmfIsAsMeshioReadsIt) {
    expect_facts_of_meshes("xdmf", 16);
}

TEST_F(RealVtk, PiecesOfAGridHaveNoSeams) {
    // Boxes of 0.4 by 1.4 by 0.3, and of 3 by 1.3 by 0.5.
    for (const auto& [file, expected] : {std::pair("image.pvti", "30 2.2"), {"axes.pvtr", "30 12.1"}})
        EXPECT_EQ(printed(fmt::format("FIELD new: f file= '{}'; print(f.point_count, round(f.area, 4));",
                                      source_path("tests/real/vtk_xml/") + file)),
                  expected);
}

class HostileVtk : public Workspace {
protected:
    /// Changes each number that `pattern` captures, in turn. A huge or negative count must be refused or
    /// named, and any other must at least give a mesh that holds together.
    static void change_each_count(const std::string& sample, const std::string& pattern) {
        const std::filesystem::path source = source_path("tests/real/" + sample);
        std::filesystem::copy(
            source.parent_path(), ".",
            std::filesystem::copy_options::overwrite_existing | std::filesystem::copy_options::recursive);
        const std::string name = source.filename();
        const std::string whole = read_file(name);
        const std::regex counts(pattern);
        int tried = 0;
        for (std::sregex_iterator at(whole.begin(), whole.end(), counts); at != std::sregex_iterator();
             ++at, ++tried) {
            const std::int64_t old = std::stoll(at->str(1));
            for (const std::int64_t count : {std::int64_t{0}, old - 1, old + 1, std::int64_t{400'000'000},
                                             std::int64_t{-7}, INT64_MAX}) {
                write(name,
                      std::string(whole).replace(at->position(1), at->length(1), std::to_string(count)));
                try {
                    CellMesh mesh = step_of_mesh_file(name, 0).first;
                    geometry::set_shared_cells(mesh, *mesh.cells);
                    EXPECT_TRUE((count > -7 && count < 1000) || !mesh.left_out.empty())
                        << sample << ": " << at->str() << " as " << count;
                } catch (const Error& error) {
                    EXPECT_THAT(error.report(), HasSubstr(source.stem().string())) << at->str();
                }
            }
        }
        EXPECT_GE(tried, 2) << sample;
    }
};

TEST_F(HostileVtk, WrongCountsInXmlAreRefusedOrHarmless) {
    for (const std::string file :
         {"text.vtu", "inline.vtu", "lzma.vtu", "raw.vtp", "lz4.vti", "zlib.vtr", "pieces.vts"})
        change_each_count(
            "vtk_xml/" + file,
            R"((?:NumberOf(?!Tuples)\w+="| Extent="\d+ (?:\d+ -?\d+ )?|Piece Extent="(?=\d+ \d+ -))(\d+))");
}

TEST_F(HostileVtk, WrongCountsInLegacyFilesAreRefusedOrHarmless) {
    for (const std::string file :
         {"solids_text", "solids_binary", "surface_text", "surface_binary", "image", "axes", "curved"})
        change_each_count(
            "vtk_legacy/" + file + ".vtk",
            R"(\n(?:(?:CELLS|POLYGONS|LINES|DIMENSIONS|p|k)(?: \d+)?|POINTS|CELL_TYPES|\w+_DATA|._COORDINATES|FIELD \w+) (\d+)(?=\n| [a-z]))");
}

TEST_F(HostileVtk, WrongCountsInXdmfAreRefusedOrHarmless) {
    for (const std::string file : {"text.xdmf", "raw.xdmf"})
        change_each_count("xdmf/" + file, R"(Dimensions="(\d+))");
}

TEST_F(HostileVtk, PolyhedraWithWrongCountsAreRefused) {
    for (const std::string cells :
         {"2 17\nOFFSETS vtktypeint64\n0 17\nCONNECTIVITY vtktypeint64\n40000000",
          "5 17\nOFFSETS vtktypeint64\n0 17\nCONNECTIVITY vtktypeint64\n4", "1 18\n17 5", "1 18\n17 -4"}) {
        write("a.vtk",
              "# vtk DataFile Version 5.1\n\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 4 float\n0 0 0 1 0 0 0 "
              "1 0 0 0 1\nCELLS " +
                  cells + " 3 0 2 1 3 0 1 3 3 1 2 3 3 2 0 3\nCELL_TYPES 1\n42\n");
        EXPECT_THAT(run("FIELD new! file= 'a.vtk';").messages,
                    testing::ContainsRegex("a.vtk.*error: .*damaged"))
            << cells;
    }
}

TEST_F(HostileVtk, ReferencesThatDoubleAreRefused) {
    std::string items;
    for (int i = 1; i < 14; ++i) {
        const std::string next = fmt::format("<DataItem Reference='/Xdmf/Domain/DataItem[{}]'/>", i + 1);
        items += fmt::format("<DataItem>{0}{0}{0}{0}</DataItem>", next);
    }
    write("a.xdmf", "<Xdmf><Domain>" + items +
                        "<DataItem>1</DataItem><Grid><DataItem "
                        "Reference='/Xdmf/Domain/DataItem[1]'/></Grid></Domain></Xdmf>");
    EXPECT_THAT(run("FIELD new! file= 'a.xdmf';").messages, HasSubstr("repeat each other too often"));
}

}  // namespace
}  // namespace oscar::test
