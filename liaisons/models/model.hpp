#pragma once

// MODEL: a shape that is read from a 3D model file, and can be divided into its named parts.

#include "classes/common/conversions.hpp"
#include "classes/common/modeler.hpp"
#include "formats/models/model_library.hpp"
#include "liaisons/common/reader.hpp"

namespace oscar::liaisons {

class Model : public classes::Shape, public Reader {
public:
    static constexpr const char* class_name = "MODEL";

    void open(const FileName& name);
    void set_object(const std::optional<classes::PartName>& name);
    /// Throws if the model has no file.
    const formats::ModelOutline& outline() const;

    void fill_instance(Instance& instance, bool actor_has_color) const override;
    void draw(Instance base, bool actor_has_color, std::vector<Instance>& instances) const override;
    Bounds extent() const override;
    Bounds transformed_bounds(const Mat4& transform) const override;
    std::vector<std::string> part_names() const override;
    std::vector<classes::ModelerPart> split_parts() override;
    int parts_version() const override { return edition_(); }
    formats::Inspection inspect() const override;
    Starter starter() const override;

    Slot<FileName> file;
    Slot<std::optional<classes::PartName>> object;
    Slot<double> crease_angle{35};
    Slot<std::optional<double>> dot_size;

protected:
    /// The extension of the format to assume if the content does not tell. See `read_model`.
    virtual std::string default_format() const { return ""; }
    formats::ModelLibrary& library() const;

private:
    using Node = formats::ModelOutline::Node;

    /// Chooses the nodes that it shows.
    void show(std::shared_ptr<const formats::ModelOutline> model,
              const std::optional<classes::PartName>& name);
    void for_each_mesh(const std::function<void(std::uint32_t mesh, const Mat4& placement)>& visit) const;
    Recipe recipe_of(std::uint32_t mesh, bool drops_colors) const;

    Slot<std::shared_ptr<const formats::ModelOutline>> outline_;
    Slot<std::vector<int>> shown_;
    Slot<int> edition_;
    Vec3 pivot_{0};  ///< For a part: its origin, in the model's coordinates.
};

}  // namespace oscar::liaisons
