#include "app/studio/naming.hpp"

#include "classes/cast/actor.hpp"
#include "director/director.hpp"
#include "director/objects/class.hpp"

namespace oscar {

std::string id_of(const Object& object) {
    return object.name().empty() ? "#" + std::to_string(object.serial()) : object.name();
}

Object* object_with(const std::string& id) {
    Director& director = Director::current();
    if (id.empty()) return nullptr;
    if (id[0] != '#')
        return director.globals[id].kind == Global::Kind::object ? director.globals[id].value().as<Object>()
                                                                 : nullptr;
    const std::uint64_t serial = std::strtoull(id.c_str() + 1, nullptr, 10);
    for (Object* object : director.living(*director.find_class(Object::class_name))) {
        if (object->serial() == serial) return object;
    }
    return nullptr;
}

std::string label_of(const Object& object) {
    if (!object.name().empty()) return object.name();
    if (const auto* actor = dynamic_cast<const Actor*>(&object); actor != nullptr && !actor->role.empty())
        return actor->role.substr(actor->role.starts_with("the ") ? 4 : 0, actor->role.find(" of the ") - 4);
    for (const auto& global : object.director().globals.all()) {
        if (global->kind == Global::Kind::variable && global->value().as<Object>() == &object)
            return global->name;
    }
    return object.type().name();
}

}  // namespace oscar
