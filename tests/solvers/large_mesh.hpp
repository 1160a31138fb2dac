#pragma once

// A mesh that is larger than a block of any parallel loop, for tests that write it in each format.

#include <fmt/format.h>

#include <bit>

#include "formats/fields/field_files.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "tests/solvers/solver_files.hpp"

namespace oscar::test {

class LargeMesh : public SolverFiles {
protected:
    static constexpr std::array<int, 3> sides{41, 33, 29};  ///< In points.
    static constexpr int point_count = sides[0] * sides[1] * sides[2];
    static constexpr int cell_count = (sides[0] - 1) * (sides[1] - 1) * (sides[2] - 1);

    /// Floats hold these exactly, and so do six digits.
    static Vec3 position_of(int point) {
        const int y = point / sides[0] % sides[1];
        const int z = point / sides[0] / sides[1];
        return {point % sides[0] + y % 3 / 4.0, y, -2.0 * z};
    }
    static Vec3 velocity_of(int point, int step) { return {point % 1001 - 500, step + 0.5, -(point / 7)}; }
    static double pressure_of(int point, int step) { return point + step; }

    static std::vector<double> rows_of(const auto& vector_of) {
        std::vector<double> rows;
        for (int point = 0; point < point_count; ++point) {
            const Vec3 row = vector_of(point);
            rows.insert(rows.end(), {row.x, row.y, row.z});
        }
        return rows;
    }
    static std::vector<double> velocities(int step) {
        return rows_of([&](int point) { return velocity_of(point, step); });
    }
    static std::vector<double> pressures(int step) {
        std::vector<double> values(point_count);
        for (int point = 0; point < point_count; ++point) values[point] = pressure_of(point, step);
        return values;
    }
    static std::vector<double> column_of(const std::vector<double>& rows, std::size_t axis) {
        std::vector<double> column(rows.size() / 3);
        for (std::size_t i = 0; i < column.size(); ++i) column[i] = rows[3 * i + axis];
        return column;
    }

    /// The corners of all hexahedra, counted from `base`.
    static std::vector<double> corners(int base = 0) {
        const CellLists<SharedArray> grid{.grid = sides};
        std::vector<double> all;
        std::array<MeshIndex, 8> scratch{};
        for (int cell = 0; cell < cell_count; ++cell) {
            for (const MeshIndex point : grid.corners_of(cell, scratch)) all.push_back(point + base);
        }
        return all;
    }

    template <class T>
    static std::string binary(const std::vector<double>& numbers, bool is_big_endian = false) {
        std::string bytes(numbers.size() * sizeof(T), '\0');
        char* next = bytes.data();
        for (const double number : numbers) {
            const auto own = std::bit_cast<std::array<char, sizeof(T)>>(static_cast<T>(number));
            next = is_big_endian ? std::reverse_copy(own.begin(), own.end(), next)
                                 : std::copy(own.begin(), own.end(), next);
        }
        return bytes;
    }
    static std::string text(const std::vector<double>& numbers) {
        return fmt::format("{}\n", fmt::join(numbers, " "));
    }

    /// Reads each step as a run does, with one memo for them all.
    static std::vector<CellMesh> steps_of(const std::string& path,
                                          const geometry::WantedFields& wanted = {}) {
        const formats::DataFile file(path, true);
        const formats::ScannerPtr scanner = formats::field_format.scan(file);
        const auto memo = std::make_shared<Memo>();
        std::vector<CellMesh> steps;
        while (std::optional<formats::Step> step = scanner->next()) {
            std::vector<CellMesh> parts;
            for (formats::Extent& part : step->parts) {
                for (formats::Companion& one : part.companions)
                    one.hash =
                        hash_in_blocks(formats::DataFile(one.path, true).map(one.offset, one.length).view);
                part.memo = memo;
                part.lists_unread_fields = wanted.has_value();
                const Bytes bytes = formats::read_extent(part, formats::DataFile(part.path, true));
                parts.push_back(formats::field_format.read(part, bytes.view, wanted).as<CellMesh>());
            }
            steps.push_back(parts.size() == 1 ? parts[0]
                                              : geometry::join_meshes(parts, &memo->cache("join")));
        }
        return steps;
    }

    static std::string error_in(const std::string& path) {
        try {
            steps_of(path);
        } catch (const Error& error) {
            return error.report();
        }
        return "no error";
    }

    /// Each corner of each cell must have its position and its values, however the points are numbered.
    static void expect_step(const CellMesh& mesh, int step) {
        ASSERT_EQ(mesh.points.size(), point_count);
        ASSERT_EQ(mesh.cells->corners.size(), 8 * cell_count);
        const Field* velocity = mesh.find_field("U");
        const Field* pressure = mesh.find_field("p");
        ASSERT_TRUE(velocity != nullptr && pressure != nullptr);
        static const std::vector<double> expected = corners();
        std::vector<int> sources(point_count, -1);
        std::size_t wrong = 0;
        for (std::size_t at = 0; at < expected.size(); ++at) {
            const auto source = static_cast<int>(expected[at]);
            const std::size_t point = mesh.cells->corners[at];
            if (std::exchange(sources[point], source) == source) continue;
            const float* own = &velocity->values[3 * point];
            const bool is_right = mesh.position(point) == position_of(source) &&
                                  Vec3(own[0], own[1], own[2]) == velocity_of(source, step) &&
                                  pressure->values[point] == pressure_of(source, step);
            wrong += is_right ? 0 : 1;
        }
        EXPECT_EQ(wrong, 0);
    }

    /// The run has two steps, which must share their mesh. Fields that are not wanted must only be listed.
    static void expect_run(const std::string& path) {
        const std::vector<CellMesh> steps = steps_of(path);
        ASSERT_EQ(steps.size(), 2);
        expect_step(steps[0], 0);
        expect_step(steps[1], 1);
        EXPECT_TRUE(steps[0].points.is_same_array(steps[1].points));
        EXPECT_EQ(steps[0].cells, steps[1].cells);
        const CellMesh narrow = steps_of(path, std::vector<std::string>{"p"}).at(1);
        EXPECT_EQ(narrow.find_field("U"), nullptr);
        EXPECT_NE(narrow.find_field("p"), nullptr);
        ASSERT_EQ(narrow.unread_fields.size(), 1);
        EXPECT_EQ(narrow.unread_fields[0].name, "U");
        EXPECT_EQ(narrow.unread_fields[0].components.size(), 3);
    }
};

}  // namespace oscar::test
