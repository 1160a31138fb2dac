#include "liaisons/mechanisms/joint_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "base/notices.hpp"
#include "base/text.hpp"
#include "liaisons/mechanisms/joint_table.hpp"
#include "liaisons/text/cells.hpp"

namespace oscar {
namespace {

using Freedom = Mechanism::Freedom;

/// Unlike `plain_name`, it takes a slash for part of a path and not for the start of a unit.
std::string bare(std::string name) {
    std::erase(name, '/');
    return plain_name(name);
}

/// To radians or metres.
std::optional<double> factor_of(const std::string& unit) {
    using std::numbers::pi;
    static const std::map<std::string, double> factors{
        {"", 1},         {"rad", 1},        {"radian", 1},        {"radians", 1},        {"m", 1},
        {"-", 1},        {"deg", pi / 180}, {"degree", pi / 180}, {"degrees", pi / 180}, {"°", pi / 180},
        {"rev", 2 * pi}, {"turns", 2 * pi}, {"mrad", 1e-3},       {"mm", 1e-3},          {"cm", 1e-2},
        {"in", 0.0254},  {"inch", 0.0254}};
    const auto found = factors.find(lower_case(unit));
    return found != factors.end() ? std::optional(found->second) : std::nullopt;
}

/// Whether a column's name is the joint's with only such words around it as loggers add to a position.
bool names_position_of(const std::string& column, const std::string& joint) {
    const std::size_t at = column.rfind(joint);
    if (at == std::string::npos || joint.empty()) return false;
    const auto is_one_of = [](const std::string& text, std::initializer_list<const char*> words) {
        return std::ranges::count(words, text) > 0;
    };
    const std::string before = column.substr(0, at);
    std::string after = column.substr(at + joint.size());
    for (const std::string_view word : {"position", "pos", "angle", "q"}) {
        if (after.starts_with(word)) after.erase(0, word.size());
    }
    return is_one_of(after, {"", "rad", "deg", "m", "mm"}) &&
           (is_one_of(before, {"", "q", "qpos", "pos", "position", "angle", "joint", "jointpos"}) ||
            before.ends_with("jointstates") || before.ends_with("jointstate"));
}

/// Rates and loads are logged beside positions as a matter of course.
bool is_no_position(const std::string& column) {
    return column.find("pos") == std::string::npos &&
           std::ranges::any_of(
               std::array{"vel", "effort", "torque", "force", "acc", "current", "header", "stamp", "time"},
               [&](const char* word) { return column.find(word) != std::string::npos; });
}

std::string some_of(const std::vector<std::string>& names) {
    constexpr std::ptrdiff_t most = 10;
    return joined({names.begin(), names.begin() + std::min(std::ssize(names), most)}) +
           (std::ssize(names) > most ? " and more" : "");
}

}  // namespace

JointLog::JointLog(const Mechanism& mechanism, std::shared_ptr<TimedTable> table,
                   const std::vector<std::string>& columns, std::string path, Notices& notices)
    : table_(std::move(table)), path_(std::move(path)) {
    const TableData& data = table_->data();
    const auto names_a_joint = [&](const std::string& name) {
        return std::ranges::count(columns, name) > 0 || std::ranges::any_of(mechanism.joints, [&](int link) {
                   return names_position_of(bare(name), bare(mechanism.links[link].joint.name));
               });
    };
    const bool has_no_header = data.columns.back().name == std::to_string(data.columns.size() - 1);
    // A first column that happens to rise is no time if a joint needs it.
    if (const auto time = table_->time_column();
        time && (names_a_joint(data.columns[*time].name) ||
                 (has_no_header && columns.empty() && data.columns.size() == mechanism.driven().size())))
        table_->choose_time_column(std::nullopt);
    for (const TableColumn& column : data.columns) {
        const bool is_index =
            names_.empty() && !has_no_header && (column.name == "0" || column.name.starts_with("Unnamed"));
        names_.push_back(is_index || table_->time_column() == names_.size() || column.is_text ? ""
                                                                                              : column.name);
    }
    for (const auto& [name, position] : named_positions(data))
        names_[position] = data.columns[name].words.at(0);
    if (!columns.empty() || has_no_header) {
        match_by_place(mechanism, columns);
        if (columns.empty())
            notices.note(
                Error("this table has no header, so its columns are taken for the joints in the URDF's order")
                    .in_file(path_));
    }
    for (const int link : mechanism.joints) {
        const Mechanism::Joint& joint = mechanism.links[link].joint;
        std::vector<std::string> prefixes{bare(joint.name), bare(mechanism.links[link].name)};
        // A joint that carries all the rest is the robot's base.
        if (mechanism.links[link].parent == 0 &&
            std::ranges::count(mechanism.links, 0, &Mechanism::Link::parent) == 1)
            prefixes.insert(prefixes.end(), {"base", ""});
        if (!joint.has_one_value()) match_pose(mechanism, link, prefixes);
        if (joint.has_one_value() && columns.empty()) match_by_name(mechanism, link);
    }
    match_pose(mechanism, 0,
               {"base", "root", "baselink", "floatingbase", "body", bare(mechanism.links[0].name), ""});
    report(mechanism, notices);
    check_limits(mechanism, notices);
}

JointLog::Source JointLog::take(std::size_t column, const std::string& joint) {
    const TableData& data = table_->data();
    std::string unit = data.columns[column].unit;
    // What is left of `boom_m` is "m".
    std::string rest = bare(names_[column]);
    if (const std::size_t at = rest.rfind(bare(joint)); at != std::string::npos && !joint.empty())
        rest.erase(0, at + bare(joint).size());
    for (const char* ending : {"deg", "mm"}) {
        if (unit.empty() && rest.ends_with(ending)) unit = ending;
    }
    const std::optional<double> factor = factor_of(unit);
    if (!factor)
        throw Error(
            fmt::format("the column {} is in \"{}\", which is no unit of a joint", names_[column], unit))
            .in_file(path_)
            .hint("these are: rad, deg, rev, m, cm, mm, in");
    names_[column].clear();
    Source source{static_cast<int>(column), *factor};
    for (const auto& [name, position] : named_positions(data))
        source.name_column = position == column ? static_cast<int>(name) : source.name_column;
    return source;
}

void JointLog::match_by_place(const Mechanism& mechanism, const std::vector<std::string>& columns) {
    const std::vector<int> driven = mechanism.driven();
    std::vector<std::string> free = names_;
    std::erase(free, "");
    const std::vector<std::string>& wanted = columns.empty() ? free : columns;
    if (wanted.size() != driven.size()) {
        throw Error(fmt::format("the robot has {}, but {}", counted(driven.size(), "joint"),
                                columns.empty() ? "this table has no header and " +
                                                      counted(free.size(), "column") + " beside its time"
                                                : "`columns=` names " + std::to_string(columns.size())))
            .in_file(path_)
            .hint("a header with the joints' names, or `columns=`, says which is which");
    }
    for (std::size_t i = 0; i < driven.size(); ++i) {
        if (wanted[i].empty()) continue;
        const auto found = std::ranges::find(names_, wanted[i]);
        if (found == names_.end())
            throw Error("there is no column \"" + wanted[i] + "\"")
                .in_file(path_)
                .hint(did_you_mean(wanted[i], free));
        tracks_.push_back({driven[i],
                           mechanism.links[driven[i]].joint.freedom,
                           {take(found - names_.begin(), mechanism.links[driven[i]].joint.name)}});
    }
}

void JointLog::match_by_name(const Mechanism& mechanism, int link) {
    const Mechanism::Joint& joint = mechanism.links[link].joint;
    auto found = std::ranges::find(names_, joint.name);
    if (found == names_.end()) {
        found = std::ranges::find_if(names_, [&](const std::string& name) {
            return mechanism.link_of_joint(name) < 0 && names_position_of(bare(name), bare(joint.name));
        });
    }
    if (found == names_.end()) return;
    const Source source = take(found - names_.begin(), joint.name);
    if (joint.leader < 0) tracks_.push_back({link, joint.freedom, {source}});
}

void JointLog::match_pose(const Mechanism& mechanism, int link, const std::vector<std::string>& prefixes) {
    const auto find = [&](std::initializer_list<const char*> stems, const std::string& ending) {
        for (std::size_t column = 0; column < names_.size(); ++column) {
            for (const std::string& prefix : prefixes) {
                const std::string name = bare(names_[column]);
                const auto fits = [&](const char* stem) {
                    return name == fmt::format("{}{}{}", prefix, stem, ending) ||
                           name == fmt::format("{}pose{}{}", prefix, stem, ending);
                };
                if (mechanism.link_of_joint(names_[column]) < 0 && std::ranges::any_of(stems, fits))
                    return take(column, "");
            }
        }
        return Source();
    };
    Track track{link, mechanism.links[link].joint.freedom};
    for (const char* axis : {"x", "y", "z"})
        track.sources.push_back(find({"", "p", "t", "pos", "position", "translation"}, axis));
    for (const char* axis : {"w", "x", "y", "z"})
        track.sources.push_back(find({"q", "quat", "quaternion", "orientation", "ori", "rotation"}, axis));
    for (const char* angle : {"roll", "pitch", "yaw"})
        track.sources.push_back(find({"", "rpy", "orientation"}, angle));
    if (track.sources.back().column < 0) track.sources.back() = find({"theta", "heading", "angle"}, "");
    const auto is_there = [](const Source& source) { return source.column >= 0; };
    if (std::count_if(&track.sources[3], &track.sources[7], is_there) % 4 != 0)
        throw Error("a quaternion needs all of qx, qy, qz and qw").in_file(path_);
    if (std::ranges::any_of(track.sources, is_there)) tracks_.push_back(std::move(track));
}

void JointLog::report(const Mechanism& mechanism, Notices& notices) const {
    std::vector<std::string> strays = names_;
    std::erase_if(strays, [](const std::string& name) { return name.empty() || is_no_position(bare(name)); });
    std::vector<std::string> idle;
    for (const int link : mechanism.driven()) {
        if (std::ranges::count(tracks_, link, &Track::link) == 0)
            idle.push_back(mechanism.links[link].joint.name);
    }
    const std::string idle_joints = idle.empty() ? "" : "no column moves " + some_of(idle);
    if (tracks_.empty()) {
        throw Error("no column of this table is named after a joint: it has " + some_of(strays))
            .in_file(path_)
            .hint(idle_joints)
            .hint("`columns=`, before `motion=`, can name the column of each joint in turn");
    }
    if (strays.empty() && !idle.empty()) notices.note(Error(idle_joints).in_file(path_));
    if (strays.empty()) return;
    notices.warn(Error(fmt::format("the {} {} no joint",
                                   strays.size() == 1 ? "column " + strays[0] : "columns " + some_of(strays),
                                   strays.size() == 1 ? "matches" : "match"))
                     .in_file(path_)
                     .hint(did_you_mean(strays[0], idle))
                     .hint(idle_joints));
}

void JointLog::check_limits(const Mechanism& mechanism, Notices& notices) const {
    for (const Track& track : tracks_) {
        const Mechanism::Joint& joint = mechanism.links[track.link].joint;
        if (joint.limits.empty()) continue;
        Range seen;
        for (std::size_t step = 0; step < table_->rows().size(); ++step)
            seen.add(value(track.sources[0], step));
        const double slack = 0.02 * (joint.limits.high - joint.limits.low);
        if (seen.low >= joint.limits.low - slack && seen.high <= joint.limits.high + slack) continue;
        return notices.warn(
            Error(fmt::format("the joint \"{}\" goes from {:.4g} to {:.4g}, beyond its limits of {:.4g} to "
                              "{:.4g}, and is shown so",
                              joint.name, seen.low, seen.high, joint.limits.low, joint.limits.high))
                .in_file(path_)
                .hint(fmt::format("if the log is in {}, put `[{}]` after the names in its header",
                                  joint.turns() ? "degrees" : "millimetres", joint.turns() ? "deg" : "mm")));
    }
}

double JointLog::value(const Source& source, std::size_t step) const {
    const std::vector<TableColumn>& columns = table_->data().columns;
    const std::size_t row = table_->rows()[step];
    if (source.name_column >= 0 &&
        columns[source.name_column].words.at(row) != columns[source.name_column].words[0])
        return NAN;
    return source.column < 0 ? 0 : columns[source.column].numbers[row] * source.factor;
}

std::vector<double> JointLog::values_at(const Track& track, std::size_t step) const {
    std::vector<double> v(track.sources.size());
    std::ranges::transform(track.sources, v.begin(),
                           [&](const Source& source) { return value(source, step); });
    if (!std::ranges::all_of(v, [](double one) { return std::isfinite(one); })) return {};
    if (v.size() == 1) return v;
    const Quat turn = track.sources[3].column >= 0 ? glm::normalize(Quat(v[3], v[4], v[5], v[6]))
                                                   : Quat(Vec3(v[7], v[8], v[9]));
    return track.freedom == Freedom::planar ? std::vector{v[0], v[1], 2 * std::atan2(turn.z, turn.w)}
                                            : values_of({{v[0], v[1], v[2]}, turn});
}

std::vector<int> JointLog::apply(const Moment& moment, Mechanism::State& state) const {
    const std::vector<double>& times = table_->times();
    const double now = moment.fraction > 0
                           ? std::lerp(times[moment.step], times[moment.step + 1], moment.fraction)
                           : times[moment.step];
    std::vector<int> moved;
    for (const Track& track : tracks_) {
        // A cell may be empty, as where topics of different rates share a table.
        std::size_t before = moment.step;
        std::size_t after = moment.step + (moment.fraction > 0 ? 1 : 0);
        while (before > 0 && values_at(track, before).empty()) --before;
        while (after + 1 < times.size() && values_at(track, after).empty()) ++after;
        std::vector<double> from = values_at(track, before);
        std::vector<double> to = values_at(track, after);
        if (from.empty() && to.empty()) continue;
        if (from.empty() || to.empty()) from = to = from.empty() ? to : from;
        const double fraction = after > before ? (now - times[before]) / (times[after] - times[before]) : 0;
        if (track.freedom == Freedom::continuous || track.freedom == Freedom::planar)
            to.back() = from.back() + std::remainder(to.back() - from.back(), 2 * std::numbers::pi);
        std::vector<double>& values = state[track.link] = from;
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::lerp(from[i], to[i], fraction);
        if (track.freedom == Freedom::floating)
            values = values_of(
                {{values[0], values[1], values[2]},
                 slerp({from[3], from[4], from[5], from[6]}, {to[3], to[4], to[5], to[6]}, fraction)});
        moved.push_back(track.link);
    }
    return moved;
}

}  // namespace oscar
