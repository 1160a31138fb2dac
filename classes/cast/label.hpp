#pragma once

#include "classes/cast/cast_member.hpp"
#include "stage/shot.hpp"

namespace oscar {

class Label final : public CastMember {
public:
    static constexpr const char* class_name = "LABEL";

    Caption caption(const std::vector<Color>& background) const;

    void saw_formula(Block& formula) override;
    /// At each tick: notes whether the text would have changed, had it been bound.
    void compare_with_formula();
    void warn_if_left_behind() const;
    void trace(Tracer& tracer) const override;

    Slot<Value> text;
    Slot<Corner> corner;
    Slot<double> height{0.045};
    Slot<std::optional<Color>> color;

private:
    Slot<Value> would_be_;  ///< Bound to the expression that `text` was set from, before any scene.
    Place formula_;
    std::string as_set_;
    std::optional<std::string> at_first_tick_;
    bool is_left_behind_ = false;
};

}  // namespace oscar
