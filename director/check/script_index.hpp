#pragma once

// An index of the global names and selectors that a script's text defines, even in code that has not run.
// With the director's live state, it decides whether a name or a selector can ever be valid.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "director/class.hpp"
#include "director/director.hpp"

namespace oscar::inline director {

/// What is known of a value without running anything.
struct StaticType {
    const Class* type = nullptr;  ///< Null if it could be anything.
    bool is_class = false;        ///< The value is the class `type` itself, not an instance.
    bool may_be_subclass = false;
    std::string name;  ///< Its global name, if it has one.
};

class ScriptIndex {
public:
    explicit ScriptIndex(Director& director) : director_(director) {}

    void note_global(const std::string& name, const StaticType& value);
    void note_assignment(const std::string& name) { assigned_.insert(name); }
    void note_function(const std::string& name, std::size_t parameters) {
        functions_[name].insert(parameters);
    }
    /// A member of a class, or a method of one object. A slot is noted without a suffix.
    void note_member(const std::string& selector, bool of_one_object);
    void note_delegation(const StaticType& receiver);

    bool is_assigned(const std::string& name) const { return assigned_.contains(name); }
    /// Whether a script gives some class or object a slot or method for it.
    bool is_script_defined(const Message& message) const;
    bool is_own_method(const std::string& selector) const { return own_methods_.contains(selector); }
    bool has_global(const std::string& name) const;
    StaticType global(const std::string& name) const;
    Error unknown_name(const std::string& name) const;

    /// These give nullopt if the call or message may be valid.
    std::optional<Error> check_call(const std::string& name, std::size_t arguments) const;
    std::optional<Error> check_message(const StaticType& receiver, const Message& message) const;

    /// The script makes names or runs text that it has computed, so any name may turn out to exist.
    bool has_computed_names = false;

private:
    bool forwards_messages(const StaticType& receiver) const;
    bool anything_understands(const Message& message) const;

    Director& director_;
    std::map<std::string, const Class*> globals_;
    std::set<std::string> assigned_;
    std::map<std::string, std::set<std::size_t>> functions_;
    std::set<std::string> members_;
    std::set<std::string> own_methods_;
    std::set<std::string> delegating_names_;
    std::set<const Class*> delegating_classes_;  ///< With null, any object may have a delegate.
};

}  // namespace oscar::inline director
