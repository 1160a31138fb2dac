#include <fmt/core.h>
#include <oneapi/tbb/global_control.h>

#include <numbers>
#include <random>

#include "formats/particles/particle_files.hpp"
#include "geometry/chemistry/bonds.hpp"
#include "geometry/chemistry/point_clusters.hpp"
#include "geometry/particles/surface.hpp"
#include "geometry/selection/selection.hpp"
#include "stage/data/wide_values.hpp"
#include "tests/support/rendering.hpp"

// Steps of many blocks, which several threads read and search.

namespace oscar::test {
namespace {

class ManyAtoms : public Workspace {
protected:
    static constexpr int count = 40'000;

    static std::vector<ParticleSet> steps_of(const std::string& bytes) {
        write("data", bytes);
        const formats::DataFile file("data", true);
        const auto memo = std::make_shared<Memo>();
        std::vector<ParticleSet> steps;
        for (const formats::ScannerPtr scanner = formats::particle_format.scan(file);
             auto step = scanner->next();) {
            formats::Extent& extent = step->parts[0];
            extent.memo = memo;
            const Bytes own = formats::read_extent(extent, file);
            steps.push_back(formats::particle_format.read(extent, own.view, std::nullopt).as<ParticleSet>());
        }
        return steps;
    }
    static std::string failure_of(const std::string& bytes) {
        try {
            steps_of(bytes);
        } catch (const Error& error) {
            return fmt::format("{}: {}", error.location.line, error.message);
        }
        return "";
    }

    /// Quarters, which text and floats hold exactly.
    static Vec3 place(int atom) { return Vec3(atom % 97, atom % 101, atom / 100) / 4.0; }
    static std::string rows(const auto& row_of) {
        std::string text;
        for (int atom = 0; atom < count; ++atom) text += row_of(atom, place(atom));
        return text;
    }
    static void expect_places(const ParticleSet& atoms) {
        ASSERT_EQ(atoms.points.size(), count);
        for (int atom = 0; atom < count; ++atom) ASSERT_EQ(atoms.position(atom), place(atom)) << atom;
    }
    static std::string dump_header(const std::string& columns, int atoms = count) {
        return fmt::format("ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{}\nITEM: ATOMS {}\n", atoms, columns);
    }

    /// A cloud of that size, with a knot in it. Without a cell, one atom is far away.
    static ParticleSet uneven_cloud(const std::optional<PeriodicCell>& cell, double size) {
        std::mt19937 random(1);
        const auto chance = [&] { return static_cast<double>(random()) * 0x1p-32; };
        std::vector<Vec3> points(count);
        for (std::size_t i = 0; i < points.size(); ++i)
            points[i] = Vec3{chance(), chance(), chance()} * (i % 20 == 0 ? 12 : size);
        if (!cell) points[7] = {-3e6, 1e5, 0};
        ParticleSet atoms;
        atoms.set_points(points);
        atoms.cell = cell;
        return atoms;
    }
    static std::vector<ParticleSet> clouds() {
        const PeriodicCell cell{{1, -2, 0}, Mat3(50, 0, 0, 13, 45, 0, -9, 7, 55), {true, true, true}};
        return {uneven_cloud(cell, 70), uneven_cloud(std::nullopt, 60)};
    }
    static std::vector<std::uint32_t> near(const ParticleSet& atoms, std::uint32_t atom, double distance) {
        const PeriodicBoundaries walls(atoms.cell);
        std::vector<std::uint32_t> found;
        for (std::uint32_t other = 0; other < count; ++other) {
            if (glm::length(walls.minimum_image(atoms.position(other) - atoms.position(atom))) <= distance)
                found.push_back(other);
        }
        return found;
    }
};

TEST_F(ManyAtoms, AShuffledDumpIsSortedWithAllItsFields) {
    for (const std::int64_t id_step : {1LL, 1'000'003LL}) {
        const std::string step =
            dump_header("id type x y z vx vy vz p") + rows([&](int row, const Vec3& /*at*/) {
                const int atom = row * 7919 % count;
                const Vec3 at = place(atom);
                return fmt::format("{} {} {} {} {} {} 0.5 -1 101325.{:06}\n{}", 5 + atom * id_step,
                                   row < 30'000 ? 1 : 2, at.x, at.y, at.z, atom, atom,
                                   row % 9000 == 1 ? "\n# note\n" : "");
            });
        const std::vector<ParticleSet> steps = steps_of(step + step);
        ASSERT_EQ(steps.size(), 2);
        const ParticleSet& atoms = steps[1];
        expect_places(atoms);
        for (int row = 0; row < count; row += 7) {
            const int atom = row * 7919 % count;
            ASSERT_EQ(atoms.ids[atom], 5 + atom * id_step);
            ASSERT_EQ(FieldValues(*atoms.find_field("id"))[atom], 5 + atom * id_step);
            ASSERT_EQ(atoms.find_field("type")->category_at(atom), row < 30'000 ? "1" : "2");
            ASSERT_EQ(atoms.find_field("velocity")->values[3 * atom], atom);
            ASSERT_NEAR(FieldValues(*atoms.find_field("p"))[atom], 101325 + atom * 1e-6, 1e-9);
        }
        EXPECT_TRUE(atoms.ids.is_same_array(steps[0].ids));
        EXPECT_TRUE(atoms.find_field("type")->values.is_same_array(steps[0].find_field("type")->values));
    }
}

TEST_F(ManyAtoms, FarFromTheOriginPositionsKeepTheirDigits) {
    const ParticleSet atoms = steps_of(fmt::format("{}\n\n", count) + rows([](int /*atom*/, const Vec3& at) {
                                           return fmt::format("C {} {} {}\n", at.x + 1e9, at.y, at.z);
                                       }))
                                  .at(0);
    for (int atom = 0; atom < count; ++atom) ASSERT_EQ(atoms.position(atom), place(atom) + Vec3(1e9, 0, 0));
}

TEST_F(ManyAtoms, TheFirstDamageIsFoundAtItsLine) {
    const auto with_row = [](const std::string& odd) {
        return rows([&](int atom, const Vec3& /*at*/) {
            return atom == 25'000 || atom == 39'000 ? odd : fmt::format("{} 1.25 2.25 3.25\n", atom);
        });
    };
    const std::string header = dump_header("id x y z");
    EXPECT_EQ(failure_of(header + with_row("-1 2 oops 4\n")), "25006: `oops` is not a number");
    EXPECT_EQ(failure_of(header + with_row("-1 2 3\n")), "25006: this row has 3 columns, not 4");
    EXPECT_EQ(failure_of(header + with_row("17 2 3 4\n")), "1: two atoms of this step have the id 17");
    EXPECT_EQ(failure_of(header + with_row(header)),
              "25006: the step before this line announces 40000 atoms, but has 25000");
    EXPECT_EQ(failure_of(dump_header("x y z", 30'000) +
                         rows([](int /*atom*/, const Vec3& /*at*/) { return "1 2 3\n"; })),
              "30006: this step announces 30000 atoms, but has more rows");
}

TEST_F(ManyAtoms, LabelsCountOnFromBlockToBlock) {
    const auto name = [](int atom) { return atom < 39'000 ? "C" : "NZ"; };
    const std::string gro =
        fmt::format("title\n{}\n", count) + rows([&](int atom, const Vec3& at) {
            return fmt::format("{:5}LIG  {:>5}{:5}{:8.3f}{:8.3f}{:8.3f}\n", (80'000 + atom) % 100'000,
                               name(atom), atom, at.x / 10, at.y / 10, at.z / 10);
        }) +
        "  20.0  20.0  20.0\n";
    const std::string pdb = rows([&](int atom, const Vec3& at) {
                                return fmt::format("ATOM  {:5}  {:<3} LIG  {:4}    {:8.3f}{:8.3f}{:8.3f}\n{}",
                                                   atom + 1, name(atom), atom % 10'000, at.x, at.y, at.z,
                                                   atom % 7000 == 0 ? "REMARK\n" : "");
                            }) +
                            "END\n";
    for (const auto& [text, first_residue] : {std::pair(gro, 80'000), {pdb, 0}}) {
        const std::vector<ParticleSet> steps = steps_of(text + text);
        ASSERT_EQ(steps.size(), 2);
        expect_places(steps[1]);
        for (int atom = 0; atom < count; atom += 3) {
            ASSERT_EQ(steps[1].find_field("resid")->values[atom], first_residue + atom);
            ASSERT_EQ(steps[1].find_field("name")->category_at(atom), name(atom));
        }
    }
}

TEST_F(ManyAtoms, ATableIsReadInBlocks) {
    expect_places(steps_of("id,x,y,z\n" + rows([](int atom, const Vec3& at) {
                               return fmt::format("{},{},{},{}\n{}", atom, at.x, at.y, at.z,
                                                  atom % 9000 == 8999 ? "id,x,y,z\n" : "");
                           }))
                      .at(0));
}

TEST_F(ManyAtoms, BondsAreThoseThatTryingAllPairsFinds) {
    for (const ParticleSet& atoms : clouds()) {
        const std::vector<Bond> bonds = geometry::find_bonds(atoms, 1.5);
        for (std::uint32_t atom = 0; atom < count; atom += 1330) {
            std::vector<Bond> expected;
            for (const std::uint32_t other : near(atoms, atom, 1.5)) {
                if (other > atom) expected.push_back({atom, other});
            }
            EXPECT_TRUE(std::ranges::equal(
                std::ranges::equal_range(bonds, atom, {}, [](const Bond& bond) { return bond[0]; }),
                expected))
                << atom;
        }
        const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
        EXPECT_TRUE(geometry::find_bonds(atoms, 1.5) == bonds);
    }
}

TEST_F(ManyAtoms, WithinSelectsWhatTryingAllPairsFinds) {
    for (const ParticleSet& atoms : clouds()) {
        const std::vector<std::uint32_t> chosen =
            geometry::Selection::parse("within 1.4 of index < 10000").indices_in(atoms);
        for (std::uint32_t atom = 9000; atom < count; atom += 910)
            EXPECT_EQ(std::ranges::binary_search(chosen, atom), near(atoms, atom, 1.4)[0] < 10'000) << atom;
    }
}

TEST_F(ManyAtoms, ClustersStaySmallWherePointsCrowdOrCoincide) {
    std::vector<Vec3f> points = uneven_cloud(std::nullopt, 60).points.to_vector();
    points.resize(count + 1000, Vec3f(5));
    geometry::KeyGroups clusters = geometry::clusters_of(points, 6);
    for (std::size_t i = 0; i < clusters.size(); ++i) ASSERT_LE(clusters[i].size(), 24);
    EXPECT_LT(clusters.size(), points.size() / 3);
    std::ranges::sort(clusters.items);
    for (std::size_t i = 0; i < points.size(); ++i) ASSERT_EQ(clusters.items.at(i), i);
}

TEST_F(ManyAtoms, ASurfaceIsAsFineRoundAtomsThatLieFarApart) {
    std::vector<Vec3> points(40);
    for (int i = 0; i < 40; ++i) points[i] = Vec3(i * 37 % 41, i * 11 % 41, i) * 101.3;
    ParticleSet atoms;
    atoms.set_points(points);
    atoms.radius = 3;
    const TriangleMesh surface = geometry::molecular_surface(atoms, 1.4F, 0.42F);
    EXPECT_EQ(surface.points.size() - surface.triangles.size() / 2,
              2 * points.size());  // Euler's, for spheres
    double volume = 0;
    for (const auto& [a, b, c] : surface.triangles)
        volume += glm::determinant(Mat3(surface.position(a), surface.position(b), surface.position(c))) / 6;
    EXPECT_NEAR(volume / (40 * 36 * std::numbers::pi), 1, 0.03);
    const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
    const TriangleMesh again = geometry::molecular_surface(atoms, 1.4F, 0.42F);
    EXPECT_TRUE(same_items(again.points, surface.points) && same_items(again.normals, surface.normals) &&
                same_items(again.triangles, surface.triangles));
}

TEST_F(ManyAtoms, MillionsOutOfSightChangeNoPicture) {
    const auto picture = [&](int hidden, Quality quality) {
        std::string text = fmt::format("{}\n\n", 3000 + hidden);
        for (int atom = 0; atom < 3000; ++atom)
            text += fmt::format("C {} {} {}\n", atom * 37 % 211 * 0.1, atom * 91 % 199 * 0.1, atom * 0.007);
        for (int atom = 0; atom < hidden; ++atom) text += "C 0 0 -9e5\n";
        write("data.xyz", text);
        overrides.quality = quality;
        return shoot(
                   "PARTICLES new: p file= 'data.xyz' radius= 0.5; ACTOR new: a modeler= p;"
                   "CAMERA new: c position= (10, 50, 15) focal_point= (10, 10, 10); SCENE new: s start!;")
            .frames.at(0);
    };
    for (const Quality quality : {Quality::standard, Quality::final})
        EXPECT_LT(mean_difference(picture(0, quality), picture(1 << 22, quality)), 0.01);
}

}  // namespace
}  // namespace oscar::test
