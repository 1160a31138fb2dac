#include "director/native/native_members.hpp"

#include "base/text.hpp"

namespace oscar::inline director::native_members {

std::string quoted_setter(const char* name) {
    return std::string("`") + name + "=`";
}

std::string quoted_selector(std::string_view signature) {
    return "`" + std::string(take_word(signature)) + "`";
}

const Value* unpack(const Value& argument, std::size_t count, const char* signature) {
    const auto* list = resolved(argument).as<List>();
    if (list != nullptr && list->items.size() == count) return list->items.data();
    std::string_view parameters = signature;
    take_word(parameters);
    throw wrong_type(quoted_selector(signature), std::string(trimmed(parameters)), argument);
}

#define OSCAR_COMPILED_HERE(V) template SlotInfo plain_slot(const char*, Slot<V> Object::*);
OSCAR_COMMON_SLOT_TYPES(OSCAR_COMPILED_HERE)

}  // namespace oscar::inline director::native_members
