#include "liaisons/mechanisms/rig.hpp"

#include <fmt/core.h>

#include <ranges>

#include "base/round_numbers.hpp"
#include "classes/idle_looks.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"

namespace oscar::liaisons {

void Rig::on_made() {
    base_ = base_ != nullptr ? &static_cast<classes::Actor&>(director().make(*base_))
                             : &director().make<classes::Actor>();
    base_->role = description();
    base_->represented_object = this;
    const std::vector<RigLink> originals = std::exchange(links_, {});
    set_links(originals, trunk_);

    FileLiaison::on_made();
}

void Rig::on_deleted() {
    set_links({});
    if (!base_->is_deleted()) director().remove(*base_);
}

void Rig::trace(Tracer& tracer) const {
    FileLiaison::trace(tracer);
    tracer.mark(base_);
    for (const RigLink& rig_link : links_) {
        tracer.mark(rig_link.actor);
        tracer.mark(rig_link.modeler);
    }
}

bool Rig::is_seen_among(const std::vector<classes::Actor*>& actors) const {
    return !links_.empty() && base_->is_shown() && std::ranges::count(actors, base_) > 0;
}

void Rig::set_links(std::vector<RigLink> links, int trunk) {
    // Remove the tips first, so that actors attached to a link stay where they are.
    for (const RigLink& old : std::views::reverse(links_)) {
        if (!old.actor->is_deleted()) director().remove(*old.actor);
    }
    for (RigLink& rig_link : links) {
        const bool is_copy = rig_link.actor != nullptr;
        rig_link.actor = is_copy ? &static_cast<classes::Actor&>(director().make(*rig_link.actor))
                                 : &director().make<classes::Actor>();
        rig_link.actor->role = fmt::format("the link \"{}\" of {}", rig_link.name, description());
        rig_link.actor->is_fixture = true;
        if (!is_copy) rig_link.actor->inherits.set(true);
        if (!is_copy) rig_link.actor->modeler.set(Ref<classes::Modeler>(rig_link.modeler));
        rig_link.actor->parent.set(
            Ref<classes::Actor>(rig_link.parent < 0 ? base_ : links[rig_link.parent].actor));
    }
    links_ = std::move(links);
    links_by_name_.clear();
    for (int link = 0; link < std::ssize(links_); ++link) links_by_name_.emplace(links_[link].name, link);
    trunk_ = trunk;
    base_->center_child.set(Ref<classes::Actor>(links_.empty() ? nullptr : links_[trunk].actor));
}

void Rig::reshape_links(const std::vector<RigLink>& links) {
    for (std::size_t i = 0; i < links_.size(); ++i) {
        links_[i].modeler = links[i].modeler;
        links_[i].actor->modeler.set(Ref<classes::Modeler>(links[i].modeler));
    }
}

std::vector<std::string> Rig::link_names() const {
    std::vector<std::string> names(links_.size());
    std::ranges::transform(links_, names.begin(), &RigLink::name);
    return names;
}

int Rig::link_index(const std::string& name) const {
    if (links_.empty()) throw no_file_error();
    if (!links_by_name_.contains(name)) classes::check_part_name(name, link_names(), description(), "link");
    return links_by_name_.at(name);
}

void Rig::set_link_pose(int link, const Pose& pose) const {
    links_[link].actor->position.set(pose.position);
    links_[link].actor->set_quaternion(pose.rotation);
}

void Rig::hide_if_ended() const {
    for (const RigLink& rig_link : links_) {
        if (rig_link.parent < 0 && at_end.is_set()) rig_link.actor->visible.set(!is_hidden());
    }
}

Bounds Rig::bounds_in(const std::vector<Pose>& poses) const {
    std::vector<Pose> poses_in_base;
    Bounds all;
    for (const RigLink& rig_link : links_) {
        const Pose pose = rig_link.parent < 0 ? poses[poses_in_base.size()]
                                              : poses_in_base[rig_link.parent] * poses[poses_in_base.size()];
        poses_in_base.push_back(pose);
        if (const classes::Modeler* shape = rig_link.actor->modeler().get())
            all.add(shape->scene_bounds().transformed(translation(pose.position) *
                                                      glm::mat4_cast(pose.rotation)));
    }
    return all;
}

std::vector<std::size_t> Rig::sampled_steps() const {
    constexpr std::size_t max_samples = 400;
    const auto [first, last] = played_steps();
    std::vector<std::size_t> steps(std::min(last - first + 1, max_samples));
    for (std::size_t i = 0; i < steps.size(); ++i)
        steps[i] = first + i * (last - first) / std::max<std::size_t>(steps.size() - 1, 1);
    return steps;
}

void Rig::add_floor_and_camera(Starter& script, const Bounds& motion_bounds, int up_axis) const {
    // A foot's box reaches lower than the foot.
    const bool is_sunk =
        !motion_bounds.empty() && motion_bounds.low[up_axis] < -0.06 * base_->tight_bounds().radius();
    Vec3 ground(0);
    ground[up_axis] = motion_bounds.low[up_axis];
    script.up = std::string(up_axis == 2 ? 1 : 0, 'z');
    script.lines.push_back(
        is_sunk ? fmt::format("FLOOR new: ground position= (0, {:.3g}, {:.3g});", ground.y, ground.z)
                : "FLOOR new: ground;");
    const Bounds now = base_->tight_bounds();
    const bool goes_far = now.radius() > 0 && motion_bounds.radius() > 2.5 * now.radius();
    if (!goes_far) {
        script.lines.emplace_back(
            "-- The camera takes in all of the motion. `azimuth: 30` or `dolly: 1.2` after this moves it.");
        script.lines.push_back(fmt::format("CAMERA new: eye frame: {};", script.name));
    } else {
        const double rounding_step = std::pow(10, std::floor(std::log10(now.radius())) - 1);
        const auto rounded = [&](double number) {
            return std::round(number / rounding_step) * rounding_step + 0.0;
        };
        const Vec3 to = now.centre();
        const Vec3 from = to + now.radius() * (up_axis == 2 ? Vec3(3.8, -3.8, 1.6) : Vec3(3.8, 1.6, 3.8));
        script.lines.emplace_back("-- It goes far, so the camera goes with it.");
        script.lines.push_back(
            fmt::format("GRID new: lines parent= ground spacing= {:g};",
                        floor_to_nice_number(std::max(now.radius(), motion_bounds.radius() / 100))));
        script.lines.push_back(fmt::format(
            "CAMERA new: eye position= ({:.9g}, {:.9g}, {:.9g}) focal_point= ({:.9g}, {:.9g}, {:.9g});",
            rounded(from.x), rounded(from.y), rounded(from.z), rounded(to.x), rounded(to.y), rounded(to.z)));
        script.lines.push_back(
            fmt::format("FOLLOW new: chase camera= eye target= {} smoothing= 0.15;", script.name));
    }
    if (!script.play(*this, time_unit())) script.add_orbit();
    if (goes_far) script.cues.emplace_back("chase");
}

void declare_rig(Director& director) {
    ClassBuilder<Rig>(director, "FILE_LIAISON",
                      "What ROBOT and MOCAP share. One can stand wherever an actor is wanted.")
        .from_backing_object(
            "ACTOR", {"position", "orientation", "quaternion", "scale", "parent", "color", "opacity",
                      "all_layers", "material", "visible", "on", "off", "rotate_x", "rotate_y", "rotate_z",
                      "world_position", "world_quaternion", "world_matrix", "bounds"})
        .method("link: name", &Rig::link,
                "The actor of a link. It has the colour of the whole unless it is given its own.")
        .gives_part()
        .method("links?", &Rig::link_names, "Their names.");
    const auto can_show_layers = [](Rig& rig) {
        return classes::can_show_layers(*static_cast<classes::Actor*>(rig.backing_object()));
    };
    IdleRules<Rig>(director).only_if({"all_layers"}, can_show_layers, classes::no_layers,
                                     classes::no_layers_hint);
}

}  // namespace oscar::liaisons
