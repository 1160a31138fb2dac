#include "director/native/class_builder.hpp"

#include "base/text.hpp"

namespace oscar::inline director {

ClassBuilderBase::ClassBuilderBase(Director& director, const char* name, const char* parent, const char* help)
    : director_(director),
      class_(director.define_class(name, parent != nullptr ? director.find_class(parent) : nullptr, help,
                                   Global::Kind::constant)) {}

void ClassBuilderBase::add_slot(SlotInfo&& slot, const char* help, const SlotOptions& options) {
    slot.help = help;
    slot.unit = options.unit;
    slot.limits = options.limits;
    slot.blend = options.blend;
    slot.is_lazy = options.is_lazy;
    const Symbol name = director_.symbols.intern(slot.name);
    class_.add_slot(name, std::move(slot));
}

void ClassBuilderBase::add_method(std::string_view signature, const char* help, bool is_const,
                                  decltype(MethodInfo::native)&& native) {
    const std::string_view selector = take_word(signature);
    last_method_ = &class_.add_method(Message::from_selector(director_.symbols, selector),
                                      {.selector = std::string(selector),
                                       .parameters = std::string(trimmed(signature)),
                                       .help = help,
                                       .native = std::move(native),
                                       .is_read_only = is_const || selector.ends_with('?')});
}

void ClassBuilderBase::forward_members(const char* class_name, std::initializer_list<const char*> names) {
    for (const char* name : names) {
        const Symbol symbol = director_.symbols.intern(name);
        const Member& source_member = *director_.find_class(class_name)->find(symbol);
        if (const SlotInfo* own = source_member.slot) {
            SlotInfo slot = *own;
            slot.read = [own](Object& object) { return own->read(*object.backing_object()); };
            slot.write = [own](Object& object, const Value& value) {
                own->write(*object.backing_object(), value);
            };
            slot.storage = [own](Object& object) -> SlotBase& {
                return own->storage(*object.backing_object());
            };
            slot.trace = nullptr;
            class_.add_slot(symbol, std::move(slot));
        }
        for (const MethodInfo* own : source_member.methods) {
            if (own == nullptr) continue;
            MethodInfo method = *own;
            method.native = [own](Object& object, const Value& argument) {
                const Value result = own->native(*object.backing_object(), argument);
                return result == Value(object.backing_object()) ? Value(&object) : result;
            };
            class_.add_method(Message::from_selector(director_.symbols, own->selector), std::move(method));
        }
    }
}

void ClassBuilderBase::add_alias(const char* alias, const char* name) {
    class_.add_alias(director_.symbols.intern(alias), director_.symbols.intern(name));
}

}  // namespace oscar::inline director
