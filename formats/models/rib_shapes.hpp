#pragma once

// Tessellates the shapes of a RIB file: quadrics, polygons, patches, NURBS and subdivision meshes.

#include "formats/models/rib_requests.hpp"
#include "geometry/modelling/patches.hpp"

namespace oscar::formats {

/// The attributes that decide the form of patches.
struct RibPatchState {
    std::array<std::pair<Mat4, int>, 2> bases{geometry::cubic_named("bezier").value(),
                                              geometry::cubic_named("bezier").value()};
    std::vector<geometry::Loop> trims;
    bool keeps_outside = false;

    void set_bases(const RibRequest& request);
    void set_trims(const RibRequest& request);
};

/// Returns nothing if the request is not such a shape. Errors carry no location; the caller adds it.
std::optional<geometry::Facets> rib_shape(const RibRequest& request, const RibPatchState& state);

/// RIB's matrices are row-major and act on row vectors, which gives the same order as GLM's columns.
Mat4 rib_matrix(std::span<const double> numbers);

}  // namespace oscar::formats
