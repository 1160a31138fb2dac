#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "base/error.hpp"
#include "director/mentions.hpp"
#include "director/object.hpp"

namespace oscar {

class Causes;
class Notices;
struct SlotInfo;

/// What some slots of a class need in order to act. Classes declare these with IdleRules.
struct IdleRule {
    std::vector<std::string> slots;  ///< With none, it is what an object needs to be of any use.
    /// As things stand. Nothing if that cannot be told now.
    std::function<std::optional<bool>(Object&)> acts;
    std::function<Diagnostic(Object&, const std::string& slot)> complaint;
};

/// Finds the messages of a script that come to nothing.
///
/// A message that sets a slot with rules, or makes an object with rules, is watched, and its rules are tried
/// at each tick. It is cleared once they have held for any of its receivers, or the script has read the slot
/// or copied the object. So a slot may wait for its turn, a loop may serve unlike objects, and a sound script
/// costs nothing after its first tick.
class IdleWatch {
public:
    explicit IdleWatch(const Causes& causes) : causes_(causes) {}

    void add_rule(const std::string& class_name, IdleRule rule);

    /// Before a slot is written or bound. `given` is the argument.
    void saw_write(Object& object, const SlotInfo& slot, const Value& given) {
        if (!is_cleared(Tracked::current_cause)) watch(object, &slot, given);
    }
    void saw_made(Object& object) {
        if (!is_cleared(Tracked::current_cause)) watch(object, nullptr, {});
    }
    /// With no slot, any of them may have been used.
    void saw_use(const Object& object, const SlotInfo* slot = nullptr) {
        if (!cases_.empty()) clear_cases_of(object, slot);
    }
    /// For a slot that something beyond the script makes use of.
    void overlook(const std::string& slot) { overlooked_.insert(slot); }

    /// At the end of a tick.
    void judge();
    /// Adds what another run of the same script has found in its scenes.
    void learn_from(const IdleWatch& other);
    void warn(Notices& notices) const;
    void trace(Tracer& tracer) const;

    Mentions mentions;

private:
    struct Need {
        const IdleRule* rule;
        bool has_failed = false;
    };
    /// One receiver of one message.
    struct Case {
        Object* object;
        const SlotInfo* slot;  ///< Null if the message made it.
        Cause cause;
        std::vector<Need> unmet;
    };
    /// The same in every run of a script, as a Cause is not.
    using Site = std::tuple<std::string, std::int64_t, std::int64_t, std::string>;
    struct Finding {
        std::string slot;
        Diagnostic warning;
    };

    bool is_cleared(Cause cause) const { return cause < cleared_.size() && cleared_[cause]; }
    void clear(Cause cause);
    void clear_cases_of(const Object& object, const SlotInfo* slot);
    std::vector<Need> needs_of(const Class& type, const SlotInfo* slot) const;
    void watch(Object& object, const SlotInfo* slot, const Value& given);
    static void judge(Case& one);
    Site site_of(Cause cause) const;
    std::set<Site> cleared_sites() const;
    std::map<Site, Finding> findings() const;

    const Causes& causes_;
    std::map<std::string, std::list<IdleRule>> rules_;
    std::multimap<std::uint64_t, Case> cases_;  ///< By their objects' serials.
    std::map<Cause, int> receivers_;
    std::vector<bool> cleared_;  ///< By Cause.
    std::set<std::string> overlooked_;
    std::set<Site> cleared_elsewhere_;
    std::map<Site, Finding> found_elsewhere_;
};

}  // namespace oscar
