#pragma once

// Shapes that are made of other modelers: PIECE, ASSEMBLY and the base of the CSG solids.

#include "classes/cast/actor_body.hpp"
#include "classes/materials/material.hpp"

namespace oscar::classes {

/// A modeler with a transform, and perhaps a colour and a material of its own.
class Piece final : public Shape {
public:
    static constexpr const char* class_name = "PIECE";

    Part part() const;
    void fill_instance(Instance& instance, bool actor_has_color) const override;
    void draw(Instance base, bool actor_has_color, std::vector<Instance>& instances) const override;

    Bounds scene_bounds() const override;
    Bounds transformed_bounds(const Mat4& transform) const override;

    Slot<Ref<Modeler>> modeler;
    Slot<Vec3> position{Vec3(0)};
    Slot<Vec3> orientation{Vec3(0)};
    Slot<Extents> scale;
    Slot<std::optional<Color>> color;
    Slot<MaterialChoice> material;
    /// Whether its appearance comes from a file, and so gives way to an actor's colour.
    bool is_from_file = false;
};

/// A shape that is made of others.
class Compound : public Shape {
public:
    void fill_instance(Instance& instance, bool actor_has_color) const override;
    Bounds scene_bounds() const override;

    Slot<Refs<Object>> of;

protected:
    std::vector<const Modeler*> operands() const;
    virtual CompoundSource::Kind kind() const = 0;
};

class Assembly final : public Compound {
public:
    static constexpr const char* class_name = "ASSEMBLY";

    void draw(Instance base, bool actor_has_color, std::vector<Instance>& instances) const override;
    Bounds transformed_bounds(const Mat4& transform) const override;

private:
    CompoundSource::Kind kind() const override { return CompoundSource::Kind::assembly; }
};

}  // namespace oscar::classes
