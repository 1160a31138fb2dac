#include "formats/mechanisms/transfile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/notices.hpp"
#include "base/text.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/lines.hpp"
#include "stage/step_times.hpp"

namespace oscar::formats {

namespace {

constexpr std::size_t row_length = 8;
using RowNumbers = std::array<double, row_length>;

std::string_view without_comment(std::string_view line) {
    return trimmed(line.substr(0, std::min(line.find_first_of("#!%"), line.find("--"))));
}

bool seems_to_be_heading(const Cells& cells) {
    return std::ranges::count_if(cells,
                                 [](std::string_view cell) { return number_in_cell(cell).has_value(); }) < 4;
}

bool is_joint_number(double number) {
    return number == std::floor(number) && number >= 0 && number <= 1e6;
}

std::optional<RowNumbers> row_in(const Cells& cells) {
    if (cells.size() != row_length) return std::nullopt;
    RowNumbers row{};
    std::ranges::transform(cells, row.begin(),
                           [](std::string_view cell) { return number_in_cell(cell).value_or(NAN); });
    const bool is_finite = std::ranges::all_of(row, [](double number) { return std::isfinite(number); });
    return is_finite && is_joint_number(row[1]) ? std::optional(row) : std::nullopt;
}

/// The headings of the columns with their units, if the line has one for each. It may be a comment.
std::vector<std::string> headings_in(std::string_view line) {
    std::vector<std::string> names;
    for (const std::string_view cell :
         split_cells(line.substr(std::min(line.find_first_not_of("#!%- \t"), line.size())))) {
        const bool is_unit = cell.starts_with('[') || cell.starts_with('(');
        (is_unit && !names.empty() ? names.back() : names.emplace_back()) += cell;
    }
    return names.size() == row_length ? names : std::vector<std::string>();
}

/// Where a row has the time, the joint, x, y, z, rx, ry and rz, and what takes its angles to degrees.
struct RowLayout {
    std::array<std::size_t, row_length> columns{0, 1, 2, 3, 4, 5, 6, 7};
    RowNumbers factors{1, 1, 1, 1, 1, 1, 1, 1};
};

constexpr std::initializer_list<const char*> joint_words{"joint", "jnt", "link", "part", "segment"};

/// Which of those a plain name stands for.
std::optional<std::size_t> role_of(std::string name) {
    if (name.ends_with("rad") || name.ends_with("deg")) name.resize(name.size() - 3);
    for (const auto& [word, role] : {std::pair("t", 0), {"roll", 5}, {"pitch", 6}, {"yaw", 7}}) {
        if (name == word) return role;
    }
    const auto starts_name = [&](const char* word) { return name.starts_with(word); };
    if (starts_name("time")) return 0;
    if (std::ranges::any_of(joint_words, starts_name)) return 1;
    if (name.empty() || name.back() < 'x') return std::nullopt;
    const bool is_angle =
        std::ranges::any_of(std::array{"r", "ang", "theta", "euler", "orient"}, starts_name);
    const bool is_place = name.size() == 1 || (name.size() == 2 && name[0] == 't') ||
                          std::ranges::any_of(std::array{"pos", "trans"}, starts_name);
    if (!is_angle && !is_place) return std::nullopt;
    return (is_angle ? 5 : 2) + (name.back() - 'x');
}

/// A header that names all the columns gives their order. Any may say that an angle is in radians.
RowLayout layout_by(const std::vector<std::string>& headings) {
    RowLayout layout;
    std::map<std::size_t, std::size_t> columns;
    for (std::size_t column = 0; column < row_length; ++column) {
        if (const auto role = role_of(normalized_name(headings[column]))) columns[*role] = column;
        const std::string whole = letters_and_digits(headings[column]);
        if (whole.ends_with("rad") || whole.ends_with("radians"))
            layout.factors.at(column) = glm::degrees(1.0);
    }
    // The time and the joint may go by any name, as long as they come first.
    columns.emplace(0, 0);
    columns.emplace(1, 1);
    std::set<std::size_t> taken;
    for (const auto& [role, column] : columns) taken.insert(column);
    if (taken.size() < row_length) return layout;
    for (const auto& [role, column] : columns) layout.columns.at(role) = column;
    return layout;
}

/// Nothing if the words are no names of a place and a rotation, nor of a place and anything else.
std::optional<Transfile::Likeness> likeness_by_names(const std::vector<std::string>& headings) {
    std::vector<std::string> names(headings.size());
    std::ranges::transform(headings, names.begin(), normalized_name);
    const auto has_any = [&](std::size_t column, std::initializer_list<const char*> words) {
        return std::ranges::any_of(
            words, [&](const char* word) { return names[column].find(word) != std::string::npos; });
    };
    if (names.empty()) return std::nullopt;
    const RowLayout layout = layout_by(headings);
    if (!has_any(layout.columns[2], {"x"}) || !has_any(layout.columns[3], {"y"}) ||
        !has_any(layout.columns[4], {"z"}))
        return has_any(0, {"time", "step", "frame"}) || names[0] == "t"
                   ? std::optional(Transfile::Likeness::none)
                   : std::nullopt;
    const bool has_angles =
        has_any(layout.columns[5], {"rx", "rot", "ang", "theta", "phi", "alpha", "roll", "euler", "orient"});
    if (!has_angles) return Transfile::Likeness::none;
    return has_any(layout.columns[1], joint_words) && !has_any(layout.columns[1], {"particle"})
               ? Transfile::Likeness::likely
               : Transfile::Likeness::possible;
}

/// Whether the last three numbers tell how fast the three before them change, as for particles.
bool has_velocities(const std::vector<RowNumbers>& rows) {
    std::map<double, const RowNumbers*> earlier;
    double misfit = 0;
    double size = 0;
    for (const RowNumbers& row : rows) {
        const RowNumbers* before = std::exchange(earlier[row[1]], &row);
        for (std::size_t i = 2; i < 5 && before != nullptr && row[0] > before->at(0); ++i) {
            const double velocity = (row.at(i + 3) + before->at(i + 3)) / 2;
            misfit += std::pow((row.at(i) - before->at(i)) / (row[0] - before->at(0)) - velocity, 2);
            size += velocity * velocity;
        }
    }
    return misfit < size / 4;
}

/// Rows with no names must have a few joints that share their times, or only joint 1, and angles that look
/// like degrees. Particles have more ids, or velocities there; in a pose log the last four numbers are a
/// quaternion.
Transfile::Likeness likeness_by_numbers(const std::vector<RowNumbers>& rows) {
    constexpr double max_joint = 99;
    constexpr double max_radians = 6.3;
    constexpr double max_degrees = 1080;
    std::set<double> times;
    std::set<double> joints;
    std::set<std::pair<double, double>> keys;
    double widest = 0;
    bool has_quaternions = true;
    for (const RowNumbers& row : rows) {
        times.insert(row[0]);
        joints.insert(row[1]);
        keys.emplace(row[0], row[1]);
        widest = std::max({widest, std::abs(row[5]), std::abs(row[6]), std::abs(row[7])});
        has_quaternions =
            has_quaternions && std::abs(glm::length(glm::dvec4(row[4], row[5], row[6], row[7])) - 1) < 1e-2;
    }
    const bool shares_times = times.size() < keys.size();
    if (has_quaternions && !shares_times) return Transfile::Likeness::none;
    const bool has_joints = *joints.rbegin() <= max_joint && keys.size() > joints.size() &&
                            10 * keys.size() >= 9 * rows.size() && (shares_times || joints == std::set{1.0});
    const bool has_degrees = widest > max_radians ? widest <= max_degrees : widest == 0 && shares_times;
    return has_joints && has_degrees && !has_velocities(rows) ? Transfile::Likeness::likely
                                                              : Transfile::Likeness::possible;
}

}  // namespace

Transfile::Likeness Transfile::likeness_of(const DataFile& file) {
    constexpr std::size_t max_rows = 5000;
    constexpr std::size_t max_headings = 50;
    if (file.is_stream) return Likeness::none;
    std::optional<Likeness> by_names;
    std::vector<RowNumbers> rows;
    std::size_t headings = 0;
    std::size_t bad_rows = 0;
    for (LineStream lines(file); rows.size() < max_rows && lines.next();) {
        const Cells cells = split_cells(without_comment(lines.line().text));
        if (rows.empty() && seems_to_be_heading(cells)) {
            if (++headings > max_headings) return Likeness::none;
            if (const auto found = likeness_by_names(headings_in(lines.line().text))) by_names = found;
        } else if (by_names) {
            return *by_names;
        } else if (const std::optional<RowNumbers> row = row_in(cells)) {
            rows.push_back(*row);
        } else if (!cells.empty() && (rows.empty() || ++bad_rows > 1)) {
            return Likeness::none;  // one is let through, for `read` to say what is wrong with it
        }
    }
    return rows.empty() ? Likeness::none : likeness_by_numbers(rows);
}

Transfile Transfile::read(const DataFile& file, Notices& notices) {
    constexpr const char* format_hint = "a row is `time joint x y z rx ry rz`";
    const std::string text = file.read_all();
    std::map<int, std::map<double, std::pair<Vec3, Vec3>>> rows;
    bool has_warned_of_duplicate = false;
    RowLayout layout;
    for (Lines lines(text, file.path); lines.next();) {
        const Line& line = lines.line();
        const std::string_view content = without_comment(line.text);
        for (const std::string_view cell : is_comment(line.text, ',') ? Cells() : split_cells(line.text)) {
            if (is_failed_formula(cell)) line.number_in(cell);  // throws the error for this cell
        }
        const Cells cells = split_cells(content);
        const bool is_heading = rows.empty() && seems_to_be_heading(cells);
        if (const std::vector<std::string> headings =
                is_heading ? headings_in(line.text) : std::vector<std::string>();
            likeness_by_names(headings).value_or(Likeness::none) != Likeness::none)
            layout = layout_by(headings);
        if (cells.empty() || is_heading || content == "\x1A") continue;
        if ((cells.size() < row_length || !number_in_cell(cells.back())) && trimmed(lines.rest()).empty() &&
            !rows.empty()) {
            notices.warn(line.warning("the last row is cut short, so it is left out"));
            break;
        }
        if (cells.size() != row_length)
            throw line.error("this row has " + counted(cells.size(), "column") + ", not 8").hint(format_hint);
        RowNumbers n{};
        for (std::size_t i = 0; i < row_length; ++i) {
            const std::size_t column = layout.columns.at(i);
            n.at(i) = number_in_cell(cells[column]).value_or(NAN) * layout.factors.at(column);
            if (!std::isfinite(n.at(i))) line.number_in(cells[column]);
        }
        if (!is_joint_number(n[1]))
            throw line.error("a joint's number belongs here", cells[layout.columns[1]]).hint(format_hint);
        const std::pair pose(Vec3(n[2], n[3], n[4]), Vec3(n[5], n[6], n[7]));
        auto& stored = rows[static_cast<int>(n[1])].emplace(n[0], pose).first->second;
        if (std::exchange(stored, pose) != pose && !std::exchange(has_warned_of_duplicate, true))
            notices.warn(line.warning("this joint already has a row at this time; the later rows win"));
    }
    if (rows.empty()) throw Error("this file holds no rows").in_file(file.path).hint(format_hint);
    Transfile result;
    std::set<double> times;
    for (const auto& [joint, joint_rows] : rows) {
        for (const auto& [time, pose] : joint_rows) {
            times.insert(time);
            result.joints[joint].times.push_back(time);
            result.joints[joint].positions.push_back(pose.first);
            result.joints[joint].angles.push_back(pose.second);
        }
    }
    result.times.assign(times.begin(), times.end());
    return result;
}

std::pair<Vec3, Vec3> Transfile::Track::at(double time) const {
    const auto [row, fraction] = moment_at(times, time);
    if (fraction == 0) return {positions[row], angles[row]};
    const Vec3 position = glm::mix(positions[row], positions[row + 1], fraction);
    Vec3 change = angles[row + 1] - angles[row];
    for (int axis = 0; axis < 3; ++axis) change[axis] = std::remainder(change[axis], 360);
    // If only one angle changes, interpolating it is already uniform, and keeps the file's own angles.
    if (std::count(&change.x, &change.x + 3, 0) >= 2) return {position, angles[row] + change * fraction};
    return {position, angles_of(slerp(rotation_from_angles(angles[row]),
                                      rotation_from_angles(angles[row + 1]), fraction))};
}

}  // namespace oscar::formats
