#pragma once

// Value types for slots, and their conversions from and to a script's values.

#include "director/convert.hpp"
#include "stage/color/color.hpp"
#include "stage/image.hpp"

namespace oscar::classes {

/// A vector of length 1.
struct Direction {
    Vec3 unit{0, 1, 0};
    bool operator==(const Direction&) const = default;
};

/// A size along each axis, where one number will do for all three.
struct Extents {
    Vec3 xyz{1};
    bool operator==(const Extents&) const = default;
};

/// One colour, or several from top to bottom. With none it is transparent.
struct Gradient {
    std::vector<Color> stops;
    bool operator==(const Gradient&) const = default;
};

/// A colour map by name, or a script's own list of colours.
struct Palette {
    std::string name;
    std::vector<Color> stops;
    bool operator==(const Palette&) const = default;
};

/// The name of a part of a model. A bare word or a number will do for it.
struct PartName {
    std::string text;

    bool operator==(const PartName&) const = default;
};

}  // namespace oscar::classes

namespace oscar::inline director {

OSCAR_CONVERTIBLE(Mat4, "four rows of four numbers, three of three, or a MATRIX");
OSCAR_CONVERTIBLE(classes::PartName, "a name");
OSCAR_CONVERTIBLE(Color, "a colour");
OSCAR_CONVERTIBLE(Size, "a width and a height in pixels");
OSCAR_CONVERTIBLE(classes::Direction, "three numbers or an axis such as \"z\"");
OSCAR_CONVERTIBLE(classes::Extents, "one number or three");
OSCAR_CONVERTIBLE(classes::Gradient, "a colour, a list of colours, or \"transparent\"");
OSCAR_CONVERTIBLE(classes::Palette, "a colour map's name or a list of colours");

}  // namespace oscar::inline director
