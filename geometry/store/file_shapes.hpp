#pragma once

#include "base/hash.hpp"
#include "stage/data/geometry.hpp"
#include "stage/recipe.hpp"
#include "stage/image.hpp"

namespace oscar {

class Panorama;

/// What recipes take from files that have no steps. The liaison of models provides it. Safe for many threads.
class FileShapes {
public:
    virtual ~FileShapes() = default;

    /// Of the bytes of all the files that a "model" source or a "texture" operation uses.
    virtual Digest key(const Operation& named) = 0;
    /// A "model" has two words: its path, and a mesh's number.
    virtual Geometry mesh(const Operation& model) = 0;
    /// Looks at the file anew. An error if it is no picture.
    virtual void open_texture(const std::string& path) = 0;
    /// A "texture" has its path as a word, and its repeats each way.
    virtual std::shared_ptr<const Texture> texture(const std::string& path) = 0;
    /// The same for a picture of all directions, which may be a .hdr file too. Its key is that of a
    /// "panorama".
    virtual void open_panorama(const std::string& path) = 0;
    virtual std::shared_ptr<const Panorama> panorama(const std::string& path) = 0;
    /// Opens a texture or a panorama that is no file of its own.
    virtual void add_picture(const std::string& name, std::string bytes, bool is_panorama) = 0;
    /// All that it has opened, for another process to open: each a "model", "texture" or "panorama" with its
    /// path.
    virtual std::vector<Operation> opened() = 0;
    virtual void open_again(const Operation& file) = 0;
    /// One that is not kept. Its colours are not multiplied by alpha.
    virtual Image read_picture(const std::string& path) = 0;
};

}  // namespace oscar
