#pragma once

#include <algorithm>
#include <functional>

#include "formats/steps/format.hpp"
#include "geometry/modelling/facets.hpp"
#include "stage/color/color.hpp"
#include "stage/image.hpp"

namespace oscar {

struct ModelLook {
    std::optional<Color> color;
    double opacity = 1;
    int texture = -1;                    ///< Its place among the model's pictures.
    bool heeds_alpha = false;            ///< Of that texture.
    std::optional<double> alpha_cutoff;  ///< Then the texture is clear below this, and else opaque.

    bool operator==(const ModelLook&) const = default;
    void fields(auto& visit) { visit(color, opacity, texture, heeds_alpha, alpha_cutoff); }
};

struct ModelMesh {
    Facets facets;
    ModelLook look;

    void fields(auto& visit) { visit(facets, look); }
};

struct ModelNode {
    std::string name;
    int parent = -1;    ///< An earlier one.
    Mat4 transform{1};  ///< From its parent.
    std::vector<std::uint32_t> meshes;
    /// It overlaps others, so it is drawn only where `object=` names it.
    bool is_extra = false;

    void fields(auto& visit) { visit(name, parent, transform, meshes, is_extra); }
};

/// A texture, still packed.
struct ModelPicture {
    std::string name;
    std::string bytes;

    void fields(auto& visit) { visit(name, bytes); }
};

/// What a model's file says of itself, beside its shapes.
struct ModelFacts {
    std::string format;
    std::string up = "y";  ///< As the file says, or as is usual in its format.
    bool is_left_handed = false;
    /// As the file counts them, if it does.
    std::uint64_t points = 0;
    std::uint64_t cells = 0;
    std::vector<Remark> remarks;

    void fields(auto& visit) { visit(format, up, is_left_handed, points, cells, remarks); }
};

struct ModelFile;

/// All that a reader finds.
struct ModelData {
    ModelFacts facts;
    std::vector<ModelNode> nodes;
    std::vector<ModelMesh> meshes;
    std::vector<ModelPicture> pictures;
    std::vector<glm::dvec4> numbered_points;  ///< Where a file numbers them, with that number as w.

    /// Gives its place. An error if there are absurdly many.
    int add_node(ModelNode node);
    /// One with nothing to draw is left out.
    void add_mesh(int node, ModelMesh mesh);
    /// The same text is told once.
    void warn(const Diagnostic& what);
    /// The same, for what is left out of a file that is sound.
    void note(const ModelFile& file, const std::string& text);
    void note_animations(const ModelFile& file, std::size_t count);

    void fields(auto& visit) { visit(facts, nodes, meshes, pictures, numbered_points); }
};

/// A file that a reader reads.
struct ModelFile {
    std::string path;
    std::string bytes;
    /// Gives a file that this one, or one at `from`, names. Nothing if it is not to be found.
    std::function<std::optional<ModelFile>(const std::string& name, const std::string& from)> find;

    std::optional<ModelFile> beside(const std::string& name) const { return find(name, path); }
};

/// The place of a picture file among the model's. If it is missing, -1 and a warning.
int add_picture(ModelData& model, const ModelFile& from, const std::string& name);

/// A file's number of a point, which counts from `first`, as a place in a list. `error` places a message.
template <class Number>
std::uint32_t checked_point(Number index, std::size_t count, const auto& error, int first = 0) {
    if (!(index >= first && static_cast<double>(index) - first < static_cast<double>(count)))
        throw error("there is no point " +
                    std::to_string(static_cast<std::int64_t>(
                        std::clamp<double>(static_cast<double>(index), -1e18, 1e18))) +
                    ": there are " + std::to_string(count));
    return static_cast<std::uint32_t>(index - first);
}

/// Copies the points that a mesh uses from a list that several share. Until then it has none of its own.
void take_own_points(Facets& facets, const std::vector<Vec3>& shared);

}  // namespace oscar
