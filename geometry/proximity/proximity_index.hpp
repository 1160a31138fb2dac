#pragma once

// Finds which of many objects come within a radius of a position, and the nearest point of each. An object is
// a point, or any number of placed shapes.

#include "geometry/proximity/proximity_shape.hpp"
#include "geometry/proximity/wide_box_tree.hpp"

namespace oscar::geometry {

class ProximityIndex {
public:
    struct Found : Proximity {
        std::uint32_t object;
    };

    void reserve(std::size_t pieces);
    // The pieces of one object must be added one after another.
    void add_point(std::uint32_t object, const Vec3& position);
    /// The shape must allow the placement, and outlive the index.
    void add_shape(std::uint32_t object, const ProximityShape& shape, Placement&& placement);
    /// Call it once, after adding and before finding.
    void build();
    /// From now on, shapes of which there is a crowd are measured quickly, and not quite exactly.
    void tabulate_crowds();
    static constexpr std::size_t min_crowd = 16;

    /// In no particular order. Valid until the next call.
    std::span<Found> find_within(const Vec3& position, double radius);

private:
    struct Piece {
        const ProximityShape* shape;
        std::uint32_t object;
        bool is_first = true;  ///< Of its object.
    };

    std::span<Found> nearest_of_each_object(std::span<Found> found);

    std::vector<Piece> pieces_;
    std::vector<Placement> placements_;
    std::vector<Bounds> boxes_;
    WideBoxTree tree_;
    // Scratch space, as long as the most candidates so far.
    std::vector<const Placement*> candidates_;
    std::vector<Proximity> nearest_;
    std::vector<Found> found_;
    std::vector<std::uint32_t> entry_of_object_;  ///< Its index in `found_`.
};

}  // namespace oscar::geometry
