#include <algorithm>
#include <ranges>

#include "base/notices.hpp"
#include "base/text.hpp"
#include "classes/classes.hpp"
#include "classes/common/final_check.hpp"
#include "classes/cues/core/cue.hpp"
#include "classes/scene/scene.hpp"
#include "director/class.hpp"
#include "director/director.hpp"
#include "director/native/idle_rules.hpp"
#include "parser/lexical.hpp"
#include "parser/parser.hpp"

namespace oscar::classes {
namespace {

/// Whether a statement does no more than make objects and set slots.
bool only_makes_and_sets(const parser::Node& node) {
    if (node.kind == parser::Syntax::call ||
        (node.kind == parser::Syntax::message && !parser::makes_object(node) &&
         !changes_slot(suffix_of(node.text[0]))))
        return false;
    return std::ranges::all_of(node.children, only_makes_and_sets);
}

/// Whether such a statement is about something that a scene would have shown.
bool is_for_a_scene(Director& director, const parser::Node& statement) {
    if (statement[0].kind != parser::Syntax::name) return false;
    const std::string& name = statement[0].text;
    const Class* type = director.find_class(name);
    const Global& global = director.globals[name];
    const Object* object = global.kind == Global::Kind::object ? global.value().as<Object>() : nullptr;
    const auto is_a = [&](const Class& own, const char* other) {
        return own.derives_from(*director.find_class(other));
    };
    // Other new objects get a warning of their own, that they are never used.
    if (type != nullptr) return !type->definition && is_a(*type, "CAST_MEMBER");
    return object != nullptr &&
           std::ranges::any_of(std::array{"CAST_MEMBER", "CUE", "MATERIAL", "SHAPE"},
                               [&](const char* other) { return is_a(object->type(), other); });
}

}  // namespace

void warn_of_late_changes(Director& director, const std::shared_ptr<const Source>& script) {
    if (trimmed(script->text).ends_with("start!;")) return;  // as most do, which need not be parsed again
    const parser::Node tree = parser::parse_script(script);
    const parser::Node* first = nullptr;
    for (const parser::Node& statement : std::views::reverse(tree.children)) {
        if (statement.kind != parser::Syntax::send || !only_makes_and_sets(statement)) break;
        if (is_for_a_scene(director, statement)) first = &statement;
    }
    if (first == nullptr) return;
    director.warn(Diagnostic("this comes after the last scene has run, so it is not in the film")
                      .hint("move it above the `start!`"),
                  SourceSpan{script, first->span});
}

void warn_of_unused(Director& director) {
    for (const Cue* cue : director.kept<Cue>()) {
        if (cue->was_copied()) continue;
        director.warn(Diagnostic(cue->description() + " is never used")
                          .hint(cue->type().derives_from(*director.find_class("SEGMENT"))
                                    ? "list it in an EDITOR's `cues=`, and start that"
                                    : "list it in a scene's `cues=`, or send it `start!`"),
                      cue->made_at());
    }
    for (const FinalCheck* one : director.kept<FinalCheck>()) {
        if (const std::optional<Diagnostic> warning = one->final_warning()) director.notices.warn(*warning);
    }
    for (const Object* world : director.kept<ScenePhysics>())
        director.warn(
            Diagnostic(world->description() + " is in no scene").hint("give it to one, as its `world=`"),
            world->made_at());
    for (const Object* scene : director.kept<Awaitable>()) {
        if (dynamic_cast<const Scene*>(scene) == nullptr &&
            !scene->type().derives_from(*director.find_class("EDITOR")) &&
            !scene->type().derives_from(*director.find_class("SCRIPT")))
            continue;
        director.warn(
            Diagnostic(scene->description() + " is never started").hint("end its statement with `start!`"),
            scene->made_at());
    }
    idle_watch(director).warn(director.notices);
}

}  // namespace oscar::classes
