#pragma once

// An OpenFOAM `polyMesh`, which is stored as faces with owner and neighbour cells, and its conversion to
// cells.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/math.hpp"
#include "formats/fields/foam/foam_dictionary.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "stage/data/connectivity.hpp"

namespace oscar::formats {

struct FoamPatch {
    std::string name;
    std::string type;
    std::vector<std::string> groups;
    std::string neighbour;  ///< The matching patch, if this one is cyclic.
    std::size_t start = 0;
    std::size_t size = 0;

    bool is_between_processors() const { return type.starts_with("processor"); }
    /// Whether the mesh decides what fields do there, as on a plane of symmetry.
    bool is_constraint() const;
};

/// The mesh of a region, or one processor's piece of it.
class FoamMesh {
public:
    using Index = MeshIndex;

    /// Parses and validates the files `points`, `faces`, `owner`, `neighbour` and `boundary`.
    FoamMesh(std::map<std::string, FoamTokenizer> texts, const FoamIncludes& includes);

    std::size_t cell_count() const { return cell_offsets_.size() - 1; }
    std::span<const Index> face(std::size_t index) const;
    /// The face's centre, and its outward normal with the length of its area.
    std::pair<Vec3, Vec3> centre_and_area(std::size_t index) const;
    Vec3 centre_of_cell(std::size_t cell) const;
    /// Adds the cells as hexahedra, wedges, pyramids or tetrahedra where possible, and otherwise as
    /// polyhedra. `point_indices` maps this mesh's points to those of `mesh`.
    void add_cells_to(geometry::ConnectivityBuilder& mesh, const std::vector<Index>& point_indices) const;

    std::vector<Vec3> points;
    std::vector<Index> owner;  ///< The cell of each face.
    std::vector<FoamPatch> patches;

private:
    void read_faces(FoamTokenizer& text);
    void read_cells(FoamTokenizer& owners, FoamTokenizer& neighbours);
    void read_patches(FoamTokenizer& text, const FoamIncludes& includes, std::size_t inner_faces);

    std::vector<Index> face_offsets_;
    std::vector<Index> face_points_;
    std::vector<Index> cell_offsets_;
    std::vector<Index> cell_faces_;  ///< A face whose normal points into the cell is there as -1 - face.
};

}  // namespace oscar::formats
