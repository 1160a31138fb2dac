#include "stage/surface_program.hpp"

namespace oscar {

std::vector<SurfaceProgram::Index> SurfaceProgram::Step::operands() const {
    if (op == Op::number) return {};
    if (op == Op::part) return {a};
    if (op == Op::picture) return {a, b};
    return {a, b, c};
}

std::vector<bool> SurfaceProgram::needed_for(std::initializer_list<Input> wanted) const {
    std::vector<bool> needed(input_count + steps.size());
    for (const Input result : wanted) needed[results[result]] = true;
    for (std::size_t i = steps.size(); i-- > 0;) {
        if (!needed[input_count + i]) continue;
        for (const Index operand : steps[i].operands()) needed[operand] = true;
    }
    return needed;
}

bool SurfaceProgram::reads(Input input) const {
    return needed_for({color, opacity, metal, roughness, emission, height})[input];
}

SurfaceProgram SurfaceProgram::only(Input result) const {
    const std::vector<bool> needed = needed_for({result});
    SurfaceProgram less{.steps = steps, .pictures = pictures, .seed = seed};
    less.results[result] = results[result];
    for (std::size_t i = 0; i < steps.size(); ++i) {
        if (!needed[input_count + i]) less.steps[i] = {Op::add};
        if (less.steps[i].op != Op::number) continue;
        less.steps[i].a = static_cast<Index>(less.numbers.size());
        less.numbers.push_back(numbers[steps[i].a]);
    }
    return less;
}

}  // namespace oscar
