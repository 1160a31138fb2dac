#include "formats/particles/dialects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/archive.hpp"
#include "base/for_each_block.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace oscar::formats {

std::optional<double> lone_number(std::string_view line) {
    const std::string_view word = take_word(line);
    const std::string_view rest = trimmed(line);
    const bool is_alone = rest.empty() || rest[0] == '#' || rest[0] == '!' || lower_case(rest) == "atoms";
    return is_alone && !word.empty() && is_digit(word.back()) ? parse_number(word) : std::nullopt;
}

std::uint64_t checked_atom_count(double count, const Location& where) {
    constexpr double max_atoms = 5e8;
    if (!(count >= 0) || count != std::floor(count)) throw Error("this is no number of atoms").at(where);
    if (count > max_atoms) {
        throw Error(fmt::format("this claims {:.0f} atoms, and a step may have 500 million at most", count))
            .at(where)
            .hint("the file may be damaged");
    }
    return static_cast<std::uint64_t>(count);
}

std::optional<double> number_after(std::string_view title, std::string_view key) {
    const std::string word = lower_case(key);
    const std::string text = word == key ? std::string(title) : lower_case(title);
    for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
        if (at > 0 && !is_blank(text[at - 1]) && text[at - 1] != ',' && text[at - 1] != ';') continue;
        std::string_view rest = trimmed(std::string_view(text).substr(at + word.size()));
        if (!rest.starts_with('=') && !rest.starts_with(':')) continue;
        rest.remove_prefix(std::min(rest.find_first_not_of("=: \t\""), rest.size()));
        const auto number = parse_number(rest.substr(0, rest.find_first_of(" \t\",;")));
        if (number && std::isfinite(*number)) return number;
    }
    return std::nullopt;
}

std::optional<PeriodicCell> crystal_cell(const Vec3& lengths, const Vec3& angles, std::string_view group) {
    if (lengths == Vec3(1)) return std::nullopt;  // as a structure that is no crystal has
    std::optional<PeriodicCell> cell = PeriodicCell::of_lengths(lengths, angles);
    // A crystal's cell holds more than these atoms, which are whole as they are.
    if (cell && !group.empty() && group != "P 1" && group != "P1") cell->wraps = {};
    return cell;
}

std::optional<PeriodicCell> cell_fitted_to_atoms(std::optional<PeriodicCell> cell,
                                                 const Bounds& atom_bounds) {
    if (!PeriodicBoundaries(cell).is_periodic() || atom_bounds.empty()) return cell;
    // Only atoms that fill the box give the same answer in every step.
    const bool fills = atom_bounds.radius() > 0.5 * cell->bounds().radius();
    if (fills && glm::length(atom_bounds.centre()) < 0.2 * glm::length(cell->centre()))
        cell->corner = -cell->centre();
    return cell;
}

ParticleSet particles_in_rows(PointSet points, const Extent& extent) {
    ParticleSet particles{std::move(points)};
    const std::size_t count = particles.points.size();
    particles.ids = *extent.remembered("row ids", hash_of(std::uint64_t{count}), [&] {
        Buffer<std::int64_t> ids(count);
        for_each_item(count, [&](std::size_t i) { ids[i] = static_cast<std::int64_t>(i) + 1; });
        return SharedArray(std::move(ids));
    });
    particles.tracking = Tracking::by_row;
    return particles;
}

ParticleSet particles_in_rows(const std::vector<Vec3>& positions, const Extent& extent) {
    PointSet points;
    points.set_points(positions);
    if (!std::ranges::all_of(positions, [](const Vec3& one) { return std::isfinite(one.x + one.y + one.z); }))
        check_finite_positions(points, extent);
    return particles_in_rows(std::move(points), extent);
}

void check_finite_positions(const PointSet& atoms, const Extent& extent) {
    for (const Vec3f& point : atoms.points) {
        if (std::isfinite(point.x) && std::isfinite(point.y) && std::isfinite(point.z)) continue;
        throw corruption_error_at(
            extent.path, extent.offset,
            fmt::format("atom {} of this step has no finite position", &point - atoms.points.data() + 1))
            .hint("the simulation may have blown up");
    }
}

Vec3 origin_for(const Bounds& bounds) {
    PointSet corners;
    if (!bounds.empty()) corners.set_points({bounds.low, bounds.high});
    return corners.origin;
}

bool needs_no_origin(const Bounds& part) {
    // In its own radii, a box is less than one farther from (0, 0, 0) than any box within it.
    return glm::length(part.centre()) < 8 * part.radius();
}

}  // namespace oscar::formats
