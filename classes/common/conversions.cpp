#include "classes/common/conversions.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace oscar::classes {

std::optional<Color> Convert<Color>::from(const Value& value) {
    if (const auto name = Convert<std::string>::from(value)) return Color::parse(*name);
    const auto rgb = Convert<Vec3>::from(value);
    if (!rgb) return std::nullopt;
    // Sums of fractions may fall just outside the range by rounding.
    const Vec3 inside = glm::clamp(*rgb, 0.0, 1.0);
    if (glm::distance(inside, *rgb) < 1e-9) return Color{inside};
    throw Error(fmt::format("a colour's numbers go from 0 to 1, and these are {}", to_text(plain_value(value))))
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
        throw Error(fmt::format("a side of the picture must be from 1 to {} pixels, not {}",
                                Size::max_side, side));
    }
    return Size{(*sides)[0], (*sides)[1]};
}
Value Convert<Size>::to(Heap& heap, const Size& item) {
    return to_value(heap, Vec2(item.width, item.height));
}

std::optional<PartName> Convert<PartName>::from(const Value& value) {
    if (const auto* bare_word = value.as<Forward>()) return PartName{bare_word->spelling()};
    return value.is(Type::text) || value.is_number() ? std::optional(PartName{to_text(value)}) : std::nullopt;
}
Value Convert<PartName>::to(Heap& heap, const PartName& item) {
    return heap.text(item.text);
}

std::optional<Direction> Convert<Direction>::from(const Value& value) {
    if (const auto axis = find_choice(value, {"x", "y", "z", "-x", "-y", "-z"})) {
        Vec3 unit(0);
        unit[static_cast<int>(*axis % 3)] = *axis < 3 ? 1 : -1;
        return Direction{unit};
    }
    const auto vector = Convert<Vec3>::from(value);
    if (!vector) return std::nullopt;
    if (!std::isnormal(glm::length(*vector))) throw Error("a vector of length 0 has no direction");
    return Direction{glm::normalize(*vector)};
}
Value Convert<Direction>::to(Heap& heap, const Direction& item) {
    return to_value(heap, item.unit);
}

std::optional<Extents> Convert<Extents>::from(const Value& value) {
    if (const auto all = Convert<double>::from(value)) return Extents{Vec3(*all)};
    const auto each = Convert<Vec3>::from(value);
    return each ? std::optional(Extents{*each}) : std::nullopt;
}
Value Convert<Extents>::to(Heap& heap, const Extents& item) {
    return to_value(heap, item.xyz);
}

std::optional<Gradient> Convert<Gradient>::from(const Value& value) {
    if (value.is_nil() || Convert<std::string>::from(value) == "transparent") return Gradient();
    const auto stops = Convert<std::vector<Color>>::from(value);
    return stops && !stops->empty() ? std::optional(Gradient{*stops}) : std::nullopt;
}
Value Convert<Gradient>::to(Heap& heap, const Gradient& item) {
    if (item.stops.empty()) return {};
    return item.stops.size() == 1 ? to_value(heap, item.stops[0]) : to_value(heap, item.stops);
}

std::optional<Palette> Convert<Palette>::from(const Value& value) {
    if (const auto name = Convert<std::string>::from(value)) {
        if (auto stops = color_map_named(*name)) return Palette{*name, std::move(*stops)};
        throw Error(fmt::format("\"{:.40}\" is no colour map", *name))
            .hint(did_you_mean(*name, color_map_names()))
            .hint(fmt::format("there are {}; a list of colours makes your own", joined(color_map_names())));
    }
    const auto own = Convert<Gradient>::from(value);
    return own && !own->stops.empty() ? std::optional(Palette{"", own->stops}) : std::nullopt;
}
Value Convert<Palette>::to(Heap& heap, const Palette& item) {
    return item.name.empty() ? to_value(heap, item.stops) : heap.text(item.name);
}

}  // namespace oscar
