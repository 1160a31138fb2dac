#include <fmt/format.h>

#include <algorithm>

#include "app/common/camera_controls.hpp"
#include "app/common/entry.hpp"
#include "app/studio/editing/script_rewriter.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/scene_camera.hpp"
#include "director/causes.hpp"
#include "director/class.hpp"
#include "parser/lexical.hpp"

namespace oscar::app {

namespace {

/// The starting camera from which the motion that leads from `first` to `present` leads to `wanted`.
Camera start_for(const Camera& first, const Camera& present, Camera wanted) {
    const Mat3 undo = first.axes() * glm::transpose(present.axes());
    const Vec3 back = undo * (wanted.position - wanted.focal_point) * (first.distance() / present.distance());
    wanted.focal_point += first.focal_point - present.focal_point;
    wanted.position = wanted.focal_point + back;
    wanted.up = undo * wanted.up;
    return wanted;
}

bool sets_pose(const parser::Node& message) {
    const auto is_among = [&](std::initializer_list<const char*> names) {
        return !message[0].children.empty() && std::ranges::count(names, message[0][0].text) > 0;
    };
    return message.text == ":"
               ? is_among({"frame", "from", "azimuth", "elevation", "roll", "dolly", "pan"})
               : message.text != "~" && message.text != "?" && is_among({"position", "focal_point"});
}

std::vector<const parser::Node*> pose_messages_in(const MessageRun& run) {
    std::vector<const parser::Node*> pose_messages;
    for (std::size_t i = run.first; i < run.end; ++i) {
        if (sets_pose((*run.statement)[i])) pose_messages.push_back(&(*run.statement)[i]);
    }
    return pose_messages;
}

bool starts_scene(const parser::Node& statement) {
    if (!ends_in_start(statement) || statement[0].kind != parser::Syntax::name) return false;
    Director& director = Director::current();
    const auto* object = director.globals[statement[0].text].value().as<Object>();
    const auto* type = dynamic_cast<const Class*>(object);
    return object != nullptr && (type != nullptr ? *type : object->type())
                                    .derives_from(*director.find_class(classes::Scene::class_name));
}

}  // namespace

void ScriptRewriter::set_camera_pose(classes::SceneCamera& camera, const std::vector<MessageRun>& runs,
                                     const Camera& before, const Camera& view) {
    const auto literal_for = [&](const Camera& of, const parser::Node& message) {
        return point_literal(parser::is_named(message, "position") ? of.position : of.focal_point,
                             view.distance());
    };
    const std::string pose =
        fmt::format("position= {} focal_point= {}", point_literal(view.position, view.distance()),
                    point_literal(view.focal_point, view.distance()));
    if (runs.empty()) return add_setting(camera, pose, false);
    if (runs.size() == 1 && pose_messages_in(runs[0]).size() == 2 &&
        runs[0].messages("position", '=').size() == 1 && runs[0].messages("focal_point", '=').size() == 1) {
        // What has not moved stays as it was written, formula and all.
        for (const parser::Node* message : pose_messages_in(runs[0])) {
            if (literal_for(view, *message) != literal_for(before, *message))
                replace_value((*message)[1], literal_for(view, *message), literal_for(before, *message));
        }
        return;
    }
    // The first positioning message is replaced, and the others are removed, since they would only mislead.
    for (const MessageRun& run : runs) {
        std::vector<const parser::Node*> old = pose_messages_in(run);
        for (const parser::Node* message : old) {
            if (parser::is_named(*message, "frame"))
                remarks.push_back(
                    fmt::format("this takes the place of `{:.60}`", editor_.spelling(*message)));
        }
        if (&run == runs.data()) {
            editor_.replace(*old[0], pose);
            old.erase(old.begin());
        }
        if (!old.empty()) editor_.remove_messages(run, old);
    }
}

void ScriptRewriter::aim(classes::SceneCamera* camera,
                         const std::function<Camera(std::size_t)>& view_at_start, const Camera& present,
                         const Camera& wanted) {
    const Vec3 up = classes::Scene::running()->up().unit;
    const auto is_driven = [&](const char* name) {
        return keys_of(*camera, *slot_named(*camera, name)) != nullptr ||
               slot_named(*camera, name)->storage(*camera).is_bound();
    };
    if (camera != nullptr && (is_driven("position") || is_driven("focal_point"))) {
        for (const auto& [name, part] :
             {std::pair("position", &Camera::position), std::pair("focal_point", &Camera::focal_point)}) {
            if (glm::distance(wanted.*part, present.*part) > 1e-9 * wanted.distance())
                set(*camera, *slot_named(*camera, name), point_literal(wanted.*part, wanted.distance()));
        }
        return;
    }

    // Only the latest scene's positioning is edited. That is an earlier scene's if there has been none since.
    const std::vector<MessageRun> runs = camera != nullptr ? runs_to(*camera) : std::vector<MessageRun>();
    const auto scenes_since = [&](const MessageRun& run) -> std::size_t {
        return std::ranges::count_if(editor_.tree().children, [&](const parser::Node& statement) {
            return statement.span.end > run.statement->span.begin && start_ != nullptr &&
                   &statement < start_ && starts_scene(statement);
        });
    };
    std::vector<MessageRun> pose = runs;
    std::erase_if(pose, [](const MessageRun& run) { return pose_messages_in(run).empty(); });
    const std::size_t scenes_back = runs.empty() ? 0 : scenes_since(pose.empty() ? runs.back() : pose.back());
    std::erase_if(pose, [&](const MessageRun& run) { return scenes_since(run) != scenes_back; });
    if (scenes_back > 0) remarks.emplace_back("the camera goes on from an earlier scene, which changes too");

    const Camera first = view_at_start(scenes_back);
    const Camera view = start_for(first, present, wanted);
    // Cues that change elevation do not commute with an orbit, so a level view gets no `view_up` that would
    // tilt it.
    const std::string view_up = is_level(wanted, up) ? "" : point_literal(view.up, 1);
    if (camera == nullptr) {
        return add_statement(fmt::format("CAMERA new: {} position= {} focal_point= {}{};", free_name("eye"),
                                         point_literal(view.position, view.distance()),
                                         point_literal(view.focal_point, view.distance()),
                                         view_up.empty() ? "" : " view_up= " + view_up));
    }
    set_camera_pose(*camera, pose, first, view);

    if (view_up.empty() && camera->view_up().unit == up) return;
    const std::string new_up = view_up.empty() ? point_literal(up, 1) : view_up;
    for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
        if (const auto setters = run->messages("view_up", '='); !setters.empty())
            return editor_.replace((*setters.back())[1], new_up);
    }
    if (!view_up.empty()) add_setting(*camera, "view_up= " + new_up, false);
}

}  // namespace oscar::app
