#pragma once

#include "formats/models/model_data.hpp"

namespace oscar {

// Each gives a whole model or an error.
ModelData read_stl(const ModelFile& file);
ModelData read_obj(const ModelFile& file);
ModelData read_ply(const ModelFile& file);
ModelData read_vrml(const ModelFile& file);
ModelData read_byu(const ModelFile& file);
ModelData read_universal(const ModelFile& file);
ModelData read_rib(const ModelFile& file);

/// glTF or COLLADA. In the late library `models`.
ModelData read_scene_file(const ModelFile& file, const std::string& extension);
/// For that one: COLLADA or glTF 1.
ModelData read_with_assimp(const ModelFile& file, const std::string& extension);

bool is_stl(std::string_view start, std::uint64_t size);

/// By its content, or else its name. `format` is an extension, which wins over the name.
ModelData read_model(const ModelFile& file, const std::string& format = "");
/// Whether its content is plainly that of a model.
bool holds_model(const DataFile& file);
inline constexpr std::string_view model_extensions =
    ".stl .obj .ply .gltf .glb .dae .wrl .wrz .vrml .g .byu .unv .uff .rib ";

}  // namespace oscar
