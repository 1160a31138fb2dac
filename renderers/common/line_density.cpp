#include "renderers/common/line_density.hpp"

#include <algorithm>

namespace oscar::renderers {
namespace {

constexpr float node_spacing = 8;

/// A net of squares with side s has 2 / s of line in each unit of area. From a side of 8 down it gets no
/// darker, and between 4 and 2 it vanishes.
float fade_of_density(float density) {
    constexpr float fullest = 0.25F;
    return fullest / std::max(density, fullest) * (1 - glm::smoothstep(0.5F, 1.0F, density));
}

}  // namespace

LineDensity::LineDensity(Vec2f picture_size, float magnification)
    : magnification_(magnification),
      counts_(glm::ivec2(glm::ceil(picture_size / (node_spacing * magnification))) + 1),
      inverse_spacing_(Vec2f(counts_ - 1) / picture_size) {}

std::pair<std::size_t, Vec2f> LineDensity::locate(Vec2f position) const {
    const Vec2f at = glm::clamp(position * inverse_spacing_, Vec2f(0), Vec2f(counts_ - 1));
    const glm::ivec2 node = glm::min(glm::ivec2(at), counts_ - 2);
    return {static_cast<std::size_t>(node.y) * counts_.x + node.x, at - Vec2f(node)};
}

void LineDensity::add(Vec2f middle, float length) {
    if (nodes_.empty()) nodes_.resize(static_cast<std::size_t>(counts_.x) * counts_.y);
    const auto [first, on] = locate(middle);
    nodes_[first] += length * (1 - on.x) * (1 - on.y);
    nodes_[first + 1] += length * on.x * (1 - on.y);
    nodes_[first + counts_.x] += length * (1 - on.x) * on.y;
    nodes_[first + counts_.x + 1] += length * on.x * on.y;
}

void LineDensity::add(const LineDensity& other) {
    nodes_.resize(std::max(nodes_.size(), other.nodes_.size()));
    for (std::size_t i = 0; i < other.nodes_.size(); ++i) nodes_[i] += other.nodes_[i];
}

void LineDensity::finish() {
    if (nodes_.empty()) return;
    // Blurred, so that the few lines which meet at a corner do not count as a crowd.
    std::vector<float> blurred(nodes_.size());
    for (const glm::ivec2 step : {glm::ivec2(1, 0), glm::ivec2(0, 1)}) {
        for (int y = 0; y < counts_.y; ++y) {
            for (int x = 0; x < counts_.x; ++x) {
                const auto at = [&](int steps) {
                    const glm::ivec2 node =
                        glm::clamp(glm::ivec2(x, y) + step * steps, glm::ivec2(0), counts_ - 1);
                    // A node on the border has gathered from one side only.
                    const bool is_outer = node * step == glm::ivec2(0) || node * step == (counts_ - 1) * step;
                    return nodes_[node.y * counts_.x + node.x] * (is_outer ? 2.0F : 1.0F);
                };
                blurred[y * counts_.x + x] = (at(-1) + at(1)) / 4 + at(0) / 2;
            }
        }
        nodes_.swap(blurred);
    }
    for (float& node : nodes_)
        node = fade_of_density(node * inverse_spacing_.x * inverse_spacing_.y * magnification_);
}

float LineDensity::fade_at(Vec2f position) const {
    if (nodes_.empty()) return 1;
    const auto [first, on] = locate(position);
    return glm::mix(glm::mix(nodes_[first], nodes_[first + 1], on.x),
                    glm::mix(nodes_[first + counts_.x], nodes_[first + counts_.x + 1], on.x), on.y);
}

}  // namespace oscar::renderers
