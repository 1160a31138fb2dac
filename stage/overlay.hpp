#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/math.hpp"
#include "stage/color/color.hpp"

namespace oscar {

/// Tells the same camera, light, actor or overlay from one shot to the next. It has no bearing on the
/// picture.
using Identity = std::uint64_t;

enum class Corner : std::uint8_t {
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
inline std::vector<std::string> names_of(Corner /*tag*/) {
    return {"top_left",     "top",    "top_right", "bottom_left", "bottom",
            "bottom_right", "center", "left",      "right"};
}
/// 0 is the left or the top, and 1 the right or the bottom.
inline Vec2 anchor_of(Corner corner) {
    const auto index = static_cast<int>(corner);
    if (corner >= Corner::center)
        return {corner == Corner::center ? 0.5 : index - static_cast<int>(Corner::left), 0.5};
    return {index % 3 / 2.0, index >= 3 ? 1 : 0};
}

/// All that a plot shows in a whole scene. A timeline holds it once.
struct Chart {
    struct Sample {
        double time;
        Vec2 place;

        void fields(auto& visit) { visit(time, place); }
    };
    struct Series {
        std::string name;
        std::vector<Sample> samples;  ///< Their times ascend.

        void fields(auto& visit) { visit(name, samples); }
    };

    Identity plot = 0;
    std::vector<Series> series;
    bool x_is_time = true;
    std::vector<std::string> categories;  ///< If x is text: the names for 0, 1, 2 and so on.

    void fields(auto& visit) { visit(plot, series, x_is_time, categories); }
};

/// Text that is wanted as outlines, for solid letters.
struct LetterOrder {
    std::string text;
    std::string font;
    bool is_bold = false;
    double alignment = 0;  ///< From 0 for left to 1 for right.

    bool operator==(const LetterOrder&) const = default;
};

namespace overlay {

/// Words from a script or from data. Only with `has_markup` do `_` and `^` mean anything.
struct Words {
    std::string text;
    bool has_markup = false;

    void fields(auto& visit) { visit(text, has_markup); }
};

/// A number after a label's words. It stays a number so that it can be blended in slow motion.
struct Clock {
    double value = 0;
    int decimals = 0;
    double widest = 0;  ///< The number that it leaves room for.
    std::string unit;

    void fields(auto& visit) { visit(value, decimals, widest, unit); }
};

struct Label {
    Words words;
    std::optional<Clock> clock;
    /// Of a callout: the point in the scene, and the way from there to the words, in heights of the picture.
    std::optional<Vec3> target;
    Vec2 offset{0};

    void fields(auto& visit) { visit(words, clock, target, offset); }
};

struct Legend {
    Words title;
    ColorMap map;
    std::vector<std::string> kinds;  ///< If there are any, each has one of the map's stops.
    std::vector<std::string> notes;
    double length = 0;  ///< Of its bar, in heights of the picture.

    void fields(auto& visit) { visit(title, map, kinds, notes, length); }
};

struct Plot {
    enum class Style : std::uint8_t { lines, bars, gauges };

    Style style = Style::lines;
    Words title;
    Words x_title;
    std::vector<Color> colors;
    std::optional<Range> x_range;
    std::optional<Range> y_range;
    Vec2 size{0};               ///< As shares of the picture.
    std::vector<double> times;  ///< Now, for each series. Empty if there is no cursor.
    bool shows_future = true;
    bool is_logarithmic = false;
    std::shared_ptr<const Chart> chart;  ///< Not stored with it.

    void fields(auto& visit) {
        visit(style, title, x_title, colors, x_range, y_range, size, times, shows_future, is_logarithmic);
    }
};
inline std::vector<std::string> names_of(Plot::Style /*tag*/) {
    return {"lines", "bars", "gauges"};
}

struct ScaleBar {
    double length = 0;  ///< In its unit. With 0, a round one that suits the picture.
    double factor = 1;  ///< So many of its unit are one of the scene's.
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

/// Credits. A row of two is a role and a name, and a row of one is centred.
struct Roll {
    std::vector<std::vector<std::string>> rows;
    double progress = 0;  ///< From just below the picture to just above it.

    void fields(auto& visit) { visit(rows, progress); }
};

using Content = std::variant<Label, Legend, Plot, ScaleBar, Axes, Picture, Card, Roll>;

}  // namespace overlay

/// What is drawn over a finished picture.
struct Overlay {
    Identity identity = 0;
    overlay::Content content;
    Corner corner = Corner::top_left;
    /// Where that corner of it stands, as shares of the picture from the top left. Else at the picture's.
    std::optional<Vec2> position;
    double height = 0.045;  ///< Of its type or its picture, as a share of the picture's.
    std::string font;
    std::optional<Color> color;
    std::optional<Color> plate_color;
    bool has_plate = false;
    double opacity = 1;

    void fields(auto& visit) {
        visit(identity, content, corner, position, height, font, color, plate_color, has_plate, opacity);
    }
};

}  // namespace oscar
