#pragma once

// The readers of the model formats, and `read_model`, which chooses among them.

#include "formats/models/model_data.hpp"

namespace oscar::formats {

// Each reader returns a complete model or throws an `Error`.
ModelData read_stl(const ModelFile& file);
ModelData read_obj(const ModelFile& file);
ModelData read_ply(const ModelFile& file);
ModelData read_vrml(const ModelFile& file);
ModelData read_byu(const ModelFile& file);
ModelData read_universal(const ModelFile& file);
ModelData read_rib(const ModelFile& file);

/// Reads glTF or COLLADA. Defined in the late-loaded library `models`.
ModelData read_scene_file(const ModelFile& file, const std::string& extension);
/// The part of `read_scene_file` that reads COLLADA and glTF 1.
ModelData read_with_assimp(const ModelFile& file, const std::string& extension);

bool is_stl(std::string_view start, std::uint64_t size);

/// Chooses a reader by the file's content, else by `format` (an extension), else by the file's name.
ModelData read_model(const ModelFile& file, const std::string& format = "");
/// Whether the file's content is clearly that of a model.
bool is_model_file(const DataFile& file);
inline constexpr std::string_view model_extensions =
    ".stl .obj .ply .gltf .glb .dae .wrl .wrz .vrml .g .byu .unv .uff .rib ";

}  // namespace oscar::formats
