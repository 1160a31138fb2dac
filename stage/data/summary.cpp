#include "stage/data/summary.hpp"

#include <algorithm>
#include <map>

#include "base/numbers.hpp"

namespace oscar::inline stage {
namespace {

/// Sorts numeric names first, by value, and then the others alphabetically.
bool category_less(const std::string& a, const std::string& b) {
    const double first = parse_number(a).value_or(infinity);
    const double second = parse_number(b).value_or(infinity);
    const auto rank = [](double number) { return number < infinity ? number : infinity; };  // NaN too
    return rank(first) != rank(second) ? rank(first) < rank(second) : a < b;
}

/// Values that are whole in some steps are continuous if they are not so in all.
void add_kind(FieldInfo& field, const FieldInfo& added) {
    constexpr std::size_t max_levels = 1000;
    std::vector<float> levels;
    std::ranges::set_union(field.levels, added.levels, std::back_inserter(levels));
    if (field.kind != added.kind || levels.size() > max_levels) {
        field.kind =
            field.is_discrete() && added.is_discrete() ? FieldKind::identifier : FieldKind::continuous;
        levels.clear();
    }
    field.levels = std::move(levels);
}

}  // namespace

Summary Summary::of(const Geometry& geometry) {
    const PointSet& common = geometry.common();
    Summary step{.points = common.points.size(), .bounds = common.bounds(), .left_out = common.left_out};
    step.in_file = {step.points, 0};
    if (const auto* surface = geometry.get_if<TriangleMesh>()) {
        step.in_file.cells = surface->triangles.size();
    } else if (const auto* mesh = geometry.get_if<CellMesh>()) {
        step.points = mesh->point_count();
        step.in_file = mesh->counts();
        step.dimensions = mesh->cells->dimensions;
    } else {
        const auto& particles = geometry.as<ParticleSet>();
        step.bonds = particles.bonds ? particles.bonds->size() : 0;
        step.cell = particles.cell;
        if (particles.cell) step.cell_bounds = particles.cell->bounds();
    }
    for (const Field& field : common.fields) step.field_infos.push_back(field.info);
    Summary sorted;
    sorted.add(step);
    return sorted;
}

const FieldInfo* Summary::find_field(const std::string& name) const {
    const auto found = std::find_if(field_infos.begin(), field_infos.end(),
                                    [&](const FieldInfo& f) { return f.name == name; });
    return found != field_infos.end() ? &*found : nullptr;
}

std::optional<FieldInfo> Summary::field_named(const std::string& name) const {
    if (const FieldInfo* field = find_field(name)) return *field;
    const auto [vector, axis] = component_named(name);
    if (axis < 0) return std::nullopt;
    const FieldInfo* whole = find_field(vector);
    if (!vector.empty() && (whole == nullptr || std::ssize(whole->components) <= std::max(axis, 1)))
        return std::nullopt;
    const Range range = vector.empty() ? Range{bounds.low[axis], bounds.high[axis]} : whole->components[axis];
    return FieldInfo{name, !vector.empty() && whole->on_cells, range, {range}};
}

void Summary::add(const Summary& other) {
    if (in_file.points == 0) in_file = other.in_file;
    if (!cell) cell = other.cell;
    dimensions |= other.dimensions;
    points = std::max(points, other.points);
    bonds = std::max(bonds, other.bonds);
    bounds.add(other.bounds);
    cell_bounds.add(other.cell_bounds);
    if (left_out.empty()) left_out = other.left_out;
    std::map<std::pair<std::string, bool>, std::size_t> indices;
    for (const FieldInfo& own : field_infos)
        indices.emplace(std::pair(own.name, own.on_cells), &own - field_infos.data());
    for (const FieldInfo& added : other.field_infos) {
        const auto [entry, is_new] =
            indices.emplace(std::pair(added.name, added.on_cells), field_infos.size());
        const bool is_known = !is_new;
        FieldInfo& field = is_known ? field_infos[entry->second] : field_infos.emplace_back(added);
        field.add_ranges_of(added);
        if (is_known) add_kind(field, added);
        if (is_known && field.categories == added.categories) continue;
        field.categories.insert(field.categories.end(), added.categories.begin(), added.categories.end());
        std::sort(field.categories.begin(), field.categories.end(), category_less);
        field.categories.erase(std::unique(field.categories.begin(), field.categories.end()),
                               field.categories.end());
    }
}

}  // namespace oscar::inline stage
