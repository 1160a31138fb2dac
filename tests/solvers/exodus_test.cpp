#include <netcdf.h>

#include <map>

#include "geometry/fields/tensors.hpp"
#include "tests/solvers/solver_files.hpp"

namespace oscar::test {
namespace {

/// A brick of 1 by 2 by 3 with one step, which a test adds to.
class ExodusBrick {
public:
    explicit ExodusBrick(int mode = NC_CLOBBER, const char* path = "a.exo", double x = 0) {
        nc_create(path, mode, &file_);
        side("time_step", NC_UNLIMITED);
        for (const auto& [name, length] : std::map<std::string, std::size_t>{{"num_dim", 3},
                                                                             {"num_nodes", 8},
                                                                             {"num_el_blk", 1},
                                                                             {"num_el_in_blk1", 1},
                                                                             {"one", 1},
                                                                             {"letters", 33}})
            side(name, length);
        numbers("time_whole", {"time_step"}, {0.5});
        numbers("coordx", {"num_nodes"}, {x, x + 1, x + 1, x, x, x + 1, x + 1, x});
        numbers("coordy", {"num_nodes"}, {0, 0, 2, 2, 0, 0, 2, 2});
        numbers("coordz", {"num_nodes"}, {0, 0, 0, 0, 3, 3, 3, 3});
        numbers("eb_prop1", {"one"}, {1});
        const int id = numbers("connect1", {"one", "num_nodes"}, {1, 2, 3, 4, 5, 6, 7, 8});
        nc_redef(file_);
        nc_put_att_text(file_, id, "elem_type", 4, "HEX8");
    }
    ExodusBrick(const ExodusBrick&) = delete;
    ExodusBrick& operator=(const ExodusBrick&) = delete;
    ~ExodusBrick() { nc_close(file_); }

    void side(const std::string& name, std::size_t length) {
        nc_redef(file_);
        nc_def_dim(file_, name.c_str(), length, &sides_[name]);
    }

    int numbers(const std::string& name, const std::vector<std::string>& sides,
                const std::vector<double>& values) {
        const int id = declare(name, NC_DOUBLE, sides);
        const std::array<std::size_t, 2> start{};
        const std::array<std::size_t, 2> count{sides.size() > 1 ? 1 : values.size(), values.size()};
        nc_put_vara_double(file_, id, start.data(), count.data(), values.data());
        return id;
    }

    void rename(const char* from, const char* to) const {
        int id = 0;
        nc_redef(file_);
        nc_inq_varid(file_, from, &id);
        nc_rename_var(file_, id, to);
    }

    /// One variable, for a kind such as `sset`.
    void name_variable(const std::string& kind, std::string name) {
        side("num_" + kind + "_var", 1);
        name.resize(33);
        nc_put_var_text(file_, declare("name_" + kind + "_var", NC_CHAR, {"one", "letters"}), name.data());
    }

private:
    int declare(const std::string& name, nc_type type, const std::vector<std::string>& sides) {
        std::vector<int> ids(sides.size());
        std::ranges::transform(sides, ids.begin(), [&](const std::string& side) { return sides_.at(side); });
        int id = 0;
        nc_redef(file_);
        nc_def_var(file_, name.c_str(), type, static_cast<int>(ids.size()), ids.data(), &id);
        nc_enddef(file_);
        return id;
    }

    int file_ = 0;
    std::map<std::string, int> sides_;
};

using RealExodus = SolverFiles;

TEST_F(RealExodus, ValuesAreTheRawArrays) {
    expect_answers(real("exodus/vtk.exo"), "exodus/vtk.txt");
    expect_answers(real("exodus/meshio.exo"), "exodus/meshio.txt");
    EXPECT_EQ(ask(real("exodus/vtk.exo"), "f.fields").printed, "(VELOCITY, F, stress, part)\n");
}

TEST_F(RealExodus, QuadraticBricksHaveTheAreaOfTheirFlatSides) {
    const Vec3 a(1, 0.05, -0.1);
    const Vec3 b(0.2, 0.6, 0.1);
    const Vec3 c(0.1, 0.15, 0.4);
    const double area =
        2 * (glm::length(glm::cross(a, b)) + glm::length(glm::cross(b, c)) + glm::length(glm::cross(c, a)));
    EXPECT_NEAR(numbers_in(ask(real("exodus/vtk.exo"), "f.area").printed).at(0), 2 * area, 1e-4);
    EXPECT_NEAR(numbers_in(ask(real("exodus/meshio.exo"), "f.area").printed).at(0), area, 1e-4);
}

TEST_F(RealExodus, SetsGiveTheirResultsAndTheRestIsNamed) {
    {
        ExodusBrick brick;
        brick.side("num_side_sets", 2);
        brick.side("num_node_sets", 1);
        brick.numbers("node_num_map", {"num_nodes"}, {80, 70, 60, 50, 40, 30, 20, 10});
        brick.numbers("ss_prop1", {"num_side_sets"}, {4, 9});
        brick.numbers("elem_ss2", {"one"}, {1});
        brick.numbers("side_ss2", {"one"}, {2});
        brick.name_variable("sset", "pressure");
        brick.numbers("vals_sset_var1ss2", {"time_step", "one"}, {12});
        brick.numbers("ns_prop1", {"one"}, {1});
        brick.numbers("node_ns1", {"one"}, {7});
        brick.name_variable("nset", "reaction");
        brick.numbers("vals_nset_var1ns1", {"time_step", "one"}, {34});
        brick.name_variable("glo", "energy");
    }
    const Outcome outcome = ask("a.exo",
                                "f.parts, f.area, [f minimum: 'pressure'], [f place_of_maximum: 'pressure'], "
                                "[f minimum: 'reaction'], [f value_of: ('reaction', 20)]");
    EXPECT_EQ(outcome.printed, "(block 1, side set 9) 22 12 (1, 1, 1.5) 34 34\n");
    EXPECT_THAT(outcome.messages, HasSubstr("not read: 1 side set (side set 4); 1 global variable (energy)"));
}

TEST_F(RealExodus, PiecesAreJoinedByTheirNodesNumbers) {
    for (const int piece : {0, 1}) {
        ExodusBrick brick(NC_CLOBBER, piece == 0 ? "a.e.2.0" : "a.e.2.1", piece);
        brick.numbers("node_num_map", {"num_nodes"},
                      piece == 0 ? std::vector<double>{1, 2, 3, 4, 5, 6, 7, 8}
                                 : std::vector<double>{2, 12, 13, 3, 6, 16, 17, 7});
    }
    EXPECT_EQ(ask("a.e.2.1", "f.point_count, f.area, [f point: 17]").printed, "12 32 (2, 2, 3)\n");
}

TEST_F(RealExodus, APolyhedronIsMadeOfItsFaces) {
    {
        ExodusBrick brick;
        brick.rename("connect1", "unused");
        brick.side("faces", 6);
        brick.side("corners", 24);
        brick.numbers("fbconn1", {"corners"},
                      {1, 2, 6, 5, 2, 3, 7, 6, 3, 4, 8, 7, 1, 5, 8, 4, 1, 4, 3, 2, 5, 6, 7, 8});
        brick.numbers("fbepecnt1", {"faces"}, {4, 4, 4, 4, 4, 4});
        brick.numbers("facconn1", {"faces"}, {6, 5, 4, 3, 2, 1});
        brick.numbers("ebepecnt1", {"one"}, {6});
    }
    EXPECT_EQ(ask("a.exo", "f.cell_count, f.area").printed, "1 22\n");
}

TEST(Composites, FollowTheirNamesAndInventNothing) {
    const auto found = [](const std::vector<std::string>& names, bool is_plane) {
        std::string text;
        for (const geometry::CompositeField& field : geometry::composites_of(names, is_plane)) {
            if (field.sources.size() == 1) continue;
            text += field.name + ':';
            for (const int source : field.sources)
                text += source >= 0 ? static_cast<char>('a' + source)
                                    : (source == geometry::CompositeField::zero ? '0' : '?');
        }
        return text;
    };
    EXPECT_EQ(found({"SIGXX", "SIGYY", "SIGZZ", "SIGXY", "SIGZX", "SIGYZ"}, false), "SIG:abcdfe");
    EXPECT_EQ(found({"s_11", "s_12", "s_13", "s_22", "s_23", "s_33"}, false), "s:adfbec");
    EXPECT_EQ(found({"s_xx", "s_xy", "s_yy", "s_zz"}, false), "s:acdb??");
    EXPECT_EQ(found({"s_xx", "s_xy", "s_yy", "s_zz"}, true), "s:acdb00");
    EXPECT_EQ(found({"s_xx", "s_xy", "s_yy"}, true), "s:ac?b00");
    EXPECT_EQ(found({"s_zz", "s_rr", "s_tt", "s_rz", "u_r", "u_z"}, true), "s:bacd00u:ef0");
    EXPECT_EQ(found({"s_xx", "s_xy", "s_xz"}, false), "");
    EXPECT_EQ(found({"fluxz", "T", "fluxx", "fluxy"}, false), "flux:cda");
}

using HostileExodus = SolverFiles;

TEST_F(HostileExodus, EachDamagedWordOfTheHeaderIsRefusedOrHarmless) {
    {
        const ExodusBrick brick;
    }
    const std::string whole = read_file("a.exo");
    uses_cache = false;
    for (std::size_t at = 4; at < whole.size() - 8 * 8 * 4; at += 4) {
        write("b.exo", std::string(whole).replace(at, 4, "\x7f\xff\xff\xf0"));
        const Outcome outcome = ask("b.exo", "f.cell_count");
        if (outcome.printed != "1\n") {
            EXPECT_THAT(outcome.messages, testing::ContainsRegex("b.exo.*error")) << at;
        }
    }
}

TEST_F(HostileExodus, DamageToHdf5sIndexIsAnError) {
    // HDF5 1.10 frees memory that it never filled when a block of names fails its checksum.
    const std::string whole = read_file(real("exodus/meshio.exo"));
    int blocks = 0;
    for (std::size_t at = whole.find("FHDB"); at != std::string::npos;
         at = whole.find("FHDB", at + 1), ++blocks) {
        write("a.exo", std::string(whole).replace(at + 40, 4, "\xff\xff\xff\x7f"));
        EXPECT_THAT(shell("oscar inspect a.exo").messages, HasSubstr("a.exo: error")) << at;
    }
    EXPECT_GT(blocks, 0);
}

TEST_F(HostileExodus, ACountThatHdf5NeedNotStoreIsRefused) {
    {
        ExodusBrick brick(NC_NETCDF4);
        brick.side("many", 1'500'000'000);
        brick.numbers("node_num_map", {"many"}, {});
    }
    EXPECT_THAT(ask("a.exo", "1").messages,
                HasSubstr("a.exo: error: this file is damaged: `node_num_map` counts 1500000000"));
}

}  // namespace
}  // namespace oscar::test
