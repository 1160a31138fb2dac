#pragma once

// The objects of ODE that a simulation owns.

#include "liaisons/physics/ode/ode.hpp"
#include "liaisons/physics/ode/simulation.hpp"

namespace oscar::liaisons {

struct Simulation::Ode {
    Ode() {
        // With ODE's shared threading object, an error in one world's step would break all other worlds.
        dWorldSetStepThreadingImplementation(world, dThreadingImplementationGetFunctions(threading),
                                             threading);
        // ODE's own 1.3 makes stacks creep.
        dWorldSetQuickStepW(world, 1.1);
    }
    Ode(const Ode&) = delete;
    Ode& operator=(const Ode&) = delete;
    ~Ode() {
        dSpaceDestroy(space);
        dWorldDestroy(world);
        dThreadingFreeImplementation(threading);
    }

    dWorldID world = dWorldCreate();
    dSpaceID space = dSweepAndPruneSpaceCreate(nullptr, dSAP_AXES_XZY);
    dThreadingImplementationID threading = dThreadingAllocateSelfThreadedImplementation();
    unsigned long seed = 0;  ///< ODE's seed is global, so each world saves its own between steps.
    bool is_broken = false;
};

}  // namespace oscar::liaisons
