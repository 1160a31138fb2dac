#include "classes/edit/layer_stack.hpp"

#include <algorithm>
#include <list>

namespace oscar::classes {
namespace {

using Stack = std::list<Placement*>;

/// How many of those that are showing, from the bottom up, are to lie under a segment that now begins.
std::size_t count_under(const Placement& one, const std::vector<Stack::iterator>& showing) {
    const auto count_up_to_last = [&](const auto& is_under) {
        return static_cast<std::size_t>(
            showing.rend() -
            std::find_if(showing.rbegin(), showing.rend(), [&](auto other) { return is_under(**other); }));
    };
    const std::size_t outgoing =
        count_up_to_last([&](const Placement& other) { return one.replaces(other); });
    if (outgoing > 0 && !one.segment->covers_frame()) return outgoing;
    return std::max(outgoing, count_up_to_last([&](const Placement& other) {
                        return other.listed < one.listed || other.segment->covers_frame() ||
                               (one.segment->inset() && !other.segment->inset());
                    }));
}

}  // namespace

bool Placement::replaces(const Placement& other) const {
    return other.end <= first + segment->overlap_frames() && (!segment->inset() || other.segment->inset());
}

void stack_layers(std::vector<Placement>& placed) {
    Stack stack;
    std::vector<Stack::iterator> showing;
    for (Placement& one : placed) {
        std::erase_if(showing, [&](auto other) { return (*other)->end <= one.first; });
        const auto above = showing.begin() + static_cast<std::ptrdiff_t>(count_under(one, showing));
        one.is_over = one.segment->inset() ||
                      std::any_of(showing.begin(), above, [&](auto other) { return !one.replaces(**other); });
        std::for_each(above, showing.end(), [](auto other) { (*other)->is_over = true; });
        showing.insert(above, stack.insert(above != showing.end() ? *above : stack.end(), &one));
    }
    std::size_t height = 0;
    for (Placement* one : stack) one->height = height++;
}

}  // namespace oscar::classes
