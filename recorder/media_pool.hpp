#pragma once

// Keeps videos and pictures open from one frame of a film to the next. For one thread at a time.

#include <list>

#include "base/math.hpp"
#include "recorder/media.hpp"

namespace oscar::recorder {

/// A file that one frame shows at several times gets a reader for each, so that none has to seek to and fro.
/// A picture is valid until the next call.
class MediaPool {
public:
    /// Frees all readers for the next frame's requests.
    void next_frame() { ++frame_; }
    const Image& picture(const std::string& path, double time, Size size);
    /// The picture in its own shape, scaled to fill `room` or else to fit inside it.
    const Image& fitted_picture(const std::string& path, double time, Size room, bool fills);

private:
    struct OpenFile {
        std::string path;
        std::unique_ptr<MediaReader> reader;
        // Its last request.
        std::int64_t frame = 0;
        double time = 0;
        Size room;
    };

    MediaReader& reader_for(const std::string& path, double time, Size room);

    std::list<OpenFile> files_;  ///< Most recently used first.
    std::int64_t frame_ = 0;
};

}  // namespace oscar::recorder
