#pragma once

#include "director/objects/object.hpp"
#include "stage/shot.hpp"

namespace oscar {

/// What a legend says of a modeler's colours.
struct ColorKey {
    std::string title;
    std::string unit;
    ColorMap map;
    std::vector<std::string> kinds;
    std::vector<std::string> notes;  ///< Whatever else a viewer must know, so as not to be misled.
};

/// What gives an actor its shape. An interface, since some liaisons are modelers too.
class Modeler {
public:
    static constexpr const char* class_name = "modeler (such as a BOX, a MODEL or PARTICLES)";

    virtual ~Modeler() = default;

    /// Sets the instance's recipe, and its colour map if the data is coloured. `actor_has_color` says that
    /// the script chose the actor's colour.
    virtual void dress(Instance& instance, bool actor_has_color) const = 0;
    /// What it draws beside the instance that it has dressed, such as a box or arrows.
    virtual std::vector<Instance> trimmings(const Instance& /*main*/, bool /*actor_has_color*/) const {
        return {};
    }
    /// Nothing unless data colours it.
    virtual std::optional<ColorKey> color_key(bool /*actor_has_color*/) const { return std::nullopt; }
    /// Whether it draws nothing just now.
    virtual bool is_absent() const { return false; }
    /// Of what it draws now.
    virtual Bounds extent() const = 0;
    /// Of all that it will draw in the scene, as far as that can be known.
    virtual Bounds reach() const { return extent(); }
};

/// A modeler that does not change by itself.
class Shape : public Object, public Modeler {
public:
    static constexpr const char* class_name = "SHAPE";
};

}  // namespace oscar
