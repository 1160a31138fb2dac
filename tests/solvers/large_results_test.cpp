#include <netcdf.h>

#include <map>

#include "tests/solvers/large_mesh.hpp"

namespace oscar::test {
namespace {

class LargeResults : public LargeMesh {
protected:
    /// It has two blocks, and a last node that no element uses.
    static void write_exodus(int mode, nc_type real) {
        int file = 0;
        nc_create("a.exo", mode, &file);
        const auto side = [&](const char* name, std::size_t length) {
            int id = 0;
            nc_def_dim(file, name, length, &id);
            return id;
        };
        std::map<std::string, int> ids;
        const auto declare = [&](const std::string& name, nc_type type, const std::vector<int>& axes) {
            nc_def_var(file, name.c_str(), type, static_cast<int>(axes.size()), axes.data(), &ids[name]);
            return ids[name];
        };
        const int steps = side("time_step", NC_UNLIMITED);
        const int nodes = side("num_nodes", point_count + 1);
        const int eight = side("eight", 8);
        declare("time_whole", real, {steps});
        declare("coord", real, {side("num_dim", 3), nodes});
        declare("eb_prop1", NC_INT, {side("num_el_blk", 2)});
        nc_put_att_text(file, declare("connect1", NC_INT, {side("num_el_in_blk1", 100), eight}), "elem_type",
                        3, "HEX");
        nc_put_att_text(file, declare("connect2", NC_INT, {side("num_el_in_blk2", cell_count - 100), eight}),
                        "elem_type", 3, "HEX");
        declare("name_nod_var", NC_CHAR, {side("num_nod_var", 4), side("letters", 3)});
        for (int i = 1; i <= 4; ++i) declare(fmt::format("vals_nod_var{}", i), real, {steps, nodes});
        nc_enddef(file);
        const auto put_row = [&](const std::string& name, std::size_t row,
                                 const std::vector<double>& values) {
            const std::array<std::size_t, 2> start{row, 0};
            const std::array<std::size_t, 2> count{1, values.size()};
            nc_put_vara_double(file, ids.at(name), start.data(), count.data(), values.data());
        };
        nc_put_var_text(file, ids["name_nod_var"], "U_xU_yU_zp  ");
        nc_put_var_int(file, ids["eb_prop1"], std::array{1, 2}.data());
        nc_put_var_double(file, ids["connect1"], corners(1).data());
        nc_put_var_double(file, ids["connect2"], &corners(1)[800]);
        for (const int axis : {0, 1, 2}) put_row("coord", axis, column_of(rows_of(position_of), axis));
        for (const int step : {0, 1}) {
            put_row("time_whole", step, {1.0 * step});
            for (const int axis : {0, 1, 2})
                put_row(fmt::format("vals_nod_var{}", axis + 1), step, column_of(velocities(step), axis));
            put_row("vals_nod_var4", step, pressures(step));
        }
        nc_close(file);
    }

    static void write_ensight(bool is_binary) {
        const auto lines = [&](std::initializer_list<std::string> all) {
            std::string written;
            for (const std::string& line : all)
                written += is_binary ? fmt::format("{:80}", line) : line + '\n';
            return written;
        };
        const auto integers = [&](const std::vector<double>& all) {
            return is_binary ? binary<std::int32_t>(all, true) : text(all);
        };
        const auto reals = [&](const std::vector<double>& all) {
            return is_binary ? binary<float>(all, true) : fmt::format("{:12.5e}\n", fmt::join(all, "\n"));
        };
        const auto vectors = [&](const std::vector<double>& rows) {
            return reals(column_of(rows, 0)) + reals(column_of(rows, 1)) + reals(column_of(rows, 2));
        };
        const std::string part = lines({"part"}) + integers({1});
        write("geo",
              (is_binary ? lines({"C Binary"}) : "") + lines({"a", "b", "node id off", "element id off"}) +
                  part + lines({"box", "coordinates"}) + integers({point_count}) +
                  vectors(rows_of(position_of)) + lines({"g_tria3"}) + integers({1}) + integers({1, 2, 50}) +
                  lines({"hexa8"}) + integers({cell_count}) + integers(corners(1)));
        for (const int step : {0, 1}) {
            write(fmt::format("U{}", step),
                  lines({"U"}) + part + lines({"coordinates"}) + vectors(velocities(step)));
            write(fmt::format("p{}", step),
                  lines({"p"}) + part + lines({"coordinates"}) + reals(pressures(step)));
        }
        write("a.case",
              "FORMAT\ntype: ensight gold\nGEOMETRY\nmodel: geo\nVARIABLE\nvector per node: 1 U U*\nscalar "
              "per node: 1 p p*\n"
              "TIME\ntime set: 1\nnumber of steps: 2\ntime values: 0 1\n");
    }

    /// Each node's id is `stride` times its number.
    static std::string frd_text(int stride, int stated_count = point_count) {
        const auto rows = [&](const std::vector<double>& values) {
            const std::size_t width = values.size() / point_count;
            std::string all;
            for (int point = 0; point < point_count; ++point)
                all += fmt::format(" -1{:10}{:12.5E}\n", stride * (point + 1),
                                   fmt::join(std::span(values).subspan(width * point, width), ""));
            return all + " -3\n";
        };
        std::string all = fmt::format("    1C\n    2C{:30}{:38}\n{}    3C{:30}{:38}\n", stated_count, 1,
                                      rows(rows_of(position_of)), cell_count, 1);
        std::vector<int> ids;
        for (const double corner : corners(1)) ids.push_back(stride * static_cast<int>(corner));
        for (std::size_t cell = 0; cell < cell_count; ++cell)
            all += fmt::format(" -1{:10}    1    0    1\n -2{:10}\n", cell + 1,
                               fmt::join(std::span(ids).subspan(8 * cell, 8), ""));
        all += " -3\n";
        for (const int step : {0, 1}) {
            const std::string head = fmt::format("  100CL  101{:12.5E}{:12}{:22}{:5}{:12}\n", step + 1.0,
                                                 stated_count, 1, step + 1, 1);
            all += fmt::format("{0} -4  U\n -5  U1\n -5  U2\n -5  U3\n{1}{0} -4  p\n -5  p\n{2}", head,
                               rows(velocities(step)), rows(pressures(step)));
        }
        return all + " 9999\n";
    }
};

TEST_F(LargeResults, ExodusGivesTheSameRunInEachOfItsForms) {
    for (const auto& [mode, real] :
         {std::pair(NC_64BIT_OFFSET, NC_DOUBLE), {NC_CLOBBER, NC_FLOAT}, {NC_NETCDF4, NC_DOUBLE}}) {
        SCOPED_TRACE(mode);
        write_exodus(mode, real);
        expect_run("a.exo");
    }
}

TEST_F(LargeResults, EnsightGivesTheSameRunAsTextAndBinary) {
    for (const bool is_binary : {false, true}) {
        SCOPED_TRACE(is_binary);
        write_ensight(is_binary);
        expect_run("a.case");
    }
}

TEST_F(LargeResults, FrdGivesTheSameRunWithGapsInItsIdsAndWithWrongCounts) {
    for (const std::string& content : {frd_text(1), frd_text(1024, point_count - 7)}) {
        write("a.frd", content);
        expect_run("a.frd");
    }
}

TEST_F(LargeResults, FrdErrorsHaveTheirLineAndANodesLastRowCounts) {
    std::string content = frd_text(1);
    const std::size_t row = content.rfind(fmt::format(" -1{:10}", point_count - 9));
    write("a.frd", std::string(content).replace(row + 15, 1, "x"));
    EXPECT_THAT(error_in("a.frd"),
                HasSubstr(fmt::format("a.frd:{}:", 1 + std::ranges::count(content.substr(0, row), '\n'))));
    write("a.frd", content.replace(row, 13, fmt::format(" -1{:10}", 1)));
    const Field pressure = *steps_of("a.frd").at(1).find_field("p");
    EXPECT_EQ(pressure.values[0], pressure_of(point_count - 10, 1));
    EXPECT_TRUE(std::isnan(pressure.values[point_count - 10]));
}

}  // namespace
}  // namespace oscar::test
