#include <zlib.h>

#include <numeric>

#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "tests/solvers/large_mesh.hpp"

namespace oscar::test {
namespace {

class LargeVtk : public LargeMesh {
protected:
    struct Encoding {
        std::string format;
        std::size_t block_size = 0;   ///< For zlib.
        std::size_t line_length = 0;  ///< For base64.
        bool is_big_endian = false;
    };

    static std::string base64(std::string_view bytes, std::size_t line_length) {
        const char* alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        std::string letters;
        for (std::size_t at = 0; at < bytes.size(); at += 3) {
            const std::size_t count = std::min<std::size_t>(bytes.size() - at, 3);
            unsigned bits = 0;
            for (std::size_t i = 0; i < count; ++i)
                bits |= static_cast<unsigned char>(bytes[at + i]) << (16 - 8 * i);
            for (std::size_t i = 0; i < 4; ++i)
                letters += i <= count ? alphabet[bits >> (18 - 6 * i) & 63U] : '=';
            if (line_length > 0 && at % line_length == 0) letters += "\r\n";
        }
        return letters;
    }

    /// The header and the data of a binary array.
    static std::pair<std::string, std::string> payload(const std::string& bytes, const Encoding& how) {
        const auto size = static_cast<double>(bytes.size());
        if (how.block_size == 0) return {binary<std::uint32_t>({size}, how.is_big_endian), bytes};
        std::vector<double> header{0, static_cast<double>(how.block_size),
                                   static_cast<double>(bytes.size() % how.block_size)};
        std::string blocks;
        for (std::size_t at = 0; at < bytes.size(); at += how.block_size, ++header[0]) {
            std::vector<Bytef> packed(compressBound(how.block_size));
            uLongf length = packed.size();
            compress2(packed.data(), &length, reinterpret_cast<const Bytef*>(&bytes[at]),
                      std::min(how.block_size, bytes.size() - at), 1);
            blocks.append(reinterpret_cast<const char*>(packed.data()), length);
            header.push_back(static_cast<double>(length));
        }
        return {binary<std::uint32_t>(header, how.is_big_endian), blocks};
    }

    template <class T>
    std::string array(const char* type, const char* name, int width, const std::vector<double>& numbers) {
        const std::string start =
            fmt::format("<DataArray type='{}' Name='{}' NumberOfComponents='{}' format='{}'", type, name,
                        width, encoding.format);
        if (encoding.format == "ascii") return start + ">" + text(numbers) + "</DataArray>\n";
        const auto [header, data] = payload(binary<T>(numbers, encoding.is_big_endian), encoding);
        if (encoding.format == "binary")
            return start + ">" + base64(header, encoding.line_length) + base64(data, encoding.line_length) +
                   "</DataArray>\n";
        const std::size_t offset = appended_.size();
        appended_ += header + data;
        return fmt::format("{} offset='{}'/>\n", start, offset);
    }

    /// A piece with all points, and the cells from `first` up to `end`. Those before `own` are ghosts.
    std::string piece(int step, int first = 0, int end = cell_count, int own = 0, double shift = 0) {
        const std::vector<double> all = corners();
        std::vector<double> ends(end - first);
        std::vector<double> ghosts(ends.size());
        for (int i = 0; i < end - first; ++i) {
            ends[i] = 8.0 * (i + 1);
            ghosts[i] = first + i < own ? 1 : 0;
        }
        return fmt::format(
            "<Piece NumberOfPoints='{}' "
            "NumberOfCells='{}'><PointData>{}{}</PointData><CellData>{}</CellData><Points>{}</Points>"
            "<Cells>{}{}{}</Cells></Piece>",
            point_count, ends.size(), array<double>("Float64", "U", 3, velocities(step)),
            array<float>("Float32", "p", 1, pressures(step)),
            array<std::uint8_t>("UInt8", "vtkGhostType", 1, ghosts),
            array<double>("Float64", "Points", 3,
                          rows_of([&](int point) { return position_of(point) + shift; })),
            array<std::int64_t>("Int64", "connectivity", 1,
                                {all.begin() + 8L * first, all.begin() + 8L * end}),
            array<std::int32_t>("Int32", "offsets", 1, ends),
            array<std::uint8_t>("UInt8", "types", 1, std::vector<double>(ends.size(), hexahedron_cell)));
    }

    void write_vtu(const std::string& path, const std::string& pieces) {
        write(
            path,
            fmt::format(
                "<VTKFile type='UnstructuredGrid' byte_order='{}' {}><UnstructuredGrid>{}</UnstructuredGrid>"
                "<AppendedData encoding='raw'>_{}</AppendedData></VTKFile>",
                encoding.is_big_endian ? "BigEndian" : "LittleEndian",
                encoding.block_size > 0 ? "compressor='vtkZLibDataCompressor'" : "", pieces,
                std::exchange(appended_, {})));
    }

    static void write_series(const std::string& extension) {
        write(
            "a.series",
            fmt::format(
                R"({{"file-series-version": "1.0", "files": [{{"name": "0.{0}", "time": 0}}, {{"name": "1.{0}", "time": 1}}]}})",
                extension));
    }

    /// The whole mesh, or the cells of a run of its layers, with the points that they use.
    static CellMesh layers(int first, int end, const Vec3& shift) {
        const int in_layer = sides[0] * sides[1];
        std::vector<Vec3> positions;
        std::vector<float> numbers;
        for (int point = first * in_layer; point < (end + 1) * in_layer; ++point) {
            positions.push_back(position_of(point) / 3.0 + shift);
            numbers.push_back(static_cast<float>(point));
        }
        CellMesh mesh{.ids = std::vector<std::int64_t>(numbers.begin(), numbers.end())};
        mesh.set_points(positions);
        mesh.fields = {Field::of("n", std::move(numbers))};
        geometry::set_shared_cells(mesh, {.grid = {sides[0], sides[1], end - first + 1}});
        return mesh;
    }

    Encoding encoding;

private:
    std::string appended_;
};

TEST_F(LargeVtk, EachEncodingOfXmlGivesTheSameRun) {
    write_series("vtu");
    // Blocks of 1001 bytes cut numbers in two.
    for (const Encoding& how : std::vector<Encoding>{
             {"ascii"}, {"binary"}, {"binary", 1001, 57}, {"appended"}, {"appended", 32768, 0, true}}) {
        SCOPED_TRACE(fmt::format("{} {}", how.format, how.block_size));
        encoding = how;
        for (const int step : {0, 1}) write_vtu(fmt::format("{}.vtu", step), piece(step));
        expect_run("a.series");
    }
}

TEST_F(LargeVtk, DamageFarInsideAnArrayIsFound) {
    for (const auto& [how, letter, message] : {std::tuple(Encoding{"ascii"}, 'x', "is not a number"),
                                               {Encoding{"binary"}, '!', "its base64 is damaged"},
                                               {Encoding{"binary", 32768}, '/', "it cannot be unpacked"}}) {
        encoding = how;
        std::string one = piece(0);
        const std::size_t end = one.find("</DataArray>", one.find("connectivity"));
        one.replace(end - 30'000, 5, 5, letter);
        write_vtu("a.vtu", one);
        EXPECT_THAT(error_in("a.vtu"), testing::AllOf(HasSubstr("`connectivity`"), HasSubstr(message)));
    }
}

TEST_F(LargeVtk, AMovingMeshKeepsItsCellsAndNotItsPoints) {
    encoding = {"appended"};
    write_series("vtu");
    for (const int step : {0, 1}) write_vtu(fmt::format("{}.vtu", step), piece(step, 0, cell_count, 0, step));
    const std::vector<CellMesh> steps = steps_of("a.series");
    EXPECT_EQ(steps.at(0).cells, steps.at(1).cells);
    EXPECT_EQ(steps[1].position(point_count - 1), position_of(point_count - 1) + 1.0);
}

TEST_F(LargeVtk, PiecesWithGhostsAreJoinedOnce) {
    encoding = {"appended"};
    write_series("pvtu");
    for (const int step : {0, 1}) {
        write_vtu(fmt::format("{}a.vtu", step), piece(step, 0, 1234));
        write_vtu(fmt::format("{}b.vtu", step), piece(step, 1000, cell_count, 1234));
        write(fmt::format("{}.pvtu", step),
              fmt::format(
                  "<VTKFile type='PUnstructuredGrid'><PUnstructuredGrid><Piece Source='{0}a.vtu'/><Piece "
                  "Source='{0}b.vtu'/></PUnstructuredGrid></VTKFile>",
                  step));
    }
    expect_run("a.series");
}

TEST_F(LargeVtk, LegacyFilesGiveTheSameRun) {
    write_series("vtk");
    std::vector<double> lists;
    for (const double corner : corners()) {
        if (lists.size() % 9 == 0) lists.push_back(8);
        lists.push_back(corner);
    }
    for (const bool is_binary : {false, true}) {
        const auto integers = [&](const std::vector<double>& all) {
            return is_binary ? binary<std::int32_t>(all, true) : text(all);
        };
        const auto reals = [&](const std::vector<double>& all) {
            return is_binary ? binary<double>(all, true) : text(all);
        };
        for (const int step : {0, 1})
            write(fmt::format("{}.vtk", step),
                  fmt::format("# vtk DataFile Version 3.0\nstep {0}\n{1}\nDATASET UNSTRUCTURED_GRID\nPOINTS "
                              "{2} double\n{3}\nCELLS {4} {5}\n{6}\n"
                              "CELL_TYPES {4}\n{7}\nPOINT_DATA {2}\nVECTORS U double\n{8}\nSCALARS p "
                              "int\nLOOKUP_TABLE default\n{9}\n",
                              step, is_binary ? "BINARY" : "ASCII", point_count, reals(rows_of(position_of)),
                              cell_count, lists.size(), integers(lists),
                              integers(std::vector<double>(cell_count, hexahedron_cell)),
                              reals(velocities(step)), integers(pressures(step))));
        expect_run("a.series");
    }
}

TEST_F(LargeVtk, XdmfStepsShareTheMeshOfOneFile) {
    write("points", binary<float>(rows_of(position_of)));
    write("corners", binary<std::int32_t>(corners()));
    std::string grids;
    for (const int step : {0, 1}) {
        write(fmt::format("U{}", step), binary<float>(velocities(step)));
        grids += fmt::format(
            "<Grid><Time Value='{0}'/><Topology TopologyType='Hexahedron'><DataItem Format='Binary' "
            "NumberType='Int' Dimensions='{1} 8'>corners"
            "</DataItem></Topology><Geometry><DataItem Format='Binary' Dimensions='{2} "
            "3'>points</DataItem></Geometry>"
            "<Attribute Name='U'><DataItem Format='Binary' Dimensions='{2} 3'>U{0}</DataItem></Attribute>"
            "<Attribute Name='p'><DataItem>{3}</DataItem></Attribute></Grid>",
            step, cell_count, point_count, text(pressures(step)));
    }
    write("a.xdmf", "<Xdmf><Domain><Grid GridType='Collection' CollectionType='Temporal'>" + grids +
                        "</Grid></Domain></Xdmf>");
    expect_run("a.xdmf");
}

TEST_F(LargeVtk, PiecesAreWeldedByIdsAndByPositionsFarFromTheOrigin) {
    for (const auto& [has_ids, distance] : {std::pair(true, 0.0), {false, 0.0}, {false, 1e5}}) {
        std::vector<CellMesh> pieces{layers(0, 1, Vec3(distance)), layers(1, sides[2] - 2, Vec3(distance)),
                                     layers(sides[2] - 2, sides[2] - 1, Vec3(distance))};
        for (CellMesh& one : pieces) one.ids = has_ids ? one.ids : SharedArray<std::int64_t>();
        const CellMesh whole = geometry::join_meshes(pieces);
        ASSERT_EQ(whole.points.size(), point_count) << has_ids << ' ' << distance;
        const std::vector<double> expected = corners();
        EXPECT_TRUE(std::ranges::equal(whole.cells->corners, expected));
        EXPECT_TRUE(std::ranges::equal(whole.fields.at(0).values, pressures(0)));
    }
}

TEST_F(LargeVtk, ASinglePartIsNotCopied) {
    CellMesh part = geometry::join_meshes(std::vector{layers(0, 2, Vec3(0))});
    part.ids = {};
    const CellMesh whole = geometry::join_meshes(std::vector{part});
    EXPECT_TRUE(whole.points.is_same_array(part.points));
    EXPECT_TRUE(whole.fields.at(0).values.is_same_array(part.fields[0].values));
}

TEST_F(LargeVtk, APatchFindsThePointsOfTheSolidUnderIt) {
    std::vector<CellMesh> parts{layers(0, sides[2] - 1, Vec3(0)), layers(5, 5, Vec3(0)),
                                layers(5, 5, Vec3(0)), layers(5, 5, Vec3(0.01))};
    for (std::size_t i = 0; i < parts.size(); ++i) {
        parts[i].ids = {};
        parts[i].part = std::to_string(i);
    }
    const CellMesh whole = geometry::join_meshes(parts);
    const int in_layer = sides[0] * sides[1];
    std::vector<MeshIndex> expected(point_count + 3 * in_layer);
    std::iota(expected.begin(), expected.end(), 0);
    for (int i = 0; i < 2 * in_layer; ++i) expected[point_count + i] = 5 * in_layer + i % in_layer;
    EXPECT_TRUE(whole.cells->coincident_points == expected);
}

}  // namespace
}  // namespace oscar::test
