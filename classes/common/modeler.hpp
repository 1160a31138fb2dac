#pragma once

#include "base/hash.hpp"
#include "director/object.hpp"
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

/// One part of a modeler that has been taken apart.
struct Division {
    std::string name;
    int parent = -1;   ///< An earlier one.
    Vec3 position{0};  ///< Of the point that it turns about, from its parent's.
    Object* modeler = nullptr;
};

/// An error, which lists the names, unless `name` is among them.
void check_part_name(const std::string& name, const std::vector<std::string>& names, const std::string& owner,
                     const char* noun = "part");

class Geometry;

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
    /// Adds all that it draws. Unless it is overridden, that is what the two above give.
    virtual void draw(Instance base, bool actor_has_color, std::vector<Instance>& instances) const;
    /// Its whole shape as one geometry.
    Recipe recipe() const;
    virtual std::vector<std::string> part_names() const { return {}; }
    virtual std::vector<Division> divide() { return {}; }
    /// Goes up whenever its parts become others.
    virtual int edition() const { return 0; }
    /// Nothing unless data colours it.
    virtual std::optional<ColorKey> color_key(bool /*actor_has_color*/) const { return std::nullopt; }
    /// Whether it draws nothing just now.
    virtual bool is_absent() const { return false; }
    /// Of what it draws now.
    virtual Bounds extent() const = 0;
    /// Of all that it will draw in the scene, as far as that can be known.
    virtual Bounds reach() const { return extent(); }
    /// Where finding its reach means reading a whole run: the part that the first step gives. Otherwise
    /// empty.
    virtual Bounds early_reach() const { return {}; }
    /// Of what it draws now, transformed. This may be tighter than the transformed extent, and slower.
    virtual Bounds bounds_under(const Mat4& transform) const { return extent().transformed(transform); }
};

/// A modeler that does not change by itself.
class Shape : public Object, public Modeler {
public:
    static constexpr const char* class_name = "SHAPE";

    std::shared_ptr<const Geometry> built() const;
    Bounds extent() const override;
    Bounds bounds_under(const Mat4& transform) const override;

private:
    /// With the key of its recipe. Each shot asks, and the store holds the meshes of only so many shapes.
    mutable std::optional<std::pair<Digest, Bounds>> extent_;
};

}  // namespace oscar
