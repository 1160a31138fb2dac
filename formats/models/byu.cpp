#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"
#include "formats/models/model_formats.hpp"
#include "formats/text/lines.hpp"
#include "geometry/modelling/polygons.hpp"

namespace oscar::formats {
namespace {

/// Reads numbers from Fortran's fixed-width fields, which may touch.
class FortranNumbers {
public:
    FortranNumbers(std::string_view text, const std::string& path) : lines_(text, path) {}

    /// `width` is the width of an integer field, or 0 if unknown.
    double take(std::size_t width = 0) {
        while (trimmed(rest_).empty()) {
            if (!lines_.next())
                throw lines_.line().error("the file ends too early").hint("it may have been cut short");
            rest_ = lines_.line().text;
        }
        rest_.remove_prefix(rest_.find_first_not_of(" \t\r\v\f"));
        const std::size_t column = lines_.line().text.size() - rest_.size();
        std::size_t end = 1;
        // A sign starts another number, unless it is an exponent's.
        const auto starts_number = [&](std::size_t at) {
            return (rest_[at] == '-' || rest_[at] == '+') &&
                   (is_digit(rest_[at - 1]) || rest_[at - 1] == '.');
        };
        while (end < rest_.size() && !is_blank(rest_[end]) && rest_[end] != ',' && !starts_number(end)) ++end;
        if (width > 0 && end > width && (column + end) % width == 0) end = width - column % width;
        word_ = rest_.substr(0, end);
        rest_.remove_prefix(end + (end < rest_.size() && rest_[end] == ',' ? 1 : 0));
        return lines_.line().number_in(word_);
    }

    std::size_t take_count(std::size_t max_count, std::size_t width) {
        const double count = take(width);
        if (count < 0 || count != std::floor(count)) throw error("a count belongs here");
        if (count > static_cast<double>(max_count))
            throw error("this is more than the file holds").hint("it may have been cut short");
        return static_cast<std::size_t>(count);
    }

    void end_line() { rest_ = {}; }
    Error error(const std::string& message) const { return lines_.line().error(message, word_); }

private:
    Lines lines_;
    std::string_view rest_;
    std::string_view word_;
};

/// Fixed-width integers are five or eight characters wide. Returns 5 for the former, and otherwise 0.
std::size_t integer_field_width(std::string_view text) {
    const std::string_view first = take_line(text);
    const std::size_t length = first.find_last_not_of(" \t\r") + 1;
    return (length == 20 || length == 25) && first.starts_with("   ") && is_digit(first[4]) ? 5 : 0;
}

/// The first and last polygon of each part, from 1.
using PolygonRanges = std::vector<std::pair<std::size_t, std::size_t>>;

/// Adds ranges for the polygons that are in no part.
PolygonRanges with_unassigned_ranges(PolygonRanges ranges,
                                     const std::vector<std::vector<geometry::FaceCorner>>& polygons) {
    constexpr int max_parts_per_polygon = 16;
    std::vector<int> uses(polygons.size());
    for (const auto& [first, last] : ranges) {
        for (std::size_t i = first; i <= last; ++i) {
            if (++uses[i - 1] > max_parts_per_polygon)
                throw Error(fmt::format("polygon {} is in more than 16 parts", i));
        }
    }
    for (std::size_t i = 1; i <= uses.size(); ++i) {
        if (uses[i - 1] > 0) continue;
        if (i == 1 || uses[i - 2] > 0) ranges.emplace_back(i, i);
        ranges.back().second = i;
    }
    return ranges;
}

}  // namespace

ModelData read_byu(const ModelFile& file) {
    const std::string& text = file.bytes;
    const std::size_t width = integer_field_width(text);
    FortranNumbers numbers(text, file.path);
    // Each number takes two bytes at least.
    const std::size_t parts = numbers.take_count(text.size() / 4, width);
    ModelData model{{.format = "Movie.BYU",
                     .points = numbers.take_count(text.size() / 6, width),
                     .cells = numbers.take_count(text.size() / 2, width)}};
    numbers.take_count(text.size(), width);
    numbers.end_line();

    PolygonRanges ranges(parts);
    for (auto& [first, last] : ranges) {
        first = numbers.take_count(model.info.cells, width);
        last = numbers.take_count(model.info.cells, width);
        if (first == 0 || last < first)
            throw numbers.error("a part is given by its first and last polygon, from 1");
    }
    geometry::Facets all{std::vector<Vec3>(model.info.points)};
    for (Vec3& point : all.points) point = Vec3{numbers.take(), numbers.take(), numbers.take()};
    std::vector<std::vector<geometry::FaceCorner>> polygons(model.info.cells);
    for (std::vector<geometry::FaceCorner>& polygon : polygons) {
        for (double index = 0; index >= 0;) {
            index = numbers.take(width);
            polygon.push_back({checked_point_index(
                std::abs(index), all.points.size(),
                [&](const std::string& message) { return numbers.error(message); }, 1)});
        }
    }
    for (const auto& [first, last] : with_unassigned_ranges(ranges, polygons)) {
        const int node =
            model.add_node({model.nodes.size() < parts ? std::to_string(model.nodes.size() + 1) : ""});
        geometry::Facets lines;
        for (const std::vector<geometry::FaceCorner>& polygon :
             std::span(polygons).subspan(first - 1, last + 1 - first)) {
            if (polygon.size() == 2) {
                lines.lines.push_back({polygon[0].point, polygon[1].point});
            } else {
                geometry::add_face(all, polygon);
            }
        }
        for (geometry::Facets part_facets :
             {geometry::Facets{.triangles = std::exchange(all.triangles, {})}, lines}) {
            copy_used_points(part_facets, all.points);
            model.add_mesh(node, {std::move(part_facets)});
        }
    }
    return model;
}

}  // namespace oscar::formats
