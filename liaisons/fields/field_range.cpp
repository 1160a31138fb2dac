#include "base/archive.hpp"
#include "director/director.hpp"
#include "director/native/idle_rules.hpp"
#include "director/schedule.hpp"
#include "liaisons/fields/field.hpp"

namespace oscar::liaisons {

std::span<const SlotInfo* const> FieldModeler::operation_slots() const {
    return std::span(type().slots()).subspan(director().find_class(class_name)->slots().size());
}

void FieldModeler::expect_value(const std::string& slot, const Value& /*value*/) {
    const std::uint64_t run = director().schedule().run_number();
    if (slot == "time" || slot == "step") time_animated_in_ = run;
    if (slot.starts_with("warp_") || slot == "phase") warp_animated_in_ = run;
    if (std::ranges::count(operation_slots(), slot, &SlotInfo::name) > 0) operation_animated_in_ = run;
}

bool FieldModeler::is_operation_animated() const {
    return operation_animated_in_ == director().schedule().run_number() ||
           std::ranges::any_of(operation_slots(), [&](const SlotInfo* slot) {
               return slot->script_index < 0 && slot->storage(const_cast<FieldModeler&>(*this)).is_bound();
           });
}

bool FieldModeler::is_warp_animated() const {
    return warp_by() && (will_swing || warp_share() || warp_by.is_bound() || warp_scale.is_bound() ||
                         phase.is_bound() || warp_animated_in_ == director().schedule().run_number());
}

bool FieldModeler::has_changed_in_scene(const Recipe& recipe) const {
    const Schedule& schedule = director().schedule();
    if (!schedule.is_running()) return false;
    const std::pair now(schedule.run_number(), hash_of(recipe.operations));
    if (!first_operations_ || first_operations_->first != now.first) first_operations_ = now;
    if (first_operations_ != now) operation_animated_in_ = now.first;
    return first_operations_ != now;
}

std::optional<Recipe> FieldModeler::recipe_for_range(const LocatedText& quantity) const {
    if (uses_first_step_only()) return std::nullopt;
    // A range must hold still, so an operation that moves has that of all that it may pass through.
    const std::vector<const FieldModeler*> all =
        static_cast<const FieldModeler&>(color_by_provider()).field_chain();
    std::size_t count = 0;
    while (count < all.size() && !all[count]->is_operation_animated() && !all[count]->levels_out(quantity) &&
           (count == 0 || !all[count - 1]->is_warp_animated()))
        ++count;
    const std::size_t needed = links_needed_for(quantity);
    const std::size_t plain_size = recipe_through(needed, false).operations.size();
    for (; count > needed && recipe_through(count, false).operations.size() > plain_size; --count) {
        Recipe recipe = recipe_through(count, true);
        if (!all[count - 1]->has_changed_in_scene(recipe)) return recipe;
    }
    return std::nullopt;
}

Range FieldModeler::surveyed_range(Recipe mesh, const LocatedText& quantity,
                                   std::pair<std::size_t, std::size_t> steps) const {
    std::size_t max_steps = ~std::size_t{0};
    for (const FieldModeler* link : static_cast<const FieldModeler&>(color_by_provider()).field_chain())
        max_steps = std::min(max_steps, link->max_surveyed_steps());
    add_quantity(mesh, quantity, true);
    Range range;
    for (const Range& one : store().survey(mesh, steps.first, steps.second, max_steps)->ranges)
        range.add(one);
    return range;
}

Range FieldModeler::range_of_colors(const LocatedText& field) const {
    const std::optional<Recipe> recipe = recipe_for_range(field);
    if (!recipe) return DataModeler::range_of_colors(field);
    const auto [first, last] = static_cast<const FieldModeler&>(color_by_provider()).framed_steps();
    // Where the values differ only by rounding, a range of their own would show that as a pattern. The ends
    // of the run tell, and in this order each is read once.
    const Recipe uncut = recipe_through(links_needed_for(field), false);
    Range rough = surveyed_range(uncut, field, {first, first});
    const Range own = surveyed_range(*recipe, field, {first, last});
    rough.add(surveyed_range(uncut, field, {last, last}));
    const bool varies = own.high - own.low > (rough.empty() ? 0 : 1e-5 * (rough.high - rough.low));
    return varies ? own : DataModeler::range_of_colors(field);
}

Range FieldModeler::range_in_scene(const LocatedText& field) const {
    const std::optional<Recipe> derived = recipe_for_range(field);
    const Recipe recipe = derived ? *derived : recipe_through(links_needed_for(field), false);
    // A note that changed from step to step would make the legend jump.
    const NameUsage& usage = idle_watch(director()).name_usage;
    const auto moves = [&](const FieldModeler* link) {
        return link->time_animated_in_ == director().schedule().run_number() || link->time.is_bound();
    };
    const auto& owner = static_cast<const FieldModeler&>(color_by_provider());
    const bool is_stepped =
        usage.is_set_later("step") || usage.is_set_later("time") || std::ranges::any_of(field_chain(), moves);
    return surveyed_range(recipe, field, is_stepped ? owner.framed_steps() : owner.steps_for_legend(recipe));
}

}  // namespace oscar::liaisons
