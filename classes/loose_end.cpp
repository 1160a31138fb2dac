#include "classes/loose_end.hpp"

#include "base/notices.hpp"
#include "classes/classes.hpp"
#include "classes/cues/cue.hpp"
#include "classes/scene/scene.hpp"
#include "director/director.hpp"
#include "director/idle/idle_rules.hpp"
#include "director/objects/class.hpp"

namespace oscar {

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
    idle_watch(director).warn(director.notices);
}

}  // namespace oscar
