#include "geometry/surface/surface_runner.hpp"

#include <algorithm>

#include "base/noise.hpp"
#include "geometry/store/file_shapes.hpp"
#include "stage/color/color.hpp"
#include "stage/pictures/texture.hpp"

namespace oscar {

using Program = SurfaceProgram;

namespace {

/// Most values are numbers, which need a slow function only once.
Vec3f each(const Vec3f& a, const auto& function) {
    return a.x == a.y && a.x == a.z ? Vec3f(function(a.x))
                                    : Vec3f(function(a.x), function(a.y), function(a.z));
}

}  // namespace

SurfaceRunner::SurfaceRunner(SurfaceProgram program, FileShapes* files)
    : program_(std::move(program)), constants_(Program::input_count + program_.steps.size()) {
    for (const PictureName& picture : program_.pictures) pictures_.push_back(files->texture(picture.path));
    const std::vector<bool> for_any =
        program_.needed_for({Program::color, Program::opacity, Program::metal, Program::roughness,
                             Program::emission, Program::height});
    const std::vector<bool> for_height = program_.needed_for({Program::height});
    std::vector<bool> varies(Program::input_count, true);
    for (std::size_t at = Program::input_count; at < constants_.size(); ++at) {
        const Program::Step& step = program_.steps[at - Program::input_count];
        varies.push_back(
            std::ranges::any_of(step.operands(), [&](Program::Index one) -> bool { return varies[one]; }));
        if (!varies[at]) constants_[at] = carry_out(step, constants_.data());
        if (varies[at] && for_any[at]) all_steps_.push_back(at);
        if (varies[at] && for_height[at]) steps_for_height_.push_back(at);
    }
}

Vec3f SurfaceRunner::carry_out(const Program::Step& step, const Vec3f* values) const {
    using enum Program::Op;
    if (step.op == number) return program_.numbers[step.a];
    const Vec3f& a = values[step.a];
    if (step.op == part) return Vec3f(a[step.b]);
    const Vec3f& b = values[step.b];
    if (step.op == picture) return Color::from_linear(pictures_[step.c]->color_at(a, b.x)).rgb;
    const Vec3f& c = values[step.c];
    switch (step.op) {
        case vector: return {a.x, b.x, c.x};
        case select: return a.x != 0 ? b : c;
        case add: return a + b;
        case subtract: return a - b;
        case multiply: return a * b;
        case divide: return a / b;
        case modulo: return a - b * glm::floor(a / b);
        case power: return b == Vec3f(2) ? a * a : glm::pow(a, b);
        case less: return glm::lessThan(a, b);
        case less_equal: return glm::lessThanEqual(a, b);
        case equal: return Vec3f(a == b ? 1 : 0);
        case abs: return glm::abs(a);
        case sign: return glm::sign(a);
        case floor: return glm::floor(a);
        case ceil: return glm::ceil(a);
        case fract: return glm::fract(a);
        case round: return glm::round(a);
        case sqrt: return glm::sqrt(a);
        case exp: return each(a, expf);
        case log: return each(a, logf);
        case log10: return each(a, log10f);
        case sin: return each(a, sinf);
        case cos: return each(a, cosf);
        case tan: return each(a, tanf);
        case asin: return each(a, asinf);
        case acos: return each(a, acosf);
        case atan: return each(a, atanf);
        case atan2: return glm::atan(a, b);
        case tanh: return each(a, tanhf);
        case min: return glm::min(a, b);
        case max: return glm::max(a, b);
        case smoothstep: return glm::smoothstep(a, b, c);
        case lerp: return a + (b - a) * c;
        case dot: return Vec3f(glm::dot(a, b));
        case cross: return glm::cross(a, b);
        case noise: return Vec3(perlin_noise(a, program_.seed));
        case value_noise: return Vec3(oscar::value_noise(a, program_.seed));
        case gradient_value_noise: return Vec3(oscar::gradient_value_noise(a, program_.seed));
        case sparse_noise: return Vec3(oscar::sparse_noise(a, program_.seed));
        case fractal_noise: return Vec3(oscar::fractal_noise(a, b.x, program_.seed));
        case cell_noise: return Vec3(oscar::cell_noise(a, program_.seed));
        default: return Vec3(oscar::checker(a, b));
    }
}

const Vec3f* SurfaceRunner::work_out(const Values& inputs, const std::vector<Program::Index>& order) const {
    static thread_local std::vector<Vec3f> room;
    room = constants_;
    std::ranges::copy(inputs, room.begin());
    Vec3f* const values = room.data();
    for (const Program::Index at : order)
        values[at] = carry_out(program_.steps[at - Program::input_count], values);
    return values;
}

void SurfaceRunner::run(Values& values) const {
    const Vec3f* all = work_out(values, all_steps_);
    for (std::size_t result = Program::color; result < Program::input_count; ++result) {
        // What is no number, such as the root of a negative one, leaves the surface as it was.
        const Vec3f& found = all[program_.results[result]];
        if (std::isfinite(found.x + found.y + found.z)) values[result] = found;
    }
}

float SurfaceRunner::height(const Values& inputs) const {
    const float found = work_out(inputs, steps_for_height_)[program_.results[Program::height]].x;
    return std::isfinite(found) ? found : 0;
}

}  // namespace oscar
