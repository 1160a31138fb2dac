#pragma once

// The interface of objects that record a scene tick by tick, such as a trail or a plot.

#include <cstdint>
#include <utility>

#include "director/director.hpp"
#include "director/schedule.hpp"

namespace oscar {

class Witness {
public:
    virtual ~Witness() = default;

    /// Lets every observer see the present tick.
    static void call_all(Director& director) {
        const Schedule& schedule = director.schedule();
        for (Witness* one : director.kept<Witness>()) {
            if (std::exchange(one->run_, schedule.run_number()) != schedule.run_number()) one->forget();
            one->witness(schedule.time());
        }
    }

protected:
    /// Called before the first tick that is observed in each scene.
    virtual void forget() {}
    virtual void witness(double time) = 0;

private:
    std::uint64_t run_ = 0;
};

}  // namespace oscar
