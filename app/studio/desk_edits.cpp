// Requests that change the script's text directly.
#include <fmt/format.h>

#include <algorithm>

#include "app/common/steering.hpp"
#include "app/studio/desk.hpp"
#include "app/studio/editing/naming.hpp"
#include "app/studio/pointing.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "classes/cues/core/cue.hpp"
#include "classes/scene/camera.hpp"
#include "classes/scene/scene.hpp"
#include "director/class.hpp"
#include "parser/parser.hpp"
#include "stage/framing.hpp"

namespace oscar {

namespace {

Object& needed(const std::string& id) {
    Object* object = object_with(id);
    if (object == nullptr) throw Error("that object is there no longer");
    return *object;
}

const SlotInfo& needed(const Object& object, const std::string& name) {
    const SlotInfo* slot = slot_named(object, name);
    if (slot == nullptr) throw Error(fmt::format("{} has no slot `{}`", object.description(), name));
    return *slot;
}

Value value_of(const std::string& id, const std::string& slot) {
    return id == variables_id ? Director::current().globals[slot].value()
                              : needed(needed(id), slot).read(needed(id));
}

/// A JSON value as a script literal. A string is always quoted, whatever it holds.
std::string spelt(const Json& value) {
    if (value.is_string()) return quote(value.get<std::string>());
    return value.is_boolean() ? dumped(value) : format_number(value.get<double>());
}

/// One expression, without the comments or the `;` that were typed around it.
std::string expression_in(const std::string& typed) {
    const auto source = std::make_shared<Source>(Source{"<value>", typed});
    return Place{source, parse_expression(source).span}.spelling();
}

std::string literal_in(const Json& request, const Value& present) {
    const Json word = request.value("may_be_name", false) ? request.at("value") : Json();
    if (word.is_string() &&
        Director::current().globals[word.get<std::string>()].kind == Global::Kind::variable)
        return word;
    std::string text =
        request.contains("expression") ? expression_in(request["expression"]) : spelt(request.at("value"));
    if (!request.contains("component")) return text;
    std::vector<std::string> parts;
    for (const double number : from_value<std::vector<double>>(present, "a component"))
        parts.push_back(format_number(number));
    parts.at(request["component"]) = text;
    return "(" + joined(parts) + ")";
}

}  // namespace

void Desk::edit(bool is_done, const std::function<void(Scribe&)>& change) {
    if (failure_) throw Error("the script has an error, and must be mended in an editor first");
    Scribe scribe(script_, pane() != nullptr ? rushes_->reels[pane()->scene->reel].duration() : 0);
    if (script_ == rushes_->script) aim_.reset();
    change(scribe);
    const std::string text = scribe.finish();
    if (script_ == rushes_->script) remarks_.clear();
    for (std::string& remark : scribe.remarks) {
        if (std::ranges::count(remarks_, remark) == 0) remarks_.push_back(std::move(remark));
    }
    if (is_done && text != file_.text()) {
        order_ = {Order::Kind::edit, text, remarks_, aim_};
        return;
    }
    const std::shared_ptr<const Source> next =
        text == file_.text() ? rushes_->script : std::make_shared<Source>(Source{file_.path(), text});
    must_rehearse_ = std::exchange(script_, next) != next;
    must_paint_ = next == rushes_->script;
}

void Desk::aim(Scribe& scribe, const View& present, const View& wanted) {
    if (Scene::running() == nullptr || pane() == nullptr) throw Error("this frame shows no scene");
    Camera* camera = nullptr;
    for (Camera* one : Director::current().kept<Camera>())
        camera = one->serial() == present.identity && one->is_script_made ? one : camera;
    const std::size_t reel = pane()->scene->reel;
    scribe.aim(
        camera,
        [&](std::size_t scenes_back) {
            return rushes_->first_view(present, reel - std::min(scenes_back, reel));
        },
        present, wanted);
    if (present.identity != pane()->shot->camera.identity) return;
    const std::string rival = camera != nullptr ? driver_of(*camera, *slot_named(*camera, "position")) : "";
    aim_ = {pane()->shot->camera, wanted, frame_, rival.empty() ? "the script" : rival};
}

void Desk::assign(Scribe& scribe, const Assignment& assignment) {
    if (assignment.id == variables_id) return scribe.set_variable(assignment.slot, assignment.literal);
    Object& object = needed(assignment.id);
    if (assignment.view) {
        aim(scribe, dynamic_cast<Camera&>(object).view(), *assignment.view);
    } else {
        scribe.set(object, needed(object, assignment.slot), assignment.literal);
    }
}

void Desk::keep_view(const Json& /*request*/) {
    is_steering_ = false;
    must_paint_ = true;
    const std::optional<View> wanted = std::exchange(own_view_, {});
    if (!wanted) return;
    edit(true, [&](Scribe& scribe) { aim(scribe, view(), *wanted); });
    if (!order_) return;
    own_view_ = wanted;
    must_paint_ = false;
}

void Desk::set(const Json& request) {
    Assignment wanted{request.at("id"), request.at("slot")};
    const Value present = value_of(wanted.id, wanted.slot);
    wanted.literal = literal_in(request, present);
    const auto* camera = dynamic_cast<const Camera*>(object_with(wanted.id));
    if (camera != nullptr && request.contains("component") && request.contains("value") &&
        (wanted.slot == "position" || wanted.slot == "focal_point")) {
        View& moved = wanted.view.emplace(camera->view());
        (wanted.slot == "position" ? moved.position : moved.focal_point)[request["component"]] =
            request.at("value");
        if (!(moved.distance() > 0)) throw Error("a camera cannot stand at its focal point");
        moved.up = true_up(camera->view_up().unit, moved.position - moved.focal_point);
    }
    const bool is_first = script_ == rushes_->script;
    edit(request.value("done", true), [&](Scribe& scribe) { assign(scribe, wanted); });
    if (is_first && order_ && !request.contains("expression") && !wanted.literal.starts_with('"') &&
        spell_literal(present) != wanted.literal)
        former_value_ = {wanted.id, wanted.slot, spell_literal(present).value_or("")};
}

void Desk::check_effect() {
    const std::optional<Assignment> former = std::exchange(former_value_, {});
    if (!former || (former->id != variables_id && object_with(former->id) == nullptr)) return;
    if (spell_literal(value_of(former->id, former->slot)) == former->literal)
        bulletin_.announce(
            "note",
            fmt::format("this was written, but the script sets `{}` again before this moment", former->slot));
}

void Desk::move(const Json& request) {
    Object* object = object_with(selection_);
    if (object == nullptr) return;
    const Drag drag(*object, view(), pair_in(request, "by"), request.value("axis", -1));
    const Assignment wanted{selection_, "position", drag.position()};
    const auto change = [&](Scribe& scribe) { assign(scribe, wanted); };
    if (request.value("done", true)) {
        edit(true, change);
        if (order_ && wanted.literal != spell_literal(value_of(selection_, "position")))
            former_value_ = {selection_, "position",
                             spell_literal(value_of(selection_, "position")).value_or("")};
        return;
    }
    // A trial edit refuses an impossible move at the start of the drag. Nothing is run, so this is always
    // quick.
    Scribe trial(script_, 0);
    change(trial);
    Composition shown = picture();
    Shot& shot = *scene_pane(shown, pane_)->shot;
    drag.apply_to(shot);
    shot.earlier.clear();
    paint(std::move(shown), false);
    tell_handles(drag.shift);
    must_tell_objects_ = false;
}

void Desk::set_key(const Json& request) {
    const std::string id = request.value("id", selection_);
    Object* object =
        id.empty() && Scene::running() != nullptr ? Scene::running()->scripted_camera() : object_with(id);
    if (object == nullptr)
        throw Error("select what is to get a key")
            .hint("for the camera, first drag in the picture, which gives the script one");
    std::vector<std::string> slots{request.value("slot", "position")};
    if (!request.contains("slot") && dynamic_cast<Camera*>(object) != nullptr)
        slots.emplace_back("focal_point");
    edit(true, [&](Scribe& scribe) {
        for (const std::string& name : slots) {
            const SlotInfo& slot = needed(*object, name);
            std::optional<std::string> literal = spell_literal(slot.read(*object), 6);
            // If the user has moved the camera, key that view.
            if (own_view_ && own_view_->identity == object->serial() &&
                (name == "position" || name == "focal_point"))
                literal = spell_point(name == "position" ? own_view_->position : own_view_->focal_point,
                                      own_view_->distance());
            if (!literal) throw Error(fmt::format("the value of `{}` cannot be written as a key", name));
            scribe.set_key(*object, slot, *literal);
        }
    });
}

void Desk::shift_key(const Json& request) {
    auto* keys = dynamic_cast<Cue*>(&needed(request.at("id")));
    if (keys == nullptr || pane() == nullptr) throw Error("this has no keys here");
    std::optional<double> seconds;
    if (request.contains("frames"))
        seconds = request["frames"].get<double>() / rushes_->cut->fps() * pane()->scene->speed;
    edit(true, [&](Scribe& scribe) { scribe.shift_key(*keys, seconds); });
}

}  // namespace oscar
