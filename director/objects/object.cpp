#include "director/objects/object.hpp"

#include <fmt/core.h>

#include "director/interpreter/code.hpp"
#include "director/objects/class.hpp"

namespace oscar {

Object::Object(const Object& original)
    : Cell(original), delegate(original.delegate), own_methods_(original.own_methods_) {
    for (const auto& slot : original.script_slots_)
        script_slots_.push_back(std::make_unique<Slot<Value>>(*slot));
}

std::string Object::label() const {
    return name_.empty() ? "<" + class_->name() + ">" : name_;
}

std::string Object::description() const {
    return name_.empty() ? "an unnamed " + class_->name() : fmt::format("the {} `{}`", class_->name(), name_);
}

void Object::trace(Tracer& tracer) const {
    for (const SlotInfo* slot : class_->slots()) {
        if (slot->trace) slot->trace(*this, tracer);
    }
    for (const auto& slot : script_slots_) slot->trace(tracer);
    for (const OwnMethod& method : own_methods_) tracer.mark(method.body);
}

std::size_t Object::extra_bytes() const {
    constexpr std::size_t typical_object = 500;
    return typical_object;
}

void Object::add_own_method(const Message& selector, Block* body) {
    std::erase_if(own_methods_, [&](const OwnMethod& old) {
        return old.name == selector.name && old.suffix == selector.suffix;
    });
    own_methods_.push_back({selector.name, selector.suffix, body});
}

Block* Object::own_method(Symbol name, Suffix suffix) const {
    for (const OwnMethod& method : own_methods_) {
        if (method.name == name && method.suffix == suffix) return method.body;
    }
    return nullptr;
}

}  // namespace oscar
