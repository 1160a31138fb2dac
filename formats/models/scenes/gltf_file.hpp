#pragma once

// Checked access to the JSON, buffers and accessors of a .gltf or .glb file, and the reader built on it.

#include <map>
#include <nlohmann/json.hpp>

#include "formats/models/model_data.hpp"

namespace oscar::formats {

using GltfJson = nlohmann::json;

/// Looks up an optional member. An absent member is JSON null, which has no items or members.
const GltfJson& gltf_member(const GltfJson& object, const char* name);

/// The numbers of one accessor.
struct GltfArray {
    std::size_t width = 1;
    std::vector<double> values;

    std::size_t count() const { return values.size() / width; }
    /// The first four components of an item, padded with zeros.
    glm::dvec4 at(std::size_t item) const;
};

/// The arrays of a primitive.
struct GltfPrimitive {
    std::map<std::string, GltfArray> attributes;
    std::optional<GltfArray> indices;
};

/// The `ModelFile` must outlive this object.
class GltfFile {
public:
    explicit GltfFile(const ModelFile& file);

    const GltfJson& root() const { return root_; }
    /// An entry of a top-level list such as "nodes". Throws if the index is invalid.
    const GltfJson& entry(const char* list, const GltfJson& index) const;
    std::string_view view(const GltfJson& index);
    /// Decodes an accessor of any component type and stride, sparse or not.
    GltfArray accessor(const GltfJson& index);
    GltfPrimitive primitive(const GltfJson& json);

    /// The bytes of a `data:` URI. Nothing for any other.
    static std::optional<std::string> embedded(const std::string& uri);

private:
    std::string_view buffer(const GltfJson& index);
    /// `source` is an accessor, or the indices or values of a sparse accessor.
    std::vector<double> read_numbers(const GltfJson& source, const GltfJson& type, std::size_t count,
                                     std::size_t width);
    void apply_sparse(const GltfJson& accessor, GltfArray& array);
    /// Limits the total of numbers decoded, since accessors may share their bytes or have none.
    void charge_budget(double count);

    const ModelFile& file_;
    GltfJson root_;
    std::string_view binary_chunk_;
    std::map<std::size_t, std::string> buffers_;
    double number_budget_;
};

/// Unpacks a primitive that Draco has compressed. `attributes` has Draco's number for each name.
GltfPrimitive unpack_draco(std::string_view bytes, const GltfJson& attributes);

/// The default scene of a glTF 2 file, at rest.
ModelData read_gltf(GltfFile& gltf, const ModelFile& file);

}  // namespace oscar::formats
