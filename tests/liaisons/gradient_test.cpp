#include <fmt/core.h>

#include <map>

#include "tests/solvers/solver_files.hpp"

namespace oscar::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

/// Writes a legacy VTK file with the field U on its cells, its points or both.
class TestMesh {
public:
    using Flow = std::function<Vec3(const Vec3&)>;

    /// The corners of the grid's cells are graded along y, and then mapped by this.
    explicit TestMesh(const Mat3& map = Mat3(1)) : map_(map) {}

    /// `corners` and `centroid` are in the unit cube, which is put at `cell` of the grid.
    void add(int type, const Vec3& cell, const std::vector<Vec3>& corners,
             std::optional<Vec3> centroid = {}) {
        std::string line;
        Vec3 mean(0);
        for (const Vec3& corner : corners) {
            line += fmt::format(" {}", point(cell, corner));
            mean += corner / static_cast<double>(corners.size());
        }
        add_line(type, corners.size(), line, position(cell, centroid.value_or(mean)));
    }

    /// Its faces are wound as they come.
    void add_polyhedron(const Vec3& cell, const std::vector<std::vector<Vec3>>& faces) {
        std::string line = fmt::format(" {}", faces.size());
        for (const std::vector<Vec3>& face : faces) {
            line += fmt::format(" {}", face.size());
            for (const Vec3& corner : face) line += fmt::format(" {}", point(cell, corner));
        }
        add_line(42, std::ranges::count(line, ' '), line, position(cell, Vec3(0.5)));
    }

    /// Cells from now on share no points with the earlier ones.
    void start_block() { indices_.clear(); }

    std::string text(const Flow& on_cells, const Flow& at_points) const {
        const auto rows = [](const std::vector<Vec3>& places, const Flow& flow) {
            std::string all;
            for (const Vec3& at : places)
                all += fmt::format("{} {} {}\n", flow(at).x, flow(at).y, flow(at).z);
            return all;
        };
        std::string file = fmt::format(
            "# vtk DataFile Version 3.0\nt\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS {} double\n{}CELLS {} "
            "{}\n{}"
            "CELL_TYPES {}\n{}\n",
            points_.size(), rows(points_, [](const Vec3& at) { return at; }), centres_.size(), size_, cells_,
            centres_.size(), types_);
        if (on_cells)
            file +=
                fmt::format("CELL_DATA {}\nVECTORS U double\n{}", centres_.size(), rows(centres_, on_cells));
        if (at_points)
            file +=
                fmt::format("POINT_DATA {}\nVECTORS U double\n{}", points_.size(), rows(points_, at_points));
        return file;
    }

private:
    Vec3 position(const Vec3& cell, const Vec3& within) const {
        Vec3 at = cell + within;
        at.y = std::lerp(std::pow(1.5, cell.y), std::pow(1.5, cell.y + 1), within.y) - 1;
        return map_ * at;
    }

    std::size_t point(const Vec3& cell, const Vec3& within) {
        const Vec3 key = cell + within;
        const auto [found, is_new] = indices_.try_emplace({key.x, key.y, key.z}, points_.size());
        if (is_new) points_.push_back(position(cell, within));
        return found->second;
    }

    void add_line(int type, std::size_t count, const std::string& line, const Vec3& centre) {
        cells_ += fmt::format("{}{}\n", count, line);
        types_ += fmt::format("{} ", type);
        size_ += count + 1;
        centres_.push_back(centre);
    }

    Mat3 map_;
    std::map<std::array<double, 3>, std::size_t> indices_;
    std::vector<Vec3> points_;
    std::vector<Vec3> centres_;
    std::string cells_;
    std::string types_;
    std::size_t size_ = 0;
};

const std::vector<Vec3> unit_cube{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0},
                                  {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}};
const std::vector<std::vector<int>> brick_faces{{0, 1, 2, 3}, {4, 5, 6, 7}, {0, 1, 5, 4},
                                                {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}};

std::vector<Vec3> of_brick(const std::vector<int>& corners) {
    std::vector<Vec3> chosen(corners.size());
    std::ranges::transform(corners, chosen.begin(), [](int corner) { return unit_cube[corner]; });
    return chosen;
}

void add_pyramids(TestMesh& mesh, const Vec3& cell, bool have_one_value) {
    for (const std::vector<int>& face : brick_faces) {
        std::vector<Vec3> corners = of_brick(face);
        corners.emplace_back(0.5);
        mesh.add(14, cell, corners,
                 glm::mix((corners[0] + corners[2]) / 2.0, Vec3(0.5), have_one_value ? 1 : 0.25));
    }
}

void add_quadratic_brick(TestMesh& mesh, const Vec3& cell) {
    std::vector<Vec3> nodes = unit_cube;
    for (int i = 0; i < 8; ++i) nodes.push_back((unit_cube[i] + unit_cube[i / 4 * 4 + (i + 1) % 4]) / 2.0);
    for (int i = 0; i < 4; ++i) nodes.push_back((unit_cube[i] + unit_cube[i + 4]) / 2.0);
    mesh.add(25, cell, nodes);
}

void add_eighths(TestMesh& mesh, const Vec3& cell) {
    for (const Vec3& shift : unit_cube) {
        std::vector<Vec3> corners = unit_cube;
        for (Vec3& corner : corners) corner = (corner + shift) / 2.0;
        mesh.add(12, cell, corners);
    }
}

/// Fills a grid with cells of a kind.
TestMesh grid_of_cells(const std::string& kind, const glm::ivec3& counts, const Mat3& map = Mat3(1)) {
    static const std::map<std::string, std::pair<int, std::vector<std::vector<int>>>> plain{
        {"bricks", {12, {{0, 1, 2, 3, 4, 5, 6, 7}}}},
        {"collapsed", {12, {{0, 1, 2, 2, 4, 5, 6, 6}, {0, 2, 3, 3, 4, 6, 7, 7}}}},
        {"wedges", {13, {{0, 1, 2, 4, 5, 6}, {0, 2, 3, 4, 6, 7}}}},
        {"tets", {10, {{0, 1, 2, 6}, {0, 2, 3, 6}, {0, 3, 7, 6}, {0, 7, 4, 6}, {0, 4, 5, 6}, {0, 5, 1, 6}}}},
        {"triangles", {5, {{0, 1, 2}, {0, 2, 3}}}},
        {"strips", {6, {{0, 1, 3, 2}}}},
        {"polygons", {7, {{0, 1, 2, 3}}}},
        {"quads", {9, {{0, 1, 2, 3}}}}};
    TestMesh mesh(map);
    for (int i = 0; i < counts.x * counts.y * counts.z; ++i) {
        const Vec3 cell(glm::ivec3(i % counts.x, i / counts.x % counts.y, i / counts.x / counts.y));
        if (kind == "apart") mesh.start_block();
        if (kind == "pyramids" || (kind == "split" && i % 3 == 0)) {
            add_pyramids(mesh, cell, kind == "split");
        } else if (kind == "quadratic") {
            add_quadratic_brick(mesh, cell);
        } else if (kind == "hanging" && cell.x >= 1 && cell.y >= 1) {
            add_eighths(mesh, cell);
        } else if (kind == "polyhedra") {
            std::vector<std::vector<Vec3>> faces(brick_faces.size());
            std::ranges::transform(brick_faces, faces.begin(), of_brick);
            mesh.add_polyhedron(cell, faces);
        } else {
            const auto& [type, cells] = plain.at(plain.contains(kind) ? kind : "bricks");
            for (const std::vector<int>& corners : cells) {
                const auto& distinct =
                    kind == "collapsed" ? plain.at("wedges").second[&corners - cells.data()] : corners;
                Vec3 centroid(0);
                for (const Vec3& corner : of_brick(distinct))
                    centroid += corner / static_cast<double>(distinct.size());
                mesh.add(type, cell, of_brick(corners), centroid);
            }
        }
    }
    return mesh;
}

/// Each column has the derivatives by one axis.
const Mat3 flow_slopes(1, -2, 0.5, 3, 0.7, -1.1, -0.4, 1.9, 2.3);
const Mat3 skewing(1, 0.2, -0.1, 0.3, 0.8, 0.25, -0.2, 0.1, 1.3);

Vec3 linear_flow(const Vec3& at) {
    return flow_slopes * at + Vec3(1, 2, 3);
}

class Gradients : public SolverFiles {
protected:
    /// The least and the greatest of each component of the gradient must be `right`'s.
    void expect_gradient(const std::string& source, const Mat3& right, const std::string& what,
                         double slack = 1e-3) const {
        std::vector<double> numbers;
        for (int i = 0; i < 18; ++i) numbers.push_back(right[i / 2 % 3][i / 6]);
        const std::string script =
            "FIELD new: f file= 'a.vtk'; GRADIENT new: g of= " + source +
            "; for i in range(9) { let q = format('gradient[{}]', i); print([g minimum: q], [g maximum: q]); "
            "}"
            "print([THRESHOLD new! of= g field= 'abs(Q) >= 0'].cell_count - g.cell_count);";
        numbers.push_back(0);
        EXPECT_THAT(numbers_in(printed(script)), Pointwise(DoubleNear(slack), numbers)) << what;
    }

    void expect_exact(const TestMesh& mesh, const Mat3& right, const std::string& what,
                      double slack = 1e-3) const {
        write("a.vtk", mesh.text(linear_flow, nullptr));
        expect_gradient("f", right, what + " on cells", slack);
        write("a.vtk", mesh.text(linear_flow, linear_flow));
        expect_gradient("f", right, what + " on both", slack);
        expect_gradient("f field= 'point:U'", right, what + " on points", slack);
    }

    static Mat3 along_plane(const Vec3& normal) {
        return flow_slopes * (Mat3(1) - glm::outerProduct(normal, normal) / glm::dot(normal, normal));
    }

    std::vector<double> numbers_of(const std::string& script) const { return numbers_in(printed(script)); }
};

TEST_F(Gradients, AreExactForALinearFieldOnEachKindOfSolid) {
    for (const char* kind :
         {"bricks", "collapsed", "wedges", "tets", "pyramids", "polyhedra", "quadratic", "hanging", "apart"})
        expect_exact(grid_of_cells(kind, {3, 3, 2}, skewing), flow_slopes, kind);
    write("a.vtk", grid_of_cells("split", {4, 3, 2}, skewing).text(linear_flow, nullptr));
    expect_gradient("f", flow_slopes, "split");
}

TEST_F(Gradients, AreExactAtTheCornersOfAPrism) {
    std::vector<Vec3> corners;
    for (int i = 0; i < 12; ++i)
        corners.emplace_back(std::cos(glm::radians(60.0 * i)), std::sin(glm::radians(60.0 * i)),
                             i < 6 ? 0 : 1);
    TestMesh prism(skewing);
    prism.add(16, Vec3(0), corners);
    write("a.vtk", prism.text(nullptr, linear_flow));
    expect_gradient("f", flow_slopes, "prism");
}

TEST_F(Gradients, AreExactInAThinBoundaryLayer) {
    for (const char* kind : {"bricks", "wedges", "tets", "polyhedra"})
        expect_exact(grid_of_cells(kind, {3, 4, 2}, skewing * Mat3(scaling({1, 2e-3, 1}))), flow_slopes, kind,
                     0.005);
}

TEST_F(Gradients, LieAlongASurfaceOrALayerOfCells) {
    const Mat3 right = along_plane(glm::cross(skewing[0], skewing[1]));
    for (const char* kind : {"triangles", "quads", "polygons", "strips"})
        expect_exact(grid_of_cells(kind, {3, 3, 1}, skewing), right, kind);
    const Mat3 upright(skewing[0], skewing[1], glm::cross(skewing[0], skewing[1]));
    for (const char* kind : {"bricks", "wedges"}) {
        write("a.vtk", grid_of_cells(kind, {3, 3, 1}, upright).text(linear_flow, nullptr));
        expect_gradient("f", right, kind);
    }
}

TEST_F(Gradients, LieAlongEachCellOfACurvedSurface) {
    // A trough of uneven strips, whose middle one is flat at z = 0.
    const std::vector<Vec3> profile{{0, 0, 0.5}, {1, 0, 0}, {2, 0, 0}, {4, 0, 0.3}};
    TestMesh trough;
    for (int i = 0; i < 9; ++i) {
        const Vec3 from = profile[i % 3];
        const Vec3 to = profile[i % 3 + 1];
        trough.add(9, {0, i / 3, 0}, {from, to, to + Vec3(0, 1, 0), from + Vec3(0, 1, 0)});
    }
    write("a.vtk", trough.text(linear_flow, nullptr));
    EXPECT_THAT(
        numbers_of("print([GRADIENT new! file= 'a.vtk' field= 'U.x' probe: ('gradient', (1.5, 0.9, 0))]);"),
        Pointwise(DoubleNear(1e-4), {1.0, 3.0, 0.0}));
}

TEST_F(Gradients, OfCellValuesAreTakenBeforeTheCellsAreCut) {
    write("a.vtk", grid_of_cells("tets", {3, 3, 3}, skewing).text(linear_flow, nullptr));
    expect_gradient("[CUTAWAY new! of= f normal= (1, 2, 3)]", flow_slopes, "cutaway");
    expect_gradient("[THRESHOLD new! of= f field= 'U.x' above= 5 below= 5.5]", flow_slopes, "threshold");
    expect_gradient("[SLICE new! of= f normal= (1, 2, 3)]", along_plane({1, 2, 3}), "slice");
}

TEST_F(Gradients, PassOverCellsWithNoValue) {
    const auto holed = [](const Vec3& at) { return at.x < 1 ? Vec3(NAN) : linear_flow(at); };
    write("a.vtk", grid_of_cells("bricks", {4, 3, 2}).text(holed, nullptr));
    expect_gradient("[THRESHOLD new! of= f field= 'U >= 0'] field= 'U'", flow_slopes, "holed");
}

TEST_F(Gradients, AreExactOnGrids) {
    const auto rows = [](int count, double shift, const auto& value) {
        std::string all;
        for (int i = 0; i < count * count * count; ++i) {
            const Vec3 own = value(Vec3(glm::ivec3(i % count, i / count % count, i / count / count)) + shift);
            all += fmt::format("{} {} {}\n", own.x, own.y, own.z);
        }
        return all;
    };
    const Mat3 even(scaling({1, 0.1, 3}));
    const std::string curved = rows(4, 0, [](const Vec3& index) { return skewing * index; });
    for (const auto& [map, grid] :
         {std::pair<Mat3, std::string>(
              even, "STRUCTURED_POINTS\nDIMENSIONS 4 4 4\nORIGIN 0 0 0\nSPACING 1 0.1 3\n"),
          {skewing, "STRUCTURED_GRID\nDIMENSIONS 4 4 4\nPOINTS 64 double\n" + curved}}) {
        const auto flow = [&placed = map](const Vec3& index) { return linear_flow(placed * index); };
        for (const std::string& data : {"POINT_DATA 64\nVECTORS U double\n" + rows(4, 0, flow),
                                        "CELL_DATA 27\nVECTORS U double\n" + rows(3, 0.5, flow)}) {
            write("a.vtk", "# vtk DataFile Version 3.0\nt\nASCII\nDATASET " + grid + data);
            expect_gradient("f", flow_slopes, grid.substr(0, 16) + data.substr(0, 6));
        }
    }
}

TEST_F(Gradients, AreExactOnTheCellsOfAGradedGrid) {
    // The centres are at x = 0.5, 2 and 5, and at y = 1 and 2.5. T is 2x - 3y.
    write("a.vtk",
          "# vtk DataFile Version 3.0\nt\nASCII\nDATASET RECTILINEAR_GRID\nDIMENSIONS 4 3 1\nX_COORDINATES 4 "
          "float\n0 1 3 7\n"
          "Y_COORDINATES 3 float\n0 2 3\nZ_COORDINATES 1 float\n0\nCELL_DATA 6\nSCALARS T "
          "float\nLOOKUP_TABLE default\n-2 1 7 -6.5 -3.5 2.5\n");
    EXPECT_LT(numbers_of(
                  "print([GRADIENT new! file= 'a.vtk' field= 'T' maximum: 'length(gradient - (2, -3, 0))']);")
                  .at(0),
              1e-6);
}

TEST_F(Gradients, FollowAQuadraticFieldInQuadraticCells) {
    const auto bending = [](const Vec3& at) { return Vec3(at.x * at.x + at.x * at.z, 0, 0); };
    write("a.vtk", grid_of_cells("quadratic", {2, 1, 1}, skewing).text(nullptr, bending));
    EXPECT_LT(
        numbers_of("print([GRADIENT new! file= 'a.vtk' maximum: 'abs(gradient.xx - 2 * x - z)']);").at(0),
        1e-4);
}

TEST_F(Gradients, DoNotTakeMeansOfCellsForTheValuesOfAWall) {
    // As a converter would average them, the points on the floor have the value of the first cells.
    const auto shear = [](const Vec3& at) { return Vec3(5 * std::clamp(at.y, 0.25, 1.8125), 0, 0); };
    write("a.vtk", grid_of_cells("bricks", {3, 3, 3}).text(shear, shear));
    expect_gradient("f", Mat3(0, 0, 0, 5, 0, 0, 0, 0, 0), "averaged");
}

TEST_F(Gradients, AreOpenFoams) {
    const std::string solver = fmt::format("FIELD new: f file= '{}';", real("gradient/block"));
    const std::string peaks = "print([g maximum: 'cell:{0}Q'], [g maximum: 'cell:{0}vorticity']);";
    const std::vector<double> right =
        numbers_of(solver + "let g = f;" + fmt::format(fmt::runtime(peaks), "solver_"));
    ASSERT_EQ(right.size(), 2);
    for (const std::string& source :
         {std::string("f"), std::string("[PARTS new! of= f names= 'internalMesh']"),
          fmt::format("[FIELD new! file= '{}']", real("gradient/internal.vtu"))}) {
        const std::vector<double> found =
            numbers_of(solver + "GRADIENT new: g of= " + source + ";" + fmt::format(fmt::runtime(peaks), ""));
        ASSERT_EQ(found.size(), 2);
        for (std::size_t i = 0; i < 2; ++i) EXPECT_NEAR(found[i] / right[i], 1, 0.05) << source << i;
    }
    // Beside the refinement the solver's own gradient is not exact for a linear field, so it is no measure
    // there.
    const std::vector<double> away = numbers_of(
        solver +
        "THRESHOLD new: t of= [GRADIENT new! of= f] field= 'x < 0.4 or x > 2.5 or y > 1.1' ; "
        "print(t.cell_count,"
        "[t maximum: 'cell:length(vorticity - solver_vorticity)'], [t maximum: 'cell:abs(Q - solver_Q)']);");
    ASSERT_EQ(away.size(), 3);
    EXPECT_GE(away[0], 40);
    EXPECT_LT(std::max(away[1], away[2]), 1e-3);
}

TEST_F(Gradients, KeepTheirPeakInProbesSlicesAndIsosurfaces) {
    const std::vector<double> found = numbers_of(fmt::format(
        "GRADIENT new: g file= '{}'; let top = [g maximum: 'Q']; let at = [g place_of_maximum: 'Q'];"
        "print([g probe: ('Q', at)] / top, [SLICE new! of= g origin= at normal= (1, 2, 3) maximum: 'Q'] / "
        "top,"
        "map((0.97, 1.01), |share| min([ISOSURFACE new! of= g field= 'Q' value= share * top].cell_count, "
        "1)));",
        real("gradient/block")));
    EXPECT_THAT(found, testing::ElementsAre(1, 1, 1, 0));
}

TEST_F(Gradients, OfAMirrorAreTheMirrorsOfGradients) {
    // The floor of the mesh is the mirror, and the flow is symmetric about it.
    const Mat3 turn = glm::mat3_cast(rotation_about(glm::normalize(Vec3(1, 2, 3)), 50));
    const auto flow = [&](const Vec3& at) {
        const Vec3 own = glm::transpose(turn) * at;
        return turn *
               Vec3(own.y * own.y + own.z * own.x, own.y * (own.x - own.z), own.x * own.x - own.y * own.y);
    };
    const Vec3 image = turn * Vec3(1.3, -1.7, 1.6);
    for (const bool on_cells : {true, false}) {
        write("a.vtk", grid_of_cells("bricks", {3, 4, 3}, turn)
                           .text(on_cells ? flow : TestMesh::Flow(), on_cells ? TestMesh::Flow() : flow));
        for (const std::string quantity : {"U", "U.x", "dot(U, U)", "U * U.z"}) {
            const std::string mirror =
                fmt::format("MIRROR new! normal= ({}, {}, {})", turn[1].x, turn[1].y, turn[1].z);
            const std::string gradient = fmt::format("GRADIENT new! field= '{}'", quantity);
            const auto asked = [&](const std::string& outer, const std::string& inner) {
                return numbers_of(
                    fmt::format("let m = [{} of= [{} file= 'a.vtk']]; for q in m.fields {{ print([m probe: "
                                "(q, ({}, {}, {}))]); }}"
                                "print(m.point_count);",
                                outer, inner, image.x, image.y, image.z));
            };
            const std::vector<double> whole = asked(gradient, mirror);
            ASSERT_GE(whole.size(), 7);
            EXPECT_EQ(whole.back(), 4 * 9 * 4);
            EXPECT_THAT(asked(mirror, gradient), Pointwise(DoubleNear(0.02), whole)) << quantity;
        }
    }
}

}  // namespace
}  // namespace oscar::test
