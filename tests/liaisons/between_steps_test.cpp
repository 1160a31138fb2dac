// Shapes between the steps of a run, against the motions that made the steps.

#include <fmt/core.h>

#include <numbers>
#include <random>

#include "geometry/chemistry/bonds.hpp"
#include "geometry/store/geometry_store.hpp"
#include "tests/support/shot_run.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using Points = std::vector<Vec3>;

class BetweenSteps : public Workspace {
protected:
    static void write_xyz(const std::string& elements, const std::vector<Points>& steps, double box = 0) {
        std::string text;
        for (std::size_t k = 0; k < steps.size(); ++k) {
            text += fmt::format("{}\nTime={}", steps[k].size(), k);
            text += box > 0 ? fmt::format(" Lattice=\"{0} 0 0 0 {0} 0 0 0 {0}\"\n", box) : "\n";
            for (std::size_t i = 0; i < steps[k].size(); ++i) {
                const Vec3 at = box > 0 ? glm::mod(steps[k][i], box) : steps[k][i];
                text += fmt::format("{} {} {} {}\n", elements[i % elements.size()], at.x, at.y, at.z);
            }
        }
        write("a.xyz", text);
    }

    /// Each four points are a tetrahedron or, with `corners` 1, each point is a cell.
    static void write_vtk(int step, const Points& points, std::size_t corners,
                          const std::string& arrays = "") {
        std::string text =
            fmt::format("# vtk DataFile Version 3.0\n\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS {} double\n",
                        points.size());
        for (const Vec3& at : points) text += fmt::format("{} {} {}\n", at.x, at.y, at.z);
        const std::size_t cells = points.size() / corners;
        text += fmt::format("CELLS {} {}", cells, cells + points.size());
        for (std::size_t i = 0; i < points.size(); ++i)
            text += i % corners == 0 ? fmt::format("\n{} {}", corners, i) : fmt::format(" {}", i);
        text += fmt::format("\nCELL_TYPES {}\n", cells);
        for (std::size_t i = 0; i < cells; ++i) text += corners == 4 ? "10\n" : "1\n";
        write(fmt::format("s{}.vtk", step), text + arrays);
    }

    Points points_of(const std::string& expression, const std::string& script) const {
        const std::vector<double> numbers =
            numbers_in(printed(script + "print(round(" + expression + ", 5));"));
        Points points;
        for (std::size_t i = 0; i + 2 < numbers.size(); i += 3)
            points.emplace_back(numbers[i], numbers[i + 1], numbers[i + 2]);
        return points;
    }
    Points atoms_at(double time, const std::string& settings = "") const {
        return points_of("m.points",
                         fmt::format("PARTICLES new: m file= \"a.xyz\" {} time= {};", settings, time));
    }
    Points nodes_at(double time, std::size_t count, const std::string& settings = "") const {
        return points_of(fmt::format("map(range({}), |i| [m point: i])", count),
                         fmt::format("FIELD new: m file= \"s*.vtk\" {} time= {};", settings, time));
    }

    static Points turned(Points points, const Vec3& axis, double degrees, const Vec3& pivot,
                         std::size_t first = 0) {
        for (Vec3& point : std::span(points).subspan(first))
            point = pivot + rotation_about(glm::normalize(axis), degrees) * (point - pivot);
        return points;
    }
    static double farthest(const Points& a, const Points& b) {
        double most = a.size() == b.size() ? 0 : infinity;
        for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i)
            most = std::max(most, glm::distance(a[i], b[i]));
        return most;
    }

    /// A zigzag of 40 carbons that ends in a ring of six.
    static Points chain() {
        Points atoms;
        for (int i = 0; i < 40; ++i) atoms.emplace_back(1.26 * i, 0.88 * (i % 2), 0);
        const Vec3 along = glm::normalize(atoms[37] - atoms[36]) * Vec3(1, -1, 1);
        const Vec3 middle = atoms[39] + along * 2.9;
        for (int i = 0; i < 6; ++i)
            atoms.push_back(middle + rotation_about(Vec3(0, 0, 1), 60 * i) * (along * -1.4));
        return atoms;
    }
    static double worst_change(const Points& got, const Points& shape, double reach) {
        double worst = 0;
        for (std::size_t i = 0; i < shape.size(); ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                const double length = glm::distance(shape[i], shape[j]);
                if (length < reach)
                    worst = std::max(worst, std::abs(glm::distance(got.at(i), got.at(j)) / length - 1));
            }
        }
        return worst;
    }

    const Points tetrahedron{{2, 0.1, 0}, {3, 0, 0.2}, {2.2, 0.7, 0}, {2.4, 0.2, 0.9}};
};

TEST_F(BetweenSteps, AChainKeepsItsBondsAndAnglesWhileItsGroupsFlip) {
    std::vector<Points> steps{chain()};
    for (int k = 0; k < 5; ++k) {
        Points next = steps.back();
        for (const auto& [atom, degrees] : {std::pair(39, 179.0), {30, 25.0 + k}, {17, -40.0}, {6, 30.0}})
            next = turned(next, next[atom + 1] - next[atom], k % 2 == 0 ? degrees : -degrees, next[atom],
                          atom + 1);
        steps.push_back(turned(next, {1, 2, k}, 50, {3, 1, 2}));
    }
    write_xyz("C", steps);
    for (const char* settings : {"", "style= \"sticks\"", "smooth= 2"}) {
        for (const double time : {0.1, 0.5, 1.7, 2.0, 2.45, 3.5}) {
            const Points got = atoms_at(time, settings);
            EXPECT_LT(worst_change(got, steps[0], 1.7), 0.025) << settings << time;
            EXPECT_LT(worst_change(got, steps[0], 2.7), 0.05) << settings << time;
        }
        for (const double time : {1.5, 2.0})
            EXPECT_LT(farthest(atoms_at(time - 1e-4, settings), atoms_at(time + 1e-4, settings)), 0.06)
                << settings;
    }
}

TEST_F(BetweenSteps, AMoleculeTurnsEvenlyThroughAPeriodicWall) {
    const Points water{{0.1, 5, 5}, {0.86, 5.59, 5}, {-0.66, 5.59, 5}};
    const Vec3 middle = (water[0] + water[1] + water[2]) / 3.0;
    write_xyz("OHH", {water, turned(water, {1, 3, 2}, 140, middle)}, 10);
    const Points got = atoms_at(0.25);
    const Points wanted = turned(water, {1, 3, 2}, 35, middle);
    for (std::size_t i = 0; i < 3; ++i)
        EXPECT_LT(glm::length(glm::mod(got.at(i) - wanted[i] + 5.0, 10.0) - 5.0), 1e-3);
}

TEST_F(BetweenSteps, ABondThatBreaksHoldsNothing) {
    write_xyz("O", {{{0, 0, 0}, {1.2, 0, 0}}, {{0, 0, 0}, {0, 4, 0}}});
    EXPECT_LT(farthest(atoms_at(0.5), {{0, 0, 0}, {0.6, 2, 0}}), 1e-4);
}

TEST_F(BetweenSteps, StepsThatAreUnrelatedAreHeldWithOneNote) {
    std::mt19937 random(1);  // NOLINT(cert-msc51-cpp,cert-msc32-c): the same steps each time
    std::vector<Points> steps(3);
    for (Points& step : steps) {
        for (int i = 0; i < 100; ++i)
            step.push_back({random() % 300 / 10.0, random() % 300 / 10.0, random() % 300 / 10.0});
    }
    write_xyz("K", steps, 30);
    const Outcome outcome = run(R"(PARTICLES new: m file= "a.xyz";
        print(map((0.3, 0.7, 1.4), |t| [m time= t points?] == [m time= round(t) points?]));)");
    EXPECT_EQ(outcome.printed, "(true, true, true)\n");
    EXPECT_THAT(outcome.messages, HasSubstr("too far apart"));
    EXPECT_EQ(outcome.messages.find("note:"), outcome.messages.rfind("note:"));
}

TEST_F(BetweenSteps, AGasThatMovesAThirdOfItsBoxStillGlides) {
    std::vector<Points> steps(2);
    for (int i = 0; i < 100; ++i) {
        steps[0].push_back(Vec3(i % 5, i / 5 % 5, i % 97 % 4) * 57.0 + 0.1 * i);
        steps[1].push_back(steps[0].back() + Vec3(0, 0, i % 7 < 3 ? (i % 2 == 0 ? 100 : -100) : 0));
    }
    write_xyz("K", steps, 300);
    EXPECT_NEAR(atoms_at(0.25).at(0).z, 25, 1e-3);
}

TEST_F(BetweenSteps, EachRigidPartGoesItsOwnWay) {
    // A blade goes round an axle beside it, a stone tumbles along, and a third part rests.
    const auto at = [&](double time) {
        Points all = turned(tetrahedron, {0.2, 1, 3}, 50 * time, {-1, 0.5, 0});
        const Vec3 middle = (tetrahedron[0] + tetrahedron[1] + tetrahedron[2] + tetrahedron[3]) / 4.0;
        for (const Vec3& point : turned(tetrahedron, {1, 0, 1}, -70 * time, middle))
            all.push_back(point + Vec3(0.3, 2, 0) * time);
        all.insert(all.end(), tetrahedron.begin(), tetrahedron.end());
        return all;
    };
    for (int k = 0; k < 3; ++k) write_vtk(k, at(k), 4);
    for (const double time : {0.3, 0.5, 1.8}) EXPECT_LT(farthest(nodes_at(time, 12), at(time)), 1e-4) << time;
}

TEST_F(BetweenSteps, ARotorThatIsGivenAsADisplacementKeepsItsRadius) {
    for (int k = 0; k < 3; ++k) {
        std::string arrays = "POINT_DATA 4\nVECTORS DISP double\n";
        const Points moved = turned(tetrahedron, {0, 0, 1}, 40 * k, Vec3(0));
        for (int i = 0; i < 4; ++i)
            arrays += fmt::format("{} {} 0\n", moved[i].x - tetrahedron[i].x, moved[i].y - tetrahedron[i].y);
        write_vtk(k, tetrahedron, 4, arrays);
    }
    EXPECT_LT(farthest(nodes_at(1.4, 4, "warp_by= \"DISP\""), turned(tetrahedron, {0, 0, 1}, 56, Vec3(0))),
              1e-4);
}

TEST_F(BetweenSteps, ARotorThatFlexesKeepsItsRadius) {
    const auto at = [&](double time) {
        Points blade = tetrahedron;
        blade[2].z += 0.3 * time;
        return turned(blade, {0, 0, 1}, 60 * time, (blade[0] + blade[1] + blade[2] + blade[3]) / 4.0);
    };
    for (int k = 0; k < 2; ++k) write_vtk(k, at(k), 4);
    // A straight line cuts the corner by 0.086.
    EXPECT_LT(farthest(nodes_at(0.5, 4), at(0.5)), 0.03);
}

TEST_F(BetweenSteps, AMeshThatDeformsGoesStraight) {
    Points bent = tetrahedron;
    bent[3] = {2.4, 0.2, -0.9};
    write_vtk(0, tetrahedron, 4);
    write_vtk(1, bent, 4);
    EXPECT_NEAR(nodes_at(0.5, 4).at(3).z, 0, 1e-5);
}

TEST_F(BetweenSteps, ACloudIsMatchedByItsIdsAsParticlesComeAndGo) {
    const auto arrays = [](int count, const char* ids, const char* heat) {
        return fmt::format(
            "CELL_DATA {0}\nSCALARS heat float\nLOOKUP_TABLE default\n{2}\nPOINT_DATA {0}\nSCALARS "
            "ParticleID int\nLOOKUP_TABLE default\n{1}\n",
            count, ids, heat);
    };
    write_vtk(0, {{0, 0, 0}, {5, 0, 0}, {9, 1, 0}}, 1, arrays(3, "30 10 20", "1 2 3"));
    write_vtk(1, {{9, 5, 0}, {0, 0, 4}}, 1, arrays(2, "20 30", "7 1"));
    EXPECT_LT(farthest(nodes_at(0.25, 3), {{0, 0, 1}, {5, 0, 0}, {9, 2, 0}}), 1e-5);
    EXPECT_EQ(printed(R"(print([FIELD new! file= "s*.vtk" time= 0.25 maximum: "heat"]);)"), "4");
}

TEST_F(BetweenSteps, APdbIsMatchedByItsSerials) {
    const auto atom = [](int serial, double x) {
        return fmt::format(
            "HETATM{0:5} AR    AR A{0:4}    {1:8.3f}   0.000   0.000  1.00  0.00          AR\n", serial, x);
    };
    write("a.pdb", "MODEL        1\n" + atom(1, 0) + atom(2, 10) + "ENDMDL\nMODEL        2\n" + atom(2, 14) +
                       atom(1, 4) + "ENDMDL\n");
    EXPECT_EQ(printed(R"(PARTICLES new: m file= "a.pdb"; m time= m.times[0] + 0.25; print(m.points);)"),
              "((1, 0, 0), (11, 0, 0))");
}

TEST_F(BetweenSteps, AColumnOfCoordinatesCrossesAWallWithItsAtom) {
    const auto step = [](int number, double x) {
        return fmt::format(
            "ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n1\nITEM: BOX BOUNDS pp pp pp\n0 10\n0 10\n0 "
            "10\nITEM: ATOMS id type x y z\n1 1 {} 4 4\n",
            number, x);
    };
    write("a.dump", step(0, 9.75) + step(8, 1.75));
    EXPECT_EQ(
        printed(
            R"(PARTICLES new: m file= "a.dump"; print(map((0.5, 2, 6), |t| [m time= t value_of: ("x", 1)]));)"),
        "(9.875, 0.25, 1.25)");
}

TEST_F(BetweenSteps, AHelixDoesNotBlinkAndUnfoldsAtItsStep) {
    std::mt19937 random(3);  // NOLINT(cert-msc51-cpp,cert-msc32-c): the same steps each time
    const auto noise = [&] { return (random() % 1000 + random() % 1000 + random() % 1000) / 1500.0 - 1; };
    std::string text;
    for (int step = 0; step < 40; ++step) {
        text += fmt::format("MODEL     {:4}\n", step + 1);
        for (int i = 0; i < 30; ++i) {
            const double angle = i * 100 * std::numbers::pi / 180;
            const Vec3 at = step < 30 ? Vec3(2.3 * std::cos(angle), 2.3 * std::sin(angle), 1.5 * i) +
                                            0.8 * Vec3{noise(), noise(), noise()}
                                      : Vec3(1.8 * (i % 2), 0, 3.3 * i);
            text += fmt::format(
                "ATOM  {0:5}  CA  ALA A{0:4}    {1:8.3f}{2:8.3f}{3:8.3f}  1.00  0.00           C\n", i + 1,
                at.x, at.y, at.z);
        }
        text += "ENDMDL\n";
    }
    write("a.pdb", text);
    const std::string atoms = R"(PARTICLES new: m file= "a.pdb";)";
    const std::vector<double> counts =
        numbers_in(printed(atoms + R"(print(map(range(40), |k| [m step= k count_of: "helix"]));)"));
    for (int step = 2; step < 28; ++step) EXPECT_GE(counts.at(step), 27) << step;
    EXPECT_GT(counts.at(29), 15);
    EXPECT_EQ(counts.at(30), 0);
    EXPECT_EQ(numbers_in(printed(atoms + R"(print([m step= 29 count_of: "helix"]);)")).at(0), counts.at(29));
}

TEST_F(BetweenSteps, AnElementDoesNotBlendTowardsWhatItHoldsOnceDeleted) {
    const Points corners{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1},
                         {3, 0, 0}, {4, 0, 0}, {3, 1, 0}, {3, 0, 1}};
    const auto arrays = [](const char* status, const char* stress) {
        return fmt::format("CELL_DATA 2\nFIELD f 2\nstatus 1 2 float\n{}\nstress 1 2 float\n{}\n", status,
                           stress);
    };
    write_vtk(0, corners, 4, arrays("1 1", "10 50"));
    write_vtk(1, corners, 4, arrays("1 0", "20 9999"));
    EXPECT_EQ(
        printed(
            "FIELD new: f file= 's*.vtk' time= 0.25; print([f minimum: 'stress'], [f maximum: 'stress']);"),
        "12.5 50");
}

TEST_F(BetweenSteps, AFieldOnCellsThatTheFirstStepLacksHasTheRangeOfTheOthers) {
    const Points corners{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    write_vtk(0, corners, 4);
    for (const int step : {1, 2})
        write_vtk(step, corners, 4, fmt::format("CELL_DATA 1\nFIELD f 1\ndamage 1 1 float\n{}.5\n", step));
    EXPECT_EQ(printed("FIELD new: f file= 's*.vtk' color_by= 'damage'; print(f.color_range);"), "(1.5, 2.5)");
}

}  // namespace
}  // namespace oscar::test
