#pragma once

// Lays out each kind of overlay as a Widget, which the painter then positions and draws.

#include "recorder/painting/pen.hpp"

namespace oscar::recorder {

/// An overlay that has been laid out.
struct Widget {
    Vec2 size{0};
    /// Draws the widget with its top left corner at the origin.
    std::function<void(const Pen&)> draw;
};

/// `anchor` is the overlay's corner of the picture, from (0, 0) to (1, 1). The content must outlive the
/// result.
Widget widget_of(const overlay::Label& label, const Pen& pen, const Vec2& anchor);
Widget widget_of(const overlay::Legend& legend, const Pen& pen, const Vec2& anchor);
Widget widget_of(const overlay::Plot& plot, const Pen& pen, const Vec2& anchor);
Widget widget_of(const overlay::ScaleBar& bar, const Pen& pen, const Vec2& anchor);
Widget widget_of(const overlay::Axes& axes, const Pen& pen, const Vec2& anchor);
Widget widget_of(const overlay::Picture& picture, const Pen& pen, const Vec2& anchor);
Widget widget_of(const overlay::Card& card, const Pen& pen, const Vec2& anchor);
Widget widget_of(const overlay::Roll& roll, const Pen& pen, const Vec2& anchor);

inline constexpr double page_margin = 0.04 * page_height;
/// The space between a plate's edge and its content.
inline Vec2 plate_padding(const Pen& pen) {
    return Vec2(0.6, 0.4) * std::min(pen.size, 30.0);
}

}  // namespace oscar::recorder
