#pragma once

// Modeler, the interface that gives actors their geometry, and SHAPE, the base of the static modelers.

#include "base/hash.hpp"
#include "director/object.hpp"
#include "stage/shot.hpp"

namespace oscar::inline stage {
class Geometry;
}

namespace oscar::classes {

/// What a legend says of a modeler's colours.
struct ColorKey {
    std::string title;
    std::string unit;
    ColorMap map;
    std::vector<std::string> kinds;
    std::vector<std::string> notes;  ///< Caveats for the viewer, such as exaggeration or averaging.
};

/// For each of the kinds, its place in a list that a script has given for them. That is their order, but for
/// numbers such as types, where a longer list also has places for those that the data lacks.
std::vector<std::size_t> places_in_list(const std::vector<std::string>& kinds, std::size_t list_size);

/// One part of a modeler that has been split.
struct ModelerPart {
    std::string name;
    int parent = -1;   ///< The index of an earlier part, or -1.
    Vec3 position{0};  ///< The part's pivot, relative to its parent's.
    Object* modeler = nullptr;
};

/// Throws an error that lists `names`, unless `name` is among them.
void check_part_name(const std::string& name, const std::vector<std::string>& names, const std::string& owner,
                     const char* noun = "part");

/// What gives an actor its shape. An interface, since some liaisons are modelers too.
class Modeler {
public:
    static constexpr const char* class_name = "modeler (such as a BOX, a MODEL or PARTICLES)";

    virtual ~Modeler() = default;

    /// Sets the instance's recipe, and its colour map if the data is coloured. `actor_has_color` says that
    /// the script chose the actor's colour.
    virtual void fill_instance(Instance& instance, bool actor_has_color) const = 0;
    /// Instances to draw beside the one that `fill_instance` has filled, such as a box or arrows.
    virtual std::vector<Instance> extra_instances(const Instance& /*main*/, bool /*actor_has_color*/) const {
        return {};
    }
    /// Appends all the modeler's instances: by default, those of `fill_instance` and `extra_instances`.
    virtual void draw(Instance base, bool actor_has_color, std::vector<Instance>& instances) const;
    /// Its whole shape as one geometry.
    Recipe recipe() const;
    virtual std::vector<std::string> part_names() const { return {}; }
    virtual std::vector<ModelerPart> split_parts() { return {}; }
    /// Increases whenever the set of parts changes.
    virtual int parts_version() const { return 0; }
    /// The legend's data. Nothing unless data colours the modeler.
    virtual std::optional<ColorKey> color_key(bool /*actor_has_color*/) const { return std::nullopt; }
    /// Those of its key's kinds that it draws in the scene. This may read the data.
    virtual std::vector<std::string> drawn_kinds(bool /*actor_has_color*/) const { return {}; }
    /// What the script calls one of a field's kinds, if it has said.
    virtual std::optional<std::string> name_of_kind(const std::string& /*field*/,
                                                    const std::string& /*kind*/) const {
        return std::nullopt;
    }
    /// A field that has all these names among its kinds, if there is one.
    virtual std::optional<std::string> field_with_kinds(const std::vector<std::string>& /*names*/) const {
        return std::nullopt;
    }
    /// Whether it draws nothing just now.
    virtual bool is_absent() const { return false; }
    /// The bounds of what it draws now, in its own coordinates.
    virtual Bounds extent() const = 0;
    /// The bounds of all that it will draw in the scene, as far as that can be known.
    virtual Bounds scene_bounds() const { return extent(); }
    /// The bounds of the first step, where `scene_bounds` would have to read the whole data set. Otherwise
    /// empty.
    virtual Bounds first_step_bounds() const { return {}; }
    /// The present bounds under a transform. This may be tighter than the transformed extent, and slower.
    virtual Bounds transformed_bounds(const Mat4& transform) const { return extent().transformed(transform); }
};

/// A modeler that does not change by itself.
class Shape : public Object, public Modeler {
public:
    static constexpr const char* class_name = "SHAPE";

    std::shared_ptr<const Geometry> built() const;
    Bounds extent() const override;
    Bounds transformed_bounds(const Mat4& transform) const override;

private:
    /// Cached by the recipe's key: every shot asks for it, and the store may have evicted the mesh.
    mutable std::optional<std::pair<Digest, Bounds>> extent_;
};

}  // namespace oscar::classes
