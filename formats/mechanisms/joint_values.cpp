#include <algorithm>
#include <cmath>
#include <numbers>

#include "formats/mechanisms/joint_log.hpp"
#include "formats/mechanisms/pose_columns.hpp"
#include "formats/text/cells.hpp"

// The values of a joint log at a time, once its columns are matched.

namespace oscar::formats {

double JointLog::value(const Source& source, std::size_t step) const {
    const std::vector<TableColumn>& columns = table_->data().columns;
    const std::size_t row = table_->rows()[step];
    if (!source.joint_name.empty()) return value_by_joint_name(source.joint_name, row) * source.factor;
    return source.column < 0 ? 0 : columns[source.column].numbers[row] * source.factor;
}

/// The position of joint `name`, from the last row that names it among the rows with the time of `row`.
double JointLog::value_by_joint_name(const std::string& name, std::size_t row) const {
    const std::vector<TableColumn>& columns = table_->data().columns;
    const std::vector<double>& times = table_->raw_times();
    const double time = times[row];
    while (row > 0 && times[row - 1] == time) --row;
    double found = NAN;
    for (; row < times.size() && times[row] == time; ++row) {
        for (const auto& [names, positions] : name_position_columns_) {
            if (letters_and_digits(columns[names].words[row]) == name)
                found = columns[positions].numbers[row];
        }
    }
    return found;
}

std::vector<double> JointLog::values_at(const Track& track, std::size_t step) const {
    std::vector<double> v(track.sources.size());
    std::ranges::transform(track.sources, v.begin(),
                           [&](const Source& source) { return value(source, step); });
    if (!std::ranges::all_of(v, [](double component) { return std::isfinite(component); })) return {};
    if (v.size() == 1) return v;
    std::array<std::optional<double>, 4> components;
    for (std::size_t i = 0; i < components.size(); ++i) {
        if (track.sources[3 + i].column >= 0) components.at(i) = v[3 + i];
    }
    const glm::dvec4 parts = completed_quaternion(components);
    // Loggers write zeros while they know no rotation.
    if (parts == glm::dvec4(0)) return {};
    const Quat rotation = components != decltype(components){}
                              ? glm::normalize(Quat(parts[0], parts[1], parts[2], parts[3]))
                              : Quat(Vec3(v[7], v[8], v[9]));
    return track.joint_type == Mechanism::JointType::planar
               ? std::vector{v[0], v[1], 2 * std::atan2(rotation.z, rotation.w)}
               : pose_to_values({{v[0], v[1], v[2]}, rotation});
}

/// A cell may be empty, as where topics of different rates share a table. A track holds its first value
/// before its first complete step, and its last value after its last.
std::pair<std::size_t, std::size_t> JointLog::complete_steps_around(const Track& track,
                                                                    const Moment& moment) const {
    const std::size_t next = moment.step + (moment.fraction > 0 ? 1 : 0);
    if (!values_at(track, moment.step).empty() && !values_at(track, next).empty()) return {moment.step, next};
    const std::vector<std::size_t>& rows = table_->rows();
    if (track.steps_scanned > 0 &&
        (track.steps_scanned > rows.size() || rows[track.steps_scanned - 1] != track.last_row_scanned)) {
        track.complete_steps.clear();
        track.steps_scanned = 0;
    }
    const std::size_t complete_rows =
        rows.size() - (table_->is_open() && !name_position_columns_.empty() && rows.size() > 1 ? 1 : 0);
    for (; track.steps_scanned < complete_rows; ++track.steps_scanned) {
        if (!values_at(track, track.steps_scanned).empty())
            track.complete_steps.push_back(track.steps_scanned);
    }
    track.last_row_scanned = rows[track.steps_scanned - 1];
    if (track.complete_steps.empty()) return {moment.step, next};
    const auto later = std::ranges::upper_bound(track.complete_steps, moment.step);
    return {later == track.complete_steps.begin() ? *later : *(later - 1),
            later == track.complete_steps.end() ? *(later - 1) : *later};
}

std::vector<int> JointLog::apply(const Moment& moment, Mechanism::State& state) const {
    // On a stream, the rows of one time are complete only once the next time has begun.
    const std::size_t last = moment.step + (moment.fraction > 0 ? 1 : 0);
    if (!name_position_columns_.empty() && last + 1 == table_->times().size()) table_->pull();
    const std::vector<double>& times = table_->times();
    const double now = moment.fraction > 0
                           ? std::lerp(times[moment.step], times[moment.step + 1], moment.fraction)
                           : times[moment.step];
    std::vector<int> moved;
    for (const Track& track : tracks_) {
        const auto [before, after] = complete_steps_around(track, moment);
        const std::vector<double> from = values_at(track, before);
        std::vector<double> to = values_at(track, after);
        if (from.empty() || to.empty()) continue;
        const double fraction = after > before ? (now - times[before]) / (times[after] - times[before]) : 0;
        if (track.joint_type == Mechanism::JointType::continuous ||
            track.joint_type == Mechanism::JointType::planar)
            to.back() = from.back() + std::remainder(to.back() - from.back(), 2 * std::numbers::pi);
        std::vector<double>& values = state[track.link] = from;
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::lerp(from[i], to[i], fraction);
        if (track.joint_type == Mechanism::JointType::floating)
            values = pose_to_values(
                {{values[0], values[1], values[2]},
                 slerp({from[3], from[4], from[5], from[6]}, {to[3], to[4], to[5], to[6]}, fraction)});
        moved.push_back(track.link);
    }
    return moved;
}

}  // namespace oscar::formats
