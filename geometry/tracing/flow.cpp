#include "geometry/tracing/flow.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "geometry/meshes/cell_operations.hpp"
#include "geometry/meshes/parallel_arrays.hpp"

namespace oscar::geometry {
namespace {

constexpr std::size_t probe_block_size = 512;

double halton(std::size_t index, std::size_t base) {
    double value = 0;
    for (double digit = 1; index > 0; index /= base)
        value += (digit /= static_cast<double>(base)) * static_cast<double>(index % base);
    return value;
}

/// A field's values at some positions.
class SampledField {
public:
    SampledField(const Field& source, std::size_t count)
        : source_(&source),
          values_(source),
          floats_(values_.is_wide() ? 0 : count * source.width()),
          doubles_(values_.is_wide() ? count * source.width() : 0) {}

    const std::string& name() const { return source_->info.name; }

    /// The probe is null outside the mesh.
    void set(std::size_t item, const Probe* probe) {
        const std::size_t width = source_->width();
        for (std::size_t c = 0; c < width; ++c) {
            const double value = probe != nullptr ? probe->component_of(source_->info, values_, c) : NAN;
            if (values_.is_wide()) {
                doubles_[item * width + c] = value;
            } else {
                floats_[item * width + c] = static_cast<float>(value);
            }
        }
    }

    Field take() {
        Field field = values_.is_wide() ? field_from(name(), std::move(doubles_), source_->width())
                                        : field_from(name(), std::move(floats_), source_->width());
        field.info.take_meaning_of(source_->info);
        return field;
    }

private:
    const Field* source_;
    FieldValues values_;
    Buffer<float> floats_;
    Buffer<double> doubles_;
};

}  // namespace

CellLocator with_velocity_on_points(CellMesh geometry) {
    if (!geometry.fields.empty()) geometry.fields[0] = on_points(geometry, geometry.fields[0]);
    return CellLocator(std::move(geometry));
}

std::vector<Vec3> even_seeds(const CellLocator& locator, std::size_t count) {
    const Vec3 low = locator.mesh().origin + locator.bounds().low;
    const Vec3 sides = locator.bounds().high - locator.bounds().low;
    const std::size_t end = locator.bounds().empty() ? 0 : 1000 * count;
    std::vector<Vec3> seeds;
    for (std::size_t first = 1; seeds.size() < count && first < end;) {
        const auto try_candidates = [&](Block block) {
            Probe probe(locator);
            std::vector<Vec3> inside;
            for (std::size_t i = first + block.begin; i < first + block.end; ++i) {
                Vec3 position = low + sides * Vec3(halton(i, 2), halton(i, 3), halton(i, 5));
                probe.forget_last_cell();
                if (probe.find(position)) inside.push_back(position);
            }
            return inside;
        };
        const std::size_t tried = std::min(std::max(count - seeds.size(), first / 4), end - first);
        for (const std::vector<Vec3>& inside : map_blocks(tried, try_candidates, probe_block_size))
            seeds.insert(seeds.end(), inside.begin(), inside.end());
        first += tried;
    }
    seeds.resize(std::min(seeds.size(), count));
    return seeds;
}

FlowSamples samples_at(const CellLocator& locator, std::span<const Vec3> positions) {
    if (positions.size() > INT32_MAX) throw Error("that would be more than 2 billion points");
    std::vector<SampledField> fields;
    for (std::size_t i = 1; i < locator.mesh().fields.size(); ++i) {
        const Field& own = locator.mesh().fields[i];
        if (std::ranges::count(fields, own.info.name, &SampledField::name) == 0)
            fields.emplace_back(own, positions.size());
    }
    Buffer<Vec3> placed(positions.size());
    const auto sample = [&](Block block) {
        Probe probe(locator);
        for (std::size_t i = block.begin; i < block.end; ++i) {
            Vec3 position = positions[i];
            const bool is_inside = probe.find(position);
            placed[i] = is_inside ? position : Vec3(NAN);
            for (SampledField& field : fields) field.set(i, is_inside ? &probe : nullptr);
        }
    };
    for_each_block(positions.size(), sample, probe_block_size);
    FlowSamples made{
        .found = indices_where(placed.size(), [&](std::size_t i) { return !std::isnan(placed[i].x); })};
    const bool has_all = made.found.size() == placed.size();
    if (!has_all) placed = array_of(made.found.size(), [&](std::size_t i) { return placed[made.found[i]]; });
    made.points.set_packed_points(
        {reinterpret_cast<const char*>(placed.data()), placed.size() * sizeof(Vec3)});
    for (SampledField& field : fields)
        made.points.fields.push_back(has_all ? field.take() : field.take().gathered(made.found));
    return made;
}

}  // namespace oscar::geometry
