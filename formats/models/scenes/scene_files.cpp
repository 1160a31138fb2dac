#include "base/late_library.hpp"
#include "base/text.hpp"
#include "formats/models/model_formats.hpp"
#include "formats/models/scenes/gltf_file.hpp"

namespace oscar::formats {

ModelData read_scene_file(const ModelFile& file, const std::string& extension) {
    const std::string cannot = "this glTF file cannot be read: ";
    try {
        if (extension != ".dae") {
            GltfFile gltf(file);
            // glTF 1 is a different format, left to Assimp. Its "nodes" is an object, where glTF 2 has an
            // array.
            if (!gltf_member(gltf.root(), "nodes").is_object()) return read_gltf(gltf, file);
        }
    } catch (const GltfJson::exception& failure) {
        const std::string_view cause = failure.what();
        throw Error(cannot + as_utf8(cause.substr(cause.find("] ") + 2, 200)));
    } catch (Error& error) {
        if (error.kind == Error::Kind::plain) error.message.insert(0, cannot);
        throw;
    }
    return read_with_assimp(file, extension);
}
OSCAR_LATE_EXPORT(read_scene_file);

}  // namespace oscar::formats
