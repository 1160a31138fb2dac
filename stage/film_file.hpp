#pragma once

// Describes the files that a film is written to, and the media files that it reads.

#include <optional>
#include <string>
#include <vector>

#include "base/source.hpp"
#include "stage/color/color.hpp"
#include "stage/image.hpp"

namespace oscar::inline stage {

enum class Codec : std::uint8_t { h264, h265, vp9, prores, ffv1, gif, png };
inline std::vector<std::string> names_of(Codec /*tag*/) {
    return {"h264", "h265", "vp9", "prores", "ffv1", "gif", "png"};
}

/// One file that a film is written to.
struct FilmFile {
    std::string path;
    std::optional<Codec> chosen_codec;
    std::optional<double> quality;  ///< From 0 to 100.
    std::optional<double> megabytes;
    std::optional<int> width;
    int frame_stride = 1;  ///< Only every nth frame is written.
    SourceSpan recorder_span;

    /// The file's extension in lower case, with its dot.
    std::string extension() const;
    /// The chosen or default codec. Throws if the extension is unknown or the settings do not suit it.
    Codec codec() const;
    bool has_tracks() const { return codec() < Codec::gif; }
    bool has_alpha() const { return codec() >= Codec::vp9; }
};

/// What can be known of a video, a picture or a sound without playing it.
struct MediaInfo {
    std::optional<Size> size;
    double duration = 0;  ///< 0 for a still picture.
    bool has_sound = false;
    bool has_alpha = false;  ///< Whether any of its pixels may be less than opaque.
    Color mean_color;        ///< Of its first picture.
};

}  // namespace oscar::inline stage
