#include "stage/surface_program.hpp"

#include <algorithm>

namespace oscar::inline stage {

Formula SurfaceProgram::inputs_only() {
    Formula inputs;
    for (Formula::Index i = 0; i < input_count; ++i) inputs.add({Formula::Op::input, i, input_widths[i]});
    return inputs;
}

bool SurfaceProgram::reads(Input input) const {
    return formula.needed_for(std::span(results).subspan(color))[input];
}

SurfaceProgram SurfaceProgram::only(Input result) const {
    const std::vector<bool> needed = formula.needed_for(std::span(results).subspan(result, 1));
    SurfaceProgram reduced;
    reduced.formula.pictures = formula.pictures;
    reduced.formula.seed = formula.seed;
    reduced.results[result] = results[result];
    for (std::size_t i = input_count; i < formula.steps.size(); ++i) {
        const Formula::Step step = needed[i] ? formula.steps[i] : Formula::Step{Formula::Op::add};
        if (step.op == Formula::Op::number) {
            reduced.formula.add_number(formula.numbers[step.a]);
        } else {
            reduced.formula.add(step);
        }
    }
    return reduced;
}

bool SurfaceProgram::is_well_formed() const {
    const std::vector<Formula::Step>& steps = formula.steps;
    const std::vector<Formula::Step> inputs = inputs_only().steps;
    return steps.size() >= input_count && steps.size() <= input_count + max_steps &&
           std::equal(inputs.begin(), inputs.end(), steps.begin()) &&
           std::ranges::count(steps, Formula::Op::input, &Formula::Step::op) == input_count &&
           formula.is_well_formed() && *std::ranges::max_element(results) < steps.size();
}

}  // namespace oscar::inline stage
