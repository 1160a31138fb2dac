#include "formats/models/model_formats.hpp"

#include <map>

#include "base/encoding.hpp"
#include "base/late_library.hpp"
#include "base/text.hpp"

namespace oscar::formats {
namespace {

constexpr std::size_t sniff_bytes = 4096;

bool is_universal(std::string_view text) {
    const std::string_view mark = take_line(text);
    const std::string_view number = take_word(text);
    return mark.starts_with("    -1") && trimmed(mark) == "-1" && !number.empty() && number.size() <= 4 &&
           std::ranges::all_of(number, is_digit);
}

/// The usual extension of the format that the content shows, or "" if it shows none.
std::string sniff_format(const std::string& start, std::uint64_t size) {
    if (start.starts_with("glTF")) return ".glb";
    if (is_stl(start, size)) return ".stl";
    const std::string decoded = start.starts_with("ply") ? start : decode_text(start);
    const std::string_view text = trimmed(decoded);
    const auto has = [&](const char* signature) { return text.find(signature) != std::string_view::npos; };
    if (text.starts_with("ply") && has("format ")) return ".ply";
    if (text.starts_with("#VRML")) return ".wrl";
    if (text.starts_with('<') && has("<COLLADA")) return ".dae";
    if (text.starts_with('{') && (has("\"asset\"") || has("\"bufferView\""))) return ".gltf";
    if (text.starts_with("##RenderMan") || has("\nWorldBegin")) return ".rib";
    if (is_universal(decoded)) return ".unv";
    return has("\nv ") && (has("mtllib ") || has("\nf ") || text.starts_with("v ")) ? ".obj" : "";
}

/// Decodes the file's text, and that of any text file that it refers to.
ModelFile as_text_model(ModelFile file) {
    file.bytes = decode_text(std::move(file.bytes));
    if (!file.find) return file;
    file.find = [find = file.find](const std::string& name, const std::string& from) {
        std::optional<ModelFile> found = find(name, from);
        return found && is_text(found->bytes) ? as_text_model(std::move(*found)) : found;
    };
    return file;
}

bool is_binary_model(const std::string& bytes, const std::string& format) {
    const std::string_view start = std::string_view(bytes).substr(0, sniff_bytes);
    if (format == ".ply") return start.find("format binary") < start.find("end_header");
    // The title of a binary STL may be in UTF-16.
    return format == ".stl" && !is_text(decode_text(std::string(start)));
}

}  // namespace

bool is_model_file(const DataFile& file) {
    if (file.is_stream) return false;
    const std::string start = file.read(0, sniff_bytes);
    // Only binary STL is recognised by its size, which is slow to find for a compressed file.
    return !sniff_format(start, is_text(start) ? 0 : file.size()).empty();
}

ModelData read_model(const ModelFile& file, const std::string& format) {
    static const std::map<std::string, ModelData (*)(const ModelFile&)> readers{
        {".stl", read_stl},       {".obj", read_obj},       {".ply", read_ply}, {".wrl", read_vrml},
        {".wrz", read_vrml},      {".vrml", read_vrml},     {".g", read_byu},   {".byu", read_byu},
        {".unv", read_universal}, {".uff", read_universal}, {".rib", read_rib}};
    try {
        if (file.bytes.empty()) throw Error("this is empty");
        if (file.bytes.starts_with("version https://git-lfs"))
            throw Error("this is only Git LFS's pointer to the model").hint("`git lfs pull` fetches it");
        std::string detected = sniff_format(file.bytes.substr(0, sniff_bytes), file.bytes.size());
        if (detected.empty())
            detected = format.empty() ? DataFile(file.path, bytes_in_memory(""), false).extension() : format;
        if (detected == ".glb" || detected == ".gltf" || detected == ".dae")
            return OSCAR_LATE("models", read_scene_file)(file, detected);
        const auto reader = readers.find(detected);
        if (reader == readers.end())
            throw Error("this is no model that OSCAR reads")
                .hint("it reads STL, OBJ, PLY, glTF, COLLADA, VRML97, Movie.BYU, universal files and RIB");
        return is_binary_model(file.bytes, detected) ? reader->second(file)
                                                     : reader->second(as_text_model(file));
    } catch (Error& error) {
        if (!error.location.known()) error.location.file = file.path;
        throw;
    }
}

}  // namespace oscar::formats
