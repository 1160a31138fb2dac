#include "geometry/blending/matching.hpp"

#include <algorithm>
#include <numeric>

#include "base/for_each_block.hpp"
#include "stage/data/field_kinds.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

/// Both lists ascend.
std::vector<std::uint32_t> matches_by_id(std::span<const std::int64_t> base,
                                         std::span<const std::int64_t> other) {
    if (std::ranges::equal(base, other)) return {};
    std::vector<std::uint32_t> matches(base.size(), unmatched);
    std::uint32_t at = 0;
    for (std::size_t i = 0; i < matches.size(); ++i) {
        while (at < other.size() && other[at] < base[i]) ++at;
        if (at < other.size() && other[at] == base[i]) matches[i] = at;
    }
    return matches;
}

/// The ids of a cloud's points in ascending order, and the point that has each.
struct SortedIds {
    std::vector<std::int64_t> ids;
    std::vector<std::uint32_t> points;

    /// Nothing if two points have one id.
    static std::optional<SortedIds> of(const std::vector<std::int64_t>& listed) {
        std::vector<std::pair<std::int64_t, std::uint32_t>> pairs(listed.size());
        for (std::uint32_t i = 0; i < pairs.size(); ++i) pairs[i] = {listed[i], i};
        if (!std::ranges::is_sorted(pairs)) std::ranges::sort(pairs);
        SortedIds sorted;
        for (const auto& [id, point] : pairs) {
            if (!sorted.ids.empty() && sorted.ids.back() == id) return std::nullopt;
            sorted.ids.push_back(id);
            sorted.points.push_back(point);
        }
        return sorted;
    }
};

std::optional<SortedIds> ids_of(const PointSet& points, const SharedArray<std::int64_t>& own_ids,
                                bool (*holds_ids)(const FieldInfo&)) {
    for (const Field& field : points.fields) {
        if (!holds_ids(field.info)) continue;
        const FieldValues values(field);
        std::vector<std::int64_t> listed(field.values.size());
        for (std::size_t i = 0; i < listed.size(); ++i)
            listed[i] = std::abs(values[i]) < 0x1p62 ? std::llround(values[i]) : 0;
        if (auto sorted = SortedIds::of(listed)) return sorted;
    }
    return own_ids.empty() ? std::nullopt : SortedIds::of(own_ids.to_vector());
}

/// Nothing unless both have ids.
template <class Kind>
std::optional<Correspondence> matches_by_unsorted_id(const Kind& base, const Kind& other,
                                                     bool (*holds_ids)(const FieldInfo&)) {
    const std::optional<SortedIds> own = ids_of(base, base.ids, holds_ids);
    const std::optional<SortedIds> others = own ? ids_of(other, other.ids, holds_ids) : std::nullopt;
    if (!own || !others) return std::nullopt;
    const Correspondence sorted{matches_by_id(own->ids, others->ids)};
    Correspondence matches{.points = std::vector(base.points.size(), unmatched), .is_by_id = true};
    for (std::size_t i = 0; i < own->points.size(); ++i) {
        if (sorted.point(i) != unmatched) matches.points[own->points[i]] = others->points[sorted.point(i)];
    }
    return matches;
}

/// A cell of a cloud goes with its first point.
std::vector<std::uint32_t> cell_matches(const CellMesh& base, const CellMesh& other,
                                        const std::vector<std::uint32_t>& points) {
    std::array<MeshIndex, 8> scratch{};
    std::vector<std::uint32_t> cell_at(other.points.size(), unmatched);
    for (std::uint32_t cell = 0; cell < other.cells->cell_count(); ++cell) {
        for (const MeshIndex point : other.cells->corners_of(cell, scratch)) cell_at[point] = cell;
    }
    std::vector<std::uint32_t> cells(base.cells->cell_count(), unmatched);
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        const std::span<const MeshIndex> corners = base.cells->corners_of(cell, scratch);
        if (!corners.empty() && points[corners[0]] != unmatched) cells[cell] = cell_at[points[corners[0]]];
    }
    return cells;
}

std::optional<Correspondence> cloud_matches_by_id(const CellMesh& base, const CellMesh& other) {
    std::optional<Correspondence> matches = matches_by_unsorted_id(base, other, may_hold_point_ids);
    if (matches && std::ranges::any_of(base.fields, [](const Field& field) { return field.info.on_cells; }))
        matches->cells = cell_matches(base, other, matches->points);
    return matches;
}

/// Some files number the atoms of each model on from those of the last, so all must be found.
std::optional<Correspondence> matches_by_serial(const ParticleSet& base, const ParticleSet& other) {
    if (base.find_field(serial_field) == nullptr && other.find_field(serial_field) == nullptr)
        return std::nullopt;
    const std::optional<Correspondence> matches = matches_by_unsorted_id(
        base, other, [](const FieldInfo& field) { return field.name == serial_field; });
    return matches && std::ranges::count(matches->points, unmatched) == 0 ? matches : std::nullopt;
}

/// Where some of the particles start, and how they move beyond the drift, turning and shear of them all.
struct MotionSample {
    std::vector<Vec3> starts;
    std::vector<Vec3> moves;
    double spread = 0;  ///< The root mean square distance of the starts from their middle.

    void take_out_affine_motion() {
        const auto count = static_cast<double>(starts.size());
        const Vec3 middle = std::reduce(starts.begin(), starts.end(), Vec3(0)) / count;
        const Vec3 drift = std::reduce(moves.begin(), moves.end(), Vec3(0)) / count;
        Mat3 moments(0);
        Mat3 cross_moments(0);
        for (std::size_t i = 0; i < starts.size(); ++i) {
            moments += glm::outerProduct(starts[i] - middle, starts[i] - middle);
            cross_moments += glm::outerProduct(moves[i] - drift, starts[i] - middle);
        }
        const double trace = moments[0][0] + moments[1][1] + moments[2][2];
        spread = std::sqrt(trace / count);
        // The small diagonal lets flat sets be inverted.
        const Mat3 gradient =
            trace > 0 ? cross_moments * glm::inverse(moments + Mat3(1e-9 * trace)) : Mat3(0);
        for (std::size_t i = 0; i < starts.size(); ++i) moves[i] -= drift + gradient * (starts[i] - middle);
    }

    double share(const auto& holds) const {
        return static_cast<double>(std::ranges::count_if(moves, holds)) / static_cast<double>(moves.size());
    }
};

/// Each cell matches itself, unless it has been deleted. Empty if the step does not tell.
std::vector<std::uint32_t> living_cells(const Geometry& step) {
    const Field* alive = step.common().find_field(alive_field, true);
    std::vector<std::uint32_t> cells(alive != nullptr ? alive->item_count() : 0);
    for_each_item(cells.size(), [&](std::size_t cell) {
        cells[cell] = std::abs(alive->scalar_at(cell)) <= 0.5F ? unmatched : static_cast<std::uint32_t>(cell);
    });
    return cells;
}

}  // namespace

std::optional<Correspondence> matches_in(const Geometry& base, const Geometry& other) {
    const Tracking tracking = shared_tracking(base, other);
    if (tracking == Tracking::by_id)
        return Correspondence{
            .points = matches_by_id(base.as<ParticleSet>().ids, other.as<ParticleSet>().ids),
            .is_by_id = true};
    if (is_point_cloud(base) && is_point_cloud(other)) {
        if (auto matches = cloud_matches_by_id(base.as<CellMesh>(), other.as<CellMesh>())) return matches;
    }
    if (tracking == Tracking::by_row) {
        if (auto matches = matches_by_serial(base.as<ParticleSet>(), other.as<ParticleSet>())) return matches;
    }
    const bool is_same_mesh = base.is<CellMesh>() && other.is<CellMesh>() &&
                              base.as<CellMesh>().cells == other.as<CellMesh>().cells;
    if (base.common().points.size() != other.common().points.size() ||
        !(is_same_mesh || tracking == Tracking::by_row))
        return std::nullopt;
    return Correspondence{.cells = living_cells(other)};
}

Tracking shared_tracking(const Geometry& a, const Geometry& b) {
    if (!a.is<ParticleSet>() || !b.is<ParticleSet>()) return Tracking::none;
    const Tracking tracking = a.as<ParticleSet>().tracking;
    return tracking == b.as<ParticleSet>().tracking ? tracking : Tracking::none;
}

bool is_point_cloud(const Geometry& geometry) {
    const auto* mesh = geometry.get_if<CellMesh>();
    return mesh != nullptr && mesh->cells->dimensions == 1 && !mesh->cells->is_lattice;
}

bool may_hold_point_ids(const FieldInfo& field) {
    return !field.on_cells && field.components.size() == 1 && is_particle_id_name(field.name);
}

bool are_scrambled(const Geometry& base, const Geometry& other, const Correspondence& matches,
                   bool are_atoms) {
    constexpr std::size_t sample_size = 500;
    constexpr std::size_t min_to_see_shuffle = 8;
    constexpr std::size_t min_for_statistics = 24;
    const PointSet& from = base.common();
    const auto* particles = base.get_if<ParticleSet>();
    const std::optional<PeriodicCell> cell = particles != nullptr ? particles->cell : std::nullopt;
    const PeriodicBoundaries walls(cell);
    MotionSample sample;
    for (std::size_t i = 0; i < from.points.size(); i += from.points.size() / sample_size + 1) {
        if (matches.point(i) == unmatched) continue;
        sample.starts.push_back(from.position(i));
        sample.moves.push_back(
            walls.minimum_image(other.common().position(matches.point(i)) - from.position(i)));
    }
    if (sample.starts.size() < min_to_see_shuffle) return false;
    sample.take_out_affine_motion();
    const auto share_beyond = [&](double distance) {
        return sample.share([&](const Vec3& move) { return glm::length(move) > distance; });
    };
    if (!matches.is_by_id && sample.spread > 0 && share_beyond(0.5 * sample.spread) > 0.5) return true;
    if (sample.starts.size() < min_for_statistics) return false;
    // Only moves near half the box may have gone the other way round. Stretched, one of 0.4 crosses a wall.
    if (sample.share([&](const Vec3& move) { return walls.crossings_of(1.25 * move) != Vec3(0); }) > 0.1)
        return true;
    if (!are_atoms) return false;
    constexpr double atom_width = 3;  // angstroms
    constexpr double max_volume_in_liquid = 64;
    const Bounds box = from.bounds();
    const Vec3 sides = box.high - box.low + atom_width;
    return sides.x * sides.y * sides.z < max_volume_in_liquid * static_cast<double>(from.points.size()) &&
           share_beyond(atom_width) > 0.5;
}

}  // namespace oscar::geometry
