#pragma once

// The base of ROBOT and MOCAP: a liaison that makes an actor for each link of an articulated body. The links
// descend from one base actor, which stands for the rig wherever an actor is wanted.

#include <map>

#include "classes/cast/actor.hpp"
#include "liaisons/common/file_liaison.hpp"

namespace oscar::liaisons {

class Rig : public FileLiaison {
public:
    static constexpr const char* class_name = "RIG";

    Object* backing_object() const override { return base_; }
    void on_made() override;
    void on_deleted() override;
    void trace(Tracer& tracer) const override;
    bool is_seen_among(const std::vector<classes::Actor*>& actors) const override;
    std::vector<std::string> link_names() const;
    classes::Actor* link(const classes::PartName& name) const { return links_[link_index(name.text)].actor; }

protected:
    struct RigLink {
        std::string name;
        int parent = -1;  ///< The index of an earlier link, or -1 for a root.
        Object* modeler = nullptr;
        classes::Actor* actor = nullptr;
    };

    /// Replaces the links. Each gets a new actor, or a copy of its `actor` if that is set. The link
    /// `trunk` tells where the rig is.
    void set_links(std::vector<RigLink> links, int trunk = 0);
    /// Gives the existing links' actors these modelers.
    void reshape_links(const std::vector<RigLink>& links);
    int link_index(const std::string& name) const;
    /// Sets a link's pose relative to its parent.
    void set_link_pose(int link, const Pose& pose) const;
    /// Obeys `at_end= "hide"`.
    void hide_if_ended() const;
    /// The bounds of the links' shapes in the base's coordinates, given each link's local pose.
    Bounds bounds_in(const std::vector<Pose>& poses) const;
    /// At most a few hundred steps, spread evenly over those that the scene will show.
    std::vector<std::size_t> sampled_steps() const;
    bool will_move() const { return is_played() || leader.is_set() || time.is_bound() || was_never_moved(); }
    /// Adds a floor, a camera and the cues to a starter script.
    void add_floor_and_camera(Starter& script, const Bounds& motion_bounds, int up_axis) const;
    classes::Actor& base() const { return *base_; }

private:
    classes::Actor* base_ = nullptr;
    std::vector<RigLink> links_;
    std::map<std::string, int> links_by_name_;
    int trunk_ = 0;
};

}  // namespace oscar::liaisons
