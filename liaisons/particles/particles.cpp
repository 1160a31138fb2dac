#include <fmt/core.h>

#include "director/objects/class_builder.hpp"
#include "liaisons/data_modeler.hpp"
#include "liaisons/particles/lammps_dump.hpp"
#include "stage/production.hpp"

namespace oscar {
namespace {

class Particles final : public DataModeler {
public:
    static constexpr const char* class_name = "PARTICLES";

    Bounds reach() const override { return played_summary().bounds.grown(margin()); }

    std::optional<double> drawn_radius() const { return has_data() ? margin() : radius(); }
    void set_radius(std::optional<double> given) { radius.set(given); }
    int count() const { return static_cast<int>(atoms()->points->size()); }

    Vec3 point(double id) const {
        const GeometryPtr now = atoms();
        if (!now->ids) throw Error(fmt::format("`{}` has no `id` column", file().typed));
        const auto found = std::lower_bound(now->ids->begin(), now->ids->end(), id);
        if (found == now->ids->end() || static_cast<double>(*found) != id) {
            throw Error(
                fmt::format("{} has no atom with the id {} at time {}", description(), id, shown_time()));
        }
        return now->origin + Vec3((*now->points)[found - now->ids->begin()]);
    }

    Slot<std::optional<double>> radius;

private:
    const Format& format() const override { return lammps_dump_format; }
    Operation finish() const override { return {"spheres", {margin()}}; }

    double margin() const override {
        const std::optional<double> chosen = radius();
        return chosen ? *chosen : fitting_radius();
    }

    /// A little under half the mean spacing, so that neighbours nearly touch.
    double fitting_radius() const {
        const Summary& first = first_summary();
        if (first.points < 2) return 0.5;
        const Vec3 extent = first.bounds.high - first.bounds.low;
        double room = 1;
        int dimensions = 0;
        for (int axis = 0; axis < 3; ++axis) {
            if (extent[axis] <= 1e-3 * glm::length(extent)) continue;
            room *= extent[axis];
            ++dimensions;
        }
        if (dimensions == 0) return 0.5;
        return std::min(0.45 * std::pow(room / static_cast<double>(first.points), 1.0 / dimensions),
                        glm::length(extent) / 8);
    }

    std::string usual_color_field() const override {
        for (const char* name : {"element", "type"}) {
            if (first_summary().find_field(name) != nullptr) return name;
        }
        return "";
    }

    GeometryPtr atoms() const { return director().service<Production>().geometry.build(recipe({})); }
};

}  // namespace

void declare_particles(Director& director) {
    director.service<Production>().geometry.add_format(lammps_dump_format);
    ClassBuilder<Particles>(
        director, "DATA_MODELER",
        "Atoms from a LAMMPS text dump, as spheres. Unless told otherwise, coloured by element or type.")
        .slot("radius", &Particles::radius, &Particles::drawn_radius, &Particles::set_radius,
              "Unless set, a little under half their mean spacing.", {.limits = Limits{0, largest_size}})
        .method("count?", &Particles::count, "How many there are at `time`.")
        .method("point: id", &Particles::point, "Where one is at `time`.");
}

}  // namespace oscar
