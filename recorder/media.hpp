#pragma once

#include <memory>
#include <string>

#include "base/file.hpp"
#include "stage/film_file.hpp"

namespace oscar {

/// The pictures of a video, or the one of a picture file. For one thread at a time.
class MediaReader {
public:
    virtual ~MediaReader() = default;
    /// Upright, and with square pixels.
    virtual Size size() const = 0;
    /// The last one that begins by that time, scaled. It lasts until the next call.
    virtual const Image& picture(double time, Size size) = 0;
};

inline constexpr int sample_rate = 48'000;

// These are in the late library `video`.

MediaInfo probe_media_file(const std::string& path);
std::unique_ptr<MediaReader> open_media_file(const std::string& path);
/// Adds its sound to `samples`, as pairs of floats for left and right at `sample_rate`.
void decode_sound(const std::string& path, File& samples);

}  // namespace oscar
