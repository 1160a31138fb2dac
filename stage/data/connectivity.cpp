#include "stage/data/connectivity.hpp"

#include <algorithm>

namespace oscar::inline stage {

template <template <class...> class List>
std::size_t CellLists<List>::grid_cells() const {
    return static_cast<std::size_t>(std::max(grid[0] - 1, 1)) * std::max(grid[1] - 1, 1) *
           std::max(grid[2] - 1, 1);
}

template <template <class...> class List>
std::uint8_t CellLists<List>::grid_type() const {
    constexpr std::array by_axes{vertex_cell, line_cell, quad_cell, hexahedron_cell};
    return by_axes[3 - std::count(grid.begin(), grid.end(), 1)];
}

template <template <class...> class List>
std::span<const MeshIndex> CellLists<List>::grid_corners(std::size_t cell,
                                                         std::array<MeshIndex, 8>& scratch) const {
    std::array<MeshIndex, 3> steps{};
    std::size_t axes = 0;
    MeshIndex first = 0;
    MeshIndex stride = 1;
    for (const MeshIndex side : grid) {
        const auto cells = static_cast<std::size_t>(std::max(side - 1, 1));
        first += static_cast<MeshIndex>(cell % cells) * stride;
        cell /= cells;
        if (side > 1) steps[axes++] = stride;
        stride *= side;
    }
    const auto [a, b, c] = steps;
    scratch = {first,     first + a,     first + a + b,     first + b,
               first + c, first + a + c, first + a + b + c, first + b + c};
    return std::span(scratch).first(std::size_t{1} << axes);
}

template struct CellLists<std::vector>;
template struct CellLists<SharedArray>;

const std::shared_ptr<const Connectivity>& Connectivity::none() {
    static const auto empty = std::make_shared<const Connectivity>();
    return empty;
}

std::size_t Connectivity::bytes() const {
    return types.size() + offsets.bytes() + corners.bytes() + face_offsets.bytes() + faces.bytes() +
           sizeof(MeshIndex) * coincident_points.size();
}

}  // namespace oscar::inline stage
