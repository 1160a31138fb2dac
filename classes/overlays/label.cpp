#include "classes/overlays/label.hpp"

#include "classes/cast/actor.hpp"
#include "classes/common/conversions.hpp"
#include "classes/overlays/clock.hpp"
#include "classes/scene/scene.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "director/schedule.hpp"

namespace oscar::classes {

overlay::Label Label::label() const {
    overlay::Label made = clock().is_nil() ? overlay::Label() : clock_label(clock(), unit());
    made.words = words_of(text(), made.words.text);
    if (made.clock) made.clock->decimals = decimals().value_or(made.clock->decimals);
    return made;
}

void Label::saw_formula(Block& formula) {
    formula_span_ = {};
    at_first_tick_.reset();
    is_stale_ = false;
    // A SCALAR that was given as it is goes on standing for its value.
    if (director().schedule().is_running() || text().is(Type::object) || text().is(Type::forward)) return;
    try {
        text_if_bound_.bind({.compute =
                                 [this, &formula] {
                                     return plain_value(
                                         director().interpreter().call(formula, formula.self, {}));
                                 },
                             .store = [this](const Value& value) { text_if_bound_.set(value); },
                             .keep_alive = &formula});
        text_when_set_ = to_text(text());
        formula_span_ = director().current_span();
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;  // anything else means that it could not be bound
    }
}

void Label::observe_tick(double /*time*/) {
    if (belongs_to_editor && Scene::running(director()) == nullptr && !has_changed_) {
        const std::string now = to_text(plain_value(text()));
        has_changed_ = now != std::exchange(first_text_, now).value_or(now);
    }
    if (!formula_span_.source || is_stale_) return;
    try {
        const std::string now = to_text(text_if_bound_());
        is_stale_ = now != at_first_tick_.value_or(now);
        at_first_tick_ = now;
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;
        formula_span_ = {};
    }
}

void Label::warn_if_stale() const {
    if (!is_stale_ || text.is_bound() || to_text(text()) != text_when_set_) return;
    director().warn(
        Diagnostic("the text of " + description() + " is set once, from something that changes in the scene")
            .hint("to make it follow, write `text~` for `text=`"),
        formula_span_);
}

void Label::trace(Tracer& tracer) const {
    CastMember::trace(tracer);
    text_if_bound_.trace(tracer);
}

namespace {

class Callout final : public Label {
public:
    static constexpr const char* class_name = "CALLOUT";

    Callout() : Label(0.032, true) {}

    Slot<Ref<Actor>> of;
    Slot<std::optional<Vec3>> point;
    Slot<Vec2> offset{Vec2(0.1, 0.12)};

private:
    std::optional<overlay::Content> content() const override {
        if (!of.is_set() && !point.is_set()) throw Error(description() + " has neither `of=` nor `point=`");
        const Actor* actor = of().get();
        if (of.is_set() ? actor == nullptr || !actor->is_shown() : !point()) return std::nullopt;
        if (Scene::running(director()) == nullptr && actor != nullptr)
            throw Error("an editor does not know where actors are").hint("put this callout in the scene");
        overlay::Label made = label();
        made.target = actor != nullptr ? actor->world_point(point()) : point();
        made.offset = offset();
        return made;
    }
};

}  // namespace

void declare_label(Director& director) {
    ClassBuilder<Label>(director, "OVERLAY", "Text over the picture.")
        .slot("text", &Label::text, "What it says; bind it with `~` to make it follow a value.")
        .slot("clock", &Label::clock,
              "A liaison or a scene, whose time follows the text with its unit, and keeps its width.")
        .slot("unit", &Label::unit,
              "Of that time, such as \"ms\". It is converted if the data's own is known.")
        .slot("decimals", &Label::decimals, "Of that time. With nil, to suit the run.",
              {.limits = Limits{0, 15}});
    ClassBuilder<Callout>(director, "LABEL", "A label with a line to an actor or a point, which it follows.")
        .slot("of", &Callout::of, "The actor.")
        .slot("point", &Callout::point,
              "A point of its modeler; with nil, its middle. With no actor, a place in the world.")
        .slot("offset", &Callout::offset,
              "From there to the words: to the right and up, in heights of the picture.");
    constexpr const char* by_its_point = "it stands by what it points at";
    IdleRules<Label>(director).only_with({"unit", "decimals"}, {"clock"});
    IdleRules<Callout>(director)
        .never({"position"}, by_its_point, "`offset=` moves it")
        .only_if(
            {"corner"},
            [](Callout& one) { return to_text(plain_value(one.text())).find('\n') != std::string::npos; },
            by_its_point, "`offset=` moves it");
}

}  // namespace oscar::classes
