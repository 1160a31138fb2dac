#include <fmt/format.h>
#include <algorithm>

#include "app/steering.hpp"
#include "app/studio/editing/scribe.hpp"
#include "classes/cast/camera.hpp"
#include "classes/scene/scene.hpp"
#include "director/objects/causes.hpp"
#include "director/objects/class.hpp"
#include "parser/spelling.hpp"

namespace oscar {

namespace {

/// Where to set out from, for the motion that leads from `first` to `present` to lead to `wanted`.
View start_for(const View& first, const View& present, View wanted) {
    const Mat3 undo = first.axes() * glm::transpose(present.axes());
    const Vec3 back = undo * (wanted.position - wanted.focal_point) * (first.distance() / present.distance());
    wanted.focal_point += first.focal_point - present.focal_point;
    wanted.position = wanted.focal_point + back;
    wanted.up = undo * wanted.up;
    return wanted;
}

bool is_placing(const Node& message) {
    const auto is_among = [&](std::initializer_list<const char*> names) {
        return !message[0].children.empty() && std::ranges::count(names, message[0][0].text) > 0;
    };
    return message.text == ":"
               ? is_among({"frame", "from", "azimuth", "elevation", "roll", "dolly", "pan"})
               : message.text != "~" && message.text != "?" && is_among({"position", "focal_point"});
}

}  // namespace

void Scribe::aim(Camera* camera, const View& first, const View& present, const View& wanted) {
    const Vec3 up = Scene::running()->up().unit;
    const bool has_keys =
        camera != nullptr && (keys_of(*camera, *slot_named(*camera, "position")) != nullptr ||
                              keys_of(*camera, *slot_named(*camera, "focal_point")) != nullptr);
    const View view = has_keys ? wanted : start_for(first, present, wanted);
    const std::string position = spell_point(view.position, view.distance());
    const std::string focal_point = spell_point(view.focal_point, view.distance());
    // Cues that climb do not commute with a turn, and the tilt that this would give is nobody's wish.
    const std::string view_up = is_level(wanted, up) ? "" : spell_point(view.up, 1);
    if (camera == nullptr) {
        return add_statement(fmt::format("CAMERA new: {} position= {} focal_point= {}{};", free_name("eye"),
                                         position, focal_point,
                                         view_up.empty() ? "" : " view_up= " + view_up));
    }
    if (has_keys || camera->position.is_bound() || camera->focal_point.is_bound()) {
        if (wanted.position != present.position)
            set(*camera, *slot_named(*camera, "position"), spell_point(wanted.position, view.distance()));
        if (wanted.focal_point != present.focal_point)
            set(*camera, *slot_named(*camera, "focal_point"),
                spell_point(wanted.focal_point, view.distance()));
        return;
    }

    // The first of the messages that place it gives way to the new ones, and the others would only mislead.
    const std::string placing = fmt::format("position= {} focal_point= {}", position, focal_point);
    const std::vector<MessageRun> runs = runs_to(*camera);
    std::vector<std::vector<const Node*>> old(runs.size());
    std::size_t kept = runs.size();
    for (std::size_t i = 0; i < runs.size(); ++i) {
        for (std::size_t place = runs[i].first; place < runs[i].end; ++place) {
            if (is_placing((*runs[i].statement)[place])) old[i].push_back(&(*runs[i].statement)[place]);
        }
        if (!old[i].empty()) kept = std::min(kept, i);
    }
    const bool is_plain = std::ranges::count_if(old, [](const auto& some) { return !some.empty(); }) == 1 &&
                          old[kept].size() == 2 && runs[kept].messages("position", '=').size() == 1 &&
                          runs[kept].messages("focal_point", '=').size() == 1;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        if (i == kept && is_plain) {
            for (const Node* message : old[i]) {
                const bool is_position = is_named(*message, "position");
                // What has not moved stays as it was written, formula and all.
                if (glm::distance(is_position ? view.position : view.focal_point,
                                  is_position ? first.position : first.focal_point) > 1e-9 * view.distance())
                    replace_value((*message)[1], is_position ? position : focal_point);
            }
            continue;
        }
        for (const Node* message : old[i]) {
            if (is_named(*message, "frame"))
                remarks.push_back(
                    fmt::format("this takes the place of `{:.60}`", editor_.spelling(*message)));
        }
        if (i == kept) {
            editor_.replace(*old[i][0], placing);
            old[i].erase(old[i].begin());
        }
        if (!old[i].empty()) editor_.remove_messages(runs[i], old[i]);
    }
    if (kept == runs.size()) add_setting(*camera, placing, false);

    if (view_up.empty() && camera->view_up().unit == up) return;
    const std::string new_up = view_up.empty() ? spell_point(up, 1) : view_up;
    for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
        if (const auto setters = run->messages("view_up", '='); !setters.empty())
            return editor_.replace((*setters.back())[1], new_up);
    }
    if (!view_up.empty()) add_setting(*camera, "view_up= " + new_up, false);
}

}  // namespace oscar
