#pragma once

// Puts the lists of a large mesh together from runs of cells, such as a file's blocks of elements. The runs
// are counted first, so that each list is allocated once and filled on all cores.

#include <functional>

#include "geometry/meshes/connectivity_builder.hpp"

namespace oscar::geometry {

class CellRuns {
public:
    /// Writes the corners of some whole cells. `first` is the first one's place in its run.
    using FillCorners = std::function<void(std::size_t first, std::span<MeshIndex> corners)>;

    /// Adds `count` cells of one type with `width` corners each. `finish` calls `fill`, on any thread.
    void add_uniform(std::uint8_t type, std::size_t count, std::size_t width, FillCorners fill);
    /// Adds lists or a grid. Each point becomes `new_indices[point]`, if there are any, and then the cells
    /// must be checked ones, and the indices must last until `finish`.
    void add(const SharedCells& cells, std::span<const MeshIndex> new_indices = {});

    std::size_t cell_count() const { return end_.cell; }
    SharedCells finish() const;

private:
    struct Position {
        std::size_t cell = 0;
        std::size_t corner = 0;
        std::size_t face = 0;
    };
    struct Run {
        Position start;
        std::size_t count = 0;
        std::size_t width = 0;
        std::uint8_t type = 0;
        FillCorners fill;  ///< Unset for a run of `lists`.
        SharedCells lists;
        std::span<const MeshIndex> new_indices;
    };
    struct Lists;

    static void write_uniform(const Run& run, Lists& all);
    static void write_listed(const Run& run, Lists& all);
    static void write_faces(const Run& run, Lists& all);

    std::vector<Run> runs_;
    Position end_;
};

}  // namespace oscar::geometry
