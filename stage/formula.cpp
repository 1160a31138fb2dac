#include "stage/formula.hpp"

#include <algorithm>

namespace oscar::inline stage {

Formula::Index Formula::add(const Step& step) {
    steps.push_back(step);
    return static_cast<Index>(steps.size() - 1);
}

Formula::Index Formula::add_number(const Vec3& number) {
    numbers.push_back(number);
    return add({Op::number, static_cast<Index>(numbers.size() - 1)});
}

std::vector<bool> Formula::needed_for(std::span<const Index> results, std::span<const Index> given) const {
    std::vector<bool> needed(steps.size());
    for (const Index result : results) needed[result] = true;
    for (std::size_t i = steps.size(); i-- > 0;) {
        if (needed[i] && std::find(given.begin(), given.end(), i) == given.end())
            steps[i].for_each_operand([&](Index operand) { needed[operand] = true; });
    }
    return needed;
}

bool Formula::is_well_formed() const {
    for (std::size_t i = 0; i < steps.size(); ++i) {
        const Step& step = steps[i];
        bool looks_ahead = false;
        step.for_each_operand([&](Index operand) { looks_ahead = looks_ahead || operand >= i; });
        if (looks_ahead || (step.op == Op::number && step.a >= numbers.size()) ||
            (step.op == Op::part && step.b > 2) || (step.op == Op::picture && step.c >= pictures.size()))
            return false;
    }
    return true;
}

}  // namespace oscar::inline stage
