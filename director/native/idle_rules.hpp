#pragma once

// Lets a class declare when its slots have no effect or its objects are unused, for `IdleWatch` to warn of.

#include "director/idle_watch.hpp"

namespace oscar::inline director {

IdleWatch& idle_watch(const Director& director);
/// See NameUsage::is_unreferenced.
bool is_unreferenced(const Object& object);

/// The part of IdleRules that is the same for every class.
class IdleRulesBase {
protected:
    using Slots = std::vector<std::string>;

    IdleRulesBase(Director& director, const char* class_name)
        : director_(director), class_name_(class_name) {}

    void add(IdleRule rule) const;
    void add(Slots slots, decltype(IdleRule::has_effect) has_effect, std::string reason,
             std::string hint = "") const;
    void add_requirement(Slots slots, Slots others) const;

private:
    Director& director_;
    const char* class_name_;
};

/// Subclasses inherit the rules. A `reason` completes a message such as "`fog_start=` has no effect on the
/// SCENE `film`: " or "the TAKE `kept` is never used: ".
template <class T>
class IdleRules : IdleRulesBase {
public:
    /// Whether the slot or object has an effect at present; nullopt if that cannot be decided yet.
    using Test = std::function<std::optional<bool>(T&)>;

    explicit IdleRules(Director& director, const char* class_name = T::class_name)
        : IdleRulesBase(director, class_name) {}

    IdleRules& only_if(Slots slots, Test has_effect, const char* reason, const char* hint = "") {
        add(std::move(slots), of_object(std::move(has_effect)), reason, hint);
        return *this;
    }
    /// This overload takes a function that words the whole warning.
    IdleRules& only_if(Slots slots, Test has_effect, std::function<Diagnostic(T&)> complaint) {
        add({std::move(slots), of_object(std::move(has_effect)),
             [make_warning = std::move(complaint)](Object& object, const std::string& /*slot*/) {
                 return make_warning(static_cast<T&>(object));
             }});
        return *this;
    }
    /// `slots` have an effect only if one of `others` is not nil, false, 0 or an empty list.
    IdleRules& only_with(Slots slots, Slots others) {
        add_requirement(std::move(slots), std::move(others));
        return *this;
    }
    /// For inherited slots that mean nothing to this class.
    IdleRules& never(Slots slots, const char* reason, const char* hint = "") {
        add(std::move(slots), [](Object&) { return false; }, reason, hint);
        return *this;
    }

    IdleRules& used_if(Test is_used, const char* reason, const char* hint = "") {
        return only_if({}, std::move(is_used), reason, hint);
    }
    /// For objects that do nothing until they are handed to another.
    IdleRules& used_by_others(const char* reason, const char* hint) {
        add({}, [](Object& object) { return !is_unreferenced(object); }, reason, hint);
        return *this;
    }

private:
    static decltype(IdleRule::has_effect) of_object(Test test) {
        return [test = std::move(test)](Object& object) { return test(static_cast<T&>(object)); };
    }
};

}  // namespace oscar::inline director
