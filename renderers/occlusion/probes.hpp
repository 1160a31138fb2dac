// The points at which occlusion is measured: what the camera sees at every few pixels. Each looks in a few
// directions, which repeat every three probes each way. Averaging three by three probes on one surface then
// gives all directions everywhere, so there is no noise to flicker.

#if defined(OSCAR_PROBES) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_PROBES
#undef OSCAR_PROBES
#else
#define OSCAR_PROBES
#endif

#include "base/buffer.hpp"
#include "renderers/tracing/surfaces.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// Every third probe of a row, from `column` on. They all have one pattern of directions.
struct ProbePacket {
    int column;
    int row;
};

/// Where probes lie in the picture, and in a plane of values. There, a packet's probes are side by side.
struct ProbeGrid {
    static constexpr int period = 3;
    static constexpr int patterns = period * period;
    using Plane = Buffer<float>;

    explicit ProbeGrid(const Scenery& shown);

    Plane new_plane() const;
    /// Valid from a packet's width left of the picture to as far right of it.
    int index(int column, int row) const {
        const int shifted = column + period * packet_size;
        return (row * period + shifted % period) * run_length + shifted / period;
    }
    int index(const ProbePacket& packet) const { return index(packet.column, packet.row); }
    /// Whether any probe of a packet may lie within the picture.
    bool has(const ProbePacket& packet) const {
        return packet.row >= 0 && packet.row < rows && packet.column > -period * packet_size &&
               packet.column < columns;
    }
    static int pattern_of(const ProbePacket& packet) {
        return packet.row % period * period + packet.column % period;
    }
    HWY_INLINE void for_each_packet_in_row(int row, const auto& work) const {
        for (int start = 0; start < columns; start += period * packet_size) {
            for (int column = start; column < std::min(start + period, columns); ++column)
                work(ProbePacket{column, row});
        }
    }
    /// Calls `work`, on many threads, with packets that cover the picture.
    void for_each_packet(const std::function<void(const ProbePacket&)>& work) const;

    /// The point in camera space that a probe sees at a depth.
    HWY_INLINE Vectors position(const Floats& column, const Floats& row, const Floats& depth) const {
        const Floats scale = perspective_scale(scenery, -depth);
        return {(column * step + first.x) * scale, (first.y - row * step) * scale, -depth};
    }
    HWY_INLINE Vectors position(const ProbePacket& packet, const Floats& depth) const {
        return position(lane_indices() * period + static_cast<float>(packet.column),
                        static_cast<float>(packet.row), depth);
    }

    HWY_INLINE Vectors to_camera(const Vectors& point) const {
        return scenery.is_orthographic ? Vectors(Vec3f(0, 0, 1)) : point.unit() * Floats(-1);
    }

    const Scenery& scenery;
    int spacing;  ///< In pixels.
    int columns;
    int rows;
    int run_length;  ///< The room for one row's probes of one pattern.
    float step;      ///< The distance between probes at a depth of 1.
    Vec2f first;     ///< Where the top left probe lies at a depth of 1.
};

/// The probes on solid surfaces, or those on the veils in front of them.
struct ProbeLayer {
    ProbeLayer(const ProbeGrid& grid, bool has_particles);

    /// The points that probes look from.
    Vectors origin_at(const ProbeGrid& grid, const ProbePacket& packet) const {
        const int index = grid.index(packet);
        return grid.position(packet, to_lanes(&depths[index])) + normal_at(index) * lift_at(index);
    }
    Floats lift_at(int index) const { return lifts.empty() ? 0 : to_lanes(&lifts[index]); }
    Floats crowding_at(int index) const { return crowding.empty() ? 0 : to_lanes(&crowding[index]); }
    Vectors normal_at(int index) const {
        return {to_lanes(&normals[0][index]), to_lanes(&normals[1][index]), to_lanes(&normals[2][index])};
    }

    ProbeGrid::Plane depths;     ///< 0 where there is no probe.
    ProbeGrid::Plane opacities;  ///< How much light the surface stops. That is 0 there too.
    std::array<ProbeGrid::Plane, 3> normals;
    ProbeGrid::Plane far_weights;  ///< How much occluders count that are not close by.
    // These are empty if there are no particles.
    ProbeGrid::Plane shares;    ///< Of `graininess`.
    ProbeGrid::Plane crowding;  ///< That share, times the share of its neighbours that are grains too.
    ProbeGrid::Plane lifts;     ///< How far above a grain its probe looks from.
};

/// The solid layer, and then the veils' if there are any.
std::vector<ProbeLayer> place_probes(const Surfaces& surfaces, const ProbeGrid& grid);

inline constexpr int rays_per_probe = 8;
/// A pattern's share of points that are spread evenly over the unit disc.
const std::array<Vec2f, rays_per_probe>& disc_points(int pattern);

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
