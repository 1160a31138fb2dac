// Requests that change the script's text directly.
#include <fmt/format.h>

#include <algorithm>

#include "app/common/camera_controls.hpp"
#include "app/studio/controller.hpp"
#include "app/studio/editing/object_ids.hpp"
#include "app/studio/handles.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "classes/cues/core/cue.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/scene_camera.hpp"
#include "director/class.hpp"
#include "parser/parser.hpp"
#include "stage/framing.hpp"

namespace oscar::app {

namespace {

Object& require(const std::string& id) {
    Object* object = object_with_id(id);
    if (object == nullptr) throw Error("that object is there no longer");
    return *object;
}

const SlotInfo& require(const Object& object, const std::string& name) {
    const SlotInfo* slot = slot_named(object, name);
    if (slot == nullptr) throw Error(fmt::format("{} has no slot `{}`", object.description(), name));
    return *slot;
}

Value value_of(const std::string& id, const std::string& slot) {
    return id == variables_id ? Director::current().globals[slot].value()
                              : require(require(id), slot).read(require(id));
}

/// A JSON value as a script literal. A string is always quoted, whatever it holds.
std::string json_to_literal(const Json& value) {
    if (value.is_string()) return quote(value.get<std::string>());
    return value.is_boolean() ? dumped(value) : format_number(value.get<double>());
}

/// One expression, without the comments or the `;` that were typed around it.
std::string expression_in(const std::string& typed) {
    const auto source = std::make_shared<Source>(Source{"<value>", typed});
    return SourceSpan{source, parser::parse_expression(source).span}.spelling();
}

std::string literal_in(const Json& request, const Value& present) {
    const Json word = request.value("may_be_name", false) ? request.at("value") : Json();
    if (word.is_string() &&
        Director::current().globals[word.get<std::string>()].kind == Global::Kind::variable)
        return word;
    std::string text = request.contains("expression") ? expression_in(request["expression"])
                                                      : json_to_literal(request.at("value"));
    if (!request.contains("component")) return text;
    std::vector<std::string> parts;
    for (const double number : from_value<std::vector<double>>(present, "a component"))
        parts.push_back(format_number(number));
    parts.at(request["component"]) = text;
    return "(" + joined(parts) + ")";
}

}  // namespace

void Controller::edit(bool is_done, const std::function<void(ScriptRewriter&)>& change) {
    if (failure_) throw Error("the script has an error, and must be mended in an editor first");
    ScriptRewriter rewriter(script_, pane() != nullptr ? result_->reels[pane()->scene->reel].duration() : 0);
    if (script_ == result_->script) camera_edit_.reset();
    change(rewriter);
    const std::string text = rewriter.finish();
    if (script_ == result_->script) remarks_.clear();
    for (std::string& remark : rewriter.remarks) {
        if (std::ranges::count(remarks_, remark) == 0) remarks_.push_back(std::move(remark));
    }
    if (is_done && text != file_.text()) {
        job_ = {RunJob::Kind::edit, text, remarks_, camera_edit_};
        return;
    }
    const std::shared_ptr<const Source> next =
        text == file_.text() ? result_->script : std::make_shared<Source>(Source{file_.path(), text});
    must_restart_preview_ = std::exchange(script_, next) != next;
    must_render_ = next == result_->script;
}

void Controller::aim(ScriptRewriter& rewriter, const Camera& present, const Camera& wanted) {
    if (classes::Scene::running() == nullptr || pane() == nullptr) throw Error("this frame shows no scene");
    classes::SceneCamera* camera = nullptr;
    for (classes::SceneCamera* one : Director::current().kept<classes::SceneCamera>())
        camera = one->serial() == present.identity && one->is_script_made ? one : camera;
    const std::size_t reel = pane()->scene->reel;
    rewriter.aim(
        camera,
        [&](std::size_t scenes_back) {
            return result_->first_view(present, reel - std::min(scenes_back, reel));
        },
        present, wanted);
    if (present.identity != pane()->shot->camera.identity) return;
    const std::string other_driver =
        camera != nullptr ? driver_of(*camera, *slot_named(*camera, "position")) : "";
    camera_edit_ = {pane()->shot->camera, wanted, frame_, other_driver.empty() ? "the script" : other_driver};
}

void Controller::assign(ScriptRewriter& rewriter, const Assignment& assignment) {
    if (assignment.id == variables_id) return rewriter.set_variable(assignment.slot, assignment.literal);
    Object& object = require(assignment.id);
    if (assignment.view) {
        aim(rewriter, dynamic_cast<classes::SceneCamera&>(object).view(), *assignment.view);
    } else {
        rewriter.set(object, require(object, assignment.slot), assignment.literal);
    }
}

void Controller::keep_view(const Json& /*request*/) {
    is_steering_ = false;
    must_render_ = true;
    const std::optional<Camera> wanted = std::exchange(camera_override_, {});
    if (!wanted) return;
    edit(true, [&](ScriptRewriter& rewriter) { aim(rewriter, view(), *wanted); });
    if (!job_) return;
    camera_override_ = wanted;
    must_render_ = false;
}

void Controller::set(const Json& request) {
    Assignment wanted{request.at("id"), request.at("slot")};
    const Value present = value_of(wanted.id, wanted.slot);
    wanted.literal = literal_in(request, present);
    const auto* camera = dynamic_cast<const classes::SceneCamera*>(object_with_id(wanted.id));
    if (camera != nullptr && request.contains("component") && request.contains("value") &&
        (wanted.slot == "position" || wanted.slot == "focal_point")) {
        Camera& moved = wanted.view.emplace(camera->view());
        (wanted.slot == "position" ? moved.position : moved.focal_point)[request["component"]] =
            request.at("value");
        if (!(moved.distance() > 0)) throw Error("a camera cannot stand at its focal point");
        moved.up = orthogonal_up(camera->view_up().unit, moved.position - moved.focal_point);
    }
    const bool is_first = script_ == result_->script;
    edit(request.value("done", true), [&](ScriptRewriter& rewriter) { assign(rewriter, wanted); });
    if (is_first && job_ && !request.contains("expression") && !wanted.literal.starts_with('"') &&
        to_literal(present) != wanted.literal)
        previous_value_ = {wanted.id, wanted.slot, to_literal(present).value_or("")};
}

void Controller::check_effect() {
    const std::optional<Assignment> former = std::exchange(previous_value_, {});
    if (!former || (former->id != variables_id && object_with_id(former->id) == nullptr)) return;
    if (to_literal(value_of(former->id, former->slot)) == former->literal)
        bus_.announce(
            "note",
            fmt::format("this was written, but the script sets `{}` again before this moment", former->slot));
}

void Controller::move(const Json& request) {
    Object* object = object_with_id(selection_);
    if (object == nullptr) return;
    const Drag drag(*object, view(), pair_in(request, "by"), request.value("axis", -1));
    const Assignment wanted{selection_, "position", drag.position()};
    const auto change = [&](ScriptRewriter& rewriter) { assign(rewriter, wanted); };
    if (request.value("done", true)) {
        edit(true, change);
        if (job_ && wanted.literal != to_literal(value_of(selection_, "position")))
            previous_value_ = {selection_, "position",
                               to_literal(value_of(selection_, "position")).value_or("")};
        return;
    }
    // A trial edit refuses an impossible move at the start of the drag. Nothing is run, so this is always
    // quick.
    ScriptRewriter trial(script_, 0);
    change(trial);
    Composition shown = picture();
    Shot& shot = *scene_pane(shown, pane_)->shot;
    drag.apply_to(shot);
    shot.shutter_samples.clear();
    render(std::move(shown), false);
    publish_handles(drag.shift);
    must_publish_objects_ = false;
}

void Controller::set_key(const Json& request) {
    const std::string id = request.value("id", selection_);
    Object* object = id.empty() && classes::Scene::running() != nullptr
                         ? classes::Scene::running()->scripted_camera()
                         : object_with_id(id);
    if (object == nullptr)
        throw Error("select what is to get a key")
            .hint("for the camera, first drag in the picture, which gives the script one");
    std::vector<std::string> slots{request.value("slot", "position")};
    if (!request.contains("slot") && dynamic_cast<classes::SceneCamera*>(object) != nullptr)
        slots.emplace_back("focal_point");
    edit(true, [&](ScriptRewriter& rewriter) {
        for (const std::string& name : slots) {
            const SlotInfo& slot = require(*object, name);
            std::optional<std::string> literal = to_literal(slot.read(*object), 6);
            // If the user has moved the camera, key that view.
            if (camera_override_ && camera_override_->identity == object->serial() &&
                (name == "position" || name == "focal_point"))
                literal = point_literal(
                    name == "position" ? camera_override_->position : camera_override_->focal_point,
                    camera_override_->distance());
            if (!literal) throw Error(fmt::format("the value of `{}` cannot be written as a key", name));
            rewriter.set_key(*object, slot, *literal);
        }
    });
}

void Controller::shift_key(const Json& request) {
    auto* keys = dynamic_cast<classes::Cue*>(&require(request.at("id")));
    if (keys == nullptr || pane() == nullptr) throw Error("this has no keys here");
    std::optional<double> seconds;
    if (request.contains("frames"))
        seconds = request["frames"].get<double>() / result_->cut->fps() * pane()->scene->speed;
    edit(true, [&](ScriptRewriter& rewriter) { rewriter.shift_key(*keys, seconds); });
}

}  // namespace oscar::app
