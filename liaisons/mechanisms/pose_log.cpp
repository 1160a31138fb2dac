#include "liaisons/mechanisms/pose_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/file.hpp"
#include "base/notices.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "liaisons/text/cells.hpp"
#include "liaisons/text/clock_stamps.hpp"
#include "liaisons/text/lines.hpp"
#include "stage/data/run.hpp"
#include "stage/data/step_times.hpp"

namespace oscar {
namespace {

constexpr glm::ivec4 w_last{3, 0, 1, 2};
constexpr glm::ivec4 w_first{0, 1, 2, 3};

struct Layout {
    std::optional<std::size_t> time = 0;  ///< Without one, rows are counted.
    std::array<std::optional<std::size_t>, 3> position{1, 2, 3};
    bool has_unknown_rotation = false;
    std::vector<std::size_t> quaternion;  ///< In the order of the file.
    std::optional<glm::ivec4> places;
    std::size_t columns = 0;
    bool in_nanoseconds = false;
    std::optional<std::size_t> matrix;  ///< Where three rows of four start, as in KITTI's files.
    std::array<std::optional<std::size_t>, 3> angles;  ///< Roll, pitch and yaw.
    double angle_unit = 1;

    bool has_angles() const { return quaternion.empty() && (angles[0] || angles[1] || angles[2]); }
};

bool contains(const std::string& name, const char* part) {
    return name.find(part) != std::string::npos;
}

/// 0 for roll, 1 for pitch, 2 for yaw, and 3 for anything else.
std::size_t angle_named(std::string name) {
    if (name.ends_with("deg") || name.ends_with("rad")) name.resize(name.size() - 3);
    if (name == "theta") return 2;
    constexpr std::array endings{"roll", "pitch", "yaw"};
    return std::ranges::find_if(endings, [&](const char* ending) { return name.ends_with(ending); }) -
           endings.begin();
}

bool is_unit(std::string_view cell) {
    return cell.starts_with('[') || cell.starts_with('(');
}

/// Whether the heading of an angle says so, or a unit that stands apart behind it.
bool has_degrees(const Cells& cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const std::string heading =
            lower_case(cells[i]) +
            (i + 1 < cells.size() && is_unit(cells[i + 1]) ? lower_case(cells[i + 1]) : "");
        if (angle_named(plain_name(cells[i])) < 3 && (contains(heading, "deg") || contains(heading, "°")))
            return true;
    }
    return false;
}

/// Nothing unless the names include an x and a y, and either a rotation or a time and a z.
std::optional<Layout> layout_from_names(Cells cells) {
    const bool is_in_degrees = has_degrees(cells);
    std::erase_if(cells, is_unit);
    // Beside those that end as a quaternion's parts do, `quality` is none.
    const auto ends_as_a_part = [](const std::string& name) {
        return name.find_last_of("wxyz0123") + 1 == name.size();
    };
    const auto is_surely_a_part = [&](std::string_view cell) {
        const std::string name = plain_name(cell);
        return name.size() == 2 && name[0] == 'q' && ends_as_a_part(name);
    };
    const bool has_sure_parts = std::ranges::count_if(cells, is_surely_a_part) == 4;
    Layout layout{.position = {}, .columns = cells.size()};
    std::optional<std::size_t> time;
    std::string axes_found;
    std::string quaternion_parts;
    for (std::size_t column = 0; column < cells.size(); ++column) {
        const std::string name = plain_name(cells[column]);
        if (name.empty()) continue;
        const char last = name.back();
        const std::string stem = name.substr(0, name.size() - 1);
        if (!time &&
            (name == "t" || contains(name, "time") || contains(name, "stamp") || name.starts_with("sec"))) {
            time = column;
            layout.in_nanoseconds = contains(lower_case(cells[column]), "[ns]");
        } else if (const std::size_t axis = angle_named(name); axis < 3) {
            layout.angles.at(axis) = layout.angles.at(axis).value_or(column);
            if (is_in_degrees) layout.angle_unit = glm::radians(1.0);
        } else if (name[0] == 'q' || name == "w" || contains(name, "quat") || contains(name, "orient")) {
            if (quaternion_parts.size() == 4 || (has_sure_parts && !is_surely_a_part(name))) continue;
            quaternion_parts += last;
            layout.quaternion.push_back(column);
        } else if (name == "rx" || name == "rotx") {
            layout.has_unknown_rotation = true;
        } else if (last >= 'x' && axes_found.find(last) == std::string::npos &&
                   (stem.empty() || stem == "t" || stem[0] == 'p' || contains(stem, "pos") ||
                    contains(stem, "trans"))) {
            axes_found += last;
            layout.position[last - 'x'] = column;
            layout.in_nanoseconds = layout.in_nanoseconds || stem == "prsr";  // EuRoC
        }
    }
    // Any table may have an x and a y, so what lacks a time or a z must have a rotation.
    const bool has_rotation = quaternion_parts.size() == 4 || layout.angles[2];
    if (!layout.position[0] || !layout.position[1] || (!(time && layout.position[2]) && !has_rotation))
        return std::nullopt;
    layout.time = time;
    if (quaternion_parts == "0123") quaternion_parts = "wxyz";
    if (quaternion_parts.size() == 4 &&
        std::is_permutation(quaternion_parts.begin(), quaternion_parts.end(), "wxyz")) {
        const auto place = [&](char part) { return quaternion_parts.find(part); };
        layout.places = glm::ivec4(place('w'), place('x'), place('y'), place('z'));
    } else if (quaternion_parts.size() < 4) {
        layout.quaternion.clear();
        if (layout.has_angles()) layout.places = w_first;
        if (cells.size() == 8 && layout.position[2] == 3 && !layout.has_angles())
            layout.quaternion = {4, 5, 6, 7};
    }
    return layout;
}

Layout layout_from_count(std::size_t columns, const Line& line) {
    if (columns == 4) return {.columns = columns};
    if (columns == 12 || columns == 13) {
        const std::size_t first = columns - 12;
        return {.time = first > 0 ? std::optional<std::size_t>(0) : std::nullopt,
                .position = {first + 3, first + 7, first + 11},
                .places = w_first,
                .columns = columns,
                .matrix = first};
    }
    if (columns == 8) return {.quaternion = {4, 5, 6, 7}, .places = w_last, .columns = columns};
    throw line
        .error(fmt::format("this row has {}, and there is no header to say what they are",
                           counted(columns, "column")))
        .hint(
            "a row is `t x y z qx qy qz qw`, `t x y z` or KITTI's 12 numbers; a header line with such names "
            "allows any order");
}

class PoseReader final : public PoseSource {
public:
    PoseReader(FileSequence files, bool is_stream, Notices& notices)
        : files_(std::move(files)), is_stream_(is_stream), notices_(notices) {}

    const PoseLog& log() override {
        if (!log_.times.empty()) return log_;
        while (read_row() && !is_stream_) {
        }
        if (stamps_.empty())
            throw Error("this file holds no poses").in_file(path_).hint("a row is `t x y z qx qy qz qw`");
        log_.places = layout_.places;
        log_.has_stated_quaternions = !layout_.quaternion.empty();
        log_.is_kitti = layout_.matrix.has_value();
        log_.counts_frames = !layout_.time || (log_.is_kitti && stamps_.back() == std::floor(stamps_.back()));
        if (layout_.has_unknown_rotation && log_.quaternions.empty())
            notices_.warn(Error("rx, ry and rz may be angles or a rotation vector, so they are left out")
                              .in_file(path_)
                              .hint("if they are angles, call them roll, pitch and yaw"));
        first_stamp_ = *std::min_element(stamps_.begin(), stamps_.end());
        log_.clock_start = -seconds_at(0);
        is_stream_ ? void(time_newest_row()) : put_in_order();
        return log_;
    }
    bool is_open() const override { return is_stream_ && !has_ended_; }
    bool pull() override {
        log();
        while (read_row()) {
            if (time_newest_row()) return true;
        }
        return false;
    }

    bool is_plainly_poses() { return read_row() && (has_names_ || !log_.quaternions.empty()); }

private:
    bool read_row() {
        const std::size_t known = stamps_.size();
        while (stamps_.size() == known && !has_ended_) {
            if (lines_ && lines_->next()) {
                if (!trimmed(lines_->line().text).empty()) take(lines_->line());
                continue;
            }
            lines_.reset();
            file_ = files_(files_opened_++);
            has_ended_ = !file_;
            if (!file_) break;
            path_ = file_->path;
            lines_.emplace(*file_);
        }
        return stamps_.size() > known;
    }

    /// On a stream this waits, so it is asked only of a row that is faulty.
    bool is_at_last_row() const {
        constexpr std::uint64_t most_blanks = 4096;
        return !stamps_.empty() && trimmed(file_->read_some(lines_->end(), most_blanks)).empty();
    }

    void take(const Line& line) {
        const std::string_view text = trimmed(line.text);
        const std::size_t content = text.find_first_not_of("#%/!");
        const Cells cells = split_cells(text.substr(std::min(content, text.size())));
        const auto numbers = std::count_if(cells.begin(), cells.end(),
                                           [](auto cell) { return number_in_cell(cell).has_value(); });
        if (content > 0 || (stamps_.empty() && numbers < 4) || numbers == 0) {
            const auto named = layout_from_names(cells);
            if (named && stamps_.empty()) layout_ = *named;
            has_names_ = has_names_ || named;
            const bool is_harmless =
                content > 0 || stamps_.empty() || named || line.number == 1 || cells.empty();
            if (!is_harmless) throw not_a_number(cells[0]).at(line.locate(cells[0]));
            return;
        }
        if (layout_.columns == 0) layout_ = layout_from_count(cells.size(), line);
        if ((cells.size() < layout_.columns || !number_in_cell(cells.back())) && is_at_last_row())
            return notices_.warn(line.error("the last row is cut short, so it is left out"));
        if (cells.size() != layout_.columns) {
            throw line.error(
                fmt::format("this row has {}, not {}", counted(cells.size(), "column"), layout_.columns));
        }
        add_row(cells, line);
    }

    void add_row(const Cells& cells, const Line& line) {
        const auto number = [&](std::size_t column) {
            const double value = number_in_cell(cells[column]).value_or(NAN);
            return std::isfinite(value) ? value : line.number_in(cells[column]);
        };
        if (const auto& at = layout_.quaternion; !at.empty()) {
            const glm::dvec4 parts(number(at[0]), number(at[1]), number(at[2]), number(at[3]));
            if (const double length = glm::length(parts); std::abs(length - 1) > 0.1) {
                Error problem = line.error(
                    fmt::format("these four are no rotation: their length is {:.3g}, not 1", length),
                    cells[at[0]]);
                if (!is_at_last_row())
                    throw std::move(problem).hint("the columns may not be `t x y z qx qy qz qw`");
                return notices_.warn(line.error("the last row is cut short, so it is left out"));
            }
            log_.quaternions.push_back(parts);
        }
        if (const auto first = layout_.matrix) {
            Mat3 turn;
            for (int i = 0; i < 9; ++i) turn[i % 3][i / 3] = number(*first + i + i / 3);
            const Mat3 skew = glm::transpose(turn) * turn - Mat3(1);
            if (!(glm::length(skew[0]) + glm::length(skew[1]) + glm::length(skew[2]) < 0.1) ||
                glm::determinant(turn) < 0)
                throw line.error("this row is no rotation beside a shift")
                    .hint("KITTI's rows are a 3 by 4 matrix; a header line can name other columns");
            add_rotation(glm::quat_cast(turn));
        }
        if (layout_.has_angles()) {
            Vec3 angles(0);
            for (int axis = 0; axis < 3; ++axis) {
                if (const auto column = layout_.angles.at(axis))
                    angles[axis] = number(*column) * layout_.angle_unit;
            }
            if (std::max({std::abs(angles.x), std::abs(angles.y)}) > 7)
                notices_.warn(Error("roll, pitch and yaw are taken for radians, but look like degrees")
                                  .in_file(path_)
                                  .hint("put `[deg]` after their names"));
            add_rotation(Quat(angles));
        }
        stamps_.push_back(layout_.time ? stamp_in(cells[*layout_.time], number(*layout_.time))
                                       : static_cast<long double>(stamps_.size()));
        Vec3& place = log_.positions.emplace_back(0);
        for (int axis = 0; axis < 3; ++axis) {
            if (const auto column = layout_.position.at(axis)) place[axis] = number(*column);
        }
    }

    void add_rotation(const Quat& turn) { log_.quaternions.emplace_back(turn.w, turn.x, turn.y, turn.z); }

    double seconds_at(long double stamp) const {
        if (first_stamp_ < 1e8L && !layout_.in_nanoseconds) return static_cast<double>(stamp);
        return static_cast<double>((stamp - first_stamp_) /
                                   (layout_.in_nanoseconds ? 1e9L : stamps_per_second(first_stamp_)));
    }

    /// False if the row only repeats a time, and is dropped.
    bool time_newest_row() {
        std::string repair;
        const std::optional<double> time = clock_.time_of(seconds_at(stamps_.back()), std::nullopt, repair);
        if (!repair.empty()) notices_.warn(Error(repair).in_file(path_));
        if (time) log_.times.push_back(*time);
        log_.positions.resize(log_.times.size());
        if (!log_.quaternions.empty()) log_.quaternions.resize(log_.times.size());
        return time.has_value();
    }

    void put_in_order() {
        std::vector<double> times(stamps_.size());
        std::transform(stamps_.begin(), stamps_.end(), times.begin(),
                       [&](long double stamp) { return seconds_at(stamp); });
        StepOrder order = order_steps(times);
        if (!order.repair.empty()) notices_.warn(Error(order.repair).in_file(path_));
        const auto keep = [&](auto& items) {
            if (items.empty()) return;
            for (std::size_t i = 0; i < order.kept.size(); ++i) items[i] = items[order.kept[i]];
            items.resize(order.kept.size());
        };
        keep(log_.positions);
        keep(log_.quaternions);
        log_.times = std::move(order.times);
    }

    FileSequence files_;
    bool is_stream_;
    Notices& notices_;
    std::size_t files_opened_ = 0;
    std::optional<DataFile> file_;
    std::optional<LineStream> lines_;
    std::string path_;
    bool has_ended_ = false;
    bool has_names_ = false;
    long double first_stamp_ = 0;
    StreamClock clock_;
    Layout layout_;
    std::vector<long double> stamps_;
    PoseLog log_;
};

}  // namespace

std::shared_ptr<PoseSource> read_poses(FileSequence files, bool is_stream, Notices& notices) {
    return std::make_shared<PoseReader>(std::move(files), is_stream, notices);
}

bool holds_poses(const DataFile& file) {
    Notices unheard([](const std::string&) {});
    try {
        return PoseReader([&](std::size_t index) { return index == 0 ? std::optional(file) : std::nullopt; },
                          true, unheard)
            .is_plainly_poses();
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;
        return false;
    }
}

Quat PoseLog::rotation(std::size_t row, std::optional<QuaternionOrder> order) const {
    std::optional<glm::ivec4> at = places;
    if (order && has_stated_quaternions) at = *order == QuaternionOrder::wxyz ? w_first : w_last;
    if (!at) {
        throw Error("the header does not say which of the quaternion's columns is w")
            .hint("put `quaternion_order= \"xyzw\"` or \"wxyz\" before `file=`");
    }
    const glm::dvec4& parts = quaternions[row];
    return glm::normalize(Quat(parts[(*at)[0]], parts[(*at)[1]], parts[(*at)[2]], parts[(*at)[3]]));
}

}  // namespace oscar
