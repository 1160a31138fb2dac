#include <fmt/core.h>

#include <set>

#include "base/numbers.hpp"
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

    void on_made() override {
        OverlayMember::on_made();
        names_in_use_.clear();
    }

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

    /// A modeler whose colours it explains.
    struct Subject {
        const Modeler* modeler;
        bool actor_has_color;
        ColorKey key;
    };

    /// The first is what it explains. With no `of=`, the others colour the same kinds in the same way.
    std::vector<Subject> subjects() const {
        const auto* object = resolved(of()).as<Object>();
        const auto* actor = dynamic_cast<const Actor*>(object);
        const auto* modeler = dynamic_cast<const Modeler*>(object);
        if (actor == nullptr && modeler == nullptr && !of().is_nil())
            throw wrong_type("`of=`", "an actor or a modeler", of());
        if (object != nullptr && (object->is_deleted() || (actor != nullptr && !actor->is_shown())))
            return {};
        std::vector<Subject> found;
        const auto add = [&](const Modeler* one, bool actor_has_color) {
            std::optional<ColorKey> key = one != nullptr ? one->color_key(actor_has_color) : std::nullopt;
            if (key && (found.empty() ||
                        (key->kinds == found[0].key.kinds && key->map.stops == found[0].key.map.stops)))
                found.push_back({one, actor_has_color, std::move(*key)});
        };
        if (object != nullptr) {
            add(actor != nullptr ? actor->modeler().get() : modeler,
                actor != nullptr && actor->color.is_set());
        } else {
            if (Scene::running(director()) == nullptr)
                throw Error("an editor's legend must be told what it explains")
                    .hint("put it in the scene, where it also gets room; or give it `of=`");
            for (const Actor* one : Scene::running(director())->cast_of<Actor>()) {
                if (one->is_shown() && (found.empty() || !found[0].key.kinds.empty()))
                    add(one->modeler().get(), one->color.is_set());
            }
        }
        if (director().schedule().tick() > 0) return found;
        if (found.empty())
            director().warn(Diagnostic(description() + " has no colours to explain")
                                .hint("give a FIELD or PARTICLES a `color_by=`"),
                            made_at());
        if (!found.empty() && Scene::running(director()) != nullptr) warn_of_other_ranges(found[0].key);
        return found;
    }

    /// Its `names`, unless they are those of another field than the one that it now explains.
    std::vector<std::string> names_for(const Subject& subject) const {
        const ColorKey& key = subject.key;
        if (names().empty()) return {};
        if (names() != names_in_use_) {
            names_in_use_ = names();
            named_field_ = key.title;
            // Numbers want names, and those may well be what another field calls the same things.
            const auto is_own = [&](const std::string& name) {
                return name.empty() || std::ranges::count(key.kinds, name) > 0;
            };
            if (!parse_number(key.kinds[0]) && !std::ranges::all_of(names(), is_own))
                named_field_ = subject.modeler->field_with_kinds(names()).value_or(key.title);
        }
        if (named_field_ == key.title) return names();
        director().warn(
            Diagnostic(fmt::format("the `names` of {} are for \"{}\", so they are not used for \"{}\"",
                                   description(), named_field_, key.title))
                .hint("`category_name:` gives each field names of its own"),
            made_at());
        return {};
    }

    /// Leaves the kinds that are drawn, under the names that they have been given.
    void choose_kinds(const std::vector<Subject>& all, overlay::Legend& legend) const {
        const ColorKey& key = all[0].key;
        std::set<std::string> drawn;
        for (const Subject& one : all) {
            for (std::string& kind : one.modeler->drawn_kinds(one.actor_has_color))
                drawn.insert(std::move(kind));
        }
        const std::vector<std::string> listed = names_for(all[0]);
        const std::vector<std::size_t> places = places_in_list(key.kinds, listed.size());
        legend.map.stops.clear();
        for (std::size_t i = 0; i < key.kinds.size(); ++i) {
            const std::optional<std::string> given =
                places[i] < listed.size() ? listed[places[i]]
                                          : all[0].modeler->name_of_kind(key.title, key.kinds[i]);
            if (!drawn.contains(key.kinds[i]) || given == "") continue;
            legend.categories.push_back(given.value_or(key.kinds[i]));
            legend.map.stops.push_back(key.map.stops.at(i));
        }
    }

    std::optional<overlay::Content> content() const override {
        const std::vector<Subject> all = subjects();
        if (all.empty()) return std::nullopt;
        const ColorKey& key = all[0].key;
        explains_kinds = !key.kinds.empty();
        overlay::Words heading = words_of(title(), key.title);
        heading.text = with_unit(heading.text, unit().value_or(key.unit));
        overlay::Legend legend{heading, key.map, {}, key.notes, length()};
        if (key.kinds.empty()) return legend;
        choose_kinds(all, legend);
        return legend.categories.empty() ? std::nullopt : std::optional<overlay::Content>(std::move(legend));
    }

    // The names when they were last shown, and the field that they were first shown for.
    mutable std::vector<std::string> names_in_use_;
    mutable std::string named_field_;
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
