#include "director/reflection/reference_manual.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "director/bytecode/code.hpp"
#include "director/class.hpp"
#include "director/director.hpp"

namespace oscar::inline director {
namespace {

struct Entry {
    std::string selector;
    std::string parameters;
    std::string help;
};

std::string show(const Value& value) {
    return value.is(Type::text) ? quote(to_text(value)) : to_text(value);
}

/// Empty if the slot has no default: it is nil, or depends on a file that has not been given.
std::string default_of(const SlotInfo& slot, Object* sample) {
    try {
        const std::string text = sample != nullptr ? show(slot.read(*sample)) : "nil";
        return text == "nil" || text == "()" || text == "\"\"" ? "" : text;
    } catch (const Error&) {
        return "";
    }
}

/// What `owner` declares, with the defaults that an object of `type` starts with.
std::vector<Entry> entries_of(const Class& owner, const Class& type) {
    Director& director = type.director();
    Object* sample = type.traits.make != nullptr ? &director.make(const_cast<Class&>(type)) : nullptr;
    std::vector<Entry> entries;
    for (const SlotInfo& slot : owner.own_slots()) {
        if (!slot.is_listed) continue;
        std::string facts = slot.type;
        if (!slot.unit.empty()) facts += "; in " + slot.unit;
        if (slot.limits) facts += "; " + slot.limits->phrase();
        const auto given = type.traits.defaults.find(slot.name);
        const std::string value =
            given != type.traits.defaults.end() ? given->second.spelling : default_of(slot, sample);
        if (!value.empty()) facts += "; default " + value;
        entries.push_back({slot.name + "=", "", std::string(trimmed(slot.help + " Takes " + facts + "."))});
    }
    if (sample != nullptr) director.remove(*sample);
    for (const MethodInfo& method : owner.own_methods()) {
        entries.push_back(
            {method.selector, method.parameters.empty() ? "" : " " + method.parameters, method.help});
    }
    return entries;
}

std::vector<const NativeFunction*> functions_of(const Director& director) {
    std::vector<const NativeFunction*> functions;
    for (const auto& global : director.globals.all()) {
        const Block* block = global->function;
        if (block != nullptr && block->native != nullptr) functions.push_back(block->native);
    }
    return functions;
}

}  // namespace

/// One line for each class, and the names of the functions.
static std::string help_overview(Director& director) {
    std::string text = "Classes (`oscar help CLASS` lists the selectors):\n";
    for (const Class* type : director.classes())
        text += fmt::format("  {:<11} {}\n", type->name(), type->help);
    text += "\nFunctions:\n";
    for (const NativeFunction* function : functions_of(director)) {
        text += fmt::format("  {:<31} {}\n", function->signature, function->help);
    }
    return text;
}

std::string help_for_class(const Class& type, const std::string& selector) {
    std::string text;
    for (const Class* owner = &type; owner != nullptr; owner = owner->parent()) {
        if (owner != &type && owner->parent() == nullptr && selector.empty()) break;
        if (owner != &type && selector.empty())
            text += fmt::format("{}From {}:\n", text.empty() ? "" : "\n", owner->name());
        for (const Entry& entry : entries_of(*owner, type)) {
            const std::string name = entry.selector.substr(0, entry.selector.size() - 1);
            if (!selector.empty() && selector != name && selector.substr(0, selector.size() - 1) != name)
                continue;
            text += fmt::format("  {}{}\n", entry.selector, entry.parameters);
            if (!entry.help.empty()) text += fmt::format("      {}\n", entry.help);
        }
    }
    if (selector.empty()) return fmt::format("{}: {}\n\n{}", type.name(), type.help, text);
    if (!text.empty()) return text;
    throw Error(fmt::format("{} has no selector `{}`", type.name(), selector), Error::Kind::usage)
        .hint(did_you_mean(selector + "=", type.selectors()));
}

std::string help_on(Director& director, const std::vector<std::string>& topic) {
    if (topic.empty()) return help_overview(director);
    const std::string selector = topic.size() > 1 ? topic[1] : "";
    const Global& global = director.globals[topic[0]];
    if (const auto* object = global.is_known() ? global.value().as<Object>() : nullptr) {
        const auto* type = dynamic_cast<const Class*>(object);
        return help_for_class(type != nullptr ? *type : object->type(), selector);
    }
    std::string text;
    std::vector<std::string> names;
    for (const NativeFunction* function : functions_of(director)) {
        const std::string_view signature = function->signature;
        if (names.emplace_back(signature.substr(0, signature.find('('))) == topic[0] && selector.empty())
            text = fmt::format("{}\n      {}\n", signature, function->help);
    }
    for (const Class* type : director.classes()) {
        if (lower_case(names.emplace_back(type->name())) == lower_case(topic[0]))
            text += (text.empty() ? "" : "\n") + help_for_class(*type, selector);
    }
    if (!text.empty()) return text;
    throw Error(fmt::format("there is no class or function `{}`", topic[0]), Error::Kind::usage)
        .hint(did_you_mean(topic[0], names));
}

std::string reference_manual(Director& director) {
    std::string text =
        "# Reference\n\nWritten by `oscar help --markdown` from the declarations in the source. A slot shown "
        "as "
        "`name=` can also be read (`?`), indexed (`@`), changed by arithmetic (`+ - * / ^`) and bound "
        "(`~`).\n\n";
    const auto link = [](const Class* type) {
        return fmt::format("[{}](#{})", type->name(), lower_case(type->name()));
    };
    for (const Class* type : director.classes()) text += link(type) + " ·\n";
    text += "[Functions](#functions)\n";
    for (const Class* type : director.classes()) {
        text += fmt::format("\n## {}\n\n{}", type->name(), type->help);
        text += type->parent() != nullptr ? fmt::format(" Builds on {}.\n", link(type->parent())) : "\n";
        const std::vector<Entry> entries = entries_of(*type, *type);
        if (!entries.empty()) text += "\n| Selector | Meaning |\n|---|---|\n";
        for (const Entry& entry : entries) {
            text += fmt::format("| `{}{}` | {} |\n", entry.selector, entry.parameters, entry.help);
        }
    }
    text += "\n## Functions\n\n| Call | Gives |\n|---|---|\n";
    for (const NativeFunction* function : functions_of(director)) {
        text += fmt::format("| `{}` | {} |\n", function->signature, function->help);
    }
    return text;
}

std::string show_slots(Object& object) {
    std::string text = fmt::format("{} {}\n", object.type().name(), object.label());
    for (const SlotInfo* slot : object.type().slots()) {
        const SlotInfo* in_force = object.type().find(object.director().symbols.intern(slot->name))->slot;
        if (slot != in_force || (!slot->is_listed && !slot->storage(object).is_set())) continue;
        std::string value;
        try {
            value = show(slot->read(object));
        } catch (const Error& error) {
            value = "(" + error.message + ")";
        }
        text += fmt::format("    {}= {}{}\n", slot->name, value,
                            slot->storage(object).is_bound() ? "  (bound)" : "");
    }
    for (const std::string& selector : object.own_selectors())
        text += fmt::format("    {}  (its own method)\n", selector);
    return text;
}

}  // namespace oscar::inline director
