#include "classes/cues/core/cue.hpp"
#include "director/native/class_builder.hpp"
#include "liaisons/fields/field.hpp"

namespace oscar::liaisons {
namespace {

class Swing final : public classes::Cue {
public:
    static constexpr const char* class_name = "SWING";

    void prepare() override {
        classes::Cue::prepare();
        for (FieldModeler* mesh : meshes()) mesh->will_swing = true;
    }

    Slot<Refs<FieldModeler>> target;
    Slot<double> cycles{1};
    Slot<std::optional<int>> step;

private:
    std::vector<FieldModeler*> meshes() const {
        if (!target.is_set()) throw Error(description() + " has no `target=`").at(made_at());
        return target().get();
    }

    double natural_length() const override { return 2 * cycles(); }

    void on_begin() override {
        for (FieldModeler* mesh : meshes()) {
            if (!mesh->warp_by()) throw Error(mesh->description() + " has no `warp_by=` to swing");
            if (const std::optional<int> mode = step(); mode || !mesh->leader.is_set())
                mesh->set_step(mode ? *mode : mesh->step());
        }
    }

    bool enter_trial(bool /*begins*/) override { return true; }

    void on_progress() override {
        // Rounded, so that a later cycle has the very frames of the first.
        constexpr double steps_per_degree = 1e6;
        const double degrees =
            std::fmod(std::round(360 * cycles() * fraction() * steps_per_degree), 360 * steps_per_degree) /
            steps_per_degree;
        for (FieldModeler* mesh : meshes()) mesh->phase.set(degrees);
    }
};

}  // namespace

void declare_swing(Director& director) {
    ClassBuilder<Swing>(director, "CUE",
                        "Swings a mode shape both ways from rest, by default in 2 s for each cycle. The film "
                        "loops with no doubled frame.")
        .slot("target", &Swing::target, "Whose warp it swings.")
        .slot("cycles", &Swing::cycles, "How many times.", {.limits = positive})
        .slot("step", &Swing::step, "The mode, from 0. With nil, the step that is shown.");
}

}  // namespace oscar::liaisons
