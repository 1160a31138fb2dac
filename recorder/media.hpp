#pragma once

// Reads video, picture and sound files. The implementation is in the late-loaded library `video`.

#include <memory>
#include <string>

#include "base/file.hpp"
#include "stage/film_file.hpp"

namespace oscar::recorder {

/// Reads the frames of a video, or a picture file as a single frame. For one thread at a time.
class MediaReader {
public:
    virtual ~MediaReader() = default;
    /// The display size: upright, and with square pixels.
    virtual Size size() const = 0;
    /// The frame on show at `time`, in seconds, scaled to `size`. It is valid until the next call.
    virtual const Image& picture(double time, Size size) = 0;
};

inline constexpr int sample_rate = 48'000;

MediaInfo probe_media_file(const std::string& path);
/// How long the file's sound lasts, in seconds.
double measure_sound(const std::string& path);
std::unique_ptr<MediaReader> open_media_file(const std::string& path);
/// Appends the file's sound to `samples`, as interleaved stereo floats at `sample_rate`.
void decode_sound(const std::string& path, File& samples);

}  // namespace oscar::recorder
