#include "formats/mechanisms/joint_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/notices.hpp"
#include "base/text.hpp"
#include "formats/mechanisms/joint_table.hpp"
#include "formats/mechanisms/pose_columns.hpp"
#include "formats/text/cells.hpp"

namespace oscar::formats {
namespace {

/// The joint names that a column may stand for, longest first: its name in letters and digits, with and
/// without the prefixes and suffixes that loggers add to a joint's position.
std::vector<std::string> candidate_joint_names(const std::string& column) {
    std::vector<std::string> names{letters_and_digits(column)};
    const auto strip = [&](std::initializer_list<std::string_view> words, bool at_end) {
        for (const std::string& name : std::vector(names)) {
            for (const std::string_view word : words) {
                if (name.size() > word.size() && (at_end ? name.ends_with(word) : name.starts_with(word)))
                    names.push_back(name.substr(at_end ? 0 : word.size(), name.size() - word.size()));
            }
        }
    };
    for (const std::string_view topic : {"jointstates", "jointstate"}) {
        if (const std::size_t at = names[0].rfind(topic); at != std::string::npos)
            names.push_back(names[0].substr(at + topic.size()));
    }
    strip({"q", "qpos", "pos", "position", "angle", "joint", "jointpos"}, false);
    strip({"rad", "deg", "m", "mm", "cm"}, true);
    strip({"position", "pos", "angle", "q"}, true);
    std::ranges::stable_sort(names, std::greater(), &std::string::size);
    std::erase(names, "");
    return names;
}

/// Velocities, efforts and times are routinely logged beside positions, so they deserve no warning.
bool is_non_position_column(const std::string& column) {
    return column.find("pos") == std::string::npos &&
           std::ranges::any_of(
               std::array{"vel", "effort", "torque", "force", "acc", "current", "header", "stamp", "time"},
               [&](const char* word) { return column.find(word) != std::string::npos; });
}

std::string abbreviated_list(const std::vector<std::string>& names) {
    constexpr std::ptrdiff_t max_listed = 10;
    return joined({names.begin(), names.begin() + std::min(std::ssize(names), max_listed)}) +
           (std::ssize(names) > max_listed ? " and more" : "");
}

}  // namespace

JointLog::JointLog(const Mechanism& mechanism, std::shared_ptr<TimedTable> table,
                   const std::vector<std::string>& columns, std::string path, Notices& notices)
    : table_(std::move(table)), path_(std::move(path)) {
    const TableData& data = table_->data();
    const bool has_no_header = data.columns.back().name == std::to_string(data.columns.size() - 1);
    choose_time(mechanism, columns, !has_no_header);
    for (const TableColumn& column : data.columns) {
        const bool is_index =
            names_.empty() && !has_no_header && (column.name == "0" || column.name.starts_with("Unnamed"));
        names_.push_back(is_index || table_->is_time_column(names_.size()) || column.is_text ? ""
                                                                                             : column.name);
    }
    name_position_columns_ = name_position_columns(data);
    if (!name_position_columns_.empty() && table_->is_open()) table_->expect_repeated_times();
    for (const auto& [name, position] : name_position_columns_) names_[position].clear();
    if (name_position_columns_.empty() && (!columns.empty() || has_no_header)) {
        match_by_order(mechanism, columns);
        if (columns.empty())
            notices.note(
                Diagnostic(
                    "this table has no header, so its columns are taken for the joints in the URDF's order")
                    .in_file(path_));
    }
    if (columns.empty()) match_by_name(mechanism);
    for (const int link : mechanism.joints) {
        const Mechanism::Joint& joint = mechanism.links[link].joint;
        if (joint.has_one_value()) continue;
        std::vector<std::string> prefixes{letters_and_digits(joint.name),
                                          letters_and_digits(mechanism.links[link].name)};
        // A joint that carries all the rest is the robot's base.
        if (mechanism.links[link].parent == 0 &&
            std::ranges::count(mechanism.links, 0, &Mechanism::Link::parent) == 1)
            prefixes.insert(prefixes.end(), {"base", ""});
        match_pose(mechanism, link, prefixes, notices);
    }
    match_pose(
        mechanism, 0,
        {"base", "root", "baselink", "floatingbase", "body", letters_and_digits(mechanism.links[0].name), ""},
        notices);
    if (!name_position_columns_.empty()) match_in_rows(mechanism, columns);
    report_unmatched(mechanism, notices);
    check_limits(mechanism, notices);
}

/// A first column that happens to ascend is not taken for time if a joint or the base needs it.
void JointLog::choose_time(const Mechanism& mechanism, const std::vector<std::string>& columns,
                           bool has_header) {
    const TableData& data = table_->data();
    const std::optional<std::size_t> time = table_->time_column();
    if (!time) return;
    const std::string& name = data.columns[*time].name;
    const std::vector<std::string> candidates = candidate_joint_names(name);
    const bool is_joint_column =
        std::ranges::count(columns, name) > 0 ||
        (has_header && std::ranges::any_of(mechanism.joints, [&](int link) {
             return std::ranges::count(candidates, letters_and_digits(mechanism.links[link].joint.name)) > 0;
         }));
    const bool is_base_column = name.ends_with('x') && data.index_of(name.substr(0, name.size() - 1) + "y");
    if (is_joint_column || is_base_column ||
        (!has_header && columns.empty() && data.columns.size() == mechanism.driven_links().size()))
        table_->choose_time_column(std::nullopt);
    if (!table_->is_open()) table_->warn_of_guessed_time();
}

JointLog::Source JointLog::claim_column(std::size_t column, const std::string& joint) {
    const TableData& data = table_->data();
    std::string unit = data.columns[column].unit;
    // The text after the joint's name may be a unit: `boom_mm` leaves "mm".
    std::string rest = letters_and_digits(names_[column]);
    const std::string joint_letters = letters_and_digits(joint);
    if (const std::size_t at = rest.rfind(joint_letters); at != std::string::npos && !joint_letters.empty())
        rest.erase(0, at + joint_letters.size());
    for (const char* ending : {"deg", "mm", "cm"}) {
        if (unit.empty() && rest.ends_with(ending)) unit = ending;
    }
    const std::optional<double> factor = si_factor_of(unit);
    if (!factor)
        throw Error(
            fmt::format("the column {} is in \"{}\", which is no unit of a joint", names_[column], unit))
            .in_file(path_)
            .hint("these are: rad, deg, rev, m, cm, mm, in");
    names_[column].clear();
    return {static_cast<int>(column), *factor};
}

void JointLog::match_by_order(const Mechanism& mechanism, const std::vector<std::string>& columns) {
    const std::vector<int> driven = mechanism.driven_links();
    std::vector<std::string> unclaimed = names_;
    std::erase(unclaimed, "");
    const std::vector<std::string>& wanted = columns.empty() ? unclaimed : columns;
    if (wanted.size() != driven.size()) {
        throw Error(fmt::format("the robot has {}, but {}", counted(driven.size(), "joint"),
                                columns.empty() ? "this table has no header and " +
                                                      counted(unclaimed.size(), "column") + " beside its time"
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
                .hint(did_you_mean(wanted[i], unclaimed));
        tracks_.push_back({driven[i],
                           mechanism.links[driven[i]].joint.type,
                           {claim_column(found - names_.begin(), mechanism.links[driven[i]].joint.name)}});
    }
}

/// For a stream or a TABLE whose rows name their joints, so that any joint may appear later. Names that match
/// no joint are appended to `names_`, to be reported.
void JointLog::match_in_rows(const Mechanism& mechanism, const std::vector<std::string>& columns) {
    const TableData& data = table_->data();
    std::map<std::string, std::string> unmatched;
    for (const auto& [name, position] : name_position_columns_) {
        for (const std::string& word : data.columns[name].words) unmatched[letters_and_digits(word)] = word;
    }
    const std::size_t position = name_position_columns_[0].second;
    names_[position] = data.columns[position].name;
    Source source = claim_column(position, "");
    const std::vector<int> driven = mechanism.driven_links();
    for (std::size_t i = 0; i < driven.size(); ++i) {
        const Mechanism::Joint& joint = mechanism.links[driven[i]].joint;
        source.joint_name = letters_and_digits(i < columns.size() ? columns[i] : joint.name);
        unmatched.erase(source.joint_name);
        if (!source.joint_name.empty()) tracks_.push_back({driven[i], joint.type, {source}});
    }
    for (const auto& [letters, word] : unmatched) {
        if (mechanism.link_of_joint(word) < 0) names_.push_back(word);
    }
}

/// Exact names are matched first, then names that differ in case, punctuation, prefix or suffix.
void JointLog::match_by_name(const Mechanism& mechanism) {
    std::map<std::string, int> exact;
    std::multimap<std::string, int> loose;
    for (const int link : mechanism.joints) {
        const Mechanism::Joint& joint = mechanism.links[link].joint;
        if (!joint.has_one_value()) continue;
        exact[joint.name] = link;
        loose.emplace(letters_and_digits(joint.name), link);
    }
    std::set<int> matched;
    const auto match = [&](std::size_t column, int link) {
        if (names_[column].empty() || !matched.insert(link).second) return;
        const Mechanism::Joint& joint = mechanism.links[link].joint;
        const Source source = claim_column(column, joint.name);
        if (joint.leader < 0) tracks_.push_back({link, joint.type, {source}});
    };
    for (std::size_t column = 0; column < names_.size(); ++column) {
        if (const auto found = exact.find(names_[column]); found != exact.end()) match(column, found->second);
    }
    for (std::size_t column = 0; column < names_.size(); ++column) {
        for (const std::string& name : candidate_joint_names(names_[column])) {
            const auto [first, last] = loose.equal_range(name);
            for (auto at = first; at != last; ++at) match(column, at->second);
            if (first != last) break;
        }
    }
}

void JointLog::match_pose(const Mechanism& mechanism, int link, const std::vector<std::string>& prefixes,
                          Notices& notices) {
    std::map<std::string, std::size_t> unclaimed;
    for (std::size_t column = 0; column < names_.size(); ++column) {
        if (!names_[column].empty()) unclaimed.emplace(letters_and_digits(names_[column]), column);
    }
    const auto find = [&](std::initializer_list<const char*> stems, const std::string& ending) {
        std::size_t first = names_.size();
        for (const std::string& prefix : prefixes) {
            for (const char* stem : stems) {
                for (const char* unit : {"", "m", "mm", "cm", "rad", "deg"}) {
                    for (const char* pose : {"", "pose"}) {
                        const auto found =
                            unclaimed.find(fmt::format("{}{}{}{}{}", prefix, pose, stem, ending, unit));
                        if (found != unclaimed.end() && !names_[found->second].empty() &&
                            mechanism.link_of_joint(names_[found->second]) < 0)
                            first = std::min(first, found->second);
                    }
                }
            }
        }
        return first < names_.size() ? claim_column(first, "") : Source();
    };
    Track track{link, mechanism.links[link].joint.type};
    for (const char* axis : {"x", "y", "z"})
        track.sources.push_back(find({"", "p", "t", "pos", "position", "translation"}, axis));
    for (const char* axis : {"w", "x", "y", "z"})
        track.sources.push_back(find({"q", "quat", "quaternion", "orientation", "ori", "rotation"}, axis));
    for (const char* angle : {"roll", "pitch", "yaw"})
        track.sources.push_back(find({"", "rpy", "orientation"}, angle));
    if (track.sources.back().column < 0) track.sources.back() = find({"theta", "heading", "angle"}, "");
    const auto is_present = [](const Source& source) { return source.column >= 0; };
    const auto parts = std::count_if(&track.sources[3], &track.sources[7], is_present);
    if (parts % 4 != 0)
        notices.note(
            Diagnostic(is_present(track.sources[3])
                           ? "the quaternion lacks some of qx, qy and qz, which are taken for 0"
                           : "the quaternion has no qw, so that is worked out from its unit length, and "
                             "taken to be positive")
                .in_file(path_));
    if (std::ranges::any_of(track.sources, is_present)) tracks_.push_back(std::move(track));
}

void JointLog::report_unmatched(const Mechanism& mechanism, Notices& notices) const {
    std::vector<std::string> unmatched = names_;
    std::erase_if(unmatched, [](const std::string& name) {
        return name.empty() || is_non_position_column(letters_and_digits(name));
    });
    std::vector<std::string> undriven;
    std::set<int> moved;
    for (const Track& track : tracks_) {
        const bool is_empty = track.sources.size() == 1 && track.sources[0].joint_name.empty() &&
                              !table_->is_open() && table_->summary(track.sources[0].column).count == 0;
        if (!is_empty) moved.insert(track.link);
    }
    for (const int link : mechanism.driven_links()) {
        if (!moved.contains(link)) undriven.push_back(mechanism.links[link].joint.name);
    }
    const std::string undriven_message =
        undriven.empty() ? "" : "no column moves " + abbreviated_list(undriven);
    if (tracks_.empty()) {
        throw Error("no column of this table is named after a joint: it has " + abbreviated_list(unmatched))
            .in_file(path_)
            .hint(undriven_message)
            .hint("`columns=`, before `motion=`, can name the column of each joint in turn");
    }
    if (unmatched.empty() && !undriven.empty()) notices.note(Diagnostic(undriven_message).in_file(path_));
    if (unmatched.empty()) return;
    notices.warn(Diagnostic(fmt::format("the {} {} no joint",
                                        unmatched.size() == 1 ? "column " + unmatched[0]
                                                              : "columns " + abbreviated_list(unmatched),
                                        unmatched.size() == 1 ? "matches" : "match"))
                     .in_file(path_)
                     .hint(did_you_mean(unmatched[0], undriven))
                     .hint(undriven_message));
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
            Diagnostic(
                fmt::format("the joint \"{}\" goes from {:.4g} to {:.4g}, beyond its limits of {:.4g} to "
                            "{:.4g}, and is shown so",
                            joint.name, seen.low, seen.high, joint.limits.low, joint.limits.high))
                .in_file(path_)
                .hint(fmt::format("if the log is in {}, put `[{}]` after the names in its header",
                                  joint.is_rotational() ? "degrees" : "millimetres",
                                  joint.is_rotational() ? "deg" : "mm")));
    }
}

}  // namespace oscar::formats
