#include "geometry/surface/surface_runner.hpp"

#include <algorithm>

#include "geometry/store/file_shapes.hpp"

namespace oscar::geometry {
namespace {

using SurfaceEvaluator = FormulaEvaluator<float>;

/// The registers that it gives are scratch memory, which this thread's next call reuses.
const SurfaceEvaluator::Registers& evaluate_surface(const SurfaceEvaluator& evaluator,
                                                    std::span<const SurfaceRunner::Values> points) {
    static thread_local SurfaceEvaluator::Registers scratch;
    SurfaceEvaluator::Registers& registers = scratch;
    evaluator.prepare(registers);
    for (Formula::Index input = 0; input < SurfaceProgram::input_count; ++input) {
        for (int axis = 0; axis < SurfaceProgram::input_widths[input]; ++axis) {
            const SurfaceEvaluator::Register index = evaluator.registers_of(input)[axis];
            if (!evaluator.is_used(index)) continue;
            for (std::size_t i = 0; i < points.size(); ++i)
                registers[index].values[i] = points[i][input][axis];
        }
    }
    evaluator.run(registers, points.size());
    return registers;
}

}  // namespace

SurfaceRunner::SurfaceRunner(const SurfaceProgram& program, FileShapes* files)
    : height_(program.results[SurfaceProgram::height]) {
    std::vector<std::shared_ptr<const Texture>> pictures;
    pictures.reserve(program.formula.pictures.size());
    for (const PictureName& picture : program.formula.pictures)
        pictures.push_back(files->texture(picture.path));
    std::vector<FormulaInput> inputs;
    std::vector<Formula::Index> values;
    for (Formula::Index i = 0; i < SurfaceProgram::input_count; ++i) {
        inputs.push_back({i, SurfaceProgram::input_widths[i]});
        const auto result = static_cast<SurfaceProgram::Input>(i);
        if (result < SurfaceProgram::color || !program.sets(result)) continue;
        outputs_.push_back({result, program.results[i]});
        values.push_back(program.results[i]);
    }
    for_all_.emplace(program.formula, inputs, values, pictures);
    if (program.sets(SurfaceProgram::height))
        for_height_.emplace(program.formula, inputs, std::span(&height_, 1), pictures);
}

void SurfaceRunner::run(std::span<const Values> points, std::span<Values> results) const {
    std::ranges::copy(points, results.begin());
    const SurfaceEvaluator::Registers& registers = evaluate_surface(*for_all_, points);
    for (const Output& output : outputs_) {
        const auto [x, y, z] = for_all_->registers_of(output.value);
        for (std::size_t i = 0; i < points.size(); ++i) {
            // A result that is not finite, such as the root of a negative number, is ignored.
            const Vec3f found(registers[x].values[i], registers[y].values[i], registers[z].values[i]);
            if (std::isfinite(found.x + found.y + found.z)) results[i][output.result] = found;
        }
    }
}

std::array<float, SurfaceRunner::batch_size> SurfaceRunner::heights(std::span<const Values> points) const {
    std::array<float, batch_size> found{};
    if (!for_height_) return found;
    const FormulaLanes<float>& lanes =
        evaluate_surface(*for_height_, points)[for_height_->registers_of(height_)[0]];
    for (std::size_t i = 0; i < points.size(); ++i)
        found[i] = std::isfinite(lanes.values[i]) ? lanes.values[i] : 0;
    return found;
}

}  // namespace oscar::geometry
