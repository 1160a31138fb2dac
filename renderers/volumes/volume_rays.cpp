#include "renderers/common/volume_rays.hpp"

#include "renderers/volumes/volume_marcher.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

class PacketVolumeRays final : public VolumeRays {
public:
    explicit PacketVolumeRays(const Scenery& scenery)
        : marcher_(scenery, Volumes(scenery, grids_, false), nullptr) {}

    std::vector<glm::vec4> march(std::span<const Ray> rays) const override {
        std::vector<glm::vec4> seen(rays.size(), glm::vec4(0));
        for (std::size_t first = 0; first < rays.size() && !marcher_.empty(); first += packet_size) {
            const auto count = static_cast<int>(std::min<std::size_t>(packet_size, rays.size() - first));
            const auto ray = [&](int lane) -> const Ray& { return rays[first + std::min(lane, count - 1)]; };
            GatheredVectors origins;
            GatheredVectors directions;
            for (int lane = 0; lane < packet_size; ++lane) {
                origins.set(lane, ray(lane).origin);
                directions.set(lane, ray(lane).direction);
            }
            const VolumeSamples samples = marcher_.march({origins.lanes(), directions.lanes(),
                                                          Floats([&](int lane) { return ray(lane).near; }),
                                                          Floats([&](int lane) { return ray(lane).far; })});
            for (int lane = 0; lane < count; ++lane)
                seen[first + lane] = {samples.color.lane(lane), samples.opacity[lane]};
        }
        return seen;
    }

private:
    VolumeGrids grids_;
    VolumeMarcher marcher_;
};

}  // namespace

std::unique_ptr<VolumeRays> make_volume_rays(const Scenery& scenery) {
    return std::make_unique<PacketVolumeRays>(scenery);
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oscar::renderers {

HWY_EXPORT(make_volume_rays);

std::unique_ptr<VolumeRays> VolumeRays::of(const Scenery& scenery) {
    return HWY_DYNAMIC_DISPATCH(make_volume_rays)(scenery);
}

}  // namespace oscar::renderers
#endif
