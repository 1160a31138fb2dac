#include "engine/shooting/still_legends.hpp"

#include "geometry/store/geometry_store.hpp"
#include "geometry/store/operations.hpp"
#include "stage/color/range_notes.hpp"

namespace oscar::engine {
namespace {

/// The range of the values that a shot shows through this map.
Range range_shown_through(const ColorMap& map, const Shot& shot, geometry::GeometryStore& geometry) {
    Range range;
    for (const Instance& instance : shot.instances) {
        const auto* color = instance.geometry.find_operation<geometry::ColorOp>();
        if (color == nullptr || !instance.material.color_map || instance.geometry.run() == nullptr) continue;
        const ColorMap own = color->true_map(*instance.material.color_map);
        if (own.range != map.range || own.stops != map.stops) continue;
        Recipe values = instance.geometry;
        while (!values.operations.back().is<geometry::ColorOp>()) values.operations.pop_back();
        values.operations.pop_back();
        range.add(geometry.range_of(values, color->field));
    }
    return range;
}

void add_notes(std::vector<Overlay>& overlays, std::span<const Pane> panes,
               geometry::GeometryStore& geometry) {
    for (Overlay& item : overlays) {
        auto* legend = std::get_if<overlay::Legend>(&item.content);
        if (legend == nullptr) continue;
        const auto pending = std::ranges::find(legend->notes, pending_range_note);
        if (pending == legend->notes.end()) continue;
        Range range;
        for (const Pane& pane : panes)
            range.add(pane.shot ? range_shown_through(legend->map, *pane.shot, geometry) : Range());
        const std::vector<std::string> notes = range_notes(range, legend->map.range);
        legend->notes.insert(legend->notes.erase(pending), notes.begin(), notes.end());
    }
}

}  // namespace

Composition with_notes_on_ranges(Composition frame, geometry::GeometryStore& geometry) {
    for (Layer& layer : frame.layers) {
        // A pane's legend may explain an actor that a further renderer draws in the next pane.
        for (std::size_t i = 0; i < layer.panes.size(); ++i) {
            std::size_t count = 1;
            while (i + count < layer.panes.size() && layer.panes[i + count].is_render_layer) ++count;
            add_notes(layer.panes[i].overlays, std::span(layer.panes).subspan(i, count), geometry);
        }
        add_notes(layer.overlays, layer.panes, geometry);
    }
    return frame;
}

}  // namespace oscar::engine
