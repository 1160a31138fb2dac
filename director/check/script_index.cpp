#include "director/check/script_index.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "director/convert.hpp"
#include "director/dispatch.hpp"
#include "director/interpreter.hpp"
#include "director/unknown_selector.hpp"

namespace oscar::inline director {
namespace {

std::vector<std::string> keys_of(const auto& table) {
    std::vector<std::string> keys;
    keys.reserve(table.size());
    for (const auto& entry : table) keys.push_back(entry.first);
    return keys;
}

/// Paths, `@` and arithmetic need no more than that the name can be read.
bool could_work(const Class& type, const Message& message) {
    const bool is_plain = message.rest.empty() && message.suffix < Suffix::index;
    return type.understands(message.rest.empty() ? message : Message{message.name}) ||
           (!is_plain && type.understands({message.name})) ||
           (message.name >= symbol::x && message.name <= symbol::z && type.parent() != nullptr &&
            type.understands({symbol::value}));
}

bool is_listed(const std::set<std::string>& members, const std::string& name, const Message& message) {
    const bool acts =
        message.rest.empty() && (message.suffix == Suffix::command || message.suffix == Suffix::argument);
    return members.contains(name + sign_of(message.suffix)) ||
           (!acts && (members.contains(name) || members.contains(name + "?")));
}

}  // namespace

void ScriptIndex::note_global(const std::string& name, const StaticType& value) {
    const Class* type = value.is_class || value.may_be_subclass ? nullptr : value.type;
    if (const auto [entry, is_new] = globals_.emplace(name, type); entry->second != type)
        entry->second = nullptr;
}

void ScriptIndex::note_member(const std::string& selector, bool of_one_object) {
    members_.insert(selector);
    if (of_one_object) own_methods_.insert(selector);
}

void ScriptIndex::note_delegation(const StaticType& receiver) {
    if (!receiver.name.empty()) delegating_names_.insert(receiver.name);
    if (receiver.name.empty()) delegating_classes_.insert(receiver.type);
}

bool ScriptIndex::is_script_defined(const Message& message) const {
    return is_listed(members_, director_.symbols.name(message.name), message);
}

bool ScriptIndex::has_global(const std::string& name) const {
    return globals_.contains(name) || director_.globals[name].kind != Global::Kind::unknown;
}

StaticType ScriptIndex::global(const std::string& name) const {
    const Global& live = director_.globals[name];
    const auto* object = live.value().as<Object>();
    const auto noted = globals_.find(name);
    if (is_assigned(name) && live.kind != Global::Kind::object) return {};
    const auto* type = dynamic_cast<const Class*>(object);
    // A class that a script has yet to define may take a built-in one's name.
    if (type != nullptr && (live.kind != Global::Kind::constant || noted == globals_.end()))
        return {type, true};
    if (noted != globals_.end())
        return {.type = noted->second, .name = live.kind == Global::Kind::variable ? "" : name};
    return {.type = object != nullptr ? &object->type() : nullptr, .name = name};
}

Error ScriptIndex::unknown_name(const std::string& name) const {
    return director_.globals[name].unknown(keys_of(globals_));
}

std::optional<Error> ScriptIndex::check_call(const std::string& name, std::size_t arguments) const {
    const Global& live = director_.globals[name];
    if (has_global(name) && live.kind != Global::Kind::object && global(name).type == nullptr)
        return std::nullopt;
    if (const auto noted = functions_.find(name); noted != functions_.end()) {
        const std::size_t wanted = *noted->second.begin();
        if (noted->second.contains(arguments)) return std::nullopt;
        return wrong_argument_count(fmt::format("the function `{}`", name), wanted, wanted, arguments);
    }
    if (live.function == nullptr) return live.unknown_function(keys_of(functions_));
    const NativeFunction* native = live.function->native;
    if (native == nullptr || (arguments >= native->min_arguments && arguments <= native->max_arguments))
        return std::nullopt;
    return wrong_argument_count(fmt::format("`{}`", native->signature), native->min_arguments,
                                native->max_arguments, arguments);
}

bool ScriptIndex::forwards_messages(const StaticType& receiver) const {
    const auto delegates = [&](const Class* type) {
        return type == nullptr || receiver.type->derives_from(*type);
    };
    if (receiver.type->traits.forwards_messages ||
        std::any_of(delegating_classes_.begin(), delegating_classes_.end(), delegates)) {
        return true;
    }
    // An unnamed receiver may be any of the objects that delegate, and a copy keeps its delegate.
    const auto* live = director_.globals[receiver.name].value().as<Object>();
    if (live != nullptr && !live->delegate().is_nil()) return true;
    return std::any_of(delegating_names_.begin(), delegating_names_.end(), [&](const std::string& name) {
        return name == receiver.name || (live == nullptr && global(name).type == receiver.type);
    });
}

bool ScriptIndex::anything_understands(const Message& message) const {
    const std::vector<Class*>& classes = director_.classes();
    return message.name <= symbol::count || is_script_defined(message) ||
           std::any_of(classes.begin(), classes.end(),
                       [&](const Class* type) { return could_work(*type, message); });
}

std::optional<Error> ScriptIndex::check_message(const StaticType& receiver, const Message& message) const {
    const std::string& name = director_.symbols.name(message.name);
    const auto* live = director_.globals[receiver.name].value().as<Object>();
    if (is_listed(own_methods_, name, message) || (live != nullptr && understands(*live, message)))
        return std::nullopt;
    const std::vector<Class*>& classes = director_.classes();
    if (receiver.is_class) {
        if (could_work(receiver.type->type(), message)) return std::nullopt;
        return unknown_selector(static_cast<const Object&>(*receiver.type), message);
    }
    if (receiver.type != nullptr && !forwards_messages(receiver)) {
        const auto has_it = [&](const Class* type) {
            return (type == receiver.type ||
                    (receiver.may_be_subclass && type->derives_from(*receiver.type))) &&
                   could_work(*type, message);
        };
        // A script's class may be defined anew, or get a subclass, in a part that has not run.
        const bool may_come = receiver.type->definition && is_listed(members_, name, message) &&
                              std::none_of(classes.begin(), classes.end(), [&](const Class* type) {
                                  return type->definition && could_work(*type, message);
                              });
        if (may_come || std::any_of(classes.begin(), classes.end(), has_it)) return std::nullopt;
        return unknown_selector(*receiver.type,
                                receiver.name.empty()
                                    ? with_article(receiver.type->name())
                                    : fmt::format("the {} `{}`", receiver.type->name(), receiver.name),
                                message, {own_methods_.begin(), own_methods_.end()});
    }
    if (anything_understands(message)) return std::nullopt;
    const std::string selector = name + sign_of(message.suffix);
    std::vector<std::string> known(members_.begin(), members_.end());
    for (const Class* type : classes) {
        for (std::string& other : type->selectors()) known.push_back(std::move(other));
    }
    std::stable_partition(known.begin(), known.end(),
                          [&](const std::string& other) { return other.back() == selector.back(); });
    return Error(fmt::format("no class has a selector `{}`", selector)).hint(did_you_mean(selector, known));
}

}  // namespace oscar::inline director
