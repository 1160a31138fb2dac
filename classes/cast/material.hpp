#pragma once

#include "classes/cast/modeler.hpp"
#include "classes/conversions.hpp"

namespace oscar {

class SurfaceMaterial final : public Object {
public:
    static constexpr const char* class_name = "MATERIAL";

    void set_texture(const std::optional<FileName>& name);

    Slot<std::optional<Color>> color;
    Slot<double> opacity{1};
    Slot<std::optional<FileName>> texture;
    Slot<Vec2> repeats{Vec2(1)};
};

/// The look that an actor or a piece gives to a modeler.
struct Coat {
    std::optional<Color> color;  ///< It wins over the material's.
    double opacity = 1;
    const SurfaceMaterial* material = nullptr;

    /// Gives its colour and opacity. False if it has no colour to give.
    bool tint(Material& drawn) const;
    /// See Modeler::draw.
    void draw(const Modeler& modeler, Instance base, bool has_color, std::vector<Instance>& instances) const;
};

}  // namespace oscar
