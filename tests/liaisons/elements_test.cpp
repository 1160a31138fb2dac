// One element of each type, written as each format's manual orders its nodes. A wrong order folds its faces,
// which changes their area.
#include <fmt/ranges.h>
#include <netcdf.h>

#include <numeric>

#include "base/text.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

struct Solid {
    std::vector<Vec3> corners;
    /// The edges of the bottom and of the top, and those between them.
    std::array<std::vector<std::array<int, 2>>, 3> edges;
    double area;
};

const Solid tetrahedron{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                        {{{{0, 1}, {1, 2}, {2, 0}}, {}, {{0, 3}, {1, 3}, {2, 3}}}},
                        1.5 + std::sqrt(0.75)};
const Solid brick{
    {{0, 0, 0}, {1, 0, 0}, {1, 2, 0}, {0, 2, 0}, {0, 0, 3}, {1, 0, 3}, {1, 2, 3}, {0, 2, 3}},
    {{{{0, 1}, {1, 2}, {2, 3}, {3, 0}}, {{4, 5}, {5, 6}, {6, 7}, {7, 4}}, {{0, 4}, {1, 5}, {2, 6}, {3, 7}}}},
    22};
const Solid wedge{{{0, 0, 0}, {3, 0, 0}, {0, 4, 0}, {0, 0, 2}, {3, 0, 2}, {0, 4, 2}},
                  {{{{0, 1}, {1, 2}, {2, 0}}, {{3, 4}, {4, 5}, {5, 3}}, {{0, 3}, {1, 4}, {2, 5}}}},
                  36};
const Solid pyramid{{{0, 0, 0}, {6, 0, 0}, {6, 6, 0}, {0, 6, 0}, {3, 3, 4}},
                    {{{{0, 1}, {1, 2}, {2, 3}, {3, 0}}, {}, {{0, 4}, {1, 4}, {2, 4}, {3, 4}}}},
                    96};
const Solid triangle{{{0, 0, 0}, {3, 0, 0}, {0, 4, 0}}, {{{{0, 1}, {1, 2}, {2, 0}}}}, 6};
const Solid quad{{{0, 0, 0}, {2, 0, 0}, {2, 1, 0}, {0, 1, 0}}, {{{{0, 1}, {1, 2}, {2, 3}, {3, 0}}}}, 2};

struct Element {
    const Solid* solid;
    bool is_quadratic;
    int vtk;
    int frd;  ///< 0 if it has none.
    std::string ensight;
    std::string xdmf;
    std::string exodus;

    std::vector<Vec3> nodes(bool has_top_last) const {
        std::vector<Vec3> all = solid->corners;
        for (const int group : {0, has_top_last ? 2 : 1, has_top_last ? 1 : 2}) {
            for (const auto& [a, b] : solid->edges[group]) all.push_back((all[a] + all[b]) / 2.0);
        }
        all.resize(is_quadratic ? all.size() : solid->corners.size());
        return all;
    }
};

const std::vector<Element> elements{{&tetrahedron, false, 10, 3, "tetra4", "Tetrahedron", "TETRA"},
                                    {&tetrahedron, true, 24, 6, "tetra10", "Tetrahedron_10", "TETRA10"},
                                    {&brick, false, 12, 1, "hexa8", "Hexahedron", "HEX8"},
                                    {&brick, true, 25, 4, "hexa20", "Hexahedron_20", "HEX20"},
                                    {&wedge, false, 13, 2, "penta6", "Wedge", "WEDGE"},
                                    {&wedge, true, 26, 5, "penta15", "Wedge_15", "WEDGE15"},
                                    {&pyramid, false, 14, 0, "pyramid5", "Pyramid", "PYRAMID"},
                                    {&pyramid, true, 27, 0, "pyramid13", "Pyramid_13", "PYRAMID13"},
                                    {&triangle, false, 5, 7, "tria3", "Triangle", "TRI3"},
                                    {&triangle, true, 22, 8, "tria6", "Triangle_6", "TRI6"},
                                    {&quad, false, 9, 9, "quad4", "Quadrilateral", "QUAD4"},
                                    {&quad, true, 23, 10, "quad8", "Quadrilateral_8", "QUAD8"}};

std::vector<int> counting(std::size_t count, int first) {
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

std::string rows_of(const std::vector<Vec3>& nodes) {
    std::string text;
    for (const Vec3& node : nodes) text += fmt::format("{} {} {}\n", node.x, node.y, node.z);
    return text;
}

std::string as_vtk(const std::vector<Vec3>& nodes, int type) {
    return fmt::format(
        "# vtk DataFile Version 3.0\nt\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS {0} float\n{1}CELLS 1 "
        "{2}\n{0} {3}\nCELL_TYPES 1\n{4}\n",
        nodes.size(), rows_of(nodes), nodes.size() + 1, fmt::join(counting(nodes.size(), 0), " "), type);
}

std::string as_frd(const std::vector<Vec3>& nodes, int type) {
    std::string text = fmt::format("    1C\n    2C{:30}{:38}\n", nodes.size(), 1);
    for (std::size_t i = 0; i < nodes.size(); ++i)
        text += fmt::format(" -1{:10}{:12.5E}{:12.5E}{:12.5E}\n", i + 1, nodes[i].x, nodes[i].y, nodes[i].z);
    text += fmt::format(" -3\n    3C{:30}{:38}\n -1{:10}{:5}    0    1", 1, 1, 1, type);
    for (std::size_t i = 0; i < nodes.size(); ++i)
        text += fmt::format("{}{:10}", i % 10 == 0 ? "\n -2" : "", i + 1);
    return text + "\n -3\n 9999\n";
}

std::string as_ensight(const std::vector<Vec3>& nodes, const std::string& type) {
    std::string text = fmt::format(
        "a\nb\nnode id off\nelement id off\npart\n{:10}\none\ncoordinates\n{:10}\n", 1, nodes.size());
    for (int axis = 0; axis < 3; ++axis) {
        for (const Vec3& node : nodes) text += fmt::format("{:12.5e}\n", node[axis]);
    }
    return text + fmt::format("{}\n{:10}\n{:10}\n", type, 1, fmt::join(counting(nodes.size(), 1), ""));
}

std::string as_xdmf(const std::vector<Vec3>& nodes, const std::string& type) {
    return fmt::format(
        "<Xdmf><Domain><Grid><Topology TopologyType='{0}' NumberOfElements='1'><DataItem Dimensions='1 {1}' "
        "NumberType='Int'>{2}</DataItem></Topology>"
        "<Geometry GeometryType='XYZ'><DataItem Dimensions='{1} "
        "3'>{3}</DataItem></Geometry></Grid></Domain></Xdmf>",
        type, nodes.size(), fmt::join(counting(nodes.size(), 0), " "), rows_of(nodes));
}

void write_exodus(const std::vector<Vec3>& nodes, const std::string& type) {
    int file = 0;
    ASSERT_EQ(nc_create("a.exo", NC_CLOBBER, &file), NC_NOERR);
    const auto side = [&](const char* name, std::size_t length) {
        int id = 0;
        nc_def_dim(file, name, length, &id);
        return id;
    };
    const auto variable = [&](const char* name, nc_type kind, const std::vector<int>& sides) {
        int id = 0;
        nc_def_var(file, name, kind, static_cast<int>(sides.size()), sides.data(), &id);
        return id;
    };
    for (const auto& [name, value] : {std::pair("api_version", 5.1), {"version", 5.1}})
        nc_put_att_double(file, NC_GLOBAL, name, NC_FLOAT, 1, &value);
    for (const auto& [name, value] : {std::pair("floating_point_word_size", 8), {"file_size", 1}})
        nc_put_att_int(file, NC_GLOBAL, name, NC_INT, 1, &value);
    nc_put_att_text(file, NC_GLOBAL, "title", 1, "t");
    side("len_string", 33);
    side("num_dim", 3);
    side("num_elem", 1);
    variable("time_whole", NC_DOUBLE, {side("time_step", NC_UNLIMITED)});
    const int points = side("num_nodes", nodes.size());
    const int blocks = side("num_el_blk", 1);
    const std::array axes{variable("coordx", NC_DOUBLE, {points}), variable("coordy", NC_DOUBLE, {points}),
                          variable("coordz", NC_DOUBLE, {points})};
    const std::array counted{
        variable("eb_prop1", NC_INT, {blocks}), variable("eb_status", NC_INT, {blocks}),
        variable("connect1", NC_INT, {side("num_el_in_blk1", 1), side("num_nod_per_el1", nodes.size())})};
    nc_put_att_text(file, counted[0], "name", 2, "ID");
    nc_put_att_text(file, counted[2], "elem_type", type.size(), type.c_str());
    nc_enddef(file);
    for (const int id : counted) nc_put_var_int(file, id, counting(nodes.size(), 1).data());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        for (int axis = 0; axis < 3; ++axis) nc_put_var1_double(file, axes[axis], &i, &nodes[i][axis]);
    }
    nc_close(file);
}

using Elements = Workspace;

TEST_F(Elements, EachTypeInEachReaderGivesItsSolid) {
    for (const Element& element : elements) {
        write("a.vtk", as_vtk(element.nodes(false), element.vtk));
        write("a.xdmf", as_xdmf(element.nodes(false), element.xdmf));
        write("a.geo", as_ensight(element.nodes(false), element.ensight));
        write("a.case", "FORMAT\ntype: ensight gold\nGEOMETRY\nmodel: a.geo\n");
        write("a.frd", as_frd(element.nodes(true), element.frd));
        write_exodus(element.nodes(true), element.exodus);
        for (const std::string_view file : {"a.vtk", "a.xdmf", "a.case", "a.frd", "a.exo"}) {
            if (file == "a.frd" && element.frd == 0) continue;
            // The two halves have all of the outside, and the cut face twice.
            const std::vector<double> areas = numbers_in(printed(
                fmt::format("FIELD new: f file= '{}'; SLICE new: s of= f; print(f.area, [CUTAWAY new! of= f "
                            "area?] + [CUTAWAY new! of= f normal= (-1, 0, 0) area?] - 2 * s.area);",
                            file)));
            EXPECT_THAT(areas, testing::AllOf(testing::SizeIs(2),
                                              testing::Each(testing::DoubleNear(element.solid->area,
                                                                                2e-4 * element.solid->area))))
                << file << ' ' << element.xdmf;
        }
    }
}

TEST_F(Elements, AQuadraticElementIsCurved) {
    std::vector<Vec3> nodes = elements[3].nodes(false);
    nodes[8].y = -0.25;
    write("a.vtk", as_vtk(nodes, 25));
    EXPECT_EQ(printed("FIELD new: f file= 'a.vtk'; print(f.bounds[2], f.area > 22.1);"), "-0.25 true");
}

TEST_F(Elements, UnsupportedTypesAreNamedInAWarning) {
    write("a.vtk", as_vtk(triangle.corners, 76));
    EXPECT_THAT(run("FIELD new! file= 'a.vtk';").messages,
                HasSubstr("a.vtk: warning: Bézier cells (VTK's type 76) cannot be drawn"));
    write("a.xdmf", as_xdmf(triangle.corners, "Hexahedron_64"));
    EXPECT_THAT(lower_case(run("FIELD new! file= 'a.xdmf';").messages), HasSubstr("hexahedron_64"));
    write("a.frd", as_frd(triangle.corners, 99));
    EXPECT_THAT(run("FIELD new! file= 'a.frd';").messages,
                HasSubstr("elements of the type 99 are not known"));
}

TEST_F(Elements, PolyhedraHaveAClosedSkinAndOnlyTheirRealEdges) {
    for (const char* file : {"polyhedra.vtu", "polyhedra.vtk"}) {
        // Two L-shaped prisms, one on the other.
        const std::string open = "FIELD new: f file= '" + source_path("tests/samples/fields/") + file + "';";
        EXPECT_EQ(
            printed(open + "print(f.area, round([SLICE new! of= f normal= 'z' offset= 0.3 area?], 4));"),
            "22 3");
        const Image top =
            shoot(open +
                  "f edges= 'all' edge_color= 'black' edge_radius= 0.05; ACTOR new! modeler= f color= 'red';"
                  "CAMERA new! position= (1, 1, 100) focal_point= (1, 1, 0) view_angle= 1.87; SCENE new! "
                  "background= 'white' start!;")
                .frames.at(0);
        // A unit is 20 pixels.
        for (int along = 3; along < 38; ++along) {
            for (const int across : {3, 10, 17}) {
                EXPECT_GT(rgb_at(top, 28 + along, 51 - across)[0], 200) << along << ' ' << across;
                EXPECT_GT(rgb_at(top, 28 + across, 51 - along)[0], 200) << along << ' ' << across;
            }
        }
        EXPECT_LT(rgb_at(top, 58, 32)[0], 100);
        EXPECT_EQ(rgb_at(top, 53, 26), (Rgb{255, 255, 255}));
    }
}

}  // namespace
}  // namespace oscar::test
