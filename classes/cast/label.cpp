#include "classes/cast/label.hpp"

#include "classes/conversions.hpp"
#include "director/objects/class_builder.hpp"

namespace oscar {

Caption Label::caption(const std::vector<Color>& background) const {
    const double down =
        corner() == Corner::center ? 0.5 : static_cast<double>(corner() >= Corner::bottom_left);
    const bool on_light =
        glm::dot(gradient_at(background, down).linear(), Vec3f(0.2126, 0.7152, 0.0722)) > 0.2F;
    return {.text = text().is_nil() ? "" : to_text(plain(text())),
            .corner = corner(),
            .height = height(),
            .color = color().value_or(Color::from_hex(on_light ? 0x262C36 : 0xF2F4F7))};
}

void declare_label(Director& director) {
    ClassBuilder<Label>(director, "CAST_MEMBER",
                        "Text over the picture. Changing it draws no 3D frame again.")
        .slot("text", &Label::text, "What it says; bind it with `~` to make it follow a value.")
        .slot("corner", &Label::corner, "Where it stands.")
        .slot("height", &Label::height, "The size of its type, as a share of the picture's height.",
              {.limits = Limits{0.005, 1}})
        .slot("color", &Label::color, "Its colour; with nil, dark or light to suit the background.",
              {.blend = Blend::color});
}

}  // namespace oscar
