#pragma once

// Runs a surface program on a batch of shading points. Many threads may share one runner.

#include "geometry/formula/evaluator.hpp"
#include "stage/surface_program.hpp"

namespace oscar::geometry {

class FileShapes;

class SurfaceRunner {
public:
    /// The inputs of one point. A number is in all three components.
    using Values = std::array<Vec3f, SurfaceProgram::input_count>;
    /// The most points that one call may be given.
    static constexpr std::size_t batch_size = FormulaEvaluator<float>::batch_size;

    SurfaceRunner(const SurfaceProgram& program, FileShapes* files);

    /// Copies each point to `results`, with the inputs that the program sets replaced.
    void run(std::span<const Values> points, std::span<Values> results) const;
    /// Runs only what the height needs. The heights are 0 if the program sets none.
    std::array<float, batch_size> heights(std::span<const Values> points) const;

private:
    /// A result, and the value of the formula that it gets.
    struct Output {
        SurfaceProgram::Input result;
        Formula::Index value;
    };

    std::vector<Output> outputs_;
    Formula::Index height_;
    std::optional<FormulaEvaluator<float>> for_all_;
    std::optional<FormulaEvaluator<float>> for_height_;
};

}  // namespace oscar::geometry
