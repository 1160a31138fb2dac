#include "geometry/cuts/piece_cutter.hpp"

namespace oscar::geometry {

void CellPieces::add_face(CornerList corners) {
    for (const MeshIndex corner : corners) faces_.add(corner);
    faces_.close();
}

void CellPieces::for_each(std::size_t cell, CornerList nodes,
                          const std::function<void(const PieceFaces&)>& visit) {
    const auto finish = [&] {
        visit(faces_);
        faces_.clear();
    };
    const auto visit_loop = [&](CornerList corners) {
        add_face(corners);
        finish();
    };
    const std::uint8_t type = mesh_.type_of(cell);
    const int dimension = dimension_of(type);
    if (type == polyhedron_cell) {
        mesh_.for_each_face_of_polyhedron(cell, [&](CornerList face) { add_face(face); });
        finish();
    } else if (type == polygon_cell) {
        visit_loop(nodes);
    } else if (type == strip_cell) {
        for (std::size_t i = 2; i < nodes.size(); ++i)
            visit_loop(std::array{nodes[i - 2 + i % 2], nodes[i - 1 - i % 2], nodes[i]});
    } else if (dimension == 0 || dimension == 1) {
        const std::vector<MeshIndex> path = path_of_line(type, nodes);
        for (std::size_t i = 0; i + dimension < path.size(); ++i)
            visit_loop(CornerList(path).subspan(i, dimension + 1));
    } else if (dimension > 1) {
        for (const CellPattern::Piece& piece : shapes_.of(type, nodes.size()).pieces) {
            for (const std::vector<MeshIndex>& face : piece) {
                for (const MeshIndex node : face) faces_.add(nodes[node]);
                faces_.close();
            }
            finish();
        }
    }
}

double cut_weight(const CutEdge& edge, const HeightAt& height_at) {
    if (edge.below == edge.above) return 0;
    const double low = height_at(edge.below);
    const double weight = low / (low - height_at(edge.above));
    return std::isnan(weight) ? 1 : std::clamp(weight, 0.0, 1.0);
}

void PieceCutter::cut(const PieceFaces& faces) {
    segments_.clear();
    parts_below_.clear();
    for (std::size_t i = 0; i < faces.size(); ++i) cut_face(faces[i]);
}

void PieceCutter::cut_face(CornerList face) {
    const std::size_t count = face.size();
    const auto corner = [&](std::size_t i) { return face[i < count ? i : i - count]; };
    std::size_t start = 0;
    while (start < count && (is_below(face[start]) || !is_below(corner(start + 1)))) ++start;
    if (start == count) {
        for (const MeshIndex point : is_below(face[0]) ? face : CornerList())
            parts_below_.add({point, point});
        return parts_below_.close(3);
    }
    crossings_.clear();
    for (std::size_t i = start; i < start + count; ++i) {
        const MeshIndex from = corner(i);
        const MeshIndex to = corner(i + 1);
        if (is_below(from) != is_below(to))
            crossings_.push_back(is_below(from) ? CutEdge{from, to} : CutEdge{to, from});
    }
    const bool is_apart = falls_apart(count);
    for (std::size_t i = start, next = 0; i < start + count; ++i) {
        const MeshIndex from = corner(i);
        if (is_below(from)) parts_below_.add({from, from});
        if (is_below(from) == is_below(corner(i + 1))) continue;
        parts_below_.add(crossings_[next++]);
        if (!is_below(from)) continue;
        const Segment segment{crossings_[next - 1],
                              crossings_[is_apart ? next - 2 : next % crossings_.size()]};
        if (segment[0] != segment[1]) segments_.push_back(segment);
        if (is_apart) parts_below_.close(3);
    }
    parts_below_.close(3);
}

/// A face that is crossed four times or more has either one part below or one part above. A concave polygon
/// takes the way whose longest segment is shorter. A quad cannot choose, since tables cut most quads.
bool PieceCutter::falls_apart(std::size_t corner_count) const {
    if (crossings_.size() == 2 || corner_count <= 4) return false;
    const auto position_of = [&](const CutEdge& edge) {
        return glm::mix(Vec3(mesh_.point_at(edge.below)), Vec3(mesh_.point_at(edge.above)),
                        cut_weight(edge, sides_.height_at));
    };
    std::array<double, 2> longest{};
    for (std::size_t i = 0; i < crossings_.size(); ++i) {
        const double length =
            glm::distance(position_of(crossings_[i]), position_of(crossings_[(i + 1) % crossings_.size()]));
        longest[i % 2] = std::max(longest[i % 2], length);
    }
    return longest[0] < longest[1];
}

const LoopList<CutEdge>& PieceCutter::lids() {
    join_segments(false);
    return loops_;
}

const LoopList<CutEdge>& PieceCutter::contours() {
    join_segments(true);
    return loops_;
}

/// Segments may point either way, since a file need not wind a polyhedron's faces alike.
void PieceCutter::join_segments(bool faces_below) {
    loops_.clear();
    for (auto next = segments_.begin(); next != segments_.end();) {
        const CutEdge first = (*next)[1];
        loops_.add(first);
        for (CutEdge last = (*next++)[0]; last != first;) {
            loops_.add(last);
            const auto found = std::find_if(
                next, segments_.end(), [&](const Segment& one) { return one[0] == last || one[1] == last; });
            if (found == segments_.end()) break;
            last = (*found)[(*found)[0] == last ? 1 : 0];
            std::iter_swap(found, next++);
        }
        if (faces_below && faces_above(loops_.open_loop())) std::ranges::reverse(loops_.open_loop());
        loops_.close(3);
    }
}

/// It goes by the middles of the edges, since the loop itself may have almost no area.
bool PieceCutter::faces_above(std::span<const CutEdge> loop) const {
    const Vec3 origin = mesh_.point_at(loop[0].below);
    const auto middle_of = [&](const CutEdge& edge) {
        return (Vec3(mesh_.point_at(edge.below)) + Vec3(mesh_.point_at(edge.above))) / 2.0 - origin;
    };
    Vec3 area(0);
    Vec3 rise(0);
    Vec3 from = middle_of(loop.back());
    for (const CutEdge& edge : loop) {
        const Vec3 to = middle_of(edge);
        area += glm::cross(from, to);
        rise += Vec3(mesh_.point_at(edge.above) - mesh_.point_at(edge.below));
        from = to;
    }
    return glm::dot(area, rise) > 0;
}

}  // namespace oscar::geometry
