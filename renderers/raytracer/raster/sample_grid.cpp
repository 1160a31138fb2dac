#include "renderers/raytracer/raster/sample_grid.hpp"

namespace oscar::renderers {

SampleGrid::SampleGrid(Size of_size, Quality quality) : size(of_size) {
    if (quality == Quality::draft) {
        cell = {4, 2};
        pitch = 1.0F / cell;
        xs = Floats([](int lane) { return static_cast<float>(lane % 4); });
        ys = Floats([](int lane) { return lane < 4 ? 0.0F : 1.0F; });
    } else {
        cell = Vec2f(quality == Quality::final ? 0.5F : 1);
        pitch = Vec2f(1.0F / packet_size);
        margin = quality == Quality::standard ? 1 : 0;
        // No two samples share a row or a column, so near-axial edges get all their levels. Of such patterns
        // with a central sample, this is about the best for edges at other angles.
        static constexpr Packet<float> rows{4, 0, 6, 3, 1, 5, 7, 2};
        xs = Floats([](int lane) { return static_cast<float>((4 + lane) % packet_size); });
        ys = to_lanes(rows.data());
    }
    xs = (xs + 0.5F) * pitch.x;
    ys = (ys + 0.5F) * pitch.y;
    cells = glm::ceil(Vec2f(size.width, size.height) / cell);
    tiles = (cells + stride() - 1) / stride();
    overlap = 4e-5F + 2e-7F * static_cast<float>(std::max(cells.x, cells.y));
}

CellBoxes SampleGrid::cells_within(const Floats& left, const Floats& top, const Floats& right,
                                   const Floats& bottom) const {
    LaneMask are_visible(true);
    const auto span = [&](const Floats& low, const Floats& high, int axis) {
        const float lines = 1 / pitch[axis];
        const Floats first =
            max(ceil(low * lines - (0.5F + overlap * lines)), Floats(static_cast<float>(-margin) * lines));
        const Floats last = min(floor(high * lines - (0.5F - overlap * lines)),
                                Floats(static_cast<float>(cells[axis] + margin) * lines - 1));
        are_visible = are_visible && low <= high && first <= last;
        return std::pair(floor(first * pitch[axis]), floor(last * pitch[axis]));
    };
    const auto [first_column, last_column] = span(left, right, 0);
    const auto [first_row, last_row] = span(top, bottom, 1);
    return {first_column, first_row, last_column, last_row, are_visible};
}

}  // namespace oscar::renderers
