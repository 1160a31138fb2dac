#include "director/objects/class.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/numbers.hpp"
#include "director/interpreter/code.hpp"
#include "director/objects/convert.hpp"
#include "director/values/operators.hpp"

namespace oscar {

std::string Limits::phrase() const {
    const std::string least = format_number(low);
    if (std::isinf(high)) return excludes_low ? "above " + least : least + " or more";
    return fmt::format(fmt::runtime(excludes_low ? "above {} and below {}" : "from {} to {}"), least,
                       format_number(high));
}

void Limits::check(const Value& value, const std::string& selector) const {
    const Value given = plain(value);
    if (const auto* list = given.as<List>()) {
        for (const Value& item : list->items) check(item, selector);
    }
    if (!given.is_number()) return;
    const double number = given.number();
    if (excludes_low ? number > low && number < high : number >= low && number <= high) return;
    throw Error(fmt::format("{} must be {}, not {}", selector, phrase(), format_number(number)));
}

Class::Class(std::string name, const Class* superclass, std::string summary)
    : parent_(superclass), help_(std::move(summary)) {
    name_ = std::move(name);
    if (superclass == nullptr) return;
    traits = superclass->traits;
    index_ = superclass->index_;
    members_ = superclass->members_;
    slots_ = superclass->slots_;
}

Member& Class::member(Symbol name) {
    if (name >= index_.size()) index_.resize(name + 1);
    if (index_[name] == 0) {
        members_.emplace_back();
        index_[name] = members_.size();
    }
    return members_[index_[name] - 1];
}

SlotInfo& Class::add_slot(Symbol name, SlotInfo slot) {
    SlotInfo& added = own_slots_.emplace_back(std::move(slot));
    slots_.push_back(&added);
    member(name) = {.slot = &added};
    return added;
}

void Class::add_script_slot(Symbol name, const std::string& spelling) {
    const std::size_t index = traits.script_slots++;
    const std::string what = "`" + spelling + "=`";
    add_slot(name, {.name = spelling,
                    .type = Convert<Value>::type(),
                    .read = [index](Object& object) { return resolved(object.script_slot(index)()); },
                    .write =
                        [index, what](Object& object, const Value& value) {
                            object.script_slot(index).set(from_value<Value>(value, what));
                        },
                    .normalise = [](Heap&, const Value& value) { return plain(value); },
                    .home = [index](Object& object) -> Tracked& { return object.script_slot(index); }});
}

void Class::add_method(const Message& selector, MethodInfo method) {
    const MethodInfo& added = own_methods_.emplace_back(std::move(method));
    member(selector.name).methods.at(static_cast<std::size_t>(selector.suffix)) = &added;
}

void Class::add_alias(Symbol alias, Symbol name) {
    member(alias);
    index_[alias] = index_.at(name);
}

std::vector<std::string> Class::selectors() const {
    std::vector<std::string> all;
    for (const Member& entry : members_) {
        if (entry.slot != nullptr) {
            all.push_back(entry.slot->name + "=");
            all.push_back(entry.slot->name + "?");
        }
        for (const MethodInfo* method : entry.methods) {
            if (method != nullptr) all.push_back(method->selector);
        }
    }
    return all;
}

void Class::trace(Tracer& tracer) const {
    Object::trace(tracer);
    tracer.mark(traits.initialisers);
    for (const MethodInfo& method : own_methods_) tracer.mark(method.body);
}

}  // namespace oscar
