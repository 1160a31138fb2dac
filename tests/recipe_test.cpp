// Tests how recipes are archived, blended and keyed, whatever their operations and shapes, and that
// operations can work on memory that belongs to something else.

#include <gtest/gtest.h>

#include "base/notices.hpp"
#include "formats/library/data_library.hpp"
#include "geometry/cuts/cut_operations.hpp"
#include "geometry/fields/field_operations.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/recipes/registration.hpp"
#include "geometry/shapes/guides.hpp"
#include "geometry/shapes/procedural_shapes.hpp"
#include "geometry/shapes/shapes.hpp"
#include "geometry/store/operations.hpp"
#include "geometry/tracing/flow_operations.hpp"
#include "stage/data/invariants.hpp"

namespace oscar::test {
namespace {

/// An operation that the program knows nothing of.
struct ShiftOp {
    Vec3 shift{0};

    static const geometry::OperationType type;
    Geometry apply(Geometry geometry) const {
        geometry.common().origin += shift;
        return geometry;
    }
    void fields(auto& visit) { visit(shift); }
};
OSCAR_OPERATION(ShiftOp);

template <class Box>
Box quarter_way(Box from, const Box& to) {
    from.blend_towards(to, 0.25);
    return from;
}

class Recipes : public testing::Test {
protected:
    Notices notices;
    formats::DataLibrary library{"", notices};
    geometry::GeometryStore& store = library.geometry;
};

TEST_F(Recipes, ANewOperationNeedsOnlyItsStruct) {
    const Recipe from{geometry::BoxSource{Vec3(2)}, {ShiftOp{{0, 0, 0}}}};
    const Recipe to{geometry::BoxSource{Vec3(10)}, {ShiftOp{{8, 0, 0}}}};
    const Bounds bounds = store.build(from_bytes<Recipe>(to_bytes(quarter_way(from, to))))->common().bounds();
    EXPECT_EQ(bounds.low, Vec3(0, -2, -2));
    EXPECT_EQ(bounds.high, Vec3(4, 2, 2));
}

TEST_F(Recipes, KeepTheirTypesAndMembersThroughAnArchive) {
    const Recipe recipe{RunSource{.format = "fields", .data = {{"a.pvd"}}, .time = 3},
                        {geometry::QuantityOp{{.text = "u", .inputs = {{.name = "u", .factor = 0.5}}}},
                         geometry::CachePointOp(), geometry::SliceOp{{1, 2, 3}, {0, 1, 0}}}};
    const auto copy = from_bytes<Recipe>(to_bytes(recipe));
    EXPECT_EQ(copy.operations, recipe.operations);
    EXPECT_EQ(copy.run()->time, 3);
    EXPECT_EQ(copy.find_operation<geometry::SliceOp>()->point, Vec3(1, 2, 3));
    EXPECT_EQ(copy.find_operation<geometry::CutawayOp>(), nullptr);
    EXPECT_THROW(from_bytes<Operation>(to_bytes(std::uint64_t{1})), Error);
}

TEST_F(Recipes, KeysTellTypesAndMembersApart) {
    const Digest key = store.key({geometry::DiscSource{1}, {geometry::SmoothOp{30}}});
    EXPECT_EQ(store.key({geometry::DiscSource{1}, {geometry::SmoothOp{30}}}), key);
    EXPECT_NE(store.key({geometry::SphereSource{1}, {geometry::SmoothOp{30}}}), key);
    EXPECT_NE(store.key({geometry::DiscSource{1}, {geometry::SpheresOp{30}}}), key);
    EXPECT_NE(store.key({geometry::DiscSource{1}, {geometry::SmoothOp{31}}}), key);
}

TEST_F(Recipes, BlendDoublesOnlyWhereAllElseIsEqual) {
    const Operation from = geometry::StreamlinesOp{{{Vec3(0)}, 5}, 1};
    EXPECT_EQ(quarter_way<Operation>(from, geometry::StreamlinesOp{{{Vec3(4)}, 5}, 5}),
              Operation(geometry::StreamlinesOp{{{Vec3(1)}, 5}, 2}));
    EXPECT_EQ(quarter_way<Operation>(from, geometry::StreamlinesOp{{{Vec3(4)}, 9}, 5}), from);
    EXPECT_EQ(quarter_way<Operation>(from, geometry::StreamlinesOp{{{Vec3(4), Vec3(4)}, 5}, 5}), from);
    EXPECT_EQ(quarter_way<Operation>(from, geometry::WarpOp{5}), from);
    EXPECT_EQ(
        quarter_way<Operation>(geometry::ThresholdOp{{0, infinity}}, geometry::ThresholdOp{{4, infinity}}),
        Operation(geometry::ThresholdOp{{1, infinity}}));

    const ShapeSource bowl = geometry::RevolutionSource{geometry::ParaboloidProfile{1, 1}, 0};
    EXPECT_EQ(
        quarter_way<ShapeSource>(bowl, geometry::RevolutionSource{geometry::ParaboloidProfile{5, 1}, 360}),
        ShapeSource(geometry::RevolutionSource{geometry::ParaboloidProfile{2, 1}, 90}));
    EXPECT_EQ(quarter_way<ShapeSource>(bowl, geometry::RevolutionSource{geometry::CapsuleProfile{5, 1}, 360}),
              bowl);
}

TEST_F(Recipes, ATrailBlendsAlthoughItGrows) {
    const std::vector<glm::dvec4> samples{{0, 0, 0, 0}, {1, 0, 0, 1}, {5, 0, 0, 5}};
    EXPECT_EQ(quarter_way<ShapeSource>(geometry::TrailSource{{0, 1}, 0.1, false, {samples[0], samples[1]}},
                                       geometry::TrailSource{{0, 5}, 0.1, false, samples}),
              ShapeSource(geometry::TrailSource{{0, 2}, 0.1, false, samples}));
}

TEST_F(Recipes, DoNotBlendBetweenRunsOfOtherData) {
    const auto at = [](const char* file, double time) {
        return Recipe{RunSource{.data = {{file}}, .time = time}, {geometry::WarpOp{time}}};
    };
    EXPECT_EQ(to_bytes(quarter_way(at("a", 0), at("a", 4))), to_bytes(at("a", 1)));
    EXPECT_EQ(to_bytes(quarter_way(at("a", 0), at("b", 4))), to_bytes(at("a", 0)));
}

TEST(SharedArrays, AMeshOfViewsCopiesNothingAndKeepsTheirOwnerAlive) {
    struct Memory {
        std::array<Vec3f, 7> points{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}};
        // Equal cells are shared across the process, so these must be like no other test's.
        std::array<MeshIndex, 3> corners{6, 1, 2};
        std::array<float, 7> values{4, 5, 6};
    };
    auto memory = std::make_shared<const Memory>();
    const std::weak_ptr<const Memory> watcher = memory;
    Geometry result;
    {
        CellMesh mesh{
            {.points = {memory->points, memory}, .fields = {Field::of("T", {memory->values, memory})}}};
        geometry::set_shared_cells(mesh, {.types = std::vector<std::uint8_t>{triangle_cell},
                                          .offsets = std::vector<MeshOffset>{0, 3},
                                          .corners = {memory->corners, memory}});
        result = geometry::apply_operation(ShiftOp{{1, 0, 0}}, std::move(mesh), {});
    }
    const auto& mesh = result.as<CellMesh>();
    EXPECT_EQ(mesh.points.data(), memory->points.data());
    EXPECT_EQ(mesh.cells->corners.data(), memory->corners.data());
    EXPECT_EQ(mesh.fields[0].values.data(), memory->values.data());
    memory.reset();
    EXPECT_FALSE(watcher.expired());
    EXPECT_EQ(mesh.position(1), Vec3(2, 0, 0));
    result = Geometry();
    EXPECT_TRUE(watcher.expired());
}

TEST(GeometryInvariants, AnIndexOutOfRangeOrAShortFieldIsFound) {
    TriangleMesh mesh{{.points = std::vector<Vec3f>{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}}};
    mesh.triangles = std::vector<Triangle>{{0, 1, 3}};
    EXPECT_NE(broken_invariant(mesh), nullptr);
    mesh.triangles = std::vector<Triangle>{{0, 1, 2}};
    EXPECT_EQ(broken_invariant(mesh), nullptr);
    mesh.fields = {Field::of("T", std::vector<float>{1, 2})};
    EXPECT_NE(broken_invariant(mesh), nullptr);
}

}  // namespace
}  // namespace oscar::test
