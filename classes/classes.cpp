#include "classes/classes.hpp"
#include "base/notices.hpp"
#include "classes/loose_end.hpp"

#include "classes/cues/cue.hpp"
#include "classes/scene/scene.hpp"
#include "director/director.hpp"
#include "director/objects/class.hpp"

namespace oscar {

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
    X(editor) X(recorder) X(segment) X(clip) X(titles) X(panels) X(sounds)
// clang-format on

#define OSCAR_DECLARATION(name) void declare_##name(Director& director);
OSCAR_CLASSES(OSCAR_DECLARATION)

void declare_classes(Director& director) {
#define OSCAR_CALL(name) declare_##name(director);
    OSCAR_CLASSES(OSCAR_CALL)
}

void warn_of_unused(Director& director) {
    for (const Cue* cue : director.kept<Cue>()) {
        if (cue->was_copied()) continue;
        director.warn(Error(cue->description() + " is never used")
                          .hint(cue->type().builds_on(*director.find_class("SEGMENT"))
                                    ? "list it in an EDITOR's `cues=`, and start that"
                                    : "list it in a scene's `cues=`, or send it `start!`"),
                      cue->made_at());
    }
    for (const LooseEnd* one : director.kept<LooseEnd>()) {
        if (const std::optional<Error> warning = one->last_warning()) director.notices.warn(*warning);
    }
    for (const Object* world : director.kept<ScenePhysics>())
        director.warn(Error(world->description() + " is in no scene").hint("give it to one, as its `world=`"),
                      world->made_at());
    for (const Object* scene : director.kept<Awaitable>()) {
        if (dynamic_cast<const Scene*>(scene) == nullptr &&
            !scene->type().builds_on(*director.find_class("EDITOR")) &&
            !scene->type().builds_on(*director.find_class("SCRIPT")))
            continue;
        director.warn(
            Error(scene->description() + " is never started").hint("end its statement with `start!`"),
            scene->made_at());
    }
}

}  // namespace oscar
