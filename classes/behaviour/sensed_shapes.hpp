#pragma once

// Turns what actors draw into the shapes that sensors measure their distances to.

#include <unordered_map>

#include "classes/cast/actor.hpp"
#include "geometry/proximity/proximity_index.hpp"

namespace oscar::classes {

/// It is for one moment, in which each modeler is asked once. It owns the shapes that it adds to an index.
class SensedShapes {
public:
    explicit SensedShapes(Director& director) : director_(director) {}

    /// Adds the actor's own shapes to the index, as pieces of `object`. False if it has no shape to give.
    bool add(const Actor& actor, std::uint32_t object, geometry::ProximityIndex& index);

private:
    struct Piece {
        Recipe recipe;
        std::optional<Mat4> transform;
        geometry::ProximityShapePtr exact;     ///< May be null.
        geometry::ProximityShapePtr searched;  ///< Made on first use.
        bool is_joined = false;                ///< Another piece stands for it.
    };
    using Pieces = std::vector<Piece>;

    Pieces& pieces_of(const Modeler& modeler);
    static Pieces pieces_from(std::vector<Instance> instances);
    const geometry::ProximityShape& searched(Piece& piece) const;
    void join_open_meshes(Pieces& pieces) const;
    void add_pieces(Pieces& pieces, const Mat4& transform, std::uint32_t object,
                    geometry::ProximityIndex& index) const;

    Director& director_;
    std::unordered_map<const void*, Pieces> pieces_;  ///< By modeler, or by an actor that draws without one.
    std::pair<const Modeler*, Pieces*> last_{};
};

}  // namespace oscar::classes
