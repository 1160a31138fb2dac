#include "director/native/idle_rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "director/causes.hpp"
#include "director/class.hpp"
#include "director/director.hpp"

namespace oscar::inline director {
namespace {

bool holds_something(Object& object, const std::string& name) {
    const SlotInfo* slot = object.type().find(object.director().symbols.intern(name))->slot;
    const Value value = slot->read(object);
    if (const auto* list = value.as<List>()) return !list->items.empty();
    if (value.cell() != nullptr) return true;
    return value.is_number() ? value.number() != 0 : value.truth();
}

}  // namespace

IdleWatch& idle_watch(const Director& director) {
    return director.causes().idle_watch;
}

bool is_unreferenced(const Object& object) {
    return idle_watch(object.director()).name_usage.is_unreferenced(object);
}

void IdleRulesBase::add(IdleRule rule) const {
    idle_watch(director_).add_rule(class_name_, std::move(rule));
}

void IdleRulesBase::add(Slots slots, decltype(IdleRule::has_effect) has_effect, std::string reason,
                        std::string hint) const {
    add({std::move(slots), std::move(has_effect),
         [reason = std::move(reason), hint = std::move(hint)](Object& object, const std::string& slot) {
             return Diagnostic(slot.empty()
                                   ? fmt::format("{} is never used: {}", object.description(), reason)
                                   : fmt::format("`{}=` has no effect on {}: {}", slot, object.description(),
                                                 reason))
                 .hint(hint);
         }});
}

void IdleRulesBase::add_requirement(Slots slots, Slots others) const {
    std::string reason = "it has no `" + joined(others, "=` or `") + "=`";
    const auto has_effect = [others = std::move(others)](Object& object) {
        return std::ranges::any_of(others,
                                   [&](const std::string& name) { return holds_something(object, name); });
    };
    add(std::move(slots), has_effect, std::move(reason));
}

}  // namespace oscar::inline director
