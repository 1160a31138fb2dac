#include "director/class.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/numbers.hpp"
#include "director/bytecode/code.hpp"
#include "director/convert.hpp"
#include "director/operators.hpp"

namespace oscar::inline director {

std::string Limits::phrase() const {
    const std::string low_text = format_number(low);
    if (std::isinf(high)) return is_open ? "above " + low_text : low_text + " or more";
    return fmt::format(fmt::runtime(is_open ? "above {} and below {}" : "from {} to {}"), low_text,
                       format_number(high));
}

void Limits::check(const Value& value, const std::string& selector) const {
    const Value given = plain_value(value);
    if (const auto* list = given.as<List>()) {
        for (const Value& item : list->items) check(item, selector);
    }
    if (!given.is_number()) return;
    const double number = given.number();
    if (is_open ? number > low && number < high : number >= low && number <= high) return;
    throw Error(fmt::format("{} must be {}, not {}", selector, phrase(), format_number(number)));
}

Class::Class(std::string name, const Class* superclass, std::string summary) : help(std::move(summary)) {
    name_ = std::move(name);
    if (superclass != nullptr) inherit(*superclass);
}

bool Class::derives_from(const Class& other) const {
    const Class* type = this;
    while (type != nullptr && type != &other) type = type->parent_;
    return type != nullptr;
}

void Class::inherit(const Class& superclass) {
    parent_ = &superclass;
    traits = superclass.traits;
    index_ = superclass.index_;
    members_ = superclass.members_;
    slots_ = superclass.slots_;
    if (!own_slots_.empty()) former_slots_.emplace_back().swap(own_slots_);
    own_methods_.clear();
}

const Member* Class::find(const Message& message) const {
    const Member* found = find(message.name);
    if (message.name != symbol::main_slot || (found != nullptr && found->method(message.suffix) != nullptr))
        return found;
    return find(traits.main_slot);
}

bool Class::understands(const Message& message) const {
    const Member* found = find(message);
    const bool acts = message.suffix == Suffix::command || message.suffix == Suffix::argument;
    return found != nullptr &&
           (found->method(message.suffix) != nullptr || (!acts && found->slot != nullptr));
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
    member(name) = {.slot = &added, .script_index = added.script_index};
    return added;
}

void Class::add_script_slot(Symbol name, const std::string& spelling, const std::string& summary) {
    const int index = traits.script_slots++;
    const auto storage = [=](Object& object) -> Slot<Value>& { return object.script_slot(index, name); };
    add_slot(name, {.name = spelling,
                    .type = Convert<Value>::type(),
                    .help = summary,
                    .script_index = index,
                    .read = [=](Object& object) { return resolved(storage(object)()); },
                    .write = [=, what = "`" + spelling + "=`"](
                                 Object& object,
                                 const Value& value) { storage(object).set(from_value<Value>(value, what)); },
                    .normalise = [](Heap&, const Value& value) { return plain_value(value); },
                    .storage = storage});
}

MethodInfo& Class::add_method(const Message& selector, MethodInfo method) {
    MethodInfo& added = own_methods_.emplace_back(std::move(method));
    member(selector.name).methods.at(static_cast<std::size_t>(selector.suffix)) = &added;
    member(selector.name).script_index = -1;
    return added;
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
    tracer.mark(traits.parts_blocks);
    for (const MethodInfo& method : own_methods_) tracer.mark(method.body);
}

}  // namespace oscar::inline director
