#include "formats/models/model_library.hpp"

#include <filesystem>
#include <set>

#include "base/archive.hpp"
#include "base/build_identity.hpp"
#include "base/file_check.hpp"
#include "base/keyed_store.hpp"
#include "base/late_library.hpp"
#include "base/notices.hpp"
#include "base/run_files.hpp"
#include "base/text.hpp"
#include "formats/input/decompression.hpp"
#include "formats/models/model_formats.hpp"
#include "formats/pictures/radiance_file.hpp"
#include "geometry/store/geometry_store.hpp"
#include "stage/data/invariants.hpp"
#include "stage/pictures/panorama.hpp"
#include "stage/pictures/picture_decoder.hpp"
#include "stage/pictures/texture.hpp"

namespace oscar::formats {
namespace {

namespace fs = std::filesystem;

/// Reads a model's files, and records their stamps and their combined hash.
class Dependencies {
public:
    ModelFile read(const std::string& path) {
        const std::optional<FileStamp> stamp = stamp_of(path);  // before anything is read
        stamps.push_back(stamp && !is_too_fresh_to_trust(*stamp) ? *stamp : FileStamp{.path = path});
        const DataFile file(path, decompressed_bytes(bytes_of_file(path), path), false);
        ModelFile model_file{path, file.read_all(), [this](const std::string& name, const std::string& from) {
                                 return find(name, from);
                             }};
        if (file.is_truncated())
            throw Error("the compressed data ends too early")
                .in_file(path)
                .hint("it may have been cut short");
        hash = hash_of(hash, hash_bytes(model_file.bytes));
        return model_file;
    }

    std::vector<FileStamp> stamps;
    Digest hash;

private:
    std::optional<ModelFile> find(const std::string& name, const std::string& from) {
        const std::string path = find_named_file(name, fs::path(from).parent_path());
        if (!path.empty()) return read(path);
        stamps.push_back({.path = name});  // it matches nothing, so the next run looks again
        return std::nullopt;
    }
};

bool is_up_to_date(const ModelOutline& outline) {
    return std::ranges::all_of(outline.stamps,
                               [](const FileStamp& stamp) { return stamp_of(stamp.path) == stamp; });
}

std::shared_ptr<const Texture> texture_of(const ModelPicture& picture) {
    return std::make_shared<Texture>(OSCAR_LATE("video", decode_picture)(picture.bytes), true);
}

/// The textures of a model, each made once for each way in which its alpha is used.
class ModelTextures {
public:
    ModelTextures(ModelData& model, std::string path) : model_(model), path_(std::move(path)) {}

    /// Warns and returns null if the picture cannot be decoded.
    std::shared_ptr<const Texture> of(const ModelMaterial& material) {
        const auto [known, is_new] =
            cache_.try_emplace({material.texture, material.uses_alpha, material.alpha_cutoff});
        if (!is_new) return known->second;
        const ModelPicture& picture = model_.pictures.at(material.texture);
        try {
            // Modelling programs lay out texture coordinates over the pixels as they are stored.
            Image image = OSCAR_LATE("video", decode_stored_picture)(picture.bytes);
            for (std::size_t at = 3; material.alpha_cutoff && at < image.pixels.size(); at += Image::channels)
                image.pixels[at] = image.pixels[at] >= 255 * *material.alpha_cutoff ? 255 : 0;
            known->second = std::make_shared<Texture>(std::move(image), material.uses_alpha);
        } catch (const Error& error) {
            model_.warn(Diagnostic("the texture `" + picture.name + "` is left out: " + error.message)
                            .in_file(path_));
        }
        return known->second;
    }

private:
    ModelData& model_;
    std::string path_;
    std::map<std::tuple<int, bool, std::optional<double>>, std::shared_ptr<const Texture>> cache_;
};

std::shared_ptr<const Panorama> panorama_of(const ModelPicture& picture) {
    if (is_radiance_file(picture.bytes)) return std::make_shared<Panorama>(read_radiance_file(picture.bytes));
    if (picture.bytes.starts_with("v/1\1"))
        throw Error("OpenEXR pictures cannot be read").hint("save it as a .hdr file");
    const Image image = OSCAR_LATE("video", decode_picture)(picture.bytes);
    HdrImage light{image.size};
    for (std::size_t at = 0; at < image.pixels.size(); at += Image::channels)
        light.pixels.emplace_back(linear_of(image.pixels[at]), linear_of(image.pixels[at + 1]),
                                  linear_of(image.pixels[at + 2]));
    return std::make_shared<Panorama>(std::move(light));
}

std::vector<ModelOutline::Node> resolve_nodes(const ModelData& model) {
    std::vector<ModelOutline::Node> nodes;
    std::map<std::pair<std::string, bool>, int> uses;
    for (const ModelNode& source : model.nodes) {
        ModelOutline::Node node{source, source.parent < 0
                                            ? source.transform
                                            : nodes[source.parent].world_transform * source.transform};
        bool is_finite = true;
        for (const std::uint32_t mesh : node.meshes) {
            for (const Vec3& point : model.meshes.at(mesh).facets.points) {
                const Vec3 position = transform_point(node.world_transform, point);
                is_finite = is_finite && std::isfinite(position.x + position.y + position.z);
                node.bounds.add(position);
            }
        }
        if (!is_finite || !(node.bounds.radius() < max_geometry_size))
            throw Error("this model spans more than 1e13, or has a point that is no number");
        while (!node.name.empty() && ++uses[{node.name, node.is_hidden_by_default}] > 1)
            node.name += " " + std::to_string(uses[{node.name, node.is_hidden_by_default}]);
        nodes.push_back(std::move(node));
    }
    if (std::ranges::all_of(nodes, [](const ModelOutline::Node& node) { return node.bounds.empty(); }))
        throw Error("this " + model.info.format + " file has nothing to draw");
    return nodes;
}

}  // namespace

std::string find_named_file(std::string name, const std::string& folder) {
    std::ranges::replace(name, '\\', '/');
    if (name.starts_with("file://")) name.erase(0, 7);
    for (const std::string& spelling : {name, percent_decoded(name)}) {
        const fs::path bare = fs::path(spelling).filename();
        for (const fs::path& path : {fs::path(spelling), bare, "textures" / bare}) {
            if (std::string found = find_file_ignoring_case(folder / path); !found.empty()) return found;
        }
    }
    return "";
}

ModelLibrary::Entry ModelLibrary::load(const std::string& path, const std::string& format) {
    Dependencies files;
    ModelData model = read_model(files.read(path), format);
    double size = 0;
    for (ModelMesh& mesh : model.meshes) {
        if (model.info.format != "STL") mesh.facets.weld();  // the STL reader welds by itself
        size = std::max(size, mesh.facets.bounds().radius());
    }
    auto outline = std::make_shared<ModelOutline>(
        ModelOutline{.path = path, .stamps = files.stamps, .hash = files.hash});
    try {
        outline->nodes = resolve_nodes(model);
    } catch (Error& error) {
        throw std::move(error).in_file(path);
    }
    ModelTextures textures(model, path);
    Entry entry{format, outline, {}, std::move(model.numbered_points)};
    for (auto& [facets, material] : model.meshes) {
        if (material.texture >= 0 && (!textures.of(material) || facets.uvs.empty())) material.texture = -1;
        outline->meshes.push_back(
            {material, !facets.normals.empty(), !facets.colors.empty() || material.texture >= 0,
             facets.triangles.empty() && facets.lines.empty() ? facets.points.size() : 0});
        const double spacing =
            facets.lines.empty()
                ? std::clamp(1 / std::sqrt(static_cast<double>(facets.points.size())), 0.002, 0.015)
                : 0.003;
        Geometry& geometry = entry.meshes.emplace_back(geometry::geometry_of(std::move(facets)));
        if (auto* particles = geometry.get_if<ParticleSet>()) {
            particles->radius = particles->stick_radius = static_cast<float>(spacing * (size > 0 ? size : 1));
        } else if (material.texture >= 0) {
            geometry.as<TriangleMesh>().texture = textures.of(material);
        }
        assert_invariants(geometry);
    }
    outline->info = model.info;
    return entry;
}

std::shared_ptr<const ModelOutline> ModelLibrary::open(const std::string& path, const std::string& format) {
    const std::scoped_lock lock(mutex_);
    const auto known = models_.find(path);
    if (known != models_.end() && is_up_to_date(*known->second.outline)) return known->second.outline;
    // The outline holds paths as they were typed, so the spelling is part of its key.
    const Digest key =
        hash_of(build_identity(), std::string("model"), format, path, fs::absolute(path).string());
    Entry entry{format};
    if (const auto stored = indexes_.find(key))
        entry.outline = std::make_shared<ModelOutline>(from_bytes<ModelOutline>(*stored));
    if (!entry.outline || !is_up_to_date(*entry.outline)) {
        entry = load(path, format);
        if (indexes_.is_writable()) indexes_.store(key, to_bytes(*entry.outline));
    }
    for (const Remark& remark : entry.outline->info.remarks) {
        remark.report(notices_);
    }
    if (known != models_.end() && known->second.outline->hash == entry.outline->hash)
        return known->second.outline;
    if (known != models_.end()) note_changed_file(path, notices_);
    return (models_[path] = std::move(entry)).outline;
}

const ModelLibrary::Entry& ModelLibrary::loaded(const std::string& path) {
    Entry& entry = models_.at(path);
    if (!entry.meshes.empty()) return entry;
    Entry reloaded = load(path, entry.format);
    // Otherwise a frame of the new model would be kept under the key of the old.
    if (reloaded.outline->hash != entry.outline->hash)
        throw Error("this file changed while it was being read").in_file(path).hint("run the script again");
    return entry = std::move(reloaded);
}

std::vector<glm::dvec4> ModelLibrary::numbered_points(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    return loaded(path).numbered_points;
}

Digest ModelLibrary::model_hash(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    return models_.at(path).outline->hash;
}

Digest ModelLibrary::texture_hash(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    return pictures_.at({path, false}).hash;
}

Digest ModelLibrary::panorama_hash(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    return pictures_.at({path, true}).hash;
}

Geometry ModelLibrary::mesh(const std::string& path, std::size_t index) {
    const std::scoped_lock lock(mutex_);
    const std::vector<Geometry>& meshes = loaded(path).meshes;
    if (index >= meshes.size()) throw Error("this file changed while the script ran").in_file(path);
    return meshes[index];
}

void ModelLibrary::open_texture(const std::string& path) {
    open_picture(path, false);
}

void ModelLibrary::open_panorama(const std::string& path) {
    open_picture(path, true);
}

void ModelLibrary::open_picture(const std::string& path, bool is_panorama) {
    const std::scoped_lock lock(mutex_);
    const std::optional<FileStamp> stamp = stamp_of(path);
    if (const auto known = pictures_.find({path, is_panorama});
        known != pictures_.end() && stamp && known->second.stamp == stamp && !is_too_fresh_to_trust(*stamp))
        return;
    read_as_media(path, [&] { store_picture({path, read_file(path)}, stamp, is_panorama); });
}

void ModelLibrary::add_picture(const std::string& name, std::string bytes, bool is_panorama) {
    const std::scoped_lock lock(mutex_);
    if (!pictures_.contains({name, is_panorama}))
        store_picture({name, std::move(bytes)}, std::nullopt, is_panorama);
}

void ModelLibrary::store_picture(const ModelPicture& picture, const std::optional<FileStamp>& stamp,
                                 bool is_panorama) {
    const std::string& path = picture.name;
    try {
        const Digest hash = hash_bytes(picture.bytes);
        // Earlier shots have the old picture's hash in their keys, but would be drawn with the new picture.
        if (const auto old = pictures_.find({path, is_panorama});
            old != pictures_.end() && old->second.hash != hash)
            note_changed_file(path, notices_);
        pictures_[{path, is_panorama}] = is_panorama ? Picture{hash, stamp, nullptr, panorama_of(picture)}
                                                     : Picture{hash, stamp, texture_of(picture)};
    } catch (Error& error) {
        throw std::move(error).in_file(path);
    }
}

std::shared_ptr<const Texture> ModelLibrary::texture(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    return pictures_.at({path, false}).texture;
}

std::shared_ptr<const Panorama> ModelLibrary::panorama(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    return pictures_.at({path, true}).panorama;
}

std::vector<geometry::OpenedFile> ModelLibrary::opened() {
    const std::scoped_lock lock(mutex_);
    std::vector<geometry::OpenedFile> files;
    files.reserve(models_.size() + pictures_.size());
    for (const auto& [path, entry] : models_)
        files.push_back({geometry::OpenedFile::Kind::model, path, entry.format});
    for (const auto& [name, picture] : pictures_)
        files.push_back(
            {name.second ? geometry::OpenedFile::Kind::panorama : geometry::OpenedFile::Kind::texture,
             name.first});
    return files;
}

void ModelLibrary::open_again(const geometry::OpenedFile& file) {
    if (file.kind == geometry::OpenedFile::Kind::model) {
        open(file.path, file.model_format);
    } else {
        open_picture(file.path, file.kind == geometry::OpenedFile::Kind::panorama);
    }
}

Image ModelLibrary::read_picture(const std::string& path) {
    return OSCAR_LATE("video", decode_picture)(read_file(path));
}

}  // namespace oscar::formats
