#include "classes/common/cast_member.hpp"

#include "director/native/class_builder.hpp"

namespace oscar::classes {

void declare_cast_member(Director& director) {
    ClassBuilder<CastMember>(director, "OBJECT", "What actors, cameras, lights and overlays share.")
        .kept()
        .slot("visible", &CastMember::visible, "Whether it is on.")
        .method("on!", &CastMember::turn_on, "Turns it on.")
        .method("off!", &CastMember::turn_off, "Turns it off. An actor's children go with it.");
}

}  // namespace oscar::classes
