#include "stage/recipe.hpp"

#include <algorithm>
#include <cmath>

namespace oscar::inline stage {
namespace {

void blend_operands(std::vector<Operand>& operands, const std::vector<Operand>& to, double fraction) {
    if (operands.size() != to.size()) return;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        operands[i].placement = blend_transforms(operands[i].placement, to[i].placement, fraction);
        operands[i].recipe.blend_towards(to[i].recipe, fraction);
    }
}

}  // namespace

void Recipe::blend_towards(const Recipe& to, double fraction) {
    if (run() != nullptr || to.run() != nullptr) {
        if (run() == nullptr || to.run() == nullptr || run()->data != to.run()->data) return;
        run()->time = std::lerp(run()->time, to.run()->time, fraction);
    } else if (shape() != nullptr && to.shape() != nullptr) {
        shape()->blend_towards(*to.shape(), fraction);
    } else if (compound() != nullptr && to.compound() != nullptr) {
        blend_operands(compound()->operands, to.compound()->operands, fraction);
    }
    for (std::size_t i = 0; i < std::min(operations.size(), to.operations.size()); ++i)
        operations[i].blend_towards(to.operations[i], fraction);
}

}  // namespace oscar::inline stage
