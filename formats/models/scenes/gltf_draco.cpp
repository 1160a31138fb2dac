#include <draco/compression/decode.h>

#include "base/archive.hpp"
#include "base/child_process.hpp"
#include "formats/models/scenes/gltf_file.hpp"

namespace oscar::formats {
namespace {

/// What comes back from the child process. With no corners, the data is damaged.
struct DracoArrays {
    std::vector<double> corners;
    std::vector<std::string> names;
    std::vector<std::uint64_t> widths;
    std::vector<std::vector<double>> values;

    void fields(auto& visit) { visit(corners, names, widths, values); }
};

DracoArrays decoded_by_draco(std::string_view bytes, const GltfJson& attributes) {
    draco::DecoderBuffer buffer;
    buffer.Init(bytes.data(), bytes.size());
    const auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) return {};
    const draco::Mesh& mesh = *decoded.value();
    DracoArrays arrays;
    for (const auto& [name, number] : attributes.items()) {
        const draco::PointAttribute* attribute =
            number.is_number_unsigned() ? mesh.GetAttributeByUniqueId(number.get<std::uint32_t>()) : nullptr;
        if (attribute == nullptr || attribute->num_components() < 1) return {};
        const std::size_t width = arrays.widths.emplace_back(attribute->num_components());
        arrays.names.push_back(name);
        std::vector<double>& values = arrays.values.emplace_back(width * mesh.num_points());
        // The accessor says whether they are normalised.
        const_cast<draco::PointAttribute*>(attribute)->set_normalized(false);
        for (draco::PointIndex point(0); point < mesh.num_points(); ++point)
            attribute->ConvertValue(attribute->mapped_index(point), &values[point.value() * width]);
    }
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
        for (const draco::PointIndex& point : mesh.face(face)) arrays.corners.push_back(point.value());
    }
    return arrays;
}

}  // namespace

GltfPrimitive unpack_draco(std::string_view bytes, const GltfJson& attributes) {
    // Draco trusts the counts in damaged data, so it runs in a child process with limited memory.
    const std::optional<std::string> result =
        run_isolated((std::uint64_t{1} << 30U) + 1000 * bytes.size(),
                     [&] { return to_bytes(decoded_by_draco(bytes, attributes)); });
    DracoArrays arrays = result ? from_bytes<DracoArrays>(*result) : DracoArrays();
    if (arrays.corners.empty()) throw Error("a mesh that Draco has compressed is damaged");
    GltfPrimitive primitive{.indices = GltfArray{1, std::move(arrays.corners)}};
    for (std::size_t i = 0; i < arrays.names.size(); ++i)
        primitive.attributes[arrays.names[i]] = {arrays.widths[i], std::move(arrays.values[i])};
    return primitive;
}

}  // namespace oscar::formats
