#include "formats/mechanisms/transfile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/notices.hpp"
#include "base/text.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/lines.hpp"
#include "stage/step_times.hpp"

namespace oscar::formats {

Transfile Transfile::read(const DataFile& file, Notices& notices) {
    constexpr std::size_t columns = 8;
    constexpr const char* format_hint = "a row is `time joint x y z rx ry rz`";
    const std::string text = file.read_all();
    std::map<int, std::map<double, std::pair<Vec3, Vec3>>> rows;
    bool has_warned_of_duplicate = false;
    for (Lines lines(text, file.path); lines.next();) {
        const Line& line = lines.line();
        const std::string_view content =
            trimmed(line.text.substr(0, std::min(line.text.find_first_of("#!%"), line.text.find("--"))));
        for (const std::string_view cell : is_comment(line.text, ',') ? Cells() : split_cells(line.text)) {
            if (is_failed_formula(cell)) line.number_in(cell);  // throws the error for this cell
        }
        const Cells cells = split_cells(content);
        const bool is_heading = rows.empty() && std::ranges::count_if(cells, [](std::string_view cell) {
                                                    return number_in_cell(cell).has_value();
                                                }) < 4;
        if (cells.empty() || is_heading || content == "\x1A") continue;
        if ((cells.size() < columns || !number_in_cell(cells.back())) && trimmed(lines.rest()).empty() &&
            !rows.empty()) {
            notices.warn(line.warning("the last row is cut short, so it is left out"));
            break;
        }
        if (cells.size() != columns)
            throw line.error("this row has " + counted(cells.size(), "column") + ", not 8").hint(format_hint);
        std::array<double, columns> n{};
        for (std::size_t i = 0; i < columns; ++i) {
            n.at(i) = number_in_cell(cells[i]).value_or(NAN);
            if (!std::isfinite(n.at(i))) line.number_in(cells[i]);
        }
        if (n[1] != std::floor(n[1]) || n[1] < 0 || n[1] > 1e6)
            throw line.error("a joint's number belongs here", cells[1]).hint(format_hint);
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
