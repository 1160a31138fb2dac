#include "stage/step_times.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace oscar::inline stage {

Moment moment_at(std::span<const double> times, double time) {
    constexpr double snap = 1e-6;
    if (time <= times.front()) return {};
    if (time >= times.back()) return {times.size() - 1, 0};
    const auto step =
        static_cast<std::size_t>(std::upper_bound(times.begin(), times.end(), time) - times.begin() - 1);
    const double fraction = (time - times[step]) / (times[step + 1] - times[step]);
    if (fraction > 1 - snap) return {step + 1, 0};
    return {step, fraction < snap ? 0 : fraction};
}

StepOrder order_steps(std::span<const double> times) {
    StepOrder order;
    const bool stands_still = times.size() > 1 && std::all_of(times.begin(), times.end(),
                                                              [&](double time) { return time == times[0]; });
    if (stands_still) order.repair = "every step has the same time, so steps are numbered from 0 instead";
    const double* first_restart = nullptr;
    bool is_doubtful = false;
    for (std::size_t i = 0; i < times.size(); ++i) {
        const double time = stands_still ? static_cast<double>(i) : times[i];
        const std::size_t before = order.times.size();
        while (!order.times.empty() && order.times.back() >= time) {
            if (first_restart == nullptr) first_restart = &times[i];
            order.times.pop_back();
            order.kept.pop_back();
        }
        // A restart goes back a little way.
        is_doubtful = is_doubtful || (before > 2 && 2 * order.times.size() < before - 1);
        order.times.push_back(time);
        order.kept.push_back(i);
    }
    if (first_restart != nullptr) {
        order.repair =
            fmt::format("time repeats or goes back, first at {}; the later steps win, which leaves out {}",
                        format_number(*first_restart), counted(times.size() - order.kept.size(), "step"));
        if (is_doubtful) order.repair += ". If these are separate runs, they must be read separately";
    }
    return order;
}

}  // namespace oscar::inline stage
