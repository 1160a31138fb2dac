#include "director/idle_watch.hpp"

#include <algorithm>

#include "base/notices.hpp"
#include "director/causes.hpp"
#include "director/class.hpp"
#include "director/operators.hpp"

namespace oscar::inline director {
namespace {

/// Setting a slot to nil or to its default asks for no effect, so it gets no warning.
bool restates_default(Object& object, const SlotInfo& slot, const Value& given) {
    if (given.is_nil()) return true;
    if (slot.has_setter || slot.storage(object).is_set()) return false;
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
    for (auto [watched, end] = cases_.equal_range(object.serial()); watched != end; ++watched) {
        if (slot == nullptr || watched->second.slot == slot) clear(watched->second.cause);
    }
}

std::vector<IdleWatch::Requirement> IdleWatch::requirements_of(const Class& type,
                                                               const SlotInfo* slot) const {
    std::vector<Requirement> requirements;
    if (slot != nullptr && slot->script_index >= 0) return requirements;
    for (const Class* ancestor = &type; ancestor != nullptr; ancestor = ancestor->parent()) {
        const auto own = ancestor->definition ? rules_.end() : rules_.find(ancestor->name());
        if (own == rules_.end()) continue;
        for (const IdleRule& rule : own->second) {
            if (slot != nullptr ? std::ranges::count(rule.slots, slot->name) > 0 : rule.slots.empty())
                requirements.push_back({&rule});
        }
    }
    return requirements;
}

void IdleWatch::watch(Object& object, const SlotInfo* slot, const Value& given) {
    // Beyond these a message gets the benefit of the doubt, so that a tick's work has a limit.
    constexpr int max_receivers = 100;
    constexpr std::size_t max_cases = 2000;
    const Cause cause = execution_.cause;
    for (auto [watched, end] = cases_.equal_range(object.serial()); watched != end; ++watched) {
        if (watched->second.slot == slot && watched->second.cause == cause) return;
    }
    std::vector<Requirement> requirements = requirements_of(object.type(), slot);
    if (requirements.empty() || !causes_[cause].span.source || cases_.size() >= max_cases)
        return clear(cause);
    if (slot != nullptr && restates_default(object, *slot, given)) return;
    if (++receivers_[cause] > max_receivers) return clear(cause);
    cases_.emplace(object.serial(), Case{&object, slot, cause, std::move(requirements)});
}

void IdleWatch::evaluate_rules(Case& watched) {
    // A write may have been refused, and the error caught.
    if (watched.object->is_deleted() ||
        (watched.slot != nullptr && !watched.slot->storage(*watched.object).is_set()))
        return;
    for (std::size_t i = watched.unmet.size(); i-- > 0;) {
        try {
            const std::optional<bool> has_effect = watched.unmet[i].rule->has_effect(*watched.object);
            watched.unmet[i].has_failed = watched.unmet[i].has_failed || has_effect == false;
            if (has_effect != true) continue;
        } catch (const Error& error) {
            // The rule is dropped. If the film meets the same error, it reports it.
            if (error.kind >= Error::Kind::interrupted) throw;
        }
        watched.unmet.erase(watched.unmet.begin() + static_cast<std::ptrdiff_t>(i));
    }
}

void IdleWatch::evaluate_rules() {
    for (auto& [serial, watched] : cases_) {
        if (is_cleared(watched.cause)) continue;
        evaluate_rules(watched);
        if (watched.unmet.empty()) clear(watched.cause);
    }
    std::erase_if(cases_, [&](const auto& entry) { return is_cleared(entry.second.cause); });
}

IdleWatch::Site IdleWatch::site_of(Cause cause) const {
    const Causes::Record& record = causes_[cause];
    const Location where = record.span.locate();
    return {where.file, where.line, where.column, record.originator};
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
    for (const auto& [serial, watched] : cases_) {
        const auto failed = std::ranges::find_if(watched.unmet, &Requirement::has_failed);
        if (failed == watched.unmet.end() || is_cleared(watched.cause)) continue;
        const std::string slot = watched.slot != nullptr ? watched.slot->name : "";
        found.try_emplace(
            site_of(watched.cause),
            Finding{slot, failed->rule->make_warning(*watched.object, slot).at(causes_[watched.cause].span)});
    }
    return found;
}

void IdleWatch::merge_from(const IdleWatch& other) {
    cleared_elsewhere_.merge(other.cleared_sites());
    found_elsewhere_.merge(other.findings());
}

void IdleWatch::warn(Notices& notices) const {
    const std::map<Site, Finding> found = findings();
    if (found.empty()) return;
    const std::set<Site> cleared = cleared_sites();
    for (const auto& [site, finding] : found) {
        if (!cleared.contains(site) && !ignored_slots_.contains(finding.slot)) notices.warn(finding.warning);
    }
}

void IdleWatch::trace(Tracer& tracer) const {
    for (const auto& [serial, watched] : cases_) tracer.mark(watched.object);
}

}  // namespace oscar::inline director
