// Gradients on meshes of several blocks, held to theory.

#include <gmock/gmock.h>

#include "geometry/gradients/derivatives.hpp"
#include "geometry/meshes/area_element.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "stage/data/wide_values.hpp"
#include "tests/flow/bent_meshes.hpp"

namespace oscar::test {
namespace {

const std::vector<std::string> all_derivatives{"Q", "divergence", "gradient", "vorticity"};
/// Each column has the derivatives by one axis.
const Mat3 large_slopes(1, -2, 0.5, 3, 0.7, -1.1, -0.4, 1.9, 2.3);

Vec3 sloping_flow(const Vec3& at) {
    return large_slopes * at;
}

Vec3 wavy_flow(const Vec3& at) {
    return {std::sin(2 * at.x + at.y), at.z * std::cos(3 * at.y), at.x * at.x - at.z};
}

Mat3 wavy_slopes(const Vec3& at) {
    const double wave = std::cos(2 * at.x + at.y);
    return {2 * wave, 0, 2 * at.x, wave, -3 * at.z * std::sin(3 * at.y), 0, 0, std::cos(3 * at.y), -1};
}

/// The centroid of a cell of a sheared cube, or that of the brick that a pyramid is a piece of.
Vec3 centroid_of(const CellMesh& mesh, std::size_t cell) {
    std::array<MeshIndex, 8> scratch{};
    const auto corners = mesh.cells->corners_of(cell, scratch);
    if (mesh.cells->type_of(cell) == pyramid_cell) return mesh.points[corners[4]];
    Vec3 sum(0);
    for (const MeshIndex corner : corners) sum += Vec3(mesh.points[corner]);
    return sum / static_cast<double>(corners.size());
}

CellMesh with_flow(CellMesh mesh, const Formula3& flow, bool on_cells) {
    std::vector<double> values;
    for (std::size_t cell = 0; on_cells && cell < mesh.cells->cell_count(); ++cell) {
        const Vec3 value = flow(centroid_of(mesh, cell));
        values.insert(values.end(), {value.x, value.y, value.z});
    }
    mesh.fields = {on_cells ? field_from("U", std::move(values), 3, true) : field_at_points(mesh, "U", flow)};
    return mesh;
}

CellMesh derived(const CellMesh& mesh, const std::vector<std::string>& outputs = all_derivatives) {
    return geometry::DerivativesOp().apply(geometry::GradientOp{.outputs = outputs}.apply(mesh));
}

/// The greatest error of any component. An item must have a gradient if and only if it has a value.
double worst_error(const CellMesh& mesh, const std::function<Mat3(const Vec3&)>& slopes) {
    const CellMesh made = derived(mesh, {"gradient"});
    const Field& gradient = made.fields.at(0);
    const FieldValues values(gradient);
    double worst = 0;
    for (std::size_t item = 0; item < gradient.item_count(); ++item) {
        if (std::isnan(values[9 * item]) != std::isnan(mesh.fields[0].values[3 * item])) return infinity;
        const Mat3 right = slopes(gradient.info.on_cells ? centroid_of(mesh, item) : Vec3(mesh.points[item]));
        for (int i = 0; i < 9; ++i)
            worst = std::max(worst, std::abs(values[9 * item + i] - right[i % 3][i / 3]));
    }
    return worst;
}

bool have_same_bits(const Field& a, const Field& b) {
    return hash_items(a.values) == hash_items(b.values);
}

TEST(LargeGradients, AreExactForALinearFieldAndTheSameOnOneThread) {
    for (const auto& [kind, side] :
         {std::pair("bricks", 33), {"tets", 18}, {"mixed", 33}, {"hanging", 32}, {"split", 24}}) {
        const CellMesh cube = cube_of_cells(kind, side, sheared);
        ASSERT_GT(cube.cells->cell_count(), 1U << 15U);
        for (const bool on_cells : {true, false}) {
            const CellMesh mesh = with_flow(cube, sloping_flow, on_cells);
            EXPECT_LT(worst_error(mesh, [](const Vec3&) { return large_slopes; }), 2e-4) << kind << on_cells;
            const CellMesh alone = on_one_thread([&] { return derived(without_memo(mesh), {"gradient"}); });
            EXPECT_TRUE(have_same_bits(alone.fields.at(0), derived(mesh, {"gradient"}).fields.at(0))) << kind;
        }
    }
}

TEST(LargeGradients, ConvergeOnAWavyField) {
    for (const auto& [kind, on_cells, gain] : {std::tuple("bricks", true, 1.8),
                                               {"hanging", true, 1.8},
                                               {"tets", false, 1.8},
                                               {"quadratic", false, 3.5}}) {
        const auto error_with = [&, own = kind, place = on_cells](int side) {
            return worst_error(with_flow(cube_of_cells(own, side, sheared), wavy_flow, place), wavy_slopes);
        };
        const double fine = error_with(20);
        EXPECT_LT(fine, 0.6) << kind;
        EXPECT_GT(error_with(10) / fine, gain) << kind;
    }
}

TEST(LargeGradients, PassOverAHoleInTheValues) {
    const auto holed = [](const Vec3& at) {
        return reach_in_sheared_cube(at + 0.1) < 0.21 ? Vec3(NAN) : sloping_flow(at);
    };
    const CellMesh cube = cube_of_cells("bricks", 33, sheared);
    for (const bool on_cells : {true, false})
        EXPECT_LT(worst_error(with_flow(cube, holed, on_cells), [](const Vec3&) { return large_slopes; }),
                  2e-4);
}

TEST(LargeGradients, LieAlongASurface) {
    constexpr int side = 200;
    std::vector<Vec3> positions;
    for (int i = 0; i < side * side; ++i)
        positions.push_back(sheared(Vec3(glm::ivec3(i % side, i / side, 0)) / (side - 1.0)));
    CellMesh sheet;
    sheet.set_points(positions);
    geometry::ConnectivityBuilder cells;
    for (int i = 0; i + side < side * side; ++i) {
        if (i % side == side - 1) continue;
        cells.add_cell(triangle_cell, std::array{i, i + 1, i + side});
        cells.add_cell(triangle_cell, std::array{i + 1, i + side + 1, i + side});
    }
    geometry::set_cells(sheet, std::move(cells));
    const Vec3 normal = glm::normalize(glm::cross(sheared({1, 0, 0}), sheared({0, 1, 0})));
    const auto along = [&](const Vec3&) {
        return large_slopes * (Mat3(1) - glm::outerProduct(normal, normal));
    };
    for (const bool on_cells : {true, false})
        EXPECT_LT(worst_error(with_flow(sheet, sloping_flow, on_cells), along), 1e-3) << on_cells;
}

TEST(LargeGradients, MakeOnlyWhatIsWanted) {
    const CellMesh mesh = with_flow(cube_of_cells("wedges", 8, sheared), wavy_flow, true);
    const CellMesh all = derived(mesh);
    for (const std::string& name : all_derivatives) {
        const CellMesh one = derived(mesh, {name});
        ASSERT_EQ(one.fields.size(), 1);
        EXPECT_TRUE(have_same_bits(one.fields[0], *all.find_field(name))) << name;
    }
    EXPECT_TRUE(derived(mesh, {}).fields.empty());
}

TEST(LargeGradients, KeepAQThatIsBeyondFloats) {
    const CellMesh cube = cube_of_cells("bricks", 4, sheared);
    const double q = derived(with_flow(cube, sloping_flow, true), {"Q"}).fields.at(0).values[0];
    for (const double scale : {1e-30, 1e30}) {
        const CellMesh made =
            derived(with_flow(cube, [&](const Vec3& at) { return sloping_flow(at) * scale; }, true), {"Q"});
        EXPECT_NEAR(FieldValues(made.fields.at(0))[0] / (q * scale * scale), 1, 1e-4);
    }
}

TEST(LargeGradients, DoNotDependOnWhichStencilsTheBudgetKeeps) {
    const CellMesh mesh = with_flow(cube_of_cells("tets", 20, bent), wavy_flow, false);
    const CellMesh whole = derived(mesh, {"gradient"});
    set_memory_budget(1 << 20);
    const CellMesh partly = derived(without_memo(mesh), {"gradient"});
    set_memory_budget(0);
    EXPECT_TRUE(have_same_bits(whole.fields.at(0), partly.fields.at(0)));
}

TEST(LargeGradients, MeasureAWarpedQuadAsAnyPolygon) {
    const std::array corners{Vec3(0, 0, 0.1), Vec3(3, 0.4, -0.2), Vec3(2, 1.7, 0.3), Vec3(0.5, 1, 0)};
    const auto quad = geometry::AreaElement::of_quad(corners[0], corners[1], corners[2], corners[3]);
    EXPECT_LT(glm::distance(quad.centre, geometry::AreaElement::of(corners).centre), 1e-12);
    EXPECT_LT(glm::distance(quad.area, geometry::AreaElement::of(corners).area), 1e-12);
}

}  // namespace
}  // namespace oscar::test
