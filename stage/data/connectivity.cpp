#include "stage/data/connectivity.hpp"

#include <algorithm>

namespace oscar::inline stage {

namespace {

struct CellShape {
    std::int8_t dimension = -1;
    std::uint8_t corners = 0;
};

constexpr std::array<CellShape, 256> cell_shapes = [] {
    std::array<CellShape, 256> all{};
    const std::initializer_list<std::array<int, 3>> known{
        {1, 0, 1},   {2, 0, 0},  {3, 1, 2},   {4, 1, 0},   {5, 2, 3},   {6, 2, 0},   {7, 2, 0},   {8, 2, 4},
        {9, 2, 4},   {10, 3, 4}, {11, 3, 8},  {12, 3, 8},  {13, 3, 6},  {14, 3, 5},  {15, 3, 10}, {16, 3, 12},
        {21, 1, 3},  {22, 2, 6}, {23, 2, 8},  {24, 3, 10}, {25, 3, 20}, {26, 3, 15}, {27, 3, 13}, {28, 2, 9},
        {29, 3, 27}, {30, 2, 6}, {31, 3, 12}, {32, 3, 18}, {33, 3, 24}, {34, 2, 7},  {35, 1, 4},  {42, 3, 0},
        {68, 1, 0},  {69, 2, 0}, {70, 2, 0},  {71, 3, 0},  {72, 3, 0},  {73, 3, 0}};
    for (const auto& [type, dimension, corners] : known)
        all[type] = {static_cast<std::int8_t>(dimension), static_cast<std::uint8_t>(corners)};
    return all;
}();

}  // namespace

int dimension_of(std::uint8_t type) {
    return cell_shapes[type].dimension;
}

std::size_t node_count_of(std::uint8_t type) {
    return cell_shapes[type].corners;
}

template <template <class...> class List>
std::size_t CellLists<List>::cell_count() const {
    if (!is_grid()) return types.size();
    return static_cast<std::size_t>(std::max(grid[0] - 1, 1)) * std::max(grid[1] - 1, 1) *
           std::max(grid[2] - 1, 1);
}

template <template <class...> class List>
std::uint8_t CellLists<List>::type_of(std::size_t cell) const {
    constexpr std::array by_axes{vertex_cell, line_cell, quad_cell, hexahedron_cell};
    return is_grid() ? std::uint8_t{by_axes[3 - std::count(grid.begin(), grid.end(), 1)]} : types[cell];
}

template <template <class...> class List>
std::span<const MeshIndex> CellLists<List>::corners_of(std::size_t cell,
                                                       std::array<MeshIndex, 8>& scratch) const {
    if (!is_grid()) return std::span(corners).subspan(offsets[cell], offsets[cell + 1] - offsets[cell]);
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
    return types.size() + sizeof(MeshIndex) * (offsets.size() + corners.size() + face_offsets.size() +
                                               faces.size() + coincident_points.size());
}

}  // namespace oscar::inline stage
