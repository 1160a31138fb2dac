#include "classes/classes.hpp"

#include "director/functions/functions.hpp"
#include "director/reflection/root_classes.hpp"

namespace oscar::classes {

// Each is defined in its class's own file. A superclass comes before its subclasses.
// clang-format off
#define OSCAR_CLASSES(X)                                                 \
    X(collection) X(dictionary) X(variables) X(matrix) X(spline)         \
    X(cast_member) X(actor) X(floor) X(material) X(camera) X(light)      \
    X(shape) X(simple_shapes) X(round_shapes) X(drawn_shapes)            \
    X(curved_shapes) X(compounds)                                        \
    X(guides) X(overlay) X(label) X(legend) X(plot) X(marks)             \
    X(scene) X(renderers) X(external_renderers)                          \
    X(cue) X(sequence) X(animation) X(move) X(keyframes) X(orbit)        \
    X(camera_moves) X(play) X(script) X(event) X(reflection) X(liaison)  \
    X(agent) X(constraint) X(solver) X(mount) X(activity) X(state)       \
    X(state_machine) X(sensor) X(framing) X(controls) X(keymap)          \
    X(input) X(keyboard) X(pointer) X(dragger)                           \
    X(editor) X(recorder) X(segment) X(clip) X(titles) X(panels) X(sounds) \
    X(equations) X(idle_looks)
// clang-format on

#define OSCAR_DECLARATION(name) void declare_##name(Director& director);
OSCAR_CLASSES(OSCAR_DECLARATION)

void declare_classes(Director& director) {
    declare_root_classes(director);
    declare_functions(director);
#define OSCAR_CALL(name) declare_##name(director);
    OSCAR_CLASSES(OSCAR_CALL)
}

}  // namespace oscar::classes
