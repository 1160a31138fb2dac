#include "renderers/occlusion/grains.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

struct Crowd {
    /// How the depth changes from one probe to the next, by least squares.
    Floats across;
    Floats down;
    Floats density;
};

Crowd crowd_round(const ProbeGrid& grid, const ProbeLayer& layer, const ProbePacket& packet) {
    constexpr float steepest = 6;
    const Floats depth = to_lanes(&layer.depths[grid.index(packet)]);
    const Floats step = grid.step * perspective_scale(grid.scenery, -depth);
    const Floats roughness = to_lanes(&layer.lifts[grid.index(packet)]) + step;
    Floats count = 1e-6F;
    Vectors sum(Vec3f(0));
    Vectors squares(Vec3f(0));
    Vectors products(Vec3f(0));  // y z, z x and x y
    for (int right = -4; right <= 4; ++right) {
        for (int down = -4; down <= 4; ++down) {
            const ProbePacket other{packet.column + right, packet.row + down};
            if (!grid.has(other)) continue;
            const int index = grid.index(other);
            const Floats deeper = to_lanes(&layer.depths[index]) - depth;
            const LaneMask counts =
                to_lanes(&layer.shares[index]) > 0 &&
                abs(deeper) <
                    2 * roughness + step * (steepest * static_cast<float>(std::abs(right) + std::abs(down)));
            const Vectors point =
                choose(counts, {static_cast<float>(right), static_cast<float>(down), deeper}, Vec3f(0));
            count += choose(counts, 1, 0);
            sum = sum + point;
            squares = squares + point * point;
            products = products + Vectors(point.y, point.z, point.x) * Vectors(point.z, point.x, point.y);
        }
    }
    const Vectors mean = sum * (1 / count);
    // The constant keeps a line of grains from leaning sideways.
    const Vectors variance = squares * (1 / count) - mean * mean + Vec3f(0.05F, 0.05F, 0);
    const Vectors covariance =
        products * (1 / count) - Vectors(mean.y, mean.z, mean.x) * Vectors(mean.z, mean.x, mean.y);
    const Floats determinant = variance.x * variance.y - covariance.z * covariance.z;
    const Floats across = (covariance.y * variance.y - covariance.x * covariance.z) / determinant;
    const Floats down = (covariance.x * variance.x - covariance.y * covariance.z) / determinant;
    // A cloud has no plane, and is left to face the camera.
    const Floats misfit =
        (variance.z - across * covariance.y - down * covariance.x) / (roughness * roughness);
    const Floats trust = 1 / (1 + 0.1F * misfit * misfit);
    return {across * trust, down * trust, count * (1.0F / 81)};
}

}  // namespace

void fit_planes_to_grains(const ProbeGrid& grid, ProbeLayer& layer) {
    if (layer.shares.empty()) return;
    grid.for_each_packet([&](const ProbePacket& packet) {
        const int index = grid.index(packet);
        const Floats share = to_lanes(&layer.shares[index]);
        if (none_of(share > 0)) return;
        const Floats depth = to_lanes(&layer.depths[index]);
        const auto [across, down, density] = crowd_round(grid, layer, packet);
        (share * min(1.6F * density, 1)).store(&layer.crowding[index]);
        const Vectors position = grid.position(packet, depth);
        const Vectors right = grid.position({packet.column + 1, packet.row}, depth + across) - position;
        const Vectors below = grid.position({packet.column, packet.row + 1}, depth + down) - position;
        const Vectors own = layer.normal_at(index);
        const Vectors normal =
            choose(share > 0, own.mixed(below.unit().cross(right.unit()).unit(), share).unit(), own);
        for (int axis = 0; axis < 3; ++axis) normal[axis].store(&layer.normals[axis][index]);
    });
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
