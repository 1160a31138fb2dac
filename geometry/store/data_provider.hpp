#pragma once

// What the geometry store needs from files: the steps of simulations, and the meshes that takes hold.
// formats/ implements both interfaces, so that geometry/ knows no file format.

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "stage/data/geometry.hpp"
#include "stage/recipe.hpp"
#include "stage/step_times.hpp"

namespace oscar::geometry {

/// The names of the fields to read; all of them if there is no list.
using WantedFields = std::optional<std::vector<std::string>>;

/// The steps of one simulation, in order of time. A stream may add steps, but never changes one.
class StepSource {
public:
    virtual ~StepSource() = default;

    /// The times of the steps known so far. They ascend, and there is at least one. A stream adds to them on
    /// the script's thread, so other threads call `first_times` while one is open.
    virtual const std::vector<double>& times() const = 0;

    // The rest may be called from any thread.
    virtual std::size_t step_count() const = 0;
    virtual Moment moment(double time) const = 0;
    virtual std::vector<double> first_times(std::size_t count) const = 0;
    /// The hash of the step's bytes, wherever they lie, less those of files that hold only unwanted fields.
    virtual Digest step_key(std::size_t index, const WantedFields& wanted) const = 0;
    /// About how much memory a step takes, or 0 while that is not known.
    virtual std::uint64_t step_bytes() const = 0;
    /// The file and line that an error about the step should name.
    virtual Location step_location(std::size_t index) const = 0;
    virtual Geometry read_step(std::size_t index, const WantedFields& wanted) const = 0;
};

/// Finds the data that recipes name. It may be called from any thread.
class DataProvider {
public:
    virtual ~DataProvider() = default;

    /// Indexes the data on first use. The result lives as long as the provider.
    virtual const StepSource& steps(const std::string& format, const DataName& data) = 0;
    /// The most `step_bytes` of the data that is open.
    virtual std::uint64_t largest_step_bytes() = 0;
    /// Reads a mesh from an open take, by the name that the take's shots give it.
    virtual Geometry stored_mesh(const std::string& name) = 0;
};

}  // namespace oscar::geometry
