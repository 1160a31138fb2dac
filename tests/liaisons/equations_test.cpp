#include <cmath>
#include <numbers>

#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

class Equations : public Workspace {
protected:
    std::vector<double> numbers(const std::string& script) const {
        return numbers_in(printed("EQUATIONS new: it " + script));
    }
    std::string failure(const std::string& script) const {
        return run("EQUATIONS new: it " + script).messages;
    }

    const std::string spring = "initial= (1, 0) rates= |x, v| (v, -x)";
    const std::string lorenz =
        "initial= (1, 1, 1) rates= |p| (10 * (p.y - p.x), p.x * (28 - p.z) - p.y, p.x * p.y - 8 / 3 * p.z)";
};

TEST_F(Equations, MatchClosedFormsBetweenTheirStepsAndInThePast) {
    for (const double t : {41.3, 0.001, 7.77}) {
        EXPECT_THAT(numbers(spring + " time= 50; let ahead = it.state; print([it state_at: " +
                            std::to_string(t) + "]);"),
                    Pointwise(DoubleNear(1e-7), {std::cos(t), -std::sin(t)}));
    }
    EXPECT_THAT(
        numbers(
            "from= 2 initial= 3 rates= |y, t| -t * y; print(it.time, it.state, [it value_at: ('y', 3)]);"),
        Pointwise(DoubleNear(1e-8), {2.0, 3.0, 3 * std::exp(-2.5)}));
    // An ellipse of eccentricity 0.9 closes after ten turns.
    EXPECT_THAT(numbers("initial= ((1.9, 0, 0), (0, sqrt(0.1 / 1.9), 0)) rates= |r, v| (v, -r / length(r) ^ "
                        "3) time= 20 * pi; "
                        "print(round(it['r'], 5), it['v.y']);"),
                Pointwise(DoubleNear(2e-5), {1.9, 0.0, 0.0, std::sqrt(0.1 / 1.9)}));
    // A tiny state is no reason for a large relative error.
    EXPECT_THAT(numbers("initial= 1e-15 rates= |q| -1e9 * q; print(1e15 * [it state_at: 2e-9]);"),
                Pointwise(DoubleNear(1e-8), {std::exp(-2.0)}));
}

// The answers are those of scipy 1.18's solve_ivp, with rtol=1e-12: DOP853, or LSODA for the stiff ones.
TEST_F(Equations, MatchSciPy) {
    EXPECT_THAT(numbers(lorenz + "; print([it state_at: 10]);"),
                Pointwise(DoubleNear(1e-5), {-4.902687541, -3.743872922, 24.690858103}));
    EXPECT_THAT(numbers("initial= (10, 5) rates= |a, b| (1.1 * a - 0.4 * a * b, 0.1 * a * b - 0.4 * b); "
                        "print([it state_at: 50]);"),
                Pointwise(DoubleNear(1e-6), {1.951188701, 1.027973758}));
    EXPECT_THAT(numbers("initial= (1, 0, 0) rates= |a, b, c| (-0.04 * a + 1e4 * b * c, 0.04 * a - 1e4 * b * "
                        "c - 3e7 * b * b, "
                        "3e7 * b * b) time= 1e5; print(it['a'], 1e6 * it['b']);"),
                Pointwise(DoubleNear(1e-7), {0.01786592114, 0.07274751469}));
    EXPECT_THAT(
        numbers("initial= (2, 0) rates= |x, v| (v, 1000 * (1 - x * x) * v - x); print([it state_at: 3000]);"),
        Pointwise(DoubleNear(1e-6), {-1.510606937, 0.00117838}));
    EXPECT_THAT(
        numbers("initial= (0, 1) rates= |x, y, t| (-1e6 * (x - cos(t)), x - y); print([it state_at: 10]);"),
        Pointwise(DoubleNear(1e-7), {-0.839072073, -0.691523473}));
}

TEST_F(Equations, GiveTheSameDigitsAtAnyFrameRateAndHoweverTheyAreDriven) {
    const std::string show = "print(format('{:.17g}', [it value_at: ('p.x', 40)]));";
    const std::string alone = printed("EQUATIONS new: it " + lorenz + ";" + show);
    for (const std::string scene : {"fps= 3 cues= [PLAY new! liaison= it]", "fps= 17 cues= it"}) {
        EXPECT_EQ(
            printed("EQUATIONS new: it " + lorenz +
                    "; ACTOR new: dot position~ it.state; SCENE new! duration= 12 " + scene +
                    " start!; print(it.time > 11.9 and dot.position == [it state_at: it.time]);" + show),
            "true\n" + alone);
    }
}

TEST_F(Equations, APlayGoesToTheirEndOrElseAsFarAsItLasts) {
    EXPECT_EQ(printed("EQUATIONS new: it " + spring +
                      "; for i in range(2) { SCENE new! cues= [PLAY new! liaison= it duration= 5 speed= 2] "
                      "start!; print(it.time); }"),
              "10\n20");
    EXPECT_THAT(
        numbers(spring +
                " to= 3; SCENE new: film cues= [PLAY new! liaison= it] start!; print(film.time); it time= 9; "
                "print(it['x']); it at_end= 'loop' time= 4; print(it['x']);"),
        Pointwise(DoubleNear(1e-8), {3.0, std::cos(3.0), std::cos(1.0)}));
}

TEST_F(Equations, AreSolvedAnewWhenAnythingThatTheRatesReadChanges) {
    stresses_collector = true;
    EXPECT_THAT(numbers("initial= 1 time= 2 rates= |x| if x > 0.5 then -k * x else -late.value * "
                        "sum(map((1,), |i| x)); let k = 1; "
                        "SCALAR new: source value= 1; SCALAR new: late value~ source.value; SCALAR new: seen "
                        "value~ it.state; "
                        "print(seen.value); source = 2; print(seen.value); k = 2; print(seen.value); it "
                        "initial= 2; print(seen.value);"),
                Pointwise(DoubleNear(1e-7), {std::exp(-2.0), 0.5 * std::exp(-2 * (2 - std::numbers::ln2)),
                                             std::exp(-4.0), 2 * std::exp(-4.0)}));
}

TEST_F(Equations, FeelAShortPushWhileAtRest) {
    EXPECT_THAT(
        numbers(
            "initial= 0 rates= |x, t| push(x, t); function push(x, t) { return if t > 5 and t < 5.05 then 1 "
            "else 0; } print([it state_at: 9]);"),
        Pointwise(DoubleNear(1e-7), {0.05}));
}

TEST_F(Equations, ArePlottedAsATableOfTheSameNumbersIs) {
    const std::string plot = "PLOT new! of= it x= 'x' y= 'v' size= (1, 1); it time= 2; SCENE new! start!;";
    const Outcome solved = shoot("EQUATIONS new: it to= 5 " + spring + ";" + plot);
    const Outcome listed = shoot(
        "TABLE new: it columns= ('t', 'x', 'v'); for i in range(2501) { it add_row: (i / 500, cos(i / 500), "
        "-sin(i / 500)); }" +
        plot);
    EXPECT_EQ(solved.messages, "");
    for (int i = 0; i < 96 * 64; ++i)
        ASSERT_LT(difference(rgb_at(solved.frames.at(0), i % 96, i / 96),
                             rgb_at(listed.frames.at(0), i % 96, i / 96)),
                  8);
}

TEST_F(Equations, ThatCannotBeSolvedSayWhenAndWhy) {
    EXPECT_THAT(numbers("initial= 1 rates= |x| x * x; print([it state_at: 0.99]);"),
                Pointwise(DoubleNear(1e-5), {100.0}));
    EXPECT_THAT(failure("initial= 1 rates= |x| x * x; print([it state_at: 2]);"),
                testing::AllOf(HasSubstr("changes too fast"), HasSubstr("equations' time 1\n")));
    EXPECT_THAT(failure("initial= 1 rates= |h| -sqrt(h); print([it state_at: 3]);"),
                HasSubstr("equations' time 2\n"));
    EXPECT_THAT(failure("initial= (1, 0) rates= |x, v| (v, -x - 0.3 * sign(v)); print([it state_at: 20]);"),
                HasSubstr("must be smoothed"));
    EXPECT_THAT(failure("initial= (1, 0) rates= |x, v| v; print([it state_at: 1]);"),
                HasSubstr("a rate for x, v"));
    EXPECT_THAT(failure("initial= (1, 0, 3) rates= |x, v| v; print(it.state);"), HasSubstr("a list of 2"));
    EXPECT_THAT(failure("initial= 1 rates= |x| it['x']; print([it state_at: 1]);"),
                HasSubstr("its own state"));
    EXPECT_THAT(failure(spring + "; print(it['y']);"), HasSubstr("has no \"y\""));
    EXPECT_THAT(failure("rates= |t| 1;"), HasSubstr("a block that names the state"));
}

}  // namespace
}  // namespace oscar::test
