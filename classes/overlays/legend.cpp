#include "classes/cast/actor.hpp"
#include "classes/scene/overlay_member.hpp"
#include "classes/scene/scene.hpp"
#include "director/director.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "stage/film_settings.hpp"

namespace oscar::classes {
namespace {

class Legend final : public OverlayMember {
public:
    static constexpr const char* class_name = "LEGEND";

    Legend() : OverlayMember(Anchor::right, 0.028) {}

    bool needs_side_margin() const override { return !position() && anchor_of(corner()).x != 0.5; }

    /// Whether it last showed categories rather than a colour bar. Nothing until it has shown either.
    mutable std::optional<bool> explains_kinds;

    Slot<Value> of;
    Slot<Value> title;
    Slot<std::optional<std::string>> unit;
    Slot<std::vector<std::string>> names;
    Slot<double> length{0.4};

private:
    static std::optional<ColorKey> key_of(const Actor& actor) {
        const Modeler* modeler = actor.modeler().get();
        return modeler != nullptr ? modeler->color_key(actor.color.is_set()) : std::nullopt;
    }

    /// Warns if the only legend would be misread for another actor that shows its quantity in another range.
    void warn_of_other_ranges(const ColorKey& explained) const {
        const auto is_other_legend = [&](const OverlayMember* one) {
            return one != this && dynamic_cast<const Legend*>(one) != nullptr;
        };
        if (!explained.kinds.empty() ||
            std::ranges::any_of(director().kept<OverlayMember>(), is_other_legend))
            return;
        for (const Actor* one : Scene::running(director())->cast_of<Actor>()) {
            const std::optional<ColorKey> own = one->is_shown() ? key_of(*one) : std::nullopt;
            if (!own || own->title != explained.title || own->map.range == explained.map.range) continue;
            director().warn(Diagnostic(description() + " does not hold for " + one->description() +
                                       ", whose colours have another range")
                                .hint("`color_with=` gives two modelers one range"),
                            made_at());
        }
    }

    std::optional<ColorKey> key() const {
        const auto* object = resolved(of()).as<Object>();
        const auto* actor = dynamic_cast<const Actor*>(object);
        const auto* modeler = dynamic_cast<const Modeler*>(object);
        if (actor == nullptr && modeler == nullptr && !of().is_nil())
            throw wrong_type("`of=`", "an actor or a modeler", of());
        if (object != nullptr && (object->is_deleted() || (actor != nullptr && !actor->is_shown())))
            return std::nullopt;
        std::optional<ColorKey> found = actor != nullptr
                                            ? key_of(*actor)
                                            : (modeler != nullptr ? modeler->color_key(false) : std::nullopt);
        if (object == nullptr) {
            if (Scene::running(director()) == nullptr)
                throw Error("an editor's legend must be told what it explains")
                    .hint("put it in the scene, where it also gets room; or give it `of=`");
            for (const Actor* one : Scene::running(director())->cast_of<Actor>())
                found = found || !one->is_shown() ? found : key_of(*one);
        }
        if (found && Scene::running(director()) != nullptr && director().schedule().tick() == 0)
            warn_of_other_ranges(*found);
        if (!found && director().schedule().tick() == 0)
            director().warn(Diagnostic(description() + " has no colours to explain")
                                .hint("give a FIELD or PARTICLES a `color_by=`"),
                            made_at());
        return found;
    }

    std::optional<overlay::Content> content() const override {
        std::optional<ColorKey> found = key();
        if (!found) return std::nullopt;
        explains_kinds = !found->kinds.empty();
        std::copy_n(names().begin(), std::min(names().size(), found->kinds.size()), found->kinds.begin());
        for (std::size_t i = std::min(names().size(), found->kinds.size()); i-- > 0;) {
            if (!names()[i].empty() || found->kinds.size() == 1) continue;
            found->kinds.erase(found->kinds.begin() + static_cast<std::ptrdiff_t>(i));
            found->map.stops.erase(found->map.stops.begin() + static_cast<std::ptrdiff_t>(i));
        }
        overlay::Words heading = words_of(title(), found->title);
        heading.text = with_unit(heading.text, unit().value_or(found->unit));
        return overlay::Legend{heading, found->map, found->kinds, found->notes, length()};
    }
};

}  // namespace

void declare_legend(Director& director) {
    ClassBuilder<Legend>(director, "OVERLAY",
                         "Says what colours mean, and states any exaggeration or averaging. At the top or "
                         "the bottom it lies flat.")
        .slot("of", &Legend::of, "An actor or a modeler. With nil, the first actor that data colours.")
        .slot("title", &Legend::title, "With nil, the quantity.")
        .slot("unit", &Legend::unit, "With nil, the quantity's.")
        .slot("names", &Legend::names,
              "For kinds, such as types of atom: what to call them, in order. An empty name leaves one out.")
        .slot("length", &Legend::length, "Of its bar, as a share of the picture's height.",
              {.limits = Limits{0.05, 2}});
    // With no film, only a scene's first picture is composed.
    const auto explains = [](bool kinds) {
        return [kinds](Legend& one) {
            const bool is_known =
                one.explains_kinds && one.director().service<const FilmSettings>().composes_shots();
            return is_known ? std::optional(one.explains_kinds == kinds) : std::nullopt;
        };
    };
    IdleRules<Legend>(director)
        .only_if({"names"}, explains(true), "it explains numbers, and not kinds")
        .only_if({"length"}, explains(false), "it explains kinds, and so has no bar");
}

}  // namespace oscar::classes
