#pragma once

// Locates positions among the cells of a mesh's highest dimension, and interpolates fields there.

#include "geometry/tracing/cell_interpolator.hpp"
#include "geometry/tracing/cell_locator.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {

/// It must be used by only one thread. It tries the last cell first, so between two cells its answer may
/// depend on the positions before.
class Probe {
public:
    explicit Probe(const CellLocator& locator);

    /// Returns false outside the mesh. A position just off a surface is projected onto it.
    bool find(Vec3& position);
    void forget_last_cell() { has_cell_ = false; }

    // These refer to the position that was last found.
    double component_of(const FieldInfo& field, const FieldValues& values, std::size_t c) const;
    /// Interpolates a field that is on points. Returns NaN unless it is a vector.
    Vec3 vector_of(const FieldValues& values, std::size_t width) const;
    /// How far the cell reaches in this direction.
    double cell_size(const Vec3& direction) const;

private:
    using Place = CellInterpolator::Place;

    /// The cell that a position is least outside, of those tried so far.
    struct Best {
        MeshIndex cell = -1;
        Place place;
        double miss = infinity;
        int near_cells = 0;
        bool is_near_fan = false;
    };

    bool is_close_to_cell(const Place& place, const Vec3& position, double margin) const;
    void consider(const Place& place, const Vec3& position, double margin, Best& best) const;
    bool search(const Vec3& position, double margin, Best& best);
    bool is_accepted(const Best& best) const;
    MeshIndex heaviest_point() const;

    const CellLocator& locator_;
    double radius_;
    bool is_solid_;
    CellInterpolator cell_;
    bool has_cell_ = false;
    std::vector<MeshIndex> candidates_;
    std::vector<PointWeight> weights_;
};

/// The first field's value at a position, or empty outside the mesh.
std::vector<double> probe_first_field(const CellMesh& geometry, const Vec3& position);

}  // namespace oscar::geometry
