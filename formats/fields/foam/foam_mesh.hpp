#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/math.hpp"
#include "formats/fields/foam/foam_dictionary.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "stage/data/connectivity.hpp"

namespace oscar {

struct FoamPatch {
    std::string name;
    std::string type;
    std::vector<std::string> groups;
    std::string neighbour;  ///< The other side of a cyclic one.
    std::size_t start = 0;
    std::size_t size = 0;

    bool is_between_processors() const { return type.starts_with("processor"); }
    /// Whether the mesh decides what fields do there, as on a plane of symmetry.
    bool is_constraint() const;
};

/// A `polyMesh`: that of a region, or one processor's share of it.
class FoamMesh {
public:
    using Index = MeshIndex;

    /// From the texts of `points`, `faces`, `owner`, `neighbour` and `boundary`, which it checks.
    FoamMesh(std::map<std::string, FoamText> texts, const FoamIncludes& includes);

    std::size_t cell_count() const { return cell_offsets_.size() - 1; }
    std::span<const Index> face(std::size_t index) const;
    /// The face's centre, and its outward normal with the length of its area.
    std::pair<Vec3, Vec3> centre_and_area(std::size_t index) const;
    Vec3 centre_of_cell(std::size_t cell) const;
    /// As bricks, wedges, pyramids or tetrahedra where they are such. `places` gives each point its number.
    void add_cells_to(ConnectivityBuilder& mesh, const std::vector<Index>& places) const;

    std::vector<Vec3> points;
    std::vector<Index> owner;  ///< The cell of each face.
    std::vector<FoamPatch> patches;

private:
    void read_faces(FoamText& text);
    void read_cells(FoamText& owners, FoamText& neighbours);
    void read_patches(FoamText& text, const FoamIncludes& includes, std::size_t inner_faces);

    std::vector<Index> face_offsets_;
    std::vector<Index> face_points_;
    std::vector<Index> cell_offsets_;
    std::vector<Index> cell_faces_;  ///< A face whose normal points into the cell is there as -1 - face.
};

}  // namespace oscar
