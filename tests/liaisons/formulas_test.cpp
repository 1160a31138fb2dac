// Tests that scripts, quantities, surfaces, particles' colours and selections agree on every function, and
// what is particular to formulas of data.

#include <fmt/core.h>

#include <map>
#include <set>

#include "classes/formula/quantity_compiler.hpp"
#include "director/functions/functions.hpp"
#include "geometry/fields/quantity.hpp"
#include "geometry/selection/selection.hpp"
#include "stage/data/summary.hpp"
#include "stage/data/wide_values.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsNan;
using testing::Pointwise;

/// A use of each function, with the numbers a, b and c, that gives one number.
const std::map<std::string, std::string> uses_of_functions{
    {"abs", "abs(b)"},
    {"sign", "sign(b)"},
    {"floor", "floor(b)"},
    {"ceil", "ceil(b)"},
    {"fract", "fract(b)"},
    {"round", "round(b) + round(c, 1)"},
    {"sqrt", "sqrt(c)"},
    {"pow", "pow(c, b) + b ^ 2"},
    {"exp", "exp(b)"},
    {"log", "log(c)"},
    {"log10", "log10(c)"},
    {"sin", "sin(b)"},
    {"cos", "cos(b)"},
    {"tan", "tan(a)"},
    {"asin", "asin(a)"},
    {"acos", "acos(a)"},
    {"atan", "atan(b)"},
    {"atan2", "atan2(b, -a)"},
    {"tanh", "tanh(b)"},
    {"radians", "radians(b)"},
    {"degrees", "degrees(a)"},
    {"min", "min(a, c, b) + min((a, c))"},
    {"max", "max(a, c, b) + max((a, b))"},
    {"clamp", "clamp(c, b, a) + clamp(b, a, c)"},
    {"step", "step(b, a) + 2 * step(c, a)"},
    {"smoothstep", "smoothstep(b, c, a)"},
    {"lerp", "lerp(b, c, a)"},
    {"hypot", "hypot(b, c)"},
    {"spline", "spline((1, 4, 2, 7, 5), a) + spline(a, ((0, 1), (3, 2), (1, 5))).y + spline((a, b, c), c)"},
    {"length", "length((a, b, c)) + length((b, c))"},
    {"dot", "dot((a, b, c), (c, a, b))"},
    {"cross", "dot(cross((a, b, c), (c, a, b)), (1, 2, 3))"},
    {"normalize", "normalize((a, b, c)).y"},
    {"distance", "distance((a, b, c), (c, a, b))"},
    {"sum", "sum((a, b, c))"},
    {"noise", "noise(a, b, c)"},
    {"value_noise", "value_noise(a, b)"},
    {"gradient_value_noise", "gradient_value_noise((a, b, c))"},
    {"sparse_noise", "sparse_noise(a, b, c)"},
    {"fractal_noise", "fractal_noise((a, b, c)) + fractal_noise(b, 2.5)"},
    {"cell_noise", "cell_noise(a, b, c)"},
    {"checker", "checker((a, b, c), 0.9)"},
    {"the operators", "b % c - a / c + (if a < c and not (b >= a or a == c) then 3 else 5)"}};

/// The functions that depend on chance, or that work on lists and texts as such.
const std::set<std::string> functions_not_of_numbers{
    "random", "random_normal", "shuffle", "seed",   "range", "count", "map",
    "filter", "sort",          "reverse", "concat", "slice", "find",  "contains"};

class Formulas : public Workspace {
protected:
    void SetUp() override {
        Workspace::SetUp();
        write("one.vtk", mesh_with({{"a", "0.375 0.375"}, {"b", "-1.625 -1.625"}, {"c", "2.3125 2.3125"}}));
        write("one.dump", dump_step(0, "a b c", {"0.375 -1.625 2.3125"}));
        write("gas.dump",
              dump_step(0, "vx vy c_s[1] c_s[2] b-f", {"3 4 1 2 1", "5 12 3 4 2", "0.1 0 5 6 3"}) +
                  dump_step(10, "vx vy c_s[1] c_s[2] b-f", {"6 8 1 2 1", "8 15 3 4 2", "0.1 0 5 6 3"}));
    }

    /// A line from (0, 0, 0) to (1, 0, 0).
    static std::string mesh_with(const std::map<std::string, std::string>& on_points) {
        std::string text =
            "# vtk DataFile Version 3.0\nt\nASCII\nDATASET POLYDATA\nPOINTS 2 float\n0 0 0 1 0 0\nLINES 1 3\n"
            "2 0 1\nPOINT_DATA 2\n";
        for (const auto& [name, values] : on_points)
            text += fmt::format("SCALARS {} float\nLOOKUP_TABLE default\n{}\n", name, values);
        return text;
    }

    /// The particle with the id n has the type n, and is at (n - 1, 0, 0).
    static std::string dump_step(int time, const std::string& columns, const std::vector<std::string>& rows) {
        std::string text = fmt::format(
            "ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS ff ff ff\n-9 9\n-9 9\n-9 9\n"
            "ITEM: ATOMS id type x y z {}\n",
            time, rows.size(), columns);
        for (std::size_t i = 0; i < rows.size(); ++i)
            text += fmt::format("{0} {0} {1} 0 0 {2}\n", i + 1, i, rows[i]);
        return text;
    }

    /// What the script makes of each use, in their order.
    std::vector<double> script_values() const {
        std::string script = "seed(7); let a = 0.375; let b = -1.625; let c = 2.3125;";
        for (const auto& [name, use] : uses_of_functions)
            script += fmt::format("print(format('{{:.12f}}', {}));", use);
        return numbers_in(printed(script));
    }

    /// Repeats a statement with each use for {0}, and the script's value for {1}.
    std::string for_each_use(const std::string& statement) const {
        const std::vector<double> values = script_values();
        std::string script = "seed(7);";
        std::size_t i = 0;
        for (const auto& [name, use] : uses_of_functions)
            script += fmt::format(fmt::runtime(statement), use, values.at(i++));
        return script;
    }

    std::string gas(const std::string& script) const {
        return printed("PARTICLES new: p file= 'gas.dump';" + script);
    }

    static std::vector<double> values_of(const std::string& text, const Geometry& geometry) {
        const Field field = geometry::evaluate_quantity(
            classes::compile_quantity(text, {Summary::of(geometry).field_infos}).quantity, geometry, 0);
        return doubles_of(field);
    }
};

TEST_F(Formulas, EveryFunctionOfNumbersHasAUseInTheseTests) {
    for (const auto table : {maths_functions(), random_functions(), list_functions()}) {
        for (const NativeFunction& function : table) {
            const std::string signature = function.signature;
            const std::string name = signature.substr(0, signature.find('('));
            if (functions_not_of_numbers.contains(name)) continue;
            ASSERT_TRUE(uses_of_functions.contains(name))
                << "Give formulas `" << name << "`, and add a use above.";
            EXPECT_THAT(uses_of_functions.at(name), HasSubstr(name + '('));
        }
    }
}

TEST_F(Formulas, QuantitiesAgreeWithScripts) {
    EXPECT_THAT(
        numbers_in(printed("FIELD new: f file= 'one.vtk';" + for_each_use("print([f maximum: '{0}']);"))),
        Pointwise(DoubleNear(1e-4), script_values()));
}

TEST_F(Formulas, ColorsOfParticlesAgreeWithScripts) {
    EXPECT_THAT(numbers_in(printed("PARTICLES new: p file= 'one.dump';" +
                                   for_each_use("p color_by= '{0}'; print(p.color_range[0]);"))),
                Pointwise(DoubleNear(1e-4), script_values()));
}

TEST_F(Formulas, SelectionsAgreeWithScripts) {
    const std::string counts = printed(
        "PARTICLES new: p file= 'one.dump';" +
        for_each_use("print([p count_of: '({0}) > {1} - 0.0001'] - [p count_of: '({0}) > {1} + 0.0001']);"));
    EXPECT_EQ(numbers_in(counts), std::vector<double>(uses_of_functions.size(), 1));
}

TEST_F(Formulas, SurfacesAgreeWithScripts) {
    // The numbers come from the point, or they would be worked out before the surface runs.
    const auto color_with = [&](const std::string& checks) {
        overrides.size = Size{16, 16};
        const Outcome outcome = shoot(
            "seed(7); MATERIAL new: m emission= 1 surface= |at| { let zero = 0 * at.position.x;"
            "let a = zero + 0.375; let b = zero - 1.625; let c = zero + 2.3125; at.color= (0, 1, 0);" +
            checks +
            "}; ACTOR new! modeler= [BOX new! size= 9] material= m; CAMERA new! position= (0, 0, 9);"
            "RAYTRACER new: plain shadows= false; SCENE new! renderers= plain start!;");
        EXPECT_EQ(outcome.messages, "");
        return rgb_at(outcome.frames.at(0), 8, 8);
    };
    const std::string all = for_each_use("if not (abs(({0}) - ({1})) < 0.0001) {{ at.color= (1, 0, 0); }}");
    const Rgb right = color_with(all.substr(all.find("if")));
    EXPECT_GT(right[1], right[0] + 100);
    const Rgb wrong = color_with("if not (abs(sin(a) - 0.375) < 0.0001) { at.color= (1, 0, 0); }");
    EXPECT_GT(wrong[0], wrong[1] + 100);
}

TEST_F(Formulas, AFieldWinsOverTheTimeAndOverAFunction) {
    write("own.vtk", mesh_with({{"time", "5 7"}, {"sin", "0 2"}}));
    EXPECT_THAT(
        numbers_in(printed("FIELD new: f file= 'own.vtk'; print([f maximum: 'time + sin * sin(sin)']);")),
        ElementsAre(DoubleNear(7 + 2 * std::sin(2), 1e-5)));
    write("late_0.vtk", mesh_with({{"T", "1 1"}}));
    write("late_1.vtk", mesh_with({{"T", "1 1"}, {"time", "5 7"}}));
    EXPECT_EQ(printed("FIELD new: f file= 'late_*.vtk'; print([f peak: '2 * time']);"), "14");
}

TEST_F(Formulas, TheTimeIsRightBetweenStepsThatAreAlike) {
    for (const char* name : {"still_0.vtk", "still_1.vtk", "still_2.vtk"})
        write(name, mesh_with({{"T", "1 3"}}));
    EXPECT_EQ(printed("FIELD new: f file= 'still_*.vtk' interpolate= false;"
                      "for t in (0.25, 0.5, 2) { f time= t; print([f maximum: 'T * time']); }"
                      "print([f peak: 'T * time']);"),
              "0.75\n1.5\n6\n6");
    EXPECT_EQ(
        gas("p select= 'vy > 0 and x < time / 5'; for t in (0, 2.5, 7.5) { p time= t; print(p.count); }"),
        "0\n1\n2");
}

TEST_F(Formulas, OnlyAQuantityThatReadsTheTimeIsDrawnAgain) {
    for (const char* name : {"still_0.vtk", "still_1.vtk"}) write(name, mesh_with({{"T", "1 3"}}));
    overrides.size = Size{16, 16};
    const auto drawn = [&](const std::string& quantity) {
        return shoot("FIELD new: f file= 'still_*.vtk' interpolate= false color_by= '" + quantity +
                     "'; ACTOR new! modeler= f; RAYTRACER new: plain shadows= false; SCENE new! renderers= "
                     "plain cues= [MOVE new! target= f slot= "
                     "'time' "
                     "to= 0.9 duration= 0.2] start!;")
            .counts.rendered;
    };
    EXPECT_EQ(drawn("sin(T)"), 1);
    EXPECT_GT(drawn("sin(T + time)"), 3);
}

TEST_F(Formulas, ParticlesTakeAFormulaWhereverTheyTakeAField) {
    EXPECT_EQ(gas("p color_by= 'sqrt(vx^2 + vy^2)'; print(p.color_range[1], [p values: 'hypot(vx, vy)']);"),
              "17 (5, 13, 0.1)");
    EXPECT_EQ(gas("print([p values: 'c_s[1] * type + id'], [p value_of: ('2 * velocity', 2)]);"),
              "(2, 8, 18) (10, 24)");
    EXPECT_EQ(gas("p size_by= 'vy / 2' radius_range= (0, 3); print(p.radius);"), "3");
    EXPECT_EQ(gas("p center_on= 'vx - vy < -5'; print([p point: 2]);"), "(0, 0, 0)");
}

TEST_F(Formulas, SelectionsKeepTheirOwnWordsBesideFormulas) {
    for (const auto& [selection, ids] :
         std::map<std::string, std::string>{{"vx^2+vy^2 > 26", "(2,)"},
                                            {"(vx + vy) * 2 >= 14 and not (id 2 or x > 5)", "(1,)"},
                                            {"id % 2 = 1", "(1, 3)"},
                                            {"vx <= vy / 2 OR abs(vx) == 0.1", "(2, 3)"},
                                            {"b-f > 1", "(2, 3)"},
                                            {"b-f != 1-2", "(3,)"},
                                            {"within 1.5 of length(velocity) < 1", "(2, 3)"}})
        EXPECT_EQ(gas("p select= '" + selection + "'; print(p.ids);"), printed("print(" + ids + ");"))
            << selection;
}

TEST_F(Formulas, ASelectionComparesTwoFields) {
    EXPECT_EQ(gas("p select= 'vx < vy'; print(p.ids);"), gas("p select= 'vx - vy < 0'; print(p.ids);"));
    EXPECT_EQ(gas("print([p count_of: '2 < id'], [p count_of: 'id < pi']);"), "1 3");
}

TEST_F(Formulas, CoordinatesAreThoseOfTheParticlesAsDrawn) {
    const auto step = [](int number, const char* row) {
        return fmt::format(
            "ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n1\nITEM: BOX BOUNDS pp pp pp\n0 10\n0 10\n0 10\n"
            "ITEM: ATOMS id type x y z ix iy iz\n{}\n",
            number, row);
    };
    write("wall.dump", step(0, "1 1 9.6 2 3 0 0 0") + step(1, "1 1 0.4 2 3 1 0 0"));
    EXPECT_THAT(
        numbers_in(printed("PARTICLES new: p file= 'wall.dump' time= 0.25; print([p values: 'x + 0']);"
                           "p time= 1 unwrap= true; print([p values: 'x + 0']);")),
        Pointwise(DoubleNear(1e-5), {9.8, 10.4}));
}

TEST_F(Formulas, ABracketInQuotesIsPartOfAName) {
    const geometry::Selection selection = geometry::Selection::parse("name == \"C(1)\"");
    EXPECT_THAT(selection.words, ElementsAre("C(1)"));
}

TEST_F(Formulas, MistakesInFormulasOfParticlesAreNamed) {
    for (const auto& [script, message] : std::map<std::string, std::string>{
             {"p color_by= 'sqrt(vw)'; print(p.color_range);", "has no field \"vw\""},
             {"p color_by= 'b-g'; print(p.color_range);", "has no field \"b-g\""},
             {"p color_by= 'random() * vx'; print(p.color_range);", "a formula has no `random`"},
             {"p select= 'z > high'; print(p.count);", "has no field \"high\""},
             {"p select= 'x > -1 id 2';", "`and` or `or` is missing before this"},
             {"p select= '2 * velocity > 1'; print(p.count);", "can compare only numbers"},
             {"p fit= 'x < time'; print(p.count);", "cannot read the time"}})
        EXPECT_THAT(run("PARTICLES new: p file= 'gas.dump';" + script).messages, HasSubstr(message));
}

TEST_F(Formulas, MissingValuesPassThroughAndFloatsCompareAsWritten) {
    ParticleSet points{{.points = std::vector<Vec3f>{{0, 0, 0}, {1, 0, 0}}}};
    points.fields = {Field::of("alpha", std::vector{0.1F, NAN}),
                     field_from("p", std::vector{101325.001, 101325.003})};
    for (const char* text :
         {"alpha <= 0.1", "alpha == 0.1 and p > 0", "not alpha < 0.1", "max(1, alpha)",
          "if alpha > 0 then 1 else 2", "sign(alpha)", "3 * alpha == 0.3", "alpha * 10 - 1 <= 0"})
        EXPECT_THAT(values_of(text, points), ElementsAre(1, IsNan())) << text;
    EXPECT_THAT(values_of("p + 1", points), Pointwise(DoubleNear(1e-9), {101326.001, 101326.003}));
    EXPECT_THAT(values_of("p > 101325.002", points), ElementsAre(0, 1));
}

TEST_F(Formulas, EveryItemOfALongFieldGetsItsOwnValue) {
    constexpr int count = 150;  // two batches and part of a third
    std::vector<float> tensors;
    std::vector<double> expected;
    for (int i = 0; i < count; ++i) {
        for (int c = 0; c < 6; ++c) tensors.push_back(static_cast<float>(i * c));
        for (int c = 0; c < 6; ++c) expected.push_back(i * c + 4 * i);
    }
    ParticleSet points{{.points = std::vector<Vec3f>(count, Vec3f(0))}};
    points.fields = {Field::of("S", std::move(tensors), 6)};
    EXPECT_EQ(values_of("S + S.yz", points), expected);
}

TEST_F(Formulas, WhatLiesOnCellsIsWorkedOutThereAndThenAveraged) {
    write("cells.vtk",
          "# vtk DataFile Version 3.0\nt\nASCII\nDATASET POLYDATA\nPOINTS 3 float\n0 0 0 1 0 0 2 0 0\nLINES "
          "2 6\n"
          "2 0 1 2 1 2\nCELL_DATA 2\nSCALARS c float\nLOOKUP_TABLE default\n1 3\n");
    EXPECT_EQ(
        printed("FIELD new: f file= 'cells.vtk'; for q in ('c^2 * x', 'averaged(c)^2 * x', 'averaged(c^2)') "
                "{ print([f probe: (q, (1, 0, 0))]); } print([f place_of_maximum: 'c^2'].x);"),
        "5\n4\n5\n1.5");
}

TEST_F(Formulas, AGradientReadsTheFieldsOfItsSourceAndNotItsOwn) {
    write("plane.vtk",
          "# vtk DataFile Version 3.0\nt\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 2 2 1\n"
          "POINT_DATA 4\nSCALARS T float\nLOOKUP_TABLE default\n0 0 0 0\n");
    EXPECT_EQ(printed("GRADIENT new: g of= [FIELD new! file= 'plane.vtk'] field= '(x * y, 0, 0)';"
                      "print([[GRADIENT new! of= g field= 'gradient[0]'] maximum: 'gradient.y']);"),
              "1");
}

}  // namespace
}  // namespace oscar::test
