#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "formats/models/model_data.hpp"

namespace oscar {

using GltfJson = nlohmann::json;

/// A member that may be absent, as most of glTF's are. It is then null, which has no items or members.
const GltfJson& gltf_member(const GltfJson& object, const char* name);

/// The numbers of one accessor.
struct GltfArray {
    std::size_t width = 1;
    std::vector<double> values;

    std::size_t count() const { return values.size() / width; }
    /// Its first four components, with zeros for any that it lacks.
    glm::dvec4 at(std::size_t item) const;
};

/// The arrays of a primitive.
struct GltfPrimitive {
    std::map<std::string, GltfArray> attributes;
    std::optional<GltfArray> indices;
};

/// The JSON and the buffers of a .gltf or .glb file, which outlives it.
class GltfFile {
public:
    explicit GltfFile(const ModelFile& file);

    const GltfJson& root() const { return root_; }
    /// An entry of a list such as "nodes". An error if there is none.
    const GltfJson& entry(const char* list, const GltfJson& index) const;
    std::string_view view(const GltfJson& index);
    /// Whatever its type, stride and sparseness.
    GltfArray accessor(const GltfJson& index);
    GltfPrimitive primitive(const GltfJson& described);

    /// The bytes of a `data:` URI. Nothing for any other.
    static std::optional<std::string> embedded(const std::string& uri);

private:
    std::string_view buffer(const GltfJson& index);
    /// `place` is an accessor, or the indices or values of a sparse one.
    std::vector<double> numbers_at(const GltfJson& place, const GltfJson& type, std::size_t count,
                                   std::size_t width);
    void replace_sparse(const GltfJson& accessor, GltfArray& array);
    /// Accessors may share their bytes or have none, so what they all give is bounded too.
    void count_numbers(double count);

    const ModelFile& file_;
    GltfJson root_;
    std::string_view binary_chunk_;
    std::map<std::size_t, std::string> buffers_;
    double numbers_left_;
};

/// Unpacks a primitive that Draco has compressed. `attributes` has Draco's number for each name.
GltfPrimitive unpack_draco(std::string_view bytes, const GltfJson& attributes);

/// The default scene of a glTF 2 file, at rest.
ModelData read_gltf(GltfFile& gltf, const ModelFile& file);

}  // namespace oscar
