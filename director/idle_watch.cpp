#include "director/idle_watch.hpp"

#include <algorithm>

#include "base/notices.hpp"
#include "director/causes.hpp"
#include "director/class.hpp"
#include "director/operators.hpp"

namespace oscar {
namespace {

/// Setting a slot to nil or to its default asks for no effect, so it gets no warning.
bool restates_default(Object& object, const SlotInfo& slot, const Value& given) {
    if (given.is_nil()) return true;
    if (slot.has_setter || slot.home(object).is_set()) return false;
    const auto* list = given.as<List>();
    const bool is_literal = list != nullptr
                                ? std::ranges::all_of(list->items, &Value::is_number)
                                : given.is_number() || given.is(Type::boolean) || given.is(Type::text);
    return is_literal && equal(slot.read(object), given);
}

}  // namespace

void IdleWatch::add_rule(const std::string& class_name, IdleRule rule) {
    rules_[class_name].push_back(std::move(rule));
}

void IdleWatch::clear(Cause cause) {
    if (cause >= cleared_.size()) cleared_.resize(std::size_t{cause} + 1);
    cleared_[cause] = true;
    receivers_.erase(cause);
}

void IdleWatch::clear_cases_of(const Object& object, const SlotInfo* slot) {
    for (auto [one, end] = cases_.equal_range(object.serial()); one != end; ++one) {
        if (slot == nullptr || one->second.slot == slot) clear(one->second.cause);
    }
}

std::vector<IdleWatch::Need> IdleWatch::needs_of(const Class& type, const SlotInfo* slot) const {
    std::vector<Need> needs;
    if (slot != nullptr && slot->script_index >= 0) return needs;
    for (const Class* above = &type; above != nullptr; above = above->parent()) {
        const auto own = above->definition ? rules_.end() : rules_.find(above->name());
        if (own == rules_.end()) continue;
        for (const IdleRule& rule : own->second) {
            if (slot != nullptr ? std::ranges::count(rule.slots, slot->name) > 0 : rule.slots.empty())
                needs.push_back({&rule});
        }
    }
    return needs;
}

void IdleWatch::watch(Object& object, const SlotInfo* slot, const Value& given) {
    // Beyond these a message gets the benefit of the doubt, so that a tick's work has a limit.
    constexpr int most_receivers = 100;
    constexpr std::size_t most_cases = 2000;
    const Cause cause = execution_.cause;
    for (auto [one, end] = cases_.equal_range(object.serial()); one != end; ++one) {
        if (one->second.slot == slot && one->second.cause == cause) return;
    }
    std::vector<Need> needs = needs_of(object.type(), slot);
    if (needs.empty() || !causes_[cause].place.source || cases_.size() >= most_cases) return clear(cause);
    if (slot != nullptr && restates_default(object, *slot, given)) return;
    if (++receivers_[cause] > most_receivers) return clear(cause);
    cases_.emplace(object.serial(), Case{&object, slot, cause, std::move(needs)});
}

void IdleWatch::judge(Case& one) {
    // A write may have been refused, and the error caught.
    if (one.object->is_deleted() || (one.slot != nullptr && !one.slot->home(*one.object).is_set())) return;
    for (std::size_t i = one.unmet.size(); i-- > 0;) {
        try {
            const std::optional<bool> acts = one.unmet[i].rule->acts(*one.object);
            one.unmet[i].has_failed = one.unmet[i].has_failed || acts == false;
            if (acts != true) continue;
        } catch (const Error& error) {
            // The rule is dropped. If the film meets the same error, it reports it.
            if (error.kind >= Error::Kind::interrupted) throw;
        }
        one.unmet.erase(one.unmet.begin() + static_cast<std::ptrdiff_t>(i));
    }
}

void IdleWatch::judge() {
    for (auto& [serial, one] : cases_) {
        if (is_cleared(one.cause)) continue;
        judge(one);
        if (one.unmet.empty()) clear(one.cause);
    }
    std::erase_if(cases_, [&](const auto& entry) { return is_cleared(entry.second.cause); });
}

IdleWatch::Site IdleWatch::site_of(Cause cause) const {
    const Causes::Record& record = causes_[cause];
    const Location where = record.place.locate();
    return {where.file, where.line, where.column, record.doer};
}

std::set<IdleWatch::Site> IdleWatch::cleared_sites() const {
    std::set<Site> sites = cleared_elsewhere_;
    for (Cause cause = 0; cause < cleared_.size(); ++cause) {
        if (cleared_[cause]) sites.insert(site_of(cause));
    }
    return sites;
}

std::map<IdleWatch::Site, IdleWatch::Finding> IdleWatch::findings() const {
    std::map<Site, Finding> found = found_elsewhere_;
    for (const auto& [serial, one] : cases_) {
        const auto failed = std::ranges::find_if(one.unmet, &Need::has_failed);
        if (failed == one.unmet.end() || is_cleared(one.cause)) continue;
        const std::string slot = one.slot != nullptr ? one.slot->name : "";
        found.try_emplace(
            site_of(one.cause),
            Finding{slot, failed->rule->complaint(*one.object, slot).at(causes_[one.cause].place)});
    }
    return found;
}

void IdleWatch::learn_from(const IdleWatch& other) {
    cleared_elsewhere_.merge(other.cleared_sites());
    found_elsewhere_.merge(other.findings());
}

void IdleWatch::warn(Notices& notices) const {
    const std::map<Site, Finding> found = findings();
    if (found.empty()) return;
    const std::set<Site> cleared = cleared_sites();
    for (const auto& [site, finding] : found) {
        if (!cleared.contains(site) && !overlooked_.contains(finding.slot)) notices.warn(finding.warning);
    }
}

void IdleWatch::trace(Tracer& tracer) const {
    for (const auto& [serial, one] : cases_) tracer.mark(one.object);
}

}  // namespace oscar
