#pragma once

// Reads the orientation of a picture or video from its metadata, and turns its pixels upright.

#include <optional>
#include <string_view>

#include "stage/image.hpp"

namespace oscar::recorder {

/// The transform from stored to upright pixels: first the transposition, then the flips.
struct PictureOrientation {
    bool is_transposed = false;
    bool flips_x = false;
    bool flips_y = false;

    /// Reads the EXIF orientation of a JPEG, PNG, WebP or TIFF file. Empty if the file has none.
    static std::optional<PictureOrientation> of_picture(std::string_view bytes);
    /// Rounds a video's display matrix to the nearest quarter turn.
    static PictureOrientation of_matrix(const std::int32_t* matrix);

    Size oriented_size(Size size) const { return is_transposed ? Size{size.height, size.width} : size; }
    Image upright(Image stored) const;
};

}  // namespace oscar::recorder
