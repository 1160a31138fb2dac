#pragma once

// The pictures and models that a script has opened, as recipes and renderers see them. formats/models/
// implements it. Any thread may call it.

#include "base/hash.hpp"
#include "stage/data/geometry.hpp"
#include "stage/image.hpp"

namespace oscar::inline stage {
class Panorama;
}

namespace oscar::geometry {

/// Tells another process to open a file that this one has.
struct OpenedFile {
    enum class Kind : std::uint8_t { model, texture, panorama };

    Kind kind = Kind::model;
    std::string path;
    std::string model_format;  ///< As in `read_model`.

    void fields(auto& visit) { visit(kind, path, model_format); }
};

class FileShapes {
public:
    virtual ~FileShapes() = default;

    /// Opens the file, even if it was opened before. Throws if it is not a picture.
    virtual void open_texture(const std::string& path) = 0;
    /// Hashes the bytes that the file had when it was opened.
    virtual Digest texture_hash(const std::string& path) = 0;
    virtual std::shared_ptr<const Texture> texture(const std::string& path) = 0;
    /// The same three functions for an environment map, which may also be a .hdr file.
    virtual void open_panorama(const std::string& path) = 0;
    virtual Digest panorama_hash(const std::string& path) = 0;
    virtual std::shared_ptr<const Panorama> panorama(const std::string& path) = 0;
    /// Opens a texture or a panorama from bytes in memory, such as one embedded in another file.
    virtual void add_picture(const std::string& name, std::string bytes, bool is_panorama) = 0;
    virtual std::vector<OpenedFile> opened() = 0;
    virtual void open_again(const OpenedFile& file) = 0;
    /// Reads a picture without keeping it. Its colours are not multiplied by alpha.
    virtual Image read_picture(const std::string& path) = 0;
};

}  // namespace oscar::geometry
