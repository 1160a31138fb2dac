#pragma once

// The sections of a legacy VTK file that give its points and cells.

#include <map>

#include "formats/fields/common/cell_lists.hpp"
#include "formats/fields/vtk/grid_pieces.hpp"
#include "formats/fields/vtk/legacy_tokenizer.hpp"

namespace oscar::formats {

/// Copies share their large arrays.
class LegacyShape {
public:
    /// Reads a section, if one of these comes next.
    bool take_section(LegacyTokenizer& tokens);

    /// Whether it is a grid whose size is stated as nothing.
    bool is_empty_grid(const std::string& type) const;
    /// `type` is the data set's, in lower case. `has_values` says that the file goes on to its arrays.
    CellMesh mesh(const std::string& type, double version, bool has_values) const;

private:
    geometry::SharedCells cells(const std::string& type, double version) const;
    IndexLists lists_of(const std::string& keyword) const;
    std::vector<double> frame_of(const std::string& keyword) const;

    std::optional<GridExtent> extent_;
    std::map<std::string, std::vector<double>> frame_;
    std::array<std::vector<double>, 3> axes_;
    std::optional<PointSet> points_;
    std::map<std::string, IndexLists> cells_;
    SharedArray<MeshIndex> types_;
};

}  // namespace oscar::formats
