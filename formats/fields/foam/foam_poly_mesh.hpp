#pragma once

// The lists of an OpenFOAM `polyMesh`, which is stored as faces with owner and neighbour cells. They mostly
// view mapped files, and are kept only until they have been turned into cells.

#include "formats/fields/foam/foam_files.hpp"
#include "stage/data/connectivity.hpp"

namespace oscar::formats {

struct FoamPatch {
    std::string name;
    std::string type;
    std::vector<std::string> groups;
    std::string neighbour;  ///< The matching patch, if this one is cyclic.
    std::size_t start = 0;
    std::size_t size = 0;
    /// Unless it is between processors: its patch of the `FoamBoundary`, and its first face there.
    std::size_t joined_patch = 0;
    std::size_t joined_start = 0;

    bool is_between_processors() const { return type.starts_with("processor"); }
    /// Whether the mesh decides what fields do there, as on a plane of symmetry.
    bool is_constraint() const;
};

/// The cell on one side of each face.
struct FoamFaceCells {
    static constexpr std::size_t block_size = 1 << 12;

    PackedArray<MeshIndex> cells;
    /// The least and the greatest cell in each block of faces.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> ranges;
};

/// The points of a region, or of one processor's piece of it.
struct FoamPoints {
    std::size_t folder = 0;
    PackedArray<double> coordinates;

    std::size_t size() const { return coordinates.size() / 3; }
    Vec3 operator[](std::size_t point) const {
        return {coordinates[3 * point], coordinates[3 * point + 1], coordinates[3 * point + 2]};
    }
};

/// The rest of its mesh. Its functions throw if what they come upon is damaged.
class FoamPolyMesh {
public:
    /// Where a face is in `face_points`.
    struct Face {
        std::size_t begin;
        std::size_t size;
    };

    FoamPolyMesh() = default;
    /// Takes the files `faces`, `owner`, `neighbour` and `boundary`, in this order.
    FoamPolyMesh(std::vector<FoamTokenizer> texts, std::size_t points);

    std::size_t face_count() const { return face_offsets_.size() - 1; }
    Face face(std::size_t index) const {
        const std::int64_t begin = face_offsets_[index];
        const std::int64_t end = face_offsets_[index + 1];
        if (begin < 0 || end - begin < 3 || end > std::ssize(face_points)) refuse_face_sizes();
        return {static_cast<std::size_t>(begin), static_cast<std::size_t>(end - begin)};
    }
    MeshIndex point_at(std::size_t place) const {
        const MeshIndex point = place < face_points.size() ? face_points[place] : -1;
        if (static_cast<std::size_t>(point) >= point_count) refuse_point();
        return point;
    }
    [[gnu::always_inline]] void prefetch_offset(std::size_t index) const { face_offsets_.prefetch(index); }
    [[gnu::always_inline]] void prefetch_points(std::size_t index) const {
        face_points.prefetch(face(index).begin);
    }
    MeshIndex owner_of(std::size_t face) const;
    /// Lets go of the pages of the faces that no cell from this one on has.
    void release_faces_before(std::size_t cell) const;

    [[noreturn]] void refuse_point() const;
    [[noreturn]] void refuse_open_cell() const;

    std::size_t point_count = 0;
    std::size_t cell_count = 0;
    PackedArray<MeshIndex> face_points;
    FoamFaceCells owner;
    FoamFaceCells neighbour;
    std::vector<FoamPatch> patches;

private:
    void read_faces(FoamTokenizer& text);
    FoamFaceCells read_cells(FoamTokenizer& text, bool are_owners);
    void read_patches(FoamTokenizer& text);
    [[noreturn]] void refuse_face_sizes() const;

    PackedArray<MeshIndex> face_offsets_;
    std::string faces_path_;
    std::string owner_path_;
};

/// Both give the pieces of all folders, in order.
std::vector<FoamPoints> read_foam_points(const FoamStepFiles& files);
std::vector<FoamPolyMesh> read_foam_poly_meshes(const FoamStepFiles& files,
                                                const std::vector<FoamPoints>& points);

}  // namespace oscar::formats
