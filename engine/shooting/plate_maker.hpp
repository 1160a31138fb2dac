#pragma once

// Reads the backdrops of shots that are about to be drawn, and makes their plates. For one thread at a time.

#include <map>

#include "base/notices.hpp"
#include "recorder/media_pool.hpp"
#include "stage/shot.hpp"

namespace oscar::geometry {
class GeometryStore;
}

namespace oscar::engine {

class PlateMaker {
public:
    PlateMaker(geometry::GeometryStore& store, Notices& notices) : store_(store), notices_(notices) {}

    /// Call it before the shots of each frame.
    void next_frame();
    /// The shot must have a backdrop.
    std::shared_ptr<const Image> plate_for(const Shot& shot);

private:
    /// Makes the image unless this frame or the one before has it.
    std::shared_ptr<const Image> remembered(const Digest& key, const auto& make);
    Image sharp_plate_of(const VideoMoment& video, Size size);

    geometry::GeometryStore& store_;
    Notices& notices_;
    recorder::MediaPool videos_;
    std::map<std::string, std::optional<Digest>> video_hashes_;
    std::map<Digest, std::shared_ptr<const Image>> plates_;
    std::map<Digest, std::shared_ptr<const Image>> earlier_plates_;
};

}  // namespace oscar::engine
