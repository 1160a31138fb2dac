// The kinds of a DATA_MODELER's fields, and the names and colours of categories.

#include <fmt/core.h>

#include "base/archive.hpp"
#include "base/numbers.hpp"
#include "director/native/idle_rules.hpp"
#include "director/operators.hpp"
#include "director/schedule.hpp"
#include "geometry/cuts/cut_operations.hpp"
#include "geometry/fields/field_operations.hpp"
#include "geometry/store/geometry_store.hpp"
#include "geometry/store/kind_operations.hpp"
#include "liaisons/common/data_modeler.hpp"
#include "stage/data/field_kinds.hpp"

namespace oscar::liaisons {
namespace {

/// Counts have an order, so their colours come from a map, at their values.
std::vector<Color> colors_by_value(const std::vector<std::string>& kinds, const std::vector<Color>& stops) {
    ColorMap map{.stops = stops};
    for (const std::string& kind : kinds) map.range.add(parse_number(kind).value_or(NAN));
    std::vector<Color> colors;
    colors.reserve(kinds.size());
    for (const std::string& kind : kinds)
        colors.push_back(map.at_fraction(map.fraction_of(parse_number(kind).value_or(0))));
    return colors;
}

}  // namespace

FieldInfo DataModeler::own_field(const LocatedText& field) const {
    const std::optional<FieldInfo> info =
        std::ranges::count(field_names(), field.text) > 0 ? std::optional(field_named(field)) : std::nullopt;
    if (!info) throw no_such_field(field);
    return *info;
}

void DataModeler::set_kind(const LocatedText& field, FieldKind kind) {
    const FieldInfo info = own_field(field);
    const std::size_t width = info.components.size();
    const bool fits = info.categories.empty()
                          ? (kind != FieldKind::category || width == 1) &&
                                (kind != FieldKind::direction || (width >= 2 && width <= 4)) &&
                                (kind != FieldKind::color || width == 3 || width == 4)
                          : kind == FieldKind::category;
    if (!fits)
        throw Error(
            fmt::format("\"{}\" cannot be of the kind \"{}\": it holds {}", field.text,
                        names_of(kind)[static_cast<std::size_t>(kind)],
                        !info.categories.empty()
                            ? "names"
                            : (width == 1 ? "single numbers" : fmt::format("lists of {} numbers", width))))
            .at(field.span);
    kinds_.modify([&](auto& all) { all[field.text] = kind; });
}

std::optional<FieldKind> DataModeler::stated_kind(const std::string& field) const {
    std::optional<FieldKind> kind;
    for (const DataModeler* link : chain()) {
        if (link->kinds_().contains(field)) kind = link->kinds_().at(field);
    }
    return kind;
}

FieldKind DataModeler::kind_of(const LocatedText& field) const {
    if (const std::optional<FieldKind> stated = stated_kind(field.text)) return *stated;
    const FieldInfo first = field_named(field);
    if (!first.categories.empty()) return FieldKind::category;
    return first.kind == FieldKind::continuous ? first.kind : field_named(field, true).kind;
}

void DataModeler::add_stated_kinds(RunSource& run) const {
    for (const DataModeler* link : chain()) {
        for (const auto& [field, kind] : link->kinds_())
            run.preparation.operations.emplace_back(geometry::SetKindOp{field, kind});
    }
}

void DataModeler::style_category(const LocatedText& field, const Value& value,
                                 const std::function<void(CategoryStyle&)>& change) {
    const bool holds_names = !own_field(field).categories.empty();
    const Value plain = plain_value(value);
    if (!plain.is_number() && !(holds_names && plain.is(Type::text)))
        throw wrong_type("a category of \"" + field.text + "\"",
                         holds_names ? "a name or a number" : "a number", value);
    if (!holds_names) set_kind(field, FieldKind::category);
    category_styles_.modify([&](auto& all) { change(all[{field.text, to_text(plain)}]); });
}

void DataModeler::set_category_name(const LocatedText& field, const Value& value, const std::string& name) {
    style_category(field, value, [&](CategoryStyle& style) { style.name = name; });
}

void DataModeler::set_category_color(const LocatedText& field, const Value& value, const Color& color) {
    style_category(field, value, [&](CategoryStyle& style) { style.color = color; });
}

DataModeler::CategoryStyle DataModeler::style_of(const std::string& field,
                                                 const std::string& category) const {
    CategoryStyle style;
    for (const DataModeler* link : chain()) {
        const auto found = link->category_styles_().find({field, category});
        if (found == link->category_styles_().end()) continue;
        if (found->second.name) style.name = found->second.name;
        if (found->second.color) style.color = found->second.color;
    }
    return style;
}

bool DataModeler::has_category_colors(const std::string& field) const {
    return std::ranges::any_of(chain(), [&](const DataModeler* link) {
        return std::ranges::any_of(link->category_styles_(), [&](const auto& entry) {
            return entry.first.first == field && entry.second.color;
        });
    });
}

bool DataModeler::asks_for_color_bar() const {
    using D = DataModeler;
    return explicit_range() || color_group().size() > 1 || inherited(&D::color_scale) != ColorScale::linear ||
           inherited(&D::color_bands) > 0 || inherited(&D::color_below) || inherited(&D::color_above) ||
           inherited(&D::color_nan) != ColorMap().missing;
}

std::vector<std::string> DataModeler::categories_of(const LocatedText& field) const {
    constexpr std::size_t max_swatches = 40;
    const FieldInfo first = field_named(field);
    const bool is_stated = stated_kind(field.text).has_value();
    std::vector<std::string> kinds;
    if (!first.categories.empty()) {
        if (color_range()) return {};
        kinds = field_named(field, true).categories;
    } else {
        // Of a stream, nothing tells which counts are still to come.
        const bool is_known = is_stated || is_category_name(field.text) || !uses_first_step_only();
        if (!is_known || asks_for_color_bar() || kind_of(field) != FieldKind::category) return {};
        const std::vector<float> levels = field_named(field, true).levels;
        if (levels.empty() || (levels.size() > max_swatches && !is_stated)) return {};
        for (const float level : levels) kinds.push_back(format_number(shortest_decimal(level)));
    }
    // A stream may yet bring further types, which should not all be grey.
    constexpr int reserved_types = 10;
    const bool has_reserve = uses_first_step_only() && !color_map() && parse_number(kinds[0]);
    for (int type = 1; has_reserve && type <= reserved_types + (first.categories.empty() ? 1 : 0); ++type) {
        const std::string name = std::to_string(type % (reserved_types + 1));
        if (std::ranges::count(kinds, name) == 0) kinds.push_back(name);
    }
    return kinds;
}

void DataModeler::add_colors(Instance& instance, const LocatedText& field) const {
    const FieldInfo first = field_named(field);
    if (stated_kind(field.text).value_or(first.kind) == FieldKind::color &&
        !inherited(&DataModeler::color_map) && !asks_for_color_bar()) {
        const std::string name = provide_field(instance.geometry, field);
        instance.geometry.operations.emplace_back(geometry::PackColorsOp{name});
        return;
    }
    const std::vector<std::string> kinds = categories_of(field);
    if (kinds.empty()) return add_colors_of_numbers(instance, field);
    add_colors_of_kinds(instance, field.text, kinds, distinct_colors(kinds.size()));
    const bool are_counts =
        first.categories.empty() && !stated_kind(field.text) && !is_category_name(field.text);
    if (!are_counts) return;
    const std::optional<classes::Palette>& palette = inherited(&DataModeler::color_map);
    const bool is_one_each = palette && palette->name.empty() && palette->stops.size() == kinds.size();
    if (!is_one_each && instance.material.color_map)
        instance.material.color_map->stops = colors_by_value(
            kinds, palette ? palette->stops : color_map_named("viridis").value_or(std::vector<Color>()));
}

void DataModeler::add_colors_of_kinds(Instance& instance, const std::string& field,
                                      const std::vector<std::string>& kinds,
                                      std::vector<Color> colors) const {
    const auto last = static_cast<double>(kinds.size() - 1);
    if (const std::optional<classes::Palette>& palette = inherited(&DataModeler::color_map)) {
        // A list that is long enough is dealt out; anything else is spread over the kinds.
        const std::vector<Color>& stops = palette->stops;
        const bool one_each = palette->name.empty() &&
                              (stops.size() >= kinds.size() || (field == "structure" && stops.size() >= 3));
        const std::vector<std::size_t> places = classes::places_in_list(kinds, stops.size());
        for (std::size_t i = 0; i < kinds.size(); ++i)
            colors[i] = one_each ? stops[places[i] % stops.size()]
                                 : gradient_at(stops, last > 0 ? static_cast<double>(i) / last : 0.5);
    }
    if (has_category_colors(field)) {
        for (std::size_t i = 0; i < kinds.size(); ++i)
            colors[i] = style_of(field, kinds[i]).color.value_or(colors[i]);
    }
    instance.material.color_map = {std::move(colors), {0, last}};
    const std::string name = provide_field(instance.geometry, {field, made_at()});
    instance.geometry.operations.emplace_back(geometry::ColorKindsOp{name, kinds});
}

void DataModeler::draw(Instance base, bool actor_has_color, std::vector<Instance>& instances) const {
    const std::size_t first = instances.size();
    // Data shows through other data, such as a slice in its mesh's skin, or one level inside another.
    base.material.ghost = serial();
    Modeler::draw(std::move(base), actor_has_color, instances);
    for (Instance& instance : std::span(instances).subspan(first)) {
        const auto* isosurface = instance.geometry.find_operation<geometry::IsosurfaceOp>();
        if (isosurface != nullptr && isosurface->levels.size() > 1) instance.material.ghost = 0;
        if (instance.geometry.find_operation<geometry::PackColorsOp>() != nullptr)
            instance.geometry.operations.emplace_back(geometry::UnpackColorsOp());
    }
}

Recipe DataModeler::recipe_of_kinds(Recipe drawn) const {
    while (!drawn.operations.empty() && !drawn.operations.back().is<geometry::ColorKindsOp>())
        drawn.operations.pop_back();
    return drawn;
}

std::pair<std::size_t, std::size_t> DataModeler::steps_for_legend(Recipe recipe) const {
    const Schedule& schedule = director().schedule();
    recipe.run()->time = 0;
    const std::pair asked(schedule.run_number(), hash_of(recipe));
    // A selection or a cut that moves would have the run surveyed again at each frame.
    const auto before = std::exchange(legend_recipe_, asked);
    if (before && before->first == asked.first && before != asked) varies_in_run_ = asked.first;
    const bool is_driven = is_played() || root().is_played() || root().time.is_bound() ||
                           (source().get() == nullptr && schedule.is_enrolled(*this)) ||
                           idle_watch(director()).name_usage.has_selector("tick");
    if (is_driven && varies_in_run_ != asked.first && !uses_first_step_only()) return played_steps();
    const auto [step, fraction] = shown_moment();
    const std::size_t nearest = step + (fraction > 0.5 ? 1 : 0);
    return {nearest, nearest};
}

std::vector<std::string> DataModeler::drawn_kinds(bool actor_has_color) const {
    constexpr std::size_t sample_size = 12;
    Instance drawn;
    fill_instance(drawn, actor_has_color);
    const Recipe recipe = recipe_of_kinds(std::move(drawn.geometry));
    const auto* colors = recipe.find_operation<geometry::ColorKindsOp>();
    if (colors == nullptr) return {};
    const auto [first, last] = steps_for_legend(recipe);
    const auto keeps_all = [](const Operation& one) {
        return one.is<geometry::ColorKindsOp>() || one.is<geometry::QuantityOp>();
    };
    if (!is_open() && last + 1 - first == known_times().size() &&
        recipe.run()->preparation.operations.empty() && std::ranges::all_of(recipe.operations, keeps_all))
        return colors->categories;
    auto survey = store().survey(recipe, first, last, sample_size);
    if (survey->categories.size() < colors->categories.size() && !sample_tells_kinds(colors->field))
        survey = store().survey(recipe, first, last);
    std::vector<std::string> names;
    for (const float index : survey->categories)
        names.push_back(colors->categories.at(static_cast<std::size_t>(index)));
    return names;
}

std::optional<std::string> DataModeler::field_with_kinds(const std::vector<std::string>& names) const {
    for (const std::string& field : field_names()) {
        const std::vector<std::string> own = field_named({field, made_at()}).categories;
        const auto is_own = [&](const std::string& name) {
            return name.empty() || std::ranges::count(own, name) > 0;
        };
        if (!own.empty() && std::ranges::all_of(names, is_own)) return field;
    }
    return std::nullopt;
}

}  // namespace oscar::liaisons
