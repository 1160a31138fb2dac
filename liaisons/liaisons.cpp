#include "liaisons/liaisons.hpp"

#include "base/file_check.hpp"
#include "director/director.hpp"
#include "formats/detection/file_kind.hpp"
#include "liaisons/intake/script_detection.hpp"

namespace oscar::liaisons {

// Each is defined in its class's own file. A superclass comes before its subclasses.
// clang-format off
#define OSCAR_LIAISONS(X)                                                                     \
    X(model) X(analyst) X(file_liaison) X(data_modeler) X(particles) X(idle_particles)        \
    X(field) X(cuts) X(volume) X(flow_modelers) X(swing) X(poses) X(rig) X(robot) X(mocap)    \
    X(table) X(generator) X(world) X(body) X(idle_bodies) X(joints) X(contact) X(take) \
    X(forces) X(cutaway)
// clang-format on

#define OSCAR_DECLARATION(name) void declare_##name(Director& director);
OSCAR_LIAISONS(OSCAR_DECLARATION)

void declare_liaisons(Director& director) {
    file_check = formats::refuse_other_kinds;
    director.check_include = refuse_non_script;
#define OSCAR_CALL(name) declare_##name(director);
    OSCAR_LIAISONS(OSCAR_CALL)
}

}  // namespace oscar::liaisons
