#include "renderers/raster/sample_grid.hpp"

#include "renderers/raster/eights.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

SampleGrid::SampleGrid(Size of_size, float spacing)
    : size(of_size),
      cell(Vec2f(block) * spacing),
      xs((to_floats(lane_numbers() & 3) + 0.5F) / block.x),
      ys((to_floats(lane_numbers() >> 2) + 0.5F) / block.y),
      lines(block) {
    count_cells();
}

SampleGrid::SampleGrid(Size of_size, Quality quality) : SampleGrid(of_size, 1.0F) {
    if (quality == Quality::draft) return;
    cell = Vec2f(eights_in_packet, 1) * (quality == Quality::final ? 0.5F : 1);
    lines = {packet_size, 8};
    tile_side = max_tile_side;
    margin = quality == Quality::standard ? 1 : 0;
    // No two samples share a row or a column, so near-axial edges get all their levels. Of such patterns
    // with a central sample, this is about the best for edges at other angles.
    static constexpr std::array<float, 8> rows{4, 0, 6, 3, 1, 5, 7, 2};
    xs = (to_floats(lane_numbers() ^ 4) + 0.5F) / lines.x;
    ys = (Floats([](int lane) { return rows[lane % 8]; }) + 0.5F) / lines.y;
    count_cells();
}

void SampleGrid::count_cells() {
    cells = glm::ceil(Vec2f(size.width, size.height) / cell);
    tiles = (cells + stride() - 1) / stride();
    overlap = 4e-5F + 2e-7F * static_cast<float>(std::max(cells.x, cells.y));
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
