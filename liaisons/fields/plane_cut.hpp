#pragma once

// PLANE_CUT, the plane that SLICE and CUTAWAY share.

#include "liaisons/fields/field.hpp"

namespace oscar::liaisons {

class PlaneCut : public FieldModeler {
public:
    static constexpr const char* class_name = "PLANE_CUT";

    Vec3 drawn_origin() const { return chosen_origin() ? chosen_origin().value() : middle(); }
    void set_origin(const Vec3& given) { chosen_origin.set(given); }

    Slot<std::optional<Vec3>> chosen_origin;
    Slot<classes::Direction> normal{classes::Direction{{1, 0, 0}}};
    Slot<double> offset;

protected:
    void add_operation(Recipe& recipe) const override = 0;
    /// The middle of what it cuts.
    virtual Vec3 middle() const { return has_data() ? input_summary().bounds.centre() : Vec3(0); }
    Vec3 point_on_plane() const { return drawn_origin() + normal().unit * offset(); }
};

}  // namespace oscar::liaisons
