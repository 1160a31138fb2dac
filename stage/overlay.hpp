#pragma once

// What is drawn in 2D over a rendered picture, as plain data: labels, legends, plots, scale bars and titles.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/math.hpp"
#include "stage/color/color.hpp"

namespace oscar::inline stage {

/// Matches a camera, light, actor or overlay from one shot to the next. It does not affect the picture.
using Identity = std::uint64_t;

enum class Anchor : std::uint8_t {
    top_left,
    top,
    top_right,
    bottom_left,
    bottom,
    bottom_right,
    center,
    left,
    right
};
inline std::vector<std::string> names_of(Anchor /*tag*/) {
    return {"top_left",     "top",    "top_right", "bottom_left", "bottom",
            "bottom_right", "center", "left",      "right"};
}
/// The corner as fractions of a rectangle: (0, 0) is the top left, and (1, 1) the bottom right.
inline Vec2 anchor_of(Anchor corner) {
    const auto index = static_cast<int>(corner);
    if (corner >= Anchor::center)
        return {corner == Anchor::center ? 0.5 : index - static_cast<int>(Anchor::left), 0.5};
    return {index % 3 / 2.0, index >= 3 ? 1 : 0};
}

/// A plot's data for a whole scene. The timeline stores it once, and all frames share it.
struct Chart {
    struct Sample {
        double time;
        Vec2 position;

        void fields(auto& visit) { visit(time, position); }
    };
    struct Series {
        std::string name;
        std::vector<Sample> samples;  ///< In ascending order of time.

        void fields(auto& visit) { visit(name, samples); }
    };

    Identity plot = 0;
    std::vector<Series> series;
    bool x_is_time = true;
    std::vector<std::string> categories;  ///< If x is text: the names for 0, 1, 2 and so on.

    void fields(auto& visit) { visit(plot, series, x_is_time, categories); }
};

/// A request for the outlines of some text, from which solid letters are extruded.
struct TextOutlineRequest {
    std::string text;
    std::string font;
    bool is_bold = false;
    double alignment = 0;  ///< From 0 for left to 1 for right.

    bool operator==(const TextOutlineRequest&) const = default;
};

namespace overlay {

/// Text from a script or from data. With `has_markup`, `_` and `^` make subscripts and superscripts.
struct Words {
    std::string text;
    bool has_markup = false;

    void fields(auto& visit) { visit(text, has_markup); }
};

/// A number shown after a label's text. It is kept unformatted so that slow motion can interpolate it.
struct Clock {
    double value = 0;
    int decimals = 0;
    double widest = 0;  ///< The widest value that it will show, for which the layout leaves room.
    std::string unit;

    void fields(auto& visit) { visit(value, decimals, widest, unit); }
};

struct Label {
    Words words;
    std::optional<Clock> clock;
    /// For a callout: the point in the scene, and the offset from there to the text, in picture heights.
    std::optional<Vec3> target;
    Vec2 offset{0};

    void fields(auto& visit) { visit(words, clock, target, offset); }
};

struct Legend {
    Words title;
    ColorMap map;
    std::vector<std::string> categories;  ///< Category names, if any. Each has one of the map's stops.
    std::vector<std::string> notes;
    double length = 0;  ///< The length of the colour bar, in picture heights.

    void fields(auto& visit) { visit(title, map, categories, notes, length); }
};

struct Plot {
    enum class Style : std::uint8_t { lines, bars, gauges };

    Style style = Style::lines;
    Words title;
    Words x_title;
    std::vector<Color> colors;
    std::optional<Range> x_range;
    std::optional<Range> y_range;
    Vec2 size{0};               ///< In fractions of the picture's width and height.
    std::vector<double> times;  ///< The cursor's time for each series. Empty if there is no cursor.
    bool shows_future = true;   ///< Whether the data after the cursor is drawn too, faintly.
    bool is_logarithmic = false;
    std::shared_ptr<const Chart> chart;  ///< Not serialised: `attach_charts` sets it.

    void fields(auto& visit) {
        visit(style, title, x_title, colors, x_range, y_range, size, times, shows_future, is_logarithmic);
    }
};
inline std::vector<std::string> names_of(Plot::Style /*tag*/) {
    return {"lines", "bars", "gauges"};
}

struct ScaleBar {
    double length = 0;  ///< In `unit`. 0 chooses a round length that suits the picture.
    double factor = 1;  ///< How many of `unit` make one unit of the scene.
    std::string unit;

    void fields(auto& visit) { visit(length, factor, unit); }
};

struct Axes {
    std::vector<std::string> names;

    void fields(auto& visit) { visit(names); }
};

struct Picture {
    std::string path;
    double aspect = 1;

    void fields(auto& visit) { visit(path, aspect); }
};

struct Card {
    Words title;
    Words subtitle;

    void fields(auto& visit) { visit(title, subtitle); }
};

/// Scrolling credits. A row of two strings is a role and a name, and a row of one is centred.
struct Roll {
    std::vector<std::vector<std::string>> rows;
    double progress = 0;  ///< From 0, just below the picture, to 1, just above it.

    void fields(auto& visit) { visit(rows, progress); }
};

using Content = std::variant<Label, Legend, Plot, ScaleBar, Axes, Picture, Card, Roll>;

}  // namespace overlay

/// What is drawn over a finished picture.
struct Overlay {
    Identity identity = 0;
    overlay::Content content;
    Anchor corner = Anchor::top_left;
    /// Where its `corner` lies, in fractions of the picture from the top left. If unset, it goes in that
    /// corner of the picture.
    std::optional<Vec2> position;
    double height = 0.045;  ///< The height of its text or image, as a fraction of the picture's height.
    std::string font;
    std::optional<Color> color;
    std::optional<Color> plate_color;
    bool has_plate = false;  ///< Whether a filled panel is drawn behind it.
    double opacity = 1;

    void fields(auto& visit) {
        visit(identity, content, corner, position, height, font, color, plate_color, has_plate, opacity);
    }
};

}  // namespace oscar::inline stage
