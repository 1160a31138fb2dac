#pragma once

// Warns of idle messages: those that set a slot that has no effect, or make an object that is never used.

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "base/error.hpp"
#include "director/name_usage.hpp"
#include "director/object.hpp"

namespace oscar::inline base {
class Notices;
}

namespace oscar::inline director {

class Causes;
struct SlotInfo;

/// A condition that some slots of a class need in order to have an effect. Classes declare it with IdleRules.
struct IdleRule {
    std::vector<std::string> slots;  ///< If empty, the rule says whether the object is used at all.
    /// Tests the object's present state. Gives nullopt if that cannot be decided yet.
    std::function<std::optional<bool>(Object&)> has_effect;
    std::function<Diagnostic(Object&, const std::string& slot)> make_warning;
};

/// A message that sets a slot with rules, or makes an object with rules, is watched, and its rules are tested
/// at each tick. It is cleared once they have held for any of its receivers, or the script has read the slot
/// or copied the object. So a slot may take effect late, a loop may serve different kinds of object, and a
/// correct script costs nothing after its first tick.
class IdleWatch {
public:
    IdleWatch(const Causes& causes, const ExecutionState& execution)
        : causes_(causes), execution_(execution) {}

    void add_rule(const std::string& class_name, IdleRule rule);

    /// Call it before a slot is written or bound. `given` is the message's argument.
    void saw_write(Object& object, const SlotInfo& slot, const Value& given) {
        if (!is_cleared(execution_.cause)) watch(object, &slot, given);
    }
    void saw_made(Object& object) {
        if (!is_cleared(execution_.cause)) watch(object, nullptr, {});
    }
    /// With a null `slot`, all of the object's slots count as used.
    void saw_use(const Object& object, const SlotInfo* slot = nullptr) {
        if (!cases_.empty()) clear_cases_of(object, slot);
    }
    /// Suppresses warnings for a slot that something outside the script uses.
    void ignore_slot(const std::string& slot) { ignored_slots_.insert(slot); }

    /// Tests the rules of all watched messages. Call it at the end of each tick.
    void evaluate_rules();
    /// Adds what another run of the same script has found in its scenes.
    void merge_from(const IdleWatch& other);
    void warn(Notices& notices) const;
    void trace(Tracer& tracer) const;

    NameUsage name_usage;

private:
    struct Requirement {
        const IdleRule* rule;
        bool has_failed = false;
    };
    /// One receiver of one message.
    struct Case {
        Object* object;
        const SlotInfo* slot;  ///< Null if the message made the object.
        Cause cause;
        std::vector<Requirement> unmet;
    };
    /// File, line, column and originator. Unlike a Cause, it is the same in every run of a script.
    using Site = std::tuple<std::string, std::int64_t, std::int64_t, std::string>;
    struct Finding {
        std::string slot;
        Diagnostic warning;
    };

    bool is_cleared(Cause cause) const { return cause < cleared_.size() && cleared_[cause]; }
    void clear(Cause cause);
    void clear_cases_of(const Object& object, const SlotInfo* slot);
    std::vector<Requirement> requirements_of(const Class& type, const SlotInfo* slot) const;
    void watch(Object& object, const SlotInfo* slot, const Value& given);
    static void evaluate_rules(Case& watched);
    Site site_of(Cause cause) const;
    std::set<Site> cleared_sites() const;
    std::map<Site, Finding> findings() const;

    const Causes& causes_;
    const ExecutionState& execution_;
    std::map<std::string, std::list<IdleRule>> rules_;
    std::multimap<std::uint64_t, Case> cases_;  ///< By their objects' serials.
    std::map<Cause, int> receivers_;
    std::vector<bool> cleared_;  ///< By Cause.
    std::set<std::string> ignored_slots_;
    std::set<Site> cleared_elsewhere_;
    std::map<Site, Finding> found_elsewhere_;
};

}  // namespace oscar::inline director
