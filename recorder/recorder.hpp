#pragma once

// The interface for writing frames to video and picture files, and the functions that open recorders.

#include <memory>
#include <string>

#include "base/notices.hpp"
#include "stage/film_file.hpp"
#include "stage/image.hpp"
#include "stage/soundtrack.hpp"

namespace oscar::recorder {

class Mixer;

/// Writes a film. Nothing appears at the destination before `finish`, and a recorder that is destroyed
/// before then leaves no trace.
class Recorder {
public:
    virtual ~Recorder() = default;
    /// Frames come in order, one at a time, though not always from the same thread.
    virtual void record(const Image& frame) = 0;
    virtual void finish() = 0;

    // A segment is a run of frames encoded independently, so that another film can copy its bytes.

    /// Everything besides the pictures that determines the bytes of a segment starting at frame `first`.
    /// Empty if this recorder cannot copy segments.
    virtual std::optional<std::string> segment_key(std::int64_t /*first*/) const { return std::nullopt; }
    /// Returns the encoded frames since the last segment ended, or "" if there is no segment key.
    virtual std::string end_segment() { return ""; }
    virtual void copy_segment(std::string_view /*bytes*/, std::int64_t /*frames*/) {}
};

struct Recording {
    FilmFile file;
    Size size;
    double fps = 24;
    std::int64_t frames = 1;
    int threads = 1;
    /// Transparent frames are converted to straight alpha before they reach a format's recorder.
    bool is_transparent = false;
    bool is_still = false;  ///< A still does not delete a film's other numbered pictures.
    std::string title;
    std::shared_ptr<const Mixer> sound;  ///< Null for a silent film.
    std::vector<Subtitle> subtitles;     ///< Written as a track, not burnt in.
};

/// The name and version, as in "OSCAR 1.2.3".
const char* program_name();
/// Throws a usage error unless the extension is that of a format which can be written.
void check_output_name(const std::string& path);
/// Returns one recorder that writes all the recordings. Throws at once if any file cannot be written.
std::unique_ptr<Recorder> open_recorders(const std::vector<Recording>& recordings, Notices& notices);

/// The bytes of a PNG file, from an image with straight alpha.
std::string encode_png(const Image& image, const Recording& recording);

// These recorders take frames that already have the file's size, rate and kind of alpha.
std::unique_ptr<Recorder> open_png_recorder(const Recording& recording);
/// Defined in the late-loaded library `video`.
std::unique_ptr<Recorder> open_video_recorder(const Recording& recording, Notices& notices);

}  // namespace oscar::recorder
