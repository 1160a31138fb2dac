#include "classes/materials/patterns.hpp"

namespace oscar::classes {

namespace {

// A face often lies just where a pattern changes, so patterns with sharp edges sample slightly below it.
constexpr const char* squares = R"(|at, p, n, blur, other|
    lerp(at.color, other, checker(p - 0.01 * n, blur * (1 - abs(n)))))";

constexpr const char* stripes = R"(|at, p, n, blur, other|
    lerp(at.color, other, checker((0.5, p.y - 0.01 * n.y, 0.5), (0, blur * (1 - abs(n.y)), 0))))";

constexpr const char* grid = R"(|at, p, n, blur, other| {
    let width = max(blur, 0.02);
    let lines = (1 - smoothstep(0, width + blur, abs(p - round(p)) - 0.02 + blur / 2)) * 0.02 / width;
    let across = lines * step(abs(n), 0.99);
    at.color= lerp(at.color, other, max(across.x, across.y, across.z));
})";

constexpr const char* brick = R"(|at, p, n, blur, other| {
    let is_top = abs(n.y) > 0.75;
    let up = (if is_top then p.z else p.y) * 2;
    let along = (if is_top or abs(n.z) >= abs(n.x) then p.x else p.z) + 0.5 * floor(up);
    let inset = min(0.5 - abs(fract(along) - 0.5), (0.5 - abs(fract(up) - 0.5)) / 2);
    let inside = lerp(smoothstep(0.025 - blur / 2, 0.04 + blur / 2, inset), 0.8, smoothstep(0.1, 0.4, blur));
    let grit = fractal_noise(p * 14, 2) * (1 - smoothstep(0.02, 0.1, blur));
    let shade = 1 + 0.2 * fractal_noise((floor(along), floor(up), 0) * 7.3, 1) + 0.07 * grit;
    at.color= lerp(other, at.color * shade, inside);
    at.height= inside + 0.12 * grit;
})";

constexpr const char* wood = R"(|at, p, n, blur, other| {
    let bend = fractal_noise(p * (0.5, 0.08, 0.5), 3);
    let ring = fract(2.5 * (hypot(p.x + 1.1, p.z - 0.4 + 0.12 * p.y) + 0.45 * bend));
    let late = smoothstep(0.15, 0.85, ring) * (1 - smoothstep(0.85, 1, ring));
    let grain = fractal_noise(p * (22, 0.9, 22), 2) * (1 - smoothstep(0.02, 0.08, blur));
    let dark = lerp(late, 0.42, smoothstep(0.08, 0.3, blur));
    at.color= lerp(at.color, other, clamp(0.75 * dark + 0.1 + 0.25 * grain, 0, 1));
})";

constexpr const char* marble = R"(|at, p, n, blur, other| {
    let swirl = fractal_noise(p * 0.45, clamp(-log(blur + 0.001) / log(2) + 1, 1, 6));
    let vein = 1 - abs(sin(0.9 * (p.x + 0.6 * p.y + 0.4 * p.z) + 4.5 * swirl));
    at.color= lerp(at.color, other, 0.65 * vein ^ 12 + 0.3 * vein ^ 2.5);
})";

constexpr const char* granite = R"(|at, p, n, blur, other| {
    let sharp = 1 - smoothstep(0.04, 0.16, blur);
    let dark = lerp(0.3, smoothstep(0.05, 0.3, fractal_noise(p * 7, 3)), sharp);
    let light = sharp * smoothstep(0.2, 0.45, fractal_noise(p * 5 + 17, 2));
    at.color= lerp(lerp(at.color, other, dark), 0.93, 0.6 * light);
})";

constexpr const char* dents = R"(|at, p, n, blur, other| { at.height= 2 * cell_noise(p * 1.5) ^ 2; })";

}  // namespace

const char* text_of(Pattern pattern) {
    return std::array{"", squares, stripes, grid, brick, wood, marble, granite, dents}.at(
        static_cast<std::size_t>(pattern));
}

}  // namespace oscar::classes
