#include "classes/cast/modeler.hpp"
#include "director/objects/class_builder.hpp"
#include "liaisons/intake/reader.hpp"
#include "liaisons/models/stl.hpp"
#include "stage/production.hpp"

namespace oscar {
namespace {

class Model final : public Shape, public Reader {
public:
    static constexpr const char* class_name = "MODEL";

    void open(const FileName& name) {
        // Reading it now puts any damage at this place in the script. The index spares later runs that.
        director().service<Production>().geometry.source(stl_format.name, {{name.path}}).summary();
        file.set(name);
    }

    void dress(Instance& instance, bool /*actor_has_color*/) const override {
        instance.geometry = {
            .source = {stl_format.name}, .data = name(), .operations = {{"smooth", {crease_angle()}}}};
    }
    Bounds extent() const override { return data().summary().bounds; }

    Inspection inspect() const override {
        Inspection found{.kind = "model", .format = data().format_name(), .times = {0}};
        const Geometry mesh = data().read(data().step(0), std::nullopt);
        found.describe(data().summary());
        double area = 0;
        for (const auto& [a, b, c] : *mesh.triangles)
            area += glm::length(glm::cross(mesh.position(b) - mesh.position(a),
                                           mesh.position(c) - mesh.position(a))) /
                    2;
        found.measures = {{"triangles", mesh.triangles->size()}, {"area", area}};
        return found;
    }
    Starter starter() const override {
        Starter script{
            .name = "shape", .up = "z", .lines = {"ACTOR new: part modeler= shape color= \"steelblue\";"}};
        script.turn_all_round();
        return script;
    }

    Slot<FileName> file;
    Slot<double> crease_angle{35};

private:
    DataSource& data() const {
        return director().service<Production>().geometry.source(stl_format.name, name());
    }

    DataName name() const {
        if (file().path.empty())
            throw Error(description() + " has no file").at(made_at()).hint("give it `file= \"part.stl\"`");
        return {{file().path}};
    }
};

}  // namespace

void declare_model(Director& director) {
    director.service<Production>().geometry.add_format(stl_format);
    ClassBuilder<Model>(director, "SHAPE", "A mesh from an STL file, in the file's own coordinates.")
        .slot("file", &Model::file, &Model::file, &Model::open, "Binary or ASCII STL.")
        .slot("crease_angle", &Model::crease_angle,
              "Faces that meet at less than this are shaded as one smooth surface.",
              {"degrees", Limits{0, 180}});
}

}  // namespace oscar
