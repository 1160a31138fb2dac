#include "director/unknown_selector.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "director/director.hpp"

namespace oscar::inline director {
namespace {

/// The hint for a name that the class knows, sent with the wrong suffix.
std::string suffix_hint(const Member& member, const std::string& name, Suffix given) {
    if (member.slot != nullptr) {
        return fmt::format("`{0}` is a slot: set it with `{0}=`, not `{0}{1}`, and read it with `{0}?`", name,
                           sign_of(given));
    }
    std::vector<std::string> ways;
    for (const MethodInfo* method : member.methods) {
        if (method != nullptr)
            ways.push_back(fmt::format("`{}`", trimmed(method->selector + " " + method->parameters)));
    }
    const bool is_read_only = changes_slot(given) && member.method(Suffix::query) != nullptr;
    return fmt::format("{} {}", is_read_only ? "it can only be read, with" : "write", joined(ways, " or "));
}

std::string other_owners(const Director& director, const Message& message, const std::string& selector) {
    constexpr std::size_t max_named = 4;
    std::vector<std::string> owners;
    for (const Class* type : director.classes()) {
        if (type->understands(message) && !type->parent()->understands(message))
            owners.push_back(type->name());
    }
    if (owners.empty()) return "";
    if (owners.size() > max_named + 1) {
        owners[max_named] = fmt::format("and {} more", owners.size() - max_named);
        owners.resize(max_named + 1);
    }
    return fmt::format("`{}` belongs to {}", selector, joined(owners));
}

}  // namespace

Error unknown_selector(const Class& type, const std::string& holder, const Message& message,
                       std::vector<std::string> more) {
    Director& director = type.director();
    const std::string& name = director.symbols.name(message.name);
    if (name.empty()) {
        return Error(fmt::format("{} has no main slot for `{}` alone", holder, sign_of(message.suffix)))
            .hint("name a slot before the sign, as in `position= (1, 2, 3)`");
    }
    const std::string selector = name + sign_of(message.suffix);
    Error error(fmt::format("{} has no selector `{}`", holder, selector));
    if (const Member* member = type.find(message.name))
        return std::move(error).hint(suffix_hint(*member, name, message.suffix));

    std::vector<std::string> known = type.selectors();
    known.insert(known.end(), more.begin(), more.end());
    // Of two that are equally near, the first is suggested.
    std::stable_partition(known.begin(), known.end(),
                          [&](const std::string& other) { return other.back() == selector.back(); });
    const bool is_global = director.globals[name].is_known();
    error =
        std::move(error)
            .hint(is_global ? fmt::format("if `{}` starts a new statement, a `;` is missing before it", name)
                            : "")
            .hint(did_you_mean(selector, known))
            .hint(other_owners(director, {message.name, message.suffix}, selector));
    if (!error.hints.empty()) return error;
    return std::move(error).hint(
        fmt::format(fmt::runtime(type.definition ? "`{} describe!;` lists its selectors"
                                                 : "`oscar help {}` lists its selectors"),
                    type.name()));
}

Error unknown_selector(const Object& object, const Message& message) {
    constexpr int max_delegates_searched = 10;
    std::vector<std::string> more;
    const Object* current = &object;
    for (int hops = 0; current != nullptr && hops < max_delegates_searched; ++hops) {
        for (const auto& selectors : {current->own_selectors(), current->type().selectors()})
            more.insert(more.end(), selectors.begin(), selectors.end());
        current = resolved(current->delegate()).as<Object>();
    }
    Error error = unknown_selector(object.type(), object.description(), message, std::move(more));
    const auto* type = dynamic_cast<const Class*>(&object);
    if (type != nullptr && object.type().find(message.name) == nullptr) {
        error.hints = {fmt::format("make an object first: `{} new: name {} ...`", type->name(),
                                   message.spelling(object.director().symbols))};
    }
    return error;
}

}  // namespace oscar::inline director
