#include "engine/shooting/plate_maker.hpp"

#include "base/archive.hpp"
#include "base/file_hash.hpp"
#include "base/run_files.hpp"
#include "geometry/store/geometry_store.hpp"
#include "recorder/pixels.hpp"
#include "renderers/common/plate.hpp"

namespace oscar::engine {

void PlateMaker::next_frame() {
    if (plates_.empty()) return;
    videos_.next_frame();
    earlier_plates_ = std::exchange(plates_, {});
}

std::shared_ptr<const Image> PlateMaker::remembered(const Digest& key, const auto& make) {
    std::shared_ptr<const Image>& image = plates_[key];
    if (!image) image = earlier_plates_[key];
    if (!image) image = std::make_shared<const Image>(make());
    return image;
}

Image PlateMaker::sharp_plate_of(const VideoMoment& video, Size size) {
    const std::string& path = video.file.path;
    Image plate = recorder::filled(size, {Color()});
    const Image& picture = videos_.fitted_picture(path, video.time, size, true);
    recorder::composite_over(plate, picture, recorder::centred(picture.size, size));
    // The shot's key has the hash that the script saw, perhaps on another machine.
    const auto [known, is_new] = video_hashes_.try_emplace(path);
    if (is_new) known->second = hash_of_file(path, store_.indexes());
    if (known->second != video.file.hash) note_changed_file(path, notices_);
    check_keyed_files(notices_);
    return plate;
}

std::shared_ptr<const Image> PlateMaker::plate_for(const Shot& shot) {
    const Size size = shot.settings.size;
    const Digest key = hash_of(shot.background_picture, shot.background_video, size);
    std::shared_ptr<const Image> sharp = remembered(key, [&] {
        return shot.background_video
                   ? sharp_plate_of(*shot.background_video, size)
                   : renderers::plate_of(*store_.file_shapes->texture(shot.background_picture.value().path),
                                         size);
    });
    const double blur = renderers::backdrop_confusion_diameter(shot);
    if (blur == 0) return sharp;
    return remembered(hash_of(key, blur), [&] { return renderers::defocused(*sharp, blur); });
}

}  // namespace oscar::engine
