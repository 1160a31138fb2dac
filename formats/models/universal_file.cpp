#include "formats/models/universal_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "formats/text/lines.hpp"

namespace oscar::formats {
namespace {

bool is_delimiter(std::string_view line) {
    return trimmed(line) == "-1" && line.find('-') < 6;
}

/// The records of one data set.
class Records {
public:
    explicit Records(Lines& lines) : lines_(lines) {}

    /// Goes to the next line. False at the end of the set.
    bool next() {
        if (!lines_.next())
            throw line().error("the file ends inside a data set").hint("it may have been cut short");
        rest_ = line().text;
        return !is_delimiter(rest_);
    }
    void require_line() {
        if (!next()) throw line().error("the data set ends inside a record");
    }
    /// Reads a name, whose line may be blank.
    std::string take_title() {
        std::string_view ahead = lines_.rest();
        if (!ahead.empty() && trimmed(take_line(ahead)).empty()) return "";
        require_line();
        return std::string(trimmed(std::exchange(rest_, {})));
    }
    double take() {
        if (trimmed(rest_).empty()) require_line();
        rest_ = trimmed(rest_);
        // A number that fills its column touches the one before.
        std::size_t end = 1;
        while (end < rest_.size() && !is_blank(rest_[end]) &&
               !(rest_[end] == '-' && is_digit(rest_[end - 1]) && rest_.find('.', end) < end + 3))
            ++end;
        const std::string_view word = rest_.substr(0, end);
        rest_.remove_prefix(end);
        return line().number_in(word);
    }
    std::int64_t take_integer() {
        const double number = take();
        if (number != std::floor(number) || std::abs(number) > 1e10)
            throw line().error("a whole number belongs here, not " + std::to_string(number));
        return static_cast<std::int64_t>(number);
    }
    void skip(int count) {
        while (count-- > 0) take();
    }
    const Line& line() const { return lines_.line(); }

private:
    Lines& lines_;
    std::string_view rest_;
};

/// A coordinate system of set 18.
struct LocalAxes {
    enum Kind : std::uint8_t { cartesian, cylindrical, spherical };
    std::int64_t kind = cartesian;
    Mat4 transform{1};

    Vec3 to_global(Vec3 local) const {
        const double angle = glm::radians(local.y);
        if (kind == cylindrical) local = {local.x * std::cos(angle), local.x * std::sin(angle), local.z};
        return kind >= spherical ? local : transform_point(transform, local);
    }
};

void read_axes(Records& records, std::map<std::int64_t, LocalAxes>& systems) {
    while (records.next()) {
        const std::int64_t id = records.take_integer();
        const std::int64_t kind = records.take_integer();
        const LocalAxes reference = systems[records.take_integer()];
        records.skip(2);
        records.take_title();
        // The origin, a point on the x axis, and one in the plane of x and z.
        std::array<Vec3, 3> points{};
        for (Vec3& point : points)
            point = reference.to_global(Vec3{records.take(), records.take(), records.take()});
        const Vec3 x = unit_or_zero(points[1] - points[0]);
        const Vec3 y = unit_or_zero(glm::cross(points[2] - points[0], x));
        const Mat3 axes = y != Vec3(0) ? Mat3(x, y, glm::cross(x, y)) : Mat3(1);
        systems[id] = {reference.kind >= LocalAxes::spherical ? reference.kind : kind,
                       translation(points[0]) * Mat4(axes)};
    }
}

/// Records the coordinate system of each node of set 15. Later sets use the part's system throughout.
void read_nodes(Records& records, std::int64_t set, UniversalFile& mesh,
                std::map<std::int64_t, std::int64_t>& axes_of) {
    while (records.next()) {
        const std::int64_t id = records.take_integer();
        if (const std::int64_t axes = records.take_integer(); set == 15 && axes != 0) axes_of[id] = axes;
        records.skip(2);
        mesh.nodes[id] = Vec3{records.take(), records.take(), records.take()};
    }
}

void read_elements(Records& records, std::int64_t set, UniversalFile& mesh) {
    constexpr std::int64_t last_beam = 32;
    while (records.next()) {
        UniversalFile::Element element{.id = records.take_integer(), .line = records.line().number};
        if (set == 71) records.skip(1);
        element.type = static_cast<int>(std::clamp<std::int64_t>(records.take_integer(), 0, 100'000));
        records.skip(set == 780 ? 5 : 3);
        const std::int64_t count = records.take_integer();
        if (set != 71 && element.type <= last_beam) records.require_line();  // its orientation and sections
        records.require_line();
        while (std::ssize(element.nodes) < count) element.nodes.push_back(records.take_integer());
        mesh.elements.push_back(std::move(element));
    }
}

void read_groups(Records& records, std::int64_t set, UniversalFile& mesh) {
    constexpr std::int64_t node_code = 7;
    constexpr std::int64_t element_code = 8;
    while (records.next()) {
        records.skip(set == 752 || set == 2417 ? 5 : 7);
        const std::int64_t count = records.take_integer();
        UniversalFile::Group& group = mesh.groups.emplace_back(UniversalFile::Group{records.take_title()});
        for (std::int64_t i = 0; i < count; ++i) {
            const std::int64_t code = records.take_integer();
            const std::int64_t id = records.take_integer();
            if (set >= 2435) records.skip(2);
            if (code == node_code || code == element_code)
                (code == node_code ? group.nodes : group.elements).push_back(id);
        }
    }
}

void read_trace_line(Records& records, UniversalFile& mesh) {
    records.require_line();
    records.skip(1);
    const std::int64_t count = records.take_integer();
    records.take();
    records.take_title();
    std::int64_t previous = 0;
    for (std::int64_t i = 0; i < count; ++i) {
        const std::int64_t node = records.take_integer();  // 0 lifts the pen
        if (previous != 0 && node != 0)
            mesh.trace_lines.push_back({0, 11, {previous, node}, records.line().number});
        previous = node;
    }
}

}  // namespace

UniversalFile UniversalFile::read(const ModelFile& file) {
    const std::string& text = file.bytes;
    UniversalFile mesh;
    std::map<std::int64_t, LocalAxes> systems;
    std::map<std::int64_t, std::int64_t> axes_of;
    Lines lines(text, file.path);
    Records records(lines);
    while (lines.next() && trimmed(lines.line().text) != "\x1A") {
        if (!is_delimiter(lines.line().text))
            throw lines.line().error("a data set of a universal file starts with -1");
        if (!records.next()) continue;
        std::string_view heading = lines.line().text;
        std::string_view number = take_word(heading);
        if (number.ends_with('b')) {
            mesh.has_results = true;
            // Binary measurements, which no line end follows.
            while (lines.next() && !trimmed(lines.line().text).ends_with("    -1") &&
                   !is_delimiter(lines.line().text)) {
            }
            continue;
        }
        const auto set = static_cast<std::int64_t>(std::clamp(lines.line().number_in(number), 0.0, 1e6));
        const auto is_one_of = [&](std::initializer_list<std::int64_t> sets) {
            return std::ranges::count(sets, set) > 0;
        };
        if (is_one_of({15, 781, 2411})) {
            read_nodes(records, set, mesh, axes_of);
        } else if (set == 18) {
            read_axes(records, systems);
        } else if (is_one_of({71, 780, 2412})) {
            read_elements(records, set, mesh);
        } else if (is_one_of({752, 2417, 2429, 2430, 2432, 2435, 2452, 2467, 2477})) {
            read_groups(records, set, mesh);
        } else {
            mesh.has_results = mesh.has_results || is_one_of({55, 56, 57, 58, 2414});
            if (set == 82) read_trace_line(records, mesh);
            while (records.next()) {
            }
        }
    }
    for (const auto& [node, id] : axes_of) {
        mesh.nodes[node] = systems[id].to_global(mesh.nodes[node]);
        mesh.has_spherical_nodes = mesh.has_spherical_nodes || systems[id].kind >= LocalAxes::spherical;
    }
    if (mesh.nodes.empty())
        throw Error("this universal file has no nodes").hint("they are in data sets 2411, 781 or 15");
    return mesh;
}

}  // namespace oscar::formats
