#pragma once

#include <map>

#include "classes/cast/actor.hpp"
#include "liaisons/common/file_liaison.hpp"

namespace oscar {

/// A liaison that makes an actor for each link of a jointed thing. They hang from one more, its base, which
/// stands for it wherever an actor is wanted.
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
        int parent = -1;  ///< An earlier one.
        Object* modeler = nullptr;
        Actor* actor = nullptr;
    };

    /// Makes an actor for each, or a copy of the one that it has, in place of any that it had.
    void set_links(std::vector<Limb> limbs);
    /// Only gives the actors that it has these modelers.
    void reshape_links(const std::vector<Limb>& limbs);
    int link_index(const std::string& name) const;
    /// From its parent.
    void place_link(int link, const Pose& pose) const;
    /// Obeys `at_end= "hide"`.
    void hide_if_over() const;
    /// Of its shapes in its base's coordinates, with the links so placed.
    Bounds bounds_in(const std::vector<Pose>& poses) const;
    /// A few hundred at most, spread over those that the scene will show.
    std::vector<std::size_t> telling_steps() const;
    bool will_move() const { return is_played() || leader.is_set() || time.is_bound() || has_stood_still(); }
    /// The lines of a first film that stand it on a floor.
    void add_stage(Starter& script, const Bounds& travel, int up_axis) const;
    Actor& base() const { return *base_; }

private:
    Actor* base_ = nullptr;
    std::vector<Limb> links_;
    std::map<std::string, int> links_by_name_;
};

}  // namespace oscar
