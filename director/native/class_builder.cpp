#include "director/native/class_builder.hpp"

#include "base/text.hpp"

namespace oscar {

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
                                       .only_reads = is_const || selector.ends_with('?')});
}

void ClassBuilderBase::borrow(const char* class_name, std::initializer_list<const char*> names) {
    for (const char* name : names) {
        const Symbol symbol = director_.symbols.intern(name);
        const Member& lent = *director_.find_class(class_name)->find(symbol);
        if (const SlotInfo* own = lent.slot) {
            SlotInfo slot = *own;
            slot.read = [own](Object& object) { return own->read(*object.deputy()); };
            slot.write = [own](Object& object, const Value& value) { own->write(*object.deputy(), value); };
            slot.home = [own](Object& object) -> Tracked& { return own->home(*object.deputy()); };
            slot.trace = nullptr;
            class_.add_slot(symbol, std::move(slot));
        }
        for (const MethodInfo* own : lent.methods) {
            if (own == nullptr) continue;
            MethodInfo method = *own;
            method.native = [own](Object& object, const Value& argument) {
                const Value result = own->native(*object.deputy(), argument);
                return result == Value(object.deputy()) ? Value(&object) : result;
            };
            class_.add_method(Message::from_selector(director_.symbols, own->selector), std::move(method));
        }
    }
}

void ClassBuilderBase::add_alias(const char* alias, const char* name) {
    class_.add_alias(director_.symbols.intern(alias), director_.symbols.intern(name));
}

}  // namespace oscar
