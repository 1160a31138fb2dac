#include "classes/cast/label.hpp"

#include "classes/conversions.hpp"
#include "director/objects/class_builder.hpp"
#include "director/time/schedule.hpp"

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

void Label::saw_formula(Block& formula) {
    formula_ = {};
    at_first_tick_.reset();
    is_left_behind_ = false;
    // A SCALAR that was given as it is goes on standing for its value.
    if (director().schedule().is_running() || text().is(Type::object) || text().is(Type::forward)) return;
    try {
        would_be_.bind(
            {.compute =
                 [this, &formula] { return plain(director().interpreter().call(formula, formula.self, {})); },
             .store = [this](const Value& value) { would_be_.set(value); },
             .keep_alive = &formula});
        as_set_ = to_text(text());
        formula_ = current_place();
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;  // anything else means that it could not be bound
    }
}

void Label::compare_with_formula() {
    if (!formula_.source || is_left_behind_) return;
    try {
        const std::string now = to_text(would_be_());
        is_left_behind_ = now != at_first_tick_.value_or(now);
        at_first_tick_ = now;
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;
        formula_ = {};
    }
}

void Label::warn_if_left_behind() const {
    if (!is_left_behind_ || text.is_bound() || to_text(text()) != as_set_) return;
    director().warn(
        Error("the text of " + description() + " is set once, from something that changes in the scene")
            .hint("to make it follow, write `text~` for `text=`"),
        formula_);
}

void Label::trace(Tracer& tracer) const {
    CastMember::trace(tracer);
    would_be_.trace(tracer);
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
