#include "classes/common/conversions.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace oscar::inline director {

std::optional<Color> Convert<Color>::from(const Value& value) {
    if (const auto name = Convert<std::string>::from(value)) return Color::parse(*name);
    const auto rgb = Convert<Vec3>::from(value);
    if (!rgb) return std::nullopt;
    // Sums of fractions may fall just outside the range by rounding.
    const Vec3 inside = glm::clamp(*rgb, 0.0, 1.0);
    if (glm::distance(inside, *rgb) < 1e-9) return Color{inside};
    throw Error(
        fmt::format("a colour's numbers go from 0 to 1, and these are {}", to_text(plain_value(value))))
        .hint(std::max({rgb->r, rgb->g, rgb->b}) > 2 ? "for numbers up to 255, write `(r, g, b) / 255`" : "");
}
Value Convert<Color>::to(Heap& heap, const Color& item) {
    return to_value(heap, item.rgb);
}

std::optional<Size> Convert<Size>::from(const Value& value) {
    const auto sides = Convert<std::vector<int>>::from(value);
    if (!sides || sides->size() != 2) return std::nullopt;
    for (const int side : *sides) {
        if (side >= 1 && side <= Size::max_side) continue;
        throw Error(
            fmt::format("a side of the picture must be from 1 to {} pixels, not {}", Size::max_side, side));
    }
    return Size{(*sides)[0], (*sides)[1]};
}
Value Convert<Size>::to(Heap& heap, const Size& item) {
    return to_value(heap, Vec2(item.width, item.height));
}

std::optional<classes::PartName> Convert<classes::PartName>::from(const Value& value) {
    if (const auto* bare_word = value.as<Forward>()) return classes::PartName{bare_word->spelling()};
    return value.is(Type::text) || value.is_number() ? std::optional(classes::PartName{to_text(value)})
                                                     : std::nullopt;
}
Value Convert<classes::PartName>::to(Heap& heap, const classes::PartName& item) {
    return heap.text(item.text);
}

std::optional<classes::Direction> Convert<classes::Direction>::from(const Value& value) {
    if (const auto axis = find_choice(value, {"x", "y", "z", "-x", "-y", "-z"})) {
        Vec3 unit(0);
        unit[static_cast<int>(*axis % 3)] = *axis < 3 ? 1 : -1;
        return classes::Direction{unit};
    }
    const auto vector = Convert<Vec3>::from(value);
    if (!vector) return std::nullopt;
    if (!std::isnormal(glm::length(*vector))) throw Error("a vector of length 0 has no direction");
    return classes::Direction{glm::normalize(*vector)};
}
Value Convert<classes::Direction>::to(Heap& heap, const classes::Direction& item) {
    return to_value(heap, item.unit);
}

std::optional<classes::Extents> Convert<classes::Extents>::from(const Value& value) {
    if (const auto all = Convert<double>::from(value)) return classes::Extents{Vec3(*all)};
    const auto each = Convert<Vec3>::from(value);
    return each ? std::optional(classes::Extents{*each}) : std::nullopt;
}
Value Convert<classes::Extents>::to(Heap& heap, const classes::Extents& item) {
    return to_value(heap, item.xyz);
}

std::optional<classes::Gradient> Convert<classes::Gradient>::from(const Value& value) {
    if (value.is_nil() || Convert<std::string>::from(value) == "transparent") return classes::Gradient();
    const auto stops = Convert<std::vector<Color>>::from(value);
    return stops && !stops->empty() ? std::optional(classes::Gradient{*stops}) : std::nullopt;
}
Value Convert<classes::Gradient>::to(Heap& heap, const classes::Gradient& item) {
    if (item.stops.empty()) return {};
    return item.stops.size() == 1 ? to_value(heap, item.stops[0]) : to_value(heap, item.stops);
}

std::optional<classes::Palette> Convert<classes::Palette>::from(const Value& value) {
    if (const auto name = Convert<std::string>::from(value)) {
        if (auto stops = color_map_named(*name)) return classes::Palette{*name, std::move(*stops)};
        throw Error(fmt::format("\"{:.40}\" is no colour map", *name))
            .hint(did_you_mean(*name, color_map_names()))
            .hint(fmt::format("there are {}; a list of colours makes your own", joined(color_map_names())));
    }
    const auto own = Convert<classes::Gradient>::from(value);
    return own && !own->stops.empty() ? std::optional(classes::Palette{"", own->stops}) : std::nullopt;
}
Value Convert<classes::Palette>::to(Heap& heap, const classes::Palette& item) {
    return item.name.empty() ? to_value(heap, item.stops) : heap.text(item.name);
}

}  // namespace oscar::inline director
