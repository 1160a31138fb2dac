#include "liaisons/mechanisms/pose_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/file.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "liaisons/text/cells.hpp"
#include "liaisons/text/lines.hpp"
#include "stage/data/step_times.hpp"

namespace oscar {
namespace {

using Cells = std::vector<std::string_view>;

constexpr glm::ivec4 w_last{3, 0, 1, 2};
constexpr glm::ivec4 w_first{0, 1, 2, 3};

struct Layout {
    std::size_t time = 0;
    std::array<std::size_t, 3> position{1, 2, 3};
    std::vector<std::size_t> quaternion;  ///< In the order of the file.
    std::optional<glm::ivec4> places;
    std::size_t columns = 0;
    bool in_nanoseconds = false;
};

/// "p_RS_R_x [m]" gives "prsrx".
std::string plain_name(std::string_view cell) {
    std::string name = lower_case(cell.substr(0, cell.find_first_of("([/")));
    std::erase_if(name, [](char letter) { return !is_digit(letter) && (letter < 'a' || letter > 'z'); });
    return name;
}

bool contains(const std::string& name, const char* part) {
    return name.find(part) != std::string::npos;
}

/// Nothing unless the names include a time and a position.
std::optional<Layout> layout_from_names(Cells cells) {
    std::erase_if(cells, [](std::string_view cell) {
        return cell.starts_with('[') || cell.starts_with('(');
    });  // units
    Layout layout{.columns = cells.size()};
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
        } else if (name[0] == 'q' || name == "w" || contains(name, "quat") || contains(name, "orient")) {
            if (quaternion_parts.size() == 4) continue;
            quaternion_parts += last;
            layout.quaternion.push_back(column);
        } else if (last >= 'x' && axes_found.find(last) == std::string::npos &&
                   (stem.empty() || stem == "t" || stem[0] == 'p' || contains(stem, "pos") ||
                    contains(stem, "trans"))) {
            axes_found += last;
            layout.position[last - 'x'] = column;
            layout.in_nanoseconds = layout.in_nanoseconds || stem == "prsr";  // EuRoC
        }
    }
    if (!time || axes_found.size() < 3) return std::nullopt;
    layout.time = *time;
    if (quaternion_parts == "0123") quaternion_parts = "wxyz";
    if (quaternion_parts.size() == 4 &&
        std::is_permutation(quaternion_parts.begin(), quaternion_parts.end(), "wxyz")) {
        const auto place = [&](char part) { return quaternion_parts.find(part); };
        layout.places = glm::ivec4(place('w'), place('x'), place('y'), place('z'));
    } else if (quaternion_parts.size() < 4) {
        layout.quaternion.clear();
        if (cells.size() == 8 && layout.position[2] == 3) layout.quaternion = {4, 5, 6, 7};
    }
    return layout;
}

Layout layout_from_count(std::size_t columns, const Line& line) {
    if (columns == 4) return {.columns = columns};
    if (columns == 8) return {.quaternion = {4, 5, 6, 7}, .places = w_last, .columns = columns};
    throw line
        .error(fmt::format("this row has {}, and there is no header to say what they are",
                           counted(columns, "column")))
        .hint("a row is `t x y z qx qy qz qw` or `t x y z`; a header line with such names allows any order");
}

/// More precise than a double, which holds only about a microsecond of the present date.
long double stamp_in(std::string_view cell, double rough) {
    const std::string text(cell);
    char* end = nullptr;
    const long double precise = std::strtold(text.c_str(), &end);
    return *end == '\0' ? precise : rough;
}

class PoseReader {
public:
    explicit PoseReader(const std::string& path) : path_(path) {}

    PoseLog read() {
        const std::string text = decode_text(read_file(path_));
        for (Lines lines(text, path_); lines.next();) take(lines.line(), trimmed(lines.rest()).empty());
        if (stamps_.empty())
            throw Error("this file holds no poses").in_file(path_).hint("a row is `t x y z qx qy qz qw`");
        log_.places = layout_.places;
        put_in_order(seconds());
        return std::move(log_);
    }

private:
    void take(const Line& line, bool is_last) {
        const std::string_view text = trimmed(line.text);
        const std::size_t content = text.find_first_not_of("#%/!");
        const Cells cells = split_cells(text.substr(std::min(content, text.size())));
        const auto numbers = std::count_if(cells.begin(), cells.end(),
                                           [](auto cell) { return number_in_cell(cell).has_value(); });
        if (content > 0 || (stamps_.empty() && numbers < 4) || numbers == 0) {
            const auto named = layout_from_names(cells);
            if (named && stamps_.empty()) layout_ = *named;
            const bool is_harmless = content > 0 || stamps_.empty() || named || cells.empty();
            if (!is_harmless) throw not_a_number(cells[0]).at(line.locate(cells[0]));
            return;
        }
        if (layout_.columns == 0) layout_ = layout_from_count(cells.size(), line);
        if (is_last && !stamps_.empty() &&
            (cells.size() < layout_.columns || !number_in_cell(cells.back()))) {
            return log_.warnings.push_back(line.error("the last row is cut short, so it is left out"));
        }
        if (cells.size() != layout_.columns) {
            throw line.error(
                fmt::format("this row has {}, not {}", counted(cells.size(), "column"), layout_.columns));
        }
        add_row(cells, line, is_last);
    }

    void add_row(const Cells& cells, const Line& line, bool is_last) {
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
                if (!is_last || stamps_.empty())
                    throw std::move(problem).hint("the columns may not be `t x y z qx qy qz qw`");
                return log_.warnings.push_back(line.error("the last row is cut short, so it is left out"));
            }
            log_.quaternions.push_back(parts);
        }
        stamps_.push_back(stamp_in(cells[layout_.time], number(layout_.time)));
        log_.positions.emplace_back(number(layout_.position[0]), number(layout_.position[1]),
                                    number(layout_.position[2]));
    }

    /// Stamps of the present era are told by their size: seconds, or thousandths, millionths or billionths.
    std::vector<double> seconds() const {
        const long double first = *std::min_element(stamps_.begin(), stamps_.end());
        const bool is_clock = first >= 1e8L || layout_.in_nanoseconds;
        long double per_second = layout_.in_nanoseconds ? 1e9L : 1;
        while (first / per_second >= 1e11L) per_second *= 1000;
        std::vector<double> times;
        times.reserve(stamps_.size());
        for (const long double stamp : stamps_)
            times.push_back(static_cast<double>(is_clock ? (stamp - first) / per_second : stamp));
        return times;
    }

    void put_in_order(const std::vector<double>& times) {
        StepOrder order = order_steps(times);
        if (!order.repair.empty()) log_.warnings.push_back(Error(order.repair).in_file(path_));
        const auto keep = [&](auto& items) {
            if (items.empty()) return;
            for (std::size_t i = 0; i < order.kept.size(); ++i) items[i] = items[order.kept[i]];
            items.resize(order.kept.size());
        };
        keep(log_.positions);
        keep(log_.quaternions);
        log_.times = std::move(order.times);
    }

    const std::string& path_;
    Layout layout_;
    std::vector<long double> stamps_;
    PoseLog log_;
};

}  // namespace

PoseLog PoseLog::read(const std::string& path) {
    return PoseReader(path).read();
}

Quat PoseLog::rotation(std::size_t row, std::optional<QuaternionOrder> order) const {
    std::optional<glm::ivec4> at = places;
    if (order) at = *order == QuaternionOrder::wxyz ? w_first : w_last;
    if (!at) {
        throw Error("the header does not say which of the quaternion's columns is w")
            .hint("put `quaternion_order= \"xyzw\"` or \"wxyz\" before `file=`");
    }
    const glm::dvec4& parts = quaternions[row];
    return glm::normalize(Quat(parts[(*at)[0]], parts[(*at)[1]], parts[(*at)[2]], parts[(*at)[3]]));
}

}  // namespace oscar
