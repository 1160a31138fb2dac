#include "director/objects/object.hpp"

#include <fmt/core.h>

#include "base/assert.hpp"
#include "director/director.hpp"
#include "director/interpreter/code.hpp"
#include "director/objects/class.hpp"
#include "director/objects/restatement.hpp"

namespace oscar {

Object::Object(const Object& original)
    : Cell(original),
      delegate(original.delegate),
      own_methods_(original.own_methods_),
      is_ordinary_(own_methods_.empty()) {
    for (const auto& [name, slot] : original.script_slots_)
        script_slots_.emplace_back(name, std::make_unique<Slot<Value>>(*slot));
    if (original.history_) history_ = std::make_unique<History>(History{original.history_->deeds});
}

void Object::remember(Deed deed) {
    if (!history_) history_ = std::make_unique<History>();
    history_->deeds.push_back(std::move(deed));
}

void Object::forget_deeds() {
    if (history_) history_->deeds.clear();
}

void Object::note_origin(Deed deed) {
    if (!history_) history_ = std::make_unique<History>();
    history_->origin = std::move(deed);
}

void Restatement::send(const Object& object, std::string_view selector, const Value& argument) {
    deeds.push_back({{}, Message::from_selector(object.director().symbols, selector), argument});
}

void Restatement::send_last(const Object& object, std::string_view selector, const Value& argument) {
    last_deeds.push_back({{}, Message::from_selector(object.director().symbols, selector), argument});
}

Slot<Value>& Object::script_slot(int index, Symbol name) {
    if (Slot<Value>* usual = script_slot_at(index, name)) return *usual;
    for (const auto& [other, slot] : script_slots_) {
        if (other == name) return *slot;
    }
    return *script_slots_.emplace_back(name, std::make_unique<Slot<Value>>()).second;
}

std::vector<std::string> Object::own_selectors() const {
    std::vector<std::string> selectors;
    selectors.reserve(own_methods_.size());
    for (const OwnMethod& method : own_methods_)
        selectors.push_back(director_->symbols.name(method.name) + sign_of(method.suffix));
    return selectors;
}

std::string Object::label() const {
    return name_.empty() ? "<" + class_->name() + ">" : name_;
}

std::string Object::description() const {
    return name_.empty() ? "an unnamed " + class_->name() : fmt::format("the {} `{}`", class_->name(), name_);
}

void Object::trace(Tracer& tracer) const {
    OSCAR_ASSERT(director_ == active_execution->director, "the objects of one run never reach another");
    for (const SlotInfo* slot : class_->slots()) {
        if (slot->trace) slot->trace(*this, tracer);
    }
    for (const auto& [name, slot] : script_slots_) slot->trace(tracer);
    for (const OwnMethod& method : own_methods_) tracer.mark(method.body);
    if (!history_) return;
    for (const Deed& deed : history_->deeds) tracer.mark(deed.argument);
    if (const Deed* origin = origin_message()) {
        tracer.mark(origin->receiver);
        tracer.mark(origin->argument);
    }
}

std::size_t Object::extra_bytes() const {
    constexpr std::size_t typical_object = 500;
    return typical_object;
}

void Object::add_own_method(const Message& selector, Block* body) {
    std::erase_if(own_methods_, [&](const OwnMethod& old) {
        return old.name == selector.name && old.suffix == selector.suffix;
    });
    is_ordinary_ = false;
    own_methods_.push_back({selector.name, selector.suffix, body});
}

Block* Object::own_method(Symbol name, Suffix suffix) const {
    for (const OwnMethod& method : own_methods_) {
        if (method.name == name && method.suffix == suffix) return method.body;
    }
    return nullptr;
}

}  // namespace oscar
