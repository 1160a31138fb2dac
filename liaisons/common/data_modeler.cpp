#include "liaisons/common/data_modeler.hpp"

#include <fmt/core.h>

#include "base/notices.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "classes/cast/actor.hpp"
#include "classes/cast/cutter.hpp"
#include "classes/scene/scene.hpp"
#include "classes/shapes/modeler_users.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "director/schedule.hpp"
#include "formats/library/data_library.hpp"
#include "geometry/store/geometry_store.hpp"
#include "geometry/store/kind_operations.hpp"
#include "geometry/store/operations.hpp"
#include "stage/color/range_notes.hpp"
#include "stage/film_settings.hpp"

namespace oscar::liaisons {

geometry::GeometryStore& DataModeler::store() const {
    return director().service<geometry::GeometryStore>();
}

formats::DataSource& DataModeler::steps_of(const DataName& files) const {
    formats::DataSource& steps = director().service<formats::DataLibrary>().steps(format().name, files);
    const auto& film = director().service<const FilmSettings>();
    steps.expects_film = film.keeps_shots() && !film.is_for_still;
    return steps;
}

formats::DataSource& DataModeler::data() const {
    return steps_of(data_name());
}

std::vector<const DataModeler*> DataModeler::chain() const {
    constexpr std::size_t max_chain_length = 100;
    std::vector<const DataModeler*> links;
    for (const DataModeler* one = this; one != nullptr; one = one->source().get()) {
        if (links.size() > max_chain_length) throw Error(description() + " is `of=` itself").at(made_at());
        if (&one->format() != &format())
            throw Error(description() + " cannot be `of=` " + one->description()).at(made_at());
        links.insert(links.begin(), one);
    }
    return links;
}

bool DataModeler::has_data() const {
    return !source().is_unresolved() && root().FileLiaison::has_data();
}

const DataName& DataModeler::data_name() const {
    return root().FileLiaison::data_name();
}

std::pair<std::size_t, std::size_t> DataModeler::played_steps() const {
    return (is_played() ? *this : root()).FileLiaison::played_steps();
}

void DataModeler::set_source(const Ref<DataModeler>& other) {
    source.set(other);
    set_leader(Ref<classes::Liaison>(other.value()));
}

DataName DataModeler::open(const DataName& data) {
    if (source.is_set()) set_source({});
    if (data.stream != 0) return data;
    formats::DataSource& steps = steps_of(data);
    const std::size_t first = steps.first_nonempty_step();
    if (const std::string& missing = steps.outline(first).left_out; !missing.empty())
        director().notices.warn(Diagnostic(missing).in_file(data.files[0]));
    return data;
}

void DataModeler::prepare() {
    if (is_open()) first_step_only_run_ = director().schedule().run_number();
}

bool DataModeler::uses_first_step_only() const {
    const Schedule& schedule = director().schedule();
    return is_open() || (schedule.is_running() && first_step_only_run_ == schedule.run_number());
}

const Summary& DataModeler::first_summary() const {
    return data().outline(data().first_nonempty_step());
}

std::pair<std::size_t, std::size_t> DataModeler::framed_steps() const {
    return uses_first_step_only() ? std::pair(data().first_nonempty_step(), data().first_nonempty_step())
                                  : played_steps();
}

const Summary& DataModeler::played_summary() const {
    const auto [first, last] = framed_steps();
    const Summary& played = data().summary(first, last);
    constexpr double suspicious_growth = 100;
    const double first_radius = first_summary().bounds.radius();
    if (first_radius > 0 &&
        played.bounds.radius() >
            suspicious_growth * std::max(first_radius, first_summary().cell_bounds.radius() / 10)) {
        director().notices.warn(
            Diagnostic(fmt::format(
                           "the data grows to {:.3g} times its first size, and the camera frames all of that",
                           played.bounds.radius() / first_radius))
                .in_file(file_name())
                .hint("if the simulation blew up, stop the PLAY earlier with `to=`"));
    }
    return played;
}

void DataModeler::note_if_framed_by_first_step() const {
    if (!uses_first_step_only()) return;
    director().notices.note(
        Diagnostic("this is a stream, so the camera frames its first step")
            .in_file(file_name())
            .hint("if it grows or wanders, give a CAMERA a `position=` and a `focal_point=`"));
}

formats::Inspection DataModeler::inspect_step(std::string kind,
                                              const std::vector<FieldInfo>& more_fields) const {
    formats::Inspection found = inspect_times(std::move(kind), data().format_name(), time_unit());
    std::vector<double> stated;
    std::optional<double> last_stated;  // it holds until the file states another
    for (std::size_t i = 0; i < found.times.size(); ++i) {
        if (const std::optional<double> own = data().stated_time(i)) last_stated = own;
        stated.push_back(last_stated.value_or(found.times[i]));
    }
    if (stated != found.times) found.played_times = std::exchange(found.times, stated);
    Summary shown = data().summary(found.step, found.step);
    shown.add({.field_infos = more_fields});
    found.describe(shown);
    return found;
}

std::vector<std::string> DataModeler::field_names() const {
    std::vector<std::string> names;
    for (const FieldInfo& field : first_summary().field_infos) names.push_back(field.name);
    return names;
}

std::optional<FieldInfo> DataModeler::find_field(const std::string& name, bool in_whole_run) const {
    return (in_whole_run && !uses_first_step_only() ? data().summary() : first_summary()).field_named(name);
}

FieldInfo DataModeler::field_named(const LocatedText& name, bool in_whole_run) const {
    if (find_field(name.text, false)) return find_field(name.text, in_whole_run).value();
    throw no_such_field(name);
}

Error DataModeler::no_such_field(const LocatedText& name) const {
    const std::vector<std::string> names = field_names();
    return Error(fmt::format("`{}` has no field \"{}\"",
                             file().names.empty() ? file_name() : file().names[0].typed, name.text))
        .at(name.span)
        .hint(did_you_mean(name.text, names))
        .hint(names.empty() ? "it has no fields at all" : "its fields are " + joined(names));
}

Range DataModeler::range_of(const LocatedText& field, const char* slot) const {
    const Range range = field_named(field, true).range;
    if (uses_first_step_only()) {
        director().notices.note(
            Diagnostic(
                fmt::format("this is a stream, so the range of \"{}\" is its first step's, {:.4g} to {:.4g}",
                            field.text, range.low, range.high))
                .in_file(file_name())
                .hint(fmt::format("to choose for yourself, set `{}=`", slot)));
    }
    return range;
}

bool DataModeler::is_seen_among(const std::vector<classes::Actor*>& actors) const {
    return std::any_of(actors.begin(), actors.end(), [&](const classes::Actor* actor) {
        const auto* cutter = dynamic_cast<const classes::Cutter*>(actor->modeler().get());
        const Modeler* inner = cutter != nullptr ? cutter->cut_modeler() : nullptr;
        const auto* shown =
            dynamic_cast<const DataModeler*>(inner != nullptr ? inner : actor->modeler().get());
        return actor->is_shown() && shown != nullptr &&
               (shown == this || (&shown->root() == this && !shown->is_played()));
    });
}

Recipe DataModeler::base_recipe() const {
    times_up_to(shown_time());
    RunSource run{.format = format().name};
    run.data = data_name();
    run.time = shown_time();
    run.blends_steps = interpolate() && root().interpolate();
    add_stated_kinds(run);
    return {.source = std::move(run)};
}

Bounds DataModeler::point_bounds() const {
    const Recipe now = base_recipe();
    const RunSource& run = *now.run();
    const Moment moment = data().moment(run.time);
    const bool is_as_read =
        now.operations.empty() && run.preparation.operations.empty() && run.smoothing == 0;
    if (is_as_read && (moment.fraction == 0 || !run.blends_steps)) return data().outline(moment.step).bounds;
    return store().build(now)->common().bounds();
}

std::optional<Range> DataModeler::shown_range() const {
    const std::optional<LocatedText>& field = has_data() ? inherited(&DataModeler::color_by) : color_by();
    return field && has_data() ? range_for_colors(*field) : color_range();
}

const DataModeler& DataModeler::color_by_provider() const {
    return slot_provider(
        [](const DataModeler& one) { return one.color_by.is_set() || one.color_by.is_bound(); });
}

std::vector<const DataModeler*> DataModeler::color_group() const {
    std::vector<std::array<const DataModeler*, 2>> links;
    for (const DataModeler* one : director().kept<DataModeler>()) {
        const DataModeler* other = one->color_with().get();
        if (other != nullptr && one->has_data() && other->has_data())
            links.push_back({&one->color_by_provider(), &other->color_by_provider()});
    }
    std::vector<const DataModeler*> found{&color_by_provider()};
    for (std::size_t i = 0; i < found.size(); ++i) {
        for (const auto& [one, other] : links) {
            const DataModeler* next = one == found[i] ? other : (other == found[i] ? one : nullptr);
            if (next != nullptr && std::ranges::count(found, next) == 0) found.push_back(next);
        }
    }
    return found;
}

std::optional<Range> DataModeler::inherited_range() const {
    const DataModeler& provider = slot_provider(
        [](const DataModeler& one) { return one.color_range.is_set() || one.color_range.is_bound(); });
    const std::optional<LocatedText>& meant = provider.inherited(&DataModeler::color_by);
    const std::optional<LocatedText>& shown = inherited(&DataModeler::color_by);
    return meant && shown && meant->text != shown->text ? std::nullopt : provider.color_range();
}

std::optional<Range> DataModeler::explicit_range() const {
    std::optional<Range> chosen = inherited_range();
    if (chosen) return chosen;
    for (const DataModeler* other : color_group()) {
        if (!chosen && other != &color_by_provider()) chosen = other->inherited_range();
    }
    return chosen;
}

Range DataModeler::shared_range(const LocatedText& field) const {
    Range range = range_of_colors(field);
    for (const DataModeler* other : color_group()) {
        if (other == &color_by_provider() || !other->color_by()) continue;
        if (const Range more = other->range_of_colors(*other->color_by()); !more.empty())
            range = {std::min(range.low, more.low), std::max(range.high, more.high)};
    }
    return range;
}

Range DataModeler::range_for_colors(const LocatedText& field) const {
    const std::optional<Range> chosen = explicit_range();
    Range range = chosen ? *chosen : shared_range(field);
    const ColorScale scale = inherited(&DataModeler::color_scale);
    if (scale == ColorScale::symmetric && !range.empty())
        return {std::min(range.low, -range.high), std::max(-range.low, range.high)};
    if (scale != ColorScale::log || range.low > 0 || range.empty()) return range;
    if (chosen || range.high <= 0)
        throw Error("a logarithmic colour range must lie above 0").at(field.span).hint("set `color_range=`");
    range.low = range.high * 1e-4;
    director().notices.note(
        Diagnostic(fmt::format("\"{}\" goes down to 0 or below, so its logarithmic colours start at {:.3g}",
                               field.text, range.low))
            .at(field.span));
    return range;
}

std::optional<classes::ColorKey> DataModeler::color_key(bool actor_has_color) const {
    Instance drawn;
    fill_instance(drawn, actor_has_color);
    if (!drawn.material.color_map) return std::nullopt;
    classes::ColorKey key{.map = *drawn.material.color_map};
    if (const auto* numbers = drawn.geometry.find_operation<geometry::ColorOp>()) {
        key.map = numbers->true_map(key.map);
        key.title = numbers->field;
    } else if (const auto* sorted = drawn.geometry.find_operation<geometry::ColorKindsOp>()) {
        key.title = sorted->field;
        key.kinds = sorted->categories;
    }
    const DataModeler& range_provider =
        slot_provider([](const DataModeler& one) { return one.color_range.is_set(); });
    const std::optional<LocatedText>& field = inherited(&DataModeler::color_by);
    if (!field || !key.kinds.empty() || !explicit_range() || range_provider.color_range.is_bound() ||
        uses_first_step_only())
        return key;
    // A take keeps its legends, and an editor's may explain what is not in its picture.
    const classes::Scene* scene = classes::Scene::running(director());
    if (director().service<const FilmSettings>().is_for_still && scene != nullptr && !scene->take.is_set()) {
        key.notes.emplace_back(pending_range_note);
        return key;
    }
    Range all;
    for (const DataModeler* one : color_group()) {
        if (one == &color_by_provider()) {
            all.add(range_in_scene(*field));
        } else if (one->color_by()) {
            all.add(one->range_in_scene(*one->color_by()));
        }
    }
    key.notes = range_notes(all, key.map.range);
    return key;
}

std::string DataModeler::provide_field(Recipe& recipe, const LocatedText& name) const {
    add_wanted_field(recipe, name.text);
    return name.text;
}

void DataModeler::add_wanted_field(Recipe& recipe, const std::string& name) {
    std::vector<std::string>& wanted = recipe.run()->preparation.wanted_fields;
    for (const std::string& one : {name, component_named(name).first}) {
        const auto position = std::lower_bound(wanted.begin(), wanted.end(), one);
        if (!one.empty() && (position == wanted.end() || *position != one)) wanted.insert(position, one);
    }
}

void DataModeler::add_colors_of_numbers(Instance& instance, const LocatedText& field) const {
    const std::optional<classes::Palette>& palette = inherited(&DataModeler::color_map);
    const ColorScale scale = inherited(&DataModeler::color_scale);
    instance.material.color_map = {
        .stops = palette ? palette->stops
                         : color_map_named(scale == ColorScale::symmetric ? "coolwarm" : "viridis")
                               .value_or(std::vector<Color>()),
        .range = range_for_colors(field),
        .is_logarithmic = scale == ColorScale::log,
        .bands = static_cast<std::uint32_t>(inherited(&DataModeler::color_bands)),
        .below = inherited(&DataModeler::color_below),
        .above = inherited(&DataModeler::color_above),
        .missing = inherited(&DataModeler::color_nan)};
    const std::string name = provide_field(instance.geometry, field);
    instance.geometry.operations.emplace_back(geometry::ColorOp::through(name, *instance.material.color_map));
}

namespace {

/// Whether the modeler, or one that is `of=` it, is coloured by a field; with `by_numbers`, by a numeric
/// field. Returns nothing while none of them is drawn.
std::optional<bool> is_colored(const DataModeler& modeler, bool by_numbers) {
    std::optional<bool> found;
    for (const DataModeler* one : modeler.director().kept<DataModeler>()) {
        if (one->color_with().get() == &modeler) return true;
        const DataModeler* link = one->has_data() ? one : nullptr;
        while (link != nullptr && link != &modeler) link = link->source().get();
        if (link == nullptr) continue;
        for (const classes::Actor* actor : classes::actors_using(modeler.director(), *one)) {
            if (!actor->is_shown()) continue;
            Instance drawn;
            one->fill_instance(drawn, actor->color.is_set());
            const bool has_range = drawn.geometry.find_operation<geometry::ColorOp>() != nullptr;
            if (by_numbers ? has_range : drawn.material.color_map.has_value()) return true;
            found = false;
        }
    }
    return found;
}

}  // namespace

void declare_data_modeler(Director& director) {
    using D = DataModeler;
    ClassBuilder<D>(director, "FILE_LIAISON",
                    "What PARTICLES and FIELD share. Each is a modeler for an actor.")
        .slot("of", &D::source, &D::source, &D::set_source,
              "In place of a file: another of its kind, whose data and time it shares.")
        .slot("color_by", &D::color_by,
              "The field that colours it; of a vector, the magnitude, or a part such as \"velocity.x\".")
        .slot("color_map", &D::color_map,
              "With nil, viridis for numbers and distinct colours for kinds such as `type`.")
        .slot("color_range", &D::color_range, &D::shown_range, &D::set_color_range,
              "The values at the ends of the colour map. Unless set, those of the whole run.")
        .slot("color_with", &D::color_with,
              "Another to compare it with. The two get one range, which covers both.")
        .slot("color_scale", &D::color_scale,
              "How values are spread over the colours. A symmetric scale has 0 in its middle.")
        .slot("color_bands", &D::color_bands, "So many even colours; with 0, a smooth map.",
              {.limits = Limits{0, 256}})
        .slot("color_below", &D::color_below, "For values under the range. With nil, the map's first.",
              {.blend = Blend::color})
        .slot("color_above", &D::color_above, "For values over the range. With nil, the map's last.",
              {.blend = Blend::color})
        .slot("color_nan", &D::color_nan, "For where there is no value.", {.blend = Blend::color})
        .method("bounds?", &D::point_bounds, "(xmin, xmax, ymin, ymax, zmin, zmax) of its points at `time`.")
        .method("kind: (field, kind)", &D::set_kind,
                "Says what a field holds, where its type, its name and its values mislead.")
        .recorded()
        .method("kind_of: field", &D::kind_of, "That kind, over the whole run.")
        .method("category_name: (field, value, name)", &D::set_category_name,
                "What a legend calls one of a field's categories. An empty name leaves it out.")
        .recorded()
        .method("category_color: (field, value, color)", &D::set_category_color, "Its colour.")
        .recorded()
        .method("fields?", &D::field_names, "The names of its fields.");
    constexpr const char* hint = "give it a `color_by=`";
    const auto is_used = [](D& one) {
        const auto* cutter = dynamic_cast<const classes::Cutter*>(&one);
        return !is_unreferenced(one) || (cutter != nullptr && cutter->cut_actor() != nullptr);
    };
    IdleRules<D>(director)
        .used_if(is_used, "no actor has it as its `modeler=`",
                 "data is drawn by an actor, as in `ACTOR new! modeler= NAME;`")
        .only_if(
            {"color_map"}, [](D& one) { return is_colored(one, false); }, "no field colours it", hint)
        .only_if(
            {"color_range", "color_with", "color_scale", "color_bands", "color_below", "color_above",
             "color_nan"},
            [](D& one) { return is_colored(one, true); }, "no field of numbers colours it", hint);
}

}  // namespace oscar::liaisons
