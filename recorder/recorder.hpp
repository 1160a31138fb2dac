#pragma once

#include <memory>
#include <string>

#include "base/notices.hpp"
#include "stage/film_file.hpp"
#include "stage/image.hpp"
#include "stage/soundtrack.hpp"

namespace oscar {

class Mixer;

/// Writes a film. Nothing appears at the destination before `finish`, and a recorder that is destroyed
/// before then leaves no trace.
class Recorder {
public:
    virtual ~Recorder() = default;
    /// Frames come in order, one at a time, though not always from the same thread.
    virtual void record(const Image& frame) = 0;
    virtual void finish() = 0;

    // A stretch is some frames that are encoded on their own, so that another film can copy them.

    /// All that decides the bytes of a stretch that starts at this frame, besides its pictures. Nothing if it
    /// cannot copy one.
    virtual std::optional<std::string> encoding(std::int64_t /*first*/) const { return std::nullopt; }
    /// Gives the frames since the last stretch, if it has an encoding.
    virtual std::string end_stretch() { return ""; }
    virtual void copy_stretch(std::string_view /*bytes*/, std::int64_t /*frames*/) {}
};

struct Recording {
    FilmFile file;
    Size size;
    double fps = 24;
    std::int64_t frames = 1;
    int threads = 1;
    /// The frames of one that is have straight alpha by the time that they reach a format.
    bool is_transparent = false;
    bool is_still = false;  ///< Then it leaves the other numbered pictures of a film alone.
    std::string title;
    std::shared_ptr<const Mixer> sound;  ///< Null if there is none.
    std::vector<Subtitle> subtitles;     ///< For a track.
};

/// As in "OSCAR 1.2.3".
const char* program_name();
/// A usage error unless the name's ending is that of a format which can be written.
void check_output_name(const std::string& path);
/// One recorder that feeds them all. It fails at once if any cannot be written.
std::unique_ptr<Recorder> open_recorders(const std::vector<Recording>& recordings, Notices& notices);

/// The bytes of a file, for an image with straight alpha.
std::string encode_png(const Image& image, const Recording& recording);

// Each takes its frames as the file is to hold them.
std::unique_ptr<Recorder> open_png_recorder(const Recording& recording);
/// In the late library `video`.
std::unique_ptr<Recorder> open_video_recorder(const Recording& recording, Notices& notices);

}  // namespace oscar
