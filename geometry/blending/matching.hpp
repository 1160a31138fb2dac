#pragma once

// Finds the points and cells of one step again in another, and tells whether their paths can be known.

#include <optional>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

inline constexpr std::uint32_t unmatched = ~0U;
/// The ids of particles that must stay in the file's order, where that is not the order of their ids.
inline constexpr const char* serial_field = "serial";

/// A field on cells that is within 0.5 of 0 for the elements that the solver has deleted. Their values mean
/// nothing.
inline constexpr const char* alive_field = "is alive";

/// For each point and each cell of a base step, its index in another step, or `unmatched`.
struct Correspondence {
    std::vector<std::uint32_t> points;  ///< Empty if each has its own index.
    std::vector<std::uint32_t> cells;   ///< Likewise.
    bool is_by_id = false;

    std::uint32_t point(std::size_t index) const { return at(points, index); }
    std::uint32_t item(std::size_t index, bool on_cells) const {
        return at(on_cells ? cells : points, index);
    }

private:
    static std::uint32_t at(const std::vector<std::uint32_t>& list, std::size_t index) {
        return list.empty() ? static_cast<std::uint32_t>(index) : list[index];
    }
};

/// Nothing if the two have different meshes, or particles that cannot be followed.
std::optional<Correspondence> matches_in(const Geometry& base, const Geometry& other);

/// How particles are matched between `a` and `b`: `none` unless both are particles with the same tracking.
Tracking shared_tracking(const Geometry& a, const Geometry& b);

/// Whether it is a mesh of lone points, as particle codes write them.
bool is_point_cloud(const Geometry& geometry);
/// Whether the field may give the ids of such points.
bool may_hold_point_ids(const FieldInfo& field);

/// Whether the particles have gone so far among each other that straight paths would be inventions: they may
/// have gone either way round the box, rows have been shuffled, or atoms would pass through each other.
bool are_scrambled(const Geometry& base, const Geometry& other, const Correspondence& matches,
                   bool are_atoms);

}  // namespace oscar::geometry
