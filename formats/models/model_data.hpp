#pragma once

// What every model reader produces (a tree of nodes with meshes, materials and textures), the file that it
// reads from, and helpers that the readers share.

#include <algorithm>
#include <functional>

#include "formats/steps/format.hpp"
#include "geometry/modelling/facets.hpp"
#include "stage/color/color.hpp"
#include "stage/image.hpp"

namespace oscar::formats {

struct ModelMaterial {
    std::optional<Color> color;
    double opacity = 1;
    int texture = -1;                    ///< An index into the model's pictures, or -1.
    bool uses_alpha = false;             ///< Whether the texture's alpha channel applies.
    std::optional<double> alpha_cutoff;  ///< Alpha below this is clear, and the rest opaque.

    bool operator==(const ModelMaterial&) const = default;
    void fields(auto& visit) { visit(color, opacity, texture, uses_alpha, alpha_cutoff); }
};

struct ModelMesh {
    geometry::Facets facets;
    ModelMaterial material;

    void fields(auto& visit) { visit(facets, material); }
};

struct ModelNode {
    std::string name;
    int parent = -1;    ///< The index of an earlier node, or -1 for a root.
    Mat4 transform{1};  ///< Relative to the parent.
    std::vector<std::uint32_t> meshes;
    /// The node overlaps others, so it is drawn only where `object=` names it.
    bool is_hidden_by_default = false;

    void fields(auto& visit) { visit(name, parent, transform, meshes, is_hidden_by_default); }
};

/// A texture's image file, not yet decoded.
struct ModelPicture {
    std::string name;
    std::string bytes;

    void fields(auto& visit) { visit(name, bytes); }
};

/// A model's metadata.
struct ModelInfo {
    std::string format;
    std::string up = "y";  ///< As the file says, or as is usual in its format.
    bool is_left_handed = false;
    /// The numbers of points and cells as the file counts them, or 0.
    std::uint64_t points = 0;
    std::uint64_t cells = 0;
    std::vector<Remark> remarks;

    void fields(auto& visit) { visit(format, up, is_left_handed, points, cells, remarks); }
};

struct ModelFile;

/// Everything that a reader finds in a file.
struct ModelData {
    ModelInfo info;
    std::vector<ModelNode> nodes;
    std::vector<ModelMesh> meshes;
    std::vector<ModelPicture> pictures;
    std::vector<glm::dvec4> numbered_points;  ///< Points that have ids in the file, with the id as w.

    /// Returns the node's index. Throws beyond 200,000 nodes.
    int add_node(ModelNode node);
    /// Ignores a mesh with no points.
    void add_mesh(int node, ModelMesh mesh);
    /// Records a warning, once for each distinct message.
    void warn(const Diagnostic& diagnostic);
    /// Records a note, once for each distinct text, on something that is left out of a valid file.
    void note(const ModelFile& file, const std::string& text);
    void note_animations(const ModelFile& file, std::size_t count);

    void fields(auto& visit) { visit(info, nodes, meshes, pictures, numbered_points); }
};

/// The contents of a model's file, and access to the files that it refers to.
struct ModelFile {
    std::string path;
    std::string bytes;
    /// Reads the file that the file at `from` refers to as `name`, if it can be found.
    std::function<std::optional<ModelFile>(const std::string& name, const std::string& from)> find;

    std::optional<ModelFile> find_relative(const std::string& name) const { return find(name, path); }
};

/// Loads a picture file once, and returns its index in the model. If it is missing, warns and returns -1.
int add_picture(ModelData& model, const ModelFile& from, const std::string& name);

/// Checks a point number, counted from `first`, and makes it zero-based. `error` adds a location to a
/// message.
template <class Number>
std::uint32_t checked_point_index(Number index, std::size_t count, const auto& error, int first = 0) {
    if (!(index >= first && static_cast<double>(index) - first < static_cast<double>(count)))
        throw error("there is no point " +
                    std::to_string(static_cast<std::int64_t>(
                        std::clamp<double>(static_cast<double>(index), -1e18, 1e18))) +
                    ": there are " + std::to_string(count));
    return static_cast<std::uint32_t>(index - first);
}

/// Gives a mesh whose indices refer to `shared` its own copy of the points that it uses, and renumbers them.
void copy_used_points(geometry::Facets& facets, const std::vector<Vec3>& shared);

}  // namespace oscar::formats
