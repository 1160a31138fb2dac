#include "formats/mechanisms/pose_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/notices.hpp"
#include "base/text.hpp"
#include "formats/mechanisms/pose_columns.hpp"
#include "formats/tables/timed_table.hpp"

namespace oscar::formats {
namespace {

/// The poses in the rows of a table, at that table's times.
class PoseReader final : public PoseSource {
public:
    PoseReader(FileSequence files, bool is_stream, Notices& notices)
        : table_(std::move(files), is_stream, notices), notices_(notices) {}

    const PoseLog& log() override {
        if (!log_.times.empty()) return log_;
        choose_columns();
        do {
            read_new_rows();
        } while (log_.times.empty() && table_.pull());
        if (log_.times.empty())
            throw Error("this file holds no poses").in_file(path()).hint("a row is `t x y z qx qy qz qw`");
        const std::string unit = table_.time_unit();
        log_.counts_frames =
            unit == "row" || unit == "step" ||
            (log_.is_kitti && unit.empty() && log_.times.back() == std::floor(log_.times.back()));
        report_rotation_issues();
        return log_;
    }
    bool is_open() const override { return table_.is_open(); }
    bool pull() override {
        const std::size_t known = log().times.size();
        while (log_.times.size() == known && table_.pull()) read_new_rows();
        return log_.times.size() > known;
    }

    /// Any table may have an x and a y, so a table without a time or a z must have a rotation to count.
    bool looks_like_poses() {
        choose_columns();
        const bool has_pose = add_pose(0);
        if (!has_names_) return has_pose && columns_.has_rotation();
        const bool has_time =
            columns_.time && time_name_rank(table_.data().columns[*columns_.time].name) != 1;
        return (has_time && columns_.position[2] && columns_.is_position_certain) ||
               !columns_.quaternion.empty() || !columns_.matrix.empty() || columns_.angles[2];
    }

private:
    std::string path() const { return table_.locate(0).file; }

    void choose_columns() {
        const TableData& data = table_.data();
        std::optional<PoseColumns> found;
        try {
            found = PoseColumns::by_names(data);
        } catch (Error& error) {
            error.location.file = path();
            throw;
        }
        has_names_ = found.has_value();
        if (!found) found = PoseColumns::by_count(data);
        if (!found)
            throw Error(fmt::format("this row has {}, and there is no header to say what they are",
                                    counted(data.columns.size(), "column")))
                .at(table_.locate(0))
                .hint(
                    "a row is `t x y z qx qy qz qw`, `t x y z` or KITTI's 12 numbers; a header line with "
                    "such "
                    "names allows any order");
        columns_ = std::move(*found);
        table_.choose_time_column(columns_.time);
        log_.quaternion_indices = columns_.quaternion_indices;
        log_.has_explicit_quaternions = !columns_.quaternion.empty();
        log_.is_kitti = columns_.is_kitti;
    }

    void read_new_rows() {
        const std::vector<double>& times = table_.times();
        const double in_seconds = seconds_in_unit(table_.time_unit()).value_or(1);
        log_.clock_origin = table_.clock_origin();
        std::vector<std::size_t> empty_rows;
        for (; steps_read_ < times.size(); ++steps_read_) {
            const std::size_t row = table_.rows()[steps_read_];
            if (!add_pose(row)) {
                empty_rows.push_back(row);
                continue;
            }
            // Dividing keeps 300 ms the same number as 0.3 s.
            const double time = times[steps_read_];
            log_.times.push_back(in_seconds < 1 ? time / std::round(1 / in_seconds) : time * in_seconds);
        }
        if (empty_rows.empty() || std::exchange(has_warned_of_gaps_, true)) return;
        notices_.warn(Diagnostic(fmt::format("this row lacks a number of its pose, so it is left out{}",
                                             empty_rows.size() > 1
                                                 ? fmt::format(", as are {} more", empty_rows.size() - 1)
                                                 : (is_open() ? ", as are any more" : "")))
                          .at(table_.locate(empty_rows[0])));
    }

    /// False if the row lacks a number.
    bool add_pose(std::size_t row) {
        const Vec3 position = vector_in(columns_.position, row);
        const glm::dvec4 rotation = columns_.has_rotation() ? rotation_in(row) : glm::dvec4(0);
        if (!std::isfinite(position.x + position.y + position.z) || !std::isfinite(glm::length(rotation)))
            return false;
        log_.positions.push_back(position);
        if (columns_.has_rotation()) log_.quaternions.push_back(rotation);
        return true;
    }

    double number(std::size_t column, std::size_t row) { return table_.data().columns[column].numbers[row]; }

    Vec3 vector_in(const PoseColumns::Sources& sources, std::size_t row) {
        Vec3 numbers(0);
        for (int axis = 0; axis < 3; ++axis) {
            if (const auto& source = sources.at(axis))
                numbers[axis] = number(source->column, row) * source->factor;
        }
        return numbers;
    }

    glm::dvec4 rotation_in(std::size_t row) {
        if (!columns_.quaternion.empty() || columns_.has_partial_quaternion()) return quaternion_in(row);
        const Quat rotation = columns_.has_angles() ? Quat(angles_in(row)) : glm::quat_cast(matrix_in(row));
        return {rotation.w, rotation.x, rotation.y, rotation.z};
    }

    glm::dvec4 quaternion_in(std::size_t row) {
        const bool is_complete = !columns_.quaternion.empty();
        std::array<std::optional<double>, 4> given;
        for (std::size_t i = 0; i < given.size(); ++i) {
            if (const auto column = is_complete ? columns_.quaternion[i] : columns_.partial_quaternion.at(i))
                given.at(i) = number(*column, row);
        }
        const glm::dvec4 parts = completed_quaternion(given);
        // With components missing, only the length can show that they were not 0, so the test is stricter.
        if (const double length = glm::length(parts); std::abs(length - 1) > (is_complete ? 0.1 : 0.002))
            throw Error(
                fmt::format("this row's quaternion is no rotation: its length is {:.3g}, not 1", length))
                .at(table_.locate(row))
                .hint(is_complete ? "the columns may not be `t x y z qx qy qz qw`"
                                  : "the header lacks one of qx, qy, qz and qw");
        return parts;
    }

    Mat3 matrix_in(std::size_t row) {
        Mat3 rotation;
        for (int i = 0; i < 9; ++i) rotation[i % 3][i / 3] = number(columns_.matrix[i], row);
        const Mat3 skew = glm::transpose(rotation) * rotation - Mat3(1);
        const double error = glm::length(skew[0]) + glm::length(skew[1]) + glm::length(skew[2]);
        if (error >= 0.1 || glm::determinant(rotation) < 0)
            throw Error("this row is no rotation beside a shift")
                .at(table_.locate(row))
                .hint("KITTI's rows are a 3 by 4 matrix; a header line can name other columns");
        return std::isfinite(error) ? rotation : Mat3(1) * error;
    }

    Vec3 angles_in(std::size_t row) {
        const Vec3 angles = vector_in(columns_.angles, row);
        // Yaw may accumulate whole turns, but should not make a whole turn between two rows.
        const double yaw_change = std::abs(angles.z - std::exchange(last_yaw_, angles.z).value_or(angles.z));
        if (std::max({std::abs(angles.x), std::abs(angles.y), yaw_change}) > 7)
            notices_.warn(Diagnostic("roll, pitch and yaw are taken for radians, but look like degrees")
                              .in_file(path())
                              .hint("put `[deg]` after their names"));
        return angles;
    }

    void report_rotation_issues() {
        if (columns_.has_partial_quaternion() && !columns_.partial_quaternion[0])
            notices_.note(
                Diagnostic("the quaternion has no qw, so that is worked out from its unit length, and "
                           "taken to be positive")
                    .in_file(path()));
        if (columns_.ambiguous_names.empty()) return;
        notices_.warn(
            Diagnostic(
                fmt::format("the header does not say what kind of rotation is in {}, so it is left out",
                            joined(columns_.ambiguous_names)))
                .in_file(path())
                .hint("call angles roll, pitch and yaw, and a quaternion qx, qy, qz and qw"));
    }

    TimedTable table_;
    Notices& notices_;
    PoseColumns columns_;
    bool has_names_ = false;
    bool has_warned_of_gaps_ = false;
    std::size_t steps_read_ = 0;
    std::optional<double> last_yaw_;
    PoseLog log_;
};

}  // namespace

std::shared_ptr<PoseSource> read_poses(FileSequence files, bool is_stream, Notices& notices) {
    return std::make_shared<PoseReader>(std::move(files), is_stream, notices);
}

bool is_pose_log(const DataFile& file) {
    Notices silent;
    try {
        return PoseReader([&](std::size_t index) { return index == 0 ? std::optional(file) : std::nullopt; },
                          true, silent)
            .looks_like_poses();
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;
        return false;
    }
}

Quat PoseLog::rotation(std::size_t row, std::optional<QuaternionOrder> order) const {
    std::optional<glm::ivec4> indices = quaternion_indices;
    if (order && has_explicit_quaternions)
        indices = *order == QuaternionOrder::wxyz ? wxyz_indices : xyzw_indices;
    if (!indices) {
        throw Error("the header does not say which of the quaternion's columns is w")
            .hint("put `quaternion_order= \"xyzw\"` or \"wxyz\" before `file=`");
    }
    const glm::dvec4& parts = quaternions[row];
    return glm::normalize(
        Quat(parts[(*indices)[0]], parts[(*indices)[1]], parts[(*indices)[2]], parts[(*indices)[3]]));
}

}  // namespace oscar::formats
