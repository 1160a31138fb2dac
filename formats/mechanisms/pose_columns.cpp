#include "formats/mechanisms/pose_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "base/text.hpp"
#include "formats/text/row_clock.hpp"

namespace oscar::formats {
namespace {

using Words = std::initializer_list<std::string_view>;

bool contains_any(std::string_view name, Words words) {
    return std::ranges::any_of(
        words, [&](std::string_view word) { return name.find(word) != std::string_view::npos; });
}

/// A column that may be a part of a pose. "pose.position.x_mm" has the letters "posepositionx" and the unit
/// "mm".
struct PoseHeading {
    std::size_t column;
    std::string letters;
    std::string unit;

    std::string stem() const { return letters.substr(0, letters.size() - 1); }
};

PoseHeading pose_heading(const TableColumn& table_column, std::size_t column) {
    std::string name = lower_case(table_column.name);
    std::string unit = table_column.unit;
    for (const std::string_view ending :
         {"_m", "_mm", "_cm", "/m", "/mm", "degrees", "radians", "deg", "rad"}) {
        if (!name.ends_with(ending)) continue;
        name.erase(name.size() - ending.size());
        if (unit.empty()) unit = letters_and_digits(ending);
    }
    name = letters_and_digits(name);
    if (name.size() > 1 && name[0] >= 'x' && (name.substr(1) == "pos" || name.substr(1) == "position"))
        name = "pos" + name.substr(0, 1);
    return {column, name, unit};
}

/// The candidate columns, without velocities and uncertainties. Measured values come before commanded ones.
std::vector<PoseHeading> pose_headings(const TableData& table) {
    std::vector<PoseHeading> headings;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        PoseHeading heading = pose_heading(table.columns[column], column);
        const bool is_other =
            contains_any(heading.letters, {"veloc", "velx", "vely", "velz", "rate", "accel", "twist", "covar",
                                           "angular", "stddev", "sigma", "error"}) ||
            heading.unit.find("/s") != std::string::npos;
        if (!table.columns[column].is_text && !heading.letters.empty() && !is_other)
            headings.push_back(std::move(heading));
    }
    std::ranges::stable_partition(headings, [](const PoseHeading& heading) {
        return !contains_any(heading.letters, {"cmd", "command", "target", "goal", "desired", "setpoint"});
    });
    return headings;
}

bool is_rotation_name(std::string_view stem) {
    return contains_any(stem, {"quat", "orient", "rotation", "euler"}) || stem.ends_with("rot") ||
           stem.ends_with("ori") || stem.ends_with("att") || stem == "r" || stem == "o";
}

bool is_position_name(std::string_view stem) {
    return stem.empty() || stem == "t" || stem == "p" || stem == "prsr" || stem.ends_with("trans") ||
           contains_any(stem, {"pos", "transl"});
}

void find_position(std::vector<PoseHeading> headings, PoseColumns& found) {
    // Clear position names come first. `pelvis_x` or `point.x` is a fallback, as `pressure_x` also fits.
    std::ranges::stable_partition(
        headings, [](const PoseHeading& heading) { return is_position_name(heading.stem()); });
    std::array<double, 3> factors{};
    for (const PoseHeading& heading : headings) {
        const std::string stem = heading.stem();
        const bool fits = is_position_name(stem) || (stem[0] == 'p' && !found.is_position_certain);
        const int axis = heading.letters.back() - 'x';
        if (axis < 0 || !fits || is_rotation_name(stem) || stem.ends_with('q') || found.position.at(axis))
            continue;
        found.position.at(axis) = {heading.column};
        found.is_position_certain = is_position_name(stem);
        factors.at(axis) = heading.unit.empty() ? 0 : si_factor_of(heading.unit).value_or(0);
    }
    // Lengths stay in the file's unit, unless it has several.
    const bool differ = std::ranges::any_of(
        factors, [&](double entry) { return entry > 0 && entry != std::ranges::max(factors); });
    for (std::size_t axis = 0; axis < 3 && differ; ++axis) {
        if (auto& source = found.position.at(axis); source && factors.at(axis) > 0)
            source->factor = factors.at(axis);
    }
}

/// Columns whose names differ only in the last letter.
struct RotationGroup {
    std::string stem;
    std::string letters;
    std::vector<std::size_t> columns;

    bool has_letters(std::string_view wanted) const { return std::ranges::is_permutation(letters, wanted); }
};

std::vector<RotationGroup> rotation_groups(const std::vector<PoseHeading>& headings) {
    std::vector<RotationGroup> groups;
    std::map<std::string, std::size_t> group_by_stem;
    const auto lone_w = std::ranges::find(headings, "w", &PoseHeading::letters);
    for (const PoseHeading& heading : headings) {
        const std::string stem = heading.stem();
        if (!stem.starts_with('q') && !stem.ends_with('q') && !is_rotation_name(stem)) continue;
        const auto [entry, is_new] = group_by_stem.emplace(stem, groups.size());
        RotationGroup& group = is_new ? groups.emplace_back(RotationGroup{stem}) : groups[entry->second];
        group.letters += heading.letters.back();
        group.columns.push_back(heading.column);
    }
    for (RotationGroup& group : groups) {
        if (lone_w == headings.end() || !group.has_letters("xyz")) continue;
        const auto before = std::ranges::lower_bound(group.columns, lone_w->column) - group.columns.begin();
        group.letters.insert(before, 1, 'w');
        group.columns.insert(group.columns.begin() + before, lone_w->column);
    }
    return groups;
}

bool find_quaternion(const std::vector<RotationGroup>& groups, PoseColumns& found) {
    for (const RotationGroup& group : groups) {
        const bool has_quaternion_name =
            group.stem.starts_with('q') || contains_any(group.stem, {"quat", "orient"});
        if (!group.has_letters("wxyz") && !(has_quaternion_name && group.letters.size() == 4)) continue;
        found.quaternion = group.columns;
        found.quaternion_indices.reset();
        for (const std::string_view order : {"wxyz", "0123", "rijk", "wijk", "sxyz"}) {
            const auto index_of = [&](int part) { return group.letters.find(order[part]); };
            if (group.has_letters(order))
                found.quaternion_indices = glm::ivec4(index_of(0), index_of(1), index_of(2), index_of(3));
        }
        return true;
    }
    return false;
}

bool find_partial_quaternion(const std::vector<RotationGroup>& groups, PoseColumns& found) {
    constexpr std::string_view order = "wxyz";
    for (const RotationGroup& group : groups) {
        const bool has_w = group.letters.find('w') != std::string::npos;
        // Without a w, `orientation.x` and its kin could be angles.
        const bool is_certain =
            has_w ? group.letters.size() > 1 : group.stem == "q" || contains_any(group.stem, {"quat"});
        if (!is_certain || group.letters.find_first_not_of(order) != std::string::npos) continue;
        for (std::size_t i = 0; i < group.columns.size(); ++i)
            found.partial_quaternion.at(order.find(group.letters[i])) = group.columns[i];
        return true;
    }
    return false;
}

/// Finds a rotation matrix whose columns are named like `r11` to `r33`, or `m00` to `m22`.
bool find_matrix(const std::vector<PoseHeading>& headings, PoseColumns& found) {
    for (const char* stem : {"r", "m", "rot", "t"}) {
        for (const int first : {0, 1}) {
            found.matrix.clear();
            for (int i = 0; i < 9; ++i) {
                const auto heading =
                    std::ranges::find(headings, fmt::format("{}{}{}", stem, first + i / 3, first + i % 3),
                                      &PoseHeading::letters);
                if (heading != headings.end()) found.matrix.push_back(heading->column);
            }
            if (found.matrix.size() == 9) return true;
        }
    }
    found.matrix.clear();
    return false;
}

bool find_angles(const std::vector<PoseHeading>& headings, PoseColumns& found) {
    const auto named = [&](std::string_view name, bool by_ending) {
        auto heading = std::ranges::find(headings, name, &PoseHeading::letters);
        if (heading == headings.end() && by_ending)
            heading = std::ranges::find_if(
                headings, [&](const PoseHeading& entry) { return entry.letters.ends_with(name); });
        return heading != headings.end() ? &*heading : nullptr;
    };
    std::array chosen{named("roll", true), named("pitch", true), named("yaw", true)};
    // Alone, theta is the angle in a plane. With phi and psi it is an aircraft's pitch.
    const std::array greek{named("phi", false), named("theta", false), named("psi", false)};
    if (chosen == decltype(chosen){} && std::ranges::count(greek, nullptr) == 0) chosen = greek;
    if (chosen[2] == nullptr && greek[0] == nullptr) chosen[2] = greek[2] != nullptr ? greek[2] : greek[1];
    const auto factor_of = [](const PoseHeading* heading) {
        if (heading == nullptr || heading->unit.empty()) return 0.0;
        const auto factor =
            si_factor_of(contains_any(lower_case(heading->unit), {"deg"}) ? "deg" : heading->unit);
        if (!factor)
            throw Error(fmt::format("the column {} is in \"{}\", which is no unit of an angle",
                                    heading->letters, heading->unit))
                .hint("these are: rad, mrad, deg, rev");
        return *factor;
    };
    // One unit may be written for all three.
    const double shared_factor = std::max({factor_of(chosen[0]), factor_of(chosen[1]), factor_of(chosen[2])});
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const PoseHeading* heading = chosen.at(axis);
        if (heading != nullptr)
            found.angles.at(axis) = {heading->column, heading->unit.empty()
                                                          ? (shared_factor > 0 ? shared_factor : 1)
                                                          : factor_of(heading)};
    }
    return found.has_angles();
}

bool is_unit_quaternion_at(const TableData& table, std::size_t first) {
    glm::dvec4 parts;
    for (int i = 0; i < 4; ++i) parts[i] = table.columns[first + i].numbers[0];
    return std::abs(glm::length(parts) - 1) < 1e-3;
}

void find_rotation(const TableData& table, const std::vector<PoseHeading>& headings, PoseColumns& found) {
    const std::vector<RotationGroup> groups = rotation_groups(headings);
    if (find_quaternion(groups, found) || find_matrix(headings, found) ||
        find_partial_quaternion(groups, found) || find_angles(headings, found))
        return;
    if (table.columns.size() == 8 && found.position[2] && found.position[2]->column == 3 &&
        is_unit_quaternion_at(table, 4)) {
        found.quaternion = {4, 5, 6, 7};
        return found.quaternion_indices.reset();
    }
    for (const PoseHeading& heading : headings) {
        const bool is_numbered = heading.letters.size() == 2 && heading.letters[0] == 'q';
        if (is_numbered || is_rotation_name(heading.stem()) ||
            contains_any(heading.letters,
                         {"heading", "angle", "theta", "phi", "azimuth", "orient", "rotation", "quat"}))
            found.ambiguous_names.push_back(table.columns[heading.column].name);
    }
}

/// A pose log must have a time if it can, so any name that mentions one will do.
std::optional<std::size_t> find_time(const TableData& table) {
    if (table.time_column && time_name_rank(table.columns[*table.time_column].name) != 1)
        return table.time_column;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        const TableColumn& candidate = table.columns[column];
        const std::string name = letters_and_digits(candidate.name);
        if (!candidate.is_text && column != table.time_column &&
            (candidate.is_date || name == "t" || contains_any(name, {"time", "stamp"})))
            return column;
    }
    return table.time_column;
}

}  // namespace

std::optional<PoseColumns> PoseColumns::by_names(const TableData& table) {
    const std::vector<PoseHeading> headings = pose_headings(table);
    PoseColumns found{.time = find_time(table)};
    find_position(headings, found);
    if (!found.position[0] || !found.position[1]) return std::nullopt;
    find_rotation(table, headings, found);
    found.is_kitti = !found.matrix.empty() && table.columns.size() == 12 && found.position[0]->column == 3;
    return found;
}

std::optional<PoseColumns> PoseColumns::by_count(const TableData& table) {
    std::size_t count = table.columns.size();
    while (count > 0 && table.columns[count - 1].is_text) --count;
    PoseColumns found{.time = 0, .position = {Source{1}, Source{2}, Source{3}}};
    if (count == 8) {
        found.quaternion = {4, 5, 6, 7};
        found.quaternion_indices = xyzw_indices;
    } else if (count == 12 || count == 13) {
        const std::size_t first = count - 12;
        if (first == 0) found.time.reset();
        found.position = {Source{first + 3}, Source{first + 7}, Source{first + 11}};
        for (std::size_t i = 0; i < 9; ++i) found.matrix.push_back(first + i + i / 3);
        found.is_kitti = true;
    } else if (count != 4) {
        return std::nullopt;
    }
    return found;
}

std::optional<double> si_factor_of(const std::string& unit) {
    using std::numbers::pi;
    static const std::map<std::string, double> factors{{"", 1},
                                                       {"rad", 1},
                                                       {"radian", 1},
                                                       {"radians", 1},
                                                       {"m", 1},
                                                       {"-", 1},
                                                       {"deg", pi / 180},
                                                       {"degree", pi / 180},
                                                       {"degrees", pi / 180},
                                                       {"°", pi / 180},
                                                       {"rev", 2 * pi},
                                                       {"turns", 2 * pi},
                                                       {"mrad", 1e-3},
                                                       {"mm", 1e-3},
                                                       {"cm", 1e-2},
                                                       {"in", 0.0254},
                                                       {"inch", 0.0254},
                                                       {"ft", 0.3048},
                                                       {"km", 1e3}};
    const auto found = factors.find(lower_case(unit));
    return found != factors.end() ? std::optional(found->second) : std::nullopt;
}

glm::dvec4 completed_quaternion(const std::array<std::optional<double>, 4>& parts) {
    const Vec3 axis(parts[1].value_or(0), parts[2].value_or(0), parts[3].value_or(0));
    return {parts[0].value_or(std::sqrt(std::max(0.0, 1 - glm::dot(axis, axis)))), axis};
}

}  // namespace oscar::formats
