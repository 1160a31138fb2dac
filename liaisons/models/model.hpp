#pragma once

// MODEL: a shape that is read from a 3D model file, and can be divided into its named parts.

#include "classes/common/conversions.hpp"
#include "classes/common/modeler.hpp"
#include "formats/models/model_library.hpp"
#include "liaisons/common/reader.hpp"

namespace oscar {

class Model : public Shape, public Reader {
public:
    static constexpr const char* class_name = "MODEL";

    void open(const FileName& name);
    void set_object(const std::optional<PartName>& name);
    /// Throws if the model has no file.
    const ModelOutline& outline() const;

    void dress(Instance& instance, bool actor_has_color) const override;
    void draw(Instance base, bool actor_has_color, std::vector<Instance>& instances) const override;
    Bounds extent() const override;
    Bounds bounds_under(const Mat4& transform) const override;
    std::vector<std::string> part_names() const override;
    std::vector<Division> divide() override;
    int edition() const override { return edition_(); }
    Inspection inspect() const override;
    Starter starter() const override;

    Slot<FileName> file;
    Slot<std::optional<PartName>> object;
    Slot<double> crease_angle{35};

protected:
    /// The extension of the format to assume if the content does not tell. See `read_model`.
    virtual std::string usual_format() const { return ""; }
    ModelLibrary& library() const;

private:
    using Node = ModelOutline::Node;

    /// Chooses the nodes that it shows.
    void show(std::shared_ptr<const ModelOutline> model, const std::optional<PartName>& name);
    void for_each_mesh(const std::function<void(std::uint32_t mesh, const Mat4& placement)>& visit) const;
    Recipe recipe_of(std::uint32_t mesh, bool is_plain) const;

    Slot<std::shared_ptr<const ModelOutline>> outline_;
    Slot<std::vector<int>> shown_;
    Slot<int> edition_;
    Vec3 pivot_{0};  ///< For a part: its origin, in the model's coordinates.
};

}  // namespace oscar
