#pragma once

#include <cstdint>
#include <utility>

#include "director/director.hpp"
#include "director/schedule.hpp"

namespace oscar {

/// What keeps a record of a scene as it runs, such as a trail or a plot.
class Witness {
public:
    virtual ~Witness() = default;

    /// Shows the present tick to all of them.
    static void call_all(Director& director) {
        const Schedule& schedule = director.schedule();
        for (Witness* one : director.kept<Witness>()) {
            if (std::exchange(one->run_, schedule.run_number()) != schedule.run_number()) one->forget();
            one->witness(schedule.time());
        }
    }

protected:
    /// A new scene has begun.
    virtual void forget() {}
    virtual void witness(double time) = 0;

private:
    std::uint64_t run_ = 0;
};

}  // namespace oscar
