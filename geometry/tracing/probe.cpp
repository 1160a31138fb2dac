#include "geometry/tracing/probe.hpp"

#include <algorithm>

namespace oscar::geometry {
namespace {

// These are shares of a cell's size.
constexpr double rounding_share = 1e-9;
constexpr double boundary_allowance = 1e-3;
/// A warped face is a fan in a polyhedron and is bilinear in a brick, so a thin gap may lie between the two.
constexpr double gap_allowance = 0.02;

// These are shares of the mesh's radius. Rounding can leave a position on the boundary just outside.
constexpr double rounding_margin = 1e-6;
constexpr std::array surface_margins{rounding_margin, 2e-4, 5e-3};

}  // namespace

Probe::Probe(const CellLocator& locator)
    : locator_(locator),
      radius_(locator.bounds().radius()),
      is_solid_(locator.mesh().cells->dimensions >= 8),
      cell_(locator.mesh()) {}

bool Probe::is_close_to_cell(const Place& place, const Vec3& position, double margin) const {
    return is_solid_ || glm::distance(place.nearest, position) <= std::min(margin, cell_.diagonal() / 4);
}

void Probe::consider(const Place& place, const Vec3& position, double margin, Best& best) const {
    const double allowance = is_solid_ ? gap_allowance : boundary_allowance;
    if (!(place.outside <= allowance) || !is_close_to_cell(place, position, margin)) return;
    ++best.near_cells;
    best.is_near_fan = best.is_near_fan || !cell_.has_functions();
    const double miss = is_solid_ ? std::max(place.outside, rounding_share)
                                  : std::max(std::max(place.outside, 0.0) * cell_.diagonal() +
                                                 glm::distance(place.nearest, position),
                                             rounding_share * radius_);
    // Between two cells it is in the first, but in a lattice each cell has its lower faces.
    const bool wins_tie = (cell_.cell() < best.cell) != locator_.mesh().cells->is_lattice;
    if (miss > best.miss || (miss == best.miss && !wins_tie)) return;
    best.cell = cell_.cell();
    best.place = place;
    best.miss = miss;
}

bool Probe::is_accepted(const Best& best) const {
    return best.place.outside <= boundary_allowance || (best.near_cells > 1 && best.is_near_fan);
}

/// It passes over the last cell, which `best` has met already.
bool Probe::search(const Vec3& position, double margin, Best& best) {
    const MeshIndex last = std::exchange(has_cell_, false) && is_solid_ ? cell_.cell() : -1;
    locator_.find_candidates(position, margin, candidates_);
    for (const MeshIndex cell : candidates_) {
        if (cell == last) continue;
        cell_.load(cell);
        const Place place = cell_.place_of(position, margin);
        if (is_solid_ && place.outside < -rounding_share) {
            best = {cell, place};
            return true;
        }
        consider(place, position, margin, best);
    }
    if (!is_accepted(best)) return false;
    if (cell_.cell() != best.cell) {
        cell_.load(best.cell);
        best.place = cell_.place_of(position, infinity);
    }
    return true;
}

bool Probe::find(Vec3& position) {
    const Vec3 local = position - locator_.mesh().origin;
    if (!(glm::dot(local, local) < max_geometry_size * max_geometry_size * 1e6)) return false;
    Best best;
    bool is_found = false;
    if (has_cell_) {
        const double margin = cell_.diagonal() * (is_solid_ ? boundary_allowance : 0.25);
        const Place place = cell_.place_of(local, margin);
        consider(place, local, margin, best);
        is_found = best.cell >= 0 && (!is_solid_ || place.outside <= rounding_share);
    }
    for (const double margin : std::span(surface_margins).first(is_solid_ ? 1 : surface_margins.size()))
        is_found = is_found || search(local, margin * radius_, best);
    has_cell_ = is_found;
    if (!is_found) return false;
    cell_.weigh(best.place, weights_);
    if (!is_solid_) position = best.place.nearest + locator_.mesh().origin;
    return true;
}

MeshIndex Probe::heaviest_point() const {
    const auto whole_weight = [&](const PointWeight& one) {
        double sum = 0;
        for (const PointWeight& other : weights_) sum += other.point == one.point ? other.weight : 0;
        return sum;
    };
    return std::ranges::max(weights_, {}, whole_weight).point;
}

double Probe::component_of(const FieldInfo& field, const FieldValues& values, std::size_t c) const {
    const std::size_t width = field.components.size();
    if (field.on_cells) return values[cell_.cell() * width + c];
    if (field.is_discrete()) return values[heaviest_point() * width + c];
    double sum = 0;
    for (const auto& [point, weight] : weights_) sum += weight * values[point * width + c];
    return sum;
}

Vec3 Probe::vector_of(const FieldValues& values, std::size_t width) const {
    if (width < 2) return Vec3(NAN);
    Vec3 sum(0);
    for (const auto& [point, weight] : weights_) {
        const std::size_t at = point * width;
        sum += weight * Vec3(values[at], values[at + 1], width > 2 ? values[at + 2] : 0);
    }
    return sum;
}

double Probe::cell_size(const Vec3& direction) const {
    const Vec3 sides = Vec3(cell_.box().high) - Vec3(cell_.box().low);
    const double diagonal = cell_.diagonal();
    double size = diagonal;
    for (int axis = 0; axis < 3; ++axis) {
        const double crossing = sides[axis] * glm::length(direction) / std::abs(direction[axis]);
        if (crossing < size) size = crossing;
    }
    return std::max(size, diagonal / (is_solid_ ? 50 : 3));
}

std::vector<double> probe_first_field(const CellMesh& geometry, const Vec3& position) {
    const CellLocator locator(geometry);
    Probe probe(locator);
    if (Vec3 found = position; !probe.find(found)) return {};
    const Field& field = geometry.fields.at(0);
    std::vector<double> values(field.width());
    for (std::size_t c = 0; c < values.size(); ++c)
        values[c] = probe.component_of(field.info, FieldValues(field), c);
    return values;
}

}  // namespace oscar::geometry
