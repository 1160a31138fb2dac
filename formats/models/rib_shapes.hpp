#pragma once

#include "formats/models/rib_requests.hpp"
#include "geometry/modelling/patches.hpp"

namespace oscar {

/// The attributes that decide the form of patches.
struct RibPatchState {
    std::array<std::pair<Mat4, int>, 2> bases{cubic_named("bezier").value(), cubic_named("bezier").value()};
    std::vector<Loop> trims;
    bool keeps_outside = false;

    void set_bases(const RibRequest& request);
    void set_trims(const RibRequest& request);
};

/// Nothing unless the request is a quadric, polygons, patches or a subdivision mesh. Its errors have no
/// place.
std::optional<Facets> rib_shape(const RibRequest& request, const RibPatchState& state);

/// RIB writes matrices for rows that are multiplied from the left, which is GLM's order for columns.
Mat4 rib_matrix(std::span<const double> numbers);

}  // namespace oscar
