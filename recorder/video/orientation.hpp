#pragma once

#include <optional>
#include <string_view>

#include "stage/image.hpp"

namespace oscar {

/// How stored pixels are brought upright: rows and columns change places first, and then the flips follow.
struct PictureOrientation {
    bool is_transposed = false;
    bool flips_x = false;
    bool flips_y = false;

    /// From the EXIF data of a JPEG, PNG, WebP or TIFF file, if it says.
    static std::optional<PictureOrientation> of_picture(std::string_view bytes);
    /// From a video's display matrix, to the nearest quarter turn.
    static PictureOrientation of_matrix(const std::int32_t* matrix);

    Size turned(Size size) const { return is_transposed ? Size{size.height, size.width} : size; }
    Image upright(Image stored) const;
};

}  // namespace oscar
