#include "liaisons/data_modeler.hpp"

#include <fmt/core.h>

#include "base/notices.hpp"
#include "base/text.hpp"
#include "director/objects/class_builder.hpp"
#include "stage/production.hpp"

namespace oscar {

DataSource& DataModeler::data() const {
    if (!has_data()) throw needs_file();
    return director().service<Production>().geometry.source(format().name, file().path);
}

void DataModeler::open(const FileName& name) {
    director().service<Production>().geometry.source(format().name, name.path);
    file.set(name);
    if (const std::string& missing = first_summary().left_out; !missing.empty()) {
        director().notices.warn(Error(missing).in_file(name.path));
    }
    start_over();
}

const Summary& DataModeler::first_summary() const {
    DataSource& source = data();
    std::size_t step = 0;
    while (step + 1 < source.times().size() && source.summary(step, step).points == 0) ++step;
    return source.summary(step, step);
}

const Summary& DataModeler::played_summary() const {
    const auto [first, last] = played_steps();
    const Summary& played = data().summary(first, last);
    constexpr double suspicious_growth = 100;
    const double at_first = first_summary().bounds.radius();
    if (at_first > 0 && played.bounds.radius() > suspicious_growth * at_first) {
        director().notices.warn(
            Error(fmt::format(
                      "the data grows to {:.3g} times its first size, and the camera frames all of that",
                      played.bounds.radius() / at_first))
                .in_file(file().path)
                .hint("if the simulation blew up, stop the PLAY earlier with `to=`"));
    }
    return played;
}

std::vector<std::string> DataModeler::field_names() const {
    std::vector<std::string> names;
    for (const FieldInfo& field : first_summary().field_infos) names.push_back(field.name);
    return names;
}

const FieldInfo& DataModeler::field_named(const Word& name) const {
    if (const FieldInfo* field = first_summary().find_field(name.text)) return *field;
    const std::vector<std::string> names = field_names();
    throw Error(fmt::format("`{}` has no field \"{}\"", file().typed, name.text))
        .at(name.place)
        .hint(did_you_mean(name.text, names))
        .hint(names.empty() ? "it has no fields at all" : "its fields are " + joined(names));
}

bool DataModeler::is_seen_among(const std::vector<Actor*>& actors) const {
    return std::any_of(actors.begin(), actors.end(), [&](const Actor* actor) {
        return actor->is_shown() && actor->modeler().get() == this;
    });
}

Recipe DataModeler::recipe(std::vector<Operation> operations) const {
    return {.source = {format().name},
            .file = data().path(),
            .time = shown_time(),
            .blends_steps = interpolate(),
            .operations = std::move(operations)};
}

Bounds DataModeler::point_bounds() const {
    const Recipe now = recipe(deformations());
    const Moment moment = moment_at(times(), now.time);
    if (now.operations.empty() && (moment.fraction == 0 || !now.blends_steps))
        return data().summary(moment.step, moment.step).bounds;
    return director().service<Production>().geometry.build(now)->bounds();
}

std::optional<Range> DataModeler::shown_range() const {
    const std::optional<Word>& field = color_by();
    if (color_range() || !field || !has_data()) return color_range();
    return data().summary().find_field(field_named(*field).name)->range;
}

Operation DataModeler::add_colors(Instance& instance, const Word& field) const {
    const std::optional<Palette>& palette = color_map();
    if (field_named(field).kinds.empty() || color_range()) {
        const auto stops =
            palette ? palette->stops : color_map_named("viridis").value_or(std::vector<Color>());
        instance.material.color_map = {stops, shown_range().value_or(Range())};
        return {"color", {}, {field.text}};
    }
    const std::vector<std::string>& kinds = data().summary().find_field(field.text)->kinds;
    std::vector<Color> colors = distinct_colors(kinds.size());
    const auto last = static_cast<double>(kinds.size() - 1);
    for (std::size_t i = 0; palette && i < kinds.size(); ++i) {
        // A list that is long enough is dealt out in order; anything else is spread over the kinds.
        const bool one_each = palette->name.empty() && palette->stops.size() >= kinds.size();
        colors[i] = one_each ? palette->stops[i]
                             : gradient_at(palette->stops, last > 0 ? static_cast<double>(i) / last : 0.5);
    }
    instance.material.color_map = {std::move(colors), {0, last}};
    Operation sort{"sort", {}, {field.text}};
    sort.words.insert(sort.words.end(), kinds.begin(), kinds.end());
    return sort;
}

void DataModeler::dress(Instance& instance, bool actor_has_color) const {
    std::vector<Operation> operations = deformations();
    const Word field =
        color_by().value_or(Word{actor_has_color || color_by.is_set() ? "" : usual_color_field()});
    if (!field.text.empty()) operations.push_back(add_colors(instance, field));
    operations.push_back(finish());
    instance.geometry = recipe(std::move(operations));
}

void declare_data_modeler(Director& director) {
    using D = DataModeler;
    ClassBuilder<D>(director, "LIAISON", "What PARTICLES and FIELD share. Each is a modeler for an actor.")
        .slot("file", &D::file, &D::file, &D::open,
              "The data. Its steps are indexed once, and read when they are drawn.")
        .slot("color_by", &D::color_by, "The field that colours it; of a vector, the magnitude.")
        .slot("color_map", &D::color_map,
              "With nil, viridis for numbers and distinct colours for kinds such as `type`.")
        .slot("color_range", &D::color_range, &D::shown_range, &D::set_color_range,
              "The values at the ends of the colour map. Unless set, those of the whole run.")
        .slot("interpolate", &D::interpolate, "Whether it moves smoothly between steps.")
        .method("bounds?", &D::point_bounds, "(xmin, xmax, ymin, ymax, zmin, zmax) of its points at `time`.")
        .method("fields?", &D::field_names, "The names of its fields.");
}

}  // namespace oscar
