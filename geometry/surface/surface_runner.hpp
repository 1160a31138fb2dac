#pragma once

#include <memory>

#include "stage/surface_program.hpp"

namespace oscar {

class FileShapes;
class Texture;

/// Runs a surface program. Safe for many threads.
class SurfaceRunner {
public:
    using Values = std::array<Vec3f, SurfaceProgram::input_count>;

    SurfaceRunner(SurfaceProgram program, FileShapes* files);

    /// Replaces the inputs that are results too.
    void run(Values& values) const;
    float height(const Values& inputs) const;

private:
    /// The values, in room that belongs to this thread.
    const Vec3f* work_out(const Values& inputs, const std::vector<SurfaceProgram::Index>& order) const;
    Vec3f carry_out(const SurfaceProgram::Step& step, const Vec3f* values) const;

    SurfaceProgram program_;
    std::vector<std::shared_ptr<const Texture>> pictures_;
    std::vector<Vec3f> constants_;  ///< All values, of which those that depend on no input are filled in.
    std::vector<SurfaceProgram::Index> all_steps_;
    std::vector<SurfaceProgram::Index> steps_for_height_;
};

}  // namespace oscar
