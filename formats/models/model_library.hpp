#pragma once

// Loads and caches the models, textures and panoramas that a script names, one copy of each. A mutex makes it
// safe for many threads.

#include <map>
#include <mutex>

#include "base/file.hpp"
#include "formats/models/model_data.hpp"
#include "geometry/store/file_shapes.hpp"

namespace oscar::inline base {
class Notices;
class KeyedStore;
}  // namespace oscar::inline base

namespace oscar::formats {

/// What a script needs to know of a model. It is kept between runs, so a film that is in the cache reads no
/// model.
struct ModelOutline {
    struct Node : ModelNode {
        Mat4 world_transform{1};  ///< From the node's coordinates to the model's.
        Bounds bounds;            ///< Encloses the node's own meshes, in the model's coordinates.

        void fields(auto& visit) {
            ModelNode::fields(visit);
            visit(world_transform, bounds);
        }
    };
    struct Mesh {
        ModelMaterial material;
        bool has_normals = false;
        bool has_colors = false;
        std::uint64_t lone_points = 0;  ///< 0 unless it is a cloud of points, with no faces or lines.

        void fields(auto& visit) { visit(material, has_normals, has_colors, lone_points); }
    };

    std::string path;
    ModelInfo info;
    std::vector<Node> nodes;  ///< Names are unique among the hidden nodes, and among the rest.
    std::vector<Mesh> meshes;
    std::vector<FileStamp> stamps;
    Digest hash;

    void fields(auto& visit) { visit(path, info, nodes, meshes, stamps, hash); }
};

class ModelLibrary final : public geometry::FileShapes {
public:
    ModelLibrary(KeyedStore& indexes, Notices& notices) : indexes_(indexes), notices_(notices) {}

    /// Reads the file, unless it is known and unchanged. `format` is as in `read_model`.
    std::shared_ptr<const ModelOutline> open(const std::string& path, const std::string& format);
    std::vector<glm::dvec4> numbered_points(const std::string& path);

    /// Covers the bytes of all the files that the model uses.
    Digest model_hash(const std::string& path);
    Geometry mesh(const std::string& path, std::size_t index);

    Digest texture_hash(const std::string& path) override;
    Digest panorama_hash(const std::string& path) override;
    void open_texture(const std::string& path) override;
    std::shared_ptr<const Texture> texture(const std::string& path) override;
    void open_panorama(const std::string& path) override;
    std::shared_ptr<const Panorama> panorama(const std::string& path) override;
    void add_picture(const std::string& name, std::string bytes, bool is_panorama) override;
    std::vector<geometry::OpenedFile> opened() override;
    void open_again(const geometry::OpenedFile& file) override;
    Image read_picture(const std::string& path) override;

private:
    struct Entry {
        std::string format;
        std::shared_ptr<const ModelOutline> outline;
        std::vector<Geometry> meshes;  ///< Loaded on first use.
        std::vector<glm::dvec4> numbered_points;
    };
    struct Picture {
        Digest hash;
        std::optional<FileStamp> stamp;
        std::shared_ptr<const Texture> texture;
        std::shared_ptr<const Panorama> panorama;
    };

    void open_picture(const std::string& path, bool is_panorama);
    void store_picture(const ModelPicture& picture, const std::optional<FileStamp>& stamp, bool is_panorama);

    static Entry load(const std::string& path, const std::string& format);
    const Entry& loaded(const std::string& path);

    KeyedStore& indexes_;
    Notices& notices_;
    std::mutex mutex_;
    std::map<std::string, Entry> models_;
    std::map<std::pair<std::string, bool>, Picture> pictures_;  ///< By path, and whether it is a panorama.
};

/// Finds a file that another file refers to, perhaps with backslashes, in another letter case, as a URL, or
/// by a path on its author's machine. Returns "" if it cannot be found.
std::string find_named_file(std::string name, const std::string& folder);

}  // namespace oscar::formats
