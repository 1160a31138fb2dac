#pragma once

#include "director/idle_watch.hpp"

namespace oscar {

IdleWatch& idle_watch(const Director& director);
/// See Mentions::is_loose.
bool is_loose(const Object& object);

/// The part of IdleRules that is the same for every class.
class IdleRulesBase {
protected:
    using Slots = std::vector<std::string>;

    IdleRulesBase(Director& director, const char* class_name)
        : director_(director), class_name_(class_name) {}

    void add(IdleRule rule) const;
    void add(Slots slots, decltype(IdleRule::acts) acts, std::string reason, std::string hint = "") const;
    void add_need(Slots slots, Slots others) const;

private:
    Director& director_;
    const char* class_name_;
};

/// Declares, beside a class, when its slots or its objects do nothing. Subclasses have the rules too. A
/// reason goes on from "`fog_start=` has no effect on the SCENE `film`: " or "the TAKE `kept` is never used:
/// ".
template <class T>
class IdleRules : IdleRulesBase {
public:
    /// Whether it acts as things stand. Nothing if that cannot be told now.
    using Test = std::function<std::optional<bool>(T&)>;

    explicit IdleRules(Director& director, const char* class_name = T::class_name)
        : IdleRulesBase(director, class_name) {}

    IdleRules& only_if(Slots slots, Test acts, const char* reason, const char* hint = "") {
        add(std::move(slots), of_object(std::move(acts)), reason, hint);
        return *this;
    }
    /// The same, with a warning that it words itself.
    IdleRules& only_if(Slots slots, Test acts, std::function<Diagnostic(T&)> complaint) {
        add({std::move(slots), of_object(std::move(acts)),
             [complaint = std::move(complaint)](Object& object, const std::string& /*slot*/) {
                 return complaint(static_cast<T&>(object));
             }});
        return *this;
    }
    /// One of the others must hold more than nil, false, 0 or an empty list.
    IdleRules& only_with(Slots slots, Slots others) {
        add_need(std::move(slots), std::move(others));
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
        add({}, [](Object& object) { return !is_loose(object); }, reason, hint);
        return *this;
    }

private:
    static decltype(IdleRule::acts) of_object(Test test) {
        return [test = std::move(test)](Object& object) { return test(static_cast<T&>(object)); };
    }
};

}  // namespace oscar
