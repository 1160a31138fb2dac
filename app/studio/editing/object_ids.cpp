#include "app/studio/editing/object_ids.hpp"

#include "base/text.hpp"
#include "classes/cast/actor.hpp"
#include "director/class.hpp"
#include "director/director.hpp"

namespace oscar::app {

std::string id_of(const Object& object) {
    return object.name().empty() ? "#" + std::to_string(object.serial()) : object.name();
}

Object* object_with_id(const std::string& id) {
    Director& director = Director::current();
    if (id.empty()) return nullptr;
    if (id[0] != '#')
        return director.globals[id].kind == Global::Kind::object ? director.globals[id].value().as<Object>()
                                                                 : nullptr;
    const std::uint64_t serial = std::strtoull(id.c_str() + 1, nullptr, 10);
    for (Object* object : director.live_objects(*director.find_class(Object::class_name))) {
        if (object->serial() == serial) return object;
    }
    return nullptr;
}

std::string name_in_script(const Object& object) {
    if (!object.name().empty()) return object.name();
    for (const auto& global : object.director().globals.all()) {
        if (global->kind == Global::Kind::variable && global->value().as<Object>() == &object)
            return global->name;
    }
    return "";
}

std::string label_of(const Object& object) {
    if (std::string name = name_in_script(object); !name.empty()) return name;
    const auto* actor = dynamic_cast<const classes::Actor*>(&object);
    if (actor != nullptr && !actor->role.empty())
        return actor->role.substr(actor->role.starts_with("the ") ? 4 : 0, actor->role.find(" of the ") - 4);
    // An actor is best known by its shape.
    const bool is_plain = actor != nullptr && object.type().name() == classes::Actor::class_name &&
                          !actor->modeler().is_unresolved();
    const auto* shape = is_plain ? dynamic_cast<const Object*>(actor->modeler().get()) : nullptr;
    const Object& model = shape != nullptr ? *shape : object;
    return (model.name().empty() ? lower_case(model.type().name()) : model.name()) + " " + id_of(object);
}

}  // namespace oscar::app
