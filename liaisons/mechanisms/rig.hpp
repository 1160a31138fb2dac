#pragma once

// The base of ROBOT and MOCAP: a liaison that makes an actor for each link of an articulated body. The links
// descend from one base actor, which stands for the rig wherever an actor is wanted.

#include <map>

#include "classes/cast/actor.hpp"
#include "liaisons/common/file_liaison.hpp"

namespace oscar {

class Rig : public FileLiaison {
public:
    static constexpr const char* class_name = "RIG";

    Object* deputy() const override { return base_; }
    void on_made() override;
    void on_deleted() override;
    void trace(Tracer& tracer) const override;
    bool is_seen_among(const std::vector<Actor*>& actors) const override;
    std::vector<std::string> link_names() const;
    Actor* link(const PartName& name) const { return links_[link_index(name.text)].actor; }

protected:
    struct Limb {
        std::string name;
        int parent = -1;  ///< The index of an earlier link, or -1 for a root.
        Object* modeler = nullptr;
        Actor* actor = nullptr;
    };

    /// Replaces the links. Each gets a new actor, or a copy of its `actor` if that is set.
    void set_links(std::vector<Limb> limbs);
    /// Gives the existing links' actors these modelers.
    void reshape_links(const std::vector<Limb>& limbs);
    int link_index(const std::string& name) const;
    /// Sets a link's pose relative to its parent.
    void place_link(int link, const Pose& pose) const;
    /// Obeys `at_end= "hide"`.
    void hide_if_over() const;
    /// The bounds of the links' shapes in the base's coordinates, given each link's local pose.
    Bounds bounds_in(const std::vector<Pose>& poses) const;
    /// At most a few hundred steps, spread evenly over those that the scene will show.
    std::vector<std::size_t> telling_steps() const;
    bool will_move() const { return is_played() || leader.is_set() || time.is_bound() || has_stood_still(); }
    /// Adds a floor, a camera and the cues to a starter script.
    void add_stage(Starter& script, const Bounds& travel, int up_axis) const;
    Actor& base() const { return *base_; }

private:
    Actor* base_ = nullptr;
    std::vector<Limb> links_;
    std::map<std::string, int> links_by_name_;
};

}  // namespace oscar
