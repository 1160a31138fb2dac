#include "renderers/raster/first_hits.hpp"

#include "base/for_each_index.hpp"
#include "base/interrupt.hpp"
#include "renderers/raster/visibility_resolver.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

void keep_lanes(Hits& kept, const Hits& found, const LaneMask& lanes) {
    const auto keep = [&](auto Hits::* member) {
        kept.*member =
            from_lanes(choose(lanes, to_lanes((found.*member).data()), to_lanes((kept.*member).data())));
    };
    keep(&Hits::instance_id);
    keep(&Hits::primitive);
    keep(&Hits::distance);
    keep(&Hits::u);
    keep(&Hits::v);
    kept.normal = choose(lanes, found.normal, kept.normal);
}

void trace_first_hits(const Surfaces& surfaces, FirstHits& first) {
    Rays rays = first.rays;
    Hits hits;
    for (int layer = 0; layer < Surfaces::max_layers && any_of(rays.live()); ++layer) {
        surfaces.world.find_next_hits(rays, hits);
        LaneMask are_veils(false);
        hits.for_each_instance([&](std::uint32_t instance_id, const LaneMask& lanes, const LaneIndices&) {
            if (surfaces.is_veil(instance_id)) are_veils = are_veils || lanes;
        });
        keep_lanes(first.solid, hits, hits.are_found() && !are_veils);
        if (layer == 0) keep_lanes(first.veil, hits, are_veils);
        pass_through(rays, hits, are_veils);
    }
}

}  // namespace

std::vector<std::uint32_t> veil_groups(const Surfaces& surfaces) {
    std::vector<std::uint32_t> groups(surfaces.scenery.instances.size());
    for (std::uint32_t i = 0; i < groups.size(); ++i) groups[i] = surfaces.is_veil(i) ? 1 : 0;
    return groups;
}

void for_each_first_hits(const Surfaces& surfaces, float spacing,
                         const std::function<void(const FirstHits&)>& work,
                         const std::function<bool(glm::ivec2)>& is_wanted, float grain_radius) {
    View view = View::of_camera(surfaces.scenery);
    view.grain_radius = grain_radius;
    const SampleGrid grid(surfaces.scenery.shot.settings.size, spacing);
    const std::optional<Bins> bins = Bins::of(surfaces, view, grid, veil_groups(surfaces));
    if (!bins) surfaces.prepare_rays();
    for_each_index(grid.tile_count(), [&](std::size_t tile) {
        check_interrupt();
        TileLayers layers;
        const glm::ivec2 cells = grid.cells_of(tile);
        for (int i = 0; i < cells.x * cells.y; ++i) {
            const glm::ivec2 own(i % cells.x, i / cells.x);
            const glm::ivec2 cell = grid.corner_of(tile) + own;
            if (is_wanted && !is_wanted(cell * SampleGrid::block)) continue;
            if (bins && layers.empty()) layers = draw_tile(*bins, tile);
            if (bins && layers.empty()) return;
            FirstHits first{cell * SampleGrid::block,
                            surfaces.camera_rays(grid.xs_of(cell.x), grid.ys_of(cell.y))};
            if (bins) {
                VisibilityResolver resolver(*bins);
                const int index = SampleLayer::index_of(own.x, own.y);
                resolver.resolve(layers.back()->at(index), first.rays, first.solid);
                if (layers.size() > 1) resolver.resolve(layers[0]->at(index), first.rays, first.veil);
            } else {
                trace_first_hits(surfaces, first);
            }
            if (first.solid.any() || first.veil.any()) work(first);
        }
    });
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
