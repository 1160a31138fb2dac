#include "classes/scene/backdrop.hpp"

#include <map>
#include <set>

#include "base/file_hash.hpp"
#include "classes/common/media.hpp"
#include "classes/scene/scene.hpp"
#include "geometry/store/geometry_store.hpp"
#include "stage/pictures/texture.hpp"

namespace oscar::classes {
namespace {

struct BackdropVideo {
    MediaInfo info;
    Digest hash;
};

/// The videos that have been opened, by their paths.
struct BackdropVideos {
    std::map<std::string, BackdropVideo> opened;
};

const BackdropVideo* video_of(const Scene& scene) {
    const auto& opened = scene.director().class_state<BackdropVideos>().opened;
    const auto found = scene.background_image() ? opened.find(scene.background_image()->path) : opened.end();
    return found != opened.end() ? &found->second : nullptr;
}

/// Any other file is read as a CLIP reads it, and a still one then counts as a video of no length.
bool is_named_as_picture(const std::string& path) {
    return std::set<std::string>{".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp", ".tga"}.contains(
        FilmFile{path}.extension());
}

}  // namespace

void open_backdrop(Director& director, const FileName& name) {
    auto& store = director.service<geometry::GeometryStore>();
    if (is_named_as_picture(name.path)) return store.file_shapes->open_texture(name.path);
    const MediaInfo info = probe_picture(director, name);
    director.class_state<BackdropVideos>().opened[name.path] = {
        info, hash_of_file(name.path, store.indexes()).value_or(Digest())};
}

bool has_video_backdrop(const Scene& scene) {
    const BackdropVideo* video = video_of(scene);
    return video != nullptr && video->info.duration > 0;
}

void add_backdrop(const Scene& scene, Shot& shot) {
    const std::optional<FileName>& file = scene.background_image();
    if (!file) return;
    shot.background_distance = scene.background_distance();
    if (const BackdropVideo* video = video_of(scene)) {
        const double time = scene.background_time().value_or(scene.time());
        shot.background_video = {{file->path, video->hash}, std::clamp(time, 0.0, video->info.duration)};
        shot.background = {video->info.mean_color};
        return;
    }
    geometry::FileShapes& files = *scene.director().service<geometry::GeometryStore>().file_shapes;
    shot.background_picture = {file->path, files.texture_hash(file->path)};
    shot.background = {Color::from_linear(files.texture(file->path)->color_at(Vec2f(0.5), 1e6))};
}

}  // namespace oscar::classes
