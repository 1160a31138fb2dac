#include "director/globals.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "director/bytecode/code.hpp"
#include "director/class.hpp"
#include "director/director.hpp"
#include "director/parts.hpp"

namespace oscar::inline director {

Error Global::unknown(std::vector<std::string> known) const {
    owner.director.part_builder().missing_name = this;
    if (kind == Kind::deleted) return Error(fmt::format("`{}` has been deleted", name));
    Error error(fmt::format("unknown name `{}`", name), Error::Kind::unknown_name);
    if (function != nullptr)
        return std::move(error).hint(fmt::format("a call needs round brackets: `{}(...)`", name));
    if (name == "None" || name == "null") return std::move(error).hint("write `nil`");
    Director& director = owner.director;
    for (const Class* type : director.classes()) {
        const Member* member = type->find(director.symbols.intern(name));
        if (member == nullptr || member->slot == nullptr) continue;
        error.hints = {fmt::format(
            "if the slot is meant, name its object, as in `self.{}`, or take out the `;` before it", name)};
    }
    known.insert(known.end(), {"true", "false", "self"});
    for (const auto& other : owner.all()) {
        if (other->is_known()) known.push_back(other->name);
    }
    const std::string hint = did_you_mean(name, known);
    if (!hint.empty()) return std::move(error).hint(hint);
    return std::move(error).hint(
        fmt::format("make it with `new: {0}` or `let {0} = ...`, or write \"{0}\" if it is text", name));
}

Error Global::unknown_function(std::vector<std::string> known) const {
    for (const auto& other : owner.all()) {
        if (other->function != nullptr) known.push_back(other->name);
    }
    return Error(fmt::format("unknown function `{}`", name), Error::Kind::unknown_name)
        .hint(did_you_mean(name, known));
}

std::uint32_t Globals::index_of(const std::string& name) {
    const auto [entry, is_new] = indices_.try_emplace(name, static_cast<std::uint32_t>(globals_.size()));
    if (is_new) globals_.push_back(std::make_unique<Global>(*this, name));
    return entry->second;
}

void Globals::define(Global& global, Global::Kind kind, const Value& value, const SourceSpan& span) {
    using enum Global::Kind;
    if (global.kind == object || (global.kind == variable && kind == object)) {
        const std::string holder = global.kind == variable ? "a variable" : describe(global.value());
        const Location first = global.made_at.locate();
        throw Error(fmt::format("the name `{}` is taken by {}", global.name, holder))
            .hint(first.known() ? "it was made at " + first.label() : "");
    }
    global.kind = kind;
    global.made_at = span;
    global.value.set(value);
}

std::vector<Global*> Globals::all() const {
    std::vector<Global*> found(globals_.size());
    std::ranges::transform(globals_, found.begin(), &std::unique_ptr<Global>::get);
    return found;
}

std::vector<std::string> Globals::names(Global::Kind kind) const {
    std::vector<std::string> found;
    for (const auto& global : globals_) {
        if (global->kind == kind) found.push_back(global->name);
    }
    return found;
}

void Globals::trace(Tracer& tracer) const {
    for (const auto& global : globals_) {
        global->value.trace(tracer);
        tracer.mark(global->function);
    }
}

}  // namespace oscar::inline director
